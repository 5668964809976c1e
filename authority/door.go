package authority

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/authority/internal/roster"
	"github.com/tandem/tandem/internal/exchange/seating"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

const (
	maxHellos        = 64  // in one Update, as each may cost two signature checks
	maxHellosPerPeer = 4   // of those, so that one peer cannot keep the others out
	maxPastRuns      = 256 // dismissed or refused clients that are remembered
	maxBarred        = 1024
)

// door is what a server knows of those who are not in.
type door struct {
	past       []pastRun
	barred     []string // the identities of those who were kicked
	draining   bool
	asking     *guest                // during Admit
	hellos     int                   // during this Update
	hellosFrom map[tandem.PeerID]int // the same, by sender
}

// pastRun is a client that was dismissed or refused. It is remembered so that the
// answer can be repeated, and so that a delayed hello of its cannot replace a later
// client with the same id.
type pastRun struct {
	link.Address
	goodbye serverwire.Goodbye
	verdict
}

// verdict is the answer to a hello. The zero value refuses nothing.
type verdict struct {
	refusal serverwire.Refusal
	cause   string
}

func refused(refusal serverwire.Refusal, cause error) verdict {
	return verdict{refusal, shorten(cause)}
}

func (d *door) open() {
	d.hellos = 0
	clear(d.hellosFrom)
}

func (d *door) remember(run pastRun) {
	d.past = append(d.past[max(len(d.past)+1-maxPastRuns, 0):], run)
}

func (d *door) bar(identity string) {
	if identity != "" && !slices.Contains(d.barred, identity) {
		d.barred = limit.KeepLast(d.barred, identity, maxBarred)
	}
}

// takeHello answers a hello. A client does not get in until it has echoed the server's
// run, which shows that the hello is fresh.
func (s *Server) takeHello(from tandem.PeerID, body []byte) bool {
	d := &s.door
	if d.hellos == maxHellos || d.hellosFrom[from] == maxHellosPerPeer {
		return false
	}
	d.hellos++
	d.hellosFrom[from]++
	var h serverwire.Hello
	if serverwire.Parse(body, &h) != nil || from == tandem.NoPeer || from == s.id {
		return false
	}
	if g := s.byPeer[from]; g != nil && g.Run() == h.Run || s.returning { // the next server will answer
		return true
	}
	var answer verdict
	client := link.NewAddress(from, h.Run, s.net.Run())
	if i := slices.IndexFunc(d.past, func(p pastRun) bool { return p.Address == client }); i < 0 {
		if answer = s.decide(client, &h); answer != (verdict{}) {
			d.remember(pastRun{Address: client, verdict: answer})
		}
	} else if answer = d.past[i].verdict; answer == (verdict{}) { // it was in, and was dismissed
		s.net.SendSealed(client, serverwire.KindGoodbye, &d.past[i].goodbye)
		if d.past[i].goodbye.Reason != tandem.TimedOut { // else it may be sealing for an earlier server
			return true
		}
	}
	s.net.Send(from, s.net.Hello(&s.match.Match, serverwire.Hello{Echo: h.Run, Refusal: answer.refusal, Text: answer.cause}))
	return true
}

// decide lets a new client in, or refuses it. One that has yet to echo the server's run gets neither.
func (s *Server) decide(client link.Address, h *serverwire.Hello) verdict {
	if err := conn.Mismatch(&s.match.Match, client.ID(), h); err != nil {
		s.events = append(s.events, tandem.Event{Kind: tandem.Mismatched, Frame: s.match.frame, Peer: client.ID(), Err: err})
		return verdict{refusal: serverwire.RefusedMismatch}
	}
	switch {
	case s.errIfEnding() != nil:
		return verdict{refusal: serverwire.RefusedEnding}
	case h.Echo != s.net.Run():
		return verdict{}
	case h.Key != nil && !ed25519.Verify(h.Key, wire.Claim(client.ID(), h.Run, h.Echo), h.Proof):
		return verdict{refusal: serverwire.RefusedProof}
	}
	pass, err := s.checkTicket(h)
	if err != nil {
		return refused(serverwire.RefusedTicket, err)
	}
	var key wire.PublicKey
	copy(key[:], h.Key)
	claim := roster.Claim{Peer: client.ID(), Owner: seating.Owner(key, pass.Identity), Identity: pass.Identity, Assigned: pass.Players, Count: h.Seats}
	pass.Admin = pass.Admin || s.cfg.Admins != nil && s.cfg.Admins(client.ID())
	g := &guest{Conn: s.net.Open(client), Pass: pass}
	if h.Again && s.replaced(g, claim) {
		return verdict{refusal: serverwire.RefusedReplaced}
	}
	if answer := s.screen(g, claim); answer != (verdict{}) {
		return answer
	}
	if !s.admits(g) {
		return verdict{refusal: serverwire.RefusedByGame}
	}
	s.replaceEarlier(g)
	if answer := s.screen(g, claim); answer != (verdict{}) { // an earlier run may have given its seats up
		return answer
	}
	return s.place(g, claim)
}

// checkTicket returns what a hello's is worth. Without tickets, a client says itself whether it watches.
func (s *Server) checkTicket(h *serverwire.Hello) (Pass, error) {
	switch {
	case s.cfg.Tickets == nil:
		return Pass{Watch: h.Seats == 0}, nil
	case h.Text == "":
		return Pass{}, errors.New("there is none, and this server needs one")
	}
	pass, err := s.cfg.Tickets(h.Text, s.net.Wall())
	switch err = cmp.Or(err, limit.Within("length of its identity", len(pass.Identity), 1, MaxIdentity)); {
	case err != nil:
		return pass, err
	case slices.Contains(s.door.barred, pass.Identity):
		return pass, errors.New("its bearer was kicked from this match")
	case pass.Watch:
		pass.Players = nil
	case h.Seats == 0:
		return pass, errors.New("it is for playing, not for watching")
	}
	pass.Players = slices.Compact(slices.Sorted(slices.Values(pass.Players)))
	for _, p := range pass.Players {
		if p < 0 || int(p) >= len(s.seats.Seats) || s.seats.Seats[p].Local {
			return pass, fmt.Errorf("this match has no seat %d for a client", p)
		}
	}
	return pass, nil
}

// screen refuses whom the server would not take even if it had room.
func (s *Server) screen(g *guest, claim roster.Claim) verdict {
	switch expected := !g.Watch && (len(claim.Assigned) > 0 || s.seats.OwnedBy(claim.Owner) != nil); {
	case s.door.draining && !expected:
		return refused(serverwire.RefusedByGame, errors.New("it is draining, and takes no newcomers"))
	case g.Watch && s.cfg.MaxSpectators == 0:
		return verdict{refusal: serverwire.RefusedWatching}
	case !g.Watch && !expected && claim.Count > s.cfg.MaxLocalPlayers:
		return refused(serverwire.RefusedByGame, limit.Within("the number of players on one client", claim.Count, 1, s.cfg.MaxLocalPlayers))
	}
	return verdict{}
}

// admits asks the game.
func (s *Server) admits(g *guest) bool {
	role := tandem.Joining
	if g.Watch {
		role = tandem.Watching
	}
	s.door.asking = g
	defer func() { s.door.asking = nil }()
	return s.cfg.Admit == nil || s.cfg.Admit(g.ID(), role)
}

// replaced reports whether g's owner is in through another peer. A device that wakes must not push that out.
func (s *Server) replaced(g *guest, claim roster.Claim) bool {
	owned := s.seats.OwnedBy(claim.Owner)
	return slices.ContainsFunc(s.guests, func(other *guest) bool {
		owns := !g.Watch && slices.Contains(owned, other.viewer())
		return other.in() && other.ID() != g.ID() && (owns || g.watchesAs(other))
	})
}

// replaceEarlier ends the peer's earlier run, and any other by which a spectator's identity watches.
func (s *Server) replaceEarlier(g *guest) {
	for _, earlier := range s.guests {
		if earlier.ID() == g.ID() || g.watchesAs(earlier) {
			s.dismiss(earlier, tandem.Quit)
		}
	}
}

// place gives a client its seats, or a place among the spectators.
func (s *Server) place(g *guest, claim roster.Claim) verdict {
	if !g.Watch {
		g.Players = s.seats.Find(claim, s.net.Now())
	}
	if g.Watch && s.spectators() >= s.cfg.MaxSpectators || !g.Watch && g.Players == nil {
		s.emit(tandem.ServerFull, s.match.frame, g.ID())
		return verdict{refusal: serverwire.RefusedFull}
	}
	s.admit(g, claim)
	return verdict{}
}

// repeatGoodbye answers a dismissed client that still sends, and so has missed its goodbye.
func (s *Server) repeatGoodbye(from tandem.PeerID, packet []byte) {
	for _, past := range s.door.past {
		if past.ID() != from || past.verdict != (verdict{}) {
			continue
		}
		if _, err := past.ReceiveKey().Open(packet); err == nil && wire.Kind(packet[0]) != serverwire.KindGoodbye {
			s.net.SendSealed(past.Address, serverwire.KindGoodbye, &past.goodbye)
		}
	}
}
