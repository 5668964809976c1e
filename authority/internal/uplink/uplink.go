// Package uplink gets a client's held input to the server.
package uplink

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/late"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

const (
	// cheap is how many bytes of a seat's unacknowledged inputs ride in every packet.
	cheap = 48
	// maxRepair is the most bytes of a seat's inputs that are sent again at once.
	maxRepair = 16 * serverwire.Room
	// jam is a wait in the link's queue at which only fresh input is sent.
	jam = 80 * time.Millisecond
	// lossMemory is for how long a repair shows that the way up loses packets.
	lossMemory = 10 * time.Second
	// maxKept bounds the frames that are kept for predicting, when no snapshot comes.
	maxKept = 8 * tandem.MaxRate
)

// Inputs holds what a client's players have pressed. Each frame's is read once, and sent until the
// server has it or it is too old to be played: in every packet if that is cheap, and otherwise a
// few times and then when the server shows a gap.
//
// A frame that was passed over is Absent, with the data of the one before.
type Inputs struct {
	maxAge tandem.Frame
	seats  []*inputbuf.History

	sent, held tandem.Frame // held is by the server
	oldest     tandem.Frame // that the server could still play
	starved    bool
	repairedAt time.Duration
	scratch    []byte
}

// New is for so many local seats.
func New(rate pace.Rate, seats int) *Inputs {
	in := &Inputs{maxAge: rate.Frames(late.MaxAge), seats: make([]*inputbuf.History, seats)}
	in.startAt(0)
	return in
}

func (in *Inputs) startAt(f tandem.Frame) {
	for i := range in.seats {
		in.seats[i] = inputbuf.NewHistory(f, inputbuf.Entry{Absent: true}, 4*int(in.maxAge))
	}
}

// Next is the first frame that has been neither read nor passed over.
func (in *Inputs) Next() tandem.Frame { return in.seats[0].Next() }

// SkipTo passes over the frames before f.
func (in *Inputs) SkipTo(f tandem.Frame) {
	if f-in.Next() > maxKept/2 {
		in.startAt(f)
	}
	for _, h := range in.seats {
		for in.scratch = append(in.scratch[:0], h.Data(h.Next()-1)...); h.Next() < f; {
			h.Append(inputbuf.Entry{Data: in.scratch, Absent: true})
		}
	}
}

// Add takes a copy of a seat's input for its next frame.
func (in *Inputs) Add(seat int, data []byte) { in.seats[seat].Append(inputbuf.Entry{Data: data}) }

// At is what a seat holds on a frame, or on the nearest that is known.
func (in *Inputs) At(seat int, f tandem.Frame) []byte {
	h := in.seats[seat]
	return h.Data(min(max(f, h.First()), h.Next()-1))
}

// Acknowledge takes the server's time, and up to where it has the inputs.
func (in *Inputs) Acknowledge(clock *serverwire.Clock, held tandem.Frame) {
	maxAge := in.maxAge * tandem.Frame(max(clock.Speed, serverwire.FullSpeed)) / serverwire.FullSpeed
	in.held, in.oldest = max(in.held, min(held, in.sent)), max(in.oldest, clock.Frame-maxAge)
	in.starved = in.held <= clock.Frame && in.held < in.sent
}

// Trim forgets what is needed neither for sending nor for predicting from a frame on.
func (in *Inputs) Trim(predictFrom tandem.Frame) {
	for _, h := range in.seats {
		h.Trim(max(min(predictFrom, max(in.held, in.oldest)-1), h.Next()-maxKept))
	}
}

// Fresh reports whether there is any that was never sent.
func (in *Inputs) Fresh() bool { return len(in.seats) > 0 && in.sent < in.Next() }

// Send fills the Runs of a packet and calls send, once or as often as it takes. The copies of
// the last few frames are those that would still be in time. Copies and repairs get only what
// the link has to spare, or they would keep up the queue that makes them seem needed.
func (in *Inputs) Send(p *serverwire.Inputs, few int, now time.Duration, to *conn.Conn, send func()) {
	spare, jammed := to.Capacity(), to.Queue() > jam
	tight := spare.Tight(now)
	affords := func() bool { return !jammed && spare.Allows(now, 0) }
	repair := in.starved && now-in.repairedAt >= max(to.Patience(), 100*time.Millisecond) && (!tight || affords())
	copies := (to.Lossy() || !tight && in.repairedAt > 0 && now-in.repairedAt < lossMemory) && affords()
	if repair {
		in.starved, in.repairedAt = false, now
	}
	w := writer{packet: p, send: send}
	p.Runs = p.Runs[:0]
	for seat, h := range in.seats {
		wanted := max(in.held, in.oldest, h.First())
		first, size := max(in.sent, wanted), 0
		if copies {
			first, size = reachBack(h, first, max(wanted, first-tandem.Frame(few)), serverwire.Room*2/3)
			spare.Spend(size)
		}
		if !jammed && !spare.Choked(now) {
			first, _ = reachBack(h, first, wanted, cheap)
		}
		if repair && wanted < first {
			room := maxRepair
			if tight {
				room = min(max(4*spare.Burst(), serverwire.Room), room)
			}
			end, size := reachOn(h, wanted, first, room)
			spare.Spend(size)
			w.write(seat, h, wanted, end)
		}
		w.write(seat, h, first, h.Next())
	}
	send()
	if len(in.seats) > 0 {
		in.sent = in.Next()
	}
}

func cost(h *inputbuf.History, f tandem.Frame) int {
	return serverwire.FollowerOverhead + len(h.Data(f))
}

// reachBack returns how far before end, and down to first, so many bytes go, and how many that takes.
func reachBack(h *inputbuf.History, end, first tandem.Frame, room int) (_ tandem.Frame, size int) {
	for end = min(end, h.Next()); end > first; end-- {
		if joins := end < h.Next() && h.Repeats(end); !joins && !h.At(end-1).Absent {
			if size+cost(h, end-1) > room {
				break
			}
			size += cost(h, end-1)
		}
	}
	return end, size
}

// reachOn is the same the other way.
func reachOn(h *inputbuf.History, first, end tandem.Frame, room int) (_ tandem.Frame, size int) {
	for ; first < end && (size < room || h.At(first-1).Absent); first++ {
		if !h.Repeats(first) {
			size += cost(h, first)
		}
	}
	return first, size
}

// writer cuts runs into packets.
type writer struct {
	packet       *serverwire.Inputs
	send         func()
	size, frames int
}

func (w *writer) write(seat int, h *inputbuf.History, first, end tandem.Frame) {
	from := first // of the frames that were passed over
	if first <= h.First()+1 && h.At(h.First()).Absent {
		from = 0
	}
	for f := first; f < end; {
		if h.At(f).Absent {
			f++
			continue
		}
		next := h.NextChange(f+1, min(end, f+serverwire.MaxInputs))
		w.add(serverwire.Run{Seat: seat, First: f, Skipped: f - from, Count: int(next - f), Data: h.Data(f)})
		f, from = next, next
	}
}

func (w *writer) add(run serverwire.Run) {
	p, size := w.packet, serverwire.RunOverhead+len(run.Data)
	if w.size+size > serverwire.Room || w.frames+run.Count > serverwire.MaxInputs {
		w.send()
		p.Runs, w.size, w.frames = p.Runs[:0], 0, 0
	}
	if n := len(p.Runs); n > 0 && run.Follows(&p.Runs[n-1]) {
		size = serverwire.FollowerOverhead + len(run.Data)
	}
	p.Runs, w.size, w.frames = append(p.Runs, run), w.size+size, w.frames+run.Count
}
