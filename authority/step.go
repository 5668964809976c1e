package authority

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// step runs and records one frame of the true game.
func (s *Server) step() error {
	for p := range s.seats {
		place := &s.seats[p]
		present := place.peer != tandem.NoPeer
		var commands [][]byte
		if place.remote != nil {
			commands = s.collectInput(place.remote, nil)
		} else if present {
			var err error
			place.held, err = readInput(s.cfg.Input, tandem.Player(p), s.frame, place.held)
			if err != nil {
				return err
			}
			commands = place.takeWaiting()
		}
		s.tick.Inputs[p] = gamecall.Input(present, place.held, commands)
	}
	s.tick = gamecall.Tick(s.frame, s.tick.Inputs, s.tick.Emitted)
	s.game.Step(&s.tick)
	for _, effect := range s.tick.Emitted {
		s.reportEffect(effect, s.frame, tandem.EffectAppeared, tandem.EffectConfirmed)
		news := serverwire.News{Kind: serverwire.NewsEffect, Event: tandem.Event{Frame: s.frame}, Effect: effect}
		for r := range s.remotes {
			if s.cfg.Reveal == nil || s.cfg.Reveal(r.player, effect) {
				r.post(&news)
			}
		}
	}
	s.frame++
	s.recordFrame()
	for r := range s.remotes {
		if r.exit != 0 {
			s.dismiss(r, r.exit)
		} else if r.backlog() > maxBacklogBytes {
			s.dismiss(r, tandem.TimedOut)
		}
	}
	if s.finisher != nil && s.finisher.Over() {
		s.ending = tandem.Finished
	}
	return nil
}

// takeWaiting returns a frame's worth of a local player's commands.
func (place *seat) takeWaiting() (commands [][]byte) {
	for size := 0; len(place.waiting) > 0 && size < tandem.MaxCommand; place.waiting = place.waiting[1:] {
		command := place.waiting[0]
		commands, size = append(commands, command), size+len(command)
		place.waitingBytes -= len(command)
	}
	return commands
}
