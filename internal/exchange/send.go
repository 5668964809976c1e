package exchange

import (
	"time"

	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
)

// restAfter is how long a turn match must have been quiet before packets thin out.
const restAfter = 500 * time.Millisecond

// transmit sends each peer its packet for this frame, if one is due, and then messages.
func (e *Engine) transmit() {
	if len(e.peers.All()) == 0 || e.life.Err() != nil {
		return
	}
	// A relay cannot tell thinking from play, except that in play new frames keep coming.
	resting := e.cadence.AllowsRests() && e.resting() && (e.life.Role() != lifecycle.Relay || e.passedOn == e.logs.Complete())
	if now := e.endpoint.Now(); e.cadence.Due(now, resting, e.keeper.Flowing() || e.umpire != nil && now-e.passedOnAt < 2*e.cadence.Period()) {
		if e.passedOn != e.logs.Complete() {
			e.passedOn, e.passedOnAt = e.logs.Complete(), now
		}
		if e.life.Phase() == lifecycle.Parting {
			e.peers.SayGoodbyeToAll()
			return
		}
		e.feed.BeginRound()
		for _, p := range e.peers.All() {
			if !p.Greeted() || p.Quiet() > 0 && e.leavesOut(p) {
				continue
			}
			if gap := e.leastGap(p, now); gap == 0 || now-p.Fed.SentAt > gap {
				// A transfer learns of the queue that it builds from the timings.
				e.sendFrame(p, p.TimingDue(now) || e.mail.Streaming() || gap > 0)
			}
		}
	}
	if e.mail.Streaming() {
		e.mail.Pump()
	}
}

// leavesOut reports whether p has guessed all that this round would tell it, and can wait for the next.
func (e *Engine) leavesOut(p *peers.Peer) bool {
	steady := e.keeper.Flowing() || e.life.Role() == lifecycle.Relay
	return e.feed.Newsless(p) && steady && e.peers.MayLeaveOut(p, 1+e.keeper.Skipped())
}

// askForQuiet lets each peer leave out the packets that we can do without.
func (e *Engine) askForQuiet() {
	var room int
	switch deadline := e.greeter.Deadline(); {
	case e.life.Role() == lifecycle.Player && e.sampler.Writing():
		room = e.keeper.Room(e.endpoint.Now()) - int(e.rate.Frames(deadline)) // any frame may be waited for
	case e.life.Role() == lifecycle.Relay && deadline == 0:
		room = e.peers.All().Room()
	}
	for _, p := range e.peers.All() {
		if p.Kind() != peers.Follower {
			e.peers.Ask(p, e.peers.Bearable(p, room))
		}
	}
}

// leastGap is 0, unless p's link has no room for every round.
func (e *Engine) leastGap(p *peers.Peer, now time.Duration) time.Duration {
	switch {
	case e.cadence.AllowsRests() && p.Queued() > 0 && now-e.passedOnAt > restAfter:
		return e.cadence.MaxGap() / 3 // a turn waits for a message, and rounds have no news
	case p.Capacity().Choked(now):
		return e.cadence.ChokedGap()
	}
	return 0
}

func (e *Engine) sendFrame(p *peers.Peer, timed bool) {
	header, shown := e.feed.Prepare(p)
	header.HasTiming = timed
	if timed {
		e.stamp(p, &header.Timing)
	}
	var hash desync.ShortHash
	switch role := e.life.Role(); {
	case role == lifecycle.Relay:
		hash = e.relay.HashFor(p)
	case !timed && p.Quiet() > 0 && !e.life.Leaving(): // a desync stays, and the next timing will show it
	case role.Follows() && p.Kind() == peers.Upstream: // a host does not care for ours
	case e.life.Phase() == lifecycle.Running:
		hash = e.detector.Hash(shown)
	}
	header.HasHash, header.HashAt, header.Hash = hash.Valid, hash.At, hash.Hash
	e.feed.Send(p)
}

// resting reports whether a turn is being planned, as far as this peer can tell, and
// nothing else is going on.
func (e *Engine) resting() bool {
	role := e.life.Role()
	switch {
	case role != lifecycle.Relay && !e.runner.Waiting():
		return false
	case role == lifecycle.Joiner || e.life.Phase() != lifecycle.Running || e.life.Leaving():
		return false
	case e.members.Unsettled() || e.mail.Streaming():
		return false
	}
	return e.logs.QuietFrom()+e.rate.Frames(restAfter) <= e.Frame()
}
