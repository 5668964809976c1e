// Package agenda keeps a player's commands that have chosen their frames, in any mode.
package agenda

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// ErrTurns is the answer of a match that is played in turns.
var ErrTurns = fmt.Errorf("%w: an order in a turn cannot choose its frame", tandem.ErrNotAllowed)

// Command is one that waits.
type Command struct {
	Frame tandem.Frame
	Data  []byte
}

// Agenda gives its commands out in the order of their frames, and within a frame as they were
// added. It is bounded as a player's other waiting commands are. The zero value is ready.
type Agenda struct {
	commands []Command
	size     int
}

// CheckFrame refuses a number that is no frame.
func CheckFrame(f tandem.Frame) error {
	if f < 0 || f > wire.MaxFrame {
		return fmt.Errorf("no match has a frame %d", f)
	}
	return nil
}

// Waiting counts the commands, and their bytes.
func (a *Agenda) Waiting() (count, size int) { return len(a.commands), a.size }

func (a *Agenda) after(f tandem.Frame) int {
	return sort.Search(len(a.commands), func(i int) bool { return a.commands[i].Frame > f })
}

// On is Waiting for one frame.
func (a *Agenda) On(f tandem.Frame) (count, size int) {
	for _, c := range a.commands[a.after(f-1):a.after(f)] {
		count, size = count+1, size+len(c.Data)
	}
	return count, size
}

// Add keeps a command, or returns [tandem.ErrBusy].
func (a *Agenda) Add(f tandem.Frame, data []byte) error {
	if len(a.commands) == tandem.MaxWaitingCommands || a.size+len(data) > tandem.MaxWaitingBytes {
		return tandem.ErrBusy
	}
	a.commands, a.size = slices.Insert(a.commands, a.after(f), Command{f, data}), a.size+len(data)
	return nil
}

// Take removes and returns the commands for frame f and any before it.
func (a *Agenda) Take(f tandem.Frame) (due []Command) {
	if len(a.commands) == 0 || a.commands[0].Frame > f {
		return nil
	}
	end := a.after(f)
	due, a.commands = a.commands[:end:end], a.commands[end:]
	for _, c := range due {
		a.size -= len(c.Data)
	}
	return due
}
