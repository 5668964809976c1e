//go:build !js

package main

import (
	"cmp"
	"context"
	secure "crypto/rand"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/pgtest"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder"
)

var (
	soakTime    = flag.Duration("soak", 0, "run TestSoak for this long")
	soakPlayers = flag.Int("soak-players", 2000, "with so many players")
)

const (
	killEvery = 3 * time.Second
	serverKey = "a-key-that-only-this-test-has"
	soakModes = `
[modes.solo]
seats = 2
ranked = true
host = "server"
[modes.duo]
seats = 4
teams = 2
ranked = true
host = "server"
`
)

// soak keeps its own books, from what its servers and players are told, and at the end holds the ladder to them.
type soak struct {
	*testing.T
	urls []string
	http *http.Client

	mu      sync.Mutex
	inMatch map[string]string                    // by account, from its start until its server begins to report
	results map[string]map[string]ladder.Outcome // by account and match, as its server reports
	counts  map[string]int
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

// TestSoak has two instances on one PostgreSQL, and kills one every few seconds. Players decline,
// fall silent and restart; servers fail, die and report several times.
func TestSoak(t *testing.T) {
	if *soakTime == 0 {
		t.Skip("give -soak 1m")
	}
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "modes.toml"), []byte(soakModes), 0o600))
	args := []string{"--database", pgtest.Database(t), "--modes", "modes.toml", "--server-key", serverKey, "--rate-scale", "1000"}
	instances := []instance{launch(t, folder, args...), launch(t, folder, args...)}
	s := &soak{
		T: t, urls: []string{instances[0].url, instances[1].url}, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * *soakPlayers}},
		inMatch: map[string]string{}, results: map[string]map[string]ladder.Outcome{}, counts: map[string]int{},
	}
	playing, stopPlaying := context.WithTimeout(t.Context(), *soakTime)
	defer stopPlaying()
	serving, stopServing := context.WithCancel(t.Context())
	var players, servers sync.WaitGroup
	for i := range 20 {
		servers.Go(func() { s.serve(serving, *soakPlayers/30+1, i == 0) })
	}
	clients := make([]*ladder.Client, *soakPlayers)
	for i := range clients {
		players.Go(func() { clients[i] = s.play(playing) })
	}
	for wait.Sleep(playing, killEvery/2+rand.N(killEvery/2)) {
		i := rand.IntN(2)
		instances[i].kill()
		s.count("instances killed")
		time.Sleep(killEvery / 4)
		instances[i] = launch(t, folder, append(args, "--listen", strings.TrimPrefix(s.urls[i], "http://"))...)
	}
	players.Wait()
	stopServing()
	servers.Wait()
	s.audit(clients)
	t.Log(s.counts)
	assert.Greater(t, s.counts["results"], *soakPlayers/4)
}

func (s *soak) play(ctx context.Context) *ladder.Client {
	urls := slices.Clone(s.urls)
	rand.Shuffle(2, func(i, j int) { urls[i], urls[j] = urls[j], urls[i] })
	client, _ := ladder.New(ladder.Config{Server: strings.Join(urls, ","), HTTP: s.http, Patience: patience})
	wait.Sleep(ctx, rand.N(10*time.Second))
	_, err := client.LoginDevice(s.Context(), secure.Text())
	for assert.NoError(s, err) && wait.Sleep(ctx, rand.N(5*time.Second)) {
		err = s.follow(ctx, client, ladder.Request{Mode: []string{"solo", "duo"}[rand.IntN(2)]})
	}
	return client
}

// follow takes one ticket to its end, for which there must be a reason that this player gave.
func (s *soak) follow(ctx context.Context, client *ladder.Client, request ladder.Request) error {
	search, mood := client.Search(request), rand.IntN(100)
	defer func() { search.Close() }()
	declines, silent, restarts, id := mood < 3, mood == 3, mood > 90, ""
	for end, _ := ctx.Deadline(); ; time.Sleep(100 * time.Millisecond) {
		ticket, err := search.Poll()
		if errors.Is(err, ladder.ErrCoolingDown) {
			s.count("searches that had to cool down")
			return nil
		} else if err != nil {
			return err
		}
		if time.Since(end) > patience {
			return fmt.Errorf("a ticket never ends: %+v, %+v", ticket, ticket.Seat)
		}
		if ticket.ID != "" && id != "" && ticket.ID != id { // the last one ended while this player restarted
			s.count("tickets that ended during a restart")
			last, err := client.Follow(id), error(nil)
			var was ladder.Ticket
			for ; was.ID == "" && err == nil; time.Sleep(poll) {
				was, err = last.Poll()
			}
			assert.True(s, was.Result != nil && was.Result.Rated, "a ticket is lost: %+v, %v", was, err)
		}
		switch id = cmp.Or(ticket.ID, id); {
		case ticket.State == ladder.Ended:
			s.count("tickets")
			left := (declines || ctx.Err() != nil) && ticket.Reason == "the player left" || silent && strings.Contains(ticket.Reason, "not accepted")
			assert.True(s, left || ticket.Result != nil && ticket.Result.Rated, "a ticket is lost: %+v", ticket)
			return nil
		case ctx.Err() != nil, ticket.State == ladder.Proposed && declines:
			search.Leave()
		case ticket.State == ladder.Proposed && !silent:
			search.Accept()
		case ticket.State == ladder.Playing && restarts:
			search.Close()
			search, restarts = client.Search(request), false
			s.count("players restarted")
		}
	}
}

// audit finds each result in each of its players' histories, ratings and statistics, once.
func (s *soak) audit(clients []*ladder.Client) {
	listed := map[string]int64{}
	for _, client := range clients {
		id := client.Session().Player.ID
		account, err := client.Account(s.Context())
		require.NoError(s, err)
		assert.Empty(s, account.Ticket)
		var matches []ladder.Match
		for after, more := "", true; more; more = after != "" {
			page, err := client.History(s.Context(), id, after)
			require.NoError(s, err)
			matches, after = append(matches, page.Matches...), page.Next
		}
		outcomes, want := map[string]ladder.Outcome{}, map[string][3]int{"solo": {1500}, "duo": {1500}} // a rating, matches and wins
		var last time.Time
		for _, m := range slices.Backward(matches) {
			assert.False(s, m.Started.Before(last), "%s was in two matches", id)
			if last = m.Ended; m.Rated {
				own, w := m.Players[slices.IndexFunc(m.Players, func(e ladder.Entrant) bool { return e.ID == id })], want[m.Mode]
				assert.Equal(s, w[0], own.Rating, "each match starts from the rating that the last one left")
				outcomes[m.ID], want[m.Mode] = own.Outcome, [3]int{own.Rating + own.Change, w[1] + 1, w[2] + map[ladder.Outcome]int{ladder.Win: 1}[own.Outcome]}
			}
		}
		assert.True(s, maps.Equal(s.results[id], outcomes), "%s has %v, and not %v", id, outcomes, s.results[id])
		profile, err := client.Profile(s.Context(), id)
		require.NoError(s, err)
		got := map[string][3]int{"solo": {1500}, "duo": {1500}}
		for _, standing := range profile.Standings {
			got[standing.Mode] = [3]int{standing.Rating, standing.Matches, standing.Wins}
			listed[standing.Mode]++
		}
		assert.Equal(s, want, got)
	}
	for mode, players := range listed {
		board, err := clients[0].Leaderboard(s.Context(), mode, "")
		require.NoError(s, err)
		assert.Equal(s, players, board.Players)
	}
}
