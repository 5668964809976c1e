package replayfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/record/digest"
)

const maxChangeBytes = 32 << 10 // bytes of input changes at which a record is closed early

// Writer appends a match to a file. It hands dst whole records only, and keeps
// nothing that it is given. After an error or End, its methods do nothing.
//
// A call that would make a file which cannot be played, such as an input for a
// seat that the events say is empty, is an error like a failed write.
type Writer struct {
	dst     io.Writer
	out     recordWriter
	stopped bool
	err     error

	at           position
	hashEvery    int
	flushEvery   int
	keyframeGap  tandem.Frame
	lastKeyframe tandem.Frame

	// The frames that are not yet in a record.
	frames    int
	hashes    encoder
	chain     uint64
	changes   encoder
	unchanged int // inputs since the last change
	times     timing
	states    stateWriter
}

// NewWriter writes the header and the start at once. If fresh, start is the
// state that the game makes from h.Match, and only its hash is stored; a relay
// has only that, as start.Chain. Without Seats, start has those of h.Match.
func NewWriter(dst io.Writer, h Header, start Keyframe, fresh bool) *Writer {
	if start.Seats == nil {
		start.Seats = h.Match.Seats
	}
	w := &Writer{dst: dst}
	if !w.check(cmp.Or(h.validate(), validateStart(h, start, fresh))) {
		return w
	}
	w.at, w.hashEvery = newPosition(&h, start), h.HashEvery
	w.flushEvery = max(1, h.Match.Rate*5/6)
	w.keyframeGap, w.lastKeyframe = keyframeSeconds*tandem.Frame(h.Match.Rate), start.Frame
	if w.times.on = h.Variable; h.Variable {
		w.times.steps.buf = make([]byte, 0, binary.MaxVarintLen32*w.flushEvery)
	}
	w.hashes.buf = make([]byte, 0, 2*w.flushEvery)
	w.changes.buf = make([]byte, 0, 2*maxChangeBytes)
	w.out.buf = make([]byte, 0, 3*maxChangeBytes)
	if fresh { // have the compressor take its memory now, not during play
		w.out.state(start.State)
		w.out.reset()
	}

	w.out.preamble(Version)
	w.out.open(headerRecord)
	w.out.header(h)
	w.out.close()
	if features := h.features(); features != 0 {
		w.out.open(featuresRecord)
		w.out.count(features)
		w.out.close()
	}
	startHash := start.Chain
	if h.Relayed {
		w.out.open(relayRecord)
		w.out.relay(h)
		w.out.close()
	} else if fresh {
		startHash = digest.State(start.State)
	}
	if fresh {
		w.out.open(freshRecord)
		w.out.keyframeHead(start)
		w.out.u64(startHash)
		w.out.close()
	} else {
		w.closeKeyframe(start)
	}
	w.write()
	return w
}

func validateStart(h Header, start Keyframe, fresh bool) error {
	if start.Frame < 0 || start.Frame > maxFrame || fresh && start.Frame != 0 {
		return fmt.Errorf("the match cannot start at frame %d", start.Frame)
	}
	if h.Snapshots && fresh {
		return errors.New("a recording with snapshots needs a stored start")
	}
	if h.Relayed && h.features() != 0 {
		return errors.New("a relay's recording has neither elapsed times nor snapshots")
	}
	return cmp.Or(limit.Within("number of seats", len(start.Seats), len(h.Match.Seats), len(h.Match.Seats)), validateState(start.State))
}

func validateState(state []byte) error {
	return limit.Within("size of the state", len(state), 0, tandem.MaxState)
}

// Err returns the first error, if any.
func (w *Writer) Err() error { return w.err }

// check stops the writer if err is one, and reports whether it may go on.
func (w *Writer) check(err error) bool {
	if err != nil {
		w.stopped, w.err = true, fmt.Errorf("writing the replay: %w", err)
	}
	return err == nil
}

// Event writes e at once. Left, Joined, Paused and Resumed must come just
// before the Frame call of e.Frame; other kinds may come at any time.
func (w *Writer) Event(e tandem.Event) {
	if w.stopped || !w.check(w.at.apply(e)) {
		return
	}
	w.closeFrames()
	w.out.open(eventRecord)
	w.out.event(e)
	w.out.close()
	w.write()
}

// Frame adds the next confirmed frame; chain is the running hash after it, which
// a relay's file leaves out. Frames are written once they make five sixths of a second.
func (w *Writer) Frame(inputs []tandem.Input, chain uint64) {
	if w.beginFrame(); w.stopped {
		return
	}
	if len(inputs) != len(w.at.seats) {
		w.check(fmt.Errorf("frame %d has %d inputs for %d players", w.at.next, len(inputs), len(w.at.seats)))
		return
	}
	for player := range inputs {
		in, held := &inputs[player], w.at.held[player]
		if in.Present != (w.at.seats[player] != tandem.NoPeer) {
			w.check(fmt.Errorf("frame %d: player %d came or went without an event", w.at.next, player))
			return
		}
		sameData := bytes.Equal(in.Data, held)
		if sameData && len(in.Commands) == 0 {
			w.unchanged++
			continue
		}
		if !w.check(validateInput(in)) {
			return
		}
		w.changes.gap(w.unchanged)
		w.changes.change(held, in, sameData)
		w.unchanged, w.at.held[player] = 0, append(held[:0], in.Data...)
	}
	w.endFrame(chain)
}

// Repeat is Frame for a frame with the held inputs of the one before, and no
// commands. Right after a keyframe it does nothing, and reports false.
func (w *Writer) Repeat(chain uint64) bool {
	if w.beginFrame(); w.stopped || w.at.next == w.lastKeyframe {
		return w.stopped
	}
	w.unchanged += len(w.at.seats)
	w.endFrame(chain)
	return true
}

// beginFrame writes what was held back for a State that did not come.
func (w *Writer) beginFrame() {
	if w.at.snapshots && !w.stopped {
		w.flushIfFull()
	}
}

func (w *Writer) endFrame(chain uint64) {
	if w.at.finished && !w.check(w.at.admitFrames(1)) {
		return
	}
	if w.at.hashed() && digest.Checked(w.at.next, w.hashEvery) {
		w.hashes.u16(uint16(chain))
		w.chain = chain
	}
	w.at.next++
	w.frames++
	if w.times.on {
		w.times.endFrame()
	}
	// The margin holds the record's hashes.
	if size := len(w.changes.buf); size >= maxChangeBytes &&
		!w.check(limit.Within("size of a frame's inputs", size, 0, framesRecord.maxBody()-1024-len(w.times.steps.buf))) {
		return
	}
	if !w.at.snapshots { // or else the frame's state may follow, and belongs with it
		w.flushIfFull()
	}
}

func (w *Writer) flushIfFull() {
	if w.frames >= w.flushEvery || len(w.changes.buf) >= maxChangeBytes ||
		w.times.sum >= maxWaitingTime || len(w.states.waiting) >= maxWaitingDeltas {
		w.closeFrames()
		w.write()
	}
}

func validateInput(in *tandem.Input) error {
	if !in.Present {
		return errors.New("an absent player has input")
	}
	for _, command := range in.Commands {
		if err := limit.Within("size of a command", len(command), 0, tandem.MaxCommand); err != nil {
			return err
		}
	}
	if err := limit.Within("number of commands", len(in.Commands), 0, tandem.MaxWaitingCommands); err != nil {
		return err
	}
	return limit.Within("size of an input", len(in.Data), 0, tandem.MaxInput)
}

// KeyframeDue reports whether 30 seconds of frames have passed without a keyframe.
func (w *Writer) KeyframeDue() bool {
	return !w.stopped && w.at.next-w.lastKeyframe >= w.keyframeGap
}

// Keyframe writes the state before the next frame, ahead of that frame's events.
func (w *Writer) Keyframe(k Keyframe) {
	if w.stopped || !w.check(cmp.Or(validateState(k.State), w.at.passKeyframe(k))) {
		return
	}
	w.lastKeyframe = k.Frame
	w.closeFrames()
	w.closeKeyframe(k)
	w.write()
}

// Load writes a state that replaces the game's before the next frame. Only an offline match has one.
func (w *Writer) Load(state []byte) {
	if w.at.snapshots {
		w.State(state)
	} else if !w.stopped && w.check(validateState(state)) {
		w.writeState(loadRecord, state)
	}
}

// Network writes s at once, so that a crash does not lose it. It may so come ahead of
// frames that are still waiting.
func (w *Writer) Network(s Sample) {
	if w.stopped {
		return
	}
	w.out.open(networkRecord)
	w.out.network(s)
	w.out.close()
	w.write()
}

// Flush writes all that is waiting.
func (w *Writer) Flush() {
	if w.stopped {
		return
	}
	w.closeFrames()
	w.write()
}

// End completes the file with the hash of the state after the last frame.
func (w *Writer) End(finalStateHash uint64) {
	if w.stopped {
		return
	}
	w.closeFrames()
	w.out.open(endRecord)
	w.out.uvarint(uint64(w.at.next))
	w.out.u64(finalStateHash)
	w.out.close()
	w.write()
	w.stopped = true
}

func (w *Writer) closeFrames() {
	if w.frames == 0 {
		return
	}
	w.changes.gap(w.unchanged)
	w.closeSnapshots()
	w.out.open(framesRecord)
	w.out.count(w.frames)
	if short := w.hashes.buf; len(short) > 0 {
		w.out.raw(short[:len(short)-2])
		w.out.u64(w.chain)
	}
	w.times.moveTo(&w.out.encoder)
	w.out.raw(w.changes.buf)
	w.out.close()
	w.frames, w.unchanged = 0, 0
	w.hashes.reset()
	w.changes.reset()
}

func (w *Writer) closeKeyframe(k Keyframe) {
	w.out.open(keyframeRecord)
	w.out.keyframeHead(k)
	w.out.state(k.State)
	w.out.close()
	if w.at.snapshots {
		w.states.base = append(w.states.base[:0], k.State...)
	}
}

func (w *Writer) write() {
	if len(w.out.buf) == 0 {
		return
	}
	n, err := w.dst.Write(w.out.buf)
	if err == nil && n < len(w.out.buf) {
		err = io.ErrShortWrite
	}
	w.check(err)
	w.out.reset()
}
