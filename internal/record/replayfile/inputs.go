package replayfile

import (
	"errors"
	"math/bits"

	"github.com/tandem/tandem"
)

// A change starts with its form: that many zero bits, then a one unless it is
// the last form. The commonest comes first.
const (
	toggleForm   = iota // one bit of Data
	patchForm           // some bytes of Data
	replaceForm         // Data of another length
	commandsForm        // commands, then perhaps one of the others
)

// indexWidth is how many bits it takes to name one bit of data.
func indexWidth(data []byte) int { return bits.Len(uint(8*len(data) - 1)) }

// change codes how in differs from a player's held data.
func (e *encoder) change(held []byte, in *tandem.Input, sameData bool) {
	if len(in.Commands) > 0 {
		e.bits(0, commandsForm)
		if sameData {
			e.bits(0, 1)
		} else {
			e.bits(1, 1)
		}
		e.count(len(in.Commands))
		for _, command := range in.Commands {
			e.blob(command)
		}
	}
	if !sameData {
		e.data(held, in.Data)
	}
}

func (e *encoder) data(held, data []byte) {
	if len(held) != len(data) {
		e.bits(1, replaceForm+1)
		e.blob(data)
		return
	}
	toggled, index := 0, 0
	for i, b := range data {
		if flips := b ^ held[i]; flips != 0 {
			toggled += bits.OnesCount8(flips)
			index = 8*i + bits.TrailingZeros8(flips)
		}
	}
	if toggled == 1 {
		e.bits(1, toggleForm+1)
		e.bits(uint(index), indexWidth(data))
		return
	}
	e.bits(1, patchForm+1)
	for i, b := range data {
		if b == held[i] {
			e.bits(0, 1)
		} else {
			e.bits(1<<8|uint(b), 9)
		}
	}
}

// startsWith reports whether next starts with the code of a form other than the last.
func startsWith(next uint64, form int) bool { return next>>(63-form) == 1 }

// change updates held in place and appends to commands, and returns both.
func (d *decoder) change(held []byte, commands [][]byte) ([]byte, [][]byte) {
	next := d.peek()
	if next>>(64-commandsForm) == 0 {
		dataFollows := next<<commandsForm>>63 == 1
		d.skip(commandsForm + 1)
		for range d.count("number of commands", tandem.MaxWaitingCommands) {
			commands = append(commands, d.blob("size of a command", tandem.MaxCommand))
		}
		if !dataFollows {
			return held, commands
		}
		next = d.peek()
	}
	switch {
	case startsWith(next, toggleForm):
		width := indexWidth(held)
		if len(held) == 0 {
			d.fail(errors.New("a bit of an empty input is toggled"))
		} else if index := next << 1 >> ((64 - width) & 63); d.skip(1+width) && index < 8*uint64(len(held)) {
			held[index/8] ^= 1 << (index % 8)
		} else {
			d.fail(errors.New("a bit past an input's end is toggled"))
		}
	case startsWith(next, patchForm):
		d.skip(patchForm + 1)
		for i := range held {
			if next = d.peek(); next>>63 == 1 {
				held[i] = byte(next >> 55)
				d.skip(9)
			} else {
				d.skip(1)
			}
		}
	case startsWith(next, replaceForm):
		d.skip(replaceForm + 1)
		held = append(held[:0], d.blob("size of an input", tandem.MaxInput)...)
	default:
		d.skip(commandsForm) // if the body merely ends here, that is the error
		d.fail(errors.New("a player has two lists of commands on one frame"))
	}
	return held, commands
}
