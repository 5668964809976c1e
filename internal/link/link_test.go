package link

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

var epoch = time.Unix(1000, 0)

// queue is a transport whose packets are there from the start.
type queue struct {
	tandem.Transport
	packets []tandem.Packet
}

func (q *queue) Recv() (p tandem.Packet, ok bool) {
	if ok = len(q.packets) > 0; ok {
		p, q.packets = q.packets[0], q.packets[1:]
	}
	return p, ok
}

func TestUptimeStartsAtZeroAndNeverRunsBackwards(t *testing.T) {
	const ms = time.Millisecond
	e := NewEndpoint(nil, time.Second)
	for i, c := range []struct {
		wall, now time.Duration
		hitched   bool
	}{
		{0, 0, false},
		{16 * ms, 16 * ms, false},
		{-time.Hour, 16 * ms, false},
		{-time.Hour + 16*ms, 32 * ms, false},
		{time.Hour, 1032 * ms, true},
		{time.Hour + 900*ms, 1932 * ms, false}, // a slow loop is no hitch
	} {
		assert.Equal(t, i == 0, e.Begin(epoch.Add(c.wall)))
		assert.Equal(t, c.now, e.Now(), "step %d", i)
		assert.Equal(t, c.hitched, e.Hitched(), "step %d", i)
	}
}

func TestAnArrivalLiesBetweenTheLastTwoUpdates(t *testing.T) {
	for _, c := range []struct {
		name    string
		stamp   time.Time
		at      time.Duration
		untimed bool
	}{
		{"between them", epoch.Add(300 * time.Millisecond), 300 * time.Millisecond, false},
		{"too early", epoch.Add(-time.Hour), 0, false},
		{"in the future", epoch.Add(time.Hour), time.Second, false},
		{"without a stamp, after a hitch", time.Time{}, time.Second, true},
	} {
		e := NewEndpoint(&queue{packets: []tandem.Packet{{From: 1, Data: []byte{1}, At: c.stamp}}}, time.Hour)
		e.Begin(epoch)
		e.Begin(epoch.Add(time.Second))
		var p Packet
		require.True(t, e.Receive(&p), c.name)
		assert.Equal(t, Packet{From: 1, Data: []byte{1}, At: c.at, Untimed: c.untimed}, p, c.name)
	}
}

func TestAnUpdateReadsABoundedNumberOfPacketsOfALegalSize(t *testing.T) {
	q := &queue{packets: []tandem.Packet{{}, {Data: make([]byte, tandem.MaxPacket+1)}}}
	q.packets = append(q.packets, slices.Repeat([]tandem.Packet{{Data: []byte{1}}}, maxPackets)...)
	e := NewEndpoint(q, time.Hour)
	for _, want := range []int{maxPackets - 2, 2} {
		e.Begin(epoch)
		got := 0
		for e.Receive(new(Packet)) {
			got++
		}
		assert.Equal(t, want, got)
	}
	var stats tandem.Stats
	e.CountTraffic(&stats)
	assert.Equal(t, tandem.Stats{PacketsReceived: maxPackets + 2, PacketsRejected: 2, BytesReceived: maxPackets + tandem.MaxPacket + 1}, stats)
}

func TestOnlyTheOtherEndOpensAPacket(t *testing.T) {
	ours := NewAddress(1, 20, 10)
	packet := ours.SendKey().Seal([]byte{byte(wire.KindGoodbye)})
	for _, c := range []struct {
		name  string
		end   Address
		opens bool
	}{
		{"the other end", NewAddress(0, 10, 20), true},
		{"a later run of it", NewAddress(0, 10, 21), false},
		{"it, with a later run of ours", NewAddress(0, 11, 20), false},
		{"we, when it is reflected", ours, false},
	} {
		_, err := c.end.ReceiveKey().Open(packet)
		assert.Equal(t, c.opens, err == nil, c.name)
	}
}

func TestALatePacketDoesNotLengthenASilence(t *testing.T) {
	var l Link
	l.Heard(3 * time.Second)
	l.Heard(time.Second)
	assert.Equal(t, time.Second, l.Silence(4*time.Second))
	assert.Equal(t, []bool{false, true, false, true}, []bool{l.SetInterrupted(false), l.SetInterrupted(true), l.SetInterrupted(true), l.SetInterrupted(false)})
}

func TestAMessageCrossesALink(t *testing.T) {
	a, b := Link{Address: NewAddress(1, 20, 10)}, Link{Address: NewAddress(0, 10, 20)}
	ticket := a.Post([]byte("he"), []byte("llo"))
	a.Pump(time.Second, nil, func(packet []byte) {
		body, err := b.ReceiveKey().Open(packet)
		require.NoError(t, err)
		require.True(t, b.TakeChunk(body, 0))
	})
	message, err := b.NextMessage(5)
	require.NoError(t, err)
	assert.Equal(t, "hello", string(message))

	assert.False(t, a.Delivered(ticket))
	ack, owed := b.Ack()
	assert.True(t, owed && a.TakeAck(ack, 0) && a.Delivered(ticket))
	assert.False(t, b.TakeAck(ack, 0), "it has sent nothing")
}

func TestASeatKeyDependsOnItsPurpose(t *testing.T) {
	secret := []byte("sixteen or more bytes")
	assert.Nil(t, SeatKey("a", nil))
	assert.Equal(t, SeatKey("a", secret), SeatKey("a", secret))
	assert.NotEqual(t, SeatKey("a", secret), SeatKey("b", secret))
}
