package hub

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/inbox"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/keyring"
)

// maxQueuedPackets bounds the packets that wait for one peer, or from one.
const maxQueuedPackets = 256

type hub struct {
	keys     keyring.Ring
	identity ed25519.PrivateKey
	local    atomic.Uint32 // a tandem.PeerID; only a client's changes
	addr     net.Addr      // nil for a client
	// admit gives the id of a peer that has dialled. It runs under mu.
	admit func(hello greeting) (tandem.PeerID, reason)

	ctx     context.Context // ends with Close
	cancel  context.CancelFunc
	running sync.WaitGroup
	arrived chan struct{} // the inbox may have packets

	mu       sync.Mutex // never held across I/O
	peers    map[tandem.PeerID]*peer
	failures map[tandem.PeerID]error // of those that this end dials
	pending  []Link                  // accepted but not yet greeted, oldest first
	clients  *registry               // nil but for a server
	inbox    *inbox.Inbox
}

func newHub(keys keyring.Ring, local tandem.PeerID, maxPeers int) *hub {
	h := &hub{
		keys: keys, identity: keys.Host, arrived: make(chan struct{}, 1),
		peers: map[tandem.PeerID]*peer{}, failures: map[tandem.PeerID]error{},
		// Packets outlast their link, so there is room for as many senders that have left.
		inbox: inbox.New(inbox.Config{MaxPackets: maxQueuedPackets, MaxSenders: 2 * maxPeers, Copy: true}),
	}
	h.local.Store(uint32(local))
	h.ctx, h.cancel = context.WithCancel(context.Background())
	return h
}

func (h *hub) Local() tandem.PeerID { return tandem.PeerID(h.local.Load()) }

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

// Wait is what [transport.Wait] asks for.
func (h *hub) Wait(timeout time.Duration) bool {
	var expired <-chan time.Time
	for h.ctx.Err() == nil {
		h.mu.Lock()
		empty := h.inbox.Empty()
		h.mu.Unlock()
		switch {
		case !empty:
			wait.Nudge(h.arrived) // for the next goroutine that waits
			return true
		case timeout <= 0:
			return false
		case expired == nil:
			expired = time.After(timeout)
		}
		select {
		case <-h.arrived:
		case <-h.ctx.Done():
		case <-expired:
			timeout = 0
		}
	}
	return false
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

// Network is what [transport.Network] asks for.
func (h *hub) Network(id tandem.PeerID) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.peers[id]; p != nil {
		if address := p.link.RemoteAddr(); address != nil {
			return address.Network()
		}
	}
	return ""
}

func (h *hub) Addr() net.Addr { return h.addr }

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
	h.route(p)
}

// route has packets go by p from now on. It runs under mu.
func (h *hub) route(p *peer) {
	if bypass, ok := p.link.(Bypass); ok {
		bypass.Attach(p.id)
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
			wait.Nudge(h.arrived)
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
