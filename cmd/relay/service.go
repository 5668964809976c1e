//go:build !js

package main

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/p2p"
)

// service is what the rooms of one process share.
type service struct {
	join     p2p.Config // without a Room
	deadline time.Duration
	folder   string // for recordings, if any
	offer    offer

	// open ends when no further match is to begin.
	open context.Context

	out, errOut io.Writer
	lines       chan line
}

type line struct {
	to   io.Writer
	text string
}

// maxLines wait for a reader that has stopped. More are dropped.
const maxLines = 4096

// serve returns when every room has ended, and any offer has been stopped or refused.
func (s *service) serve(ctx context.Context, names []string) error {
	s.lines = make(chan line, maxLines)
	var printer sync.WaitGroup
	printer.Go(func() {
		for l := range s.lines {
			fmt.Fprintln(l.to, l.text)
		}
	})
	defer func() { close(s.lines); printer.Wait() }()

	if s.offer.places > 0 {
		return s.serveWithOffer(ctx, names)
	}
	s.open = ctx
	return s.serveNamed(ctx, names)
}

// serveNamed returns when every room has ended. One that fails says so at once, and ends no other.
func (s *service) serveNamed(ctx context.Context, names []string) error {
	if len(names) == 1 && s.offer.places == 0 {
		return (&room{service: s, name: names[0], alone: true}).serve(ctx)
	}
	var (
		serving sync.WaitGroup
		failed  atomic.Int32
	)
	names = s.distinct(names)
	for _, name := range names {
		serving.Go(func() {
			if err := (&room{service: s, name: name}).serve(ctx); err != nil {
				failed.Add(1)
				s.print(s.errOut, "room %q: error: %v", name, err)
			}
		})
	}
	serving.Wait()
	if failed.Load() > 0 {
		return fmt.Errorf("%d of %d rooms failed", failed.Load(), len(names))
	}
	return nil
}

// distinct keeps the first spelling of each room. A standby in the relay's own process
// would die with it, and make it look safe to leave without a goodbye.
func (s *service) distinct(names []string) (kept []string) {
	spelling := map[string]string{}
	for _, name := range names {
		code, err := rendezvous.CleanCode(name)
		if first, seen := spelling[code]; seen && err == nil { // a bad code fails when it joins
			s.print(s.errOut, "room %q: the same as %q, and served once", name, first)
			continue
		}
		spelling[code], kept = name, append(kept, name)
	}
	return kept
}

// print queues one whole line, whatever a peer has put into it. It never holds up a match.
func (s *service) print(to io.Writer, format string, args ...any) {
	select {
	case s.lines <- line{to, rendezvous.Printable(fmt.Sprintf(format, args...))}:
	default:
	}
}
