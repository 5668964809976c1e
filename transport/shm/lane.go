//go:build linux

package shm

import (
	"time"

	"github.com/tandem/tandem"
)

// maxAge is how long a packet waits to be read. By then a session has given its peer up.
const maxAge = 10 * time.Second

// lane is one end of the packets' way between two processes. It is not safe for concurrent use.
type lane struct {
	peer   tandem.PeerID
	memory *memory
	out    writer
	in     reader
	bell   bell
	opened time.Time
}

// openLane takes over the bell if it succeeds. The file stays the caller's.
func openLane(file int, b bell, dialled bool) (*lane, error) {
	m, err := mapMemory(file)
	if err != nil {
		return nil, err
	}
	out, in := &m.toDialler, &m.fromDialler
	if dialled {
		out, in = in, out
	}
	return &lane{memory: m, out: writer{ring: out}, in: reader{ring: in}, bell: b, opened: time.Now()}, nil
}

func (l *lane) send(packet []byte) {
	if l.out.put(packet, time.Now().UnixNano()) {
		l.bell.ring()
	}
}

// receive dates a packet by the wall clock, which the two processes share. That may jump,
// and the sender may lie, so the date is kept within the lane's life.
func (l *lane) receive(buffer *[tandem.MaxPacket]byte) (tandem.Packet, bool) {
	if l.in.caughtUp() { // which spares an idle lane the clock
		return tandem.Packet{}, false
	}
	now := time.Now()
	data, sentUnixNs, ok := l.in.take(buffer, now.UnixNano()-int64(maxAge))
	if !ok {
		return tandem.Packet{}, false
	}
	age := min(max(time.Duration(now.UnixNano()-sentUnixNs), 0), now.Sub(l.opened))
	return tandem.Packet{From: l.peer, Data: data, At: now.Add(-age)}, true
}

func (l *lane) close() {
	l.memory.unmap()
	closeAll(int(l.bell))
}
