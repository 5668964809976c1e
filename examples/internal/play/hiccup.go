//go:build !js

package play

import (
	"time"

	"github.com/tandem/tandem"
)

const (
	hiccupPeriod = 2 * time.Second
	// maxHiccup leaves the link as long again to catch up.
	maxHiccup = hiccupPeriod / 2
)

// hiccups is a link that goes dead for a while in each period, as Wi-Fi does during a scan.
// netsim.Wrap cannot do it: that spoils only what arrives, and the others suffer from what is sent.
type hiccups struct {
	tandem.Transport
	began  time.Time
	length time.Duration
}

// dead spares the first half of a period, and so the match's start.
func (h hiccups) dead() bool {
	into := time.Since(h.began)%hiccupPeriod - maxHiccup
	return into >= 0 && into < h.length
}

func (h hiccups) Send(to tandem.PeerID, packet []byte) error {
	if h.dead() {
		return nil
	}
	return h.Transport.Send(to, packet)
}

func (h hiccups) Recv() (tandem.Packet, bool) {
	const maxDiscarded = 512 // so that a flood cannot hold the caller here
	if !h.dead() {
		return h.Transport.Recv()
	}
	for range maxDiscarded {
		if _, ok := h.Transport.Recv(); !ok {
			break
		}
	}
	return tandem.Packet{}, false
}
