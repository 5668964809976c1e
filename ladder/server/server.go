// Package server is the ladder service as an [http.Handler], for a program that mounts it beside
// its own routes. The ladder command is that and its flags.
//
//	service, err := server.New(ctx, server.Config{Database: "ladder.db"})
//	defer service.Close()
//	mux.Handle("/ladder/", http.StripPrefix("/ladder", service))
//
// To re-simulate in a sandbox, it starts the program that it is in again; that process ends before main.
// [Running a ladder] is the operator's manual.
//
// [Running a ladder]: https://github.com/tandem/tandem/blob/main/docs/ladder-hosting.md
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tandem/tandem/internal/gamecall/wasmhost"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/allocator"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/judge"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/store"
)

// Server is one instance of a ladder. All its state is in the database, so it may be killed at any moment.
type Server struct {
	cfg      Config
	log      *slog.Logger
	now      func() time.Time
	instance string
	modes    *modes.File
	games    map[string]judge.Game // by mode
	clusters []*allocator.Cluster
	db       *store.Store

	routes    *http.ServeMux
	api       huma.API
	limits    limits
	passwords *identity.Passwords
	metrics   *metrics

	// Each bounds one kind of work that runs at once.
	uploads, downloads  *transfers
	judges, allocations chan struct{}
	unjudged            chan struct{} // is nudged when a recording has come

	draining   context.Context
	drain      context.CancelFunc
	stop       context.CancelFunc
	work       sync.WaitGroup
	complained atomic.Int64 // when a failure was last logged
	closing    sync.Once
}

// New opens the database, brings its tables up to date, tries each mode's game, and begins to tend
// the queue. ctx covers only that; the caller must Close the Server.
func New(ctx context.Context, cfg Config) (*Server, error) {
	s, err := open(ctx, cfg, time.Now)
	if err != nil {
		return nil, err
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.work.Go(func() { s.keepTending(ctx) })
	s.work.Go(func() { s.keepJudging(ctx) })
	s.work.Go(func() { s.keepForgetting(ctx) })
	return s, nil
}

// open makes a server that does nothing by itself.
func open(ctx context.Context, cfg Config, now func() time.Time) (_ *Server, err error) {
	if cfg, err = cfg.complete(); err != nil {
		return nil, err
	}
	s := &Server{
		cfg: cfg, log: cfg.Logger, now: now, instance: identity.NewID(), stop: func() {},
		limits: newLimits(cfg.RateScale), passwords: identity.NewPasswords(), unjudged: make(chan struct{}, 1),
		uploads: newTransfers(maxTransfers), downloads: newTransfers(2),
		judges: make(chan struct{}, maxJudges()), allocations: make(chan struct{}, maxAllocations),
	}
	if err := s.readModes(); err != nil {
		return nil, fmt.Errorf("the modes: %w", err)
	}
	if s.db, err = store.Open(ctx, cfg.Database); err != nil {
		return nil, err
	}
	s.metrics, s.db.OnEnd = newMetrics(s.db), s.noteEnd
	if s.cfg.Keys, err = completeKeys(ctx, s.db, cfg.Keys); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.draining, s.drain = context.WithCancel(context.Background())
	s.route()
	return s, nil
}

func (s *Server) readModes() (err error) {
	if s.modes, err = modes.Parse(s.cfg.Modes, s.cfg.Folder); err != nil {
		return err
	}
	for _, settings := range s.modes.Allocators {
		cluster, err := allocator.New(settings)
		if err != nil {
			return fmt.Errorf("the allocator %s: %w", settings.URL, err)
		}
		s.clusters = append(s.clusters, cluster)
	}
	s.games = map[string]judge.Game{}
	for _, name := range modes.Names(s.modes.Modes) {
		mode := s.modes.Modes[name]
		if !mode.Ranked || mode.Host != ladder.OnRelay {
			continue
		}
		game := judge.Game{Wasm: wasmhost.Defaults(), New: s.cfg.NewGame}
		if game.Wasm.Module = mode.Wasm; mode.Wasm == "" && game.New == nil {
			return fmt.Errorf(`the mode %q is ranked on a relay, and so needs its game, such as wasm = "game.wasm"`, name)
		}
		if err := game.Try(mode.Rules); err != nil {
			return fmt.Errorf("the mode %q: %w", name, err)
		}
		s.games[name] = game
	}
	return nil
}

// Keys returns those that the Server uses.
func (s *Server) Keys() Keys { return s.cfg.Keys }

// Drain fails /readyz, and answers every request that waits for news. Call it before shutting the HTTP server down.
func (s *Server) Drain() { s.drain() }

// Close drains, stops the Server's own work, and closes the database. It may be called again.
func (s *Server) Close() (err error) {
	s.closing.Do(func() {
		s.drain()
		s.stop()
		s.work.Wait()
		for _, cluster := range s.clusters {
			cluster.Close()
		}
		err = s.db.Close()
	})
	return err
}

// complain logs a failure, but only one a second, since a database that is down fails everything.
func (s *Server) complain(what string, err error) {
	if err == nil {
		return
	}
	s.metrics.failures.Inc()
	if second := time.Now().Unix(); s.complained.Swap(second) != second {
		s.log.Error(what+" failed", "error", err)
	}
}
