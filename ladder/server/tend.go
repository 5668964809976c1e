package server

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/pairing"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/store"
)

const (
	tendEvery = 200 * time.Millisecond
	// placedAtOnce bounds one mode's share of a turn, so that the next turn's timeouts are not late.
	placedAtOnce = 200
)

func (s *Server) keepTending(ctx context.Context) {
	for again := true; again; again = wait.Sleep(ctx, tendEvery) {
		s.complain("tending the queue", s.tend(store.Urgent(ctx)))
	}
}

func (s *Server) keepForgetting(ctx context.Context) {
	for wait.Sleep(ctx, time.Minute) {
		s.complain("deleting old rows", s.db.Forget(ctx, s.now(), s.cfg.KeepReplays))
	}
}

// tend is one turn of all that happens without a request: timeouts, proposals, and giving out servers.
func (s *Server) tend(ctx context.Context) error {
	awake, mine, err := s.db.Duty(ctx, s.instance, s.now())
	if !mine || err != nil {
		return err
	}
	// A long turn must not look like an outage, which would start every timeout again.
	defer meanwhile(ctx, store.DutyLease/4, func() { _, _, _ = s.db.Duty(ctx, s.instance, s.now()) })()
	began := time.Now()
	defer func() { s.metrics.tending.Observe(time.Since(began).Seconds()) }()
	failures := s.db.Sweep(ctx, s.now(), awake)
	pool, err := s.db.Servers(ctx)
	if err != nil {
		return errors.Join(failures, err)
	}
	pool = slices.DeleteFunc(pool, func(v store.Server) bool {
		return !v.Beating || v.Draining || v.Match != "" || v.Resting(s.now()) || s.now().Sub(v.Seen) > 2*poolwire.BeatEvery
	})
	var placing []*match.Match
	for _, name := range modes.Names(s.modes.Modes) {
		mode := s.modes.Modes[name]
		failures = errors.Join(failures, s.pair(ctx, mode, s.served(mode.Rules, pool)))
		if mode.Fleet != "" || slices.ContainsFunc(pool, func(v store.Server) bool { return v.Load < v.Capacity && v.Suits(mode.Rules) }) {
			some, err := s.db.Placing(ctx, name, placedAtOnce)
			placing, failures = append(placing, some...), errors.Join(failures, err)
		}
	}
	slices.SortStableFunc(placing, func(a, b *match.Match) int { return a.Since.Compare(b.Since) }) // modes share servers
	for _, m := range placing {
		failures = errors.Join(failures, s.place(ctx, m, pool))
	}
	return failures
}

// meanwhile repeats some work until stop is called, which waits for it.
func meanwhile(ctx context.Context, period time.Duration, work func()) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var repeating sync.WaitGroup
	repeating.Go(func() {
		for wait.Sleep(ctx, period) {
			work()
		}
	})
	return func() { cancel(); repeating.Wait() }
}

func (s *Server) pair(ctx context.Context, mode *modes.Mode, served []string) error {
	waiting, err := s.db.Waiting(ctx, mode.Name)
	if err != nil || len(waiting) == 0 {
		return err
	}
	waiting = slices.DeleteFunc(waiting, func(t pairing.Ticket) bool { return !mode.Takes(t.Version) })
	var running, fresh []*match.Match
	if mode.Bots() {
		if running, err = s.db.Vacant(ctx, mode.Name); err != nil {
			return err
		}
	}
	for _, group := range pairing.Pass(mode, waiting, running, served, s.now()) {
		if group.Running != "" {
			err = errors.Join(err, s.db.Invite(ctx, group.Running, group.Players, s.now()))
		} else {
			m := &match.Match{ID: identity.NewID(), Mode: mode.Name, Rules: mode.Rules, Seed: room.NewSeed(), Players: group.Players}
			m.Shuffle()
			fresh = append(fresh, m)
		}
	}
	return errors.Join(err, s.db.Propose(ctx, fresh, s.now))
}

var errOvertaken = errors.New("another instance has taken the match")

// attempt keeps other instances off a match for a time: for a new attempt at work on it, or for the
// one that m is in. It fails if the match has moved on since m was read.
func (s *Server) attempt(ctx context.Context, m *match.Match, fresh bool, lease time.Duration) error {
	err := s.db.Change(ctx, m.ID, s.now(), func(stored *match.Match) error {
		if stored.State != m.State || stored.Attempts != m.Attempts || fresh && s.now().Before(stored.NextAttempt) {
			return errOvertaken
		}
		stored.NextAttempt = s.now().Add(lease)
		if fresh {
			stored.Attempts++
		}
		return nil
	})
	if err == nil && fresh {
		m.Attempts++
	} else if !errors.Is(err, errOvertaken) && !errors.Is(err, store.ErrNoMatch) {
		s.complain("taking a match", err)
	}
	return err
}
