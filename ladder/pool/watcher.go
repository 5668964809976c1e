//go:build !js

package pool

import (
	"cmp"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// watcher follows a server's match from within its loop, up to its report.
type watcher struct {
	job            *job
	interruptAfter time.Duration
	present        []string                         // accounts, up to any shutdown
	peers          [tandem.MaxPlayers]tandem.PeerID // that last played each seat
	silent         map[tandem.PeerID]time.Time      // since when
	shutDown       bool
	attendance     *attendance // from the start of play
	report         *poolwire.Report
}

func (w *watcher) afterUpdate(s *authority.Server) {
	now := time.Now()
	w.job.beat(now)
	happened := func(kind tandem.EventKind) bool {
		return slices.ContainsFunc(s.Events(), func(e tandem.Event) bool { return e.Kind == kind })
	}
	switch {
	case w.report != nil || w.shutDown:
		return
	case happened(tandem.ShutDown):
		w.shutDown = true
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
	case w.attendance.deserted(now) && !w.inDoubt():
		w.report = w.attendance.report(now)
		_ = s.Finish() // which fails only if it is ending already
	case w.attendance.tooLong(now):
		_ = s.Finish()
	}
}

// inDoubt reports whether one who counts as here is silent, and so may have been the first to go.
func (w *watcher) inDoubt() bool {
	for seat, p := range w.attendance.seats {
		if _, silent := w.silent[w.peers[seat]]; silent && p.here {
			return true
		}
	}
	return false
}

func (w *watcher) callRoll(s *authority.Server, now time.Time) {
	// In turns a seat stays when its player goes, and no event says why. One that was not silent has said goodbye.
	for _, event := range s.Events() {
		switch event.Kind {
		case tandem.Interrupted:
			w.silent[event.Peer] = now.Add(-w.interruptAfter)
		case tandem.Restored, tandem.Joined, tandem.Reclaimed:
			delete(w.silent, event.Peer)
		}
	}
	w.present = w.present[:0]
	for i, seat := range s.Seats() {
		p, plays := tandem.Player(i), seat.Identity != "" && seat.Peer != tandem.NoPeer && !seat.Bot && !seat.Away && !seat.Loading
		if plays || seat.Loading {
			w.present = append(w.present, seat.Identity)
		}
		switch {
		case w.attendance == nil:
		case w.attendance.barred(p, now) && (plays || seat.Loading):
			_ = s.Kick(p) // which fails if it is going already
		case plays:
			w.attendance.enter(p, now)
		default: // one that loads again is away, or it could stay so without end
			w.attendance.exit(p, now.Sub(cmp.Or(w.silent[w.peers[p]], now)), now)
		}
		if plays {
			w.peers[p] = seat.Peer
		}
	}
	w.job.show(w.present)
}
