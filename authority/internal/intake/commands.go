package intake

import (
	"slices"
	"sort"

	"github.com/tandem/tandem"
)

// maxOnOneFrame is how many of a seat's commands may choose one frame. They may be as large as one command together.
const maxOnOneFrame = 1024

// AnyFrame is the Frame of a command that did not choose one.
const AnyFrame tandem.Frame = -1

// Command is one that waits.
type Command struct {
	Frame tandem.Frame
	Data  []byte
}

// Commands are one seat's. Each that it accepts comes out once: on its chosen frame, or else
// in order. The zero value is ready.
type Commands struct {
	prompt, chosen         []Command // chosen is in order of frames
	promptSize, chosenSize int
}

// Waiting counts them all, and their bytes.
func (c *Commands) Waiting() (count, size int) {
	return len(c.prompt) + len(c.chosen), c.promptSize + c.chosenSize
}

// Prompt reports whether any waits for the next frame that has room.
func (c *Commands) Prompt() bool { return len(c.prompt) > 0 }

// Full reports whether Add must wait.
func (c *Commands) Full() bool {
	return len(c.prompt) >= tandem.MaxWaitingCommands || c.promptSize >= tandem.MaxWaitingBytes
}

// Add keeps a command for the first frame that has room.
func (c *Commands) Add(data []byte) {
	c.prompt, c.promptSize = append(c.prompt, Command{AnyFrame, data}), c.promptSize+len(data)
}

// AddAt keeps a command for frame f, if that has room and is not before the next to run.
func (c *Commands) AddAt(f, next tandem.Frame, data []byte) error {
	if f < next {
		return tandem.ErrTooLate
	}
	end := sort.Search(len(c.chosen), func(i int) bool { return c.chosen[i].Frame > f })
	count, size := 1, len(data)
	for i := end - 1; i >= 0 && c.chosen[i].Frame == f; i-- {
		count, size = count+1, size+len(c.chosen[i].Data)
	}
	if count > maxOnOneFrame || size > tandem.MaxCommand || len(c.chosen) == tandem.MaxWaitingCommands || c.chosenSize+len(data) > tandem.MaxWaitingBytes {
		return tandem.ErrBusy
	}
	c.chosen, c.chosenSize = slices.Insert(c.chosen, end, Command{f, data}), c.chosenSize+len(data)
	return nil
}

// Take appends those that chose frame f, and then others until dst has most, or they make 64 KiB.
func (c *Commands) Take(dst []Command, f tandem.Frame, most int) []Command {
	for ; len(c.chosen) > 0 && c.chosen[0].Frame <= f; c.chosen = c.chosen[1:] {
		dst, c.chosenSize = append(dst, c.chosen[0]), c.chosenSize-len(c.chosen[0].Data)
	}
	most = min(len(dst)+most, tandem.MaxWaitingCommands)
	for size := 0; len(c.prompt) > 0 && len(dst) < most && size < tandem.MaxCommand; c.prompt = c.prompt[1:] {
		next := c.prompt[0]
		dst, size, c.promptSize = append(dst, next), size+len(next.Data), c.promptSize-len(next.Data)
	}
	return dst
}

// Drain removes and returns them all.
func (c *Commands) Drain() []Command {
	all := slices.Concat(c.prompt, c.chosen)
	*c = Commands{}
	return all
}
