package hub

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/transport"
)

const (
	// doubtAfter is the silence at which another link is dialled: two keep-alives are missing.
	// Neither a restarted server nor a firewall says that a datagram link is dead.
	doubtAfter = 2*keepAliveEvery + keepAliveEvery/2
	// The wait before the preferred network is tried again doubles from the one to the other.
	// It never shrinks, so a network that keeps failing disturbs the match ever less often.
	minProbeAfter, maxProbeAfter = 5 * time.Second, 10 * time.Minute
)

// maintain keeps a link up until Close, starting with p if that is attached already.
func (c *caller) maintain(p *peer) {
	ctx := c.hub.ctx
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		var err error
		if p == nil {
			p, err = c.enter(ctx, c.reach(ctx))
		}
		if p != nil || errors.Is(err, errTaken) {
			backoff = minBackoff
		}
		for p != nil {
			p, err = c.use(p)
		}
		c.note(err)
		// Two processes with one id would otherwise take it from each other for ever.
		if errors.Is(err, transport.ErrReplaced) && !c.replacedItself() || !wait.Sleep(ctx, backoff) {
			return
		}
	}
}

// replacedItself reports, once for each, whether a hello that this end gave up on may just have arrived.
func (c *caller) replacedItself() bool {
	since := time.Since(c.gaveUpAt)
	c.gaveUpAt = time.Time{}
	return since < handshakeTimeout
}

// use runs p until it ends, or until a better link, which it returns, has taken its place.
func (c *caller) use(p *peer) (*peer, error) {
	alive, cancel := context.WithCancel(c.hub.ctx)
	ended := make(chan error, 1)
	go func() {
		defer cancel()
		ended <- c.hub.serve(p)
	}()
	better := c.awaitBetter(alive, p)
	if alive.Err() != nil {
		better.discard()
		return nil, <-ended
	}
	next, err := c.enter(c.hub.ctx, better)
	// Even if no welcome came, the hello may have arrived. So p's goodbye now means nothing.
	p.link.Close()
	<-ended //nolint:errcheck // see above
	return next, err
}

// awaitBetter returns a secured link once p is silent, or is the fallback's and need not be.
// It returns none only when ctx has ended.
func (c *caller) awaitBetter(ctx context.Context, p *peer) attempt {
	probed := time.Now()
	for wait.Sleep(ctx, max(doubtAfter-p.silence(), minBackoff)) {
		var a attempt
		switch {
		case p.silence() >= doubtAfter:
			a = c.reachWhileSilent(ctx, p)
		case c.fellBack && time.Since(probed) >= c.probeAfter:
			brief, cancel := context.WithTimeout(ctx, doubtAfter)
			a = c.secure(brief, c.preferred)
			cancel()
			probed, c.probeAfter = time.Now(), min(2*c.probeAfter, maxProbeAfter)
		}
		if a.link != nil {
			return a
		}
		if isVerdict(a.err) {
			wait.Sleep(ctx, maxBackoff)
		}
	}
	return attempt{err: ctx.Err()}
}

// reachWhileSilent gives up once p is heard again, so that a short outage costs no link.
func (c *caller) reachWhileSilent(ctx context.Context, p *peer) attempt {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		defer cancel()
		for p.silence() >= doubtAfter && wait.Sleep(ctx, minBackoff) {
		}
	})
	return c.reach(ctx)
}
