package link

import (
	"time"

	"github.com/tandem/tandem"
)

// maxPackets bounds one Update's work under a flood; the rest wait in the transport.
// It covers a full mesh's traffic during a freeze of several seconds.
const maxPackets = 8192

// Endpoint is this machine's end of all its links. Every packet in or out passes
// through it and is counted, and one Update reads a bounded number.
type Endpoint struct {
	Uptime
	transport tandem.Transport
	buffer    []byte
	unread    int // of this Update's allowance

	packetsSent, packetsReceived, packetsRejected int64
	bytesSent, bytesReceived                      int64
}

// Packet is valid until the next Receive.
type Packet struct {
	From tandem.PeerID
	Data []byte        // 1 to tandem.MaxPacket bytes
	At   time.Duration // when it arrived, as an uptime
	// Untimed means that it may be far older than At: it waited out a hitch in a
	// transport that stamps no arrivals.
	Untimed bool
}

// NewEndpoint takes a nil transport for offline play. A longer gap than maxStep
// between two Updates counts as maxStep.
func NewEndpoint(transport tandem.Transport, maxStep time.Duration) *Endpoint {
	return &Endpoint{Uptime: Uptime{maxStep: maxStep}, transport: transport, buffer: make([]byte, 0, 2*tandem.MaxPacket)}
}

// Begin starts an Update, and reports whether it is the first.
func (e *Endpoint) Begin(wall time.Time) (first bool) {
	if e.transport != nil {
		e.unread = maxPackets
	}
	return e.advance(wall)
}

// Receive puts the next packet of this Update into p, if there is one.
func (e *Endpoint) Receive(p *Packet) bool {
	for e.unread > 0 {
		e.unread--
		packet, ok := e.transport.Recv()
		if !ok {
			break
		}
		e.packetsReceived++
		e.bytesReceived += int64(len(packet.Data))
		if len(packet.Data) == 0 || len(packet.Data) > tandem.MaxPacket {
			e.Reject()
			continue
		}
		p.From, p.Data, p.At, p.Untimed = packet.From, packet.Data, e.now, e.hitched
		if !packet.At.IsZero() {
			p.At, p.Untimed = e.now-min(max(e.wall.Sub(packet.At), 0), e.elapsed), false
		}
		return true
	}
	return false
}

// Reject counts a packet that turned out not to be a valid one.
func (e *Endpoint) Reject() { e.packetsRejected++ }

// Buffer is empty room for building one packet at a time. It is always the same.
func (e *Endpoint) Buffer() []byte { return e.buffer }

// Send sends a packet. An error counts as loss.
func (e *Endpoint) Send(to tandem.PeerID, packet []byte) {
	e.packetsSent++
	e.bytesSent += int64(len(packet))
	_ = e.transport.Send(to, packet)
}

// CountTraffic fills in the counts of packets and bytes.
func (e *Endpoint) CountTraffic(stats *tandem.Stats) {
	stats.PacketsSent, stats.PacketsReceived, stats.PacketsRejected = e.packetsSent, e.packetsReceived, e.packetsRejected
	stats.BytesSent, stats.BytesReceived = e.bytesSent, e.bytesReceived
}
