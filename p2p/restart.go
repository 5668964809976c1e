package p2p

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// An ICE restart gives up the old path before it has a new one, and cannot finish
// without the signal server. An outage heals sooner if left alone. So a broken link
// restarts only once an address has changed or it has waited long, and only on a
// request that has just come through the server.
const (
	askRestart = "restart" // sent in place of a candidate

	addressCheckInterval = 500 * time.Millisecond
	maxOutage            = 4 * time.Second // from when ICE reports the loss
	restartInterval      = 3 * time.Second // what a restart gets to succeed
)

func (l *link) hasPath() bool {
	state := l.pc.ICEConnectionState()
	return state == webrtc.ICEConnectionStateConnected || state == webrtc.ICEConnectionStateCompleted
}

func (l *link) broken() bool { return l.isOpen() && !l.hasPath() }

// watch asks for restarts while the link needs one.
func (l *link) watch(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-l.iceChanged:
		case <-ctx.Done():
		}
		if l.hidden() && l.hasPath() { // its own gathering shows only the TURN server's address
			round, cancel := context.WithTimeout(ctx, addressCheckInterval)
			for address := range l.ownAddresses(round) {
				l.local.note(address)
			}
			cancel()
		}
		l.repair(ctx)
	}
}

func (l *link) repair(ctx context.Context) {
	since, moved, givenUp := time.Now(), false, false
	for !givenUp && ctx.Err() == nil && l.broken() {
		state := l.pc.ICEConnectionState()
		// Once ICE has failed, the peer has most likely gone. If not, it can still ask for a restart.
		givenUp = state == webrtc.ICEConnectionStateFailed
		round, cancel := context.WithTimeout(ctx, addressCheckInterval)
		// During a restart the link's addresses are still coming in, and any might seem new.
		if !moved && state == webrtc.ICEConnectionStateDisconnected && l.moved(round) {
			moved = true
			l.owner.redial()
		}
		if moved || time.Since(since) >= maxOutage {
			l.signal(rendezvous.Signal{Candidate: askRestart})
		}
		<-round.Done()
		cancel()
	}
}

// redial drops the socket to the server, which died with the old address but would
// take seconds to notice. Links that find the same move share one redial.
func (c *Conn) redial() {
	s := c.server
	s.mu.Lock()
	socket, due := s.socket, s.reconnectFor > 0 && time.Since(c.redialed) >= restartInterval
	if due {
		c.redialed = time.Now()
	}
	s.mu.Unlock()
	if due {
		_ = socket.Close()
	}
}

// moved reports whether this machine has an address that the link does not know.
func (l *link) moved(ctx context.Context) bool {
	for address := range l.ownAddresses(ctx) {
		if l.local.note(address) {
			return true
		}
	}
	return false
}

// ownAddresses yields this machine's addresses, its own and as STUN sees them, until ctx
// ends. It gathers on a spare connection, which tells no peer.
func (l *link) ownAddresses(ctx context.Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		stunOnly := slices.DeleteFunc(slices.Clone(l.rtc.ICEServers), isTURN)
		probe, err := l.owner.api.NewPeerConnection(webrtc.Configuration{ICEServers: stunOnly})
		if err != nil {
			return
		}
		defer l.watching.Go(func() { _ = closePeerConnection(probe) })
		found := make(chan string, maxCandidates)
		probe.OnICECandidate(func(c *webrtc.ICECandidate) {
			// A browser's made-up .local names say nothing about its address.
			if c != nil && !strings.HasSuffix(c.Address, ".local") && len(found) < cap(found) {
				found <- c.Address
			}
		})
		if _, err := probe.CreateDataChannel("probe", nil); err != nil {
			return
		}
		if offer, err := probe.CreateOffer(nil); err != nil || probe.SetLocalDescription(offer) != nil {
			return
		}
		for more := true; more; {
			select {
			case address := <-found:
				more = yield(address)
			case <-ctx.Done():
				return
			}
		}
	}
}

// restart serves the peer's request. Only the caller offers, so offers never cross;
// the other end sends the request back, which shows that the server carries both ways.
func (l *link) restart() error {
	switch {
	case !l.broken():
	case !l.caller:
		l.signal(rendezvous.Signal{Candidate: askRestart})
	case time.Since(l.restarted) >= restartInterval && !l.offering():
		l.restarted = time.Now()
		return l.offer()
	default:
		// A redial may have swallowed the offer, its answer or candidates. Sent again,
		// both descriptions carry all the candidates so far.
		l.signal(rendezvous.Signal{Offer: l.pc.LocalDescription().SDP})
	}
	return nil
}
