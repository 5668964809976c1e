package wire

import (
	"encoding/binary"

	"github.com/tandem/tandem"
)

const (
	// chosenMark stands in place of a command's length, before the one frame on which it may run.
	chosenMark = tandem.MaxCommand + 1
	// ChosenOverhead is the most that such a command takes in an entry's list, beside its bytes.
	ChosenOverhead = 3 + 6 + 2

	anyFrame = -1
)

// AppendCommand adds a command to a list.
func AppendCommand(list, command []byte) []byte { return appendBytes(list, command) }

// AppendChosen adds one that is void unless its entry is that of frame f.
func AppendChosen(list []byte, f tandem.Frame, command []byte) []byte {
	return appendBytes(binary.AppendUvarint(binary.AppendUvarint(list, chosenMark), uint64(f)), command)
}

func (r *reader) command() (command []byte, chosen tandem.Frame) {
	size := r.Count(chosenMark)
	if size != chosenMark {
		return r.Take(size), anyFrame
	}
	chosen = tandem.Frame(r.Uvarint(MaxFrame))
	return r.Blob(tandem.MaxCommand), chosen
}

// NextCommand splits the first command off a valid list that is not empty.
func NextCommand(list []byte) (command, rest []byte) {
	r := newReader(list)
	command, _ = r.command()
	return command, r.Peek()
}

// CommandsOn appends those of a valid list that run if it is in the entry of frame f.
func CommandsOn(dst [][]byte, list []byte, f tandem.Frame) [][]byte {
	for r := newReader(list); r.Len() > 0; {
		if command, chosen := r.command(); chosen == anyFrame || chosen == f {
			dst = append(dst, command)
		}
	}
	return dst
}

// MissedOn returns the frames that the others chose.
func MissedOn(list []byte, f tandem.Frame) (missed []tandem.Frame) {
	for r := newReader(list); r.Len() > 0; {
		if _, chosen := r.command(); chosen != anyFrame && chosen != f {
			missed = append(missed, chosen)
		}
	}
	return missed
}

// ValidCommands reports whether list is well formed and within one frame's limits.
func ValidCommands(list []byte) bool {
	r := newReader(list)
	r.Require(len(list) <= MaxBatch)
	for count := 1; r.Len() > 0; count++ {
		r.command()
		r.Require(count <= tandem.MaxWaitingCommands)
	}
	return !r.Failed()
}
