package hub

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/inbox"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/keyring"
)

// maxQueuedPackets bounds the packets that wait for one peer, or from one.
const maxQueuedPackets = 256

type hub struct {
	carrier  Carrier
	keys     keyring.Ring
	identity ed25519.PrivateKey
	local    tandem.PeerID
	listener Listener // nil for a client
	// admit gives the id of a peer that has dialled. It runs under mu.
	admit func(hello greeting) (tandem.PeerID, reason)

	ctx     context.Context // ends with Close
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex // never held across I/O
	peers    map[tandem.PeerID]*peer
	failures map[tandem.PeerID]error // of those that this end dials
	pending  []Link                  // accepted but not yet greeted, oldest first
	clients  *registry               // nil but for a server
	inbox    *inbox.Inbox
}

func newHub(carrier Carrier, keys keyring.Ring, local tandem.PeerID, maxPeers int) *hub {
	h := &hub{
		carrier: carrier, keys: keys, identity: keys.Host, local: local,
		peers: map[tandem.PeerID]*peer{}, failures: map[tandem.PeerID]error{},
		// Packets outlast their link, so there is room for as many senders that have left.
		inbox: inbox.New(inbox.Config{MaxPackets: maxQueuedPackets, MaxSenders: 2 * maxPeers, Copy: true}),
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	return h
}

func (h *hub) Local() tandem.PeerID { return h.local }

func (h *hub) Send(to tandem.PeerID, packet []byte) error {
	if len(packet) > tandem.MaxPacket {
		return &tandem.LimitError{What: "packet size", Got: len(packet), Max: tandem.MaxPacket}
	}
	if h.ctx.Err() != nil {
		return net.ErrClosed
	}
	h.mu.Lock()
	p := h.peers[to]
	h.mu.Unlock()
	if p == nil {
		return transport.ErrNotConnected
	}
	p.send(packet)
	return nil
}

func (h *hub) Recv() (tandem.Packet, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.inbox.Pop()
}

func (h *hub) Peers() []tandem.PeerID {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.peers))
}

func (h *hub) Status(id tandem.PeerID) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.peers[id] != nil:
		return nil
	case h.failures[id] != nil:
		return fmt.Errorf("%w: %w", transport.ErrNotConnected, h.failures[id])
	}
	return transport.ErrNotConnected
}

func (h *hub) Addr() net.Addr {
	if h.listener == nil {
		return nil
	}
	return h.listener.Addr()
}

func (h *hub) Close() error {
	h.cancel()
	h.running.Wait()
	return nil
}

// attach makes p the link to its peer, in place of any other. It runs under mu.
func (h *hub) attach(p *peer) {
	if old := h.peers[p.id]; old != nil {
		old.dismiss(replaced)
	}
	h.peers[p.id] = p
}

// serve runs an attached link to its end, and returns the cause.
func (h *hub) serve(p *peer) error {
	defer context.AfterFunc(h.ctx, func() { p.dismiss(closing) })()
	err := p.run(func(packet []byte) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.peers[p.id] == p {
			h.inbox.Push(tandem.Packet{From: p.id, Data: packet, At: time.Now()})
		}
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.peers[p.id] == p {
		delete(h.peers, p.id)
		if h.clients != nil {
			h.clients.leave(p.id, time.Now())
		}
	}
	return err
}
