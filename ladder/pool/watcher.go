//go:build !js

package pool

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// watcher follows a server's match from within its loop, up to its report.
type watcher struct {
	job           *job
	dropAfter     time.Duration
	present, came []string
	attendance    *attendance // from the start of play
	report        *poolwire.Report
}

func (w *watcher) afterUpdate(s *authority.Server) {
	now := time.Now()
	w.job.beat(now)
	happened := func(kind tandem.EventKind) bool {
		return slices.ContainsFunc(s.Events(), func(e tandem.Event) bool { return e.Kind == kind })
	}
	switch {
	case w.report != nil:
		return
	case happened(tandem.ShutDown) && w.attendance != nil:
		w.report = &poolwire.Report{Failure: "the server was stopped during the match"}
		return
	case happened(tandem.PlayBegan):
		w.attendance = newAttendance(&w.job.roster, now)
	}
	w.callRoll(s, now)
	switch {
	case w.attendance == nil:
	case s.Phase() == authority.Over:
		w.report = w.attendance.report(now)
		if w.report.Ranks = s.Ranks(); w.report.Ranks == nil && w.job.roster.Ranked {
			w.report.Failure = "the server's game is no tandem.Ranker, or did not give each seat a place"
		}
	case w.attendance.deserted(now):
		w.report = w.attendance.report(now)
		_ = s.Finish() // which fails only if it is ending already
	case w.attendance.tooLong(now):
		_ = s.Finish()
	}
}

func (w *watcher) callRoll(s *authority.Server, now time.Time) {
	w.present = w.present[:0]
	for i, seat := range s.Seats() {
		p, here := tandem.Player(i), seat.Identity != "" && (seat.Loading || seat.Peer != tandem.NoPeer && !seat.Bot && !seat.Away)
		if here {
			w.present = append(w.present, seat.Identity)
		}
		switch {
		case w.attendance == nil:
			if here && !slices.Contains(w.came, seat.Identity) {
				w.came = append(w.came, seat.Identity)
			}
		case !here:
			w.attendance.exit(p, w.silence(s, p), now)
		case w.attendance.barred(p, now):
			_ = s.Kick(p) // which fails if it is going already
		case !seat.Loading: // or a player could stay for minutes without being there
			w.attendance.enter(p, now)
		}
	}
	w.job.show(w.present)
}

func (w *watcher) silence(s *authority.Server, p tandem.Player) time.Duration {
	if slices.ContainsFunc(s.Events(), func(e tandem.Event) bool {
		return e.Kind == tandem.Left && e.Player == p && e.Reason != tandem.TimedOut
	}) {
		return 0
	}
	return w.dropAfter
}
