package authority

import (
	"bytes"
	"crypto/ed25519"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

const (
	maxHellos        = 64  // in one Update, as each may cost a signature check
	maxHellosPerPeer = 4   // of those, so that one peer cannot keep the others out
	maxPastRuns      = 256 // dismissed or refused clients that are remembered
)

type seat struct {
	peer      tandem.PeerID // NoPeer while it is vacant
	remote    *remote       // nil if it is vacant or local
	owner     []byte        // the public key that can reclaim it
	keptUntil time.Duration // when newcomers may have it although it has an owner

	held         []byte
	waiting      [][]byte // a local player's commands
	waitingBytes int
}

// remote is a seated client.
type remote struct {
	connection
	inputQueue
	outgoing
	player tandem.Player
	exit   tandem.Reason // why it goes after the next frame, if it does
}

// pastRun is a client that was dismissed or refused. It is remembered so that the
// answer can be repeated, and so that a delayed hello of its cannot replace a later
// client with the same id.
type pastRun struct {
	link.Address
	reason  tandem.Reason
	refusal serverwire.Refusal
}

func (s *Server) remember(run pastRun) {
	s.past = append(s.past[max(len(s.past)+1-maxPastRuns, 0):], run)
}

// takeHello answers a hello. A client gets no seat until it has echoed the server's
// run, which shows that the hello is fresh.
func (s *Server) takeHello(from tandem.PeerID, body []byte) bool {
	if s.hellos == maxHellos || s.hellosFrom[from] == maxHellosPerPeer {
		return false
	}
	s.hellos++
	s.hellosFrom[from]++
	var h serverwire.Hello
	if serverwire.Parse(body, &h) != nil || from == tandem.NoPeer || from == s.local() {
		return false
	}
	if r := s.clients[from]; r != nil && r.Run() == h.Run {
		return true
	}
	answer, to := serverwire.Hello{Echo: h.Run}, link.NewAddress(from, h.Run, s.run)
	if i := slices.IndexFunc(s.past, func(p pastRun) bool { return p.Address == to }); i >= 0 {
		answer.Refusal = s.past[i].refusal
		if answer.Refusal == serverwire.NotRefused { // it had a seat, and was dismissed
			s.send(to, serverwire.KindGoodbye, &serverwire.Goodbye{Reason: s.past[i].reason})
			return true
		}
	} else {
		answer.Refusal = s.seatOrRefuse(to, &h)
		if answer.Refusal != serverwire.NotRefused {
			s.remember(pastRun{Address: to, refusal: answer.Refusal})
		}
	}
	s.sendHello(from, &s.cfg.Match, answer)
	return true
}

// seatOrRefuse decides on a new client. One that has yet to echo the server's run
// is neither seated nor refused.
func (s *Server) seatOrRefuse(client link.Address, h *serverwire.Hello) serverwire.Refusal {
	if err := mismatch(&s.cfg.Match, client.ID(), h); err != nil {
		s.events = append(s.events, tandem.Event{Kind: tandem.Mismatched, Frame: s.frame, Peer: client.ID(), Err: err})
		return serverwire.RefusedMismatch
	}
	switch {
	case s.ending != 0:
		return serverwire.RefusedEnding
	case h.Echo != s.run:
		return serverwire.NotRefused
	case h.Key != nil && !ed25519.Verify(h.Key, wire.Claim(client.ID(), h.Run, h.Echo), h.Proof):
		return serverwire.RefusedProof
	case s.cfg.Admit != nil && !s.cfg.Admit(client.ID(), tandem.Joining):
		return serverwire.RefusedByGame
	}
	if earlier := s.clients[client.ID()]; earlier != nil {
		s.dismiss(earlier, tandem.Quit)
	}
	p, reclaimed := s.findSeat(client.ID(), h.Key)
	if p < 0 {
		s.emit(tandem.ServerFull, s.frame, client.ID())
		return serverwire.RefusedFull
	}
	if earlier := s.seats[p].remote; earlier != nil {
		s.dismiss(earlier, tandem.Quit)
	}
	s.welcome(client, p, slices.Clone(h.Key))
	if reclaimed {
		s.announce(tandem.Event{Kind: tandem.Reclaimed, Frame: s.frame, Peer: client.ID(), Player: p})
	}
	return serverwire.NotRefused
}

// findSeat returns the best seat for a client, or -1: the one that its key owns, then
// one reserved for its id, then an open one, and last one whose owner has not come back.
func (s *Server) findSeat(peer tandem.PeerID, key []byte) (best tandem.Player, reclaimed bool) {
	const abandoned, open, reserved = 1, 2, 3
	best, bestRank := -1, 0
	for p := range s.seats {
		place, rank := &s.seats[p], 0
		switch {
		case key != nil && bytes.Equal(place.owner, key):
			return tandem.Player(p), true
		case place.peer != tandem.NoPeer: // taken
		case s.cfg.Match.Seats[p] == peer:
			rank = reserved
		case s.cfg.Match.Seats[p] != tandem.NoPeer: // reserved for another
		case place.owner == nil:
			rank = open
		case s.now() >= place.keptUntil:
			rank = abandoned
		}
		if rank > bestRank {
			best, bestRank = tandem.Player(p), rank
		}
	}
	return best, false
}

// welcome seats a client, and tells it the match and who is there.
func (s *Server) welcome(client link.Address, p tandem.Player, key []byte) {
	r := &remote{connection: connection{Link: link.Link{Address: client}, owesAck: true}, inputQueue: newInputQueue(s.cfg.Match.Rate), player: p}
	r.Heard(s.now())
	s.clients[r.ID()], s.seats[p].remote, s.seats[p].owner = r, r, key
	w := serverwire.Welcome{Match: s.cfg.Match, Player: p, SnapshotEvery: s.cfg.SnapshotEvery}
	if s.cfg.View != nil {
		w.Match.Seed = 0
	}
	r.Post([]byte{serverwire.TopicWelcome}, serverwire.Append(nil, &w))
	for other := range s.seats {
		if peer := s.seats[other].peer; peer != tandem.NoPeer {
			r.post(&serverwire.News{Event: tandem.Event{Kind: tandem.Joined, Frame: s.frame, Peer: peer, Player: tandem.Player(other)}})
		}
	}
	s.occupy(p, r.ID())
}

func (s *Server) occupy(p tandem.Player, peer tandem.PeerID) {
	s.seats[p].peer = peer
	s.announce(tandem.Event{Kind: tandem.Joined, Frame: s.frame, Peer: peer, Player: p})
}

// dismiss ends a client's link. Until the last frame has run, its player leaves too.
func (s *Server) dismiss(r *remote, reason tandem.Reason) {
	place := &s.seats[r.player]
	delete(s.clients, r.ID())
	place.remote = nil
	s.remember(pastRun{Address: r.Address, reason: reason})
	s.send(r.Address, serverwire.KindGoodbye, &serverwire.Goodbye{Reason: reason})
	if s.stopped {
		return
	}
	place.peer, place.held, place.keptUntil = tandem.NoPeer, nil, s.now()+s.cfg.KeepSeat
	mayReclaim := reason == tandem.Quit || reason == tandem.TimedOut
	if !mayReclaim {
		place.owner = nil
	}
	s.announce(tandem.Event{Kind: tandem.Left, Frame: s.frame, Peer: r.ID(), Player: r.player, Reason: reason})
}

// announce tells the front end, the replay and every client of an event.
func (s *Server) announce(event tandem.Event) {
	s.events = append(s.events, event)
	s.recorder.Event(event)
	for r := range s.remotes {
		r.post(&serverwire.News{Event: event})
	}
}
