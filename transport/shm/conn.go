//go:build linux

package shm

import (
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/inbox"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
)

// conn is a hub whose packets go by lanes.
//
// Invariant: a lane that has been added is touched only under mu, and is closed under it
// as it is removed. So nothing uses unmapped memory or a closed descriptor.
type conn struct {
	transport.Conn // the hub
	sleeper        *sleeper
	sleep          func(time.Duration) []tandem.PeerID // the sleeper's, unless a test counts it
	bed            chan struct{}                       // full while a goroutine has the use of sleep
	rung           []tandem.PeerID                     // whose bells ended the last sleep; it goes with bed
	closing        sync.Once

	mu       sync.Mutex // never held while blocking
	closed   bool
	byPeer   map[tandem.PeerID]*lane
	lanes    []*lane
	turn     int          // the lane at which Recv starts; len(lanes) stands for departed
	departed *inbox.Inbox // what was unread in lanes that have ended
	// Wait reads a packet ahead, since only that proves a ring's word. It must not disturb
	// the Data that Recv returned last, so there are two buffers.
	ahead       tandem.Packet
	hasAhead    bool
	spare, lent *[tandem.MaxPacket]byte
}

// open returns a conn on the hub that start makes.
func open(maxDeparted int, start func(hub.Carrier) (transport.Conn, error)) (transport.Conn, error) {
	s, err := newSleeper()
	if err != nil {
		return nil, err
	}
	c := &conn{
		sleeper: s, sleep: s.sleep, bed: make(chan struct{}, 1), byPeer: map[tandem.PeerID]*lane{},
		departed: inbox.New(inbox.Config{MaxPackets: ringSlots, MaxSenders: maxDeparted, Copy: true}),
		spare:    new([tandem.MaxPacket]byte), lent: new([tandem.MaxPacket]byte),
	}
	if c.Conn, err = start(c.carrier()); err != nil {
		s.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) Send(to tandem.PeerID, packet []byte) error {
	c.mu.Lock()
	l := c.byPeer[to]
	if l == nil || len(packet) > tandem.MaxPacket {
		c.mu.Unlock()
		return c.Conn.Send(to, packet) // for its error
	}
	l.send(packet)
	c.mu.Unlock()
	return nil
}

func (c *conn) Recv() (tandem.Packet, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.readAhead() {
		return tandem.Packet{}, false
	}
	c.hasAhead, c.spare, c.lent = false, c.lent, c.spare
	return c.ahead, true
}

// readAhead reports whether there is a packet for Recv. It serves the lanes in turn, and runs under mu.
func (c *conn) readAhead() bool {
	for left := len(c.lanes) + 1; left > 0 && !c.hasAhead; left-- {
		if c.turn < len(c.lanes) {
			c.ahead, c.hasAhead = c.lanes[c.turn].receive(c.spare)
			c.turn++
		} else {
			c.ahead, c.hasAhead = c.fromDeparted()
			c.turn = 0
		}
	}
	return c.hasAhead
}

func (c *conn) fromDeparted() (tandem.Packet, bool) {
	packet, ok := c.departed.Pop()
	for ok && time.Since(packet.At) > maxAge {
		packet, ok = c.departed.Pop()
	}
	packet.Data = append(c.spare[:0], packet.Data...)
	return packet, ok
}

// Network is what [transport.Network] asks for.
func (c *conn) Network(peer tandem.PeerID) string { return transport.Network(c.Conn, peer) }

func (c *conn) Close() (err error) {
	c.closing.Do(func() {
		c.mu.Lock()
		c.closed = true
		c.mu.Unlock()
		c.sleeper.interrupt()
		err = c.Conn.Close() // which removes every lane
		c.bed <- struct{}{}
		c.sleeper.close()
		<-c.bed
	})
	return err
}

// add makes l the lane to its peer, in place of any other. It takes l over if it succeeds.
func (c *conn) add(l *lane) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.sleeper.watch(l.bell, l.peer); err != nil {
		return err
	}
	if old := c.byPeer[l.peer]; old != nil {
		c.retire(old)
	}
	c.byPeer[l.peer], c.lanes = l, append(c.lanes, l)
	c.sleeper.interrupt() // it has not asked this lane to wake it
	return nil
}

// remove ends a lane, unless another has already taken its place.
func (c *conn) remove(l *lane) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byPeer[l.peer] == l {
		c.retire(l)
		c.sleeper.interrupt() // the peer may have died between its last packet and its bell
	}
}

// retire keeps a lane's unread packets, and closes it. It runs under mu.
func (c *conn) retire(l *lane) {
	var buffer [tandem.MaxPacket]byte
	for range ringSlots { // and no more, though the peer may write on
		packet, ok := l.receive(&buffer)
		if !ok {
			break
		}
		c.departed.Push(packet)
	}
	delete(c.byPeer, l.peer)
	c.lanes = slices.DeleteFunc(c.lanes, func(other *lane) bool { return other == l })
	c.sleeper.forget(l.bell)
	l.close()
}
