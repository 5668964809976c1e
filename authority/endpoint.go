package authority

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/meter"
	"github.com/tandem/tandem/internal/link/stream"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

const (
	keepAlive = 100 * time.Millisecond
	// maxPacketsPerUpdate bounds an Update under a flood. The rest wait in the transport.
	maxPacketsPerUpdate = 8192
	// maxSpeed is the fastest that the clock runs to catch up, in percent of the match's rate.
	maxSpeed = 200
)

// endpoint is what a server and a client have in common.
type endpoint struct {
	transport tandem.Transport
	timeouts  timeouts
	run       uint64 // tells this server or client from an earlier one with its id; 0 before the first Update
	wall      time.Time
	now       time.Duration // since the first Update
	elapsed   time.Duration // since the last
	err       error

	packet   []byte
	events   []tandem.Event
	returned int // how many events the last Update returned; any later ones belong to the next
	effects  []tandem.EffectEvent
	stats    Stats
}

// begin starts an Update.
func (e *endpoint) begin(now time.Time, nonce uint64) {
	if e.run == 0 {
		e.run, e.wall = xxh3.HashSeed(binary.LittleEndian.AppendUint64(nil, uint64(now.UnixNano())), nonce)|1, now
	}
	e.elapsed, e.wall = max(now.Sub(e.wall), 0), now
	e.now += e.elapsed
	e.events, e.effects = append(e.events[:0], e.events[e.returned:]...), e.effects[:0]
}

func (e *endpoint) emit(kind tandem.EventKind, f tandem.Frame, peer tandem.PeerID) {
	e.events = append(e.events, tandem.Event{Kind: kind, Frame: f, Peer: peer})
}

// reportEffect passes on an effect that goes through the given stages at once.
func (e *endpoint) reportEffect(effect tandem.Effect, f tandem.Frame, stages ...tandem.EffectStatus) {
	for _, status := range stages {
		e.effects = append(e.effects, tandem.EffectEvent{Effect: effect, Frame: f, Status: status})
	}
}

// receive hands each packet to take, which reports whether it was acceptable.
func (e *endpoint) receive(take func(from tandem.PeerID, packet []byte, at time.Duration) bool) {
	for n := 0; n < maxPacketsPerUpdate && e.transport != nil && e.err == nil; n++ {
		p, ok := e.transport.Recv()
		if !ok {
			return
		}
		at := e.now
		if !p.At.IsZero() {
			at -= min(max(e.wall.Sub(p.At), 0), e.elapsed)
		}
		e.stats.PacketsReceived++
		e.stats.BytesReceived += int64(len(p.Data))
		if len(p.Data) == 0 || len(p.Data) > tandem.MaxPacket || !take(p.From, p.Data, at) {
			e.stats.PacketsRejected++
		}
	}
}

func (e *endpoint) transmit(to tandem.PeerID, packet []byte) {
	e.packet = packet
	e.stats.PacketsSent++
	e.stats.BytesSent += int64(len(packet))
	_ = e.transport.Send(to, packet) // an error counts as loss
}

func (e *endpoint) sendHello(to tandem.PeerID, match *tandem.Match, h serverwire.Hello) {
	h.Protocol, h.Run, h.Game, h.Version = serverwire.Protocol, e.run, match.Game, match.Version
	e.transmit(to, serverwire.Append(append(e.packet[:0], byte(serverwire.KindHello)), &h))
}

func (e *endpoint) send(to address, kind wire.Kind, body serverwire.Layout) {
	e.transmit(to.peer, to.out.Seal(serverwire.Append(append(e.packet[:0], byte(kind)), body)))
}

// mismatch compares another end's hello with this end's match.
func mismatch(match *tandem.Match, peer tandem.PeerID, h *serverwire.Hello) error {
	for _, field := range [...][3]string{
		{"protocol", strconv.Itoa(serverwire.Protocol), strconv.Itoa(h.Protocol)},
		{"game", match.Game, h.Game},
		{"version", match.Version, h.Version},
	} {
		if field[1] != field[2] {
			return &tandem.MismatchError{Peer: peer, Field: field[0], Local: fmt.Sprintf("%q", field[1]), Remote: fmt.Sprintf("%q", field[2])}
		}
	}
	return nil
}

// address is one run of another machine, with the keys that seal packets from and to it.
type address struct {
	peer    tandem.PeerID
	run     uint64
	in, out wire.Key
}

func (e *endpoint) addressOf(peer tandem.PeerID, run uint64) address {
	return address{peer: peer, run: run, in: wire.NewKey(run, e.run), out: wire.NewKey(e.run, run)}
}

// link is one end of the connection between a server and a client.
type link struct {
	address
	meter           meter.Meter
	outbox          stream.Sender
	inbox           stream.Receiver
	seq             uint8
	heardAt, sentAt time.Duration
	owesAck         bool
	interrupted     bool
}

func (l *link) header(now time.Duration) serverwire.Header {
	l.seq++
	l.sentAt, l.owesAck = now, false
	h := serverwire.Header{Seq: l.seq}
	h.Ack, _ = l.inbox.Ack()
	l.meter.Stamp(&h.Timing, now)
	return h
}

// due reports whether a header should go out even with nothing to carry.
func (l *link) due(now time.Duration) bool { return l.owesAck || now-l.sentAt >= keepAlive }

func (l *link) takeHeader(h *serverwire.Header, at time.Duration) bool {
	if l.outbox.Acknowledge(h.Ack) != nil {
		return false
	}
	l.heardAt = max(l.heardAt, at)
	l.meter.Count(h.Seq)
	l.meter.Observe(&h.Timing, at)
	return true
}

func (l *link) takeChunk(body []byte) bool {
	chunk, err := wire.ParseChunk(body)
	if err != nil || l.inbox.Accept(chunk) != nil {
		return false
	}
	l.owesAck = true
	return true
}

func (l *link) stats() tandem.PeerStats {
	m := &l.meter
	return tandem.PeerStats{Peer: l.peer, RoundTrip: m.RoundTrip, Jitter: m.Jitter, Loss: m.Loss(), QueuedBytes: l.outbox.Queued()}
}

// pump sends what is due of a link's reliable stream.
func (e *endpoint) pump(l *link) {
	path := stream.Path{RoundTrip: l.meter.RoundTrip, Jitter: l.meter.Jitter, Floor: l.meter.Floor(), Sharers: 1}
	l.outbox.Pump(e.now, path, func(c wire.Chunk) { e.transmit(l.peer, l.out.Seal(c.Append(e.packet[:0]))) })
}

// watchSilence emits Interrupted or Restored when a link goes silent or comes back,
// and reports whether it has timed out.
func (e *endpoint) watchSilence(l *link, f tandem.Frame) (lost bool) {
	silence := e.now - l.heardAt
	if silent := silence >= e.timeouts.interrupt; silent != l.interrupted {
		l.interrupted = silent
		kind := tandem.Restored
		if silent {
			kind = tandem.Interrupted
		}
		e.emit(kind, f, l.peer)
	}
	return silence >= e.timeouts.drop
}
