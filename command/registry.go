// Package command gives a game's one-shot orders types. The game registers a
// struct and a handler for each kind, and gets encoding, size limits, dispatch in
// a fixed order and readable printing:
//
//	var (
//		orders = command.NewRegistry[*World]()
//		move   = command.Register(orders, 1, "move", (*World).move)
//	)
//
//	func (w *World) Step(t *tandem.Tick) { orders.Dispatch(w, t) /* then simulate */ }
//
//	err := move.Submit(session, player, Move{Units: selected, To: cursor})
//
// A command is its kind's id as a little-endian uint16, then its value as package
// state encodes it.
package command

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"

	"github.com/tandem/tandem"
)

const idSize = 2

// ID tells the kinds of command apart, on the wire and in replays.
type ID = uint16

// Registry holds the kinds of command of a game whose handlers work on a W. Once
// all are registered, any number of games and goroutines may share it.
type Registry[W any] struct {
	kinds map[ID]entry[W]
}

type entry[W any] struct {
	name   string
	run    func(world W, from tandem.Player, body []byte) error
	format func(body []byte) (string, error)
}

// NewRegistry returns an empty registry.
func NewRegistry[W any]() *Registry[W] { return new(Registry[W]) }

// Register adds the kind of command T, which may be any type that package state
// saves. The id is part of the game's replays, and the name is for people.
//
// The handler is told the seat that really sent the command. Any T can come from
// a modified client, so it must check the rest: ownership, ranges and costs. The
// value is the handler's own, to change or to keep.
//
// Register is for a package's initialization. It panics if the id or the name is
// taken, if the name is not one printable word, or if T cannot be encoded.
func Register[W, T any](r *Registry[W], id ID, name string, handler func(world W, from tandem.Player, command *T)) *Kind[T] {
	refuse := func(format string, args ...any) {
		panic(fmt.Errorf("command: cannot register %q: %w", name, fmt.Errorf(format, args...)))
	}
	if name == "" || strings.ContainsFunc(name, func(c rune) bool { return c == ' ' || c == unicode.ReplacementChar || !unicode.IsPrint(c) }) {
		refuse("a name is one printable word")
	}
	if handler == nil {
		refuse("its handler is nil")
	}
	if other, taken := r.kinds[id]; taken {
		refuse("id %d belongs to %q", id, other.name)
	}
	for otherID, other := range r.kinds {
		if other.name == name {
			refuse("the name belongs to id %d", otherID)
		}
	}
	kind, err := newKind[T](id, name)
	if err != nil {
		refuse("%w", err)
	}
	if r.kinds == nil {
		r.kinds = map[ID]entry[W]{}
	}
	r.kinds[id] = entry[W]{name: name, format: kind.format, run: func(world W, from tandem.Player, body []byte) error {
		value, err := kind.decode(body)
		if err == nil {
			handler(world, from, value)
		}
		return err
	}}
	return kind
}

// Dispatch hands each of a frame's commands to its handler: player 0's first, and
// each player's in the order submitted. It skips those that are unknown or
// malformed, alike on every peer, and returns how many they were.
func (r *Registry[W]) Dispatch(world W, t *tandem.Tick) (skipped int) {
	for player, input := range t.Inputs {
		for _, command := range input.Commands {
			kind, known := r.find(command)
			if !known || kind.run(world, tandem.Player(player), command[idSize:]) != nil {
				skipped++
			}
		}
	}
	return skipped
}

// Format describes any bytes in one line that is safe to print, such as
// "move Units=[4 7] To.X=1.5 To.Y=-2". It suits [tandem.CommandFormatter].
func (r *Registry[W]) Format(command []byte) string {
	kind, known := r.find(command)
	if !known {
		return "unknown command " + formatBytes(command)
	}
	text, err := kind.format(command[idSize:])
	if err != nil {
		return fmt.Sprintf("malformed %s %s", kind.name, formatBytes(command))
	}
	return text
}

func (r *Registry[W]) find(command []byte) (kind entry[W], known bool) {
	if len(command) >= idSize && len(command) <= tandem.MaxCommand {
		kind, known = r.kinds[binary.LittleEndian.Uint16(command)]
	}
	return kind, known
}
