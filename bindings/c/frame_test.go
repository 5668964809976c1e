//go:build hosts && cgo

package main

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/bindings/c/internal/cloop"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/udp"
)

// ticking is an end of a link at 100 ms and 5% loss. Time passes when the second peer has read
// all its packets, so that C need not call anything else.
type ticking struct {
	*netsim.Endpoint
	network *netsim.Network
}

func simulated(testing.TB) [2]tandem.Transport {
	network := netsim.New(1, rig.Trip(100, 0.05))
	return [2]tandem.Transport{&ticking{network.Endpoint(0), network}, &ticking{network.Endpoint(1), network}}
}

func overUDP(t testing.TB) (link [2]tandem.Transport) {
	key, peers := transport.NewKey(), map[tandem.PeerID]string{0: "0", 1: "0"}
	for id := range tandem.PeerID(2) {
		conn, err := udp.Mesh(transport.MeshConfig{Key: key, Local: id, Peers: peers})
		require.NoError(t, err)
		t.Cleanup(func() { conn.Close() })
		link[id], peers[id] = conn, conn.Addr().String()
	}
	require.Eventually(t, func() bool { return len(link[1].(transport.Conn).Peers()) > 0 }, time.Minute, time.Millisecond)
	return link
}

func (t *ticking) Recv() (tandem.Packet, bool) {
	packet, ok := t.Endpoint.Recv()
	if packet.At = (time.Time{}); !ok && t.Local() == 1 {
		t.network.Advance(time.Second / 60)
	}
	return packet, ok
}

func matchInC(t testing.TB, game load, link [2]tandem.Transport) cloop.Match {
	m, err := cloop.Open(transports.table.Add(connected(link[0])), transports.table.Add(connected(link[1])), game.size, game.moving)
	require.NoError(t, err)
	return m
}

// world is the game of package cloop.
type world struct {
	words [1024]uint32
	load
}

type load struct{ size, moving int } // in words

var (
	empty = load{16, 0}
	busy  = load{1024, 1024}
)

func (w *world) Step(t *tandem.Tick) {
	if held := t.Inputs[len(t.Inputs)-1].Data; len(held) > 0 {
		w.words[t.Frame&15] += uint32(held[0])
	}
	carry := w.words[t.Frame&15]
	for i, word := range w.words[:w.moving] {
		carry = word + (carry ^ carry>>3)
		w.words[i] = carry
	}
}

func (w *world) AppendState(dst []byte) []byte { return append(dst, memoryOf(&w.words)[:4*w.size]...) }
func (w *world) LoadState(src []byte) error    { copy(memoryOf(&w.words), src); return nil }

type goMatch struct {
	worlds   [2]world
	sessions [2]*rollback.Session
	now      time.Time
}

func matchInGo(t testing.TB, game load, links [2]tandem.Transport) *goMatch {
	m := &goMatch{now: time.Now(), worlds: [2]world{{load: game}, {load: game}}}
	for peer, link := range links {
		file, err := replay.Create(os.DevNull)
		require.NoError(t, err)
		m.sessions[peer], err = rollback.New(&m.worlds[peer], rollback.Config{
			Match: tandem.Match{Rate: 60, Seats: rig.Seats(2)}, Transport: link, Delay: inputbuf.Fixed(2), Record: file,
			Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
				return append(dst, byte(int(f)/(11+6*int(p))), 0)
			},
		})
		require.NoError(t, err)
	}
	return m
}

// Play is that of package cloop. In Go, polling costs next to nothing.
func (m *goMatch) Play(frames int, loop cloop.Loop) (spent time.Duration, ok bool) {
	ok, since := true, time.Now()
	for range frames {
		if loop.Rests {
			spent += time.Since(since)
			time.Sleep(time.Millisecond)
			since = time.Now()
		}
		m.now = m.now.Add(time.Second / 60)
		for _, s := range m.sessions {
			ok = s.Update(m.now) == nil && ok
		}
	}
	return spent + time.Since(since), ok
}

type player interface {
	Play(frames int, loop cloop.Loop) (time.Duration, bool)
}

func play(t testing.TB, p player, frames int, loop cloop.Loop) time.Duration {
	spent, ok := p.Play(frames, loop)
	if !ok {
		t.Fatal("an update failed")
	}
	return spent
}

const warmUp = 2000 // frames, after which the logs have grown

func TestAFrameThroughCIsTheSameAndAllocatesNothing(t *testing.T) {
	polling := cloop.Loop{Polls: true}
	for _, game := range []load{empty, busy} {
		inC, inGo := matchInC(t, game, simulated(t)), matchInGo(t, game, simulated(t))
		play(t, inC, warmUp, polling)
		play(t, inGo, warmUp, polling)
		assert.NotZero(t, inC.State())
		assert.Equal(t, inGo.worlds[0].words, inC.State())
		assert.Zero(t, testing.AllocsPerRun(20, func() { play(t, inC, 50, polling) }))
	}
}

// The border costs a frame the same whatever else it does, so one that does nothing has the worst ratio.
func BenchmarkAFrameThroughC(b *testing.B) {
	const frames = 50
	for _, c := range []struct {
		name string
		game load
		link func(testing.TB) [2]tandem.Transport
		loop cloop.Loop
	}{
		{"udp/empty", empty, overUDP, cloop.Loop{Rests: true}},
		{"simulated/4KiB", busy, simulated, cloop.Loop{}},
		{"simulated/empty", empty, simulated, cloop.Loop{}},
		{"simulated/empty/polled", empty, simulated, cloop.Loop{Polls: true}},
	} {
		b.Run(c.name, func(b *testing.B) {
			inC, inGo := matchInC(b, c.game, c.link(b)), matchInGo(b, c.game, c.link(b))
			play(b, inC, warmUp, c.loop)
			play(b, inGo, warmUp, c.loop)
			var cTimes, goTimes []time.Duration
			for b.Loop() {
				cTimes, goTimes = append(cTimes, play(b, inC, frames, c.loop)), append(goTimes, play(b, inGo, frames, c.loop))
			}
			median := func(times []time.Duration) float64 {
				slices.Sort(times)
				return float64(times[len(times)/2]) / frames / 2
			}
			b.ReportMetric(median(cTimes)/median(goTimes), "C/Go")
			b.ReportMetric(median(cTimes), "C-ns/frame")
			b.ReportMetric(median(goTimes), "Go-ns/frame")
		})
	}
}
