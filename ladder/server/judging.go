package server

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/judge"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/problem"
	"github.com/tandem/tandem/ladder/internal/store"
)

const (
	// judgeLease is how long a match waits when its judge dies.
	judgeLease = 6 * time.Second
	// A match is given up after maxFailedRuns runs of its game that failed, or after maxJudgings
	// that did not end, as when each takes its instance down.
	maxFailedRuns, maxJudgings = 3, 20
)

func maxJudges() int { return min(max(runtime.GOMAXPROCS(0)/2, 1), 8) }

// keepJudging runs on every instance, and so more instances judge more.
func (s *Server) keepJudging(ctx context.Context) {
	for {
		s.complain("judging", s.judgeSome(ctx))
		select {
		case <-s.unjudged:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) judgeSome(ctx context.Context) error {
	unjudged, err := s.db.Unjudged(ctx, s.now())
	for _, m := range unjudged {
		if !wait.TrySend(s.judges, struct{}{}) {
			break
		}
		if s.attempt(ctx, m, true, judgeLease) != nil {
			<-s.judges
			continue
		}
		s.work.Go(func() {
			s.complain("judging the match "+m.ID, s.judge(ctx, m))
			<-s.judges
			wait.Nudge(s.unjudged)
		})
	}
	return err
}

func (s *Server) judge(ctx context.Context, m *match.Match) error {
	evidence, err := s.examine(ctx, m)
	switch {
	case ctx.Err() != nil:
		_ = s.attempt(ctx, m, false, 0) // so that another instance need not wait
		return nil
	case errors.Is(err, errOvertaken):
		return nil
	case err != nil && !errors.Is(err, judge.ErrNotRun):
		return err
	}
	return errors.Join(err, s.db.Change(ctx, m.ID, s.now(), func(stored *match.Match) error {
		switch {
		case stored.State != match.Judging:
		case err == nil:
			stored.Decide(evidence, s.now())
		case stored.FailedRuns+1 < maxFailedRuns:
			stored.FailedRuns++
		default:
			stored.Abort("the ladder could not run the game, or that went over a limit; its log has the cause", s.now())
		}
		return nil
	}))
}

// examine keeps the match's lease while it runs the game.
func (s *Server) examine(ctx context.Context, m *match.Match) (match.Evidence, error) {
	game, known := s.games[m.Mode]
	if !known || m.Attempts > maxJudgings {
		return match.Evidence{}, fmt.Errorf("%w: its mode has gone, or %d attempts have not ended", judge.ErrNotRun, maxJudgings)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer meanwhile(ctx, judgeLease/3, func() {
		if err := s.attempt(store.Urgent(ctx), m, false, judgeLease); errors.Is(err, errOvertaken) {
			cancel(err)
		}
	})()
	recording, err := s.db.Recording(ctx, m.ID)
	if errors.As(err, new(*problem.Error)) {
		return match.Evidence{}, fmt.Errorf("%w: %w", judge.ErrNotRun, err)
	} else if err != nil {
		return match.Evidence{}, err
	}
	began := time.Now()
	evidence, err := game.Examine(ctx, m.Rules, recording, m.Fault)
	if s.metrics.judging.Observe(time.Since(began).Seconds()); ctx.Err() != nil {
		return evidence, context.Cause(ctx)
	}
	return evidence, err
}
