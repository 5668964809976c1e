package hub

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/transport"
)

// ResendEvery is how often a handshake's message is repeated until it is answered.
const ResendEvery = 200 * time.Millisecond

// The pause before a redial doubles from the one to the other.
const minBackoff, maxBackoff = 25 * time.Millisecond, 500 * time.Millisecond

var errNoAnswer = errors.New("no answer: nobody is there, or their key is different")

// caller keeps up the link to one peer that this end dials. One goroutine drives it.
//
// It may secure several links at once, but says hello on only one at a time: the other
// end takes each hello for a newer Conn, and tells the link before it to stop for good.
type caller struct {
	hub                 *hub
	id                  tandem.PeerID
	address             string
	preferred, fallback Dialer // fallback may be nil

	claim      tandem.PeerID // the id that a hello asks for, or NoPeer for any
	fellBack   bool          // the latest link is the fallback's
	shunning   bool          // the preferred network carried the last handshake, but not its greeting
	gaveUpAt   time.Time     // on the last hello that got no answer, and may yet arrive
	probeAfter time.Duration // on the fallback, before the preferred network is tried again
}

func (h *hub) newCaller(id tandem.PeerID, address string, preferred, fallback Dialer) *caller {
	return &caller{hub: h, id: id, address: address, preferred: preferred, fallback: fallback, claim: h.Local(), probeAfter: minProbeAfter}
}

// isVerdict reports whether err is the other end's answer, and not the lack of one.
func isVerdict(err error) bool {
	return errors.Is(err, transport.ErrFull) || errors.Is(err, transport.ErrWrongKey) || errors.Is(err, tandem.ErrRefused)
}

// note keeps the cause for Status.
func (c *caller) note(err error) {
	c.hub.mu.Lock()
	defer c.hub.mu.Unlock()
	c.hub.failures[c.id] = err
}

// firstCall tries until the server gives a verdict, so that it may start a little
// later than its client.
func (c *caller) firstCall(ctx context.Context) (*peer, error) {
	var cause error
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		p, err := c.enter(ctx, c.reach(ctx))
		if err == nil || isVerdict(err) {
			return p, err
		}
		if cause == nil || ctx.Err() == nil {
			cause = err
		}
		if wait.Sleep(ctx, backoff) {
			continue
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%w: %w", tandem.ErrTimeout, cause)
	}
}

// enter greets the peer over a secured link, and makes that the hub's link to it.
func (c *caller) enter(ctx context.Context, a attempt) (*peer, error) {
	if a.err != nil {
		return nil, a.err
	}
	hasChoice, patience := c.fallback != nil && !a.fellBack, handshakeTimeout
	if hasChoice {
		patience = doubtAfter
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	inTime := context.AfterFunc(ctx, func() { a.link.Close() })
	welcome, err := c.greet(ctx, a.link, a.binding)
	switch {
	case !inTime() || ctx.Err() != nil:
		err, c.shunning, c.gaveUpAt = errNoAnswer, hasChoice, time.Now()
	case errors.Is(err, errTaken) && c.hub.addr == nil: // the id of a mesh's peer is fixed
		c.claim = tandem.NoPeer
	case err != nil:
	case !bytes.Equal(welcome.identity[:], c.hub.keys.HostPublic):
		err = transport.ErrWrongKey
	case !c.idsFit(welcome):
		err = fmt.Errorf("%w: peer %d answered, and took this end for peer %d", tandem.ErrRefused, welcome.from, welcome.to)
	default:
		p := newPeer(c.id, a.link)
		c.claim, c.fellBack = welcome.to, a.fellBack
		c.hub.mu.Lock()
		defer c.hub.mu.Unlock()
		c.hub.local.Store(uint32(welcome.to))
		c.hub.route(p)
		return p, nil
	}
	a.link.Close()
	return nil, err
}

// idsFit reports whether a welcome is from the peer that was dialled, and gives this
// end the id that it asked for or, if it asked for none, a usable one.
func (c *caller) idsFit(welcome greeting) bool {
	usable := welcome.to != c.id && welcome.to != tandem.NoPeer
	asAsked := c.claim == tandem.NoPeer || welcome.to == c.claim
	return welcome.from == c.id && usable && asAsked
}

// greet says hello until there is an answer.
func (c *caller) greet(ctx context.Context, link Link, binding []byte) (greeting, error) {
	hello := signGreeting(kindHello, c.claim, c.id, c.hub.identity, binding)
	ctx, answered := context.WithCancel(ctx)
	var repeating sync.WaitGroup
	defer repeating.Wait()
	defer answered()
	repeating.Go(func() {
		for link.Write(hello) == nil && wait.Sleep(ctx, ResendEvery) {
		}
	})

	buffer := make([]byte, maxMessage)
	for {
		n, err := link.Read(buffer)
		switch {
		case err != nil:
			return greeting{}, err
		case n > 0 && buffer[0] == kindGoodbye:
			return greeting{}, goodbyeError(buffer[:n])
		case n > 0 && buffer[0] == kindWelcome:
			welcome, ok := openGreeting(kindWelcome, buffer[:n], binding)
			if !ok {
				return greeting{}, transport.ErrWrongKey
			}
			return welcome, nil
		}
	}
}
