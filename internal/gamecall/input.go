package gamecall

import "github.com/tandem/tandem"

// Input is what Step sees of one seat. Empty data and an empty list of commands are
// nil, so that not even that tells a guess from a real input, or a match from its replay.
func Input(present bool, data []byte, commands [][]byte) tandem.Input {
	if len(data) == 0 {
		data = nil
	}
	if len(commands) == 0 {
		commands = nil
	}
	return tandem.Input{Present: present, Data: data, Commands: commands}
}
