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

// maxBacklogBytes is how much unacknowledged news there is before a client is dropped.
const maxBacklogBytes = 1 << 20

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

// tend drops a client that has been silent, loading or stuck for too long.
func (s *Server) tend(g *guest) {
	patience := s.timeouts.drop
	switch {
	case g.gone:
		return
	case g.parting:
	case g.loading && !g.Interrupted(): // one that fell silent before its welcome is not busy loading
		if patience = max(patience, s.cfg.Phases.Load); s.match.stage != Waiting && !g.Watch {
			g.loadingFor += s.net.Elapsed() - s.net.Frozen()
		}
		if g.loadingFor > s.cfg.Phases.Load {
			s.dismiss(g, tandem.TimedOut)
		}
	default:
		s.watch(g.Conn, s.timeouts.interrupt, s.match.frame)
	}
	if g.Silent() >= patience || g.parting && g.Stuck(patience) || g.outbox.Backlog() > maxBacklogBytes {
		s.dismiss(g, tandem.TimedOut)
	}
}

// sendOff lets those go who have been kicked, or who leave and whose commands have run.
func (s *Server) sendOff() {
	m := s.match
	for _, g := range s.guests {
		if g.doom == 0 || !g.in() {
			continue
		}
		waits := g.doom == tandem.Departed && m.phase() == Playing && s.hasPrompt(g)
		if endsAnyway := g.doom == tandem.Kicked && !g.Watch && m.finishing && s.cfg.Phases == nil; waits || endsAnyway {
			continue
		}
		s.unseat(g, g.doom)
		s.part(g, g.doom)
	}
	for _, p := range m.evicted {
		seat := &s.seats.Seats[p]
		if g := s.byPeer[seat.Client]; g != nil { // it has just come back
			s.kick(g)
		} else if s.seats.Disown(p); seat.Away() {
			s.vacate(p, tandem.Kicked)
		}
	}
	m.evicted = nil
}

// hasPrompt reports whether any of a client's commands waits for the next frame that has room.
func (s *Server) hasPrompt(g *guest) bool {
	return slices.ContainsFunc(g.Players, func(p tandem.Player) bool { return s.match.commands[p].Prompt() })
}

func (s *Server) kick(g *guest) {
	g.doom = tandem.Kicked
	s.banish(g.Identity)
}

// banish kicks all clients of a ticket's identity, and keeps it out of this match.
func (s *Server) banish(identity string) {
	s.door.bar(identity)
	for _, g := range s.guests {
		if identity != "" && g.Identity == identity {
			g.doom = tandem.Kicked
		}
	}
}

// unseat takes a client that is in out of the match.
func (s *Server) unseat(g *guest, reason tandem.Reason) {
	m := s.match
	begun := m.stage == Playing || m.underWay && m.stage != Over
	stays := s.cfg.Turns != nil && reason != tandem.Kicked && (begun || reason != tandem.Departed)
	if g.Watch {
		s.emit(tandem.SpectatorLeft, m.frame, g.ID())
	}
	for _, p := range g.Players {
		seat := &s.seats.Seats[p]
		away := stays && seat.Owned() && s.present(p) && !seat.Bot
		if s.present(p) && !seat.Bot && !away {
			s.vacate(p, reason)
		}
		if s.seats.Release(p, s.net.Now()+s.cfg.KeepSeat); !away && reason != tandem.Quit && reason != tandem.TimedOut {
			s.seats.Disown(p)
		}
	}
	s.stage.stale = true
}

// part tells a client to go, after all else that it has been sent. A reason of 0 means that the server stops.
func (s *Server) part(g *guest, reason tandem.Reason) {
	g.exit = serverwire.Exit{Reason: reason, Read: g.read, Returning: s.comesBack(reason)}
	s.tell(g, serverwire.News{Kind: serverwire.NewsExit, Exit: g.exit})
	g.parting, g.held = true, nil
	g.Unstick()
}

// comesBack reports whether a client that goes for this reason should wait for the next server.
func (s *Server) comesBack(reason tandem.Reason) bool {
	return reason == 0 && s.returning && s.match.stage != Over
}

// dismiss ends a client's link at once.
func (s *Server) dismiss(g *guest, reason tandem.Reason) {
	if g.gone {
		return
	}
	if g.in() {
		s.unseat(g, cmp.Or(g.doom, reason))
	}
	goodbye := serverwire.Goodbye{Reason: cmp.Or(g.doom, reason)}
	if g.parting {
		goodbye = serverwire.Goodbye{Reason: g.exit.Reason, Returning: g.exit.Returning}
	}
	g.gone, g.held = true, nil
	g.scenes.Reset()
	delete(s.byPeer, g.ID())
	s.door.remember(pastRun{Address: g.Address, goodbye: goodbye})
	s.net.SendSealed(g.Address, serverwire.KindGoodbye, &goodbye)
}
