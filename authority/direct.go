package authority

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/gallery"
	"github.com/tandem/tandem/authority/internal/phases"
	"github.com/tandem/tandem/authority/internal/tape"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// This file takes a server's match from one phase to the next.

// begin opens a match in which no seat is present yet. away names the owners whom its turns wait for.
func (s *Server) begin(record io.Writer, away []tandem.PeerID) {
	m := s.match
	stateEvery := s.cfg.RecordStates
	if _, inexact := tandem.As[tandem.Inexact](m.game); inexact {
		stateEvery = max(stateEvery, 1)
	}
	m.tape = tape.New(record, tape.Config{
		Game: m.game, StateEvery: stateEvery, Frame: m.frame, Stored: m.resumed, Seats: s.seats.Players,
		Header: replayfile.Header{Match: m.Match, HashEvery: s.cfg.HashEvery, Recorder: s.id, Variable: s.cfg.Variable},
	})
	m.start(0)
	s.emit(tandem.Started, m.frame, tandem.NoPeer)
	s.openStage()
	for p := range tandem.Player(len(away)) {
		if seat := &s.seats.Seats[p]; seat.Local {
			s.enter(p, s.id)
		} else if peer := min(seat.Client, away[p]); peer != tandem.NoPeer {
			s.enter(p, peer)
		}
	}
}

// direct does all that happens between frames.
func (s *Server) direct() {
	m := s.match
	m.pass(s.net.Passed(), s.cfg.Variable)
	if s.stopped {
		return
	}
	s.sendOff()
	switch {
	case s.leaving:
	case m.stage == Over:
		m.results -= max(s.net.Passed(), 1)
	case m.finishing:
	case m.stage == Playing:
		s.steer(s.net.Passed())
	default:
		s.gather()
	}
}

func (s *Server) gather() {
	m, turnout := s.match, phases.Turnout{}
	for _, g := range s.guests {
		turnout.Loading = turnout.Loading || g.plays() && g.loading
	}
	for p := range s.seats.Seats {
		if s.seats.Seats[p].Taken() {
			if turnout.Taken++; m.awaited == nil || m.awaited[p] != tandem.NoPeer && !s.seats.Seats[p].Away() {
				turnout.Wanted++
			}
		}
	}
	next, err := m.gathering.Advance(s.net.Passed(), s.net.Awake(), turnout)
	if err != nil {
		s.leaving, s.outcome = true, err
		return
	}
	if m.stage == Waiting && Phase(next) != Waiting {
		m.stage = Loading
		s.mark(tandem.Event{Kind: tandem.LoadingBegan, Frame: m.frame, Peer: tandem.NoPeer})
	}
	s.stage.stale = s.stage.stale || m.stage != Phase(next)
	if m.stage = Phase(next); m.stage != Playing {
		return
	}
	m.awaited = nil
	m.start(s.leadIn())
	s.fillWithBots()
	began := m.referee != nil && (m.referee.Planning || m.referee.Begin())
	s.mark(tandem.Event{Kind: tandem.PlayBegan, Frame: m.frame, Peer: tandem.NoPeer})
	if began {
		s.mark(tandem.Event{Kind: tandem.TurnBegan, Frame: m.frame, Peer: tandem.NoPeer})
	}
	s.steer(0)
}

// leadIn is long enough for every player to hear that frames are about to run, and to get its input there.
func (s *Server) leadIn() (leadIn time.Duration) {
	const loops, longest = 150 * time.Millisecond, time.Second
	for _, g := range s.guests {
		if g.plays() && s.cfg.Turns == nil {
			leadIn = max(leadIn, g.RoundTrip()+3*g.Jitter()+loops)
		}
	}
	return min(leadIn, longest)
}

// steer pauses or resumes a match in play, and ends a turn that is due.
func (s *Server) steer(passed time.Duration) {
	m := s.match
	s.fillWithBots()
	if wish := m.wished; wish.paused != m.paused {
		event := tandem.Event{Kind: tandem.Resumed, Frame: m.frame, Peer: wish.peer, Player: wish.player}
		if m.paused, passed = wish.paused, 0; m.paused {
			event.Kind = tandem.Paused
			s.still()
		} else {
			m.start(s.leadIn())
		}
		s.mark(event)
	}
	if m.phase() != Planning {
		return
	}
	ended, missing := m.referee.End(passed, s.present)
	for _, p := range missing {
		s.announce(tandem.Event{Kind: tandem.TurnMissed, Frame: m.frame, Peer: tandem.NoPeer, Player: p})
	}
	if ended {
		m.start(0)
		s.mark(tandem.Event{Kind: tandem.TurnEnded, Frame: m.frame, Peer: tandem.NoPeer})
	}
}

// conclude ends the match or the server, if that is due.
func (s *Server) conclude() {
	m := s.match
	unfinished := m.stage != Over && !s.stopped
	switch {
	case unfinished && m.finishing:
		m.rank()
		m.stage = Over
		s.wrapUp(tandem.Event{Kind: tandem.Finished, Frame: max(m.frame-1, 0), Peer: tandem.NoPeer})
	case unfinished && s.leaving:
		s.wrapUp(tandem.Event{Kind: tandem.ShutDown, Frame: m.frame, Peer: tandem.NoPeer})
	}
	if !s.stopped && (s.leaving || m.stage == Over && (s.cfg.Phases == nil || m.results < 0)) {
		s.stopped = true
		s.cue(gallery.Cue{Exit: true})
	}
	if !s.leaving {
		return
	}
	for _, g := range s.guests {
		if !g.parting && !g.gone { // a delayed spectator
			if g.audience.standing.Phase != serverwire.Over {
				s.tell(g, eventNews(tandem.Event{Kind: tandem.ShutDown, Frame: g.audience.clock.Frame, Peer: tandem.NoPeer}))
			}
			s.part(g, 0)
		}
	}
}

// wrapUp follows a match's last frame.
func (s *Server) wrapUp(event tandem.Event) {
	for p := range tandem.Player(len(s.seats.Seats)) {
		s.refuseWaiting(p, tandem.ErrEnded)
	}
	s.still()
	s.mark(event)
	s.match.tape.Close()
}

// standing is the match as it is now.
func (s *Server) standing() *serverwire.Standing {
	m := s.match
	standing := &serverwire.Standing{Phase: serverwire.Phase(m.phase()), Frame: m.frame, Ranks: m.ranks}
	standing.Left, standing.Limited = m.timeLeft()
	for p := range s.seats.Seats {
		seat := &s.seats.Seats[p]
		g := s.byPeer[seat.Client]
		standing.Seats = append(standing.Seats, serverwire.Seat{
			Peer: seat.Player, Bot: seat.Bot, Away: seat.Away(), Loading: g != nil && g.loading, ToMove: s.ToMove(tandem.Player(p)),
		})
	}
	return standing
}

// mark announces an event that changes the phase. Clients know the new one when they get it.
func (s *Server) mark(event tandem.Event) {
	s.cue(gallery.Cue{Standing: s.standing()})
	s.announce(event)
	s.stage.stale = false
}

// announce tells the front end, the replay and every client of an event.
func (s *Server) announce(event tandem.Event) {
	s.events = append(s.events, event)
	s.match.tape.Event(event)
	s.cue(gallery.Cue{News: s.encode(eventNews(event))})
	s.stage.stale = true
}

// refuse tells the front end, and the client if there is one, that something was not done.
func (s *Server) refuse(g *guest, event tandem.Event) {
	if event.Peer = s.id; g != nil {
		event.Peer = g.ID()
		s.tell(g, eventNews(event))
	}
	s.events = append(s.events, event)
}

// refuseCommand names the frame that a command chose, or else the present one.
func (s *Server) refuseCommand(g *guest, p tandem.Player, f tandem.Frame, cause error) {
	event := tandem.Event{Kind: tandem.CommandRefused, Frame: cmp.Or(f+1, s.match.frame+1) - 1, Player: p, Err: cause}
	if g != nil && errors.Is(cause, tandem.ErrEnded) { // a server may take the event for a sign of cheating
		event.Peer = g.ID()
		s.tell(g, eventNews(event))
		return
	}
	s.stats.RefusedCommands++
	s.refuse(g, event)
}

// refuseWaiting refuses all of a seat's commands.
func (s *Server) refuseWaiting(p tandem.Player, cause error) {
	var g *guest
	if seat := &s.seats.Seats[p]; !seat.Bot {
		g = s.byPeer[seat.Client]
	}
	for _, command := range s.match.commands[p].Drain() {
		s.refuseCommand(g, p, command.Frame, cause)
	}
}
