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
		member  struct{ Token string }
		running = map[string]object{}
		playing sync.WaitGroup
	)
	defer playing.Wait()
	s.post(ctx, "/servers/register", serverKey, object{"kind": "server", "game": "g", "address": "127.0.0.1:1", "capacity": capacity}, &member)
	for dying := false; ctx.Err() == nil; {
		var orders struct{ Matches []struct{ ID, Roster string } }
		beat := object{"wait": !dying, "matches": slices.AppendSeq([]object{}, maps.Values(running))}
		if status := s.post(ctx, "/servers/heartbeat", member.Token, beat, &orders); status == 0 || !assert.Equal(s, http.StatusOK, status) || dying {
			return
		}
		next := map[string]object{}
		for _, order := range orders.Matches {
			if next[order.ID] = running[order.ID]; order.Roster == "" {
				continue
			}
			var r roster
			_, _, err := jwt.NewParser().ParseUnverified(order.Roster, &r)
			assert.NoError(s, err)
			next[order.ID], dying = object{"id": order.ID, "ready": true, "present": []string{r.Players[0].ID}}, mortal
			if mortal {
				s.count("matches on a server that died")
			} else {
				playing.Go(func() { s.host(member.Token, r) })
			}
		}
		running = next
	}
}

func (s *soak) host(token string, r roster) {
	s.mu.Lock()
	for _, p := range r.Players {
		assert.Empty(s, s.inMatch[p.ID], "%s is in two matches, the second being %s", p.ID, r.Match)
		s.inMatch[p.ID] = r.Match
	}
	s.mu.Unlock()
	time.Sleep(5*time.Second + rand.N(10*time.Second))
	s.mu.Lock()
	for _, p := range r.Players {
		delete(s.inMatch, p.ID)
	}
	s.mu.Unlock()

	path, winners := "/servers/matches/"+r.Match+"/result", rand.IntN(2)
	if rand.IntN(30) == 0 {
		assert.Equal(s, http.StatusNoContent, s.post(s.Context(), path, token, object{"failure": "it is the soak's wish"}, nil))
		s.count("matches that failed")
		return
	}
	ranks := make([]int, len(r.Players))
	s.mu.Lock()
	for _, p := range r.Players {
		if s.results[p.ID] == nil {
			s.results[p.ID] = map[string]ladder.Outcome{}
		}
		if s.results[p.ID][r.Match] = ladder.Win; p.Team != winners {
			ranks[p.Seat], s.results[p.ID][r.Match] = 1, ladder.Loss
		}
	}
	s.counts["results"]++
	s.mu.Unlock()
	var reports sync.WaitGroup
	for range 1 + rand.IntN(3) {
		reports.Go(func() {
			assert.Equal(s, http.StatusNoContent, s.post(s.Context(), path, token, object{"ranks": ranks}, nil))
			s.count("reports")
		})
	}
	reports.Wait()
}
