// Package abi is what a game in a wasm module and its host say to each other.
//
// The host calls the module's [ReserveExport] with a size, and gets the address
// of that much room, which lasts until the next such call. It writes a request
// there and calls [ServeExport] with the request's size. That returns the reply's
// address in its high 32 bits and its size in the low ones.
//
// A request is an operation's byte and a reply a status byte, each followed by
// numbers (uvarints) and blobs (a number, then that many bytes). Built modules
// outlive the tool that they were built for, so any change needs new exports.
// Only an operation can be added without: an older module answers that it is broken.
package abi

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/wire/bytereader"
)

// The functions that a module exports.
const (
	ReserveExport = "tandem_v1_reserve"
	ServeExport   = "tandem_v1_serve"
)

// MaxMessage leaves room for the largest state and what goes with it.
const MaxMessage = tandem.MaxState + 1<<20

// The operations: what follows in the request; and what follows Done in the reply.
const (
	opNew       byte = iota + 1 // a match; its abilities
	opStep                      // whether to add the state, and a tick; the state if so
	opState                     // nothing; the state
	opLoad                      // a state; nothing
	opFields                    // a state and an offset; fields, until the reply ends
	opFormat                    // a command; its text
	opOver                      // nothing; whether the game is over, which one that is no Finisher never is
	opTimedStep                 // the tick's elapsed nanoseconds, then as opStep; likewise
	opRanks                     // nothing; a count and each player's place, or a count of 0 from one that is no Ranker
)

// The statuses. A text fills the rest of each reply but the first.
const (
	done     byte = iota
	refused       // the game returned an error
	panicked      // the game panicked
	unknown       // the module has other games only
	broken        // the module can serve no request of this kind
)

// The abilities of a game, as bits.
const (
	canInspect = 1 << iota
	canFormat
)

var errMalformed = errors.New("a message is malformed")

func appendNumber(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func appendBlob[T string | []byte](dst []byte, blob T) []byte {
	return append(appendNumber(dst, len(blob)), blob...)
}

// decoder adds the messages' own values to a [bytereader.Reader].
type decoder struct{ bytereader.Reader }

func newDecoder(src []byte) decoder { return decoder{bytereader.New(src)} }

func (d *decoder) blob() []byte { return d.Blob(MaxMessage) }

func appendMatch(dst []byte, m tandem.Match) []byte {
	dst = appendBlob(appendBlob(dst, m.Game), m.Version)
	dst = appendNumber(binary.AppendUvarint(dst, m.Seed), m.Rate)
	dst = appendNumber(dst, len(m.Seats))
	for _, peer := range m.Seats {
		dst = appendNumber(dst, int(peer))
	}
	return appendBlob(dst, m.Setup)
}

func (d *decoder) match() tandem.Match {
	m := tandem.Match{Game: string(d.blob()), Version: string(d.blob()), Seed: d.Uvarint(math.MaxUint64), Rate: d.Count(tandem.MaxRate)}
	for range d.Count(tandem.MaxPlayers) {
		m.Seats = append(m.Seats, tandem.PeerID(d.Count(int(tandem.NoPeer))))
	}
	m.Setup = append(m.Setup, d.blob()...)
	return m
}

func appendTick(dst []byte, t *tandem.Tick) []byte {
	dst = appendNumber(binary.AppendUvarint(dst, uint64(t.Frame)), len(t.Inputs))
	for _, input := range t.Inputs {
		dst = appendBlob(appendBool(dst, input.Present), input.Data)
		dst = appendNumber(dst, len(input.Commands))
		for _, command := range input.Commands {
			dst = appendBlob(dst, command)
		}
	}
	return dst
}

func (d *decoder) tick(t *tandem.Tick) {
	frame, inputs := tandem.Frame(d.Uvarint(math.MaxUint64)), t.Inputs[:0]
	for range d.Count(tandem.MaxPlayers) {
		present, data := d.Bool(), d.blob()
		var commands [][]byte
		for range d.Count(tandem.MaxWaitingCommands) {
			commands = append(commands, d.blob())
		}
		inputs = append(inputs, gamecall.Input(present, data, commands))
	}
	*t = gamecall.Tick(frame, inputs, t.Emitted)
}

func appendField(dst []byte, f tandem.Field) []byte {
	return appendBlob(appendBlob(appendNumber(appendNumber(dst, f.Offset), f.Size), f.Path), f.Value)
}

// field fails unless the field lies within a state of the given size.
func (d *decoder) field(stateSize int) tandem.Field {
	offset := d.Count(stateSize)
	return tandem.Field{Offset: offset, Size: d.Count(stateSize - offset), Path: printable(d.blob()), Value: printable(d.blob())}
}
