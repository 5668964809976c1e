package netsim

import (
	"time"

	"github.com/tandem/tandem"
)

// Wrap returns a transport that passes all that inner receives through link, on
// the real clock, so that a game can be tried by hand on a bad connection. What
// it sends goes out at once: for a round trip of 150 ms, wrap both peers with a
// Delay of 75 ms, or one with 150 ms.
//
// It starts no goroutine and hides inner's other methods; the caller still
// closes inner. The error is that of [Link.Validate].
func Wrap(inner tandem.Transport, seed uint64, link Link) (tandem.Transport, error) {
	if err := link.Validate(); err != nil {
		return nil, err
	}
	network := New(seed, link)
	network.start = time.Now()
	return &wrapped{Transport: inner, network: network}, nil
}

type wrapped struct {
	tandem.Transport
	network *Network
}

func (w *wrapped) Recv() (tandem.Packet, bool) {
	n, local := w.network, w.Local()
	previous := n.elapsed
	n.elapsed = time.Since(n.start)
	// The bound keeps a flood from holding the caller here.
	for range maxQueued {
		packet, ok := w.Transport.Recv()
		if !ok {
			break
		}
		arrived := n.elapsed
		if !packet.At.IsZero() {
			arrived = min(max(packet.At.Sub(n.start), previous), arrived)
		}
		if len(packet.Data) <= tandem.MaxPacket {
			n.Endpoint(packet.From).pathTo(local).carry(packet.Data, arrived)
		}
	}
	return n.Endpoint(local).Recv()
}
