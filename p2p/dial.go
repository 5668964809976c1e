package p2p

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"sync"
	"time"
)

const (
	attemptTimeout = 10 * time.Second
	// minHeadStart is what a dial gets before another begins beside it, doubled for each that hangs.
	minHeadStart           = time.Second
	minBackoff, maxBackoff = 100 * time.Millisecond, 2 * time.Second
)

// dialer opens sockets to one of several instances.
type dialer struct {
	servers []*url.URL
	next    int
	backoff time.Duration
	took    time.Duration   // the last dial that worked, which is two round trips or more
	needed  <-chan struct{} // a link waits for the server, so do not back off
}

type dialed struct {
	socket socket
	err    error
}

// dial returns the first socket that opens. It goes round the servers until ctx ends or,
// after a round with no dial left under way, giveUp accepts the last error. It does not wait
// for a dial that hangs, as one does that began from an address which has since gone.
func (d *dialer) dial(ctx context.Context, giveUp func(error) bool) (socket, error) {
	ctx, cancel := context.WithCancel(ctx)
	var dials sync.WaitGroup
	defer dials.Wait()
	defer cancel()
	var (
		results           = make(chan dialed)
		cancels           []context.CancelFunc
		pending, failures int
		began             time.Time
		patience          = d.headStart()
		lastErr           error
	)
	due := time.NewTimer(0)
	defer due.Stop()
	for {
		select {
		case <-due.C:
			if len(cancels) >= maxDials {
				cancels[0]()
				cancels = cancels[1:]
			}
			cancels = append(cancels, d.begin(ctx, &dials, results))
			due.Reset(patience)
			pending, began, patience = pending+1, time.Now(), min(2*patience, attemptTimeout)
		case <-d.needed:
			if time.Since(began) >= minHeadStart && pending < maxDials {
				due.Reset(0)
			}
		case result := <-results:
			if result.err == nil {
				d.took = time.Since(began)
				return result.socket, nil
			}
			if pending--; errors.Is(result.err, context.Canceled) {
				continue
			}
			lastErr, failures, patience = result.err, failures+1, d.headStart()
			if pending == 0 && failures >= len(d.servers) && giveUp(lastErr) {
				return nil, lastErr
			}
			if failures%len(d.servers) == 0 {
				due.Reset(d.pause())
			} else {
				due.Reset(0)
			}
		case <-ctx.Done():
			if lastErr != nil {
				return nil, fmt.Errorf("%w: %w", context.Cause(ctx), lastErr)
			}
			return nil, context.Cause(ctx)
		}
	}
}

// begin dials the next server in the background.
func (d *dialer) begin(ctx context.Context, dials *sync.WaitGroup, results chan<- dialed) context.CancelFunc {
	server := d.servers[d.next]
	d.next = (d.next + 1) % len(d.servers)
	attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
	dials.Go(func() {
		defer cancel()
		opened, err := dialSocket(attempt, server)
		select {
		case results <- dialed{opened, err}:
		case <-ctx.Done():
			if err == nil {
				_ = opened.Close()
			}
		}
	})
	return cancel
}

func (d *dialer) headStart() time.Duration { return max(minHeadStart, 2*d.took) }

// pause grows, and is random so that an instance's clients do not all come at once.
func (d *dialer) pause() time.Duration {
	d.backoff = min(max(2*d.backoff, minBackoff), maxBackoff)
	return d.backoff/2 + rand.N(d.backoff/2)
}
