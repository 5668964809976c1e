package simulation

import (
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem"
)

// Three rules hold in every story. Nobody is told a different ending without being told
// so. A turn belongs to its player until its time is up. Traffic fits the link.

// watch is what the checks remember of a run from one Update to the next.
type watch struct {
	seenAt    time.Time
	frame     tandem.Frame
	left      time.Duration
	timed     bool
	seatedAt  tandem.Frame // the confirmed frames when it last had no seats
	finished  bool
	fullSince time.Time // of its uplink's queue; zero while there is room

	plays       map[tandem.Player]time.Duration // of this turn, with the time that was left
	missedPlays int
}

var worthTelling = map[tandem.EventKind]bool{tandem.Desync: true, tandem.Repaired: true, tandem.Minority: true, tandem.Finished: true}

// checkRules follows each Update.
func (m *match) checkRules(r *run) {
	for _, e := range r.Events() {
		if worthTelling[e.Kind] {
			m.logf("\tpeer %d: %v", r.ID, e)
		}
		switch e.Kind {
		case tandem.Finished:
			r.finished = true
			m.checkFinished(r)
		case tandem.Desync:
			m.checkDesync(r, e.Report)
		case tandem.TurnMissed:
			m.checkMissed(r, e.Player)
		case tandem.TurnEnded:
			clear(r.plays)
			r.timed = false
		case tandem.Paused, tandem.Resumed, tandem.Repaired:
			r.timed = false
		}
	}
	if m.turns != nil {
		m.checkTurnClock(r)
	} else {
		m.checkPace(r)
	}
	m.checkUplink(r)
	if len(r.Players()) == 0 {
		r.seatedAt = r.Confirmed()
	}
	r.seenAt, r.frame = m.Net.Now(), r.Frame()
}

// checkFinished requires that those who are said to agree have run the same match.
func (m *match) checkFinished(r *run) {
	ending := r.Ending()
	for _, id := range ending.AgreedBy {
		if !slices.ContainsFunc(m.runs, func(other *run) bool {
			return other.ID == id && other.Confirmed() == ending.Frames && other.Hash() == ending.Hash
		}) {
			m.T.Fatalf("peer %d's ending is %+v, but peer %d has not come to it\n%s", r.ID, ending, id, m.Rig)
		}
	}
}

// checkEndings requires that of two players who finished differently, one knows of it.
func (m *match) checkEndings() {
	var trusted *run
	for _, r := range m.runs {
		if !r.played() {
			continue
		}
		ending, finished := r.Ending(), r.finished
		if finished != (ending.Kind != tandem.Undecided) && !errors.Is(r.Err, tandem.ErrDropped) {
			m.T.Fatalf("peer %d's ending is %+v\n%s", r.ID, ending, m.Rig)
		}
		warned := len(r.Saw(tandem.Minority))+len(r.Saw(tandem.Desync)) > 0 || r.role == tandem.Joining && ending.Kind == tandem.CutOff
		if !finished || m.kicked || warned && ending.Kind != tandem.Agreed {
			continue
		}
		if trusted != nil && (trusted.Confirmed() != r.Confirmed() || trusted.Hash() != r.Hash()) {
			m.T.Fatalf("peers %d and %d finished differently, and neither was told\n%s", trusted.ID, r.ID, m.Rig)
		}
		trusted = r
	}
}

// checkDesync requires that the only fault is found on its first checked frame.
func (m *match) checkDesync(r *run, report *tandem.DesyncReport) {
	if len(m.broken) != 1 || report.Approximate || r.role != tandem.Playing || m.troubled && m.rough {
		return
	}
	if late := report.Frame - m.broken[0]; late < 0 || late >= tandem.Frame(m.hashEvery) {
		m.T.Fatalf("peer %d reports %v, but frame %d went wrong\n%s", r.ID, report, m.broken[0], m.Rig)
	}
}

func (m *match) notePlay(r *run, p tandem.Player) {
	if r.plays == nil {
		r.plays = map[tandem.Player]time.Duration{}
	}
	left, limited := r.Game.Turns.TimeLeft()
	if m.turns.TimeLimit == 0 {
		left = time.Hour
	} else if !limited {
		left = m.turns.TimeLimit
	}
	r.plays[p] = left
}

// checkMissed requires that orders which were given in good time count.
func (m *match) checkMissed(r *run, p tandem.Player) {
	const goodTime = 6 * time.Second // for the largest orders on the worst link
	left, played := r.plays[p]
	if played {
		r.missedPlays++
	}
	cutOff := m.rough && m.replacesRelays // large orders need a relay, even when their player is alone
	if played && left >= goodTime && !m.troubled && !cutOff && !r.doomed && r.role == tandem.Playing {
		m.T.Fatalf("player %d moved with %v left, and missed the turn\n%s", p, left, m.Rig)
	}
}

// checkTurnClock requires that a turn's time falls as real time passes, whoever is away.
func (m *match) checkTurnClock(r *run) {
	const slack = 50 * ms // for drift, and for the rounding of frames
	left, timed := r.Game.Turns.TimeLeft()
	passed := m.Net.Now().Sub(r.seenAt)
	if timed = timed && !r.Paused() && !r.finished && !r.doomed; timed && r.timed && len(r.Players()) > 0 && left > max(r.left-passed*9/10, 0)+slack {
		m.T.Fatalf("peer %d had %v left, and has %v after %v\n%s", r.ID, r.left, left, passed, m.Rig)
	}
	if r.left = max(r.left-passed*9/10, 0); !r.timed || left < r.left {
		r.left = left
	}
	r.timed = timed
}

// checkPace requires that no freeze makes a player's game jump.
func (m *match) checkPace(r *run) {
	most := tandem.Frame(2 + 8*max(r.Burst, 1))
	if m.Deadline > 0 { // it must catch up with a match that went on without it
		most += 12
	}
	if ran := r.Frame() - r.frame; ran > most && r.role == tandem.Playing && r.frame > 0 && !m.troubled {
		m.T.Fatalf("one Update of peer %d ran %d frames\n%s", r.ID, ran, m.Rig)
	}
}

// checkUplink requires that no queue stays full.
func (m *match) checkUplink(r *run) {
	const longest = 5 * time.Second
	switch now := m.Net.Now(); {
	case r.Uplink.Wait(now) <= r.Uplink.Queue*3/4 || now.Sub(r.seenAt) > time.Second:
		r.fullSince = time.Time{}
	case r.fullSince.IsZero():
		r.fullSince = now
	case now.Sub(r.fullSince) > longest:
		m.T.Fatalf("peer %d's uplink has been full for %v\n%s", r.ID, longest, m.Rig)
	}
}
