package replayfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
)

// Item says which field of a [Reader] Next has filled.
type Item uint8

// The items, in the order in which a file has them. EndItem is the last.
const (
	FrameItem Item = iota + 1
	EventItem
	KeyframeItem
	SampleItem
	ClaimItem
	LoadItem
	EndItem
)

// Frame is one confirmed frame.
type Frame struct {
	Number  tandem.Frame
	Inputs  []tandem.Input
	Stepped bool // false during a pause, unless someone has a command
	// Hash is the bits of the running hash that HashMask selects. On a frame that
	// is not checked, both are zero, as they are on all of a relay's.
	Hash, HashMask uint64
	Finishes       bool // in a relay's file, a player finished the match on this frame
}

// Reader streams a file, in memory that depends only on its largest record.
// What Next fills is valid until the next call, and must not be changed. Texts
// are as the file has them, so not safe to print.
type Reader struct {
	Header Header
	// Fresh means that the match starts from the game's own first state, which is
	// not stored. Otherwise Keyframe holds the start until Next is called.
	Fresh     bool
	StartHash uint64

	Frame     Frame
	Event     tandem.Event
	Keyframe  Keyframe
	Mark      Mark   // of Keyframe
	Loaded    []byte // the state that replaces the game's
	Sample    Sample
	Claim     Claim
	Claimant  tandem.PeerID // who made Claim
	FinalHash uint64        // of the state after the last frame; a relay does not know it

	records recordReader
	at      position
	body    decoder
	ended   bool
	err     error

	// What is left of the record in body.
	frames    int
	hashes    []byte
	unchanged int  // inputs before the next change
	reusable  bool // Frame.Inputs have no command, so a frame without changes can keep them
	figures   int  // of each network sample
	claims    bool
	commands  [][]byte
}

// NewReader reads a file's header and start.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{records: recordReader{src: src}}
	if err := r.records.preamble(); err != nil {
		return nil, err
	}
	kind, err := r.nextRecord()
	if err != nil {
		return nil, err
	}
	if kind != headerRecord {
		r.body.fail(errors.New("the header is missing"))
	}
	r.Header = r.body.header()
	if r.body.err != nil {
		return nil, r.records.corrupt(r.body.err)
	}
	if err := r.openStart(); err != nil {
		return nil, err
	}
	r.Frame.Inputs = make([]tandem.Input, len(r.at.seats))
	return r, nil
}

// openStart reads the record that play starts from.
func (r *Reader) openStart() error {
	kind, err := r.nextRecord()
	if err != nil {
		return err
	}
	if kind == relayRecord && !r.Header.Relayed {
		if r.body.relay(&r.Header); r.body.err != nil {
			return r.records.corrupt(r.body.err)
		}
		if kind, err = r.nextRecord(); err != nil {
			return err
		}
	}
	r.readStart(kind)
	if r.body.err != nil {
		return r.records.corrupt(r.body.err)
	}
	r.at, r.Mark = newPosition(&r.Header, r.Keyframe), r.markOfKeyframe()
	return nil
}

func (r *Reader) readStart(kind recordKind) {
	if kind != freshRecord && kind != keyframeRecord {
		r.body.fail(errors.New("the start is missing"))
	}
	r.body.keyframeHead(&r.Keyframe, len(r.Header.Match.Seats))
	r.Fresh = kind == freshRecord
	if r.Fresh {
		r.StartHash = r.body.u64()
	} else {
		r.Keyframe.State = r.body.state(r.Keyframe.State)
		r.StartHash = digest.State(r.Keyframe.State)
	}
	if err := validateStart(r.Header, r.Keyframe, r.Fresh); err != nil {
		r.body.fail(err)
	}
}

// Position returns the number of the next frame.
func (r *Reader) Position() tandem.Frame { return r.at.next }

// Seats returns who holds each seat now. The caller must not change it.
func (r *Reader) Seats() []tandem.PeerID { return r.at.seats }

// nextRecord puts the next record of a known kind in r.body.
func (r *Reader) nextRecord() (recordKind, error) {
	for {
		kind, body, err := r.records.next()
		switch {
		case err != nil:
			return 0, err
		case kind <= loadRecord || kind == networkRecord:
			r.body = newDecoder(body)
			return kind, nil
		case kind < firstOptional:
			return 0, fmt.Errorf("%w: it has a record of kind %d", ErrVersion, kind)
		}
	}
}

// Next reads one item; after EndItem it returns io.EOF. ErrCorrupt and
// ErrVersion are final. After ErrIncomplete or an error of the source, it may be
// called again, to follow a file that is still being written.
func (r *Reader) Next() (Item, error) {
	if r.frames > 0 && r.err == nil {
		r.readFrame()
		if r.body.err == nil {
			return FrameItem, nil
		}
		r.err = r.records.corrupt(r.body.err)
	}
	for r.err == nil {
		item, err := r.advance()
		if r.body.err != nil {
			err = r.records.corrupt(r.body.err)
		}
		switch {
		case err != nil:
			if errors.Is(err, ErrCorrupt) || errors.Is(err, ErrVersion) {
				r.err = err
			}
			return 0, err
		case item == EndItem:
			r.err = io.EOF
			return item, nil
		case item != 0:
			return item, nil
		}
	}
	return 0, r.err
}

// advance reads an item, or returns 0 after opening a record of several.
func (r *Reader) advance() (Item, error) {
	switch {
	case r.frames > 0:
		r.readFrame()
		return FrameItem, nil
	case r.figures > 0 && r.body.bytesLeft() > 0:
		r.Sample = r.body.sample(r.Sample, r.figures)
		return SampleItem, nil
	case r.claims && r.body.bytesLeft() > 0:
		r.readClaim()
		return ClaimItem, nil
	case r.ended:
		return EndItem, r.records.finish()
	}
	r.figures, r.claims = 0, false
	kind, err := r.nextRecord()
	if err != nil {
		return 0, err
	}
	var item Item
	switch kind {
	case framesRecord:
		r.openFrames()
	case networkRecord:
		r.Sample, r.figures = Sample{}, r.body.count("number of network figures", math.MaxUint8)
	case claimsRecord:
		r.Claimant, r.claims = r.body.peer(), true
		err = r.at.admitClaims(r.Claimant)
	case eventRecord:
		r.Event = r.body.event()
		item, err = EventItem, r.at.apply(r.Event)
	case keyframeRecord:
		r.body.keyframeHead(&r.Keyframe, len(r.at.seats))
		r.Keyframe.State = r.body.state(r.Keyframe.State)
		r.Mark = r.markOfKeyframe()
		item, err = KeyframeItem, r.at.passKeyframe(r.Keyframe)
	case loadRecord:
		r.Loaded, item = r.body.state(r.Loaded), LoadItem
		if r.Header.Recorder != tandem.NoPeer || r.Header.Relayed {
			err = errors.New("a state is loaded in a match that was not offline")
		}
	case endRecord:
		if end := r.body.frame(); end != r.at.next {
			err = fmt.Errorf("the end is said to be at frame %d, but is at %d", end, r.at.next)
		}
		r.FinalHash, r.ended = r.body.u64(), true
	default:
		err = fmt.Errorf("a record of kind %d is out of place", kind)
	}
	if err != nil {
		r.body.fail(err)
	}
	return item, nil
}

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
	if r.Header.Relayed {
		size = 0
	} else if size > 0 {
		size += 6 // the last hash is whole
	}
	r.hashes, r.reusable = r.body.raw(size), false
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
	case r.Header.Relayed || !digest.Checked(f.Number, r.Header.HashEvery):
		f.Hash, f.HashMask = 0, 0
	case len(r.hashes) == 8:
		f.Hash, f.HashMask = binary.LittleEndian.Uint64(r.hashes), math.MaxUint64
	default:
		f.Hash, f.HashMask = uint64(binary.LittleEndian.Uint16(r.hashes)), math.MaxUint16
		r.hashes = r.hashes[2:]
	}
	r.at.next++
	r.frames--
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
