package exchange

import (
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/wire"
)

// takeFirstSeats seats this peer in a new match.
func (e *Engine) takeFirstSeats() {
	if e.cfg.Transport == nil {
		e.members.BecomeAll()
	} else {
		e.members.Become(e.members.At(e.local))
	}
	e.sampler.Seat(e.members.Self())
	if e.peers.Meshed() {
		e.peers.LinkMembers()
	} else {
		e.peers.AddUpstream(e.greeter.Terms().Relay, 0)
	}
}

// extendLogs acts on each change of the roster as soon as its frame is complete.
func (e *Engine) extendLogs() {
	if e.offering {
		e.tendOwnLogs()
	}
	for more := true; more && e.logs.MayExtend(); {
		changes := e.logs.Extend()
		more = changes != nil
		for _, change := range changes {
			if e.life.Role() == lifecycle.Relay { // it confirms nothing, so this is its only chance to tell
				e.journal.Emit(change)
			}
			switch dropped := change.Kind == tandem.Left && change.Reason != tandem.Departed; {
			case change.Kind == tandem.Joined:
				e.onJoin(change)
			case change.Kind == tandem.Paused:
				e.warden.OnPause(change)
			case dropped && !e.members.Own(change.Player):
				e.peers.Lose(e.members.Holder(change.Player), wire.CauseUnknown)
				if change.Reason == tandem.TimedOut {
					e.judge.OnTimedOut(e.members.Holder(change.Player))
				}
			}
		}
	}
}

func (e *Engine) onJoin(joined tandem.Event) {
	if earlier := e.members.At(joined.Peer); earlier != nil {
		e.peers.Lose(earlier, wire.CauseQuit)
	}
	role, m := e.life.Role(), e.members.Admit(joined.Player)
	e.members.Prune(role.Follows())
	switch {
	case role == lifecycle.Joiner && m.Peer() == e.local && m.Run() == e.greeter.Run():
		e.life.Seat()
		e.tellVenue(true)
		e.follower = nil
		e.members.Become(m)
		e.sampler.Seat(m)
		e.keeper.CatchUp()
		e.detector.Seated()
		e.peers.EnterMatch()
		e.tellSubstitute()
	case role.Follows():
	case e.peers.Orphaned() || m.Peer() == e.local: // we cannot reach it
		e.peers.Lose(m, wire.CauseQuit)
	case e.peers.Meshed() || role == lifecycle.Relay:
		e.peers.AddMember(m)
	}
	e.openOffers(m)
	e.judge.OnJoin(m)
}

// watchLinks acts on silences.
func (e *Engine) watchLinks() {
	life := e.life
	greeting := life.Phase() == lifecycle.Connecting && !life.Role().Follows() // under ConnectTimeout
	if greeting || life.Phase() >= lifecycle.Parting {
		return
	}
	if e.peers.TurnLimit() > 0 && life.Role() == lifecycle.Player {
		e.watchTurn()
	}
	for _, p := range e.peers.Silent() {
		cause := wire.CauseSilent
		if e.peers.Unmet(p) { // its host may hear it well, but the fault is not ours
			cause = wire.CauseExpelled
		}
		e.drop(p, cause)
	}
	e.judge.CountSides()
}

// SetSilences replaces InterruptAfter and DropAfter, as far as they are about silent links.
func (e *Engine) SetSilences(interruptAfter, dropAfter time.Duration) {
	e.peers.SetSilences(interruptAfter, dropAfter)
	e.cadence.FitInto(min(interruptAfter, dropAfter))
}

// watchTurn ends the protection of silent peers once a turn's time, and then DropAfter,
// have passed. A relay has no game, and must be told.
func (e *Engine) watchTurn() {
	if e.cfg.Planner.Overtime() < e.cfg.DropAfter && !e.doneWaitingForWord() {
		return
	}
	e.peers.TimeIsUp()
	if relay, now := e.peers.Upstream(), e.endpoint.Now(); relay != nil && relay.Queued() == 0 && now-e.timeUpAt >= time.Second/2 {
		e.timeUpAt = now
		e.mail.TellUpstream(wire.Message{Topic: wire.TopicTimeUp})
	}
}

// drop ends a link because of what its peer did.
func (e *Engine) drop(p *peers.Peer, cause wire.Cause) {
	if p.Kind() == peers.Upstream && e.life.Role().Follows() {
		e.follower.LoseHost(cause == wire.CauseQuit)
	} else {
		e.peers.Drop(p, cause)
	}
}

// settlesDrops is false for a peer whose upstream says when a lost member has left.
func (e *Engine) settlesDrops() bool { return !e.life.Role().Follows() && e.peers.Upstream() == nil }

// settle closes the lost members' seats on which there is agreement.
func (e *Engine) settle() {
	if !e.settlesDrops() {
		e.members.DeferToUpstream()
		return
	}
	if e.umpire != nil {
		e.umpire.PlayOut()
	}
	for closed := true; closed; e.extendLogs() {
		if e.life.Role() == lifecycle.Relay {
			closed = e.members.SettleAlone()
		} else {
			closed = e.members.Settle(e.peers)
		}
	}
}

// breakDeadlock drops the members that go on talking but have held up the match for
// longer than any timeout explains.
func (e *Engine) breakDeadlock() {
	const slowestDownload = capacity.MinRate / 2 // bytes a second
	excused := !e.settlesDrops() || e.life.AtLimit() || e.endpoint.Hitched()
	stuck, patience := e.members.Stuck(e.endpoint.Now(), excused), 4*e.cfg.DropAfter+e.cfg.ConnectTimeout+e.peers.TurnLimit()
	if stuck < patience {
		return
	}
	for _, p := range e.peers.All() {
		if p.Kind() != peers.Member || !e.members.HoldsUp(p.Member()) {
			continue
		}
		// It may be taking in large commands, from us or from another.
		download := time.Duration(e.logs.ExtraBytes(p.Complete())) * time.Second / slowestDownload
		idle := min(stuck, e.endpoint.Now()-p.ProgressAt())
		if stuck < lifecycle.MaxTransferWait { // or we may be taking in its
			idle = min(idle, e.endpoint.Now()-p.AdvancedAt())
		}
		if idle >= patience+download {
			e.peers.Lose(p.Member(), wire.CauseExpelled)
			e.members.Stuck(e.endpoint.Now(), true)
		}
	}
}

// onDismissal takes a peer's word that it has dropped us.
func (e *Engine) onDismissal(p *peers.Peer, body []byte) bool {
	theirSide, err := wire.ParseMembers(body)
	if err != nil || p.Kind() == peers.Follower || p.Kind() == peers.Returning {
		return false
	}
	e.dismissedBy(p, theirSide)
	return true
}

func (e *Engine) dismissedBy(p *peers.Peer, theirSide wire.Members) {
	life := e.life
	switch verdict := e.members.OnDismissal(p.Member(), theirSide, e.peers); {
	case life.AtLimit() && !e.judge.InDoubt(p.Member()) || life.Phase() == lifecycle.Parting:
		e.drop(p, wire.CauseQuit)
	case verdict == agree.Overruled || life.Role() == lifecycle.Relay:
		e.peers.Lose(p.Member(), wire.CauseExpelled)
	case verdict == agree.Undecided:
	case life.Leaving() && !life.Finished():
		life.Fail(tandem.ErrEnded)
	case e.cfg.Relay != nil && *e.cfg.Relay == p.ID():
		life.Fail(fmt.Errorf("%w by the relay (peer %d)", tandem.ErrDropped, p.ID()))
	default:
		life.Fail(fmt.Errorf("%w by peer %d", tandem.ErrDropped, p.ID()))
	}
}

// Kick drops the peer that holds a seat, or votes for that.
func (e *Engine) Kick(p tandem.Player) error {
	err := e.life.MayPlay()
	if e.life.Role() == lifecycle.Relay {
		err = e.life.Err()
	}
	switch {
	case err != nil:
		return err
	case p < 0 || p >= e.logs.Seats() || e.logs.Closed(p):
		return fmt.Errorf("there is no player %d", p)
	case e.members.Own(p):
		return fmt.Errorf("player %d is this peer's own; use Leave", p)
	case e.life.Role() == lifecycle.Relay: // its operator is no player
		e.peers.Lose(e.members.Holder(p), wire.CauseKicked)
		return nil
	}
	return e.warden.Kick(e.members.Holder(p))
}
