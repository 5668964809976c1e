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
	if now := e.endpoint.Now(); e.cadence.Due(now, resting, e.keeper.Flowing()) {
		if e.passedOn != e.logs.Complete() {
			e.passedOn, e.passedOnAt = e.logs.Complete(), now
		}
		if e.life.Phase() == lifecycle.Parting {
			e.peers.SayGoodbyeToAll()
			return
		}
		// A transfer learns of the queue that it builds from the timings.
		timed := e.cadence.TimingDue(now) || e.mail.Streaming()
		e.feed.BeginRound()
		for _, p := range e.peers.All() {
			if gap := e.leastGap(p, now); p.Greeted() && (gap == 0 || now-p.Fed.SentAt > gap) {
				e.sendFrame(p, timed || gap > 0)
			}
		}
	}
	if e.mail.Streaming() {
		e.mail.Pump()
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
