//go:build !js

package host

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/tandem/tandem/authority"
)

// idleEvery is how often a host without a match shows that it is alive.
const idleEvery = 50 * time.Millisecond

// Booking is one match for a host that is OnDemand.
type Booking struct {
	// Server replaces the Config's, but for the Transport. Its Record, if set, gets the replay too.
	Server authority.ServerConfig
	// AfterUpdate follows the Config's.
	AfterUpdate func(*authority.Server)
}

type booked struct {
	Booking
	ctx  context.Context
	done chan error
}

var errStopped = errors.New("the host is stopping")

// Play has Run serve one match, and returns once that has ended. The end of ctx ends it early. If too
// few players came, the error is a tandem.ErrTimeout. It is safe from any goroutine, and calls take turns.
func (h *Host) Play(ctx context.Context, booking Booking) error {
	if !h.cfg.OnDemand {
		return errors.New("only a host that is OnDemand takes a Booking")
	}
	b := booked{booking, ctx, make(chan error)}
	select {
	case h.bookings <- b:
		return <-b.done
	case <-h.stopped:
		return errStopped
	case <-ctx.Done():
		return ctx.Err()
	}
}

// serveBookings returns when the host drains or fails. A match's own failure is only its caller's.
func (h *Host) serveBookings(ctx context.Context) error {
	for {
		b, more, err := idle(ctx, h, h.bookings)
		if !more {
			return err
		}
		b.done <- h.playBooked(ctx, b)
	}
}

// idle waits for a value. It reports false if the host is to stop first.
func idle[T any](ctx context.Context, h *Host, next <-chan T) (value T, came bool, err error) {
	ticker := time.NewTicker(idleEvery)
	defer ticker.Stop()
	for !h.draining.Load() && ctx.Err() == nil {
		select {
		case value = <-next:
			return value, true, nil
		case err = <-h.sockets.failed:
			return value, false, err
		case <-ticker.C:
			h.monitor.idle()
		}
	}
	return value, false, nil
}

func (h *Host) playBooked(ctx context.Context, b booked) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.ctx, cancel)()
	settings := b.Server
	h.match = settings.Match.Clone()
	file, err := h.recorder.begin()
	if err != nil { // as when a disk fails in mid-match, play goes on
		h.log.write(slog.LevelError, "the match is not recorded", "error", err)
		h.monitor.recordingFailures.Inc()
	} else if file != nil && settings.Record != nil {
		settings.Record = &fork{to: [2]io.Writer{settings.Record, file}}
	} else if file != nil {
		settings.Record = file
	}
	if err := h.makeServer(settings); err != nil {
		h.recorder.discard()
		return err
	}
	h.recorder.announce()
	l := &loop{Host: h, afterUpdate: b.AfterUpdate}
	err = errors.Join(l.run(ctx), h.server.Close())
	if l.failure != nil { // of the sockets, which no later match would have either
		h.sockets.failed <- l.failure
	}
	return err
}

// fork writes a recording to two places, and fails only when both have. A file's failure shows when it is closed.
type fork struct {
	to   [2]io.Writer
	errs [2]error
}

func (f *fork) Write(data []byte) (int, error) {
	for i, w := range f.to {
		if f.errs[i] == nil {
			_, f.errs[i] = w.Write(data)
		}
	}
	if f.errs[0] != nil && f.errs[1] != nil {
		return 0, errors.Join(f.errs[:]...)
	}
	return len(data), nil
}
