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

// call makes one attempt to reach a peer. It also returns the id that the peer
// knows this end by.
func (h *hub) call(ctx context.Context, id tandem.PeerID, address string) (*peer, tandem.PeerID, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	link, err := h.carrier.Dial(ctx, address, h.keys)
	if err != nil {
		return nil, 0, err
	}
	inTime := context.AfterFunc(ctx, func() { link.Close() })
	welcome, err := h.greet(ctx, link, id)
	switch {
	case !inTime() || ctx.Err() != nil:
		err = errNoAnswer
	case err != nil:
	case !bytes.Equal(welcome.identity[:], h.keys.HostPublic):
		err = transport.ErrWrongKey
	case !h.idsFit(welcome, id):
		err = fmt.Errorf("%w: peer %d answered, and took this end for peer %d", tandem.ErrRefused, welcome.from, welcome.to)
	default:
		return newPeer(id, link), welcome.to, nil
	}
	link.Close()
	return nil, 0, err
}

// idsFit reports whether a welcome is from the peer that was dialled, and gives this
// end the id that it has or, if it has none yet, a usable one.
func (h *hub) idsFit(welcome greeting, dialled tandem.PeerID) bool {
	usable := welcome.to != dialled && welcome.to != tandem.NoPeer
	unchanged := h.local == tandem.NoPeer || welcome.to == h.local
	return welcome.from == dialled && usable && unchanged
}

// greet secures link, and says hello until there is an answer.
func (h *hub) greet(ctx context.Context, link Link, id tandem.PeerID) (greeting, error) {
	binding, err := link.Handshake(ctx)
	if err != nil {
		return greeting{}, err
	}
	hello := signGreeting(kindHello, h.local, id, h.identity, binding)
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

// firstCall tries until the server gives a verdict, so that it may start a little
// later than its client.
func (h *hub) firstCall(ctx context.Context, address string) (*peer, tandem.PeerID, error) {
	var cause error
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		p, local, err := h.call(ctx, transport.Server, address)
		if err == nil || errors.Is(err, transport.ErrFull) || errors.Is(err, transport.ErrWrongKey) || errors.Is(err, tandem.ErrRefused) {
			return p, local, err
		}
		if cause == nil || ctx.Err() == nil {
			cause = err
		}
		if wait.Sleep(ctx, backoff) {
			continue
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, 0, ctx.Err()
		}
		return nil, 0, fmt.Errorf("%w: %w", tandem.ErrTimeout, cause)
	}
}

// maintain keeps a link up until Close, starting with p if that is attached already.
func (h *hub) maintain(id tandem.PeerID, address string, p *peer) {
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		var err error
		if p == nil {
			p, _, err = h.call(h.ctx, id, address)
		}
		if p != nil {
			h.mu.Lock()
			h.peers[id] = p
			h.mu.Unlock()
			err, p, backoff = h.serve(p), nil, minBackoff
		}
		h.mu.Lock()
		h.failures[id] = err
		h.mu.Unlock()
		// Two processes with one id would otherwise take it from each other for ever.
		if errors.Is(err, transport.ErrReplaced) || !wait.Sleep(h.ctx, backoff) {
			return
		}
	}
}
