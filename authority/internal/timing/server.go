// Package timing keeps a client's three positions in the match. The [Server]'s is as its packets
// show it, so half a round trip old. The [Pacer], by which input is read, runs a round trip and a
// margin ahead of that, so that an input arrives just before its frame. The [View], at which remote
// objects are drawn, is a little behind the server's.
package timing

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

const (
	// MaxDebt is how much of a freeze a server makes up for, at up to RepaySpeed percent of its rate.
	// A client that hears nothing runs on for just as long, so the two meet within a third of a second.
	MaxDebt, RepaySpeed = time.Second, 400
	// StatusEvery is the longest between two statuses while frames run.
	StatusEvery = 55 * time.Millisecond
	// A server whose frames are not tied to time makes up for nothing, so its clients stop sooner.
	looseLead = 250 * time.Millisecond

	// follow is the time in which the estimate closes most of a gap, and jump a gap that is closed at once.
	follow, jump = 400 * time.Millisecond, 250 * time.Millisecond
	// lasting is for how long packets must keep coming late to be believed. A hiccup's come in one lump.
	lasting = 120 * time.Millisecond

	million, maxDrift = 1_000_000, 250_000
)

// Server estimates the server's clock. It follows a change of its speed, a drift between the two
// machines, and a jump either way, but not a hiccup of the link.
type Server struct {
	rate     pace.Rate
	variable bool

	frame    tandem.Frame
	position pace.Position
	speed    int
	drift    int64 // in millionths: how much faster its time passes than ours

	heardAt, lateSince time.Duration
	lost               bool          // the estimate has stood at its limit since the last packet
	foundAt            time.Duration // what is corrected soon after that is no drift

	// After a freeze only the server's packets tell how much time has passed: our clock may have jumped.
	elapsed time.Duration
	thawed  bool // this Update ends one
	unsure  bool // and no packet has been seen in a later one
	before  pace.Position
}

// NewServer returns one that stands still.
func NewServer(rate pace.Rate, variable bool) *Server { return &Server{rate: rate, variable: variable} }

// Running reports whether the match moves.
func (s *Server) Running() bool { return s.speed > 0 }

// Speed is the share of its rate at which a server with a fixed timestep runs the match, when it does.
func (s *Server) Speed() float64 {
	if s.variable || !s.Running() {
		return 1
	}
	return float64(s.speed) / serverwire.FullSpeed
}

// Frame is the newest that a packet has named.
func (s *Server) Frame() tandem.Frame { return s.frame }

// Period is the usual time of a frame.
func (s *Server) Period() time.Duration {
	return min(s.rate.Period()*serverwire.FullSpeed/time.Duration(max(s.speed, 1)), tandem.MaxElapsed)
}

// scale converts our time into that of a server at full speed.
func (s *Server) scale(d time.Duration) time.Duration {
	d = min(d, time.Minute) * time.Duration(s.speed) / serverwire.FullSpeed
	return d + d*time.Duration(s.drift)/million
}

func (s *Server) nominal(d time.Duration) pace.Position {
	return pace.Position(d.Microseconds()) * pace.Position(s.rate)
}

// Span converts a duration into a distance in the match.
func (s *Server) Span(d time.Duration) pace.Position { return s.nominal(s.scale(d)) }

// limit is the furthest that the server is taken to be, when no more is heard of it.
func (s *Server) limit() pace.Position {
	if s.variable || s.speed < serverwire.FullSpeed {
		return pace.At(s.frame+2) + s.Span(looseLead)
	}
	return pace.At(s.frame) + max(2*pace.One, s.nominal(StatusEvery)) + s.nominal(MaxDebt)
}

// Advance lets time pass, at the start of an Update.
func (s *Server) Advance(elapsed time.Duration, frozen bool) {
	s.elapsed, s.thawed, s.unsure, s.before = elapsed, frozen, s.unsure || frozen, s.position
	if frozen {
		elapsed = s.rate.Period()
	}
	s.position = min(s.position+s.Span(elapsed), s.limit())
	s.lost = s.lost || s.position == s.limit()
}

// passed is the time since the last Update, as far as it can be believed.
func (s *Server) passed() time.Duration {
	if whole := s.Span(s.elapsed); s.thawed && whole > 0 {
		return s.elapsed * time.Duration(min(max(s.position-s.before, 0), whole)*1000/whole) / 1000
	}
	return s.elapsed
}

// Observe takes the clock from a packet that arrived at the given time.
func (s *Server) Observe(clock *serverwire.Clock, at, now, jitter time.Duration) {
	if clock.Frame < s.frame {
		return
	}
	wasRunning, since := s.Running(), min(max(at-s.heardAt, 0), follow/2)
	s.frame, s.speed, s.heardAt = clock.Frame, clock.Speed, at
	age := now - at
	if s.thawed {
		age = min(age, lasting/2)
	}
	seen := pace.At(clock.Frame) + pace.Position(clock.Owed)*(pace.One/serverwire.OwedPerFrame) + s.Span(age)
	gap, usual := seen-s.position, s.Span(20*time.Millisecond+2*jitter)+pace.One/2
	if gap >= -2*usual || since >= lasting {
		s.lateSince = at
	}
	behind := (s.unsure || s.lost) && gap > 0
	if s.lost {
		s.lost, s.foundAt = false, at
	}
	if s.unsure = s.unsure && s.thawed; !wasRunning || !s.Running() || behind || gap > s.Span(jump) || at-s.lateSince > lasting {
		s.position, s.lateSince = min(seen, s.limit()), at
		return
	}
	step := max(gap, -usual) * pace.Position(since.Microseconds()) / pace.Position(follow.Microseconds())
	if s.position += step; s.foundAt > 0 && at-s.foundAt < 3*follow {
		return
	}
	// What must be added again and again is drift. Learning it at this pace just does not overshoot.
	s.drift = min(max(s.drift+int64(min(step, usual/4)*million/max(s.Span(4*follow), 1)), -maxDrift), maxDrift)
}
