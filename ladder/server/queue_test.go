package server

import (
	"crypto/ed25519"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/testkit/pgtest"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

func (w *world) publicKeys() []ed25519.PublicKey {
	return []ed25519.PublicKey{w.Keys().Signing.Public().(ed25519.PublicKey)}
}

func TestFromTheQueueToASeatAndARating(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		ada, bo := w.player("Ada").queue(" Ranked"), w.player("Bo")
		first := ada.ticket
		assert.Equal(t, first, ada.queue("ranked").ticket, "to join again is to find one's ticket")
		assert.Equal(t, first, read[ladder.Account](w.me(ada.Session)).Ticket)
		ada.ask("POST /matchmaking/queue/join", object{"mode": "casual"}).refused(409, first)
		ada.accept().refused(409, "no-proposal")
		bo.queue("ranked")
		w.pass(0)
		proposal := ada.is(ladder.Proposed, "").Proposal
		assert.Equal(t, &ladder.Proposal{Match: proposal.Match, Players: 2, MillisLeft: 15_000}, proposal)
		w.ask("", "GET /matches/"+proposal.Match, nil).refused(404, "no such match")
		ada.ask("POST /matchmaking/queue/accept/"+ada.ticket+"?match="+bo.Player.ID, nil).refused(409, "no-proposal")
		ada.accept().ok()
		ada.accept().ok()
		assert.Equal(t, 1, bo.status().Proposal.Accepted)
		bo.accept().ok()
		w.pass(30 * time.Second)
		ada.is(ladder.Placing, "")

		server := w.server()
		seat := w.start(ada, bo)[0]
		assert.Equal(t, "127.0.0.1:7777", seat.Address)
		assert.Equal(t, seat.Players, server.rosters[seat.Match].Players)
		checker, err := ticket.NewChecker(seat.Match, w.publicKeys()...)
		require.NoError(t, err)
		pass, err := checker.Check(seat.Ticket, w.now().Add(2*time.Hour))
		require.NoError(t, err)
		assert.Equal(t, authority.Pass{Identity: ada.Player.ID, Players: []tandem.Player{seat.Player}}, pass)
		ada.leave().refused(409, "in-a-match")

		server.present, ada.silent = []string{ada.Player.ID}, true
		w.pass(70 * time.Second)
		assert.Equal(t, seat, w.player("Ada").queue("ranked").is(ladder.Playing, "").Seat, "a restarted client finds its match")

		ranks := []int{1, 1}
		ranks[seat.Player] = 0
		server.report(seat.Match, poolwire.Report{Ranks: ranks[:1]}).refused(422, "each of the 2 seats")
		server.report(seat.Match, poolwire.Report{Left: []poolwire.Departure{{Seat: 2}}}).refused(422, "seats are 0 to 1")
		for _, report := range []poolwire.Report{{Ranks: ranks}, {Ranks: ranks}, {Ranks: []int{0, 0}}, {Failure: "late"}} {
			server.report(seat.Match, report).ok()
		}
		result := ada.is(ladder.Ended, "").Result
		assert.Equal(t, ladder.Entrant{Player: ada.Player, Seat: seat.Player, Team: int(seat.Player), Rating: 1500, Change: 162, Outcome: ladder.Win}, result.Players[seat.Player])
		assert.Equal(t, ladder.Standing{Mode: "ranked", Rank: 2, Rating: 1338, Deviation: 290.32, Volatility: 0.06, Matches: 1, Losses: 1, LastPlayed: result.Ended}, bo.standing())
		assert.Empty(t, server.beat().Matches)
		w.skip(400 * 24 * time.Hour)
		assert.EqualValues(t, 350, bo.standing().Deviation)
	})
}

func TestTheRestKeepTheirPlace(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		ada, bo := w.player("Ada").queue("ranked"), w.player("Bo")
		since := ada.status().Since
		for _, refuse := range []func(){func() { bo.leave().ok() }, func() { w.pass(16 * time.Second) }, func() { bo.accept().ok(); bo.leave().ok() }} {
			bo.queue("ranked")
			w.pass(time.Second)
			ada.accept().ok()
			refuse()
			assert.Nil(t, bo.is(ladder.Ended, "").Result)
			assert.Equal(t, since, ada.is(ladder.Waiting, "another player").Since)
			bo.accept().refused(409, "no-proposal")
			bo.leave().ok()
		}
		again := bo.ask("POST /matchmaking/queue/join", object{"mode": "ranked"})
		again.refused(429, "cooling-down")
		assert.Equal(t, "102", again.Header().Get("Retry-After"))
		w.pass(102 * time.Second)
		bo.queue("ranked").leave().ok()

		ada.silent = true
		w.pass(65 * time.Second)
		ada.is(ladder.Ended, "not heard from")
		w.skip(25 * time.Hour)
		require.NoError(t, w.db.Forget(t.Context(), w.now(), 0))
		w.player("Ada").ask("GET /matchmaking/queue/status/"+ada.ticket, nil).refused(404, "no such ticket")
	})
}

func TestACasualMatchStartsWithBotsAndTakesLatecomers(t *testing.T) {
	onBoth(t, "[modes.casual]; seats = 4; teams = 2; host = 'server'; bots_after = '20s'", func(t *testing.T, w *world) {
		server, ada := w.server(), w.player("Ada").queue("casual")
		w.pass(19 * time.Second)
		ada.is(ladder.Waiting, "")
		w.pass(time.Second)
		first := w.start(ada)[0]
		assert.True(t, server.rosters[first.Match].Bots)

		shy := w.player("Shy").queue("casual")
		w.pass(0)
		assert.Equal(t, first.Match, shy.is(ladder.Proposed, "").Proposal.Match)
		w.pass(16 * time.Second)
		shy.is(ladder.Ended, "not accepted")
		shy.queue("casual")
		w.pass(0)
		shy.is(ladder.Waiting, "") // it is not asked twice
		shy.leave().ok()
		late, seats := []*visitor{}, []tandem.Player{}
		for _, name := range []string{"Bo", "Cy", "Di"} {
			late = append(late, w.player(name).queue("casual"))
			seats = append(seats, w.start(late[len(late)-1])[0].Player)
		}
		assert.Equal(t, []tandem.Player{2, 1, 3}, seats, "each goes to the team with fewer people")

		server.present = []string{ada.Player.ID, late[0].Player.ID}
		w.pass(0)
		late[0].leave().ok()
		ed := w.player("Ed").queue("casual")
		w.pass(0)
		ed.is(ladder.Waiting, "") // the server still has Bo on that seat
		server.present = server.present[:1]
		late[0].queue("casual")
		assert.EqualValues(t, 2, w.start(ed)[0].Player)
		late[0].leave().ok()

		ada.silent, late[1].silent = true, true
		server.present = append(server.present, ed.Player.ID)
		w.pass(64 * time.Second)
		ada.is(ladder.Playing, "")
		late[1].is(ladder.Ended, "not heard from")
		server.report(first.Match, poolwire.Report{Ranks: []int{1, 1, 0, 0}, Left: []poolwire.Departure{{Seat: 1}}}).ok()
		result := ed.is(ladder.Ended, "").Result
		var outcomes []string
		for _, p := range result.Players {
			outcomes = append(outcomes, fmt.Sprint(p.Name, " ", p.Outcome, " ", p.Left))
		}
		assert.ElementsMatch(t, []string{"Ada loss false", "Cy loss true", "Bo loss true", "Ed win false", "Di loss true"}, outcomes)
		assert.Equal(t, ladder.Standing{Mode: "casual", Matches: 1, Wins: 1, LastPlayed: result.Ended}, ed.standing())
		w.ask("", "GET /leaderboards/casual", nil).refused(404, "casual")
	})
}

func TestAModeThatChangesStrandsNobody(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{Modes: lines("[modes.m]; seats = 2; host = 'mesh'; game = 'g'; version = '1'; rate = 60; signal = 'ws://a'; [modes.old]; seats = 2; host = 'server'")})
	old := ladder.Request{Mode: "m", Version: "1"}
	ada := w.player("Ada").join(old)
	seat := w.start(ada, w.player("Bo").join(old))[0]
	cy, di := w.player("Cy").join(old), w.player("Di").queue("old")
	w.modes.Modes["m"].Version = "2"
	delete(w.modes.Modes, "old")
	assert.Equal(t, seat, ada.join(old).status().Seat)
	ed := w.player("Ed").join(ladder.Request{Mode: "m", Version: "2"})
	w.pass(12 * time.Second)
	cy.is(ladder.Ended, `for version "2"`)
	di.is(ladder.Ended, "no such mode")
	ed.is(ladder.Waiting, "")
}

func TestAMeshIsCasualAndEndsWithItsLastTicket(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{Modes: lines("[modes.m]; seats = 2; host = 'mesh'; game = 'g'; version = '2'; rate = 60; signal = 'ws://127.0.0.1:1'")})
	w.player("Old").ask("POST /matchmaking/queue/join", object{"mode": "m", "version": "1"}).refused(409, "wrong-version")
	ada, bo := w.player("Ada").queue("m"), w.player("Bo").queue("m")
	seat := w.start(ada, bo)[0]
	assert.Equal(t, "ws://127.0.0.1:1", seat.Address)
	ada.leave().ok()
	bo.is(ladder.Playing, "")
	bo.silent = true
	w.pass(64 * time.Second)
	assert.False(t, bo.is(ladder.Ended, "").Result.Rated)
	assert.Equal(t, 1, ada.standing().Matches)
}

func TestPartiesAndRegions(t *testing.T) {
	onBoth(t, "[modes.duo]; seats = 4; teams = 2; ranked = true; host = 'server'; game = 'g'; [modes.ffa]; seats = 3; ranked = true; host = 'server'; game = 'g'; [regions.eu]; [regions.us]", func(t *testing.T, w *world) {
		in := func(region string) *box {
			return w.box(poolwire.Registration{Kind: ladder.OnServer, Game: "g", Region: region, Address: region + ".example:1"})
		}
		eu, us := in("EU"), in("us")
		four := func(prefix string) (all []*visitor) {
			for i := range 4 {
				request := ladder.Request{Mode: "duo", Pings: map[string]int{"EU": 40 + 10*i, "us": 30}}
				if i%2 == 0 {
					request.Party, request.PartySize = prefix+[]string{"K7-QF", " k7qf"}[i/2], 2
				}
				all = append(all, w.player(fmt.Sprint(prefix, i)).join(request))
			}
			return all
		}
		first := four("a")
		seats := w.start(first...)
		assert.Equal(t, "us", seats[0].Region)
		assert.Equal(t, seats[0].Player/2, seats[2].Player/2, "friends are one team")
		us.present = []string{first[0].Player.ID}

		second := four("b")
		late := w.player("Late")
		for cause, request := range map[string]ladder.Request{
			"is full": {Mode: "duo", Party: "bk7qf", PartySize: 2}, "from 1 to 2": {Mode: "duo", Party: "x", PartySize: 3}, "go together": {Mode: "duo", Party: "x"},
			"would be opponents": {Mode: "ffa", Party: "x", PartySize: 2}, "has eu, us": {Mode: "duo", Pings: map[string]int{"mars": 1}}, "are duo, ffa": {Mode: "solo"},
		} {
			assert.Contains(t, late.ask("POST /matchmaking/queue/join", request).Body.String(), cause)
		}
		w.pass(0)
		for _, p := range second {
			p.accept().ok()
		}
		w.pass(3 * time.Second)
		assert.Empty(t, eu.beat().Matches, "it waits a little for the better region")
		w.pass(time.Second)
		assert.Equal(t, "eu", w.start(second...)[0].Region)
	})
}

func TestFriendsWhoJoinAtOnceCannotDisagree(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		for round := range 10 {
			statuses := make(chan int)
			for size, p := range map[int]*visitor{2: w.player(fmt.Sprint(round, "a")), 3: w.player(fmt.Sprint(round, "b"))} {
				go func() {
					statuses <- p.ask("POST /matchmaking/queue/join", ladder.Request{Mode: "casual", Party: fmt.Sprint(round), PartySize: size}).Code
				}()
			}
			assert.Equal(t, 200+409, <-statuses+<-statuses)
		}
	})
}

func TestNewsReachesAWaiterOnAnotherInstance(t *testing.T) {
	t.Parallel()
	database := pgtest.Database(t)
	one, other := newWorld(t, Config{Database: database}), newWorld(t, Config{Database: database})
	ada := one.player("Ada").queue("ranked")
	one.player("Bo").queue("ranked")
	news := make(chan reply)
	wait := func(after int64) {
		go func() {
			news <- other.ask(ada.Token, fmt.Sprintf("GET /matchmaking/queue/status/%s?wait=30&after=%d", ada.ticket, after), nil)
		}()
	}
	wait(0)
	select {
	case <-news:
		require.FailNow(t, "there is no news yet")
	case <-time.After(100 * time.Millisecond):
	}
	one.pass(0)
	select {
	case r := <-news:
		proposed := read[ladder.Ticket](r)
		require.Equal(t, ladder.Proposed, proposed.State)
		wait(proposed.Revision)
	case <-time.After(20 * time.Second):
		require.FailNow(t, "the waiter was not woken")
	}
	other.Drain()
	(<-news).ok()
	other.ask("", "GET /readyz", nil).refused(503, "draining")
}
