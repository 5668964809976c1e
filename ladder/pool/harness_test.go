//go:build !js

package pool

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"flag"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/host"
	"github.com/tandem/tandem/internal/testkit/pace"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/ladder"
	service "github.com/tandem/tandem/ladder/server"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/signal"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
)

const patience, poll = 90 * time.Second, 5 * time.Millisecond

func TestMain(m *testing.M) {
	maxTape = 1 << 20
	if flag.Parse(); !testing.Short() { // which the race detector's run is, and has no time to spare
		pace.Overlap(10)
	}
	m.Run()
}

// game is won by the first seat. It has no end unless its setup is "short".
type game struct {
	*rig.Game
	seats int
}

func (g game) Ranks() []int {
	ranks := make([]int, g.seats)
	for seat := range ranks {
		ranks[seat] = seat
	}
	return ranks
}

func newGame(m tandem.Match) (tandem.Game, error) {
	g := game{new(rig.Game), len(m.Seats)}
	if string(m.Setup) == "short" {
		g.OverAfter = 30
	}
	return g, nil
}

// world is a real ladder on loopback, whose one mode is "m".
type world struct {
	*testing.T
	*service.Server
	url     string
	down    atomic.Bool
	arrival time.Duration // for members that start later; 0 is the usual
}

func newWorld(t *testing.T, mode string) *world {
	w := &world{T: t}
	var err error
	w.Server, err = service.New(t.Context(), service.Config{
		Database: filepath.Join(t.TempDir(), "ladder.db"), NewGame: newGame, Modes: []byte("[modes.m]\n" + strings.ReplaceAll(mode, "; ", "\n")),
	})
	require.NoError(t, err)
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if w.down.Load() {
			panic(http.ErrAbortHandler)
		}
		w.ServeHTTP(out, r)
	}))
	w.url = site.URL
	t.Cleanup(func() { w.Drain(); site.Close(); assert.NoError(t, w.Close()) })
	return w
}

// task is a goroutine that ends with its test at the latest.
type task struct {
	t    *testing.T
	stop context.CancelFunc
	done chan struct{}
	err  error
}

func (w *world) start(run func(context.Context) error) *task {
	ctx, stop := context.WithCancel(w.Context())
	k := &task{t: w.T, stop: stop, done: make(chan struct{})}
	go func() {
		defer close(k.done)
		k.err = run(ctx)
	}()
	w.Cleanup(func() { <-k.done })
	return k
}

func (k *task) wait() error {
	k.t.Helper()
	select {
	case <-k.done:
	case <-time.After(patience):
		require.FailNow(k.t, "it did not end")
	}
	return k.err
}

func (w *world) config() Config {
	return Config{Ladder: w.url, Key: w.Keys().Server, Logger: slog.New(slog.NewTextHandler(w.Output(), nil)), arrival: w.arrival}
}

func hosting() host.Config {
	return host.Config{New: newGame, Listen: "0", Server: authority.ServerConfig{Match: tandem.Match{Game: "g", Version: "1", Rate: 60}}}
}

func (w *world) server(game host.Config) *task {
	return w.start(func(ctx context.Context) error { return Serve(ctx, w.config(), game) })
}

func (w *world) relay(checksTokens bool) *task {
	var cfg signal.Config
	if checksTokens {
		cfg.TokenKey = w.Keys().Signing.Public().(ed25519.PublicKey)
	}
	rooms, err := signal.New(cfg)
	require.NoError(w, err)
	site := httptest.NewServer(rooms)
	w.Cleanup(func() { _ = rooms.Close(); site.Close() })
	return w.start(func(ctx context.Context) error {
		return Relay(ctx, w.config(), RelayConfig{Signal: site.URL, Matches: 2})
	})
}

type player struct {
	*ladder.Client
	*ladder.Search
	w       *world
	seat    *ladder.Seat
	lax     bool // it forgets the conduct
	loading bool // it never finishes that

	frame atomic.Int64
	// each runs on a session's goroutine, before its Update.
	each func(session)
}

func (w *world) player() *player {
	client, err := ladder.New(ladder.Config{Server: w.url})
	require.NoError(w, err)
	_, err = client.LoginDevice(w.Context(), rand.Text())
	require.NoError(w, err)
	p := &player{Client: client, Search: client.Search(ladder.Request{Mode: "m"}), w: w}
	w.Cleanup(p.Close)
	return p
}

func (p *player) await(what string, done func(ladder.Ticket) bool) ladder.Ticket {
	p.w.Helper()
	for began := time.Now(); ; time.Sleep(poll) {
		ticket, err := p.Poll()
		require.NoError(p.w, err)
		if done(ticket) {
			return ticket
		}
		require.Less(p.w, time.Since(began), patience, "waiting for %s: %+v", what, ticket)
	}
}

func (p *player) result() *ladder.Match {
	p.w.Helper()
	return p.await("the end", func(t ladder.Ticket) bool { return t.State == ladder.Ended }).Result
}

// seat has players accept, and returns the first two by their seats.
func (w *world) seat(players ...*player) (first, second *player) {
	w.Helper()
	for _, p := range players {
		p.seat = p.await("a seat", func(t ladder.Ticket) bool {
			for _, each := range players {
				each.Accept()
			}
			return t.Seat != nil && (p.seat == nil || t.Seat.Match != p.seat.Match)
		}).Seat
		if p.seat.Player == 0 {
			first = p
		} else {
			second = p
		}
	}
	return first, second
}

// verdict waits for the end of the player's match, which may be void.
func (p *player) verdict() (m ladder.Match) {
	p.w.Helper()
	p.await("the match's end", func(t ladder.Ticket) bool { return t.Seat == nil && t.State != ladder.Judging })
	m, err := p.Match(p.w.Context(), p.seat.Match)
	require.NoError(p.w, err)
	return m
}

type session interface {
	Update(time.Time) error
	Frame() tandem.Frame
	Submit(tandem.Player, []byte) error
	Close() error
}

// play enters the player's match, and quits when it is stopped.
func (p *player) play() *task {
	seat := *p.seat
	return p.w.start(func(ctx context.Context) error {
		s, hangUp, err := connect(ctx, seat, p.lax, p.loading)
		if err != nil {
			return err
		}
		defer func() { _ = hangUp() }()
		defer s.Close()
		for ; err == nil && ctx.Err() == nil; time.Sleep(poll) {
			if p.each != nil {
				p.each(s)
			}
			err = s.Update(time.Now())
			p.frame.Store(int64(s.Frame()))
		}
		if errors.Is(err, tandem.ErrEnded) {
			return nil
		}
		return err
	})
}

func (p *player) plays() {
	p.w.Helper()
	require.Eventually(p.w, func() bool { return p.frame.Load() > 20 }, patience, poll)
}

func connect(ctx context.Context, seat ladder.Seat, lax, loading bool) (s session, hangUp func() error, err error) {
	if seat.Host == ladder.OnServer {
		conn, err := multi.Dial(ctx, seat.Address, transport.ClientConfig{Key: transport.Key(seat.Key)})
		if err != nil {
			return nil, nil, err
		}
		s, err = authority.NewClient(newGame, authority.ClientConfig{Match: tandem.Match{Game: seat.Game, Version: seat.Version}, Transport: conn, Ticket: seat.Ticket, Loaded: func() bool { return !loading }})
		return s, conn.Close, err
	}
	conn, err := p2p.Join(ctx, p2p.Config{
		Server: seat.Address, Room: seat.Room, Token: seat.Ticket, Relayed: seat.Host == ladder.OnRelay,
		Game: seat.Game, Version: seat.Version, Rate: seat.Rate, Players: seat.Seats, StartWith: seat.StartWith, Setup: seat.Setup,
	})
	if err != nil {
		return nil, nil, err
	}
	cfg := rollback.Config{Match: conn.Match(), Transport: conn, Options: conn.Options()}
	if !lax {
		cfg.Conduct = ladder.Conduct()
	}
	g, _ := newGame(cfg.Match)
	s, err = rollback.New(g, cfg)
	return s, conn.Close, err
}
