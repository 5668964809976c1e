//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/p2p"
)

const (
	// maxOpenOffers wait at the server, each on a socket of its own, for a burst of matches.
	maxOpenOffers = 4
	// offerPause follows an offer that failed, so that a fault is not repeated at full speed.
	offerPause = time.Second
)

// offer is what the command offers to the server's queues.
type offer struct {
	places  int
	regions []string
	drain   time.Duration
}

func (o *offer) register(flags *pflag.FlagSet) {
	flags.IntVar(&o.places, "offer", 0, "offer to relay quick matches, in up to `N` rooms at once")
	flags.StringSliceVar(&o.regions, "region", nil, "with --offer, serve the players of the region with this `NAME` (default: of any)")
	flags.DurationVar(&o.drain, "drain", 10*time.Minute, "with --offer, the longest wait, after SIGTERM, for quick matches to end")
}

func (o *offer) check(flags *pflag.FlagSet) error {
	for _, name := range []string{"region", "drain"} {
		if flags.Changed(name) && !flags.Changed("offer") {
			return fmt.Errorf("--%s needs --offer", name)
		}
	}
	blank := func(region string) bool { return strings.TrimSpace(region) == "" }
	switch {
	case flags.Changed("offer") && o.places < 1:
		return fmt.Errorf("--offer is %d, and must be at least 1", o.places)
	case o.drain < 0:
		return fmt.Errorf("--drain is %v, and must not be negative", o.drain)
	case flags.Changed("region") && (len(o.regions) == 0 || slices.ContainsFunc(o.regions, blank)):
		return errors.New("--region: a name is empty") // which would mean any
	}
	return nil
}

// offering keeps a service's places filled with the rooms of strangers.
type offering struct {
	*service
	close    context.CancelCauseFunc // ends the service's open
	accepted atomic.Bool             // the server has taken an offer, so its address is right
}

// serveWithOffer runs until stop ends or the server refuses the offer, and then lets the running
// matches finish. But a named room may have a standby, and so stop hands it over at once.
func (s *service) serveWithOffer(stop context.Context, names []string) error {
	o := &offering{service: s}
	s.open, o.close = context.WithCancelCause(stop)
	defer o.close(nil)
	running, cutOff := context.WithCancel(context.WithoutCancel(stop))
	defer cutOff()
	named, handOver := context.WithCancel(running)
	defer handOver()
	defer context.AfterFunc(stop, handOver)()

	var (
		rooms    sync.WaitGroup
		namedErr error
	)
	rooms.Go(func() { namedErr = s.serveNamed(named, names) })
	o.fill(running, &rooms)

	var refusal error
	if failed, ok := errors.AsType[*p2p.JoinError](context.Cause(s.open)); ok {
		refusal = fmt.Errorf("--offer: %w", failed)
		s.print(s.errOut, "no longer offering: %v", failed)
	}
	s.print(s.out, "draining: running matches have %v to finish", s.offer.drain)
	defer time.AfterFunc(s.offer.drain, cutOff).Stop()
	rooms.Wait()
	return cmp.Or(refusal, namedErr)
}

// fill makes an offer whenever a place is free and few are open, until the service closes.
func (o *offering) fill(running context.Context, rooms *sync.WaitGroup) {
	places, offers := make(chan struct{}, o.offer.places), make(chan struct{}, maxOpenOffers)
	take := func(from chan struct{}) bool {
		select {
		case from <- struct{}{}:
		case <-o.open.Done():
		}
		return o.open.Err() == nil
	}
	for take(places) && take(offers) {
		rooms.Go(func() {
			taken := sync.OnceFunc(func() { <-offers })
			o.serveOne(running, taken)
			taken()
			<-places
		})
	}
}

// serveOne makes one offer and serves the room that it brings. It calls taken as soon as there
// is a room, since a lobby may be long in starting its first match.
func (o *offering) serveOne(running context.Context, taken func()) {
	config := o.join
	config.Quick, config.Regions = &p2p.Quick{}, o.offer.regions
	config.OnProgress = func(p p2p.Progress) {
		if p.Stage == p2p.StageWait && !o.accepted.Swap(true) {
			o.print(o.out, "offering to relay %d rooms at once", o.offer.places)
		}
		if len(p.Members) > 0 {
			taken()
		}
	}
	conn, err := p2p.Join(o.open, config)
	switch {
	case err == nil:
		r := &room{service: o.service, name: conn.Room(), offered: true}
		if err := r.failure(running, r.relay(running, conn, false)); err != nil {
			o.print(o.errOut, "room %q: error: %v", r.name, err)
		}
	case o.open.Err() != nil:
	case o.wouldRecur(err):
		o.close(err)
	default:
		o.print(o.errOut, "an offer failed, and will be made again: %v", err)
		wait.Sleep(o.open, offerPause)
	}
}

// wouldRecur reports whether it is the offer itself that is wrong, and not one room or one moment.
func (o *offering) wouldRecur(err error) bool {
	failed, ok := errors.AsType[*p2p.JoinError](err)
	return ok && failed.Stage < p2p.StageWait && (errors.Is(err, tandem.ErrRefused) || !o.accepted.Load())
}
