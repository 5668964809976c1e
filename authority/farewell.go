package authority

import (
	"cmp"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// This file has the ways in which a server's clients go.

// maxBacklogBytes is how much unacknowledged news there is before a client is dropped.
const maxBacklogBytes = 1 << 20

// tend drops a client that has been silent, loading or stuck for too long.
func (s *Server) tend(g *guest) {
	patience := s.timeouts.drop
	switch {
	case g.gone:
		return
	case g.parting:
	case g.loading && !g.Interrupted(): // one that fell silent before its welcome is not busy loading
		if patience = max(patience, s.cfg.Phases.Load); s.match.stage != Waiting && !g.Watch {
			g.loadingFor += s.net.Awake()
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
