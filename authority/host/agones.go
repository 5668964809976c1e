//go:build !js

package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tandem/tandem/internal/wait"
)

const (
	sidecarVariable = "AGONES_SDK_HTTP_PORT"
	// healthEvery is well within Agones' default period of 5 s.
	healthEvery  = 2 * time.Second
	pollEvery    = 100 * time.Millisecond
	shutdownTime = 10 * time.Second
)

// Allocation is what Agones knows of a server that it has allocated.
type Allocation struct {
	Address     string // HOST:PORT, with the first of the GameServer's ports
	Annotations map[string]string
}

// sidecar is Agones' SDK server in this pod, through its REST API.
type sidecar struct {
	url    string
	client http.Client
	log    *journal

	allocated  chan struct{}
	allocation Allocation // once that is closed
}

func sidecarURL() (string, error) {
	port := cmp.Or(strings.TrimSpace(os.Getenv(sidecarVariable)), "9358")
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("%s is %.20q, and not a port", sidecarVariable, port)
	}
	return "http://localhost:" + port, nil
}

func newSidecar(url string, log *journal) *sidecar {
	return &sidecar{url: url, log: log, allocated: make(chan struct{}), client: http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{}}}
}

// Allocation waits until Agones has allocated this server, which Run must be serving.
func (h *Host) Allocation(ctx context.Context) (Allocation, error) {
	if h.sidecar == nil {
		return Allocation{}, errors.New("this host does not run under Agones")
	}
	select {
	case <-h.sidecar.allocated:
		return h.sidecar.allocation, nil
	case <-h.stopped:
		return Allocation{}, errStopped
	case <-ctx.Done():
		return Allocation{}, ctx.Err()
	}
}

type gameServer struct {
	Meta struct {
		Annotations map[string]string
	} `json:"object_meta"`
	Status struct {
		State, Address string
		Ports          []struct{ Port int }
	}
}

// awaitAllocation outlasts a sidecar that starts late. It looks before it says that it is ready,
// since for a process that has been restarted in its match that would give the server away.
func (s *sidecar) awaitAllocation(ctx context.Context) {
	for ready, warned, again := false, false, true; again; again = wait.Sleep(ctx, pollEvery) {
		var server gameServer
		err := s.call(ctx, http.MethodGet, "/gameserver", &server)
		if status := server.Status; status.State == "Allocated" {
			if s.allocation.Annotations = server.Meta.Annotations; len(status.Ports) > 0 {
				s.allocation.Address = net.JoinHostPort(status.Address, strconv.Itoa(status.Ports[0].Port))
			}
			s.log.write(slog.LevelInfo, "allocated", "address", s.allocation.Address)
			close(s.allocated)
			return
		}
		if err == nil && !ready {
			err = s.call(ctx, http.MethodPost, "/ready", nil)
			ready = err == nil
		}
		if err != nil && !warned && ctx.Err() == nil {
			warned = true
			s.log.write(slog.LevelWarn, "waiting for Agones' sidecar", "error", err)
		}
	}
}

// keepHealth falls silent while the game's loop is stuck, and Agones then replaces the server.
func (s *sidecar) keepHealth(ctx context.Context, unhealthy func() string) {
	for again := true; again; again = wait.Sleep(ctx, healthEvery) {
		if unhealthy() == "" {
			_ = s.call(ctx, http.MethodPost, "/health", nil) // Agones counts those that are missed
		}
	}
}

func (s *sidecar) shutDown() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	defer s.client.CloseIdleConnections()
	for again := true; again; again = wait.Sleep(ctx, pollEvery) {
		if err = s.call(ctx, http.MethodPost, "/shutdown", nil); err == nil {
			return nil
		}
	}
	return fmt.Errorf("telling Agones to shut down: %w", err)
}

func (s *sidecar) call(ctx context.Context, method, path string, reply *gameServer) error {
	var body io.Reader
	if method == http.MethodPost {
		body = strings.NewReader("{}") // it refuses an empty one
	}
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers with HTTP %d: %.200q", path, response.StatusCode, text)
	}
	if err == nil && reply != nil {
		return json.Unmarshal(text, reply)
	}
	return err
}
