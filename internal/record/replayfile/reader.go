package replayfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/tandem/tandem"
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
	// is not checked, both are zero, as they are on all of a file that is Relayed or has Snapshots.
	Hash, HashMask uint64
	Finishes       bool // in a relay's file, a player finished the match on this frame

	Elapsed time.Duration // 0 unless the file is Variable
	Stored  bool          // a file with Snapshots has the state after this frame
	State   []byte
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
	Server    []byte        // of a saved match, once the reader has passed it

	records recordReader
	at      position
	body    decoder
	states  stateReader
	ended   bool
	err     error

	// What is left of the record in body.
	frames    int
	hashes    []byte
	times     []time.Duration // of all its frames
	unchanged int             // inputs before the next change
	reusable  bool            // Frame.Inputs have no command, so a frame without changes can keep them
	figures   int             // of each network sample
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
	if kind == featuresRecord && r.Header.features() == 0 {
		if err := r.readFeatures(); err != nil {
			return err
		}
		if kind, err = r.nextRecord(); err != nil {
			return err
		}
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
	if r.Header.Snapshots {
		r.states.rebase(r.Keyframe.State)
	}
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
		case kind <= snapshotsRecord || kind == networkRecord:
			r.body = newDecoder(body)
			return kind, nil
		case kind == serverRecord:
			packed := newDecoder(body)
			if r.Server = packed.unpack(r.Server, maxServer); packed.err != nil {
				return 0, r.records.corrupt(packed.err)
			}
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
	if r.states.awaited && kind != framesRecord {
		return 0, r.records.corrupt(errors.New("snapshots are not followed by their frames"))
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
		if r.Header.Snapshots {
			r.states.rebase(r.Keyframe.State)
		}
		item, err = KeyframeItem, r.at.passKeyframe(r.Keyframe)
	case loadRecord, stateRecord:
		item, err = LoadItem, r.readLoaded(kind)
	case snapshotsRecord:
		err = r.openSnapshots()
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
