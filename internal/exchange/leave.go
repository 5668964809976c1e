package exchange

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Leaving and finishing are one procedure. The peer closes its own logs, which
// is an input like any other, and runs up to its limit. It then compares the last
// hash with everyone, stays until nobody needs it, and says goodbye.
type exit struct {
	begun    bool
	finished bool // the whole match is over
	reached  bool // every frame before the limit is confirmed
	deadline time.Duration
	unsent   int // commands that could not get out before leaving
}

const (
	// followerPatience is how long a host stays for a follower that makes no progress.
	followerPatience = time.Second
	partingTime      = 250 * time.Millisecond
)

// Leave begins an orderly exit.
func (e *Engine) Leave() {
	if !e.exit.begun {
		e.exit.begun, e.exit.deadline = true, e.now+3*e.cfg.DropAfter
	}
}

// finish ends the match after the confirmed frames.
func (e *Engine) finish() {
	e.limit, e.exit.finished = e.confirmed, true
	e.Leave()
	e.closeOwnSeats()
	e.emit(tandem.Event{Kind: tandem.Finished, Frame: e.confirmed - 1, Peer: tandem.NoPeer})
}

func (e *Engine) closeOwnSeats() {
	s := &e.sampler
	if e.self == nil || s.closed {
		return
	}
	for _, p := range e.self.seats {
		e.close(&e.seats[p], tandem.Departed)
	}
	e.limit, s.closed, s.next, e.outbox.fresh = min(e.limit, s.next), true, s.next+1, true
}

func (e *Engine) wrapUp() {
	x := &e.exit
	switch {
	case e.phase == parting:
		if len(e.links) == 0 || e.now >= x.deadline {
			e.Fail(x.result())
		}
	case e.phase == connecting || e.following() && e.confirmed < e.limit:
		e.beginParting()
	case e.self != nil && !e.sampler.closed:
		// Commands that were accepted are not lost, unless they cannot get through.
		waiting := slices.ContainsFunc(e.self.seats, func(p tandem.Player) bool { return e.seats[p].queue.count > 0 })
		if !waiting && e.sampler.controls == 0 || e.now >= max(x.deadline, e.outbox.deliveredAt+2*e.cfg.DropAfter) {
			x.unsent = e.Stats().WaitingCommands
			e.closeOwnSeats()
		}
	case !x.reached:
		if x.reached = e.confirmed >= e.limit || e.relaying(); x.reached {
			x.deadline = e.now + 2*e.cfg.DropAfter
			e.compareLastHash()
		}
	case e.now >= x.deadline || !e.needed():
		e.beginParting()
	}
}

func (x *exit) result() error {
	if x.unsent > 0 {
		return fmt.Errorf("%w, with %d commands that did not get through", tandem.ErrEnded, x.unsent)
	}
	return tandem.ErrEnded
}

// needed reports whether any peer still waits for something from this one.
func (e *Engine) needed() bool {
	if e.checks.inquiry != nil || len(e.checks.questions) > 0 || e.now < e.evidence.lingerUntil {
		return true
	}
	for _, l := range e.links {
		switch {
		case l.follower.role != tandem.Playing:
			if l.complete < min(e.horizonFor(l), e.limit) && e.now-l.progressAt < followerPatience {
				return true
			}
		case e.self != nil && (l.ack < e.sampler.next || l.out.Queued() > 0):
			return true
		}
	}
	return false
}

func (e *Engine) beginParting() {
	e.phase, e.exit.deadline, e.outbox.fresh = parting, e.now+partingTime, true
	if len(e.links) == 0 {
		e.Fail(e.exit.result())
	}
}

func (e *Engine) sayGoodbye() {
	for _, l := range e.links {
		if l.greeted {
			e.sendSealed(l, append(e.outbox.packet[:0], byte(wire.KindGoodbye)))
		}
	}
}
