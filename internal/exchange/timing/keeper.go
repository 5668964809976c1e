// Package timing decides when frames run, how early inputs are read, and when
// packets go out. It is told the time and the links' figures, and touches nothing.
package timing

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/link/pace"
)

// Policy is where the modes differ.
type Policy struct {
	// Absorb is how many frames of an input's transit an adaptive delay leaves to prediction.
	Absorb int
	// Trail lets an adaptive delay run this peer's frames behind the shared clock,
	// so that inputs which are slow to reach it delay nobody else.
	Trail bool
	// Debt is the most lost time that is made up for after a stall.
	Debt time.Duration
	// Window is for how many frames the mode goes on by guessing, and Repeats whether it
	// guesses that inputs repeat.
	Window  int
	Repeats bool
	// Driven means that the game says when a frame runs, and the mode takes no notice of what is due.
	// Such a game gives no input before the start.
	Driven bool
}

// Config sets up a Keeper.
type Config struct {
	Policy
	Rate    pace.Rate
	Delay   inputbuf.Delay
	Offline bool
}

// How fast owed frames may run, in percent of the rate.
const (
	playerSpeed    = 125
	spectatorSpeed = 400
	joinerSpeed    = 1000
	planningSpeed  = 2000 // nobody sees the frames on which a turn waits
)

// Keeper holds a session's match clock and input delay. Owed frames never run faster
// than the role's speed, and the delay changes by at most one a frame.
type Keeper struct {
	cfg   Config
	clock pace.Clock
	delay delay

	justStarted bool // the clock was set during this Update
	maxSpeed    int  // of this Update, like debt
	debt        pace.Position
	usualDebt   pace.Position // the policy's, at the present speed
	flowing     bool
	catchingUp  bool
	stalled     pace.Position
	slowest     tandem.PeerID
	trailSentAt time.Duration
	timed       bool // a relay keeps the time
	room        room
}

// New returns a keeper whose clock is yet to start.
func New(cfg Config) *Keeper {
	k := &Keeper{cfg: cfg, clock: pace.New(int(cfg.Rate), 0), delay: newDelay(cfg.Delay, cfg.Offline)}
	k.SlowBy(0)
	return k
}

// Start makes a frame due at once.
func (k *Keeper) Start(first tandem.Frame) {
	k.clock, k.justStarted = pace.New(int(k.cfg.Rate), first), true
}

// CatchUp notes that this player has the others to catch up with: it has only just joined,
// or the match has gone on without it.
func (k *Keeper) CatchUp() { k.catchingUp = true }

// FollowRelay is for a relay that keeps time. Its clock says when to read each input, in
// any mode, so the whole delay is spent behind it.
func (k *Keeper) FollowRelay() { k.timed, k.cfg.Trail = true, false }

// Advance moves the clock, before frames run. planning means that a turn waits for
// orders. It reports whether this peer is behind the match on purpose, and so needs
// one of the Chase methods.
func (k *Keeper) Advance(elapsed time.Duration, role lifecycle.Role, planning bool) (chasing bool) {
	k.debt = k.usualDebt
	switch {
	case role == lifecycle.Spectator:
		k.maxSpeed, k.debt = spectatorSpeed, pace.One
	case role == lifecycle.Joiner || k.catchingUp:
		k.maxSpeed = joinerSpeed
	default:
		k.maxSpeed = playerSpeed
	}
	chasing = k.maxSpeed != playerSpeed
	if planning {
		k.maxSpeed = planningSpeed
	}
	if !k.justStarted {
		k.clock.Advance(elapsed, k.maxSpeed)
	}
	k.justStarted = false
	return chasing
}

// ChaseAsSpectator forgives every stall, so that the buffer grows to what the link
// needs, and hurries only when it is far behind.
func (k *Keeper) ChaseAsSpectator(frames, complete tandem.Frame, hasHost bool) {
	farBehind, cushion := k.cfg.Rate.Frames(500*time.Millisecond)+2, k.cfg.Rate.Frames(150*time.Millisecond)
	buffered := complete - frames
	k.catchingUp = hasHost && (buffered > farBehind || k.catchingUp && buffered > cushion)
	if k.catchingUp {
		k.moveTo(pace.At(complete - cushion))
	}
}

// ChaseAsJoiner runs all that it can.
func (k *Keeper) ChaseAsJoiner(complete tandem.Frame) { k.moveTo(pace.At(complete)) }

// ChaseAsPlayer hurries until it has caught up with the shared clock or, while that
// is not known, with its own first frame.
func (k *Keeper) ChaseAsPlayer(frames, complete, first tandem.Frame, shared Shared) {
	if shared.Known() {
		target := shared.Position() - k.trail()
		if k.timed { // that clock may be waiting for us
			target = max(target, pace.At(frames+1))
		}
		k.catchingUp = target > pace.At(frames+2)
		k.moveTo(target)
	} else {
		k.catchingUp = frames < first
		k.moveTo(pace.At(max(complete, frames+1)))
	}
}

func (k *Keeper) moveTo(target pace.Position) { k.clock.Shift(target - k.clock.Position()) }

// trail is how far this peer's frames run behind the shared clock. With prediction that
// is the whole delay: all peers then read the input for a frame at the same moment, and
// the depth of each one's rollbacks depends on its own delay alone.
func (k *Keeper) trail() pace.Position {
	if k.cfg.Trail {
		return pace.Position(k.delay.trail) * pace.One
	}
	return pace.Position(k.delay.frames-k.delay.early+k.delay.slack) * pace.One
}

// LastDue is the last frame that the clock has passed.
func (k *Keeper) LastDue() tandem.Frame { return tandem.Frame(k.clock.Position()/pace.One) - 1 }

// Due is how many frames should run now, after so many have.
func (k *Keeper) Due(frames tandem.Frame) int {
	due := k.clock.Due(frames)
	if k.timed && k.maxSpeed == joinerSpeed { // it is being played meanwhile, and must go on drawing
		return min(due, joinerSpeed/100+2*k.clock.Skipped())
	}
	return due
}

// Ran notes that of the frames that were due, some ran, which makes so many in all. It
// writes off what is still owed beyond the debt. sampling means that this peer still
// writes inputs.
func (k *Keeper) Ran(due, ran int, frames tandem.Frame, sampling bool) {
	k.clock.Ran(due, ran, frames, k.debt)
	k.flowing = ran == due && sampling
	if k.timed && ran < due { // its link allows no more, and it is not to wait at speed for ever
		k.catchingUp = false
	}
}

// Stalled counts a time in which no frame could run, unless nobody would have seen one.
func (k *Keeper) Stalled(elapsed time.Duration) {
	if k.maxSpeed <= spectatorSpeed {
		k.stalled += k.clock.Span(elapsed)
	}
}

// Flowing reports whether a player's frames are running on time.
func (k *Keeper) Flowing() bool { return k.flowing }

// Stalls is the time spent stalled, in frames.
func (k *Keeper) Stalls() int64 { return int64((k.stalled + pace.One/2) / pace.One) }

// Skipped is how many frames pass between two drawings of a slow loop, without a call.
func (k *Keeper) Skipped() int { return k.clock.Skipped() }

// Speed is the match's, as a share of its rate.
func (k *Keeper) Speed() float64 { return float64(100-k.clock.Slowdown()) / 100 }

// Fraction is how far the clock is into the next frame.
func (k *Keeper) Fraction(frames tandem.Frame) float64 { return k.clock.Fraction(frames) }
