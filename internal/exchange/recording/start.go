package recording

import (
	"errors"
	"fmt"

	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wire"
)

// maxBadSnapshots ends the asking, for each may be as large as a state.
const maxBadSnapshots = 3

// Begin starts the recording, once the relay runs. tookOver says that its logs begin
// in mid-match. Calls after the first do nothing.
func (s *Scribe) Begin(tookOver bool) {
	if s == nil || s.phase != idle {
		return
	}
	terms, saved := s.cfg.Greeter.Terms(), s.cfg.Saved
	s.phase, s.tookOver, s.cfg.Saved = awaiting, tookOver, nil
	switch {
	case terms.TakesTurns():
		s.check(errors.New("a relay cannot record a turn-based match: its frames are what the game's referee ruled"))
	case tookOver:
	case saved != nil && saved.Frame == terms.Start && digest.State(saved.State) == terms.StartHash:
		s.openAtStart(saved.State, false)
	case saved != nil:
		s.check(errors.New("the players start from another state than the relay's Options.From"))
	case terms.Start == 0:
		s.openAtStart(nil, true)
	}
}

// awaitSnapshot keeps one on order, and starts from it when it has come.
func (s *Scribe) awaitSnapshot() {
	body := s.cfg.Host.Snapshot(s.cfg.Source)
	if body == nil {
		return
	}
	if err := s.openAtSnapshot(body); err != nil {
		s.cfg.Host.DropSnapshot()
		if s.badSnapshots++; s.badSnapshots == maxBadSnapshots {
			s.check(fmt.Errorf("the recording cannot start from a player's snapshot: %w", err))
		}
	}
}

func (s *Scribe) openAtSnapshot(body []byte) error {
	terms := s.cfg.Greeter.Terms()
	snapshot, state, err := s.cfg.Logs.ReadSnapshot(body)
	switch {
	case err != nil:
		return err
	case !s.cfg.Logs.ReachesBackTo(snapshot.Frame):
		return fmt.Errorf("it is of frame %d, which the relay does not have", snapshot.Frame)
	case snapshot.Frame != terms.Start:
		s.open(snapshot, state, false, true)
	case digest.State(state) != terms.StartHash:
		return errors.New("it is not the starting state that the players agreed on")
	default:
		s.openAtStart(state, false)
	}
	return nil
}

// openAtStart takes nothing on one player's word, since all have greeted with these terms.
func (s *Scribe) openAtStart(state []byte, fresh bool) {
	terms := s.cfg.Greeter.Terms()
	first := wire.Snapshot{Frame: terms.Start, Chain: terms.StartHash, Roster: s.cfg.Greeter.FirstRoster()}
	s.open(&first, state, fresh, s.tookOver)
}

func (s *Scribe) open(at *wire.Snapshot, state []byte, fresh, partial bool) {
	terms := s.cfg.Greeter.Terms()
	header := replayfile.Header{
		Match: s.cfg.Match, Mode: terms.Mode, HashEvery: terms.HashEvery, Recorder: s.cfg.Local, Relayed: true, Partial: partial,
	}
	s.phase, s.start, s.cursor = writing, at.Frame, seatlog.NewCursor(at.Frame, at.Roster)
	start := replayfile.Keyframe{Frame: at.Frame, State: state, Chain: at.Chain, Seats: s.cursor.Present(), Paused: at.Roster.Paused}
	s.writer = replayfile.NewWriter(s.cfg.Record, header, start, fresh)
}
