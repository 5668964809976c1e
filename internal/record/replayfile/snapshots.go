package replayfile

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire/delta"
)

// A game that is not deterministic cannot be re-simulated, so its file holds its states in
// place of hashes, each as a delta from the one before. Those of one record of frames are
// compressed together, in a record just ahead of it.

const (
	maxWaitingDeltas = 256 << 10 // bytes at which a record is closed early
	maxUnpacked      = 72 << 20  // holds those, and the delta of the largest state
	// maxGrowth is how many bytes a state may gain for each byte of its delta. A chain of
	// deltas could otherwise double a state again and again.
	maxGrowth = 16
)

var errRelayedState = errors.New("a relay's recording has a state after its start")

// stateWriter is the states that are not yet in a record.
type stateWriter struct {
	base    []byte // the latest state
	waiting []byte
	covered int // the waiting frames, up to the last that has a state
}

// State writes the game's state as it is now, for a reader's game to load. In a file
// with Snapshots, the first after a Frame is that frame's result. Any other replaces the
// state before the next frame.
func (w *Writer) State(state []byte) {
	if w.stopped || !w.check(validateState(state)) {
		return
	}
	s := &w.states
	switch {
	case w.at.relayed:
		w.check(errRelayedState)
	case !w.at.snapshots:
		w.writeState(stateRecord, state)
	case s.covered < w.frames:
		s.waiting = append(s.waiting, byte(w.frames-1), 0, 0, 0, 0)
		start := len(s.waiting)
		s.waiting, s.covered = s.appendDelta(s.waiting, state), w.frames
		binary.LittleEndian.PutUint32(s.waiting[start-4:], uint32(len(s.waiting)-start))
		w.flushIfFull()
	default:
		w.closeFrames()
		changes := s.appendDelta(s.waiting, state)
		s.waiting = changes[:0]
		w.writeState(stateRecord, changes)
	}
}

func (w *Writer) writeState(kind recordKind, state []byte) {
	w.closeFrames()
	w.out.open(kind)
	w.out.state(state)
	w.out.close()
	w.write()
}

func (s *stateWriter) appendDelta(dst, state []byte) []byte {
	start := len(dst)
	dst = delta.Append(dst, s.base, state)
	if len(state) > sizeLimit(len(s.base), len(dst)-start) {
		dst = delta.Append(dst[:start], nil, state) // a literal, which suits any base
	}
	s.base = append(s.base[:0], state...)
	return dst
}

func sizeLimit(baseSize, deltaSize int) int {
	return min(tandem.MaxState, baseSize+maxGrowth*deltaSize)
}

func (w *Writer) closeSnapshots() {
	if s := &w.states; s.covered > 0 {
		w.out.open(snapshotsRecord)
		w.out.state(s.waiting)
		w.out.close()
		s.waiting, s.covered = s.waiting[:0], 0
	}
}

// stateReader follows the chain of states.
type stateReader struct {
	skim         bool
	size         int
	state, spare []byte

	unpacked []byte
	waiting  decoder // what is left of unpacked
	awaited  bool    // the frames that it belongs to are the next record
	first    tandem.Frame
}

// Skim has the reader check the states of a file with Snapshots without building them, so
// that its time depends on the file's size alone. Frame.State and Loaded are then empty.
func (r *Reader) Skim() { r.states.skim = true }

// rebase starts the chain again from a keyframe.
func (s *stateReader) rebase(state []byte) {
	s.size, s.waiting, s.awaited = len(state), decoder{}, false
	if !s.skim {
		s.state = append(s.state[:0], state...)
	}
}

func (s *stateReader) apply(changes []byte) (state []byte, err error) {
	limit := sizeLimit(s.size, len(changes))
	if s.skim {
		s.size, err = delta.TargetSize(s.size, changes, limit)
	} else {
		state, err = delta.AppendTarget(s.spare[:0], s.state, changes, limit)
		s.state, s.spare, s.size = state, s.state, len(state)
	}
	if err != nil {
		return nil, fmt.Errorf("a state does not follow from the one before: %w", err)
	}
	return state, nil
}

func (r *Reader) openSnapshots() error {
	if !r.Header.Snapshots {
		return errors.New("there are snapshots, which the file did not announce")
	}
	s := &r.states
	s.unpacked = r.body.unpack(s.unpacked, maxUnpacked)
	s.waiting, s.awaited, s.first = newDecoder(s.unpacked), true, r.at.next
	return nil
}

// readSnapshot gives the frame that has just been read its state, if it has one.
func (r *Reader) readSnapshot() (err error) {
	s, f := &r.states, &r.Frame
	f.Stored, f.State = false, nil
	if s.waiting.bytesLeft() > 0 && tandem.Frame(s.waiting.in.Peek()[0]) == f.Number-s.first {
		head := s.waiting.raw(1 + 4)
		if head == nil || int64(binary.LittleEndian.Uint32(head[1:])) > int64(s.waiting.bytesLeft()) {
			return errors.New("a snapshot is cut short")
		}
		f.Stored = true
		f.State, err = s.apply(s.waiting.raw(int(binary.LittleEndian.Uint32(head[1:]))))
	}
	if err == nil && r.frames == 0 && s.waiting.bytesLeft() > 0 {
		return errors.New("a snapshot is out of order, or of no frame in the record")
	}
	return err
}

// readLoaded reads a state that stands between frames.
func (r *Reader) readLoaded(kind recordKind) (err error) {
	switch h := &r.Header; {
	case kind == loadRecord && (h.Recorder != tandem.NoPeer || h.Relayed || h.Snapshots):
		return errors.New("a state is loaded in a match that was not offline")
	case h.Relayed:
		return errRelayedState
	case h.Snapshots:
		r.states.unpacked = r.body.unpack(r.states.unpacked, maxUnpacked)
		r.Loaded, err = r.states.apply(r.states.unpacked)
	default:
		r.Loaded = r.body.state(r.Loaded)
	}
	return err
}
