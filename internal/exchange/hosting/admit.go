package hosting

import (
	"crypto/ed25519"
	"math/bits"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// A new spectator that is less far behind gets every frame from the start.
	streamFromStart = 5 * time.Second
	maxProofs       = 4 // in one Update
)

// OnHello admits a spectator or a joiner, or tells it why not. odd means that our own
// game is known to be wrong, and so is fit for nobody to follow.
func (h *Host) OnHello(from tandem.PeerID, hello *wire.Hello, odd bool) {
	life, greeter := h.cfg.Life, h.cfg.Greeter
	tooEarly := life.Phase() < lifecycle.Running && (hello.Role == tandem.Joining || life.Role().Follows() || greeter.Seating())
	if tooEarly || !greeter.KnowsTerms() {
		return // it will ask again
	}
	if greet.Compare(greeter.Terms(), from, hello, hello.Role) != nil {
		greeter.Answer(from, hello, wire.NotRefused) // our terms show it the difference
		return
	}
	streams := h.canStream(hello)
	servable := streams || hello.UsesSnapshot
	if !servable && hello.Have > h.cfg.Logs.Confirmed() {
		return // we cannot vouch for its frames until we have run them
	}
	refusal := h.screen(from, hello, servable && !odd)
	if refusal == wire.NotRefused && hello.Echo == greeter.Run() {
		h.proofs++
		if h.proofs > maxProofs {
			return
		}
		if refusal = h.verify(from, hello); refusal == wire.NotRefused {
			h.accept(from, hello, streams)
			return
		}
	}
	greeter.Answer(from, hello, refusal)
}

// canStream reports whether a follower can go on from its own state.
func (h *Host) canStream(hello *wire.Hello) bool {
	logs, have := h.cfg.Logs, hello.Have
	farBehind := logs.Complete()-have > h.cfg.Rate.Frames(streamFromStart)+h.delayFor(hello)
	reseated := hello.Terms.Reseats || h.cfg.Greeter.Terms().Reseats // so that only a snapshot says who sits where
	snapshotIsBetter := hello.UsesSnapshot && (hello.Role == tandem.Joining || farBehind || reseated)
	if snapshotIsBetter || !logs.ReachesBackTo(have) {
		return false
	}
	if h.cfg.Life.Role() == lifecycle.Relay { // it knows no chain but the first
		terms := h.cfg.Greeter.Terms()
		return have <= logs.Complete() && (have != terms.Start || hello.HistoryHash == greet.HistoryHash(logs, have, terms.StartHash))
	}
	chain, known := h.cfg.Chain.At(have)
	return known && hello.HistoryHash == greet.HistoryHash(logs, have, chain)
}

func (h *Host) delayFor(hello *wire.Hello) tandem.Frame {
	if hello.Role == tandem.Joining {
		return 0
	}
	delay := tandem.Frame(hello.Delay)
	if h.cfg.Options.Role != tandem.Watching { // a spectator's own stream is delayed already
		delay = max(delay, h.cfg.Rate.Frames(h.cfg.Options.SpectatorDelay))
	}
	return min(delay, h.cfg.Rate.Frames(MaxDelay))
}

// screen makes the checks that cost nothing and trust nothing.
func (h *Host) screen(from tandem.PeerID, hello *wire.Hello, servable bool) wire.Refusal {
	switch {
	case h.cfg.Life.Finished():
		return wire.RefusedOver
	case h.cfg.Life.Leaving():
		return wire.RefusedEnding
	case !h.hasRoom(from, hello.Role):
		return wire.RefusedFull
	case h.inUse(from, hello):
		return wire.RefusedPeerInUse
	case !servable:
		return wire.RefusedHistory
	case hello.Role == tandem.Joining && h.seatsFor(from, request(hello)) == 0:
		return wire.RefusedNoSeat
	}
	return wire.NotRefused
}

func (h *Host) hasRoom(from tandem.PeerID, role tandem.Role) bool {
	room := h.cfg.Options.MaxSpectators
	switch own := h.cfg.Life.Role(); {
	case own == lifecycle.Player && !h.cfg.Peers.Meshed():
		return false // that is the relay's job
	case role == tandem.Joining && own.Follows():
		return false // a Join needs a log
	case role == tandem.Joining:
		room = int(h.cfg.Logs.Seats())
	}
	for _, p := range h.cfg.Peers.All() {
		if p.Request().Role == role && p.ID() != from {
			room--
		}
	}
	return room > 0
}

// inUse reports whether the match depends on our link to that peer id. The owner of
// the seats may replace it, for it is then its own earlier run.
func (h *Host) inUse(id tandem.PeerID, hello *wire.Hello) bool {
	switch p := h.cfg.Peers.At(id); {
	case p == nil:
		return false
	case p.Kind() == peers.Member:
		return hello.Role == tandem.Watching || !h.owns(id, hello.Key, p.Member().Seats()[0])
	default:
		return p.Kind() == peers.Upstream
	}
}

// verify checks a joiner's proof, and asks the game about anyone who owns no seat.
func (h *Host) verify(from tandem.PeerID, hello *wire.Hello) wire.Refusal {
	if hello.Role == tandem.Joining && hello.Key != noKey {
		if !ed25519.Verify(hello.Key[:], wire.Claim(from, hello.Run, hello.Echo), hello.Proof[:]) {
			return wire.RefusedProof
		}
	}
	owner := hello.Role == tandem.Joining && h.owns(from, hello.Key, tandem.Player(bits.TrailingZeros64(h.seatsFor(from, request(hello)))))
	if admit := h.cfg.Options.Admit; !owner && admit != nil && !admit(from, hello.Role) {
		return wire.RefusedByGame
	}
	return wire.NotRefused
}

func request(hello *wire.Hello) peers.Request {
	return peers.Request{Role: hello.Role, Have: hello.Have, Key: hello.Key, Seats: max(hello.Seats, 1), Owns: hello.Owns}
}

func (h *Host) accept(from tandem.PeerID, hello *wire.Hello, streams bool) {
	table, greeter := h.cfg.Peers, h.cfg.Greeter
	for seat := range h.cfg.Logs.Seats() {
		// The owner is here, so its earlier run is dead, and nobody need wait for a timeout.
		if holder := h.cfg.Members.Holder(seat); holder != nil && hello.Role == tandem.Joining && h.owns(from, hello.Key, seat) {
			table.Lose(holder, wire.CauseQuit)
		}
	}
	delay := h.delayFor(hello)
	asked := request(hello)
	asked.Delay, asked.BySnapshot = delay, !streams
	p := table.AddFollower(from, asked)
	h.cfg.Chain.Reserve(delay + h.cfg.Logs.Spare())
	table.Spend(hello.Run)
	table.Greet(p, hello.Run, greeter.Run())
	greeter.SendHello(p, hello.Run, true)
	if hello.Role == tandem.Watching {
		h.cfg.Journal.Notify(tandem.SpectatorJoined, from)
	}
}
