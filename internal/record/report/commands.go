package report

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// Words puts a command into words.
type Words func(command []byte) string

// clipped cuts the words short after so many characters, and then says how large the command is.
func (words Words) clipped(command []byte, characters int) string {
	text := words(command)
	for offset := range text {
		if characters--; characters < 0 {
			return fmt.Sprintf("%s… (%d bytes)", text[:offset], len(command))
		}
	}
	return text
}

// commandList is a match's first commands, and a count of the others.
type commandList struct {
	Rows []commandRow
	More int64
}

type commandRow struct {
	Frame       tandem.Frame
	Player      int
	Clock, Text string
}

func (l *commandList) add(frame *replayfile.Frame, a axis, words Words) {
	for player := range frame.Inputs {
		commands := frame.Inputs[player].Commands
		listed := min(len(commands), maxCommands-len(l.Rows))
		for _, command := range commands[:listed] {
			l.Rows = append(l.Rows, commandRow{frame.Number, player, a.clock(frame.Number), words.clipped(command, commandCharacters)})
		}
		l.More += int64(len(commands) - listed)
	}
}
