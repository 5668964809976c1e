package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/allocator"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/pairing"
	"github.com/tandem/tandem/ladder/internal/store"
)

const (
	maxAllocations = 8
	// allocateAgain follows an allocator's refusal, and claimTime a server that it gave.
	allocateAgain, claimTime = 2 * time.Second, 15 * time.Second
)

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

// place gives a match the best region that has room: the emptiest of the pool there, or else one of a
// fleet. A server that has lately failed comes after all of those.
func (s *Server) place(ctx context.Context, m *match.Match, pool []store.Server) error {
	regions := s.served(m.Rules, pool)
	if regions == nil {
		regions = modes.Names(s.modes.Regions)
	}
	if regions = pairing.Regions(m, regions, s.now()); regions == nil {
		regions = []string{""}
	}
	var clusters []*allocator.Cluster // that come before what has been looked at
	mayTry := !s.now().Before(m.NextAttempt)
	for _, suspects := range []bool{false, true} {
		for _, region := range regions {
			best := emptiest(pool, region, func(v store.Server) bool { return v.Suits(m.Rules) && v.Suspect(s.now()) == suspects })
			if best != nil && (clusters == nil || m.Attempts > 0 && mayTry) {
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
	}
	if clusters != nil && mayTry {
		s.beginAllocation(ctx, m, clusters)
	}
	return nil
}

// emptiest returns a server that has room, or nil. One of the region's own beats one that serves any.
func emptiest(pool []store.Server, region string, fits func(store.Server) bool) (best *store.Server) {
	for i, v := range pool {
		switch {
		case v.Load >= v.Capacity || v.Region != region && v.Region != "" || !fits(v):
		case best == nil, best.Region == "" && v.Region != "", v.Region == best.Region && v.Load*best.Capacity < best.Load*v.Capacity:
			best = &pool[i]
		}
	}
	return best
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
