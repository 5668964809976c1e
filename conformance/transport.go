package conformance

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
)

// Mesh is a set of transports that can all reach each other.
type Mesh struct {
	// Transports are 2 to 16, with any ids. It takes three to show a packet that goes
	// to the wrong peer, or one peer that holds up another.
	Transports []tandem.Transport
	// Clock is the time that they live in. Nil means the real one.
	Clock Clock
}

// Clock is virtual time, such as that of a netsim.Network.
type Clock interface {
	Now() time.Time
	Advance(time.Duration)
}

// CheckTransport tests each promise of [tandem.Transport] in a subtest, on a new
// mesh from connect, which closes it through t.Cleanup. The transports are called
// from one goroutine at a time.
//
// Loss, duplicates and reordering are allowed: a packet is sent again until it
// arrives, for up to a minute. One subtest floods a peer with 36 MB.
func CheckTransport(t *testing.T, connect func(t *testing.T) Mesh) {
	t.Helper()
	for _, promise := range promises {
		t.Run(promise.name, func(t *testing.T) {
			if err := runCheck(connect(t), promise.check); err != nil {
				t.Fatal(err)
			}
		})
	}
}

var promises = []struct {
	name  string
	check func(*probe)
}{
	{"idle", (*probe).idle},
	{"delivery", (*probe).delivery},
	{"received data lasts", (*probe).dataLasts},
	{"oversized packet", (*probe).oversized},
	{"unknown peer", (*probe).unknownPeer},
	{"receiver never reads", (*probe).neverReads},
	{"match", (*probe).match},
}

// idle expects Recv to return nothing, at once.
func (p *probe) idle() {
	for _, port := range p.ports {
		for range slowStreak {
			port.Recv()
		}
	}
}

// delivery sends sizes at which framing tends to break, back to back. An empty
// packet need not arrive, but must not harm the link.
func (p *probe) delivery() {
	p.eachPair(p.ports, func(from, to *port) { _ = from.Send(to.id, nil) })
	p.exchange(p.ports, 1, 2, 127, 128, 255, 256, 1024, tandem.MaxPacket-1, tandem.MaxPacket)
}

// dataLasts holds a received packet while all else goes on but its port's Recv.
func (p *probe) dataLasts() {
	const size, rounds = 200, 20
	p.exchange(p.ports, size)
	for i, holder := range p.ports {
		others := slices.Delete(slices.Clone(p.ports), i, i+1)
		var held tandem.Packet
		p.await("a packet to hold", func() (ok bool) {
			p.drain(others)
			_ = others[0].Send(holder.id, p.payload(size))
			held, ok = holder.Recv()
			return ok
		})
		want := slices.Clone(held.Data)
		for range rounds {
			p.eachPair(p.ports, func(from, to *port) { _ = from.Send(to.id, p.payload(size)) })
			p.clock.Advance(poll)
			p.drain(others)
			if !bytes.Equal(held.Data, want) {
				violated("a packet's Data changed on peer %d before its next Recv", holder.id)
			}
		}
	}
}

func (p *probe) oversized() {
	p.exchange(p.ports, 1)
	for _, size := range []int{tandem.MaxPacket + 1, 1<<16 + 1} {
		if p.ports[0].Send(p.ports[1].id, p.payload(size)) == nil {
			violated("Send took %d bytes without an error, and the limit is %d", size, tandem.MaxPacket)
		}
	}
	p.exchange(p.ports, tandem.MaxPacket)
}

// unknownPeer allows an error or silence, so long as nobody gets the packet.
func (p *probe) unknownPeer() {
	const rounds = 20
	for range rounds {
		for _, from := range p.ports {
			// The last two look like a known id to a transport that keeps only a byte of it.
			for _, id := range []tandem.PeerID{tandem.NoPeer, tandem.PeerID(len(p.ports)), p.ports[0].id ^ 0x100, p.ports[1].id ^ 0x100} {
				if !slices.ContainsFunc(p.ports, func(known *port) bool { return known.id == id }) {
					_ = from.Send(id, p.payload(32))
				}
			}
		}
		p.clock.Advance(poll)
		p.drain(p.ports)
	}
	p.exchange(p.ports, 32)
}

// neverReads sends far more than socket buffers hold to a peer that does not read.
func (p *probe) neverReads() {
	const flood, burst = 1 << 15, 512
	p.exchange(p.ports, 1)
	stalled, others := p.ports[0], p.ports[1:]
	for i := range flood {
		_ = others[0].Send(stalled.id, p.payload(tandem.MaxPacket))
		if i%burst == 0 {
			p.clock.Advance(time.Millisecond)
			p.drain(others)
		}
	}
	p.exchange(others, 32)
	before := stalled.arrived
	p.exchange(p.ports, 32)
	if kept := stalled.arrived - before; kept > flood*3/4 {
		violated("%d of %d packets were kept for a peer that did not read: a queue has no bound", kept, flood)
	}
}

// tally is a game that ends once it has run a while and had a command from everyone.
type tally struct {
	Sum              uint64
	Frames, Commands int32
	Players          int32
}

func (g *tally) Step(t *tandem.Tick) {
	g.Frames++
	for _, in := range t.Inputs {
		g.Sum = digest.Chain(g.Sum, digest.State(in.Data))
		for _, command := range in.Commands {
			g.Sum, g.Commands = digest.Chain(g.Sum, digest.State(command)), g.Commands+1
		}
	}
}

func (g *tally) Over() bool { return g.Frames >= 60 && g.Commands == g.Players }

// match plays rollback sessions to the end, with commands of several packets each.
func (p *probe) match() {
	match := tandem.Match{Game: "conformance", Version: "1", Rate: 120}
	for _, port := range p.ports {
		match.Seats = append(match.Seats, port.id)
	}
	must := func(id tandem.PeerID, err error) {
		if err != nil && !errors.Is(err, tandem.ErrEnded) {
			violated("the session of peer %d failed: %v", id, err)
		}
	}
	sessions, hashes := make([]*rollback.Session, len(p.ports)), map[tandem.PeerID]uint64{}
	for i, port := range p.ports {
		game, err := state.Game(&tally{Players: int32(len(p.ports))})
		must(port.id, err)
		sessions[i], err = rollback.New(game, rollback.Config{
			Match: match, Transport: port, Window: 30, Options: noTimeouts,
			Input: func(_ tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, byte(i), byte(f/3)) },
		})
		must(port.id, err)
		must(port.id, sessions[i].Submit(tandem.Player(i), p.payload(4*tandem.MaxPacket)))
	}
	p.await("the end of a short match", func() bool {
		for i, s := range sessions {
			must(match.Seats[i], s.Update(p.clock.Now()))
			if finished(s) {
				hashes[match.Seats[i]] = s.Hash()
			}
		}
		return len(hashes) == len(sessions)
	})
	for _, id := range match.Seats {
		if hashes[id] != hashes[match.Seats[0]] {
			violated("peers %d and %d ended the match in different states", match.Seats[0], id)
		}
	}
}
