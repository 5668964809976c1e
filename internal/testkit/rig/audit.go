package rig

import (
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/replay"
)

// stepped notes what a frame did, and fails if it was already final.
func (r *Rig) stepped(p *Peer, f tandem.Frame) {
	if f < p.Confirmed() {
		if len(p.Saw(tandem.Desync)) == 0 { // a repair may do this
			r.T.Fatalf("peer %d ran frame %d again, with %d confirmed", p.ID, f, p.Confirmed())
		}
		return
	}
	p.pending = append(p.pending, step{f, p.Game.Mix, p.Game.Steps})
}

// rewound forgets the steps that a load has undone.
func (p *Peer) rewound() {
	p.pending = slices.DeleteFunc(p.pending, func(s step) bool { return s.steps > p.Game.Steps })
}

// audit extends the peer's History. A frame that a pause skipped is entered as 0.
func (r *Rig) audit(p *Peer) {
	for _, e := range p.Events() {
		if e.Kind == tandem.Started {
			p.Start, p.started = e.Frame, true
		}
	}
	if !p.started {
		return
	}
	if confirmed := p.Confirmed(); confirmed > p.Frame() || confirmed < p.end() {
		r.T.Fatalf("peer %d has run %d frames and confirmed %d, after %d", p.ID, p.Frame(), confirmed, p.end())
	}
	for f := p.end(); f < p.Confirmed(); f++ {
		mix := uint64(0)
		if len(p.pending) > 0 && p.pending[0].frame == f {
			mix, p.pending = p.pending[0].mix, p.pending[1:]
		}
		p.History = append(p.History, mix)
	}
}

func (p *Peer) end() tandem.Frame { return p.Start + tandem.Frame(len(p.History)) }

// Differ returns the first frame that two peers confirmed differently, if any.
func Differ(a, b *Peer) (tandem.Frame, bool) {
	for f := max(a.Start, b.Start); f < min(a.end(), b.end()); f++ {
		if a.History[f-a.Start] != b.History[f-b.Start] {
			return f, true
		}
	}
	return 0, false
}

// Agree fails unless the peers confirmed the same frames and saw no desync.
func (r *Rig) Agree(peers ...*Peer) {
	r.T.Helper()
	for i, p := range peers {
		if desyncs := p.Saw(tandem.Desync); len(desyncs) > 0 {
			r.T.Fatalf("peer %d: %v\n%s", p.ID, desyncs[0], r)
		}
		for _, other := range peers[:i] {
			if f, differ := Differ(p, other); differ {
				r.T.Fatalf("peers %d and %d confirmed frame %d differently\n%s", p.ID, other.ID, f, r)
			}
		}
	}
}

// Reach plays until each of the peers has confirmed so many frames.
func (r *Rig) Reach(frames tandem.Frame, peers ...*Peer) {
	r.T.Helper()
	limit := 20*time.Second + 10*time.Second*time.Duration(max(frames-peers[0].Confirmed(), 0))/time.Duration(r.Match.Rate)
	r.Until(limit, "confirming the frames", func() bool {
		return !slices.ContainsFunc(peers, func(p *Peer) bool { return p.Confirmed() < frames })
	})
}

// End plays until the peers have all ended in good order.
func (r *Rig) End(peers ...*Peer) {
	r.T.Helper()
	r.Until(time.Minute, "ending", func() bool {
		return !slices.ContainsFunc(peers, func(p *Peer) bool { return p.Err == nil })
	})
	for _, p := range peers {
		if !errors.Is(p.Err, tandem.ErrEnded) {
			r.T.Fatalf("peer %d: %v\n%s", p.ID, p.Err, r)
		}
	}
}

// Finish has the first peer finish the match. It fails unless all agree, end on
// the same frame and hash, and have recordings that verify.
func (r *Rig) Finish(peers ...*Peer) {
	r.T.Helper()
	if err := peers[0].Finish(); err != nil {
		r.T.Fatalf("peer %d cannot finish: %v\n%s", peers[0].ID, err, r)
	}
	r.End(peers...)
	r.Agree(peers...)
	for _, p := range peers {
		if p.Confirmed() != peers[0].Confirmed() || p.Hash() != peers[0].Hash() {
			r.T.Fatalf("peers %d and %d ended differently\n%s", p.ID, peers[0].ID, r)
		}
		r.Verified(p)
	}
}

// Verified fails unless the recording of a peer that has ended holds its confirmed
// frames. That of a killed peer may lack the last second.
func (r *Rig) Verified(p *Peer) {
	r.T.Helper()
	report, err := r.Verify(p)
	missing := p.Confirmed() - report.Start - report.Frames
	if errors.Is(p.Err, ErrKilled) && errors.Is(err, replay.ErrIncomplete) && (missing <= tandem.Frame(r.Match.Rate)+r.Slack || !p.started) {
		return
	}
	if err != nil || missing != 0 || report.FinalHash != p.Hash() {
		r.T.Fatalf("peer %d's recording: %+v, error %v\n%s", p.ID, report, err, r)
	}
}
