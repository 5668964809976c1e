package hub

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/wait"
)

// MaxPending is the most links that may be in their handshake at once.
const MaxPending = 128

const handshakeTimeout = 5 * time.Second

// listen answers a listener's links until Close. The first listener gives the hub its address.
func (h *hub) listen(listener Listener) {
	if h.addr == nil {
		h.addr = listener.Addr()
	}
	var links sync.WaitGroup
	var gate sync.Mutex // keeps links.Go from running during links.Wait
	h.running.Go(func() {
		<-h.ctx.Done()
		gate.Lock()
		links.Wait() // UDP links say goodbye through the listener's socket
		gate.Unlock()
		listener.Close()
	})
	h.running.Go(func() {
		for {
			link, err := listener.Accept()
			if err != nil {
				if wait.Sleep(h.ctx, 10*time.Millisecond) { // out of descriptors, perhaps
					continue
				}
				return
			}
			gate.Lock()
			if h.ctx.Err() == nil {
				h.hold(link)
				links.Go(func() { h.answer(link) })
			} else {
				link.Close()
			}
			gate.Unlock()
		}
	})
}

// hold counts link as pending. Past the limit, the host with the most pending links
// loses its oldest: refusing the newest would let idle sockets lock everyone out.
func (h *hub) hold(link Link) {
	h.mu.Lock()
	h.pending = append(h.pending, link)
	if len(h.pending) <= MaxPending {
		h.mu.Unlock()
		return
	}
	count := map[string]int{}
	for _, l := range h.pending {
		count[hostOf(l)]++
	}
	evicted := slices.MaxFunc(h.pending, func(a, b Link) int { return count[hostOf(a)] - count[hostOf(b)] })
	h.release(evicted)
	h.mu.Unlock()
	evicted.Close()
}

// release runs under mu.
func (h *hub) release(link Link) {
	h.pending = slices.DeleteFunc(h.pending, func(l Link) bool { return l == link })
}

func hostOf(link Link) string {
	switch address := link.RemoteAddr().(type) {
	case *net.UDPAddr:
		return address.IP.String()
	case *net.TCPAddr:
		return address.IP.String()
	case Addr:
		return address.Host
	}
	return ""
}

// answer runs an accepted link to its end.
func (h *hub) answer(link Link) {
	p := h.awaitHello(link)
	h.mu.Lock()
	h.release(link)
	h.mu.Unlock()
	if p == nil {
		link.Close()
		return
	}
	_ = h.serve(p) // the other end redials
}

// awaitHello returns the peer, attached, or nil if link is not admitted.
func (h *hub) awaitHello(link Link) *peer {
	ctx, cancel := context.WithTimeout(h.ctx, handshakeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { link.Close() })()
	binding, err := link.Handshake(ctx)
	if err != nil {
		return nil
	}
	buffer := make([]byte, maxMessage)
	n, err := link.Read(buffer)
	if err != nil {
		return nil
	}
	hello, ok := openGreeting(kindHello, buffer[:n], binding)
	if !ok {
		return nil
	}

	h.mu.Lock()
	id, verdict := h.admit(hello)
	if verdict != accepted {
		h.mu.Unlock()
		// Closing at once could discard the verdict, so the other end gets time to hang up.
		defer time.AfterFunc(linger, cancel).Stop()
		for err = link.Write(goodbye(verdict)); err == nil; {
			_, err = link.Read(buffer)
		}
		return nil
	}
	p := newPeer(id, link)
	h.attach(p)
	h.mu.Unlock()
	p.welcome = signGreeting(kindWelcome, h.Local(), id, h.identity, binding)
	return p
}
