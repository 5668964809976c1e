// Package shootout is a small game and a virtual network around it, for the tests
// of package authority.
package shootout

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/state"
)

// Kinds of effect. The ID is the player.
const (
	Hit = iota + 1
	Miss
	Obeyed // a command; Args[0] is how many of the player's have been
)

// Rewind is how many frames a shot may look back.
const Rewind = 30

// World has players on a line, who shoot at player 0, and a crowd in which one in
// fifty walks. Who walks changes every second.
type World struct {
	Players []Player
	Crowd   []Walker
	Past    authority.History[int32] // player 0's X

	Drift  int32              `state:"-"` // added to every move, to make one machine disagree
	OnStep func(*tandem.Tick) `state:"-"` // called last
	view   *World             `state:"-"`
}

type Player struct {
	X        int32
	Commands int32
	Digest   uint64 // of the commands, in order
	Card     uint64 // the player's secret
}

type Walker struct{ X, Y, Heading, Health int32 }

// Controls are a player's held input.
type Controls struct {
	Move int8
	Fire bool
	Aim  int32
	Lag  authority.Lag
}

// Append encodes the controls.
func (c Controls) Append(dst []byte) []byte {
	dst = append(dst, byte(c.Move))
	if c.Fire {
		dst = c.Lag.Append(binary.LittleEndian.AppendUint32(dst, uint32(c.Aim)))
	}
	return dst
}

// Match has open seats and a crowd of the given size.
func Match(seats, crowd int) tandem.Match {
	return tandem.Match{
		Game: "shootout", Version: "1", Seed: 0x1122334455667788, Rate: 60,
		Seats: slices.Repeat([]tandem.PeerID{tandem.NoPeer}, seats), Setup: binary.LittleEndian.AppendUint32(nil, uint32(crowd)),
	}
}

// New makes the game of a Match.
func New(m tandem.Match) (tandem.Game, error) {
	w := &World{Players: make([]Player, len(m.Seats)), Crowd: make([]Walker, binary.LittleEndian.Uint32(m.Setup))}
	noise := func(n int) uint64 { return xxh3.HashSeed(binary.AppendVarint(nil, int64(n)), m.Seed) }
	for p := range w.Players {
		w.Players[p].Card = noise(-1 - p)
	}
	for i := range w.Crowd {
		n := noise(i)
		w.Crowd[i] = Walker{int32(n), int32(n >> 32), int32(n >> 13), 100}
	}
	return state.Game(w)
}

// Fold adds a command to a Digest.
func Fold(digest uint64, command []byte) uint64 { return xxh3.HashSeed(command, digest+1) }

// Step implements [tandem.Stepper].
func (w *World) Step(t *tandem.Tick) {
	const reach = 3 // a quarter of the target's move in one frame
	w.Past.Record(t.Frame, Rewind, w.Players[0].X)
	for p, in := range t.Inputs {
		player := &w.Players[p]
		if len(in.Data) > 0 {
			player.X += int32(int8(in.Data[0])) + w.Drift
		}
		if len(in.Data) == 7 {
			from, to, fraction := w.Past.Seen(authority.ReadLag(in.Data[5:]))
			seen := from + int32(int64(to-from)*int64(fraction)/int64(fixed.One))
			shot := tandem.Effect{Kind: Miss, ID: int32(p)}
			if off := int32(binary.LittleEndian.Uint32(in.Data[1:])) - seen; -reach <= off && off <= reach {
				shot.Kind = Hit
			}
			t.Emit(shot)
		}
		for _, command := range in.Commands {
			player.Commands, player.Digest = player.Commands+1, Fold(player.Digest, command)
			t.Emit(tandem.Effect{Kind: Obeyed, ID: int32(p), Args: [3]int32{player.Commands}})
		}
	}
	for i := int(t.Frame / 60 % 50); i < len(w.Crowd); i += 50 {
		walker := &w.Crowd[i]
		walker.X, walker.Y = walker.X+walker.Heading>>14, walker.Y+int32(int16(walker.Heading))
	}
	if w.OnStep != nil {
		w.OnStep(t)
	}
}

var codec, _ = state.NewCodec[World]() // New reports the same error

// View is the world without its past and the others' cards.
func (w *World) View(viewer tandem.Player, dst []byte) []byte {
	if w.view == nil {
		w.view = new(World)
	}
	view := w.view
	view.Players, view.Crowd = append(view.Players[:0], w.Players...), w.Crowd
	for p := range view.Players {
		if tandem.Player(p) != viewer {
			view.Players[p].Card = 0
		}
	}
	return codec.Append(dst, view)
}

// Ranks implements [tandem.Ranker]: whoever is furthest wins.
func (w *World) Ranks() []int {
	ranks := make([]int, len(w.Players))
	for p := range ranks {
		for _, other := range w.Players {
			if other.X > w.Players[p].X {
				ranks[p]++
			}
		}
	}
	return ranks
}
