//go:build !js

package signal

import (
	"context"
	"time"
)

// pingOverdue is how long a client that has promised pings may be silent, and then take to answer one.
const pingOverdue = 4 * time.Second

// expectPings finds a dead client in seconds, where the keep-alive would take half a minute.
// Silence alone is no proof: a hidden page's timers stop, but its browser still answers.
func (c *client) expectPings() {
	for {
		select {
		case <-c.heard:
		case <-time.After(pingOverdue):
			c.ping(pingOverdue)
		case <-c.ctx.Done():
			return
		}
	}
}

// confirm asks the client for a sign of life, unless it has only just come, and reports whether
// that came promptly.
func (c *client) confirm() (prompt bool, err error) {
	began := time.Now()
	if began.Sub(c.arrived) < confirmTimeout/4 {
		return true, nil
	}
	answered := make(chan struct{})
	c.workers.Go(func() {
		defer close(answered)
		c.ping(c.server.config.KeepAlive)
	})
	for {
		select {
		case <-answered:
			return time.Since(began) < confirmTimeout, context.Cause(c.ctx)
		case _, ok := <-c.inbox:
			if !ok {
				return false, c.readErr
			}
		}
	}
}

// ping disconnects a client that does not answer in time.
func (c *client) ping(timeout time.Duration) {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	if err := c.socket.Ping(ctx); err != nil {
		c.disconnect(err)
	}
}
