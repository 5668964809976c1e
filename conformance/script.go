package conformance

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/rng"
)

// script is one match's inputs, as changes so that each can be left out alone.
type script struct {
	seed    uint64 // picks the save points, the rollbacks and the network's faults
	frames  tandem.Frame
	actions []action // in order of frame
	// thorough makes a new game on every frame. That is slow, but finds the first
	// frame on which an unsaved field shows.
	thorough bool
}

type action struct {
	frame  tandem.Frame
	player tandem.Player
	kind   actionKind
	data   []byte
}

type actionKind uint8

const (
	holds actionKind = iota
	submits
	leaves
	returns
)

func newScript(cfg *GameConfig, seed uint64) (script, error) {
	r := rng.New(seed)
	below := func(n int) int { return int(r.Uint64N(uint64(n))) }
	draw := func(from *rapid.Generator[[]byte]) []byte {
		if from != nil {
			return slices.Clone(from.Example(below(1 << 30)))
		}
		data := make([]byte, below(2<<below(5)))
		fill(data, &r)
		return data
	}

	frames, players := 1+max(below(cfg.Frames), below(cfg.Frames)), seated(cfg.Match)
	s := script{seed: r.Uint64(), frames: tandem.Frame(frames)}
	// Matches range from constant input to nearly idle, and most keep all their players.
	gap, seatsChange := 2<<below(5), below(4) == 0
	for range 1 + frames*len(players)/gap {
		a := action{frame: tandem.Frame(below(frames)), player: players[below(len(players))]}
		switch roll := below(20); {
		case roll == 0 && seatsChange:
			a.kind = leaves
		case roll == 1 && seatsChange:
			a.kind = returns
		case roll < 7:
			a.kind, a.data = submits, draw(cfg.Command)
			if err := limit.Within("size of a generated command", len(a.data), 0, tandem.MaxCommand); err != nil {
				return s, err
			}
		default:
			a.data = draw(cfg.Input)
			if err := limit.Within("size of a generated input", len(a.data), 0, tandem.MaxInput); err != nil {
				return s, err
			}
		}
		s.actions = append(s.actions, a)
	}
	slices.SortStableFunc(s.actions, func(a, b action) int { return cmp.Compare(a.frame, b.frame) })
	return s, nil
}

func fill(data []byte, r *rng.Rand) {
	var bits uint64
	for i := range data {
		if i%8 == 0 {
			bits = r.Uint64()
		}
		data[i], bits = byte(bits), bits>>8
	}
}

// inputs spells the script out, by frame and player.
func (s script) inputs(match tandem.Match) [][]tandem.Input {
	all, pending := make([][]tandem.Input, s.frames), s.actions
	current := make([]tandem.Input, len(match.Seats))
	for _, p := range seated(match) {
		current[p].Present = true
	}
	for f := range s.frames {
		for ; len(pending) > 0 && pending[0].frame == f; pending = pending[1:] {
			switch a, in := pending[0], &current[pending[0].player]; {
			case a.kind == leaves:
				*in = tandem.Input{}
			case a.kind == returns:
				in.Present = true
			case in.Present && a.kind == submits:
				in.Commands = append(in.Commands, a.data)
			case in.Present:
				in.Data = a.data
			}
		}
		all[f] = make([]tandem.Input, len(current))
		for p, in := range current {
			all[f][p] = gamecall.Input(in.Present, in.Data, in.Commands)
			current[p].Commands = nil
		}
	}
	return all
}

// playing returns s with the actions that spell out inputs.
func (s script) playing(match tandem.Match, inputs [][]tandem.Input) script {
	s.frames, s.actions = 1, nil
	previous := s.inputs(match)[0]
	for f, current := range inputs {
		for p, in := range current {
			add := func(kind actionKind, data []byte) {
				s.actions = append(s.actions, action{tandem.Frame(f), tandem.Player(p), kind, data})
			}
			if in.Present && !previous[p].Present {
				add(returns, nil)
			}
			if !in.Present && previous[p].Present {
				add(leaves, nil)
			} else if !bytes.Equal(in.Data, previous[p].Data) {
				add(holds, in.Data)
			}
			for _, command := range in.Commands {
				add(submits, command)
			}
		}
		previous = current
	}
	s.frames = tandem.Frame(len(inputs))
	return s
}

func (a action) describe(formatter tandem.CommandFormatter) string {
	what := [...]string{holds: "holds", submits: "submits", leaves: "leaves", returns: "returns"}[a.kind]
	switch {
	case a.kind == submits && formatter != nil:
		what += fmt.Sprintf(" %q", formattedCommand{formatter, a.data})
	case a.kind <= submits:
		what += fmt.Sprintf(" [% .32x]", a.data)
	}
	return fmt.Sprintf("frame %d: player %d %s", a.frame, a.player, what)
}

// formattedCommand has package fmt call the game's formatter, since fmt survives a panic.
type formattedCommand struct {
	formatter tandem.CommandFormatter
	command   []byte
}

func (w formattedCommand) String() string { return w.formatter.FormatCommand(w.command) }
