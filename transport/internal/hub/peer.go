package hub

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/inbox"
	"github.com/tandem/tandem/internal/wait"
)

const (
	staleAfter     = 250 * time.Millisecond // in the outbox; by then a session has sent a newer packet
	keepAliveEvery = 500 * time.Millisecond
	maxSilence     = 3 * time.Second // leaves time to redial before a session drops the peer
	linger         = 100 * time.Millisecond
)

var errSilent = fmt.Errorf("%w: the link was silent for %v", tandem.ErrTimeout, maxSilence)

// peer is one link after its greeting.
type peer struct {
	id      tandem.PeerID
	link    Link
	welcome []byte // nil at the end that dialled
	begun   time.Time
	heard   atomic.Int64 // when the last message came, as a time.Duration since begun

	wake      chan struct{} // the outbox has packets
	greet     chan struct{} // the welcome is wanted
	dismissed chan reason

	mu     sync.Mutex
	outbox inbox.Queue
}

func newPeer(id tandem.PeerID, link Link) *peer {
	return &peer{
		id: id, link: link, begun: time.Now(), outbox: inbox.NewQueue(maxQueuedPackets),
		wake: make(chan struct{}, 1), greet: make(chan struct{}, 1), dismissed: make(chan reason, 1),
	}
}

func (p *peer) send(packet []byte) {
	p.mu.Lock()
	p.outbox.Push(packet, time.Now())
	p.mu.Unlock()
	wait.Nudge(p.wake)
}

func (p *peer) silence() time.Duration { return time.Since(p.begun) - time.Duration(p.heard.Load()) }

// dismiss ends the link, after its queued packets and a goodbye if they leave in time.
func (p *peer) dismiss(why reason) { wait.TrySend(p.dismissed, why) }

// run passes packets both ways until the link ends, closes it, and returns the cause.
func (p *peer) run(deliver func(packet []byte)) error {
	silence := time.NewTimer(maxSilence)
	defer silence.Stop()
	ended, leaving, done := make(chan error, 1), make(chan reason, 1), make(chan struct{})
	var both sync.WaitGroup
	both.Go(func() { ended <- p.read(deliver, silence) })
	// A broken link fails its reader too, which may first find a goodbye.
	both.Go(func() { _ = p.write(leaving, done) })
	defer both.Wait()
	defer p.link.Close()
	defer close(done)

	var cause error
	select {
	case err := <-ended:
		return err
	case <-silence.C:
		if p.welcome == nil {
			return errSilent
		}
		// If only its own direction is blocked, nothing else tells the other end to redial.
		cause = errSilent
		leaving <- closing
	case why := <-p.dismissed:
		leaving <- why
	}
	// The other end hangs up on the goodbye. Closing first could reset a TCP
	// connection, and so discard the last packets.
	select {
	case <-ended: //nolint:errcheck // however it ends, this end asked for it
	case <-time.After(linger):
	}
	return cause
}

func (p *peer) read(deliver func([]byte), silence *time.Timer) error {
	buffer := make([]byte, maxMessage)
	for {
		n, err := p.link.Read(buffer)
		if err != nil {
			return err
		}
		silence.Reset(maxSilence)
		p.heard.Store(int64(time.Since(p.begun)))
		if n == 0 {
			continue
		}
		switch buffer[0] {
		case kindPacket:
			deliver(buffer[1:n])
		case kindHello:
			if p.welcome != nil { // a repeated hello means that the welcome was lost
				wait.Nudge(p.greet)
			}
		case kindGoodbye:
			return goodbyeError(buffer[:n])
		}
	}
}

func (p *peer) write(leaving <-chan reason, done <-chan struct{}) (err error) {
	buffer := make([]byte, maxMessage)
	quiet := time.NewTimer(keepAliveEvery)
	defer quiet.Stop()
	if p.welcome != nil {
		err = p.link.Write(p.welcome)
	}
	for ; err == nil; quiet.Reset(keepAliveEvery) {
		select {
		case <-p.wake:
			err = p.flush(buffer)
		case <-p.greet:
			err = p.link.Write(p.welcome)
		case <-quiet.C:
			err = p.link.Write([]byte{kindKeepAlive})
		case why := <-leaving:
			if err := p.flush(buffer); err != nil {
				return err
			}
			return p.link.Write(goodbye(why))
		case <-done:
			return nil
		}
	}
	return err
}

// flush empties the outbox, and writes the packets that are still fresh.
func (p *peer) flush(buffer []byte) error {
	for {
		p.mu.Lock()
		if p.outbox.Len() == 0 {
			p.mu.Unlock()
			return nil
		}
		message, queued := p.outbox.Pop(append(buffer[:0], kindPacket))
		p.mu.Unlock()
		if time.Since(queued) > staleAfter {
			continue
		}
		if err := p.link.Write(message); err != nil {
			return err
		}
	}
}
