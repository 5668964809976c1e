package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

const password = "correct horse"

func (w *world) by(route, name, password string) reply {
	return w.ask("", "POST /accounts/"+route, object{"name": name, "password": password})
}

func (w *world) me(s ladder.Session) reply { return w.ask(s.Token, "GET /accounts/me", nil) }

func (w *world) refresh(s ladder.Session) reply {
	return w.ask("", "POST /sessions/refresh", object{"refresh_token": s.RefreshToken})
}

func TestANameAndAPassword(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		first := read[ladder.Session](w.by("register", " Ada  Lovelace", password))
		w.by("register", "ADALOVELACE", password).refused(409, "name-taken")
		w.by("register", "a\x00", password).refused(422, "not allowed")
		w.by("register", "Bo", "short").refused(422, "needs 8")
		second := read[ladder.Session](w.by("login", "ada lovelace\n", password))
		assert.Equal(t, ladder.Player{ID: first.Player.ID, Name: "Ada Lovelace"}, second.Player)

		change := func(old string) reply {
			return w.ask(first.Token, "PUT /accounts/me/password", object{"old_password": old, "password": "another one"})
		}
		change("").refused(401, "wrong-login")
		change(password).ok()
		change(password).ok() // as when its answer was lost
		w.me(first).ok()
		w.me(second).refused(401, "signed-out")
		w.by("login", "Ada Lovelace", password).refused(401, "wrong-login")
		w.by("login", "Ada Lovelace", "another one\r\n").ok()
	})
}

func TestAWrongNameAndAWrongPasswordLookAlikeAndAreLimited(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		w.by("register", "Ada", password).ok()
		w.by("login", "Ada", password).ok() // which spends nothing
		for attempt := range 9 {
			known, unknown := w.by("login", "A d a", "guess"), w.by("login", "Nobody", "guess")
			assert.Equal(t, known.ResponseRecorder, unknown.ResponseRecorder)
			assert.Equal(t, attempt == 8, known.Code == http.StatusTooManyRequests)
		}
		w.by("login", "Ada", password).refused(429, "too many wrong passwords")
		w.from = "192.0.2.2"
		w.by("login", "Ada", password).ok()
		w.from = "192.0.2.1"
		w.skip(time.Minute)
		w.by("login", "Ada", password).ok()
	})
}

func TestGuessesFromManyAddressesAreLimited(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	for i := range 41 {
		w.from = fmt.Sprint("192.0.2.", i)
		assert.Equal(t, i == 40, w.by("login", "Ada", "guess").Code == http.StatusTooManyRequests)
	}
}

func TestADeviceKeyCanBeGivenANameLater(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		device := func(key string) reply { return w.ask("", "POST /accounts/device", object{"key": key}) }
		device("guessable").refused(422, "needs 22")
		s := read[ladder.Session](device("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		name := func(name string) reply { return w.ask(s.Token, "PUT /accounts/me/name", object{"name": name}) }
		w.ask(s.Token, "PUT /accounts/me/password", object{"password": password}).refused(409, "needs a name")
		w.player("Taken")
		name("taken").refused(409, "name-taken")
		name("ada").ok()
		name("Ada").ok()
		name("Bo").refused(409, "has a name")
		w.by("login", "Ada", "").refused(401, "wrong-login")
		w.skip(freshSignIn)
		w.ask(s.Token, "PUT /accounts/me/password", object{"password": password}).refused(403, "sign-in-again")
		for _, next := range []string{"a thief's choice", password} {
			s = read[ladder.Session](device("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
			w.ask(s.Token, "PUT /accounts/me/password", object{"password": next}).ok()
		}
		want := ladder.Player{ID: s.Player.ID, Name: "Ada"}
		assert.Equal(t, want, read[ladder.Session](w.by("login", "Ada", password)).Player)
		assert.Equal(t, want, read[ladder.Session](device("ABCDEFGHIJKLMNOPQRSTUVWXYZ\r\n")).Player)

		w.ask(w.Keys().Operator, "PUT /operator/passwords/"+want.ID, object{"password": "from support", "forget_device": true}).ok()
		w.me(s).refused(401, "signed-out")
		w.by("login", "Ada", "from support").ok()
		assert.NotEqual(t, want.ID, read[ladder.Session](device("ABCDEFGHIJKLMNOPQRSTUVWXYZ")).Player.ID)
	})
}

func TestSessionsExpireRefreshAndAreRevoked(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		first := w.player("Ada").Session
		w.ask(first.RefreshToken, "GET /accounts/me", nil).refused(401, "signed-out")
		w.skip(time.Hour)
		w.me(first).refused(401, "expired")
		lost := read[ladder.Session](w.refresh(first))
		w.skip(50 * time.Second)
		second := read[ladder.Session](w.refresh(first))
		assert.Equal(t, lost, second)
		w.me(second).ok()
		w.skip(20 * time.Second)
		w.refresh(first).refused(401, "had been used")
		w.me(second).refused(401, "signed-out")

		with := func(s ladder.Session, nonce string) reply {
			return w.ask("", "POST /sessions/refresh", object{"refresh_token": s.RefreshToken, "nonce": nonce})
		}
		patient := w.player("Ada").Session
		with(patient, "mine").ok()
		w.skip(2 * time.Hour)
		w.me(read[ladder.Session](with(patient, "mine"))).ok()
		with(patient, "a thief's").refused(401, "had been used")

		owners := w.player("Ada").Session
		copied := read[ladder.Session](w.refresh(read[ladder.Session](w.refresh(owners))))
		w.refresh(owners).refused(401, "had been used")
		w.me(copied).refused(401, "signed-out")

		a, b, c := w.player("Ada").Session, w.player("Ada").Session, w.player("Ada").Session
		w.ask(a.Token, "DELETE /sessions/current", nil).ok()
		w.refresh(a).refused(401, "signed-out")
		w.ask(b.Token, "DELETE /sessions", nil).ok()
		w.me(c).refused(401, "signed-out")
		d := w.player("Ada").Session
		w.ask(w.Keys().Operator, "DELETE /operator/sessions/"+d.Player.ID, nil).ok()
		w.me(d).refused(401, "signed-out")

		e := w.player("Ada").Session
		w.skip(30 * 24 * time.Hour)
		w.refresh(e).refused(401, "has expired")
	})
}

func TestABan(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		server, ada, bo := w.server(), w.player("Ada"), w.player("Bo")
		ada.beats(bo, server)
		ada.queue("ranked").silent = true
		bo.queue("ranked")
		w.pass(12 * time.Second)
		bo.is(ladder.Proposed, "")
		ban := func(p *visitor, method string) reply {
			return w.ask(w.Keys().Operator, method+" /operator/bans/"+p.Player.ID, object{"reason": "cheating\x1b"})
		}
		ban(ada, "PUT").ok()
		ban(ada, "PUT").ok()
		bo.is(ladder.Waiting, "declined")
		w.me(ada.Session).refused(403, "banned: cheating\ufffd")
		w.refresh(ada.Session).refused(403, "banned")
		assert.Equal(t, []int64{0, 1}, []int64{ada.standing().Rank, bo.standing().Rank})

		ban(ada, "DELETE").ok()
		w.me(ada.Session).refused(401, "signed-out")
		assert.Equal(t, []int64{1, 2}, []int64{ada.standing().Rank, bo.standing().Rank})

		ada = w.player("Ada").queue("ranked")
		w.pass(12 * time.Second)
		match := w.start(ada, bo)[0].Match
		ban(ada, "PUT").ok()
		ada.silent = true
		server.report(match, poolwire.Report{Ranks: []int{0, 0}}).ok()
		assert.True(t, bo.is(ladder.Ended, "").Result.Rated, "a ban takes nothing from an opponent")
		assert.EqualValues(t, 1, read[ladder.Leaderboard](w.ask("", "GET /leaderboards/ranked", nil)).Players)

		cy := w.player("Cy").queue("ranked")
		bo.queue("ranked")
		w.pass(12 * time.Second)
		match = w.start(bo, cy)[0].Match
		ban(cy, "PUT").ok()
		server.report(match, poolwire.Report{Failure: "it failed"}).ok()
		open, _ := w.db.OpenTicket(t.Context(), cy.Player.ID)
		assert.Zero(t, open, "one who is banned does not queue again")
	})
}

// Valve is a mock, in the shapes that its documentation and other clients give.
func TestSteam(t *testing.T) {
	t.Parallel()
	const key, ok = "PUBLISHER-SECRET", `{"response":{"params":{"result":"OK","steamid":"76561197960287930","ownersteamid":"76561197960287930","vacbanned":false,"publisherbanned":false}}}`
	status, answer := http.StatusOK, ok
	valve := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "GET /ISteamUserAuth/AuthenticateUserTicket/v1/", r.Method+" "+r.URL.Path)
		assert.Equal(t, url.Values{"key": {key}, "appid": {"480"}, "identity": {"ladder"}, "ticket": {r.FormValue("ticket")}}, r.URL.Query())
		w.WriteHeader(status)
		fmt.Fprint(w, answer)
	}))
	defer valve.Close()
	var log strings.Builder
	w := newWorld(t, Config{Steam: Steam{480, key + "\n", "ladder", valve.URL}, SignIn: []string{"Steam", " password"}, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	login := func(ticket string) reply { return w.ask("", "POST /accounts/steam", object{"ticket": ticket}) }

	first := read[ladder.Session](login(strings.Repeat("ab", 2560)))
	assert.Equal(t, first.Player, read[ladder.Session](login("cd")).Player)
	login(" CD\n").refused(401, "has been used")
	w.ask("", "POST /accounts/device", object{"key": key + key}).refused(403, "only by steam or password")
	w.ask(first.Token, "PUT /accounts/me/password", object{"password": password}).refused(409, "Steam account")
	w.skip(6 * 24 * time.Hour)
	first = read[ladder.Session](w.refresh(first))
	w.skip(24 * time.Hour)
	w.refresh(first).refused(401, "expired")
	login("xyz").refused(422, "hexadecimal")
	for _, c := range []struct {
		answer string
		status int
		cause  string
	}{
		{`{"response":{"error":{"errorcode":101,"errordesc":"Invalid ticket"}}}`, 401, "Invalid ticket (101)"},
		{strings.Replace(ok, "OK", "Expired", 1), 401, "Expired"},
		{`{"response":{"params":{"result":"OK"}}}`, 401, "no account"},
		{strings.Replace(ok, `"vacbanned":false`, `"vacbanned":true`, 1), 403, "banned"},
		{strings.Replace(ok, `"publisherbanned":false`, `"publisherbanned":true`, 1), 403, "banned"},
		{strings.Replace(ok, `"ownersteamid":"7`, `"ownersteamid":"8`, 1), 403, "family sharing"},
		{`{"response":{}}`, 503, "unknown form"},
		{"<html>", 503, "unknown form"},
	} {
		answer = c.answer
		login("ee").refused(c.status, c.cause)
	}
	status, answer = http.StatusForbidden, ok
	login("ee").refused(503, "publisher key")
	status = http.StatusOK
	login("ee").ok()
	valve.Close()
	down := login("ff")
	down.refused(503, "steam-unreachable")
	require.Contains(t, log.String(), "asking Steam failed")
	assert.NotContains(t, log.String()+down.Body.String(), key)

	newWorld(t, Config{}).ask("", "POST /accounts/steam", object{"ticket": "ab"}).refused(501, "not set up")
}
