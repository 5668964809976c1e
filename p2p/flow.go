package p2p

import (
	"errors"
	"sync"
	"time"
)

// SCTP holds each packet until the peer acknowledges it. If an outage filled the buffer,
// nothing would cross when the path returned, until a timer fired. So a silent peer gets
// only half of it, and then knocks in place of packets: empty text messages, the first
// of which to arrive reopens the other half.
const (
	maxBufferedBytes = 64 << 10 // sent to one peer and not yet acknowledged
	silence          = 250 * time.Millisecond
	knockInterval    = 10 * time.Millisecond
	knockFor         = 30 * time.Second
)

var (
	errNotOpen   = errors.New("p2p: the link to that peer is not open")
	errCongested = errors.New("p2p: too much is buffered for that peer")
)

// flow decides what may enter a link's send buffer.
type flow struct {
	mu       sync.Mutex
	buffered uint64    // if nothing has been acknowledged since the last send
	alive    time.Time // the peer's last message or acknowledgement
	knocked  time.Time
}

func (f *flow) heard(now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.alive = now
}

func (f *flow) admit(now time.Time, buffered, size uint64) (send, knock bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if buffered == 0 || buffered < f.buffered {
		f.alive = now
	}
	f.buffered = buffered
	switch silent := now.Sub(f.alive); {
	case buffered+size > maxBufferedBytes:
	case buffered+size <= maxBufferedBytes/2 || silent < silence:
		f.buffered += size
		return true, false
	case silent < knockFor && now.Sub(f.knocked) >= knockInterval:
		f.knocked = now
		return false, true
	}
	return false, false
}

func (l *link) send(packet []byte) error {
	if !l.isOpen() {
		return errNotOpen
	}
	send, knock := l.flow.admit(time.Now(), l.channel.BufferedAmount(), uint64(len(packet)))
	if send {
		return l.channel.Send(packet)
	}
	if knock {
		_ = l.channel.SendText("") // the packet is lost either way
	}
	return errCongested
}
