package feed

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// Check decodes a frame packet and checks all of it, but changes nothing. maxAck is
// the most of our own entries that the sender can hold. It returns nil for a bad
// packet, and otherwise what is valid until the next call.
func (f *Feed) Check(p *peers.Peer, packet []byte, maxAck tandem.Frame) *wire.Frame {
	frame, firstSeat := &f.in, tandem.Player(0)
	if p.Kind() == peers.Member {
		firstSeat = p.Member().Seats()[0]
	}
	if frame.Parse(packet, p.ReceiveKey(), p.Complete(), firstSeat) != nil || !f.plausible(p, frame, maxAck) {
		return nil
	}
	if p.Kind() == peers.Returning { // there are no logs for its entries yet, and they will come again
		frame.Runs = frame.Runs[:0]
	}
	for i := range frame.Runs {
		if run := &frame.Runs[i]; !f.mayWrite(p, run.Seat) || !f.cfg.Logs.Consistent(f.incoming(run.Seat), run) {
			return nil
		}
	}
	return frame
}

// plausible refuses claims to hold what does not exist yet, and views from where
// none can come.
func (f *Feed) plausible(p *peers.Peer, frame *wire.Frame, maxAck tandem.Frame) bool {
	switch {
	case p.Kind() == peers.Follower || p.Kind() == peers.Returning:
		return !frame.HasView
	case frame.HasView && !f.cfg.Peers.Meshed():
		return false
	case f.cfg.Life.Role() == lifecycle.Relay:
		return frame.Complete <= f.cfg.Logs.Complete()+seatlog.MaxAhead
	}
	return frame.Ack <= maxAck
}

// earlyPacket overtook one whose entries come before its own.
type earlyPacket struct {
	from *peers.Peer
	data []byte
	at   time.Duration
}

const (
	maxEarly   = 128
	earlyLasts = 250 * time.Millisecond
)

// Take appends what is new in a packet that passed Check, as far as there is room. It
// keeps a copy of one that came too early, for [Feed.TakeEarly].
func (f *Feed) Take(p *peers.Peer, frame *wire.Frame, packet []byte) {
	if f.take(frame) && len(f.early) < maxEarly {
		f.early = append(f.early, earlyPacket{p, slices.Clone(packet), f.cfg.Endpoint.Now()})
	}
}

// TakeEarly takes those of the packets kept whose turn has come.
func (f *Feed) TakeEarly() {
	if len(f.early) > 0 {
		f.retryEarly()
	}
}

func (f *Feed) retryEarly() {
	for before := 0; len(f.early) != before; {
		before = len(f.early)
		f.early = slices.DeleteFunc(f.early, func(early earlyPacket) bool {
			frame := f.Check(early.from, early.data, lifecycle.NoLimit)
			return frame == nil || !f.take(frame) || f.cfg.Endpoint.Now()-early.at > earlyLasts
		})
	}
}

func (f *Feed) take(frame *wire.Frame) (early bool) {
	for i := range frame.Runs {
		if run := &frame.Runs[i]; !f.cfg.Members.Own(run.Seat) || f.cfg.Logs.HasOffers(run.Seat) {
			room := lifecycle.NoLimit
			if f.cfg.Life.Role().Follows() {
				room = f.followerRoom()
			}
			track := f.incoming(run.Seat)
			early = early || run.First > track.Next()
			f.cfg.Logs.Take(track, run, room)
		}
	}
	return early
}

// followerRoom stops a host from filling a follower's memory.
func (f *Feed) followerRoom() tandem.Frame {
	if f.cfg.Logs.Overfull() {
		return f.cfg.Logs.Confirmed() + 1
	}
	return f.cfg.Logs.Confirmed() + wire.MaxSpectatorDelay + seatlog.MaxAhead
}
