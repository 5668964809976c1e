package p2p

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// departureGrace is how long a link may still take to open once its peer has left the
// server, or the server has gone: the two ends may already have all the signals they need.
const departureGrace = 2 * time.Second

// connect waits for the links that a session needs to begin: all of them to start
// a match, and any one to enter or watch it.
func (j *joiner) connect(ctx context.Context, start *rendezvous.Start) error {
	c := j.conn
	if j.config.HideAddress {
		if !slices.ContainsFunc(c.rtc.ICEServers, isTURN) {
			return errors.New("HideAddress needs a TURN server, and the signal server names none")
		}
		c.rtc.ICETransportPolicy = webrtc.ICETransportPolicyRelay
	}
	if err := c.relink(start); err != nil {
		return err
	}
	anyWillDo := start.Late || j.config.Role == Watching
	unneeded := func(l *link) bool {
		latecomer := l.role == rendezvous.Player && !slices.Contains(start.Seats, l.peer)
		return !c.servedBy(l.peer, l.role) || latecomer && !anyWillDo
	}
	messages := c.server.messages
	failTimers := map[*link]*time.Timer{}
	failSoon := func(l *link, cause error) {
		if failTimers[l] == nil {
			failTimers[l] = time.AfterFunc(departureGrace, func() { l.fail(cause) })
		}
	}
	defer func() {
		for _, timer := range failTimers {
			timer.Stop()
		}
	}()
	for {
		needed := slices.DeleteFunc(slices.Clone(c.allLinks()), unneeded)
		pending := slices.DeleteFunc(slices.Clone(needed), func(l *link) bool { return l.opened.Load() })
		switch {
		case anyWillDo && len(needed) == 0:
			return errors.New("nobody in the room can serve this peer")
		case len(pending) == 0, anyWillDo && len(pending) < len(needed):
			return nil
		}
		failed := 0
		for _, l := range pending {
			if failure := l.failure.Load(); failure != nil {
				if failed++; !anyWillDo || failed == len(pending) {
					j.unreachable = l.peer
					return *failure
				}
			} else if messages == nil {
				failSoon(l, c.server.err)
			} else if !c.listed(l) {
				failSoon(l, ErrPeerLeft)
			}
		}
		select {
		case m, ok := <-messages:
			if !ok {
				messages = nil
			} else if err := c.handle(m); err != nil {
				return err
			}
		case <-c.changed:
		case <-ctx.Done():
			j.unreachable = pending[0].peer
			return fmt.Errorf("%w: %s", context.Cause(ctx), pending[0].progress())
		}
	}
}
