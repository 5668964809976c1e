// Package pairs is a transport that behaves on the network as GGPO does, since games are built
// around that: one UDP port, from which all goes to the addresses that the game has listed, and
// nowhere else. A hole that the game has punched, or a proxy that it has set up, thus works.
//
// Each pair first exchanges hellos. Whoever repeats the token that went to a listed address is that
// peer, from whatever address it answers. With a key, the pair then runs DTLS.
package pairs

import (
	"bytes"
	"cmp"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/dtlspath"
	"github.com/tandem/tandem/internal/inbox"
	"github.com/tandem/tandem/transport"
)

const (
	helloEvery  = 100 * time.Millisecond
	maxPairs    = 64
	maxDatagram = 1280
)

// Socket is a [tandem.Transport]. One goroutine at a time may use it.
type Socket struct {
	conn    *net.UDPConn
	secure  *dtlspath.Config // nil without a key
	running sync.WaitGroup

	mu    sync.Mutex
	local tandem.PeerID
	pairs []*pair
	inbox *inbox.Inbox
}

// Listen opens a port on all of the machine's addresses. key is empty, or clean.
func Listen(port uint16, key transport.Key) (*Socket, error) {
	s := &Socket{local: tandem.NoPeer, inbox: inbox.New(inbox.Config{MaxPackets: 256, MaxSenders: maxPairs, Copy: true})}
	if key != "" {
		shared, err := hkdf.Key(sha256.New, []byte(key), nil, "tandem pairs", 48)
		if err != nil {
			return nil, err
		}
		// A tag of the key's own makes a wrong key fail at once, and not in silence.
		s.secure = &dtlspath.Config{Key: shared[:32], Tag: string(shared[32:]), ResendEvery: 2 * helloEvery}
	}
	var err error
	if s.conn, err = net.ListenUDP("udp", &net.UDPAddr{Port: int(port)}); err != nil {
		return nil, err
	}
	s.running.Go(s.read)
	return s, nil
}

// Port is the one that the socket has.
func (s *Socket) Port() uint16 { return s.conn.LocalAddr().(*net.UDPAddr).AddrPort().Port() }

// SetLocal gives this end its id. One that has none takes that which its first peer has for it.
func (s *Socket) SetLocal(id tandem.PeerID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.local = id
}

// Local implements [tandem.Transport].
func (s *Socket) Local() tandem.PeerID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.local
}

// Add begins to greet an address, and tells it note. id may be NoPeer for whoever is there.
func (s *Socket) Add(id tandem.PeerID, address netip.AddrPort, note []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pairs = append(s.pairs, &pair{socket: s, id: id, listed: id, address: unmapped(address), ourNote: note, token: newToken()})
}

// SetNote replaces what all who have been added are told.
func (s *Socket) SetNote(note []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pairs {
		if !bytes.Equal(note, p.ourNote) {
			p.ourNote, p.owed = note, true
		}
	}
}

// Seal holds the pair with id to the run of its peer that it has met, or first meets. Until then the
// peer may restart, and hellos go on, so that its note and its silence are known.
func (s *Socket) Seal(id tandem.PeerID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.find(func(p *pair) bool { return p.id == id }); p != nil {
		p.sealed = true
	}
}

// Peer is what is known of a listed address.
type Peer struct {
	ID   tandem.PeerID
	Met  bool   // packets can flow
	Note []byte // its own, the latest
	// When hellos first and last proved that this run of it is there.
	FirstHeardAt, HeardAt time.Time
	// Trouble is why it has not been met, if it has answered.
	Trouble error
}

// Tend sends the hellos that are due, and appends the peers in the order of Add.
func (s *Socket) Tend(now time.Time, dst []Peer) []Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pairs {
		p.tend(now)
		dst = append(dst, Peer{ID: p.id, Met: p.met, Note: p.theirNote, FirstHeardAt: p.firstHeardAt, HeardAt: p.heardAt, Trouble: p.trouble})
	}
	return dst
}

func (s *Socket) find(matches func(*pair) bool) *pair {
	if i := slices.IndexFunc(s.pairs, matches); i >= 0 {
		return s.pairs[i]
	}
	return nil
}

// Send implements [tandem.Transport].
func (s *Socket) Send(to tandem.PeerID, packet []byte) (err error) {
	if len(packet) > tandem.MaxPacket {
		return &tandem.LimitError{What: "packet size", Got: len(packet), Max: tandem.MaxPacket}
	}
	s.mu.Lock()
	p, secured := s.find(func(p *pair) bool { return p.met && p.id == to }), (*securedPath)(nil)
	if p != nil {
		secured = p.secured
	}
	s.mu.Unlock()
	switch {
	case p == nil:
		err = transport.ErrNotConnected
	case secured != nil:
		_, err = secured.Write(packet)
	default:
		_, err = s.conn.WriteToUDPAddrPort(packet, p.address)
	}
	return err
}

// Recv implements [tandem.Transport].
func (s *Socket) Recv() (tandem.Packet, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inbox.Pop()
}

// Close frees the port and every goroutine.
func (s *Socket) Close() {
	_ = s.conn.Close()
	s.mu.Lock()
	for _, p := range s.pairs {
		p.forget()
	}
	s.pairs = nil
	s.mu.Unlock()
	s.running.Wait()
}

func unmapped(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

func (s *Socket) read() {
	buffer := make([]byte, maxDatagram)
	for {
		n, from, err := s.conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err == nil {
			s.take(buffer[:n], unmapped(from))
		}
	}
}

func (s *Socket) take(datagram []byte, from netip.AddrPort) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h, note, ok := parseHello(datagram); ok {
		// A hello that proves nothing may still be answered, since the answer goes to the listed address.
		sender := cmp.Or(
			s.find(func(p *pair) bool { return p.token == h.Echo }),
			s.find(func(p *pair) bool { return p.address == from }),
			s.find(func(p *pair) bool { return p.listed == h.From || p.listed == tandem.NoPeer }),
		)
		if sender != nil {
			sender.onHello(h, note, from)
		}
		return
	}
	switch p := s.find(func(p *pair) bool { return p.answersFrom == from }); {
	case p == nil:
	case p.secured != nil:
		p.secured.deliver(datagram)
	case p.met && len(datagram) <= tandem.MaxPacket:
		s.inbox.Push(tandem.Packet{From: p.id, Data: datagram, At: time.Now()})
	}
}
