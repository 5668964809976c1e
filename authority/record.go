package authority

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// A server hashes its state for the replay alone.

func (s *Server) encodeState() []byte {
	s.state = s.game.AppendState(s.state[:0])
	return s.state
}

func (s *Server) hashState() uint64 { return digest.State(s.encodeState()) }

// startRecording begins with all seats empty: everyone comes in by an event.
func (s *Server) startRecording() {
	if s.cfg.Record == nil {
		return
	}
	s.chain = s.hashState()
	header := replayfile.Header{Match: s.cfg.Match, Mode: "authority", HashEvery: s.cfg.HashEvery, Recorder: s.local()}
	start := replayfile.Keyframe{State: s.state, Chain: s.chain, Seats: slices.Repeat([]tandem.PeerID{tandem.NoPeer}, len(s.seats))}
	s.recorder.Start(s.cfg.Record, header, start, true)
}

func (s *Server) recordFrame() {
	if !s.recorder.Started() || s.recorder.Reported() {
		return
	}
	if digest.Checked(s.frame-1, s.cfg.HashEvery) {
		s.chain = digest.Chain(s.chain, s.hashState())
	}
	s.recorder.Frame(s.tick.Inputs, s.chain)
	if s.recorder.KeyframeDue() {
		keyframe := replayfile.Keyframe{Frame: s.frame, State: s.encodeState(), Chain: s.chain}
		for p := range s.seats {
			keyframe.Seats = append(keyframe.Seats, s.seats[p].peer)
		}
		s.recorder.Keyframe(keyframe)
	}
}

// recordNetwork samples the worst of the clients' links, if any has been measured.
func (s *Server) recordNetwork() {
	if !s.recorder.SampleDue(s.now()) {
		return
	}
	var worst tandem.PeerStats
	measured := false
	for r := range s.remotes {
		if r.Measured() {
			link := r.Stats()
			worst.RoundTrip, worst.Jitter, worst.Loss = max(worst.RoundTrip, link.RoundTrip), max(worst.Jitter, link.Jitter), max(worst.Loss, link.Loss)
			measured = true
		}
	}
	if measured {
		var totals tandem.Stats
		s.net.CountTraffic(&totals)
		s.recorder.Sample(s.now(), s.frame, &totals, worst)
	}
}
