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

// parting is how long links may still take to open once a peer or the server has
// gone. All that they need may have been exchanged, and may already be on its way.
const parting = 2 * time.Second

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
	needless := func(l *link) bool {
		return !c.servedBy(l.peer, l.role) || !anyWillDo && l.role == rendezvous.Player && !slices.Contains(start.Seats, l.peer)
	}
	messages := c.server.messages
	doomed := map[*link]*time.Timer{}
	doom := func(l *link, cause error) {
		if doomed[l] == nil {
			doomed[l] = time.AfterFunc(parting, func() { l.fail(cause) })
		}
	}
	defer func() {
		for _, timer := range doomed {
			timer.Stop()
		}
	}()
	for {
		needed := slices.DeleteFunc(slices.Clone(c.allLinks()), needless)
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
					j.culprit = l.peer
					return *failure
				}
			} else if messages == nil {
				doom(l, c.server.err)
			} else if !c.listed(l) {
				doom(l, ErrPeerLeft)
			}
		}
		select {
		case m, ok := <-messages:
			if !ok {
				messages = nil
			} else if err := c.hear(m); err != nil {
				return err
			}
		case <-c.changed:
		case <-ctx.Done():
			j.culprit = pending[0].peer
			return fmt.Errorf("%w: %s", context.Cause(ctx), pending[0].progress())
		}
	}
}
