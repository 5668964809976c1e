package server

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/agonestest"
	"github.com/tandem/tandem/internal/testkit/pgtest"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/transport"
)

func TestARegistrationIsChecked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	for cause, r := range map[string]poolwire.Registration{
		"name its game": {Kind: "server", Address: "a:1"}, "players can reach": {Kind: "server", Game: "g", Address: "0.0.0.0:7777"},
		"not a HOST:PORT": {Kind: "server", Game: "g", Address: "a"}, "no region": {Kind: "server", Game: "g", Address: "a:1", Region: "eu"},
		"not printable": {Kind: "server", Game: "\x1b", Address: "a:1"}, "none of the ladder's modes": {Kind: "relay", Address: "ws://a"},
		"transport's key": {Kind: "server", Game: "g", Address: "a:1", Key: "x"}, "body.kind": {Kind: "mesh", Address: "a:1"},
	} {
		w.ask(w.Keys().Server, "POST /servers/register", r).refused(422, cause)
	}
	key := transport.NewKey()
	w.box(poolwire.Registration{Kind: "server", Game: "g", Address: "a:1", Key: string(key)})
	forClients, _ := key.ForClients()
	assert.EqualValues(t, forClients, w.start(w.player("Ada").queue("ranked"), w.player("Bo").queue("ranked"))[0].Key)
}

func TestAServerGetsMatchesUpToItsCapacityUntilItDrains(t *testing.T) {
	onBoth(t, "[modes.solo]; seats = 1; host = 'server'; game = 'g'; version = '2'; [modes.other]; seats = 1; host = 'server'", func(t *testing.T, w *world) {
		old := w.box(poolwire.Registration{Kind: "server", Game: "g", Version: "1", Address: "a:1"})
		fit := poolwire.Registration{Kind: "server", Game: "g", Version: "2", Address: "a:1", Capacity: 2}
		w.ask(w.Keys().Server, "POST /servers/register", fit).ok() // whose answer was lost
		server := w.box(fit)
		w.start(w.player("Ada").queue("solo"), w.player("Bo").queue("solo"))
		cy := w.player("Cy").queue("solo")
		w.pass(0)
		cy.accept().ok()
		w.pass(0)
		assert.Len(t, server.beat().Matches, 2)
		place := func() bool { // as an instance would that has read the pool earlier
			waiting, err := w.db.Placing(t.Context(), "solo", 1)
			require.NoError(t, err)
			placed, err := w.db.Place(t.Context(), waiting[0].ID, server.ID, "", w.now())
			require.NoError(t, err)
			return placed
		}
		assert.False(t, place())
		old.report(server.orders[0].ID, poolwire.Report{Ranks: []int{0}}).refused(404, "no such match")

		w.ask(w.Keys().Operator, "POST /operator/servers/"+server.ID+"/drain", nil).ok()
		server.report(server.orders[0].ID, poolwire.Report{Ranks: []int{0}}).ok()
		w.pass(0)
		orders := server.beat()
		assert.True(t, orders.Draining && len(orders.Matches) == 1)
		assert.False(t, place())
		cy.is(ladder.Placing, "")
		assert.Empty(t, old.beat().Matches)
		assert.Contains(t, read[[]poolMember](w.ask(w.Keys().Operator, "GET /operator/servers", nil)),
			poolMember{ID: server.ID, Kind: "server", Game: "g", Version: "2", Address: "a:1", Capacity: 2, Matches: 1, Draining: true, Seen: w.now().UTC()})
	})
}

func TestAcceptsAndReportsThatComeAtOnceEachCountOnce(t *testing.T) {
	onBoth(t, "[modes.all]; seats = 8; ranked = true; host = 'server'", func(t *testing.T, w *world) {
		server, atOnce := w.server(), func(do func(*visitor) reply) {
			var all sync.WaitGroup
			for _, p := range w.players {
				all.Go(func() { assert.Less(t, do(p).Code, 300) })
			}
			all.Wait()
		}
		for i := range 8 {
			w.player(fmt.Sprint(i)).queue("all")
		}
		w.pass(0)
		atOnce((*visitor).accept)
		w.players[0].is(ladder.Placing, "")
		match := w.start(w.players...)[0].Match
		atOnce(func(*visitor) reply {
			w.skip(time.Millisecond)
			return server.report(match, poolwire.Report{Ranks: make([]int, 8)})
		})
		for _, p := range w.players {
			assert.Equal(t, 1, p.standing().Draws)
		}
	})
}

func TestAServerThatFailsComesLastAndRests(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		broken := w.box(poolwire.Registration{Kind: "server", Game: "g", Address: "broken:1", Capacity: 50})
		ada, bo := w.player("Ada").queue("ranked"), w.player("Bo").queue("ranked")
		for range 2 {
			broken.report(w.start(ada, bo)[0].Match, poolwire.Report{Failure: "nobody came", Absent: []tandem.Player{0, 1}}).ok()
		}
		w.pass(0)
		ada.accept().ok()
		bo.accept().ok()
		w.pass(3 * time.Second)
		assert.Empty(t, broken.beat().Matches)

		w.skip(time.Second)
		w.server()
		assert.Equal(t, "127.0.0.1:7777", w.start(ada, bo)[0].Address)
		last := w.start(w.player("Cy").queue("ranked"), w.player("Di").queue("ranked"))[0]
		broken.report(last.Match, poolwire.Report{Ranks: []int{0, 1}}).ok()
		for _, member := range read[[]poolMember](w.ask(w.Keys().Operator, "GET /operator/servers", nil)) {
			assert.Zero(t, member.Failures)
		}
	})
}

func TestAFleetGivesAServerAndASecondIsTurnedAway(t *testing.T) {
	t.Parallel()
	allocator := agonestest.NewAllocator(t)
	w := newWorld(t, Config{Modes: append(lines("[modes.solo]; seats = 1; host = 'server'; fleet = 'arena'; "), allocator.Settings...)})
	ada := w.player("Ada").queue("solo")
	w.pass(0)
	match := ada.status().Proposal.Match
	ada.accept().ok()
	for _, c := range []struct {
		after    time.Duration
		requests int
	}{{0, 1}, {time.Second, 1}, {time.Second, 2}} {
		w.skip(c.after)
		w.pass(0)
		w.work.Wait()
		assert.Equal(t, c.requests, allocator.Requests(), "an empty fleet is asked again after 2 s")
	}
	woken := poolwire.Registration{Kind: "server", Game: "g", Address: "a:1", Match: match}
	first, second := w.box(woken), w.box(woken)
	assert.Equal(t, poolwire.Orders{Draining: true, Matches: []poolwire.Order{}}, second.beat())
	assert.Equal(t, poolwire.Orders{Draining: true, Matches: []poolwire.Order{{ID: match}}}, first.beat())
	ada.is(ladder.Playing, "")
}

type secondWins struct{ tandem.Game }

func (g secondWins) Unwrap() tandem.Stepper { return g.Game }
func (secondWins) Ranks() []int             { return []int{1, 0} }

const relayMode = "[modes.ranked]; seats = 2; ranked = true; host = 'relay'; game = 'ending'; version = '1'; rate = 6"

func TestARelaysRecordingIsJudgedOnce(t *testing.T) {
	t.Parallel()
	pgtest.Each(t, func(t *testing.T, database string) {
		broken := false
		w := newWorld(t, Config{Database: database, Modes: lines(relayMode), NewGame: func(m tandem.Match) (tandem.Game, error) {
			if broken {
				return nil, os.ErrNotExist
			}
			game, err := replaytest.NewEnding(m)
			return secondWins{game}, err
		}})
		relay := w.box(poolwire.Registration{Kind: "relay", Address: "ws://a"})
		ada, bo := w.player("Ada").queue("ranked"), w.player("Bo").queue("ranked")
		upload := func(match string, recording []byte) reply {
			return w.ask(relay.Token, "PUT /servers/matches/"+match+"/recording", recording)
		}
		judge := func() {
			require.NoError(t, w.judgeSome(t.Context()))
			w.work.Wait()
		}
		whole, _ := replaytest.Relayed{To: replaytest.OverFrames, Edit: replaytest.LiesFrom(50)}.Record()
		partial, _ := replaytest.Relayed{To: replaytest.OverFrames, Partial: true}.Record()

		match := w.start(ada, bo)[0].Match
		relay.report(match, poolwire.Report{Ranks: []int{0, 1}}).refused(422, "a relay knows no result")
		upload(match, []byte("I won")).refused(422, "not a replay")
		upload(match, partial).ok()
		judge()
		ada.is(ladder.Waiting, "partial")

		match = w.start(ada, bo)[0].Match
		w.ask(relay.Token, "PUT /servers/matches/"+match+"/recording?fault=it+froze&fault_frame=9", whole).ok()
		judge()
		ada.is(ladder.Waiting, "it froze")

		broken, match = true, w.start(ada, bo)[0].Match
		upload(match, whole).ok()
		for range maxFailedRuns {
			ada.is(ladder.Judging, "")
			judge()
			w.skip(judgeLease)
		}
		ada.is(ladder.Waiting, "could not run the game")

		broken, match = false, w.start(ada, bo)[0].Match
		upload(match, whole).ok()
		w.ask(relay.Token, "DELETE /servers/me", nil).ok()
		relay.silent = true
		taken, err := w.db.Match(t.Context(), match)
		require.NoError(t, err)
		require.NoError(t, w.attempt(t.Context(), taken, true, judgeLease)) // by an instance that then dies
		judge()
		w.pass(judgeLease)
		ada.is(ladder.Judging, "")
		judge()
		result := ada.is(ladder.Ended, "re-simulated").Result
		w.skip(time.Second)
		require.NoError(t, w.judge(t.Context(), taken), "or that only seemed to")
		assert.Equal(t, result, ada.status().Result)
		assert.Equal(t, []any{-162, false, 162, true}, []any{result.Players[0].Change, result.Players[0].Desynced, result.Players[1].Change, result.Players[1].Desynced})
		assert.Equal(t, 1, ada.standing().Matches)

		assert.Equal(t, whole, w.ask("", "GET /matches/"+match+"/replay", nil).Body.Bytes())
		assert.Contains(t, w.ask("", "GET /web/matches/"+match+"/report", nil).Body.String(), "The ladder re-simulated")
		require.NoError(t, w.db.Forget(t.Context(), w.now().Add(time.Hour), 2*time.Hour))
		assert.True(t, read[ladder.Match](w.ask("", "GET /matches/"+match, nil)).Replay)
		require.NoError(t, w.db.Forget(t.Context(), w.now().Add(time.Hour), time.Minute))
		assert.False(t, read[ladder.Match](w.ask("", "GET /matches/"+match, nil)).Replay)
		w.ask("", "GET /matches/"+match+"/replay", nil).refused(404, "no such recording")
	})
}

func TestAModesGameIsTriedAtTheStart(t *testing.T) {
	t.Parallel()
	for cause, cfg := range map[string]Config{
		"needs its game":      {Modes: lines(relayMode)},
		"no tandem.Ranker":    {Modes: lines(relayMode), NewGame: replaytest.NewEnding},
		"is not WebAssembly":  {Modes: lines(relayMode + "; wasm = 'pool_test.go'")},
		"at least 24":         {Keys: Keys{Operator: "admin"}},
		"the publisher's key": {Steam: Steam{AppID: 480}},
	} {
		cfg.Database = filepath.Join(t.TempDir(), "ladder.db")
		_, err := New(t.Context(), cfg)
		assert.ErrorContains(t, err, cause)
		assert.NoFileExists(t, cfg.Database)
	}
}
