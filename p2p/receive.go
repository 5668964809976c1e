package p2p

import (
	"sync"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/inbox"
)

const maxQueuedPackets = 512 // from one peer and not yet read

// received holds the packets of a Conn's links until Recv. It is safe for concurrent use.
type received struct {
	mu      sync.Mutex
	inbox   *inbox.Inbox
	current map[tandem.PeerID]*link // a replaced link still receives while it closes
}

func newReceived() *received {
	return &received{
		inbox:   inbox.New(inbox.Config{MaxPackets: maxQueuedPackets, MaxSenders: maxLinks}),
		current: map[tandem.PeerID]*link{},
	}
}

// add makes l the link whose packets count as its peer's.
func (r *received) add(l *link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current[l.peer] = l
	r.inbox.Register(l.peer)
}

// remove discards l's packets, those still to come included.
func (r *received) remove(l *link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.current, l.peer)
	r.inbox.Remove(l.peer)
}

func (r *received) push(l *link, data []byte, at time.Time) (overflowed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current[l.peer] != l {
		return false
	}
	return r.inbox.Push(tandem.Packet{From: l.peer, Data: data, At: at})
}

func (r *received) pop() (tandem.Packet, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.inbox.Pop()
}

func (r *received) waiting(l *link) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.inbox.Waiting(l.peer)
}

// receive runs on pion's goroutine, and may keep m.Data.
func (p *path) receive(m webrtc.DataChannelMessage) {
	now, l := time.Now(), p.link
	p.flow.heard(now)
	p.pulse.unanswered.Store(0)
	switch {
	case m.IsString:
		p.hear(string(m.Data))
	case len(m.Data) > tandem.MaxPacket:
		l.owner.oversized.Add(1)
	case l.owner.received.push(l, m.Data, now):
		l.owner.overflowed.Add(1)
	}
}
