package desync

import (
	"time"

	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/wire"
)

// Word is what a member has said of its chain after the last frame.
type Word struct {
	Given  bool // so it has confirmed that frame, and holds all our inputs
	Agrees bool
	// Answered means that it was said in answer to us, so the member has our word too.
	Answered bool
	Since    time.Duration
}

// told is the most recent that a member's questions and answers have shown of its chain.
type told struct {
	question []wire.Mark
	latest   wire.Mark
	answered bool
	since    time.Duration
}

func (d *Detector) note(from *agree.Member, marks []wire.Mark, answered bool) {
	if from == nil || len(marks) == 0 {
		return
	}
	t, last := d.told[from], marks[len(marks)-1]
	if last.At > t.latest.At {
		t.latest, t.answered, t.since = last, false, d.cfg.Time.Now()
	}
	t.answered = t.answered || answered && last.At == t.latest.At
	if !answered && len(marks) > 1 {
		t.question = marks
	}
	d.told[from] = t
}

// LastWord is for a session that has confirmed all its frames.
func (d *Detector) LastWord(m *agree.Member) Word {
	t := d.told[m]
	agrees := t.latest.Chain == d.cfg.Chain.Head()
	if t.latest.At != d.cfg.Life.Limit() || !agrees && !m.Shares(t.latest.At) {
		return Word{} // of another frame, or perhaps of another match
	}
	return Word{Given: true, Agrees: agrees, Answered: t.answered, Since: t.since}
}

// Differs reports whether m's game is known to differ from ours.
func (d *Detector) Differs(m *agree.Member) bool { return d.trust(m) == diverged }

// Inquiring reports whether a desync is being looked into.
func (d *Detector) Inquiring() bool { return d.inquiry != nil && !d.inquiry.closing }
