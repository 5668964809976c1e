// Package exchange is the engine under every peer-to-peer mode: it gets each
// seat's inputs to every peer, agrees on who is in the match, and keeps time.
// A [Mode] decides only when a frame may run.
//
// A button press is read in local.go, leaves in send.go, arrives in receive.go,
// reaches the game in step.go, and becomes final, hashed and recorded in ledger.go.
package exchange

import (
	"crypto/ed25519"
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

// Mode runs the game. It learns from the engine's Horizon how far it may, calls
// Sample before and Step for each frame, and Confirm for each that is final.
type Mode interface {
	// Advance takes in new inputs, runs up to due new frames, and returns how many.
	Advance(due int) int
	// Frame is the number of frames run.
	Frame() tandem.Frame
	// ConfirmedState is the state after the confirmed frames, valid until Advance.
	ConfirmedState() []byte
	// Restart says that the engine has put the game into its confirmed state.
	Restart()
}

type phase uint8

const (
	connecting phase = iota // waiting for hellos, or for a host's stream
	priming                 // waiting for every seat's first input
	running
	parting // saying goodbye
	ended
)

// reviewEvery paces the work that need not happen on every frame.
const reviewEvery = 50 * time.Millisecond

// Engine is one peer's side of a match: a player's, a spectator's or a relay's.
type Engine struct {
	cfg     Config
	game    tandem.Game // nil in a relay, like mode
	mode    Mode
	referee Referee // nil unless the players take turns
	local   tandem.PeerID
	terms   wire.Terms
	signer  ed25519.PrivateKey // nil without a secret
	run     uint64             // see wire.Hello; 0 before the first Update
	phase   phase
	err     error
	events  []tandem.Event
	effects []tandem.EffectEvent
	stats   tandem.Stats

	wall       time.Time     // of the last Update
	now        time.Duration // since the first
	elapsed    time.Duration // between the last two
	reviewedAt time.Duration
	clock      pace.Clock

	// confirmed <= complete always. Nothing from limit on will run.
	seats     []seat
	roster    wire.Roster  // as of complete
	complete  tandem.Frame // every seat's entries before it are held
	confirmed tandem.Frame
	limit     tandem.Frame
	busyUntil tandem.Frame // no entry from here on has an Extra, and nobody enters

	self      *member // nil without a seat
	members   []*member
	links     []*link
	upstream  *link   // to the relay, or to a follower's host
	dismissed []*link // of lost members, who are told so if they speak

	greeting greeting
	sampler  sampler
	inbox    inbox
	outbox   outbox
	stepper  stepper
	ledger   ledger
	pacing   pacing
	drops    drops
	search   search
	hosting  hosting
	checks   checks
	evidence evidence
	exit     exit
}

// Update does all the work that is due at now. An error is final.
func (e *Engine) Update(now time.Time) error {
	e.events, e.effects, e.stats.RollbackDepth = e.events[:0], e.effects[:0], 0
	if e.phase == ended {
		return e.err
	}
	first := e.run == 0
	if first {
		e.wall = now
		e.newRun()
	}
	elapsed := min(max(now.Sub(e.wall), 0), 24*time.Hour)
	e.elapsed, e.inbox.hitched = elapsed, elapsed > 3*e.elapsed+reviewEvery
	e.wall, e.now = now, e.now+e.elapsed

	e.receive()
	e.extendComplete()
	if first || e.now-e.reviewedAt >= reviewEvery*7/8 {
		e.review(e.now - e.reviewedAt)
		e.reviewedAt = e.now
	}
	if e.phase < running {
		e.start()
	}
	if e.drops.unsettled {
		e.settle()
	}
	if e.phase == running && e.mode != nil {
		e.play()
		e.compareHashes()
	}
	if e.exit.begun {
		e.wrapUp()
	}
	e.transmit()
	e.watchRecording()
	if e.err != nil {
		e.shutDown()
	}
	return e.err
}

func (e *Engine) review(elapsed time.Duration) {
	e.greet()
	e.watchLinks()
	e.watchSearch()
	e.serveFollowers()
	if e.phase == running {
		e.keepTime(elapsed)
		e.tuneDelay(elapsed)
		e.watchInquiry()
		e.breakDeadlock()
		e.forget()
	}
}

// start moves a player or a relay through the phases before running.
func (e *Engine) start() {
	if e.following() || e.greeting.mismatch != nil {
		return
	}
	if e.phase == connecting && len(e.ungreeted()) == 0 {
		e.phase = priming
		e.Sample(e.confirmed)
		e.extendComplete()
	}
	if e.phase == priming && (e.complete > e.confirmed || e.relaying()) {
		e.begin()
	}
}

func (e *Engine) begin() {
	e.phase, e.clock, e.pacing.fresh = running, pace.New(e.cfg.Match.Rate, e.confirmed), true
	e.emit(tandem.Event{Kind: tandem.Started, Frame: e.confirmed, Peer: tandem.NoPeer})
}

// Fail ends the session when this Update is done. The first cause wins.
func (e *Engine) Fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Close ends the session at once, and returns what went wrong with the recording.
func (e *Engine) Close() error {
	e.Fail(tandem.ErrEnded)
	e.shutDown()
	return e.ledger.recordingError()
}

func (e *Engine) shutDown() {
	if e.phase == ended {
		return
	}
	e.sayGoodbye()
	e.endRecording()
	e.watchRecording()
	e.phase = ended
}

var errNoSeat = errors.New("this peer has no seat")

func (e *Engine) relaying() bool { return e.game == nil }

// following reports whether this is a spectator, or a joiner without its seat yet.
func (e *Engine) following() bool { return e.self == nil && !e.relaying() }

func (e *Engine) meshed() bool { return e.cfg.Relay == nil }

// frames converts a duration, rounding up.
func (e *Engine) frames(d time.Duration) tandem.Frame {
	return tandem.Frame((d*time.Duration(e.cfg.Match.Rate) + time.Second - 1) / time.Second)
}

func (e *Engine) emit(event tandem.Event) {
	e.events = append(e.events, event)
	if e.ledger.writer != nil {
		e.ledger.writer.Event(event)
	}
}

// notify emits an event about a peer, on the present frame.
func (e *Engine) notify(kind tandem.EventKind, peer tandem.PeerID) {
	e.emit(tandem.Event{Kind: kind, Frame: e.Frame(), Peer: peer})
}
