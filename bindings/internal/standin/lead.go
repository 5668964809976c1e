package standin

import (
	"math"
	"time"

	"github.com/tandem/tandem"
)

// GGPO's own figures, for which games have tuned what they do with the advice.
const (
	adviseEvery = 240 // frames
	mostAdvice  = 9
)

// leastLead is that below which waiting would cost more than it gains.
const leastLead = 1.5

// lead is how many frames earlier this machine reads its inputs than another. When that is 0, the
// depth of each one's rollbacks depends on its own delay alone.
type lead struct {
	frames float64
	held   tandem.Frame // of the other's inputs, when it was last measured
}

// measure is worth something only when inputs have just come: between changes, a peer sends few.
func (l *lead) measure(written, held tandem.Frame, inTransit float64) {
	const weight = 1.0 / 16
	if held != l.held {
		l.held = held
		l.frames += (float64(written-held) - inTransit - l.frames) * weight
	}
}

// pace is the rate at which the game really runs, which GGPO takes to be 60.
type pace struct {
	rate       float64
	since      time.Time
	sinceFrame tandem.Frame
	advisedAt  tandem.Frame
}

func (p *pace) measure(now time.Time, frame tandem.Frame) {
	if elapsed := now.Sub(p.since); elapsed >= time.Second/2 {
		if !p.since.IsZero() {
			p.rate = float64(frame-p.sinceFrame) / elapsed.Seconds()
		}
		p.since, p.sinceFrame = now, frame
	}
}

// advice is for how many frames the game should wait now, or 0.
func (p *pace) advice(frame tandem.Frame, ahead float64) int {
	const settling = 60 // frames in which the figures mean little
	if ahead < leastLead || frame < settling || p.advisedAt > 0 && frame < p.advisedAt+adviseEvery {
		return 0
	}
	p.advisedAt = frame
	return min(int(math.Round(ahead)), mostAdvice)
}
