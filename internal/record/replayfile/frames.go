package replayfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
)

func (r *Reader) openFrames() {
	r.frames = r.body.count("number of frames", maxRecordFrames)
	if r.frames == 0 {
		r.body.fail(errors.New("a record of frames has none"))
	}
	if err := r.at.admitFrames(r.frames); err != nil {
		r.body.fail(err)
	}
	every := tandem.Frame(r.Header.HashEvery)
	size := 2 * int((r.at.next+tandem.Frame(r.frames))/every-r.at.next/every)
	if !r.at.hashed() {
		size = 0
	} else if size > 0 {
		size += 6 // the last hash is whole
	}
	r.hashes, r.reusable = r.body.raw(size), false
	if r.Header.Variable {
		r.times = r.body.times(r.times[:0], r.frames)
	}
	r.states.awaited = false
	r.unchanged = r.body.gap()
}

func (r *Reader) readFrame() {
	f := &r.Frame
	f.Number, f.Stepped, f.Finishes = r.at.next, !r.at.paused, r.at.finished
	if r.reusable && r.unchanged >= len(f.Inputs) {
		r.unchanged -= len(f.Inputs)
	} else {
		r.readInputs()
	}
	switch {
	case !r.at.hashed() || !digest.Checked(f.Number, r.Header.HashEvery):
		f.Hash, f.HashMask = 0, 0
	case len(r.hashes) == 8:
		f.Hash, f.HashMask = binary.LittleEndian.Uint64(r.hashes), math.MaxUint64
	default:
		f.Hash, f.HashMask = uint64(binary.LittleEndian.Uint16(r.hashes)), math.MaxUint16
		r.hashes = r.hashes[2:]
	}
	if r.Header.Variable {
		f.Elapsed = r.times[len(r.times)-r.frames]
	}
	r.at.next++
	r.frames--
	if r.Header.Snapshots {
		if err := r.readSnapshot(); err != nil {
			r.body.fail(err)
		}
	}
	if r.frames == 0 && (r.unchanged > 0 || r.body.bytesLeft() > 0) {
		r.body.fail(errors.New("there are more inputs than frames"))
	}
}

func (r *Reader) readInputs() {
	r.commands = r.commands[:0]
	for player := range r.Frame.Inputs {
		if present := r.at.seats[player] != tandem.NoPeer; r.unchanged > 0 {
			r.unchanged--
			gamecall.SetHeld(&r.Frame.Inputs[player], present, r.at.held[player])
		} else {
			r.readChange(player, present)
		}
	}
	r.reusable = len(r.commands) == 0
}

func (r *Reader) readChange(player int, present bool) {
	in, first := &r.Frame.Inputs[player], len(r.commands)
	if !present {
		r.body.fail(fmt.Errorf("player %d is absent, but has input", player))
	}
	r.at.held[player], r.commands = r.body.change(r.at.held[player], r.commands)
	if len(r.commands) > first {
		*in, r.Frame.Stepped = gamecall.Input(present, r.at.held[player], r.commands[first:]), true
	} else {
		gamecall.SetHeld(in, present, r.at.held[player])
	}
	r.unchanged = r.body.gap()
}
