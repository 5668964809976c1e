package server

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

func TestWhenAMatchFailsItsPlayersQueueAgain(t *testing.T) {
	onBoth(t, "[modes.ranked]; seats = 2; ranked = true; host = 'server'; max_length = '1m'; accept = '5m'", func(t *testing.T, w *world) {
		ada, bo := w.player("Ada").queue("ranked"), w.player("Bo").queue("ranked")
		for cause, fail := range map[string]func(server *box, match string){
			"the server was lost":       func(b *box, _ string) { b.silent = true; w.pass(20 * time.Second) },
			"nobody came":               func(*box, string) { w.pass(64 * time.Second) },
			"the server lost the match": func(b *box, _ string) { w.pass(16 * time.Second); b.orders = nil; b.beat() },
			"greatest length":           func(b *box, _ string) { b.present = []string{ada.Player.ID}; w.pass(364 * time.Second) },
			"out of memory": func(b *box, match string) {
				b.report(match, poolwire.Report{Failure: "out of memory", Absent: []tandem.Player{0, 1}}).ok()
			},
		} {
			server := w.server()
			match := w.start(ada, bo)[0].Match
			fail(server, match)
			assert.Contains(t, []int{401, 409}, server.report(match, poolwire.Report{Ranks: []int{0, 1}}).Code, "a late result")
			void := read[ladder.Match](w.ask("", "GET /matches/"+match, nil))
			assert.True(t, !void.Rated && !void.Ended.IsZero(), cause)
			assert.Contains(t, void.Verdict, cause)
			w.pass(0)
			ada.is(ladder.Proposed, "")
			assert.Zero(t, ada.standing())
			w.ask(server.Token, "DELETE /servers/me", nil)
			server.silent = true
		}

		server := w.server()
		seats := w.start(ada, bo)
		server.report(seats[0].Match, poolwire.Report{Failure: "not all came", Absent: []tandem.Player{seats[1].Player}}).ok()
		ada.is(ladder.Waiting, "not all came")
		bo.is(ladder.Ended, "did not come")
		bo.ask("POST /matchmaking/queue/join", object{"mode": "ranked"}).refused(429, "try again in 2m0s")
	})
}

func TestAMatchWaitsOnlySoLongForAServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	ada, bo := w.player("Ada").queue("ranked"), w.player("Bo").queue("ranked")
	for _, patience := range []time.Duration{120 * time.Second, 20 * time.Second} {
		w.pass(0)
		match := ada.status().Proposal.Match
		ada.accept().ok()
		bo.accept().ok()
		w.pass(0)
		for range patience / (4 * time.Second) {
			ada.is(ladder.Placing, "")
			w.pass(4 * time.Second)
		}
		assert.NotEqual(t, match, ada.is(ladder.Proposed, "").Proposal.Match)
		w.server().unready = true
	}
}

func TestAnOutageOfTheLadderCostsNobodyAnything(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		server, ada, bo := w.server(), w.player("Ada").queue("ranked"), w.player("Bo").queue("ranked")
		match := w.start(ada, bo)[0].Match
		cy, di, ed := w.player("Cy").queue("ranked"), w.player("Di").queue("ranked"), w.player("Ed").queue("casual")
		w.pass(0)
		w.skip(10 * time.Minute)
		for range 3 {
			require.NoError(t, w.tend(t.Context()))
			w.skip(4 * time.Second)
		}
		proposal := cy.status().Proposal
		assert.EqualValues(t, 3000, proposal.MillisLeft)
		stored, err := w.db.Match(t.Context(), proposal.Match)
		require.NoError(t, err)
		assert.True(t, stored.Due().After(w.now()), "or each sweep would read it again, in place of others")
		cy.accept().ok()
		di.accept().ok()
		assert.NotEqual(t, ladder.Ended, ed.status().State)
		server.report(match, poolwire.Report{Ranks: []int{0, 1}}).ok()
		assert.Equal(t, 1, ada.standing().Matches)
	})
}
