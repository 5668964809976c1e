package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/allocator"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/pairing"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/store"
)

const (
	tendEvery = 200 * time.Millisecond
	// placedAtOnce bounds one mode's share of a turn, so that the turn ends within its lease.
	placedAtOnce   = 200
	maxAllocations = 8
	// allocateAgain follows an allocator's refusal, and claimTime a server that it gave.
	allocateAgain, claimTime = 2 * time.Second, 15 * time.Second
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
	began := time.Now()
	defer func() { s.metrics.tending.Observe(time.Since(began).Seconds()) }()
	failures := s.db.Sweep(ctx, s.now(), awake)
	pool, err := s.db.Servers(ctx)
	if err != nil {
		return errors.Join(failures, err)
	}
	pool = slices.DeleteFunc(pool, func(v store.Server) bool {
		return !v.Beating || v.Draining || v.Match != "" || s.now().Sub(v.Seen) > 2*poolwire.BeatEvery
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

// served returns the regions that have servers for a match, busy or not. It is nil if any region will do.
func (s *Server) served(rules modes.Rules, pool []store.Server) (regions []string) {
	if len(s.modes.Regions) == 0 || rules.Host == ladder.InMesh {
		return nil
	}
	for _, v := range pool {
		if v.Suits(rules) && !slices.Contains(regions, v.Region) {
			regions = append(regions, v.Region)
		}
	}
	for _, cluster := range s.clusters {
		if rules.Fleet != "" && !slices.Contains(regions, cluster.Region) {
			regions = append(regions, cluster.Region)
		}
	}
	if slices.Contains(regions, "") {
		return nil
	}
	return regions
}

func (s *Server) pair(ctx context.Context, mode *modes.Mode, served []string) error {
	waiting, err := s.db.Waiting(ctx, mode.Name)
	if err != nil || len(waiting) == 0 {
		return err
	}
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
			fresh = append(fresh, &match.Match{ID: identity.NewID(), Mode: mode.Name, Rules: mode.Rules, Seed: room.NewSeed(), Players: group.Players})
		}
	}
	return errors.Join(err, s.db.Propose(ctx, fresh, s.now))
}

// place gives a match the best region that has room: the emptiest of the pool there, or else one of a fleet.
func (s *Server) place(ctx context.Context, m *match.Match, pool []store.Server) error {
	regions := s.served(m.Rules, pool)
	if regions == nil {
		regions = modes.Names(s.modes.Regions)
	}
	if regions = pairing.Regions(m, regions, s.now()); regions == nil {
		regions = []string{""}
	}
	var clusters []*allocator.Cluster
	for _, region := range regions {
		var best *store.Server
		for i, v := range pool {
			free := v.Load < v.Capacity && (v.Region == region || v.Region == "") && v.Suits(m.Rules)
			if free && (best == nil || v.Region > best.Region || v.Region == best.Region && v.Load*best.Capacity < best.Load*v.Capacity) {
				best = &pool[i]
			}
		}
		// A fleet in a better region has its try first.
		if best != nil && (len(clusters) == 0 || m.Attempts > 0 && !s.now().Before(m.NextAttempt)) {
			best.Load++
			_, err := s.db.Place(ctx, m.ID, best.ID, best.Region, s.now())
			return err
		}
		for _, cluster := range s.clusters {
			if m.Rules.Fleet != "" && (cluster.Region == region || cluster.Region == "") && !slices.Contains(clusters, cluster) {
				clusters = append(clusters, cluster)
			}
		}
	}
	if clusters != nil && !s.now().Before(m.NextAttempt) {
		s.beginAllocation(ctx, m, clusters)
	}
	return nil
}

func (s *Server) beginAllocation(ctx context.Context, m *match.Match, clusters []*allocator.Cluster) {
	if !wait.TrySend(s.allocations, struct{}{}) {
		return
	}
	if err := s.attempt(ctx, m, true, allocator.Patience+claimTime); err != nil {
		<-s.allocations
		return
	}
	s.work.Go(func() {
		defer func() { <-s.allocations }()
		next := allocateAgain
		for _, cluster := range clusters {
			name, err := cluster.Allocate(ctx, m.Rules.Fleet, m.ID)
			if err == nil {
				s.log.Info("server allocated", "match", m.ID, "name", name)
				next = claimTime
				break
			}
			if !errors.Is(err, allocator.ErrNoneFree) {
				s.complain("allocating a server", err)
			}
		}
		_ = s.attempt(ctx, m, false, next) // the match may have its server already
	})
}

var errOvertaken = errors.New("another instance has taken the match")

// attempt keeps other instances off a match for a time: for a new attempt at work on it, or for the
// one that m is in. It fails if the match has moved on since m was read.
func (s *Server) attempt(ctx context.Context, m *match.Match, fresh bool, lease time.Duration) error {
	err := s.db.Change(ctx, m.ID, s.now(), func(stored *match.Match) error {
		if stored.State != m.State || stored.Attempts != m.Attempts || fresh && s.now().Before(stored.NextAttempt) {
			return errOvertaken
		}
		if stored.NextAttempt = s.now().Add(lease); fresh {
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
