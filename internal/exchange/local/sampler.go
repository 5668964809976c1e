// Package local writes the logs of this peer's own seats, from what its players do.
package local

import (
	"fmt"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// Config is where a Sampler reads and writes.
type Config struct {
	// Input may be nil, for no held input.
	Input func(p tandem.Player, f tandem.Frame, dst []byte) []byte
	Life  *lifecycle.State
	Logs  *seatlog.Set
	// Spreader gets batches to the other peers.
	Spreader interface{ Spread(seat tandem.Player) }
	// Emit gets the refusals of commands that chose their frames.
	Emit func(tandem.Event)
}

// Sampler asks for each local seat's input once a frame, in order, and keeps those
// seats' logs equally long. A command that it accepts goes into exactly one entry,
// after those before it, unless the seats close first.
type Sampler struct {
	cfg     Config
	self    *agree.Member
	queues  []queue      // one for each of self's seats
	next    tandem.Frame // the frame of their next entries
	writing bool
	left    bool

	controls     wire.Controls // for the next entry
	join         *wire.Join
	pausedAt     tandem.Frame // 1 + the frame of our own last Pause, or a little more
	pauseOffered tandem.Frame // 1 + that of its offer, until a relay has put it into the log

	chosen int // commands in the queues' agendas

	data, extra, list []byte
}

// New returns a sampler without seats.
func New(cfg Config) *Sampler { return &Sampler{cfg: cfg, data: make([]byte, 0, tandem.MaxInput)} }

// Seat starts writing a member's logs.
func (s *Sampler) Seat(self *agree.Member) {
	s.self, s.queues, s.writing = self, make([]queue, len(self.Seats())), true
	s.next = s.cfg.Logs.Held(self.Seats())
}

// Writing is true from Seat until Close.
func (s *Sampler) Writing() bool { return s.writing }

// Left is true after that.
func (s *Sampler) Left() bool { return s.left }

// Written is the number of frames that have local entries.
func (s *Sampler) Written() tandem.Frame { return s.next }

// MaxAck is the most of our entries that a peer can honestly claim to hold. Once we
// have left, others write those logs.
func (s *Sampler) MaxAck() tandem.Frame {
	if s.writing {
		return s.next
	}
	return math.MaxInt64
}

// Sample writes the entries up to and including a frame, while Writing. It reports
// false if it stopped short because the session has failed.
func (s *Sampler) Sample(last tandem.Frame) bool {
	for ; s.next <= last; s.next++ {
		if s.pauseOffered > 0 {
			s.followPause()
		}
		for i, p := range s.self.Seats() {
			if s.cfg.Life.Err() != nil {
				return false
			}
			s.sampleSeat(p, &s.queues[i])
		}
	}
	return true
}

func (s *Sampler) followPause() {
	if first := s.self.Seats()[0]; s.cfg.Logs.Settled(first, s.pauseOffered) {
		s.pausedAt, s.pauseOffered = max(s.pausedAt, s.cfg.Logs.Next(first)), 0
	}
}

func (s *Sampler) sampleSeat(p tandem.Player, q *queue) {
	var entry inputbuf.Entry
	if s.cfg.Input != nil {
		entry.Data = s.cfg.Input(p, s.next, s.data[:0])
	}
	if len(entry.Data) > tandem.MaxInput {
		what := fmt.Sprintf("size of player %d's input for frame %d", p, s.next)
		s.cfg.Life.Fail(&tandem.LimitError{What: what, Got: len(entry.Data), Max: tandem.MaxInput})
		return
	}
	if s.controls != 0 || s.join != nil || q.count > 0 || s.chosen > 0 {
		entry.Extra = s.takeExtra(p, q)
	}
	s.cfg.Logs.Write(p, entry)
}

func (s *Sampler) takeExtra(p tandem.Player, q *queue) []byte {
	extra := wire.Extra{Controls: s.controls}
	if s.join != nil {
		extra.HasJoin, extra.Join = true, *s.join
	}
	if s.controls&wire.Pause != 0 {
		s.pausedAt, s.pauseOffered = s.next+1, s.next+1
	}
	// A command would make a paused frame run, so it waits for the resume if it can.
	paused := s.cfg.Logs.Roster().Paused || s.Pausing()
	extra.Commands = s.takeChosen(p, q)
	if s.cfg.Life.Leaving() || !seatlog.PausedAfter(paused, s.controls) {
		extra.Batch, extra.Commands = s.takeCommands(p, q, extra.Commands)
	}
	s.controls, s.join, s.extra = 0, nil, extra.Append(s.extra[:0])
	return s.extra
}

// Pausing reports whether a Pause of ours is on no complete frame yet.
func (s *Sampler) Pausing() bool {
	return s.controls&wire.Pause != 0 || s.pausedAt > s.cfg.Logs.Complete() || s.pauseOffered > 0
}

// Steer puts a control into the next entry. Of Pause and Resume, the later stands.
func (s *Sampler) Steer(control wire.Controls) {
	if control != wire.Finish {
		s.controls &= wire.Finish
	}
	s.controls |= control
}

// Propose puts a Join into the next entry.
func (s *Sampler) Propose(join wire.Join) { s.join = &join }

// Drained reports whether no command or control waits for an entry.
func (s *Sampler) Drained() bool {
	commands, _ := s.Waiting()
	return commands == 0 && s.controls == 0
}

// Close writes the entries with which this peer leaves, and stops the session there, unless
// they are only offers. It reports whether the sampler was Writing.
func (s *Sampler) Close() bool {
	if !s.writing {
		return false
	}
	s.refuseChosen()
	for _, p := range s.self.Seats() {
		s.cfg.Logs.Write(p, seatlog.Leaving(tandem.Departed))
	}
	if !s.cfg.Logs.HasOffers(s.self.Seats()[0]) {
		s.cfg.Life.StopAt(s.next)
	}
	s.writing, s.left, s.next = false, true, s.next+1
	return true
}
