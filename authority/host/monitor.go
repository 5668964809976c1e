//go:build !js

package host

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tandem/tandem/authority"
)

const (
	metricPrefix = "tandem_host_"
	stuckAfter   = 5 * time.Second // when clients give a silent server up
)

// monitor tells an operator what the loop last left with it, and so answers while that is stuck.
// It has a registry of its own, and no label that a client chooses.
type monitor struct {
	registry *prometheus.Registry
	tickTime prometheus.Histogram
	draining func() bool

	matches, saveFailures, recordingFailures, refusedTickets prometheus.Counter

	mu     sync.Mutex
	beatAt time.Time
	last   figures
}

type figures struct {
	authority.Stats
	phase   authority.Phase
	players int
}

func newMonitor(draining func() bool) *monitor {
	m := &monitor{registry: prometheus.NewRegistry(), draining: draining}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	auto := promauto.With(m.registry)
	m.tickTime = auto.NewHistogram(prometheus.HistogramOpts{
		Name: metricPrefix + "tick_seconds", Help: "Time of one turn of the loop, with the game's hooks.",
		Buckets: prometheus.ExponentialBuckets(0.000125, 2, 14),
	})
	m.matches = auto.NewCounter(prometheus.CounterOpts{Name: metricPrefix + "matches_total", Help: "Matches played to their end."})
	m.saveFailures = auto.NewCounter(prometheus.CounterOpts{Name: metricPrefix + "save_failures_total", Help: "Checkpoints that did not reach the disk."})
	m.recordingFailures = auto.NewCounter(prometheus.CounterOpts{Name: metricPrefix + "recording_failures_total", Help: "Matches whose replay was lost or cut short."})
	m.refusedTickets = auto.NewCounter(prometheus.CounterOpts{Name: metricPrefix + "refused_tickets_total", Help: "Tickets that were not accepted."})

	counter := func(name, help string, read func(figures) int64) {
		auto.NewCounterFunc(prometheus.CounterOpts{Name: metricPrefix + name + "_total", Help: help}, func() float64 { return float64(read(m.figures())) })
	}
	counter("sent_bytes", "Bytes given to the transport.", func(f figures) int64 { return f.BytesSent })
	counter("received_bytes", "Bytes taken from the transport.", func(f figures) int64 { return f.BytesReceived })
	counter("sent_packets", "Packets given to the transport.", func(f figures) int64 { return f.PacketsSent })
	counter("received_packets", "Packets taken from the transport.", func(f figures) int64 { return f.PacketsReceived })
	counter("rejected_packets", "Packets that were malformed, or not of this match.", func(f figures) int64 { return f.PacketsRejected })
	counter("late_inputs", "Frames on which a client's input had not come.", func(f figures) int64 { return f.LateInputs })
	counter("snapshots", "Snapshots sent.", func(f figures) int64 { return f.Snapshots })
	counter("snapshot_bytes", "Their size as deltas.", func(f figures) int64 { return f.SnapshotBytes })

	gauge := func(name, help string, labels prometheus.Labels, read func(figures) int) {
		auto.NewGaugeFunc(prometheus.GaugeOpts{Name: metricPrefix + name, Help: help, ConstLabels: labels}, func() float64 { return float64(read(m.figures())) })
	}
	gauge("players", "Seats that connected clients have.", nil, func(f figures) int { return f.players })
	gauge("spectators", "Clients that watch.", nil, func(f figures) int { return f.Spectators })
	gauge("draining", "1 while the server drains.", nil, func(figures) int { return oneIf(draining()) })
	for phase := authority.Waiting; phase <= authority.Over; phase++ {
		gauge("phase", "1 for the match's phase.", prometheus.Labels{"phase": strings.ToLower(phase.String())}, func(f figures) int { return oneIf(f.phase == phase) })
	}
	return m
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (m *monitor) beat() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.beatAt = time.Now()
}

// idle is a beat without a match. The counts stay those of the last.
func (m *monitor) idle() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.beatAt, m.last.phase, m.last.players, m.last.Spectators = time.Now(), authority.Connecting, 0, 0
}

func (m *monitor) tick(took time.Duration, server *authority.Server, players int) {
	m.tickTime.Observe(took.Seconds())
	now := figures{server.Stats(), server.Phase(), players}
	now.Peers = nil // the server reuses them
	m.mu.Lock()
	defer m.mu.Unlock()
	m.beatAt, m.last = time.Now(), now
}

func (m *monitor) figures() figures {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last
}

// unhealthy returns why, or nothing.
func (m *monitor) unhealthy() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if still := time.Since(m.beatAt); still > stuckAfter {
		return fmt.Sprintf("the game loop has been stuck for %v", still.Round(time.Second))
	}
	return ""
}

func (m *monitor) unready() string {
	if m.draining() {
		return "draining"
	}
	return m.unhealthy()
}

func (m *monitor) mount(routes *http.ServeMux) {
	for path, check := range map[string]func() string{"/healthz": m.unhealthy, "/readyz": m.unready} {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			if why := check(); why != "" {
				http.Error(w, why, http.StatusServiceUnavailable)
				return
			}
			fmt.Fprintln(w, "ok")
		})
	}
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
}
