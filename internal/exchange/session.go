package exchange

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/agenda"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/play"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
)

// These methods are behind those of package session, which has their contracts.

// Submit queues a copy of a command, or gives it to the planner.
func (e *Engine) Submit(p tandem.Player, command []byte) error {
	if e.cfg.Planner != nil {
		return e.cfg.Planner.Submit(p, command)
	}
	return e.sampler.Enqueue(p, command)
}

// SubmitAt queues a copy of a command for one frame.
func (e *Engine) SubmitAt(p tandem.Player, f tandem.Frame, command []byte) error {
	if e.cfg.Planner != nil {
		return agenda.ErrTurns
	}
	return e.sampler.EnqueueAt(p, f, command)
}

// Queue is where a planner puts its commands.
func (e *Engine) Queue() play.Queue { return e.sampler }

// Steer puts a control into this peer's next entry, or votes for that.
func (e *Engine) Steer(control wire.Controls) error {
	if err := e.life.MayPlay(); err != nil {
		return err
	}
	return e.warden.Steer(control)
}

// SetDelay replaces the delay that the Config gave.
func (e *Engine) SetDelay(delay inputbuf.Delay) error {
	err := delay.Validate()
	if err == nil {
		e.keeper.SetDelay(delay)
	}
	return err
}

// Players returns the local seats.
func (e *Engine) Players() []tandem.Player {
	if e.life.Role() != lifecycle.Player {
		return nil
	}
	return slices.Clone(e.members.Self().Seats())
}

// Seats are as of the confirmed frames.
func (e *Engine) Seats() []tandem.PeerID { return e.logs.AppendPresent(nil) }

// Frame is the number of frames run. For a relay it is the number held.
func (e *Engine) Frame() tandem.Frame { return e.journal.Frame() }

// Confirmed is the number of final frames.
func (e *Engine) Confirmed() tandem.Frame { return e.logs.Confirmed() }

// Paused reports whether the match is paused after the confirmed frames.
func (e *Engine) Paused() bool { return e.logs.Paused() }

// Events are those of the last Update.
func (e *Engine) Events() []tandem.Event { return e.journal.Events() }

// Effects are those of the last Update.
func (e *Engine) Effects() []tandem.EffectEvent { return e.journal.Effects() }

// Fraction is how far the clock is into the next frame.
func (e *Engine) Fraction() float64 {
	if e.life.Phase() < lifecycle.Running {
		return 0
	}
	return e.keeper.Fraction(e.Frame())
}

// Hash is that of the state after the confirmed frames.
func (e *Engine) Hash() uint64 { return digest.State(e.mode.ConfirmedState()) }

// WaitingFor returns the players whose input keeps a due frame from running.
func (e *Engine) WaitingFor() (players []tandem.Player) {
	life, logs := e.life, e.logs
	done := life.Phase() > lifecycle.Running || logs.Confirmed() >= life.Limit()
	if done || life.Role().Follows() || e.keeper.Flowing() || e.resting() {
		return nil
	}
	for p := range logs.Seats() {
		if !logs.Closed(p) && !e.members.Own(p) && logs.Next(p) == logs.Complete() {
			players = append(players, p)
		}
	}
	return players
}

// Stats returns the figures. Their slices are valid until the next call.
func (e *Engine) Stats() tandem.Stats {
	e.stats.Peers = e.peers.AppendStats(e.stats.Peers[:0], e.sampler.Written(), e.keeper)
	if e.greeter.Deadline() > 0 {
		e.stats.StandIns = append(e.stats.StandIns[:0], e.standIns...)
	}
	return e.totals()
}

// totals leaves the Peers as the last caller of Stats got them.
func (e *Engine) totals() tandem.Stats {
	stats := e.stats
	e.endpoint.CountTraffic(&stats)
	stats.Delay, stats.Speed, stats.Stalls = e.keeper.Delay(), e.keeper.Speed(), e.keeper.Stalls()
	stats.WaitingCommands, stats.WaitingBytes = e.sampler.Waiting()
	return stats
}
