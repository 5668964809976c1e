package p2p

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

const closeTimeout = 900 * time.Millisecond

var errUnknownPeer = errors.New("p2p: no such peer in the match")

// Conn is a [tandem.Transport] with a WebRTC data channel to each peer that this
// one exchanges packets with. While the signal server is there, it adds links to
// those who come later and replaces the links of those who come back. It is safe
// for concurrent use.
type Conn struct {
	local   tandem.PeerID
	request rendezvous.Join // with the room's terms, once it has started
	secret  []byte
	inLobby bool // the room has one
	acts    *acts

	server      *signaler
	loopback    bool
	tune        func(*settings)
	changed     chan struct{} // a link's state has changed
	serverKnows atomic.Int64  // its revision
	linked      atomic.Bool   // all the links that a session needs to begin have opened

	// Only the goroutine that calls step uses these.
	rtc          webrtc.Configuration
	ticks        *time.Ticker
	serverLostAt time.Time
	viewResumes  int               // of the socket that brought the latest view
	reported     rendezvous.Report // what the server holds of this player's link to the relay

	mu       sync.Mutex
	links    []*link           // replaced whole, so that a copy can be used without mu
	round    *rendezvous.Start // the match that Match and Options describe
	view     *rendezvous.View  // the latest that has a Start
	updated  chan struct{}     // closed and replaced when that changes
	met      map[tandem.PeerID]rendezvous.Presence
	unread   []Message
	lastSaid int

	received                      *received
	unsent, overflowed, oversized atomic.Uint64

	following  sync.WaitGroup
	retiring   sync.WaitGroup // links and paths that were replaced or outlived their peer
	serverLost chan struct{}
	closeOnce  sync.Once
	closing    chan struct{}
}

var _ tandem.Transport = (*Conn)(nil)

// Stats counts the packets that a Conn has dropped.
type Stats struct {
	Unsent     uint64 // Send returned an error
	Overflowed uint64 // pushed out of a full queue before Recv took them
	Oversized  uint64 // arrived with more than tandem.MaxPacket bytes
}

// Local returns this machine's id. A player that comes back has the one it had.
func (c *Conn) Local() tandem.PeerID { return c.local }

// Stats returns the counts since Join.
func (c *Conn) Stats() Stats {
	return Stats{Unsent: c.unsent.Load(), Overflowed: c.overflowed.Load(), Oversized: c.oversized.Load()}
}

// Send never blocks and does not keep packet. It drops the packet and returns an
// error if the link is down, or if more than 64 KiB would await the peer's
// acknowledgement (in a browser, wait to be sent). After Close the error is [net.ErrClosed].
func (c *Conn) Send(to tandem.PeerID, packet []byte) error {
	err := c.send(to, packet)
	if err != nil {
		c.unsent.Add(1)
	}
	return err
}

func (c *Conn) send(to tandem.PeerID, packet []byte) error {
	select {
	case <-c.closing:
		return net.ErrClosed
	default:
	}
	if len(packet) > tandem.MaxPacket {
		return &tandem.LimitError{What: "size of a packet", Got: len(packet), Max: tandem.MaxPacket}
	}
	l := c.link(to)
	if l == nil {
		return errUnknownPeer
	}
	return l.active.Load().send(packet)
}

// Recv never blocks. The newest 512 packets of each peer wait for it, also when
// that peer has gone. Peers take turns, so none can crowd out another.
func (c *Conn) Recv() (tandem.Packet, bool) { return c.received.pop() }

// Close leaves the room and ends every link, after giving the last packets up to
// 400 ms to arrive; so close the session first, and its goodbye is among them.
// Close returns nil within a second, and may be called more than once.
func (c *Conn) Close() error {
	c.closeOnce.Do(func() {
		close(c.closing)
		done := make(chan struct{})
		go func() {
			defer close(done)
			c.shutDown()
		}()
		select {
		case <-done:
		case <-time.After(closeTimeout):
		}
	})
	return nil
}

func (c *Conn) shutDown() {
	var parts sync.WaitGroup
	parts.Go(func() { c.server.close(func() { c.sendActs(true) }) })
	c.following.Wait() // after which no link is added
	c.ticks.Stop()
	for _, l := range c.allLinks() {
		parts.Go(l.close)
	}
	parts.Wait()
	c.retiring.Wait()
}

func (c *Conn) allLinks() []*link {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.links
}

func (c *Conn) link(peer tandem.PeerID) *link {
	for _, l := range c.allLinks() {
		if l.peer == peer {
			return l
		}
	}
	return nil
}

func (c *Conn) wake() { wait.Nudge(c.changed) }
