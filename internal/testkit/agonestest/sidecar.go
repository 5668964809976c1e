// Package agonestest is a strict mock of Agones, which needs Kubernetes and so cannot run in a test:
// a game server's sidecar, and an allocator. Each fails the test on a request that Agones would refuse.
package agonestest

import (
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Sidecar is one GameServer. As in Agones, a change of state shows only a little later.
type Sidecar struct {
	Fleet string
	Port  string // for AGONES_SDK_HTTP_PORT

	t           testing.TB
	mu          sync.Mutex
	state, next string
	gamePort    int
	annotations map[string]string
	calls       map[string]int
	absentFor   int // requests
}

// NewSidecar is that of a server on a port of loopback. It fails its first requests, as one that starts late.
func NewSidecar(t testing.TB, fleet string, gamePort int) *Sidecar {
	s := &Sidecar{Fleet: fleet, t: t, state: "Scheduled", gamePort: gamePort, calls: map[string]int{}, annotations: map[string]string{}, absentFor: 2}
	site := httptest.NewServer(s)
	t.Cleanup(site.Close)
	s.Port = strconv.Itoa(site.Listener.Addr().(*net.TCPAddr).Port)
	return s
}

func refuse(w http.ResponseWriter, status, code int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"code": code, "message": message, "details": []any{}})
}

func (s *Sidecar) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.absentFor--; s.absentFor >= 0 {
		panic(http.ErrAbortHandler)
	}
	route := r.Method + " " + r.URL.Path
	s.calls[route]++
	var fields map[string]any
	if r.Method == http.MethodPost && !assert.True(s.t, json.Unmarshal(body, &fields) == nil && len(fields) == 0, "%s needs {}, and got %q", route, body) {
		refuse(w, http.StatusBadRequest, 3, "unexpected EOF")
		return
	}
	reply := map[string]any{}
	switch route {
	case "GET /gameserver":
		reply["object_meta"] = map[string]any{"name": s.Fleet + "-x", "generation": "1", "annotations": s.annotations, "labels": map[string]string{"agones.dev/fleet": s.Fleet}}
		reply["status"] = map[string]any{"state": s.state, "address": "127.0.0.1", "ports": []any{map[string]any{"name": "game-tcp", "port": s.gamePort}}}
		if s.next != "" {
			s.state, s.next = s.next, ""
		}
	case "POST /ready":
		assert.NotEqual(s.t, "Allocated", s.state, "a server that says that it is ready gives its match away")
		s.next = "Ready"
	case "POST /shutdown":
		s.state, s.next = "Shutdown", ""
	case "POST /health":
	default:
		s.t.Errorf("the sidecar has no %s", route)
		refuse(w, http.StatusNotFound, 5, "Not Found")
		return
	}
	_ = json.NewEncoder(w).Encode(reply)
}

// State is the GameServer's.
func (s *Sidecar) State() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Calls counts the requests of one route, such as "POST /health".
func (s *Sidecar) Calls(route string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[route]
}

// Allocate reports false unless the server was Ready.
func (s *Sidecar) Allocate(annotations map[string]string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state != "Ready" {
		return false
	}
	s.state = "Allocated"
	maps.Copy(s.annotations, annotations)
	return true
}
