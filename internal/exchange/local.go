package exchange

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

// sampler writes the logs of this peer's own seats.
type sampler struct {
	next       tandem.Frame // the frame of their next entries
	sampledFor tandem.Frame
	closed     bool

	delay, wanted int // delay moves towards wanted, a frame at a time
	lag           int // how much of the delay is spent trailing the shared clock
	tuner         inputbuf.Tuner
	lagTuner      inputbuf.Tuner

	controls wire.Controls // for the next entry
	join     *wire.Join
	pausedAt tandem.Frame // 1 + the frame of our own last Pause

	data, extra []byte
}

func (s *sampler) init(delay inputbuf.Delay, offline bool) {
	const guess = 2 // until the link has been measured
	least, most := delay.Bounds()
	s.delay = min(max(guess, least), most)
	if offline {
		s.delay = least
	}
	s.wanted, s.tuner.Delay, s.data = s.delay, delay, make([]byte, 0, tandem.MaxInput)
}

// Sample reads the local inputs that must be known before frame f runs. Calling
// it again for the same frame does nothing.
func (e *Engine) Sample(f tandem.Frame) {
	s := &e.sampler
	if e.self == nil || s.closed {
		return
	}
	if f > s.sampledFor {
		s.sampledFor = f
		s.delay += min(max(s.wanted-s.delay, -1), 1)
	}
	for ; s.next <= f+tandem.Frame(s.delay); s.next++ {
		for _, p := range e.self.seats {
			if e.err != nil {
				return
			}
			e.sampleSeat(p)
		}
		e.outbox.fresh = true
	}
	if e.complete <= f {
		e.extendComplete()
	}
}

func (e *Engine) sampleSeat(p tandem.Player) {
	s, own := &e.sampler, &e.seats[p]
	var entry inputbuf.Entry
	if e.cfg.Input != nil {
		entry.Data = e.cfg.Input(p, s.next, s.data[:0])
	}
	if len(entry.Data) > tandem.MaxInput {
		what := fmt.Sprintf("size of player %d's input for frame %d", p, s.next)
		e.Fail(&tandem.LimitError{What: what, Got: len(entry.Data), Max: tandem.MaxInput})
		return
	}
	if s.controls != 0 || s.join != nil || own.queue.count > 0 {
		extra := wire.Extra{Controls: s.controls}
		if s.join != nil {
			extra.HasJoin, extra.Join = true, *s.join
		}
		if s.controls&wire.Pause != 0 {
			s.pausedAt = s.next + 1
		}
		// A command would make a paused frame run, so it waits for the resume if it can.
		if e.exit.begun || !steer(e.roster.Paused || s.pausedAt > e.complete, s.controls) {
			extra.Batch, extra.Commands = e.takeCommands(p)
		}
		s.controls, s.join, s.extra = 0, nil, extra.Append(s.extra[:0])
		entry.Extra = s.extra
	}
	e.append(own, entry)
}

// Steer puts a control into this peer's next entry.
func (e *Engine) Steer(control wire.Controls) error {
	if err := e.playing(); err != nil {
		return err
	}
	if control != wire.Finish {
		e.sampler.controls &= wire.Finish
	}
	e.sampler.controls |= control
	return nil
}

// playing returns why this peer can put nothing more into the match, or nil.
func (e *Engine) playing() error {
	switch {
	case e.err != nil:
		return e.err
	case e.exit.begun:
		return tandem.ErrEnded
	case e.self == nil:
		return errNoSeat
	}
	return nil
}

// SetDelay replaces the delay that the Config gave.
func (e *Engine) SetDelay(delay inputbuf.Delay) error {
	if err := delay.Validate(); err != nil {
		return err
	}
	s := &e.sampler
	least, most := delay.Bounds()
	s.tuner, s.wanted = inputbuf.Tuner{Delay: delay}, min(max(s.wanted, least), most)
	return nil
}

// tuneDelay fits an adaptive delay to the links.
//
// With prediction, the worst link decides. Without it, our inputs lead the shared
// clock by enough for the best link, and our frames trail it by whatever any
// peer's lead lacks on its link to us. A bad link then costs its owner both.
func (e *Engine) tuneDelay(elapsed time.Duration) {
	s := &e.sampler
	least, most := s.tuner.Delay.Bounds()
	if e.self == nil || least == most && s.lag == 0 {
		return
	}
	best, worst, lacking, measured := tandem.MaxDelay, 0, 0, false
	for _, l := range e.links {
		if l.follower.role == tandem.Playing && l.meter.Measured() {
			transit := inputbuf.Transit(l.stats(), e.cfg.Match.Rate)
			best, worst, lacking, measured = min(best, transit), max(worst, transit), max(lacking, transit-l.lead), true
		}
	}
	if !measured {
		if len(e.links) == 0 {
			s.wanted = least
		}
		return
	}
	if !e.meshed() {
		worst *= 2
	}
	if !e.cfg.Trail {
		s.wanted = s.tuner.Tune(worst-e.cfg.Absorb, elapsed)
		return
	}
	s.wanted = s.tuner.Tune(best+lacking, elapsed)
	lag := min(s.lagTuner.Tune(lacking, elapsed), s.wanted-least)
	e.clock.Shift(pace.Position(s.lag-lag) * pace.One)
	s.lag = lag
}

// Players returns the local seats.
func (e *Engine) Players() []tandem.Player {
	if e.self == nil {
		return nil
	}
	return slices.Clone(e.self.seats)
}
