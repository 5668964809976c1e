//go:build !js

package signal

import (
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics have a registry of their own, and no label that a client chooses.
type metrics struct {
	registry                         *prometheus.Registry
	clients, members, queued, relays prometheus.Gauge
	signals                          prometheus.Counter
	refusals                         *prometheus.CounterVec
	joinTime, queueTime              prometheus.Histogram
}

func newMetrics(allocations func() int) *metrics {
	const prefix = "tandem_signal_"
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	auto := promauto.With(registry)
	gauge := func(name, help string) prometheus.Gauge {
		return auto.NewGauge(prometheus.GaugeOpts{Name: prefix + name, Help: help})
	}
	seconds := func(name, help string, firstBucket float64) prometheus.Histogram {
		return auto.NewHistogram(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: prometheus.ExponentialBuckets(firstBucket, 2, 14)})
	}
	auto.NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + "turn_allocations", Help: "Open relay sockets."},
		func() float64 { return float64(allocations()) })
	return &metrics{
		registry:  registry,
		clients:   gauge("clients", "Open connections."),
		members:   gauge("members", "Clients in a room."),
		queued:    gauge("queued", "Players in a queue."),
		relays:    gauge("relays_offered", "Relays that wait to be given a room."),
		signals:   auto.NewCounter(prometheus.CounterOpts{Name: prefix + "signals_total", Help: "Offers, answers and candidates passed on."}),
		refusals:  auto.NewCounterVec(prometheus.CounterOpts{Name: prefix + "refusals_total", Help: "Clients turned away or cut off."}, []string{"reason"}),
		joinTime:  seconds("join_seconds", "Time to put a client into its room.", 0.0005),
		queueTime: seconds("queue_seconds", "Time in a queue until matched.", 0.125),
	}
}

// Monitor returns a handler for /healthz, which answers while the process runs,
// /readyz, which fails whenever a join would, and Prometheus's /metrics.
func (s *Server) Monitor() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := s.ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	routes.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	return routes
}
