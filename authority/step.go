package authority

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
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
	s.tick.Frame, s.tick.Emitted = s.frame, s.tick.Emitted[:0]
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

type recorder struct {
	writer *replayfile.Writer // nil without a recording
	state  []byte
	chain  uint64
	failed bool
}

func (r *recorder) err() error {
	if r.writer == nil {
		return nil
	}
	return r.writer.Err()
}

func (s *Server) hashState() uint64 {
	s.recorder.state = s.game.AppendState(s.recorder.state[:0])
	return digest.State(s.recorder.state)
}

// startRecording begins with all seats empty: everyone comes in by an event.
func (s *Server) startRecording() {
	if s.cfg.Record == nil {
		return
	}
	r := &s.recorder
	r.chain = s.hashState()
	header := replayfile.Header{Match: s.cfg.Match, Mode: "authority", HashEvery: s.cfg.HashEvery, Recorder: s.local()}
	start := replayfile.Keyframe{State: r.state, Chain: r.chain, Seats: slices.Repeat([]tandem.PeerID{tandem.NoPeer}, len(s.seats))}
	r.writer = replayfile.NewWriter(s.cfg.Record, header, start, true)
}

func (s *Server) recordFrame() {
	r := &s.recorder
	if r.writer == nil || r.failed {
		return
	}
	if digest.Checked(s.frame-1, s.cfg.HashEvery) {
		r.chain = digest.Chain(r.chain, s.hashState())
	}
	r.writer.Frame(s.tick.Inputs, r.chain)
	if r.writer.KeyframeDue() {
		r.state = s.game.AppendState(r.state[:0])
		keyframe := replayfile.Keyframe{Frame: s.frame, State: r.state, Chain: r.chain}
		for p := range s.seats {
			keyframe.Seats = append(keyframe.Seats, s.seats[p].peer)
		}
		r.writer.Keyframe(keyframe)
	}
}

func (s *Server) watchRecording() {
	if err := s.recorder.err(); err != nil && !s.recorder.failed {
		s.recorder.failed = true
		s.events = append(s.events, tandem.Event{Kind: tandem.RecordingFailed, Frame: s.frame, Peer: tandem.NoPeer, Err: err})
	}
}

func (s *Server) endRecording() {
	if w := s.recorder.writer; w != nil {
		w.End(s.hashState())
	}
}
