package hub

import (
	"context"
	"fmt"
	"time"

	"github.com/tandem/tandem/internal/wait"
)

const (
	// headStart spares a server the fallback's handshake for most clients.
	headStart = 250 * time.Millisecond
	// grace is how long a secured fallback waits. It outlasts the longest backoff, so that
	// the preferred network is tried at least once after a server has come back.
	grace = maxBackoff + 100*time.Millisecond
)

// attempt is a link whose handshake is done, or else the reason why there is none.
type attempt struct {
	link     Link
	binding  []byte
	fellBack bool
	err      error
}

func (a attempt) discard() {
	if a.link != nil {
		a.link.Close()
	}
}

// reach tries for a link until it has one, or a verdict, or ctx ends.
func (c *caller) reach(ctx context.Context) attempt {
	if c.fallback == nil {
		return c.persist(ctx, c.preferred)
	}
	// A shunned network gives up its advantage, once.
	preferredAfter, fallbackAfter, patience := time.Duration(0), headStart, grace
	if c.shunning {
		preferredAfter, fallbackAfter, patience, c.shunning = doubtAfter, 0, 0, false
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	fallback := make(chan attempt, 1)
	go func() {
		defer cancel()
		a := c.persistAfter(ctx, fallbackAfter, c.fallback)
		a.fellBack = true
		wait.Sleep(ctx, patience)
		fallback <- a
	}()
	first := c.persistAfter(ctx, preferredAfter, c.preferred)
	cancel()
	switch second := <-fallback; {
	case first.err == nil:
		second.discard()
		return first
	case second.err == nil || isVerdict(second.err):
		return second
	default:
		return attempt{err: fmt.Errorf("%w; and on falling back: %w", first.err, second.err)}
	}
}

func (c *caller) persistAfter(ctx context.Context, delay time.Duration, dialer Dialer) attempt {
	if !wait.Sleep(ctx, delay) {
		return attempt{err: ctx.Err()}
	}
	return c.persist(ctx, dialer)
}

// persist is reach on one network.
func (c *caller) persist(ctx context.Context, dialer Dialer) attempt {
	var cause error
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		a := c.secure(ctx, dialer)
		if a.err == nil || isVerdict(a.err) {
			return a
		}
		if cause == nil || ctx.Err() == nil { // an attempt that was cut short says less
			cause = a.err
			c.note(cause)
		}
		if !wait.Sleep(ctx, backoff) {
			return attempt{err: cause}
		}
	}
}

// secure makes one attempt.
func (c *caller) secure(ctx context.Context, dialer Dialer) attempt {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	link, err := dialer.Dial(ctx, c.address, c.hub.keys)
	if err != nil {
		return attempt{err: err}
	}
	inTime := context.AfterFunc(ctx, func() { link.Close() })
	binding, err := link.Handshake(ctx)
	if !inTime() || ctx.Err() != nil {
		err = errNoAnswer
	}
	if err != nil {
		link.Close()
		return attempt{err: err}
	}
	return attempt{link: link, binding: binding}
}
