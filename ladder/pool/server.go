//go:build !js

package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/host"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/transport"
)

// Main is a pooled server's main function. It reads the flags of [Config.Flags] and of package
// host, and calls [Serve]. The first SIGINT or SIGTERM drains, and a second kills the process.
func Main(game host.Config) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	signal.Ignore(syscall.SIGPIPE) // a match outlives whatever reads its log
	var cfg Config
	flags := pflag.NewFlagSet(os.Args[0], pflag.ExitOnError)
	flags.SortFlags, game.Drain = false, cmp.Or(game.Drain, DefaultDrain)
	settle, settleHost := cfg.Flags(flags), game.Flags(flags)
	err := cmp.Or(flags.Parse(os.Args[1:]), settle(), settleHost(os.Stderr))
	if err == nil && flags.NArg() > 0 {
		err = errors.New("only flags are taken; see --help")
	}
	if err == nil {
		err = Serve(ctx, cfg, game)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// Serve runs a game server for a ladder, one match at a time. The end of ctx begins a drain of up to
// game.Drain, and Serve returns nil after that or an operator's. It waits for a ladder that is not there.
//
// The ladder sets each match's seats, seed, tickets and bots, and its rate and setup if the mode has
// them. Without a Key, one is drawn. Under Agones it plays one match, and returns when ctx ends.
func Serve(ctx context.Context, cfg Config, game host.Config) error {
	cfg.Logger = cmp.Or(cfg.Logger, game.Logger)
	m, err := newMember(cfg)
	if err != nil {
		return err
	}
	game.OnDemand, game.Key, game.Server.Match.Seats = true, cmp.Or(game.Key, transport.NewKey()), []tandem.PeerID{tandem.NoPeer}
	key, err := game.Key.ForClients()
	if err != nil {
		return err
	}
	h, err := host.Listen(game)
	if err != nil {
		return err
	}
	draining, drain := context.WithCancel(ctx)
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	ran := make(chan error)
	go func() {
		err := h.Run(running)
		drain()
		ran <- err
	}()
	defer context.AfterFunc(ctx, h.Drain)()

	r := &m.registration
	r.Kind, r.Game, r.Version, r.Key = ladder.OnServer, game.Server.Match.Game, game.Server.Match.Version, string(key)
	m.play = (&server{host: h, usual: game.Server, prepare: cfg.Prepare}).play
	if err = locate(draining, r, cfg, h, game.Agones); err == nil && draining.Err() == nil {
		err = m.serve(draining, game.Drain)
	}
	stop()
	if err = errors.Join(err, <-ran); game.Agones && err == nil {
		<-ctx.Done() // a container that exits may be started again
	}
	return err
}

// locate finds the addresses for players, which under Agones means waiting to be allocated.
func locate(ctx context.Context, r *poolwire.Registration, cfg Config, h *host.Host, agones bool) error {
	var allocation host.Allocation
	if agones {
		if allocation, _ = h.Allocation(ctx); ctx.Err() != nil {
			return nil
		}
		if r.Match = allocation.Annotations[poolwire.MatchAnnotation]; r.Match == "" {
			return fmt.Errorf("this server was not allocated by a ladder: it has no annotation %s", poolwire.MatchAnnotation)
		}
	}
	r.Address, r.WebAddress = cmp.Or(cfg.Address, allocation.Address, reachable(h.Addrs().Game)), cfg.WebAddress
	if web := reachable(h.Addrs().Web); web != "" && r.WebAddress == "" {
		r.WebAddress = "http://" + web + "/rtc"
	}
	if r.Address == "" {
		return errors.New("a server that listens on all addresses must say at which one players reach it (--public-address HOST:PORT)")
	}
	return nil
}

func reachable(listening net.Addr) string {
	if listening == nil {
		return ""
	}
	if ip, _, _ := net.SplitHostPort(listening.String()); net.ParseIP(ip).IsUnspecified() {
		return ""
	}
	return listening.String()
}

type server struct {
	host    *host.Host
	usual   authority.ServerConfig
	prepare func(Roster, *authority.ServerConfig)
	turn    sync.Mutex // a match that the ladder has given up may still be ending
}

func (s *server) play(ctx context.Context, j *job) outcome {
	s.turn.Lock()
	defer s.turn.Unlock()
	var recording tape
	settings, err := s.settings(j, &recording)
	w := watcher{job: j, interruptAfter: cmp.Or(settings.InterruptAfter, time.Second/2), silent: map[tandem.PeerID]time.Time{}}
	if err == nil {
		err = s.host.Play(ctx, host.Booking{Server: settings, AfterUpdate: w.afterUpdate})
	}
	switch {
	case w.report != nil && recording.full:
		return outcome{report: w.report}
	case w.report != nil:
		return outcome{report: w.report, recording: recording.data}
	case errors.Is(err, tandem.ErrTimeout):
		return j.unattended(w.present)
	case err != nil:
		return failed("the server failed").because(err)
	}
	return failed("the server was stopped during the match")
}

func (s *server) settings(j *job, recording *tape) (authority.ServerConfig, error) {
	settings, r := s.usual, &j.roster
	checker, err := ticket.NewChecker(r.Match, j.keys...)
	if err != nil {
		return settings, err
	}
	m := &settings.Match
	m.Seed, m.Rate, m.Seats = r.Seed, cmp.Or(r.Rate, m.Rate), slices.Repeat([]tandem.PeerID{tandem.NoPeer}, r.Seats)
	m.Setup = slices.Clone(m.Setup)
	if len(r.Setup) > 0 {
		m.Setup = r.Setup
	}
	phases := *cmp.Or(settings.Phases, new(authority.Phases))
	phases.Players, phases.MinPlayers, phases.Wait = len(r.Players), len(r.Players), j.arrival
	settings.Bots = 0
	if r.Bots {
		settings.Bots, phases.MinPlayers = r.Seats, 1
	}
	settings.Phases, settings.Tickets, settings.Record = &phases, checker.Check, recording
	if s.prepare != nil {
		s.prepare(Roster{Match: r.Match, Mode: r.Mode, Ranked: r.Ranked, Teams: r.Teams, Players: slices.Clone(r.Players)}, &settings)
	}
	if r.Ranked && settings.Turns != nil && settings.Turns.Limit == 0 {
		return settings, errors.New("ranked turns need a Limit, or a losing player could hold the match up")
	}
	return settings, nil
}
