package gamecall

import (
	"slices"

	"github.com/tandem/tandem"
)

// Input is what Step sees of one seat. Empty data and an empty list of commands are
// nil, so that not even that tells a guess from a real input.
func Input(present bool, data []byte, commands [][]byte) (in tandem.Input) {
	SetHeld(&in, present, data)
	if len(commands) > 0 {
		in.Commands = commands
	}
	return in
}

// SetHeld is [Input] without commands, in place, for the path that every frame takes.
func SetHeld(in *tandem.Input, present bool, data []byte) {
	if len(data) == 0 {
		data = nil
	}
	in.Present, in.Data, in.Commands = present, data, nil
}

// CloneInputs returns a copy of a frame's inputs that shares no memory with them.
// What is nil stays nil, and no bytes have spare capacity for a game to append into.
func CloneInputs(inputs []tandem.Input) []tandem.Input {
	clones := slices.Clone(inputs)
	for i := range clones {
		in := &clones[i]
		in.Data, in.Commands = slices.Clip(slices.Clone(in.Data)), slices.Clone(in.Commands)
		for j, command := range in.Commands {
			in.Commands[j] = slices.Clip(slices.Clone(command))
		}
	}
	return clones
}
