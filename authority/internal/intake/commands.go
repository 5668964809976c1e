package intake

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/agenda"
	"github.com/tandem/tandem/internal/wire"
)

// maxOnOneFrame is how many of a seat's commands may choose one frame. They may be as large as one command together.
const maxOnOneFrame = 1024

// AnyFrame is the Frame of a command that did not choose one.
const AnyFrame tandem.Frame = -1

// Commands are one seat's. Each that it accepts comes out once: on its chosen frame, or else
// in order. The zero value is ready.
type Commands struct {
	chosen     agenda.Agenda
	prompt     []agenda.Command
	promptSize int
}

// Waiting counts them all, and their bytes.
func (c *Commands) Waiting() (count, size int) {
	count, size = c.chosen.Waiting()
	return count + len(c.prompt), size + c.promptSize
}

// Prompt reports whether any waits for the next frame that has room.
func (c *Commands) Prompt() bool { return len(c.prompt) > 0 }

// Full reports whether Add must wait.
func (c *Commands) Full() bool {
	return len(c.prompt) >= tandem.MaxWaitingCommands || c.promptSize >= tandem.MaxWaitingBytes
}

// Add keeps a command for the first frame that has room.
func (c *Commands) Add(data []byte) {
	c.prompt, c.promptSize = append(c.prompt, agenda.Command{Frame: AnyFrame, Data: data}), c.promptSize+len(data)
}

// AddAt keeps a command for a frame that is yet to run, or returns [tandem.ErrBusy].
func (c *Commands) AddAt(f tandem.Frame, data []byte) error {
	if count, size := c.chosen.On(f); count == maxOnOneFrame || size+len(data) > tandem.MaxCommand {
		return tandem.ErrBusy
	}
	return c.chosen.Add(f, data)
}

// Take appends those that chose frame f, and then up to most others, until those make 64 KiB.
func (c *Commands) Take(dst []agenda.Command, f tandem.Frame, most int) []agenda.Command {
	dst = append(dst, c.chosen.Take(f)...)
	most = min(len(dst)+most, tandem.MaxWaitingCommands)
	for size := 0; len(c.prompt) > 0 && len(dst) < most && size < tandem.MaxCommand; c.prompt = c.prompt[1:] {
		next := c.prompt[0]
		dst, size, c.promptSize = append(dst, next), size+len(next.Data), c.promptSize-len(next.Data)
	}
	return dst
}

// Drain removes and returns them all.
func (c *Commands) Drain() []agenda.Command {
	all := slices.Concat(c.prompt, c.chosen.Take(wire.MaxFrame))
	*c = Commands{}
	return all
}
