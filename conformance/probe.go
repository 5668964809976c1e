package conformance

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/rng"
)

// A loaded machine can stall at any time, so no check fails on one slow call.
const (
	poll    = 5 * time.Millisecond
	maxWait = time.Minute // of polls, however long they really take

	// A call has hung once the watchdog has found it running this many times.
	watchEvery, hungAfter = 100 * time.Millisecond, 100
	// A method waits for something if this many calls in a row are slow.
	slowCall, slowStreak = 900 * time.Microsecond, 200

	clockSlack = time.Second
)

// probe runs one check on a mesh, and verifies every call made on the way.
type probe struct {
	ports []*port
	clock Clock
	began time.Time
	rand  rng.Rand
	sent  map[content][]*delivery

	running   atomic.Pointer[call]
	abandoned atomic.Bool
}

type content struct {
	hash uint64
	size int
}

type delivery struct {
	from, to tandem.PeerID
	arrived  bool
}

type call struct {
	method string
	peer   tandem.PeerID
}

type violation struct{ error }

// violated ends the check. It panics because it may be called from within a session.
func violated(format string, args ...any) { panic(violation{fmt.Errorf(format, args...)}) }

type realClock struct{}

func (realClock) Now() time.Time          { return time.Now() }
func (realClock) Advance(d time.Duration) { time.Sleep(d) }

// runCheck runs check on a goroutine of its own, so as to outlive a call that hangs.
func runCheck(mesh Mesh, check func(*probe)) error {
	if err := limit.Within("number of transports", len(mesh.Transports), 2, tandem.MaxMeshPlayers); err != nil {
		return err
	}
	p := &probe{clock: mesh.Clock, rand: rng.New(1), sent: map[content][]*delivery{}}
	if p.clock == nil {
		p.clock = realClock{}
	}
	p.began = p.clock.Now()

	verdict := make(chan error, 1)
	go func() {
		defer func() {
			switch cause := recover().(type) {
			case nil:
				verdict <- nil
			case violation:
				verdict <- cause.error
			default:
				verdict <- fmt.Errorf("the transport panicked: %v\n%s", cause, debug.Stack())
			}
		}()
		for _, transport := range mesh.Transports {
			p.attach(transport)
		}
		check(p)
		for _, port := range p.ports {
			if id := port.Local(); id != port.id {
				violated("Local changed from %d to %d", port.id, id)
			}
		}
	}()
	return p.watch(verdict)
}

func (p *probe) watch(verdict <-chan error) error {
	var last *call
	for seen := 0; ; seen++ {
		select {
		case err := <-verdict:
			return err
		case <-time.After(watchEvery):
		}
		if now := p.running.Load(); now == nil || now != last {
			last, seen = now, 0
		} else if seen >= hungAfter {
			p.abandoned.Store(true)
			return fmt.Errorf("%s blocks on peer %d: it has not returned in %v", now.method, now.peer, hungAfter*watchEvery)
		}
	}
}

func (p *probe) attach(transport tandem.Transport) {
	added := &port{inner: transport, probe: p, id: tandem.NoPeer, slow: map[string]int{}}
	added.id = added.Local()
	if added.id == tandem.NoPeer {
		violated("Local is NoPeer")
	}
	if slices.ContainsFunc(p.ports, func(other *port) bool { return other.id == added.id }) {
		violated("Local is %d on two transports", added.id)
	}
	p.ports = append(p.ports, added)
}

func (p *probe) payload(size int) []byte {
	data := make([]byte, size)
	fill(data, &p.rand)
	return data
}

func (p *probe) eachPair(ports []*port, do func(from, to *port)) {
	for _, from := range ports {
		for _, to := range ports {
			if from != to {
				do(from, to)
			}
		}
	}
}

func (p *probe) drain(ports []*port) {
	const maxPackets = 1 << 20
	for _, port := range ports {
		for n := 0; ; n++ {
			if _, ok := port.Recv(); !ok {
				break
			}
			if n == maxPackets {
				violated("Recv never runs out of packets on peer %d", port.id)
			}
		}
	}
}

// eventually polls until done, and reports whether that came in time.
func (p *probe) eventually(done func() bool) bool {
	for range maxWait / poll {
		if done() {
			return true
		}
		p.clock.Advance(poll)
	}
	return false
}

func (p *probe) await(what string, done func() bool) {
	if !p.eventually(done) {
		violated("waited %v for %s", maxWait, what)
	}
}

// exchange gets a new packet of each size across, in both directions between all ports.
func (p *probe) exchange(ports []*port, sizes ...int) {
	const resendEvery = 4 // polls
	type pendingPacket struct {
		*delivery
		sender *port
		data   []byte
		err    error
	}
	var missing []*pendingPacket
	p.eachPair(ports, func(from, to *port) {
		for _, size := range sizes {
			data := p.payload(size)
			missing = append(missing, &pendingPacket{delivery: p.expect(from.id, to.id, data), sender: from, data: data})
		}
	})
	polls := 0
	if !p.eventually(func() bool {
		if polls++; polls%resendEvery == 1 {
			for _, m := range missing {
				m.err = m.sender.Send(m.to, m.data)
			}
		}
		p.drain(ports)
		missing = slices.DeleteFunc(missing, func(m *pendingPacket) bool { return m.arrived })
		return len(missing) == 0
	}) {
		m := missing[0]
		violated("no packet of size %d got from peer %d to peer %d in %v; the last Send returned %v", len(m.data), m.from, m.to, maxWait, m.err)
	}
}

// expect notes that data may arrive.
func (p *probe) expect(from, to tandem.PeerID, data []byte) *delivery {
	key := content{digest.State(data), len(data)}
	d := p.find(key, from, to)
	if d == nil {
		d = &delivery{from: from, to: to}
		p.sent[key] = append(p.sent[key], d)
	}
	return d
}

func (p *probe) find(key content, from, to tandem.PeerID) *delivery {
	for _, d := range p.sent[key] {
		if d.from == from && d.to == to {
			return d
		}
	}
	return nil
}

// port wraps a transport, to time its calls and check what it delivers.
type port struct {
	inner   tandem.Transport
	probe   *probe
	id      tandem.PeerID
	slow    map[string]int // calls in a row, by method
	arrived int            // distinct packets
}

func (p *port) time(method string, do func()) {
	p.probe.running.Store(&call{method, p.id})
	start := time.Now()
	do()
	took := time.Since(start)
	p.probe.running.Store(nil)
	if p.probe.abandoned.Load() {
		runtime.Goexit()
	}
	if took < slowCall {
		p.slow[method] = 0
		return
	}
	p.slow[method]++
	if p.slow[method] == slowStreak {
		violated("%s blocks on peer %d: %d calls in a row were slow, and the last took %v", method, p.id, slowStreak, took)
	}
}

func (p *port) Local() (id tandem.PeerID) {
	p.time("Local", func() { id = p.inner.Local() })
	return id
}

// Send lends the transport a copy and then overwrites it, so one that is kept arrives altered.
func (p *port) Send(to tandem.PeerID, packet []byte) (err error) {
	p.probe.expect(p.id, to, packet)
	lent := slices.Clone(packet)
	p.time("Send", func() { err = p.inner.Send(to, lent) })
	if !bytes.Equal(lent, packet) {
		violated("Send changed the caller's packet on peer %d", p.id)
	}
	scribble(lent)
	return err
}

func (p *port) Recv() (packet tandem.Packet, ok bool) {
	p.time("Recv", func() { packet, ok = p.inner.Recv() })
	if !ok {
		return packet, false
	}
	size, began := len(packet.Data), p.probe.began
	key := content{digest.State(packet.Data), size}
	d, sameContent := p.probe.find(key, packet.From, p.id), p.probe.sent[key]
	switch now := p.probe.clock.Now(); {
	case size > tandem.MaxPacket:
		violated("peer %d received %d bytes, and the limit is %d", p.id, size, tandem.MaxPacket)
	case d == nil && len(sameContent) == 0:
		violated("peer %d received a packet of size %d that nobody sent: it was altered, cut or joined, or Send kept the caller's memory", p.id, size)
	case d == nil:
		violated("a packet that peer %d sent to peer %d reached peer %d with From %d", sameContent[0].from, sameContent[0].to, p.id, packet.From)
	case !packet.At.IsZero() && (packet.At.Before(began.Add(-clockSlack)) || packet.At.After(now.Add(clockSlack))):
		violated("a packet's At is %v on peer %d, but it arrived between %v and %v", packet.At, p.id, began, now)
	case !d.arrived:
		d.arrived = true
		p.arrived++
	}
	return packet, true
}
