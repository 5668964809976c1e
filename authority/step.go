package authority

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/gallery"
	"github.com/tandem/tandem/authority/internal/timing"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/link/late"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// maxCommandsPerFrame is how many of a client's commands one frame takes for a seat, beside those that chose it.
const maxCommandsPerFrame = 64

// run runs the frames that are due.
func (s *Server) run() error {
	m := s.match
	if !m.moving() || s.stopped {
		return nil
	}
	due, most, ran := 1, 1, 0
	if !s.cfg.Variable {
		due, most = m.due()
	}
	for ; ran < most && m.moving() && !m.finishing && !s.leaving; ran++ {
		if err := s.step(); err != nil {
			return err
		}
		s.sendOff()
		m.finishing = m.finishing || m.finisher != nil && m.finisher.Over()
		if !m.finishing && m.referee != nil && m.referee.Begin() {
			s.still()
			s.mark(tandem.Event{Kind: tandem.TurnBegan, Frame: m.frame, Peer: tandem.NoPeer})
		}
	}
	if !s.cfg.Variable {
		debt := pace.Rate(m.Rate).Frames(timing.MaxDebt) - tandem.Frame(ran) // from the last frame that its clients know
		m.clock.Ran(due, ran, m.frame, pace.At(max(debt, 1)))
		m.clock.SlowBy(m.clock.Overload()) // or each Update would owe more frames than the last
	}
	return nil
}

// step runs and records one frame of the true game.
func (s *Server) step() error {
	m := s.match
	if err := s.collectHeld(); err != nil {
		return err
	}
	m.collected = m.frame + 1
	for p := range tandem.Player(len(m.held)) {
		m.tick.Inputs[p] = gamecall.Input(s.present(p), m.held[p], s.collectCommands(p))
	}
	m.tick = gamecall.Tick(m.frame, m.tick.Inputs, m.tick.Emitted)
	if s.cfg.Variable {
		m.tick.Elapsed, m.elapsed = min(m.elapsed, tandem.MaxElapsed), 0
	}
	m.game.Step(&m.tick)
	for _, effect := range m.tick.Emitted {
		s.spread(effect)
	}
	m.frame++
	s.stage.version++
	m.tape.Stepped(&m.tick)
	return nil
}

// collectHeld settles what each seat holds on the next frame. Turns have no held input.
func (s *Server) collectHeld() (err error) {
	m := s.match
	if m.referee != nil {
		return nil
	}
	maxAge, hold := m.frames(late.MaxAge), m.frames(max(late.MaxAge, s.timeouts.interrupt))
	for _, g := range s.guests {
		for i, held := range g.held {
			held.SetLimits(maxAge, hold)
			data, missed := held.Pick(g.Interrupted())
			if missed {
				s.stats.LateInputs++
			}
			if p := g.Players[i]; !s.seats.Seats[p].Bot {
				m.held[p] = append(m.held[p][:0], data...)
			}
		}
	}
	for _, p := range s.players {
		if m.held[p], err = readInput(s.cfg.Input, p, m.frame, m.held[p]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) collectCommands(p tandem.Player) (commands [][]byte) {
	m, seat := s.match, &s.seats.Seats[p]
	if m.referee != nil {
		return m.referee.Take(p, nil)
	}
	own, most := seat.Local || seat.Bot, maxCommandsPerFrame
	if own {
		most = tandem.MaxWaitingCommands
	}
	m.taken = m.commands[p].Take(m.taken[:0], m.frame, most)
	for _, command := range m.taken {
		if own || s.cfg.AllowCommand == nil || s.cfg.AllowCommand(p, command.Data) {
			commands = append(commands, command.Data)
		} else {
			s.refuseCommand(s.byPeer[seat.Client], p, m.frame, nil)
		}
	}
	return commands
}

// spread passes an effect on to all who may know of it.
func (s *Server) spread(effect tandem.Effect) {
	f := s.match.frame
	s.effect(effect, f, tandem.EffectAppeared)
	s.effect(effect, f, tandem.EffectConfirmed)
	news := s.encode(serverwire.News{Kind: serverwire.NewsEffect, Event: tandem.Event{Frame: f}, Effect: effect})
	reveals := func(p tandem.Player) bool { return s.cfg.Reveal == nil || s.cfg.Reveal(p, effect) }
	// Reveal may call Send, which encodes too.
	s.stage.effect = append(s.stage.effect[:0], news...)
	for _, g := range s.guests {
		if g.audience == &s.stage.live && !g.parting && !g.gone && !g.loading && g.anyViewer(reveals) {
			g.outbox.News(s.stage.effect)
		}
	}
	if s.stage.gallery != nil && reveals(Spectator) {
		s.delay(gallery.Cue{News: s.stage.effect})
	}
}
