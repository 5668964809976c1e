package p2p

import (
	"errors"
	"sync"
	"time"
)

// SCTP holds each packet until the peer acknowledges it. If an outage filled the buffer,
// nothing would cross when the path returned, until a timer fired. So a silent peer gets
// only half of the buffer. Past that, packets are dropped and probes are sent in their place:
// empty text messages, the first of which to arrive reopens the other half.
const (
	maxBufferedBytes = 64 << 10 // sent to one peer and not yet acknowledged
	minSilence       = 250 * time.Millisecond
	probeInterval    = 10 * time.Millisecond
	maxProbing       = 30 * time.Second
)

var (
	errNotOpen   = errors.New("p2p: the link to that peer is not open")
	errCongested = errors.New("p2p: too much is buffered for that peer")
)

// flow decides what may enter a link's send buffer.
type flow struct {
	// queueOnly is for a browser, which counts only what it has yet to send. There a fall shows nothing.
	queueOnly bool

	mu       sync.Mutex
	buffered uint64    // after the last send; if less is buffered now, the peer has acknowledged some
	alive    time.Time // the peer's last message or acknowledgement
	probed   time.Time
}

func (f *flow) heard(now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.alive = now
}

func (f *flow) silence(now time.Time) time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return now.Sub(f.alive)
}

func (f *flow) admit(now time.Time, buffered, size uint64) (send, probe bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.queueOnly && (buffered == 0 || buffered < f.buffered) {
		f.alive = now
	}
	f.buffered = buffered
	switch silent := now.Sub(f.alive); {
	case buffered+size > maxBufferedBytes:
	case buffered+size <= maxBufferedBytes/2 || silent < minSilence:
		f.buffered += size
		return true, false
	case silent < maxProbing && now.Sub(f.probed) >= probeInterval:
		f.probed = now
		return false, true
	}
	return false, false
}

func (p *path) send(packet []byte) error {
	if p == nil || !p.isOpen() {
		return errNotOpen
	}
	send, probe := p.flow.admit(time.Now(), p.channel.BufferedAmount(), uint64(len(packet)))
	if send {
		return p.channel.Send(packet)
	}
	if probe {
		_ = p.channel.SendText("") // the packet is lost either way
	}
	return errCongested
}
