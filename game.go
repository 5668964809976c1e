package tandem

import (
	"iter"
	"time"
)

// Game is a deterministic simulation. A session calls it only from the
// goroutine that calls the session.
type Game interface {
	// Step advances the game by one frame. Its result must depend on nothing but
	// the state and t. It may run several times for one frame, and cannot tell a
	// guessed input from a real one.
	Step(t *Tick)
	// AppendState appends all that Step reads or writes, as the same bytes on
	// every platform.
	AppendState(dst []byte) []byte
	// LoadState restores what AppendState wrote. It must not keep src.
	LoadState(src []byte) error
}

// Stepper is the part of a [Game] that package state cannot write for it.
type Stepper interface {
	Step(t *Tick)
}

// Tick is one frame's input. It is valid during Step only, which must not
// change Inputs. A test may build one by hand.
//
// When Step begins, Inputs has no spare capacity, and Emitted is empty but not nil.
// Emitted keeps any room that Emit has had to add, even on a wrong guess, so Step
// must not depend on its capacity.
type Tick struct {
	Frame   Frame
	Inputs  []Input  // by player
	Emitted []Effect // what Emit has collected during this Step
	// Elapsed is the time that this frame covers, up to [MaxElapsed], on a server with a variable
	// timestep and on its clients. Wherever frames follow the match's rate, it is 0.
	Elapsed time.Duration
}

// Input is what one player does on one frame.
//
// It has one form, whether Step runs live, on a guess, in a replay, on a server, in
// a test of the game or in WebAssembly. Data and Commands are nil if they are empty,
// as they always are for an absent seat. A command of no bytes is empty but not nil.
// Neither Data, Commands nor any command has spare capacity, so append copies them.
type Input struct {
	Data     []byte   // held controls, of any length up to MaxInput; predicted by repeating
	Commands [][]byte // one-shot orders; never predicted; in the confirmed history once each, in the order submitted
	Present  bool     // the seat is occupied on this frame; if not, Data and Commands are nil
}

// Finisher is a [Game] that knows when its match is over. The session then
// finishes on the first confirmed frame after which Over is true.
type Finisher interface {
	// Over must depend on the state alone.
	Over() bool
}

// Ranker is a [Game] that can say who won.
type Ranker interface {
	// Ranks gives each player's place, 0 being first; equal places are a draw. It depends on the state alone.
	Ranks() []int
}

// Inexact is a [Game] whose Step may give other bits on another machine, as floats do. Only
// package authority runs one: the peer-to-peer modes refuse it.
type Inexact interface {
	// Inexact is never called.
	Inexact()
}

// Inspector is a [Game] that can name the parts of its state, so that a desync
// is reported by field and not by byte range. Package state provides it.
type Inspector interface {
	// Fields yields the fields of state, as AppendState wrote it, in order,
	// starting with the one that holds the byte at offset. It does not touch the
	// live game, and stops early if state is malformed.
	Fields(state []byte, offset int) iter.Seq[Field]
}

// Field is one value within an encoded state.
type Field struct {
	Path         string // such as Fighters[1].Vel.X
	Offset, Size int    // in bytes
	Value        string // safe to print
}

// CommandFormatter is a [Game] that can put its commands into words, for tools
// such as replaytool. A registry of package command does the work.
type CommandFormatter interface {
	// FormatCommand describes command in one line. It may be given any bytes, and
	// must neither keep them nor depend on the game's state.
	FormatCommand(command []byte) string
}

// Wrapper is a [Game] built around another value, in which [As] also looks.
type Wrapper interface {
	Unwrap() Stepper
}

// As finds a T in game or in what it wraps. Sessions find a game's optional
// interfaces with it, and a front end can find the game's own type.
func As[T any](game Stepper) (T, bool) {
	for {
		found, ok := game.(T)
		wrapper, wraps := game.(Wrapper)
		if ok || !wraps {
			return found, ok
		}
		game = wrapper.Unwrap()
	}
}
