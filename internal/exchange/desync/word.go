package desync

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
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
	ends     bool // the member's match finished at latest
	answered bool
	since    time.Duration
}

func (d *Detector) note(from *agree.Member, m *wire.Message, marks []wire.Mark, answered bool) {
	if from == nil || len(marks) == 0 {
		return
	}
	t, last := d.told[from], marks[len(marks)-1]
	if last.At > t.latest.At {
		t.latest, t.ends, t.answered, t.since = last, m.Seat == wire.MatchEnds, false, d.cfg.Time.Now()
	}
	t.answered = t.answered || answered && last.At == t.latest.At
	if !answered && len(marks) > 1 {
		t.question = marks
	}
	d.told[from] = t
}

// marksMessage says, beside the marks, whether our match finished at the last of them.
func (d *Detector) marksMessage(topic wire.Topic, number uint64, marks []wire.Mark) wire.Message {
	m := wire.Message{Topic: topic, Number: number, Body: wire.AppendMarks(nil, marks)}
	if len(marks) > 0 && d.endsAt(marks[len(marks)-1].At) {
		m.Seat = wire.MatchEnds
	}
	return m
}

func (d *Detector) endsAt(frames tandem.Frame) bool {
	return d.cfg.Life.Finished() && d.cfg.Life.Limit() == frames
}

// compareEnds reports a member whose game is over on a frame on which ours is not, or the reverse.
func (d *Detector) compareEnds(m *agree.Member) {
	t, told := d.told[m]
	if !told || d.Inquiring() {
		return
	}
	at, ends := t.latest.At, t.ends
	if limit := d.cfg.Life.Limit(); at > limit && d.cfg.Life.Finished() {
		at, ends = limit, false
	}
	own, known := d.comparable(d.trust(m), at)
	// Other chains are a desync of the usual kind, unless a last frame was hashed out of turn.
	same := at == t.latest.At && own == t.latest.Chain
	usual := !same && at == t.latest.At && at%d.cfg.HashEvery == 0
	if known && !usual && m.Shares(at) && ends != d.endsAt(at) {
		d.trustedFrom[m], d.disputed = diverged, true
		report := tandem.DesyncReport{Frame: at - 1, Compared: at - 1, Approximate: !same, Peer: m.Peer(), Odd: tandem.NoPeer}
		d.cfg.Journal.Emit(Event(tandem.Desync, &report))
	}
}

// Disputed reports whether there has been a desync in which no majority showed who is right.
func (d *Detector) Disputed() bool { return d.disputed }

// LastWord is for a session that has confirmed all its frames.
func (d *Detector) LastWord(m *agree.Member) Word {
	t := d.told[m]
	if limit := d.cfg.Life.Limit(); t.latest.At > limit && m.Shares(limit) {
		return Word{Given: true, Answered: true} // its game went on
	}
	agrees := t.ends && t.latest.Chain == d.cfg.Chain.Head()
	if t.latest.At != d.cfg.Life.Limit() || !agrees && !m.Shares(t.latest.At) {
		return Word{} // of another frame, or perhaps of another match
	}
	return Word{Given: true, Agrees: agrees, Answered: t.answered, Since: t.since}
}

// Differs reports whether m's game is known to differ from ours.
func (d *Detector) Differs(m *agree.Member) bool { return d.trust(m) == diverged }

// Inquiring reports whether a desync is being looked into.
func (d *Detector) Inquiring() bool { return d.inquiry != nil && !d.inquiry.closing }

// Awaits reports whether an open inquiry lacks m's answer.
func (d *Detector) Awaits(m *agree.Member) bool {
	return d.inquiry != nil && slices.ContainsFunc(d.inquiry.answers, func(a answer) bool { return a.from == m && !a.given })
}
