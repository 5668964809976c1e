//go:build !js

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder"
)

// The soak's servers are written from the API's description, and play nothing.

type object = map[string]any

// post tries either instance until one answers, and returns 0 if ctx ends first.
func (s *soak) post(ctx context.Context, path, token string, body object, reply any) (status int) {
	text, _ := json.Marshal(body)
	for again := true; again; again = wait.Sleep(ctx, 20*time.Millisecond) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.urls[rand.IntN(2)]+path, bytes.NewReader(text))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := s.http.Do(request)
		if err != nil {
			continue
		}
		if reply != nil {
			err = json.NewDecoder(response.Body).Decode(reply)
		}
		if _ = response.Body.Close(); err == nil && response.StatusCode < http.StatusInternalServerError {
			return response.StatusCode
		}
	}
	return 0
}

type roster struct {
	jwt.RegisteredClaims
	Match   string
	Players []ladder.Entrant
}

// serve is one server. One that is mortal takes its first matches to its grave.
func (s *soak) serve(ctx context.Context, capacity int, mortal bool) {
	var (
		member   struct{ Token string }
		running  = map[string]object{}
		starting = map[string]roster{} // until the ladder has heard that they are ready
		playing  sync.WaitGroup
	)
	defer playing.Wait()
	s.post(ctx, "/servers/register", serverKey, object{"kind": "server", "game": "g", "address": "127.0.0.1:1", "capacity": capacity}, &member)
	for dying := false; ctx.Err() == nil; {
		var orders struct{ Matches []struct{ ID, Roster string } }
		beat := object{"wait": !dying && len(starting) == 0, "matches": slices.AppendSeq([]object{}, maps.Values(running))}
		if status := s.post(ctx, "/servers/heartbeat", member.Token, beat, &orders); status == 0 || !assert.Equal(s, http.StatusOK, status) || dying {
			return
		}
		next := map[string]object{}
		for _, order := range orders.Matches {
			if r, ready := starting[order.ID]; ready {
				delete(starting, order.ID)
				playing.Go(func() { s.host(member.Token, r) })
			}
			if next[order.ID] = running[order.ID]; order.Roster == "" {
				continue
			}
			var r roster
			_, _, err := jwt.NewParser().ParseUnverified(order.Roster, &r)
			assert.NoError(s, err)
			next[order.ID], dying = object{"id": order.ID, "ready": true, "present": []string{r.Players[0].ID}}, mortal
			if starting[order.ID] = r; mortal {
				s.count("matches on a server that died")
			}
		}
		running = next
		maps.DeleteFunc(starting, func(id string, _ roster) bool { return next[id] == nil })
	}
}

func (s *soak) host(token string, r roster) {
	s.mu.Lock()
	for _, p := range r.Players {
		assert.Empty(s, s.inMatch[p.ID], "%s is also in %s", p.ID, r.Match)
		s.inMatch[p.ID] = r.Match
	}
	s.mu.Unlock()
	time.Sleep(5*time.Second + rand.N(10*time.Second))
	s.mu.Lock()
	for _, p := range r.Players {
		delete(s.inMatch, p.ID)
	}
	s.mu.Unlock()

	winners, ranks := rand.IntN(2), make([]int, len(r.Players))
	for _, p := range r.Players {
		if p.Team != winners {
			ranks[p.Seat] = 1
		}
	}
	report, fails := object{"ranks": ranks}, rand.IntN(30) == 0
	if fails {
		report = object{"failure": "it is the soak's wish"}
	}
	var reports sync.WaitGroup
	statuses := make([]int, 1+rand.IntN(3))
	for i := range statuses {
		reports.Go(func() { statuses[i] = s.post(s.Context(), "/servers/matches/"+r.Match+"/result", token, report, nil) })
	}
	reports.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts["reports"] += len(statuses)
	switch statuses = slices.Compact(statuses); {
	case !assert.Equal(s, []int{http.StatusNoContent}, statuses):
	case fails:
		s.counts["matches that failed"]++
	default:
		s.counts["results"]++
		for _, p := range r.Players {
			if s.results[p.ID] == nil {
				s.results[p.ID] = map[string]ladder.Outcome{}
			}
			s.results[p.ID][r.Match] = []ladder.Outcome{ladder.Win, ladder.Loss}[ranks[p.Seat]]
		}
	}
}
