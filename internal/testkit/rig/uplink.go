package rig

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/netsim"
)

// Uplink is the one line that all of a machine's packets share, with a drop-tail queue.
// The zero value has no limit.
type Uplink struct {
	Rate  int           // in bytes a second, of which IP and UDP take 28 for each packet
	Queue time.Duration // the longest that a packet waits; one that would wait longer is lost

	Offered int // bytes so far, lost ones included
	freeAt  time.Time
}

// departure is a packet in an uplink's queue.
type departure struct {
	at       time.Time
	from, to tandem.PeerID
	packet   []byte
}

// Wait is how long a packet that is sent now waits for those before it.
func (u *Uplink) Wait(now time.Time) time.Duration { return max(u.freeAt.Sub(now), 0) }

// line is a peer's transport. It has the peer's uplink, and stamps arrivals with its clock.
type line struct {
	*netsim.Endpoint
	rig  *Rig
	peer *Peer
}

func (l line) Send(to tandem.PeerID, packet []byte) error {
	const headers = 28
	u, now, size := &l.peer.Uplink, l.rig.Net.Now(), len(packet)+headers
	u.Offered += size
	if u.Rate == 0 {
		return l.Endpoint.Send(to, packet)
	}
	if wait := u.Wait(now); wait <= u.Queue {
		u.freeAt = now.Add(wait + time.Duration(size)*time.Second/time.Duration(u.Rate))
		i := len(l.rig.departures)
		for i > 0 && l.rig.departures[i-1].at.After(u.freeAt) {
			i--
		}
		l.rig.departures = slices.Insert(l.rig.departures, i, departure{u.freeAt, l.peer.ID, to, slices.Clone(packet)})
	}
	return nil
}

func (l line) Recv() (tandem.Packet, bool) {
	packet, ok := l.Endpoint.Recv()
	packet.At = l.peer.local(packet.At)
	return packet, ok
}

// advanceTo moves the network's clock, and lets out the packets whose time comes meanwhile.
func (r *Rig) advanceTo(t time.Time) {
	for ; len(r.departures) > 0 && !r.departures[0].at.After(t); r.departures = r.departures[1:] {
		d := r.departures[0]
		r.Net.Advance(max(d.at.Sub(r.Net.Now()), 0))
		_ = r.Net.Endpoint(d.from).Send(d.to, d.packet) // an error is a loss
	}
	r.Net.Advance(max(t.Sub(r.Net.Now()), 0))
}
