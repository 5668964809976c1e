package netsim

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/bubble"
)

const ms = time.Millisecond

var harsh = Link{Delay: 50 * ms, Jitter: 20 * ms, Loss: 0.1, Burst: 3, Duplicate: 0.1, Reorder: 0.1}

type arrival struct {
	number int
	delay  time.Duration
}

// stream sends count numbered packets of 100 bytes, 10 ms apart, and returns what arrives.
func stream(t *testing.T, n *Network, from, to tandem.PeerID, count int) (got []arrival) {
	t.Helper()
	start, data := n.Now(), make([]byte, 100)
	previous := start
	for i := range count + 200 {
		if i < count {
			binary.LittleEndian.PutUint32(data, uint32(i))
			require.NoError(t, n.Endpoint(from).Send(to, data))
		}
		n.Advance(10 * ms)
		for p, ok := n.Endpoint(to).Recv(); ok; p, ok = n.Endpoint(to).Recv() {
			if p.From != from || p.At.Before(previous) || p.At.After(n.Now()) {
				t.Fatalf("packet from %d at %v, after one at %v", p.From, p.At, previous)
			}
			number := int(binary.LittleEndian.Uint32(p.Data))
			got, previous = append(got, arrival{number, p.At.Sub(start) - time.Duration(number)*10*ms}), p.At
		}
	}
	return got
}

func TestASeedRepeats(t *testing.T) {
	want := stream(t, New(7, harsh), 0, 1, 500)
	assert.NotEqual(t, want, stream(t, New(8, harsh), 0, 1, 500))
	assert.NotEqual(t, want, stream(t, New(7, harsh), 1, 0, 500))

	busy := New(7, harsh)
	stream(t, busy, 0, 2, 100)
	assert.Equal(t, want, stream(t, busy, 0, 1, 500), "other links must not matter")
}

func TestLossAndBursts(t *testing.T) {
	const count = 40_000
	for burst, wantRun := range map[float64]float64{0: 1.25, 1: 1.25, 5: 5} {
		n := New(1, Link{Loss: 0.2, Burst: burst})
		got := stream(t, n, 0, 1, count)
		runs := 0
		for i := 1; i < len(got); i++ {
			if got[i].number != got[i-1].number+1 {
				runs++
			}
		}
		lost := count - len(got)
		assert.InEpsilon(t, 0.2*count, lost, 0.08)
		assert.InEpsilon(t, wantRun, float64(lost)/float64(runs), 0.08)
		assert.Equal(t, Stats{PacketsSent: count, BytesSent: 100 * count, Lost: int64(lost)}, n.Endpoint(0).Stats())
		assert.Equal(t, Stats{PacketsReceived: int64(len(got)), BytesReceived: 100 * int64(len(got))}, n.Endpoint(1).Stats())
	}
	assert.Empty(t, stream(t, New(1, Link{Loss: 1, Burst: 4}), 0, 1, 100))
}

func TestJitterIsUniform(t *testing.T) {
	var quarters [4]int
	for _, a := range stream(t, New(1, Link{Delay: 50 * ms, Jitter: 20 * ms}), 0, 1, 8000) {
		require.True(t, a.delay >= 30*ms && a.delay <= 70*ms, a.delay)
		quarters[min((a.delay-30*ms)/(10*ms), 3)]++
	}
	assert.InEpsilonSlice(t, []int{2000, 2000, 2000, 2000}, quarters[:], 0.1)
}

func TestDuplicatesAndReordering(t *testing.T) {
	byNumber := func(a, b arrival) int { return a.number - b.number }
	n := New(1, Link{Duplicate: 0.25})
	got := stream(t, n, 0, 1, 8000)
	assert.InEpsilon(t, 10_000, len(got), 0.02)
	assert.EqualValues(t, len(got)-8000, n.Endpoint(0).Stats().Duplicated)
	assert.True(t, slices.IsSortedFunc(got, byNumber))

	got = stream(t, New(1, Link{Reorder: 0.25}), 0, 1, 8000)
	assert.Len(t, got, 8000)
	assert.False(t, slices.IsSortedFunc(got, byNumber))
	assert.InEpsilon(t, 2000, len(slices.DeleteFunc(got, func(a arrival) bool { return a.delay == 0 })), 0.1)
}

func TestBandwidthQueuesThenDrops(t *testing.T) {
	n := New(1, Link{Bandwidth: 5000})
	got := stream(t, n, 0, 1, 1000)
	assert.Equal(t, []arrival{{0, 20 * ms}, {1, 30 * ms}}, got[:2])
	assert.Len(t, got, 550, "ten seconds' worth and a second of backlog")
	assert.EqualValues(t, 450, n.Endpoint(0).Stats().Overflowed)
}

func TestCutsAndLinks(t *testing.T) {
	n := New(1, Link{})
	reaches := func(from, to tandem.PeerID) bool { return len(stream(t, n, from, to, 1)) == 1 }
	n.Cut(0, 1)
	assert.Equal(t, []bool{false, true, true}, []bool{reaches(0, 1), reaches(1, 0), reaches(0, 2)})
	n.Heal()
	n.Partition(0, 1)
	assert.Equal(t, []bool{true, false, false, false, true}, []bool{reaches(0, 1), reaches(0, 2), reaches(2, 1), reaches(9, 0), reaches(9, 2)})
	n.Heal()
	assert.Equal(t, []bool{true, true}, []bool{reaches(0, 2), reaches(8, 0)})

	n.SetLink(0, 1, Link{Loss: 1})
	assert.Equal(t, []bool{false, true}, []bool{reaches(0, 1), reaches(1, 0)})
	n.SetAll(Link{Delay: 5 * ms})
	assert.Equal(t, []arrival{{0, 5 * ms}}, stream(t, n, 0, 1, 1))
	assert.Equal(t, []arrival{{0, 5 * ms}}, stream(t, n, 20, 21, 1))
}

func TestLimits(t *testing.T) {
	n := New(1, Link{})
	a, b := n.Endpoint(0), n.Endpoint(1)
	var limit *tandem.LimitError
	assert.ErrorAs(t, a.Send(1, make([]byte, tandem.MaxPacket+1)), &limit)
	assert.Error(t, a.Send(tandem.NoPeer, nil))

	require.NoError(t, a.Send(1, slices.Repeat([]byte{7}, tandem.MaxPacket)))
	held, _ := b.Recv()
	for range maxQueued + 5 {
		require.NoError(t, a.Send(1, []byte{1}))
	}
	require.NoError(t, n.Endpoint(2).Send(1, nil))
	assert.Equal(t, slices.Repeat([]byte{7}, tandem.MaxPacket), held.Data, "valid until the next Recv")
	assert.EqualValues(t, 5, a.Stats().Overflowed)
	assert.Zero(t, n.Endpoint(2).Stats().Overflowed)
}

func TestBadLinksAreNamed(t *testing.T) {
	for field, link := range map[string]Link{
		"Delay": {Delay: -1}, "Jitter": {Jitter: math.MaxInt64}, "Loss": {Loss: 5}, "Burst": {Burst: math.NaN()},
		"Duplicate": {Duplicate: -1}, "Reorder": {Reorder: math.NaN()}, "Bandwidth": {Bandwidth: -1},
	} {
		_, err := Wrap(New(1, Link{}).Endpoint(0), 1, link)
		assert.ErrorContains(t, err, "Link."+field)
		assert.Panics(t, func() { New(1, link) })
	}
}

func TestWrapDelaysWhatArrives(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		inner := New(1, Link{}) // its clock, like the bubble's, starts in 2000
		wrapped, err := Wrap(inner.Endpoint(1), 1, Link{Delay: 150 * ms})
		require.NoError(t, err)
		start := time.Now()
		inner.Advance(10 * ms)
		require.NoError(t, inner.Endpoint(0).Send(1, []byte("in")))
		time.Sleep(159 * ms)
		_, ok := wrapped.Recv()
		assert.False(t, ok)
		time.Sleep(5 * ms)
		packet, _ := wrapped.Recv()
		assert.Equal(t, tandem.Packet{From: 0, Data: []byte("in"), At: start.Add(160 * ms)}, packet)

		require.NoError(t, wrapped.Send(0, []byte("out")))
		packet, _ = inner.Endpoint(0).Recv()
		assert.Equal(t, "out", string(packet.Data))
	})
}

// frames returns a function that sends one packet a call at 60 Hz and drains what has arrived.
func frames(link Link) func() {
	n, data := New(1, link), make([]byte, 16)
	a, b := n.Endpoint(0), n.Endpoint(1)
	return func() {
		_ = a.Send(1, data)
		n.Advance(time.Second / 60)
		for ok := true; ok; {
			_, ok = b.Recv()
		}
	}
}

func TestNoAllocationOnceWarm(t *testing.T) {
	frame := frames(harsh)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 5000 {
			frame()
		}
	}))
}

func BenchmarkPacket(b *testing.B) {
	b.ReportAllocs()
	for frame := frames(harsh); b.Loop(); {
		frame()
	}
}

func TestEveryPlatformDrawsAlike(t *testing.T) {
	var total time.Duration
	got := stream(t, New(7, harsh), 0, 1, 500)
	for _, a := range got {
		total += a.delay
	}
	assert.Equal(t, "528 28.870132324s", fmt.Sprint(len(got), total))
}
