package exchange

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// When two members stop hearing each other, they also send their packets through
// a third. Everything above then works as before, on a link that is a little longer.
type detour struct {
	directAt  time.Duration // when a packet last came straight from the peer
	askedAt   time.Duration // when it last said that none comes from us; 0 if never
	carrier   *link         // through which its packets last came
	carriedAt time.Duration
	tried     int
}

// detourHolds is how long a request for a detour, or a carrier that worked, stays good.
func (e *Engine) detourHolds() time.Duration { return max(250*time.Millisecond, 3*e.quietest()) }

// deaf reports whether l's packets have stopped for longer than loss explains.
// That must be noticed before the window runs out, and a false alarm costs little.
func (e *Engine) deaf(l *link) bool {
	return l.member != nil && e.now-l.detour.directAt > 4*e.quietest()+2*l.meter.Jitter && len(e.members) > 2
}

func (e *Engine) detouring(l *link) bool {
	return e.meshed() && (e.deaf(l) || l.detour.askedAt > 0 && e.now-l.detour.askedAt < e.detourHolds())
}

// sendAround sends through the carrier that worked last, or else tries each in turn.
func (e *Engine) sendAround(l *link, packet []byte) {
	d := &l.detour
	carrier := d.carrier
	if carrier == nil || !carrier.greeted || e.now-d.carriedAt > e.detourHolds() || e.detouring(carrier) {
		carrier = nil
		for range e.links {
			d.tried++
			if c := e.links[d.tried%len(e.links)]; c != l && c.member != nil && c.greeted && !e.detouring(c) {
				carrier = c
				break
			}
		}
	}
	if carrier != nil {
		e.enclose(carrier, wire.KindDetour, l.peer, packet)
	}
}

func (e *Engine) enclose(to *link, kind wire.Kind, far tandem.PeerID, packet []byte) {
	e.sendTo(to.peer, to.sendKey.Seal(wire.AppendDetour(e.outbox.envelope[:0], kind, far, packet)))
}

func (e *Engine) onDetour(carrier *link, kind wire.Kind, body []byte, at time.Duration) bool {
	far, enclosed, err := wire.ParseDetour(body)
	if err != nil || carrier.member == nil || !e.meshed() || far == carrier.peer {
		return false
	}
	if kind == wire.KindDetoured {
		return e.dispatch(far, enclosed, at, carrier)
	}
	if to := e.linkAt(far); to != nil && to.member != nil && to.greeted {
		e.enclose(to, wire.KindDetoured, carrier.peer, enclosed)
	}
	return true
}
