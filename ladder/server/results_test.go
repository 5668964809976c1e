package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/replay"
)

func TestALeaderboardAndAHistoryComeInPages(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		server, players := w.server(), []*visitor{}
		for i := range 8 {
			if players = append(players, w.player(fmt.Sprint("p", i))); i%2 == 1 {
				players[i-1].beats(players[i], server)
			}
		}
		second, third := players[0].beats(players[2], server), players[0].beats(players[4], server)

		var ranks []int64
		seen := map[string]bool{}
		for next, more := "", true; more; more = next != "" {
			page := read[ladder.Leaderboard](w.ask("", "GET /leaderboards/RANKED?limit=3&after="+next, nil))
			assert.EqualValues(t, 8, page.Players)
			for _, e := range page.Entries {
				ranks, seen[e.ID] = append(ranks, e.Rank), true
				assert.Equal(t, read[ladder.Profile](w.ask("", "GET /players?name=+"+e.Name, nil)).Standings[0], e.Standing)
			}
			next = page.Next
		}
		assert.Equal(t, []int64{1, 2, 3, 4, 5, 5, 5, 5}, ranks)
		assert.Len(t, seen, 8)

		route := "GET /players/" + players[0].Player.ID + "/matches?limit=2"
		history := read[ladder.History](w.ask("", route, nil))
		assert.Equal(t, []string{third, second}, []string{history.Matches[0].ID, history.Matches[1].ID})
		rest := read[ladder.History](w.ask("", route+"&after="+history.Next, nil))
		assert.True(t, len(rest.Matches) == 1 && rest.Next == "")
	})
}

// The file is from one match of two bots on a pooled server, without its keys. Each later schema adds its own.
func TestADatabaseOfTheFirstSchemaOpensWhole(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata")))
	w := newWorld(t, Config{Database: filepath.Join(folder, "schema-1.db")})
	board := read[ladder.Leaderboard](w.ask("", "GET /leaderboards/ranked", nil))
	require.Len(t, board.Entries, 2)
	assert.Equal(t, []int{1662, 1338}, []int{board.Entries[0].Rating, board.Entries[1].Rating})
	m := read[ladder.History](w.ask("", "GET /players/"+board.Entries[0].ID+"/matches", nil)).Matches[0]
	assert.Equal(t, ladder.Entrant{Player: board.Entries[0].Player, Seat: 1, Team: 1, Rating: 1500, Change: 162, Outcome: ladder.Win}, m.Players[1])
	assert.Equal(t, []any{ladder.OnServer, true, "the server reported the result"}, []any{m.Host, m.Rated, m.Verdict})
	_, err := replay.Inspect(w.ask("", "GET /matches/"+m.ID+"/replay", nil).Body)
	assert.NoError(t, err)
}

// TANDEM_SCREENSHOTS names a folder for a picture of each page.
func TestThePagesInABrowser(t *testing.T) {
	t.Parallel()
	tab := browsertest.Open(t)
	w := newWorld(t, Config{RateScale: 100})
	const hostile = `<img src=x onerror=alert(1)>"'`
	server, ada := w.server(), w.player(hostile)
	var match string
	for _, name := range []string{"Ada Lovelace", "مرحبا بالعالم", "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW", "{{.}} &amp;"} {
		match = ada.beats(w.player(name), server)
	}
	w.ask(server.Token, "PUT /servers/matches/"+match+"/recording", replaytest.Eventful().Record()).ok()
	site := httptest.NewServer(http.StripPrefix("/games/ladder", w))
	defer site.Close()

	visit := func(name string, step chromedp.Action[chromedp.Void], want string) {
		tab.Do(step)
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			text, _ := chromedp.Run(tab.Context, chromedp.Evaluate[string](`document.readyState == "complete" ? document.body.innerText : ""`))
			assert.Contains(c, text, want)
		}, patience, poll, name)
		assert.Zero(t, browsertest.Eval[int](tab, `document.querySelectorAll("img, script").length`), name)
		for _, width := range []int64{380, 1000} {
			tab.Do(chromedp.EmulateViewport(width, 640))
			assert.True(t, browsertest.Eval[bool](tab, `document.documentElement.scrollWidth <= innerWidth`), "%s at %d", name, width)
			if folder := os.Getenv("TANDEM_SCREENSHOTS"); folder != "" {
				picture, err := chromedp.Run(tab.Context, chromedp.CaptureScreenshot())
				require.NoError(t, err)
				require.NoError(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(name, "-", width, ".png")), picture, 0o666))
			}
		}
	}
	click := func(selector string) chromedp.Action[chromedp.Void] { return chromedp.Click(chromedp.CSS(selector)) }
	visit("front", chromedp.Navigate(site.URL+"/games/ladder/"), hostile)
	visit("leaderboard", click("h2 a"), "5 rated players")
	visit("player", click("td a"), "Joined")
	visit("match", click(`a[href$="`+match+`"]`), "The server reported the result.")
	assert.Equal(t, site.URL+"/games/ladder/matches/"+match+"/replay", browsertest.Eval[string](tab, `document.querySelector("nav a + a").href`))
	visit("report", click("nav a"), match+".rep")
	visit("refusal", chromedp.Navigate(site.URL+"/games/ladder/web/players/nobody"), "There is no such player.")
	visit("found", chromedp.SendKeys(chromedp.CSS("input"), "adalovelace\r"), "Ada Lovelace\n")
	for _, url := range tab.Requests() {
		assert.Regexp(t, "^(data:,|"+site.URL+"/games/ladder/)", url)
	}
}
