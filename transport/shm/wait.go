//go:build linux

package shm

import "time"

// Wait is what transport.Wait asks for. One goroutine at a time sleeps on the bells, and
// any others wait for it to get up.
func (c *conn) Wait(timeout time.Duration) bool {
	if ready, closed := c.look(); ready || closed || timeout <= 0 {
		return ready
	}
	start := time.Now()
	if !c.takeBed(timeout) {
		ready, _ := c.look()
		return ready
	}
	defer func() { <-c.bed }()
	for {
		c.askToBeWoken()
		ready, closed := c.look()
		if left := timeout - time.Since(start); !ready && !closed && left > 0 {
			c.rung = c.sleep(left)
			ready, closed = c.look()
		}
		if ready || closed || time.Since(start) >= timeout {
			c.getUp()
			return ready
		}
	}
}

func (c *conn) look() (ready, closed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.closed && c.readAhead(), c.closed
}

func (c *conn) takeBed(timeout time.Duration) bool {
	select {
	case c.bed <- struct{}{}: // without the cost of a timer
		return true
	default:
	}
	select {
	case c.bed <- struct{}{}:
		return true
	case <-time.After(timeout):
		return false
	}
}

// askToBeWoken must be followed by a look, for the packets of writers who missed the request.
// It also hushes the bells of the last sleep, which would have delayed a packet had it been done then.
func (c *conn) askToBeWoken() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, peer := range c.rung {
		if l := c.byPeer[peer]; l != nil {
			l.bell.hush()
		}
	}
	c.rung = nil
	for _, l := range c.lanes {
		l.in.ring.asleep.Store(true)
	}
}

// getUp spares the writers their system calls.
func (c *conn) getUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.lanes {
		l.in.ring.asleep.Store(false)
	}
}
