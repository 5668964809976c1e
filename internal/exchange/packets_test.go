package exchange_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

// forger knows the keys of packets to one peer, as a faulty peer would.
type forger struct {
	tap
	keys map[tandem.PeerID]wire.Key
}

func newForger() *forger {
	f := &forger{keys: map[tandem.PeerID]wire.Key{}}
	f.onRecv = func(p tandem.Packet) {
		if h, err := wire.ParseHello(p.Data); err == nil && h.Echo != 0 {
			f.keys[p.From] = wire.NewKey(h.Run, h.Echo)
		}
	}
	return f
}

// entry forges a packet that holds one entry.
func (f *forger) entry(from tandem.PeerID, header wire.Frame, seat tandem.Player, at tandem.Frame, entry inputbuf.Entry) tandem.Packet {
	log := inputbuf.NewHistory(at, inputbuf.Entry{Data: []byte("of another length")}, 2)
	log.Append(entry)
	packet, _ := header.AppendRun(header.AppendHeader(nil), seat, false, log, at, at+1)
	return tandem.Packet{From: from, Data: header.Seal(packet, f.keys[from])}
}

// rejects feeds packets to p alone, and returns how many it counted as rejected.
func rejects(r *rig.Rig, p *rig.Peer, t *tap, packets ...tandem.Packet) int {
	before := p.Stats().PacketsRejected
	for t.injected = packets; len(t.injected) > 0; {
		r.Run(p.Period)
	}
	return int(p.Stats().PacketsRejected - before)
}

func TestDamagedPacketsAreCountedAndChangeNothing(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(60, 0), 0, 1, 2)
	var seen []tandem.Packet
	spy := &tap{onRecv: func(p tandem.Packet) { seen = append(seen, p) }}
	a, b, c := r.Add(0, spy.install), r.Add(1), r.Add(2)
	require.NoError(t, b.Submit(1, make([]byte, 1500)))
	require.NoError(t, a.Submit(0, make([]byte, 1500)))
	r.Reach(10, a, b, c)
	r.Net.Cut(2, 0)
	r.Reach(40, a, b, c)
	spy.onRecv = nil
	r.Net.Heal()
	r.Run(time.Second)

	bad := []tandem.Packet{{From: 1}, {From: 1, Data: make([]byte, 1<<20)}}
	kinds := map[wire.Kind]bool{}
	for _, p := range seen {
		kinds[wire.KindOf(p.Data)] = true
		for i := range p.Data {
			bad = append(bad, tandem.Packet{From: p.From, Data: p.Data[:i]})
			for _, value := range []byte{0, 0xFF} {
				if p.Data[i] != value {
					bad = append(bad, tandem.Packet{From: p.From, Data: slices.Replace(slices.Clone(p.Data), i, i+1, value)})
				}
			}
		}
		bad = append(bad, tandem.Packet{From: 9, Data: p.Data}, tandem.Packet{From: 0, Data: p.Data})
	}
	require.GreaterOrEqual(t, len(kinds), 5)
	assert.Equal(t, len(bad), rejects(r, a, spy, bad...))
	r.Reach(a.Confirmed()+60, a, b, c)
	r.Finish(a, b, c)
}

func TestWellFormedLiesAreRefused(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(60, 0), 0, 1, 2)
	f := newForger()
	a, b, c := r.Add(0, f.install), r.Add(1), r.Add(2)
	r.Add(5, func(c *rig.Config) { c.Role, c.Hosts = tandem.Watching, []tandem.PeerID{0} })
	r.Reach(10_000, a, b, c)

	now, lie := a.Confirmed()-5, inputbuf.Entry{Data: []byte{0xBA, 0xD}}
	header := wire.Frame{Complete: now, Ack: now, Wide: true}
	truth := inputbuf.Entry{Data: rig.Mash(1, now, nil)}
	require.Zero(t, rejects(r, a, &f.tap, f.entry(1, header, 1, now, truth)), "the forger's packets are well formed")
	for name, packet := range map[string]tandem.Packet{
		"frame 0":           f.entry(1, header, 1, 0, lie),
		"frame 2^31":        f.entry(1, header, 1, 1<<31, lie),
		"an unsent frame":   f.entry(1, wire.Frame{Complete: now, Ack: now + 500, Wide: true}, 1, now, truth),
		"a conflict":        f.entry(1, header, 1, now, lie),
		"a past departure":  f.entry(1, header, 1, now, inputbuf.Entry{Absent: true, Extra: []byte{1}}),
		"another's seat":    f.entry(1, header, 2, now+20, lie),
		"the peer's own":    f.entry(1, header, 0, now+20, lie),
		"no such seat":      f.entry(1, header, 3, now+20, lie),
		"from a spectator":  f.entry(5, header, 1, now, truth),
		"from a stranger":   f.entry(9, header, 1, now, truth),
		"an ack of no data": {From: 1, Data: f.keys[1].Seal(wire.ChunkAck{Next: 7}.Append(nil))},
		"a distant chunk":   {From: 1, Data: f.keys[1].Seal(wire.Chunk{Number: 1 << 40, Data: []byte{1}}.Append(nil))},
	} {
		assert.Equal(t, 1, rejects(r, a, &f.tap, packet), name)
	}

	require.NoError(t, a.Kick(2))
	r.Run(time.Second)
	next := a.Saw(tandem.Left)[0].Frame
	assert.Equal(t, 1, rejects(r, a, &f.tap, f.entry(2, header, 2, next, lie)), "after a drop")
	r.Finish(a, b)
}
