package exchange

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
)

// Frame is the number of frames run. For a relay it is the number held.
func (e *Engine) Frame() tandem.Frame {
	if e.mode == nil {
		return e.complete
	}
	return e.mode.Frame()
}

// Complete is the number of frames for which every input is held.
func (e *Engine) Complete() tandem.Frame { return e.complete }

// Confirmed is the number of final frames.
func (e *Engine) Confirmed() tandem.Frame { return e.confirmed }

// Paused reports whether the match is paused after the confirmed frames.
func (e *Engine) Paused() bool { return e.ledger.roster.Paused }

// Events are those of the last Update.
func (e *Engine) Events() []tandem.Event { return e.events }

// Effects are those of the last Update.
func (e *Engine) Effects() []tandem.EffectEvent { return e.effects }

// Fraction is how far the clock is into the next frame.
func (e *Engine) Fraction() float64 {
	if e.phase < running {
		return 0
	}
	return e.clock.Fraction(e.Frame())
}

// Hash is that of the state after the confirmed frames.
func (e *Engine) Hash() uint64 { return digest.State(e.mode.ConfirmedState()) }

// Snapshot copies the match as of the confirmed frames.
func (e *Engine) Snapshot() tandem.Snapshot {
	return tandem.Snapshot{Match: e.cfg.Match.Clone(), Frame: e.confirmed, State: slices.Clone(e.mode.ConfirmedState())}
}

// WaitingFor returns the players whose input keeps a due frame from running.
func (e *Engine) WaitingFor() (players []tandem.Player) {
	if e.phase > running || e.pacing.flowing || e.resting() || e.following() || e.confirmed >= e.limit {
		return nil
	}
	for p := range e.seats {
		if s := &e.seats[p]; !s.closed && s.holder != e.self && s.log.Next() == e.complete {
			players = append(players, tandem.Player(p))
		}
	}
	return players
}

// Stats returns the figures. Their Peers are valid until the next call.
func (e *Engine) Stats() tandem.Stats {
	e.stats.Peers = e.stats.Peers[:0]
	for _, l := range e.links {
		peer := l.stats()
		peer.Detoured = len(e.members) > 2 && e.detouring(l)
		if l.follower.role != tandem.Playing || e.relaying() {
			peer.UnackedFrames = int(max(e.complete-l.complete, 0))
		} else if e.self != nil {
			peer.UnackedFrames = int(max(e.sampler.next-l.ack, 0))
		}
		e.stats.Peers = append(e.stats.Peers, peer)
	}
	stats := e.stats
	stats.Delay, stats.Speed = e.sampler.delay, float64(100-e.clock.Slowdown())/100
	for i := range e.seats {
		stats.WaitingCommands += e.seats[i].queue.count
		stats.WaitingBytes += e.seats[i].queue.bytes
	}
	return stats
}

func (l *link) stats() tandem.PeerStats {
	m := &l.meter
	return tandem.PeerStats{Peer: l.peer, RoundTrip: m.RoundTrip, Jitter: m.Jitter, Loss: m.Loss(), QueuedBytes: l.out.Queued()}
}
