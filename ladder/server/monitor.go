package server

import (
	"context"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/problem"
	"github.com/tandem/tandem/ladder/internal/store"
)

const metricPrefix = "tandem_ladder_"

// metrics have a registry of their own, and no label that a client chooses.
type metrics struct {
	handler          http.Handler
	requests, ended  *prometheus.CounterVec
	failures         prometheus.Counter
	tending, judging prometheus.Histogram
}

func newMetrics(db *store.Store) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), census{db})
	auto := promauto.With(registry)
	seconds := func(name, help string) prometheus.Histogram {
		return auto.NewHistogram(prometheus.HistogramOpts{Name: metricPrefix + name, Help: help, Buckets: prometheus.ExponentialBuckets(0.001, 4, 10)})
	}
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}),
		requests: auto.NewCounterVec(prometheus.CounterOpts{Name: metricPrefix + "requests_total", Help: "Requests that were answered."}, []string{"route", "status"}),
		ended:    auto.NewCounterVec(prometheus.CounterOpts{Name: metricPrefix + "matches_ended_total", Help: "Matches that this instance ended."}, []string{"mode", "state"}),
		failures: auto.NewCounter(prometheus.CounterOpts{Name: metricPrefix + "failures_total", Help: "Failures of the database, Steam, an allocator or a game."}),
		tending:  seconds("tend_seconds", "Time of one turn of timeouts, matching and placing."),
		judging:  seconds("judge_seconds", "Time of one re-simulation."),
	}
}

func (m *metrics) request(route string, status int) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
}

// census reads from the database what all instances share. While that is down it has no figures.
type census struct{ db *store.Store }

var (
	waitingFigure = prometheus.NewDesc(metricPrefix+"waiting", "Tickets in the queue.", []string{"mode"}, nil)
	matchesFigure = prometheus.NewDesc(metricPrefix+"matches", "Matches that are not over.", []string{"mode", "state"}, nil)
	freeFigure    = prometheus.NewDesc(metricPrefix+"free_places", "Matches that the pool could take now.", []string{"kind", "region"}, nil)
)

func (census) Describe(to chan<- *prometheus.Desc) {
	to <- waitingFigure
	to <- matchesFigure
	to <- freeFigure
}

func (c census) Collect(to chan<- prometheus.Metric) {
	counts, err := c.db.Counts(context.Background())
	if err != nil {
		return
	}
	for _, count := range counts {
		if count.State == "waiting" {
			to <- prometheus.MustNewConstMetric(waitingFigure, prometheus.GaugeValue, float64(count.N), count.Mode)
		} else {
			to <- prometheus.MustNewConstMetric(matchesFigure, prometheus.GaugeValue, float64(count.N), count.Mode, count.State)
		}
	}
	pool, _ := c.db.Servers(context.Background())
	free := map[[2]string]int{}
	for _, v := range pool {
		if v.Beating && !v.Draining {
			free[[2]string{string(v.Kind), v.Region}] += max(v.Capacity-v.Load, 0)
		}
	}
	for labels, places := range free {
		to <- prometheus.MustNewConstMetric(freeFigure, prometheus.GaugeValue, float64(places), labels[:]...)
	}
}

// Metrics serves the Prometheus figures, at any path.
func (s *Server) Metrics() http.Handler { return s.metrics.handler }

func (s *Server) noteEnd(m *match.Match) {
	s.metrics.ended.WithLabelValues(m.Mode, string(m.State)).Inc()
	if m.State != match.Dropped || m.Server != "" {
		s.log.Info("match ended", "match", m.ID, "mode", m.Mode, "state", m.State, "rated", m.Rated, "verdict", m.Verdict)
	}
	for _, p := range m.Players {
		if p.Desynced {
			s.log.Warn("a player desynced", "match", m.ID, "player", p.Account)
		}
	}
}

func (s *Server) routeProbes() {
	const text = "text/plain; charset=utf-8"
	s.describe("/healthz", "health", "Ask whether the process runs", "text/plain")
	s.plain("/healthz", probe, func(w http.ResponseWriter, _ *http.Request) error { return send(w, text, []byte("ok\n")) })
	s.describe("/readyz", "readiness", "Ask whether this instance reaches its database, and is not draining", "text/plain")
	s.plain("/readyz", probe, func(w http.ResponseWriter, r *http.Request) error {
		if s.draining.Err() != nil {
			return problem.New(http.StatusServiceUnavailable, "draining", "this instance is draining")
		}
		if err := s.db.Ping(store.Urgent(r.Context())); err != nil {
			return err
		}
		return send(w, text, []byte("ok\n"))
	})
	if !s.cfg.PrivateMetrics {
		s.describe("/metrics", "metrics", "Get the Prometheus figures", "text/plain")
		s.plain("/metrics", probe, func(w http.ResponseWriter, r *http.Request) error {
			s.metrics.handler.ServeHTTP(w, r)
			return nil
		})
	}
}
