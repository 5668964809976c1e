package session

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange"
	"github.com/tandem/tandem/internal/wire"
)

// Session runs a game in step with its peers. It owns no socket, clock or
// goroutine, and is not safe for concurrent use. The game and the Config's
// functions may call its methods during Update, except for Update, Load and Close.
type Session struct{ handle }

type handle = exchange.Handle

func (s *Session) engine() *exchange.Engine { return exchange.Of(&s.handle) }

// Update reads packets, runs the frames that are due at now, and sends. It waits
// for nothing, and does the pacing: a loop that calls it at the match's rate sees
// one frame a call, but for rare corrections, and any other rate works too.
//
// A stall is no error, nor is a desync. An error is final, and the recording is
// then complete. [tandem.ErrEnded] is the orderly one.
func (s *Session) Update(now time.Time) error { return s.engine().Update(now) }

// Submit queues a copy of a one-shot command for a local player. It reaches Step
// on one confirmed frame, on every peer, after those submitted before it. It works
// before the start too. With too much waiting it returns [tandem.ErrBusy].
func (s *Session) Submit(p tandem.Player, command []byte) error {
	return s.engine().Submit(p, command)
}

// SubmitAt is Submit for frame f and no other, even if the match is then paused. It is in time
// until the player's Input for f has returned, which is Stats().Delay frames before f runs.
//
// Otherwise a CommandRefused event for f follows, with [tandem.ErrTooLate]: here, or on every peer if
// it is a relay's deadline that was missed. If this peer leaves or finishes first, it has [tandem.ErrEnded].
// One player's commands for one frame may take 512 bytes, counting 11 more for each. Turns take none.
func (s *Session) SubmitAt(p tandem.Player, f tandem.Frame, command []byte) error {
	return s.engine().SubmitAt(p, f, command)
}

// Frame is the number of frames run so far. At the end of a rollback match it can
// fall, if guessed frames lay beyond the last one.
func (s *Session) Frame() tandem.Frame { return s.engine().Frame() }

// Confirmed is the number of frames that are final. It is never more than Frame.
func (s *Session) Confirmed() tandem.Frame { return s.engine().Confirmed() }

// Fraction is how far time has moved from the last frame towards the next, from 0
// to 1, for drawing between the two.
func (s *Session) Fraction() float64 { return s.engine().Fraction() }

// Events returns what happened during the last Update, valid until the next.
func (s *Session) Events() []tandem.Event { return s.engine().Events() }

// Effects returns what became of the game's effects during the last Update, valid
// until the next.
func (s *Session) Effects() []tandem.EffectEvent { return s.engine().Effects() }

// Players returns the local players. A joiner has none until it is given its seats. In a
// saved match they are those that this peer had; one that had none learns them at Started.
func (s *Session) Players() []tandem.Player { return s.engine().Players() }

// Seats returns the peer that has each seat after the confirmed frames, or [tandem.NoPeer].
func (s *Session) Seats() []tandem.PeerID { return s.engine().Seats() }

// WaitingFor returns the players whose missing input holds up a frame that is due.
func (s *Session) WaitingFor() []tandem.Player { return s.engine().WaitingFor() }

// Stats returns the session's figures. Their Peers are valid until the next call.
func (s *Session) Stats() tandem.Stats { return s.engine().Stats() }

// Hash is the xxh3 hash of the state after the confirmed frames.
func (s *Session) Hash() uint64 { return s.engine().Hash() }

// Snapshot copies the match as of the confirmed frames, for replay.Save and
// [tandem.Options].From. After Finish, every peer's is the same.
func (s *Session) Snapshot() tandem.Snapshot { return s.engine().Snapshot() }

// Load puts an offline match into a saved state, such as an earlier Snapshot or one from a
// replay, for training. Frames go on being counted from where they are, and inputs that
// were read already still come. The recording holds the state, and verifies. If Load fails, nothing
// has changed. A match in turns cannot load.
func (s *Session) Load(saved tandem.Snapshot) error { return s.engine().Load(saved) }

// SetDelay replaces the Config's delay. The delay in use gets there a frame at a time.
func (s *Session) SetDelay(delay inputbuf.Delay) error { return s.engine().SetDelay(delay) }

// Pause stops the game for everyone, on an agreed frame, until any player resumes.
//
// Frames go on being counted and Input goes on being called, so that players can
// come and go, but Step is not called: Tick.Frame jumps across a pause. Commands
// wait for the resume. One that was already on its way makes its frame run, as do
// those of a player who leaves.
func (s *Session) Pause() error { return s.engine().Steer(wire.Pause) }

// Resume ends a pause, on an agreed frame.
func (s *Session) Resume() error { return s.engine().Steer(wire.Resume) }

// Paused reports whether the match is paused after the confirmed frames.
func (s *Session) Paused() bool { return s.engine().Paused() }

// Kick drops the peer that plays p, without a timeout, and frees its seats. Like Pause and
// Finish, it is a vote or [tandem.ErrNotAllowed] if the match's [tandem.Conduct] says so.
// By default any player can kick any other, which is not for strangers.
func (s *Session) Kick(p tandem.Player) error { return s.engine().Kick(p) }

// Finish ends the match for everyone on an agreed frame, as a [tandem.Finisher]'s
// Over does. The Finished event follows once every other player holds our inputs or has
// been dropped. Go on calling Update until it returns [tandem.ErrEnded]. By then the
// peers have compared the last hash, and the transport is free for a rematch.
func (s *Session) Finish() error { return s.engine().Steer(wire.Finish) }

// Ending says how the match ended: agreed and by whom, desynced, or cut off. A player's has a
// Kind from the Finished event or [tandem.ErrDropped] on, and is final once Update has
// returned an error. Report a ranked result only if it is [tandem.Agreed].
func (s *Session) Ending() tandem.Ending { return s.engine().Ending() }

// Leave begins an orderly exit, which costs the others no stall. Commands that are
// waiting go first. Go on calling Update until it returns [tandem.ErrEnded].
func (s *Session) Leave() { s.engine().Leave() }

// Close ends the session at once: it sends one goodbye, which may be lost, and
// completes the recording, whose first error it returns. It closes neither the
// transport nor the recording's writer, and may be called again.
func (s *Session) Close() error { return s.engine().Close() }
