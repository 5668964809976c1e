package authority

import (
	"cmp"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/authority/internal/intake"
	"github.com/tandem/tandem/authority/internal/roster"
	"github.com/tandem/tandem/authority/internal/scene"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// guest is a client that has been let in. It is in until it is parting, which lasts while it takes
// what it was sent, and then it is gone.
type guest struct {
	*conn.Conn
	Pass
	audience *audience
	outbox   conn.Outbox
	scenes   scene.Sender
	owed     bool           // a snapshot, as soon as its link has room
	held     []*intake.Held // by its own seats
	read     uint64         // requests

	loading    bool
	loadingFor time.Duration
	reclaimed  []tandem.Player // seats for which that is yet to be announced

	doom    tandem.Reason // why it goes before the next frame, if it does
	parting bool
	exit    serverwire.Exit
	gone    bool
}

func (g *guest) in() bool { return !g.parting && !g.gone }

func (g *guest) plays() bool { return g.in() && !g.Watch }

// watchesAs reports whether both are spectators of one identity.
func (g *guest) watchesAs(other *guest) bool {
	return g.Watch && other.Watch && g.Identity != "" && g.Identity == other.Identity
}

// viewer is its first player, or Spectator.
func (g *guest) viewer() tandem.Player {
	if g.Watch {
		return Spectator
	}
	return g.Players[0]
}

func (g *guest) anyViewer(may func(tandem.Player) bool) bool {
	return g.Watch && may(Spectator) || slices.ContainsFunc(g.Players, may)
}

func (s *Server) spectators() (count int) {
	for _, g := range s.guests {
		if g.in() && g.Watch {
			count++
		}
	}
	return count
}

func (s *Server) present(p tandem.Player) bool { return s.seats.Seats[p].Player != tandem.NoPeer }

// admit lets in a client for which there is room.
func (s *Server) admit(g *guest, claim roster.Claim) {
	if g.audience = &s.stage.live; g.Watch {
		s.emit(tandem.SpectatorJoined, s.match.frame, g.ID())
		if s.stage.gallery != nil {
			g.audience = &s.stage.delayed
		}
	} else {
		s.seat(g, claim)
	}
	order := func(g *guest) uint { return uint(g.viewer()) }
	s.guests = append(s.guests, g)
	slices.SortStableFunc(s.guests, func(a, b *guest) int { return cmp.Compare(order(a), order(b)) })
	s.byPeer[g.ID()], s.stage.live.standing, s.stage.stale = g, s.standing(), true
	s.welcome(g)
	if !g.loading || s.match.stage != Playing {
		s.enterAll(g)
	}
}

// seat takes a client's seats from whoever had them, and from its owner any that it had before.
func (s *Server) seat(g *guest, claim roster.Claim) {
	owned := s.seats.OwnedBy(claim.Owner)
	for _, p := range slices.Concat(owned, g.Players) {
		seat, keeps := &s.seats.Seats[p], slices.Contains(owned, p) && slices.Contains(g.Players, p)
		if earlier := s.byPeer[seat.Client]; earlier != nil {
			s.unseat(earlier, tandem.Quit)
			s.part(earlier, tandem.Quit)
		}
		if seat.Away() && !keeps {
			if s.vacate(p, tandem.Quit); slices.Contains(g.Players, p) { // its turn waits for the substitute
				s.enter(p, g.ID())
			}
		}
	}
	g.reclaimed = owned
	s.seats.Give(g.Players, claim)
}

// enterAll makes a client's players present, in place of any bots.
func (s *Server) enterAll(g *guest) {
	for _, p := range g.Players {
		if s.seats.Seats[p].Bot {
			s.vacate(p, tandem.Departed)
		}
		if reclaimed := slices.Contains(g.reclaimed, p); reclaimed || !s.present(p) {
			if s.enter(p, g.ID()); reclaimed {
				s.announce(tandem.Event{Kind: tandem.Reclaimed, Frame: s.match.frame, Peer: g.ID(), Player: p})
			}
		}
	}
	g.reclaimed = nil
}

func (s *Server) enter(p tandem.Player, peer tandem.PeerID) {
	s.seats.Seats[p].Player = peer
	s.listPlayers()
	s.announce(tandem.Event{Kind: tandem.Joined, Frame: s.match.frame, Peer: peer, Player: p})
}

func (s *Server) vacate(p tandem.Player, reason tandem.Reason) {
	m, seat := s.match, &s.seats.Seats[p]
	s.refuseWaiting(p, tandem.ErrEnded)
	if m.planning() && len(m.referee.Take(p, nil)) > 0 {
		s.refuseCommand(s.byPeer[seat.Client], p, m.frame, tandem.ErrEnded)
	}
	peer := seat.Player
	seat.Player, seat.Bot, m.held[p] = tandem.NoPeer, false, nil
	s.listPlayers()
	s.announce(tandem.Event{Kind: tandem.Left, Frame: m.frame, Peer: peer, Player: p, Reason: reason})
}

// listPlayers makes a new list, as the game may be going through the old one.
func (s *Server) listPlayers() {
	s.players = nil
	for p := range s.seats.Seats {
		if seat := &s.seats.Seats[p]; seat.Bot || seat.Local && seat.Player != tandem.NoPeer {
			s.players = append(s.players, tandem.Player(p))
		}
	}
}

// clearSeats makes all absent for the next match, and returns those who are away.
func (s *Server) clearSeats() (away []tandem.PeerID) {
	away = s.seats.Players()
	for p := range s.seats.Seats {
		seat := &s.seats.Seats[p]
		if !seat.Away() {
			away[p] = tandem.NoPeer
		}
		seat.Player, seat.Bot = tandem.NoPeer, false
	}
	s.listPlayers()
	return away
}

func (s *Server) fillWithBots() {
	for s.cfg.Bots > 0 {
		p, takes := s.seats.NextBot(s.cfg.Bots)
		switch {
		case p < 0:
			return
		case takes:
			s.seats.Seats[p].Bot = true
			s.enter(p, s.id)
		default:
			s.vacate(p, tandem.Departed)
		}
	}
}
