package exchange

import (
	"cmp"
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
)

// Leaving and finishing are one procedure. The peer closes its own logs, which
// is an input like any other, and runs up to its limit. It then compares the last
// hash with everyone, stays until nobody needs it, and says goodbye.

// Leave begins an orderly exit.
func (e *Engine) Leave() {
	e.life.Leave(e.endpoint.Now())
	e.askedToLeave = true
}

// wrapUp takes the next step of an exit, if it can.
func (e *Engine) wrapUp() {
	life, now := e.life, e.endpoint.Now()
	hasFramesLeft := e.logs.Confirmed() < life.Limit() && life.Role() != lifecycle.Relay
	stuck, parting := life.Stuck(now, e.mail.AdvancedAt()), false
	if e.judge.Withholding() && life.AtLimit() {
		if e.waitsForKeptPeer() {
			life.ReachLimit(now) // the deadline runs from its return
		}
		if e.judge.Review(stuck); e.judge.Withholding() {
			return
		}
	}
	switch {
	case life.Phase() == lifecycle.Parting:
		if len(e.peers.All()) == 0 || life.Overdue(now) {
			life.Depart()
		}
	case life.Phase() == lifecycle.Connecting || life.Role().Follows() && hasFramesLeft:
		parting = true // nobody depends on this peer
	case e.sampler.Writing():
		// Commands that were accepted are not lost, unless they cannot get through.
		if e.sampler.Drained() || stuck {
			unsent, _ := e.sampler.Waiting()
			life.GiveUpCommands(unsent)
			e.sampler.Close()
			e.cadence.Hurry()
		}
	case life.AtLimit():
		parting = stuck || !e.needed()
	case !hasFramesLeft:
		life.ReachLimit(now)
		if life.Role() == lifecycle.Player {
			e.detector.CompareLast()
		}
		if e.judge.Withholding() {
			e.judge.Review(false) // there may be nobody to wait for
		}
	case stuck:
		parting = e.waitsForKeptPeer() // its turn may last for hours
	}
	if parting {
		life.BeginParting(now)
		e.cadence.Hurry()
		if len(e.peers.All()) == 0 {
			life.Depart()
		}
	}
}

// needed reports whether any peer still waits for something from this one.
func (e *Engine) needed() bool {
	// Those behind a relay cannot see a message advance towards it, and have stopped waiting by now.
	unawaited := e.peers.Upstream() != nil && e.life.Overdue(e.endpoint.Now())
	for _, p := range e.peers.All() {
		if p.Kind() == peers.Follower {
			if e.peers.StillFollowing(p) {
				return true
			}
		} else if e.life.Role() == lifecycle.Player && (p.Acked() < e.sampler.Written() || p.Queued() > 0 && !unawaited) {
			return true
		}
	}
	return e.detector.Busy() && !unawaited
}

// waitsForKeptPeer reports whether a silent peer may still be within its turn's time.
// One behind a relay, or one that talks but cannot hear, does not seem silent from here.
func (e *Engine) waitsForKeptPeer() bool {
	unseen := (e.peers.Upstream() != nil || e.judge.Withholding()) && e.endpoint.Now() < e.life.LeftAt()+e.peers.TurnLimit()
	return (e.peers.KeepsSilentPeer() || unseen) && !e.doneWaitingForWord()
}

// doneWaitingForWord reports whether a finished match has waited long enough for a silent
// peer. It has no turn left to protect, only its consent to give.
func (e *Engine) doneWaitingForWord() bool {
	const longest = 30 * time.Second
	return e.judge.Withholding() && (e.askedToLeave || e.endpoint.Now() >= e.life.LeftAt()+longest)
}

// Ending is how the match ended.
func (e *Engine) Ending() tandem.Ending {
	if e.runner == nil {
		return tandem.Ending{}
	}
	ending := e.judge.Verdict()
	ending.Frames, ending.Hash, ending.Unplayed = e.logs.Confirmed(), e.Hash(), e.sampler.Unplayed()
	if e.cfg.Planner != nil {
		ending.Unplayed = e.cfg.Planner.Unplayed()
	}
	return ending
}

// Close ends the session at once, and returns what went wrong with the recording.
func (e *Engine) Close() error {
	e.life.Fail(tandem.ErrEnded)
	e.shutDown()
	return cmp.Or(e.recorder.Err(), e.scribe.Err())
}

func (e *Engine) shutDown() {
	if e.life.Phase() == lifecycle.Ended {
		return
	}
	e.peers.SayGoodbyeToAll()
	e.sampler.RefuseUnplayed()
	if e.judge.Withholding() && errors.Is(e.life.Err(), tandem.ErrEnded) {
		e.recorder.Event(e.judge.Finished()) // the frames are the whole match, though the game did not wait to hear it
	}
	e.recorder.End(e.Hash)
	e.scribe.End()
	e.journal.CheckRecording(e.logs.Confirmed())
	e.life.End()
	e.tellVenue(false)
}
