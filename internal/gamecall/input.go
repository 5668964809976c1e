package gamecall

import (
	"slices"

	"github.com/tandem/tandem"
)

// Input is what Step sees of one seat, in the one form that [tandem.Input] promises,
// so that a game cannot tell where it came from. It puts the elements of commands
// into that form in place.
func Input(present bool, data []byte, commands [][]byte) (in tandem.Input) {
	SetHeld(&in, present, data)
	if !present || len(commands) == 0 {
		return in
	}
	for i, command := range commands {
		if command == nil {
			command = []byte{}
		}
		commands[i] = slices.Clip(command)
	}
	in.Commands = slices.Clip(commands)
	return in
}

// SetHeld is [Input] without commands, in place, for the path that every frame takes.
func SetHeld(in *tandem.Input, present bool, data []byte) {
	if len(data) == 0 || !present {
		data = nil
	}
	in.Present, in.Data, in.Commands = present, data[:len(data):len(data)], nil
}

// usualEffects is the room in a new Tick's Emitted.
const usualEffects = 16

// Tick is what Step sees of a frame whose inputs came from [Input]. It reuses the
// memory of effects, which may be nil, so that a busy game does not allocate.
func Tick(f tandem.Frame, inputs []tandem.Input, effects []tandem.Effect) tandem.Tick {
	if effects == nil {
		effects = make([]tandem.Effect, 0, usualEffects)
	}
	return tandem.Tick{Frame: f, Inputs: slices.Clip(inputs), Emitted: effects[:0]}
}

// CloneInputs returns a frame's inputs as [Input] gives them, in memory of their own.
func CloneInputs(inputs []tandem.Input) []tandem.Input {
	clones := make([]tandem.Input, len(inputs))
	for i, in := range inputs {
		commands := slices.Clone(in.Commands)
		for j, command := range commands {
			commands[j] = slices.Clone(command)
		}
		clones[i] = Input(in.Present, slices.Clone(in.Data), commands)
	}
	return clones
}
