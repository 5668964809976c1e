package authority

import (
	"math"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/authority/internal/gallery"
	"github.com/tandem/tandem/authority/internal/timing"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// publish sends every client what is due.
func (s *Server) publish() {
	m, st := s.match, &s.stage
	if st.stale && !s.stopped {
		s.cue(gallery.Cue{Standing: s.standing()})
	}
	st.stale, st.live.clock, st.live.clockAt = false, m.reading(s.cfg.Variable), s.net.Now()
	if every := tandem.Frame(m.snapshotEvery); m.frame >= st.dueAt && !s.stopped {
		st.dueAt = m.frame - m.frame%every + every
		s.perform(&st.live, gallery.Cue{Clock: &st.live.clock})
		s.delayScene(false)
	}
	for st.gallery != nil {
		cue, overdue, ok := st.gallery.Next(s.net.Now())
		if !ok {
			break
		}
		if s.perform(&st.delayed, cue); cue.Clock != nil {
			st.delayed.clockAt -= overdue
		}
	}
	for _, g := range s.guests {
		if !g.gone && s.failure == nil {
			s.serve(g)
		}
	}
}

func (s *Server) serve(g *guest) {
	status := s.statusFor(g)
	asleep := g.loading && g.Silent() > s.timeouts.interrupt
	if g.owed && !g.parting && !asleep && g.audience.hasScene && !g.outbox.Fenced(g.Conn) && g.scenes.Ready(g.Conn, s.net.Now()) {
		now := s.sceneOf(g)
		if g.owed = false; now.ID != g.scenes.Newest() && s.failure == nil {
			s.stats.countSnapshot(g.scenes.Send(s.net, g.Conn, status, now, g.outbox.Count()), len(now.Data))
		}
		now.Release()
	}
	if g.outbox.Feed(g.Conn, g.scenes.Streaming(g.Conn)); g.parting && g.outbox.Empty() {
		s.dismiss(g, tandem.Departed)
		return
	}
	every := conn.KeepAlive
	if status.Speed > 0 || g.Queued() > 0 { // a transfer needs its link measured
		every = timing.StatusEvery
	}
	if status.Owed < -serverwire.OwedPerFrame { // all must hear of a lead-in in time
		every = 0
	}
	if g.Due(every) {
		status.Header = g.Header()
		s.net.SendSealed(g.Address, serverwire.KindStatus, status)
	}
	g.Pump()
}

// statusFor returns all of a status but its header. It is valid until the next call.
func (s *Server) statusFor(g *guest) *serverwire.Status {
	a, status := g.audience, &s.stage.status
	*status = serverwire.Status{Clock: a.clock}
	since := pace.Rate(a.welcome.Match.Rate * serverwire.OwedPerFrame).Frames(min(s.net.Now()-a.clockAt, time.Minute))
	status.Owed += int32(since * tandem.Frame(a.clock.Speed) / serverwire.FullSpeed)
	if g.parting {
		status.Owed, status.Speed = 0, 0
	}
	if left, limited := s.match.timeLeft(); limited && a == &s.stage.live {
		status.Deadline = serverwire.Deadline{Phase: serverwire.Phase(s.match.phase()), Left: left}
	}
	status.Pending = s.hasPrompt(g)
	if len(g.held) > 0 {
		status.Held = math.MaxInt32
	}
	for _, held := range g.held {
		status.Held, status.Lateness = min(status.Held, int32(held.Arrived()-a.clock.Frame)), max(status.Lateness, min(held.Lateness(), tandem.MaxRate))
	}
	return status
}
