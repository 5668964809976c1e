package netsim

import (
	"errors"

	"github.com/tandem/tandem"
)

// maxQueued bounds the packets in flight or unread in one direction, so that a
// flood from one peer neither exhausts memory nor crowds out another peer.
const maxQueued = 4096

var errNoPeer = errors.New("netsim: cannot send to NoPeer")

// Endpoint is one peer's [tandem.Transport] on a [Network].
type Endpoint struct {
	network  *Network
	id       tandem.PeerID
	paths    map[tandem.PeerID]*path
	arrivals arrivals
	stats    Stats
}

// Stats counts an endpoint's traffic. Bytes are payload.
type Stats struct {
	PacketsSent, BytesSent         int64 // accepted by Send, whatever became of them
	PacketsReceived, BytesReceived int64 // returned by Recv

	// What became of the packets sent.
	Lost       int64 // to Loss, a Trace or a cut
	Overflowed int64 // to Bandwidth, or with 4,096 already in flight or unread
	Duplicated int64
}

// Local is the id given to [Network.Endpoint].
func (e *Endpoint) Local() tandem.PeerID { return e.id }

// Stats returns the counts so far.
func (e *Endpoint) Stats() Stats { return e.stats }

// Send copies packet onto the link. It refuses one over [tandem.MaxPacket] with
// a [*tandem.LimitError]; as on a real network, a loss is no error.
func (e *Endpoint) Send(to tandem.PeerID, packet []byte) error {
	if len(packet) > tandem.MaxPacket {
		return &tandem.LimitError{What: "packet size", Got: len(packet), Max: tandem.MaxPacket}
	}
	if to == tandem.NoPeer {
		return errNoPeer
	}
	e.pathTo(to).carry(packet, e.network.elapsed)
	return nil
}

// Recv returns the earliest packet that has arrived by [Network.Now], with its
// exact time of arrival. Its Data is valid until the next Recv.
func (e *Endpoint) Recv() (tandem.Packet, bool) {
	f, ok := e.arrivals.pop(e.network.elapsed)
	if !ok {
		return tandem.Packet{}, false
	}
	f.path.queued--
	e.stats.PacketsReceived++
	e.stats.BytesReceived += int64(f.size)
	return tandem.Packet{From: f.path.from.id, Data: f.data[:f.size:f.size], At: e.network.start.Add(f.arrival)}, true
}

func (e *Endpoint) pathTo(to tandem.PeerID) *path {
	p := e.paths[to]
	if p == nil {
		p = e.network.newPath(e, e.network.Endpoint(to))
		e.paths[to] = p
	}
	return p
}
