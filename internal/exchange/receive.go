package exchange

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
)

func (e *Engine) receive() {
	e.host.Begin()
	var packet link.Packet
	for e.life.Err() == nil && e.endpoint.Receive(&packet) {
		if !e.onPacket(packet.From, packet.Data, peers.Arrival{At: packet.At, Untimed: packet.Untimed}) {
			e.endpoint.Reject()
		}
	}
	e.feed.TakeEarly()
}

// onPacket, like every handler below it, reports whether what came was valid.
func (e *Engine) onPacket(from tandem.PeerID, packet []byte, how peers.Arrival) bool {
	if from == e.local || from == tandem.NoPeer {
		return false
	}
	kind, p := wire.KindOf(packet), e.peers.At(from)
	switch {
	case kind == wire.KindHello:
		return e.onHello(from, p, packet, how)
	case p == nil && kind != wire.KindDismissal:
		e.peers.Dismiss(from, how.Carrier, e.sampler.Left())
		return false
	case p == nil || !p.Greeted():
		return false
	case (kind == wire.KindFrame || kind == wire.KindChunk) && e.awaitsSeats() && p.Kind() != peers.Returning:
		return true // it will come again, when we know whose seats it is about
	case kind == wire.KindFrame:
		return e.onFrame(p, packet, how)
	}
	body, err := p.ReceiveKey().Open(packet)
	if err != nil {
		return false
	}
	switch kind {
	case wire.KindChunk:
		return e.mail.OnChunk(p, body, how, e.onMessage)
	case wire.KindChunkAck:
		return e.mail.OnChunkAck(p, body, how)
	case wire.KindGoodbye:
		e.drop(p, wire.CauseQuit)
		return true
	case wire.KindDismissal:
		return e.onDismissal(p, body)
	case wire.KindDetour, wire.KindDetoured:
		return e.onDetour(p, kind, body, how)
	}
	return false
}

func (e *Engine) onFrame(p *peers.Peer, packet []byte, how peers.Arrival) bool {
	frame := e.feed.Check(p, packet, e.sampler.MaxAck())
	if frame == nil || p.Kind() == peers.Member && !e.warden.Allows(frame) {
		return false
	}
	e.peers.OnHeader(p, frame, how)
	role := e.life.Role()
	if role.Follows() && e.follower.AwaitsSnapshot() {
		return true
	}
	e.feed.Take(p, frame, packet)
	// A follower's desync is its own affair.
	switch hash := (desync.ShortHash{At: frame.HashAt, Hash: frame.Hash, Valid: frame.HasHash}); {
	case p.Kind() == peers.Follower || p.Kind() == peers.Returning:
	case role != lifecycle.Relay:
		if hash.Valid {
			e.detector.OnHash(p.Member(), &p.Hashes, hash)
		}
	case hash.Valid || frame.HasTiming: // a round's first packet lacks a hash only if its sender is odd
		e.relay.OnHash(p, hash)
		e.scribe.OnHash(p.Member(), hash)
	}
	if frame.HasView {
		e.extendLogs()
		e.peers.OnView(p, &frame.View, frame.Complete)
	}
	return true
}

// onHello picks the handshake. p is the link to that peer id, if there is one.
func (e *Engine) onHello(from tandem.PeerID, p *peers.Peer, packet []byte, how peers.Arrival) bool {
	h, err := wire.ParseHello(packet)
	if err != nil {
		return false
	}
	if p != nil && how.Carrier != nil {
		p.HelloDetoured(how.Carrier, how.At)
	}
	sameRun := p != nil && p.Run() == h.Run
	// A joiner that is a member here may not know that yet, and still asks as a follower.
	asksToFollow := h.Role != tandem.Playing && (!sameRun || p.Kind() != peers.Member)
	switch {
	case p != nil && p.Kind() == peers.Upstream && (!sameRun || h.Refusal != wire.NotRefused) && e.caller.Calling():
		if refused := e.caller.OnHello(h, how); refused {
			e.dismissedBy(p, nil)
		}
	case sameRun && p.Greeted():
		e.greeter.OnRepeat(p, h)
	case e.peers.Spent(h.Run):
		return false
	case e.life.Role() == lifecycle.Relay && e.rebuilder.Wants(from, h):
		if slices.Contains(e.cfg.Match.Seats, from) && h.Resumes != wire.NotResuming {
			e.adoptTerms(h)
		}
		e.rebuilder.OnHello(from, h, how)
	case asksToFollow:
		e.host.OnHello(from, h, e.detector.Odd())
	case e.life.Role().Follows():
		if e.follower.OnHello(from, h) {
			e.runner.StartRecording(e.mode.ConfirmedState(), e.logs.Confirmed() == 0)
			e.start()
		}
	case p == nil || p.Kind() == peers.Follower:
		e.greeter.TurnAway(from, h)
		return false
	default:
		if e.adoptTerms(h) {
			p = e.peers.At(from)
		}
		e.greeter.OnHello(p, h, how)
	}
	return true
}

func (e *Engine) onDetour(carrier *peers.Peer, kind wire.Kind, body []byte, how peers.Arrival) bool {
	otherEnd, enclosed, err := wire.ParseDetour(body)
	if err != nil || carrier.Kind() != peers.Member || !e.peers.Meshed() || otherEnd == carrier.ID() {
		return false
	}
	if kind == wire.KindDetour {
		e.peers.Carry(carrier, otherEnd, enclosed)
		return true
	}
	how.Carrier = carrier
	return e.onPacket(otherEnd, enclosed, how)
}
