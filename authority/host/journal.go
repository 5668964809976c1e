//go:build !js

package host

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem"
)

const (
	maxLines     = 4096 // wait for a reader that has stopped; more are dropped
	flushTimeout = 2 * time.Second

	eventsPerSecond, eventBurst = 50, 1000
)

// journal logs on a goroutine of its own, so that a full pipe never holds up a match.
type journal struct {
	handler slog.Handler
	lines   chan slog.Record
	events  *rate.Limiter
	dropped atomic.Int64
	closing chan struct{}
	done    chan struct{}
}

func newJournal(logger *slog.Logger) *journal {
	j := &journal{
		handler: logger.Handler(), lines: make(chan slog.Record, maxLines), events: rate.NewLimiter(eventsPerSecond, eventBurst),
		closing: make(chan struct{}), done: make(chan struct{}),
	}
	go j.run()
	return j
}

func (j *journal) run() {
	defer close(j.done)
	for {
		select {
		case line := <-j.lines:
			_ = j.handler.Handle(context.Background(), line) // there is nowhere to report it
			if len(j.lines) == 0 && j.dropped.Load() > 0 {
				j.write(slog.LevelWarn, "lines were left out of the log", "count", j.dropped.Swap(0))
			}
		case <-j.closing:
			if len(j.lines) == 0 {
				return
			}
		}
	}
}

func (j *journal) write(level slog.Level, message string, pairs ...any) {
	if !j.handler.Enabled(context.Background(), level) {
		return
	}
	line := slog.NewRecord(time.Now(), level, message, 0)
	line.Add(pairs...)
	select {
	case j.lines <- line:
	default:
		j.dropped.Add(1)
	}
}

// event logs as many as a match can need, since clients can cause any number.
func (j *journal) event(event tandem.Event, pairs ...any) {
	level := slog.LevelInfo
	switch event.Kind {
	case tandem.RecordingFailed:
		level = slog.LevelError
	case tandem.Slowed:
		level = slog.LevelWarn
	case tandem.CommandRefused, tandem.RequestRefused:
		level = slog.LevelDebug
	}
	j.limited(level, event.String(), pairs...)
}

// limited is write for what clients can cause.
func (j *journal) limited(level slog.Level, message string, pairs ...any) {
	switch {
	case !j.handler.Enabled(context.Background(), level):
	case level == slog.LevelError || j.events.Allow():
		j.write(level, message, pairs...)
	default:
		j.dropped.Add(1)
	}
}

func (j *journal) close() {
	close(j.closing)
	select {
	case <-j.done:
	case <-time.After(flushTimeout):
	}
}
