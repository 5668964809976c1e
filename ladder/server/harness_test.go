package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/pgtest"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/problem"
)

const patience, poll = 20 * time.Second, 10 * time.Millisecond

func TestMain(m *testing.M) { pgtest.Main(m) }

// world is a ladder in virtual time, which moves only when the test says.
type world struct {
	*Server
	t       *testing.T
	clock   *atomic.Int64
	from    string // the address of all requests
	players []*visitor
	pool    []*box
}

func newWorld(t *testing.T, cfg Config) *world {
	if cfg.Database == "" {
		cfg.Database = filepath.Join(t.TempDir(), "ladder.db")
	}
	w := &world{t: t, clock: new(atomic.Int64), from: "192.0.2.1"}
	w.clock.Store(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC).UnixNano())
	var err error
	w.Server, err = open(t.Context(), cfg, func() time.Time { return time.Unix(0, w.clock.Load()) })
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	return w
}

// onBoth runs a test on each kind of database. In modes, "; " ends a line.
func onBoth(t *testing.T, modes string, test func(*testing.T, *world)) {
	t.Parallel()
	pgtest.Each(t, func(t *testing.T, database string) {
		cfg := Config{Database: database}
		if modes != "" {
			cfg.Modes = lines(modes)
		}
		test(t, newWorld(t, cfg))
	})
}

func lines(text string) []byte { return []byte(strings.ReplaceAll(text, "; ", "\n")) }

func (w *world) skip(d time.Duration) { w.clock.Add(int64(d)) }

// pass lets time go by in steps, in which those who are not silent are heard from.
func (w *world) pass(d time.Duration) {
	w.t.Helper()
	for step := time.Duration(0); ; d -= step {
		w.skip(step)
		for _, b := range w.pool {
			if !b.silent {
				b.beat()
			}
		}
		for _, p := range w.players {
			if !p.silent && p.ticket != "" {
				p.status()
			}
		}
		require.NoError(w.t, w.tend(w.t.Context()))
		if step = min(d, 4*time.Second); step == 0 {
			return
		}
	}
}

type reply struct {
	*httptest.ResponseRecorder
	t *testing.T
}

func (w *world) ask(token, route string, body any) reply {
	method, path, _ := strings.Cut(route, " ")
	content, raw := body.([]byte)
	if !raw && body != nil {
		content, _ = json.Marshal(body)
	}
	request := httptest.NewRequestWithContext(w.t.Context(), method, path, bytes.NewReader(content))
	if request.RemoteAddr = w.from + ":1"; token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	r := reply{httptest.NewRecorder(), w.t}
	w.ServeHTTP(r, request)
	return r
}

func (r reply) ok() {
	r.t.Helper()
	require.Less(r.t, r.Code, http.StatusMultipleChoices, "%s", r.Body)
}

func (r reply) refused(status int, cause string) {
	r.t.Helper()
	refusal := problem.Parse(r.Code, r.Body.Bytes())
	assert.Equal(r.t, status, r.Code, "%s", r.Body)
	assert.Contains(r.t, refusal.Code+": "+refusal.Detail, cause)
}

func read[T any](r reply) (value T) {
	r.t.Helper()
	r.ok()
	require.NoError(r.t, json.Unmarshal(r.Body.Bytes(), &value))
	return value
}

type object = map[string]any

// visitor is a player.
type visitor struct {
	ladder.Session
	w      *world
	ticket string
	silent bool
}

func (w *world) player(name string) *visitor {
	w.t.Helper()
	p := &visitor{w: w, Session: read[ladder.Session](w.ask("", "POST /accounts/device", object{"key": fmt.Sprintf("%32s.", name)[1:] + strings.Repeat("k", 22)}))}
	p.Player = read[ladder.Player](p.ask("PUT /accounts/me/name", object{"name": name}))
	w.players = append(w.players, p)
	return p
}

func (p *visitor) ask(route string, body any) reply { return p.w.ask(p.Token, route, body) }

func (p *visitor) join(request ladder.Request) *visitor {
	p.w.t.Helper()
	p.ticket = read[ladder.Ticket](p.ask("POST /matchmaking/queue/join", request)).ID
	return p
}

func (p *visitor) queue(mode string) *visitor {
	p.w.t.Helper()
	return p.join(ladder.Request{Mode: mode})
}

func (p *visitor) status() ladder.Ticket {
	p.w.t.Helper()
	return read[ladder.Ticket](p.ask("GET /matchmaking/queue/status/"+p.ticket, nil))
}

func (p *visitor) accept() reply { return p.ask("POST /matchmaking/queue/accept/"+p.ticket, nil) }
func (p *visitor) leave() reply  { return p.ask("POST /matchmaking/queue/leave/"+p.ticket, nil) }

func (p *visitor) is(state ladder.State, reason string) ladder.Ticket {
	p.w.t.Helper()
	ticket := p.status()
	require.Equal(p.w.t, state, ticket.State, "%s: %s", p.Player.Name, ticket.Reason)
	assert.Contains(p.w.t, ticket.Reason, reason)
	return ticket
}

func (p *visitor) standing() ladder.Standing {
	p.w.t.Helper()
	return append(read[ladder.Profile](p.w.ask("", "GET /players/"+p.Player.ID, nil)).Standings, ladder.Standing{})[0]
}

// box is a server of the pool, which is ready for a match from its next heartbeat on.
type box struct {
	poolwire.Membership
	w               *world
	orders          []poolwire.Order
	rosters         map[string]poolwire.Roster
	present         []string
	silent, unready bool
}

func (w *world) box(r poolwire.Registration) *box {
	w.t.Helper()
	b := &box{w: w, Membership: read[poolwire.Membership](w.ask(w.Keys().Server, "POST /servers/register", r)), rosters: map[string]poolwire.Roster{}}
	w.pool = append(w.pool, b)
	b.beat()
	return b
}

func (w *world) server() *box {
	w.t.Helper()
	return w.box(poolwire.Registration{Kind: ladder.OnServer, Game: "g", Address: "127.0.0.1:7777"})
}

func (b *box) beat() poolwire.Orders {
	b.w.t.Helper()
	beat := poolwire.Heartbeat{}
	for _, order := range b.orders {
		beat.Matches = append(beat.Matches, poolwire.Running{ID: order.ID, Ready: !b.unready, Present: b.present})
	}
	orders := read[poolwire.Orders](b.w.ask(b.Token, "POST /servers/heartbeat", beat))
	for _, order := range orders.Matches {
		if order.Roster != "" {
			roster, err := order.Open(b.w.publicKeys(), b.ID)
			require.NoError(b.w.t, err)
			b.rosters[order.ID] = roster
		}
	}
	b.orders = orders.Matches
	return orders
}

func (b *box) report(match string, report poolwire.Report) reply {
	return b.w.ask(b.Token, "POST /servers/matches/"+match+"/result", report)
}

// start takes players who wait to their seats, and returns those.
func (w *world) start(players ...*visitor) (seats []*ladder.Seat) {
	w.t.Helper()
	w.pass(0)
	for _, p := range players {
		p.accept().ok()
	}
	for range 3 {
		w.pass(0)
	}
	for _, p := range players {
		seats = append(seats, p.is(ladder.Playing, "").Seat)
	}
	return seats
}

// beats plays a whole match of the mode "ranked".
func (p *visitor) beats(loser *visitor, on *box) (match string) {
	p.w.t.Helper()
	p.queue("ranked")
	loser.queue("ranked")
	for p.w.pass(0); p.status().State == ladder.Waiting; {
		p.w.pass(4 * time.Second)
	}
	seat, ranks := p.w.start(p, loser)[0], []int{1, 1}
	ranks[seat.Player] = 0
	on.report(seat.Match, poolwire.Report{Ranks: ranks}).ok()
	p.ticket, loser.ticket = "", ""
	p.w.skip(time.Second)
	return seat.Match
}
