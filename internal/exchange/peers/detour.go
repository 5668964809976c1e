package peers

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/wire"
)

// When two members stop hearing each other, they also send their packets through
// a third. Everything above then works as before, on a link that is a little longer.
type detour struct {
	directAt  time.Duration // when a packet last came straight from the peer
	askedAt   time.Duration // when it last said that none comes from us; 0 if never
	carrier   *Peer         // through which its packets last came
	carriedAt time.Duration
	tried     int
}

// Send puts a packet on its way to p, by a detour as well if that is needed.
func (t *Table) Send(p *Peer, packet []byte) {
	t.cfg.Endpoint.Send(p.ID(), packet)
	if t.hasThirdMember() && t.detouring(p) {
		t.sendAround(p, packet)
	}
}

func (t *Table) hasThirdMember() bool { return len(t.cfg.Members.All()) > 2 }

// NeedsDetour reports whether p's packets have stopped for longer than loss explains.
// That must be noticed before the window runs out, and a false alarm costs little.
func (t *Table) NeedsDetour(p *Peer) bool {
	return t.hasThirdMember() && p.kind == Member && t.now()-p.detour.directAt > 3*t.gap(p)+t.cfg.Cadence.MaxGap()+2*p.Jitter()
}

// HelloDetoured notes that p's hello came through carrier, so its answer should too.
func (p *Peer) HelloDetoured(carrier *Peer, at time.Duration) {
	p.detour.carrier, p.detour.carriedAt, p.detour.askedAt = carrier, at, at
}

// detourLasts is how long a request for a detour, or a carrier that worked, stays good.
func (t *Table) detourLasts() time.Duration {
	return max(250*time.Millisecond, 3*t.cfg.Cadence.MaxGap())
}

func (t *Table) detouring(p *Peer) bool {
	asked := p.detour.askedAt > 0 && t.now()-p.detour.askedAt < t.detourLasts()
	return t.Meshed() && (asked || t.NeedsDetour(p))
}

// sendAround sends through the carrier that worked last, or else tries each in turn.
func (t *Table) sendAround(p *Peer, packet []byte) {
	d := &p.detour
	usable := func(carrier *Peer) bool { return carrier.greeted && !t.detouring(carrier) }
	if d.carrier != nil && t.now()-d.carriedAt <= t.detourLasts() && usable(d.carrier) {
		t.enclose(d.carrier, wire.KindDetour, p.ID(), packet)
		return
	}
	for range t.all {
		d.tried++
		if carrier := t.all[d.tried%len(t.all)]; carrier != p && carrier.kind == Member && usable(carrier) {
			t.enclose(carrier, wire.KindDetour, p.ID(), packet)
			return
		}
	}
}

// Carry passes a packet on from one member to another.
func (t *Table) Carry(from *Peer, to tandem.PeerID, packet []byte) {
	if p := t.At(to); p != nil && p.kind == Member && p.greeted {
		t.enclose(p, wire.KindDetoured, from.ID(), packet)
	}
}

// enclose drops the packet if the link is tight and has nothing to spare: its own
// inputs come first.
func (t *Table) enclose(to *Peer, kind wire.Kind, otherEnd tandem.PeerID, packet []byte) {
	if estimate := to.Capacity(); estimate.Tight(t.now()) {
		if !estimate.Allows(t.now(), 1) {
			return
		}
		estimate.Spend(len(packet) + capacity.Overhead)
	}
	t.cfg.Endpoint.Send(to.ID(), to.SendKey().Seal(wire.AppendDetour(t.envelope[:0], kind, otherEnd, packet)))
}
