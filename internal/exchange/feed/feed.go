// Package feed moves log entries between this peer and the others, in frame packets.
package feed

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

// Config names the parts that a Feed builds on.
type Config struct {
	Rate pace.Rate

	Endpoint *link.Endpoint
	Life     *lifecycle.State
	Logs     *seatlog.Set
	Members  *agree.Members
	Peers    *peers.Table
	Mail     *peers.Mail
}

// Feed sends each peer every entry that it is owed, until it is acknowledged. It takes
// entries only from a peer that may write them, and only from a packet that is
// valid as a whole.
type Feed struct {
	cfg       Config
	in, out   wire.Frame
	spans     []span
	acked     tandem.Frame // what the spans' peer has acknowledged
	ackable   tandem.Frame // and the most that they let it
	early     []earlyPacket
	buffer    []byte
	turns     bool
	viewReady bool // out.View is of this round
}

// New returns a feed.
func New(cfg Config) *Feed { return &Feed{cfg: cfg, buffer: cfg.Endpoint.Buffer()} }

// incoming is where a seat's entries go: a relay gets what the holder writes.
func (f *Feed) incoming(seat tandem.Player) *seatlog.Track {
	if f.cfg.Life.Role() == lifecycle.Relay {
		return f.cfg.Logs.Written(seat)
	}
	return f.cfg.Logs.Logged(seat)
}

// outgoing is where they come from.
func (f *Feed) outgoing(seat tandem.Player) *seatlog.Track {
	if f.cfg.Life.Role() == lifecycle.Relay {
		return f.cfg.Logs.Logged(seat)
	}
	return f.cfg.Logs.Written(seat)
}

// mayWrite reports whether p is trusted with a seat's entries: its own, a lost
// member's, or any if it is our upstream.
func (f *Feed) mayWrite(p *peers.Peer, seat tandem.Player) bool {
	if seat >= f.cfg.Logs.Seats() {
		return false
	}
	if p.SendsAllSeats() {
		return true
	}
	holder := f.cfg.Members.Holder(seat)
	if p.Kind() != peers.Member || holder == nil {
		return false
	}
	return holder == p.Member() || holder.Lost() && f.cfg.Peers.Meshed()
}
