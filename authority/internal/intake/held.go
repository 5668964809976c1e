// Package intake keeps what the players of a server's seats have sent, until its frame.
package intake

import (
	"bytes"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/late"
	"github.com/tandem/tandem/internal/link/pace"
)

// maxSpeedUp bounds the memory for a variable timestep's late input.
const maxSpeedUp = 8

// Ahead is how many frames early an input may come.
func Ahead(rate pace.Rate) tandem.Frame { return rate.Frames(3*time.Second) + tandem.MaxDelay }

// Held is one seat's held input from a client. What is on time is played on its own frame,
// and what is late by the rule of package late. Its memory is bounded whatever comes.
type Held struct {
	rate   pace.Rate
	maxAge tandem.Frame
	frame  tandem.Frame // the next to run
	queue  late.Queue
	values *inputbuf.History
	early  []slot // behind a gap, by frame modulo their number
	played []byte
	begun  bool

	letGo   []byte // in a silence, and nothing else has come since
	letGoAt tandem.Frame

	lateness, latenessAt tandem.Frame
}

type slot struct {
	next    tandem.Frame // its frame plus one, so that 0 means an empty slot
	allowed bool
	data    []byte
}

// NewHeld is for a seat whose first frame is f.
func NewHeld(rate pace.Rate, f tandem.Frame) *Held {
	return &Held{rate: rate, maxAge: rate.Frames(late.MaxAge), frame: f, queue: late.New(rate, f), values: inputbuf.NewHistory(f, inputbuf.Entry{}, int(rate))}
}

// SetLimits is as in [late.Queue]. maxAge may be up to maxSpeedUp times what the rate makes it.
func (h *Held) SetLimits(maxAge, hold tandem.Frame) {
	h.maxAge = min(maxAge, maxSpeedUp*h.rate.Frames(late.MaxAge))
	h.queue.SetLimits(h.maxAge, hold)
}

// Arrived is the first frame whose input is still wanted.
func (h *Held) Arrived() tandem.Frame { return max(h.values.Next(), h.frame-h.maxAge) }

// Lateness is the most frames by which an input has been late in the last second.
func (h *Held) Lateness() int { return int(h.lateness) }

// Skip notes that no input will come for the frames from first up to end.
func (h *Held) Skip(first, end tandem.Frame) {
	if first <= h.Arrived() && end < h.frame+Ahead(h.rate) {
		h.fill(end)
	}
}

// Take keeps the input for frame f, unless allow refuses it. It reports false for one that a
// correct client does not send: too early, changed, or not allowed.
func (h *Held) Take(f tandem.Frame, data []byte, allow func([]byte) bool) bool {
	switch {
	case f >= h.frame+Ahead(h.rate):
		return false
	case f < h.Arrived(): // packets repeat old inputs
		return f < h.frame || bytes.Equal(h.values.Data(f), data)
	case f == h.Arrived():
		h.fill(f)
	}
	h.begun = true
	if f < h.values.Next() { // it had come behind a gap that is now too old
		return true
	}
	if f == h.values.Next() {
		allowed := allow(data)
		h.add(data, allowed)
		h.fill(f)
		return allowed
	}
	if h.early == nil {
		h.early = make([]slot, Ahead(h.rate)+maxSpeedUp*h.rate.Frames(late.MaxAge))
	}
	s := &h.early[f%tandem.Frame(len(h.early))]
	if s.next != f+1 {
		s.next, s.allowed, s.data = f+1, allow(data), append(s.data[:0], data...)
	}
	if h.values.Next() < h.Arrived() && h.waits(h.Arrived()) != nil {
		h.fill(h.Arrived())
	}
	return s.allowed && bytes.Equal(s.data, data)
}

func (h *Held) waits(f tandem.Frame) *slot {
	if h.early == nil || h.early[f%tandem.Frame(len(h.early))].next != f+1 {
		return nil
	}
	return &h.early[f%tandem.Frame(len(h.early))]
}

// fill gives up on what is missing before a frame, and takes in all that waited behind it.
func (h *Held) fill(end tandem.Frame) {
	for {
		if s := h.waits(h.values.Next()); s != nil {
			h.add(s.data, s.allowed)
		} else if h.values.Next() < end {
			h.add(nil, false)
		} else {
			return
		}
	}
}

// add appends a value. Where there is none, what the seat holds by then goes on. A button that
// was let go in a silence must not be pressed again, by a gap or by the late end of that press.
func (h *Held) add(data []byte, known bool) {
	switch {
	case known && h.values.Next() < h.letGoAt && bytes.Equal(data, h.letGo):
		h.values.Append(inputbuf.Entry{})
	case known:
		h.letGoAt = 0
		h.values.Append(inputbuf.Entry{Data: data})
	case h.queue.Next() < h.values.Next():
		h.values.Repeat()
	default:
		h.values.Append(inputbuf.Entry{Data: h.played})
	}
	h.values.Trim(h.frame - h.maxAge)
}

// Pick returns the input for the next frame, valid until the next call, and whether that
// frame's own was missing. The last input of a client that is interrupted is not repeated.
func (h *Held) Pick(interrupted bool) (data []byte, missed bool) {
	f, dry := h.frame, h.queue.Next() >= h.values.Next()
	data = h.queue.Pick(h.values, h.values.Next(), f, h.played)
	if dry && len(h.played) > 0 && (interrupted || data == nil) {
		h.letGo, h.letGoAt, data = append(h.letGo[:0], h.played...), f, nil
	}
	h.played = append(h.played[:0], data...)
	h.frame++
	if lateness := min(h.frame-h.queue.Next(), h.maxAge); h.begun && (lateness >= h.lateness || f-h.latenessAt > tandem.Frame(h.rate)) {
		h.lateness, h.latenessAt = lateness, f
	}
	return h.played, h.begun && h.values.Next() <= f
}
