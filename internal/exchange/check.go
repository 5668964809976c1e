package exchange

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Every packet carries 16 bits of the chain. Once two chains differ they stay
// apart, so a desync that one packet misses, the next finds. The peer that sees
// it opens an inquiry: it asks everyone for their whole chains on the frames
// before, which gives the first bad frame and the majority.
type checks struct {
	inquiry     *inquiry
	inquiries   uint64
	quietUntil  time.Duration
	questions   []question
	waiting     bool         // some link's hash is for a frame that is not yet confirmed
	trustedFrom tandem.Frame // our own chain means nothing before it
	odd         bool
}

// sighting is a part of a peer's chain after a number of frames.
type sighting struct {
	at    tandem.Frame
	hash  uint16
	valid bool
}

type inquiry struct {
	number   uint64
	marks    []wire.Mark
	answers  []answer
	suspect  *member // whose hash differed after the last mark, if known
	closing  bool    // it is the comparison on leaving, and nothing is suspected
	deadline time.Duration
}

type answer struct {
	from *member // nil for a follower's host
	// trustedFrom is from's when it was asked. It may be repaired before the others answer.
	trustedFrom tandem.Frame
	marks       []wire.Mark
	given       bool
}

// question is a peer's inquiry about frames that are not all confirmed here yet.
type question struct {
	from   address
	sender *member
	number uint64
	marks  []wire.Mark
}

const (
	diverged = noLimit + 1 // as a trustedFrom
	// inquiryPause follows an inquiry that found nothing.
	inquiryPause = 5 * time.Second
)

// hashFor picks the hash for l's next packet, which lets it run shown frames.
func (e *Engine) hashFor(l *link, shown tandem.Frame) (at tandem.Frame, hash uint16, ok bool) {
	if e.relaying() {
		// Each player sees the others' hashes in turn.
		for range e.links {
			l.rotated++
			if other := e.links[l.rotated%len(e.links)]; other != l && other.member != nil && other.hash.valid {
				return other.hash.at, other.hash.hash, true
			}
		}
		return 0, 0, false
	}
	at = min(e.confirmed, shown)
	chain, ok := e.ledger.chains.get(at)
	return at, uint16(chain), ok && !e.checks.odd && e.phase == running && (l != e.upstream || e.self != nil)
}

func (e *Engine) onHash(l *link, seen sighting) {
	switch {
	case l.follower.role != tandem.Playing: // a spectator's desync is its own affair
	case e.relaying():
		l.hash = seen
	case seen.at <= e.confirmed:
		e.compare(l, seen)
	case !l.hash.valid || seen.at < l.hash.at:
		l.hash, e.checks.waiting = seen, true
	}
}

// compareHashes does the checks that had to wait for frames to be confirmed.
func (e *Engine) compareHashes() {
	c := &e.checks
	if c.waiting {
		c.waiting = false
		for _, l := range e.links {
			if seen := l.hash; seen.valid && seen.at <= e.confirmed {
				l.hash.valid = false
				e.compare(l, seen)
			}
			c.waiting = c.waiting || l.hash.valid
		}
	}
	if len(c.questions) > 0 {
		c.questions = slices.DeleteFunc(c.questions, e.answerQuestion)
	}
}

// comparable returns our chain after at frames, if a peer that is trusted from the
// given frame on should have the same.
func (e *Engine) comparable(trustedFrom, at tandem.Frame) (uint64, bool) {
	chain, known := e.ledger.chains.get(at)
	return chain, known && at >= max(e.checks.trustedFrom, trustedFrom)
}

// trust is where comparing with m may begin. A nil m is our upstream.
func trust(m *member) tandem.Frame {
	if m == nil {
		return 0
	}
	return m.trustedFrom
}

func (e *Engine) compare(l *link, seen sighting) {
	if chain, ok := e.comparable(trust(l.member), seen.at); ok && uint16(chain) == seen.hash {
		l.agreed = max(l.agreed, seen.at)
	} else if ok && (l.member != nil || e.now >= e.checks.quietUntil) {
		e.suspect(l.member, seen.at)
	}
}

// suspect opens an inquiry into the checks up to at, after which m differs.
func (e *Engine) suspect(m *member, at tandem.Frame) {
	if q := e.checks.inquiry; q != nil && !q.closing {
		return
	}
	every := tandem.Frame(e.cfg.HashEvery)
	var marks []wire.Mark
	if !e.exit.finished || at < e.limit {
		at -= at % every // the chain has not changed since
	}
	for ; len(marks) < wire.MaxMarks; at = (at - 1) / every * every {
		chain, ok := e.comparable(trust(m), at)
		if ok {
			marks = append(marks, wire.Mark{At: at, Chain: chain})
		}
		if !ok || at == 0 {
			break
		}
	}
	slices.Reverse(marks)
	e.inquire(&inquiry{marks: marks, suspect: m})
}

// compareLastHash makes sure that no desync goes unseen because it came last.
func (e *Engine) compareLastHash() {
	if e.self == nil || e.checks.inquiry != nil {
		return
	}
	ends := []tandem.Frame{e.limit}
	for i := range e.seats {
		if s := &e.seats[i]; s.closed && s.end < e.limit && s.holder != nil && !s.holder.lost {
			ends = append(ends, s.end)
		}
	}
	slices.Sort(ends)
	var marks []wire.Mark
	for _, at := range slices.Compact(ends) {
		if chain, ok := e.ledger.chains.get(at); ok {
			marks = append(marks, wire.Mark{At: at, Chain: chain})
		}
	}
	e.inquire(&inquiry{marks: marks, closing: true})
}

func (e *Engine) inquire(q *inquiry) {
	c := &e.checks
	if len(q.marks) == 0 {
		return
	}
	c.inquiries++
	q.number, q.deadline = c.inquiries, e.now+2*e.cfg.DropAfter
	ask := wire.Message{Topic: wire.TopicAskMarks, Far: tandem.NoPeer, Number: q.number, Body: wire.AppendMarks(nil, q.marks)}
	if e.following() && e.upstream != nil {
		q.answers = []answer{{}}
		e.post(e.upstream, ask)
	}
	for _, m := range e.members {
		// On leaving, even a diverged peer must be known to have come as far.
		if e.self != nil && m != e.self && !m.lost && (q.closing || m.trustedFrom != diverged) {
			q.answers = append(q.answers, answer{from: m, trustedFrom: m.trustedFrom})
			e.tell(m, ask)
		}
	}
	if len(q.answers) > 0 {
		c.inquiry, e.evidence.frozen = q, e.evidence.frozen || !q.closing
	}
}

func (e *Engine) onQuestion(from address, sender *member, m *wire.Message) bool {
	marks, err := wire.ParseMarks(m.Body)
	if err != nil || len(marks) == 0 {
		return false
	}
	c := &e.checks
	c.questions = slices.DeleteFunc(c.questions, func(q question) bool { return q.from == from })
	if len(c.questions) < 2*tandem.MaxPlayers {
		c.questions = append(c.questions, question{from, sender, m.Number, marks})
	}
	return true
}

// answerQuestion reports whether q is done with.
func (e *Engine) answerQuestion(q question) bool {
	if q.sender != nil && q.from.link.greeted && e.confirmed < min(q.marks[len(q.marks)-1].At, e.limit) {
		return false
	}
	var own []wire.Mark
	for _, mark := range q.marks {
		if chain, ok := e.ledger.chains.get(mark.At); ok {
			own = append(own, wire.Mark{At: mark.At, Chain: chain})
		}
	}
	e.reply(q.from, wire.Message{Topic: wire.TopicMarks, Number: q.number, Body: wire.AppendMarks(nil, own)})
	if at, differs := e.firstDifference(trust(q.sender), q.marks); differs && q.sender != nil {
		e.suspect(q.sender, at)
	}
	return true
}

func (e *Engine) firstDifference(trustedFrom tandem.Frame, marks []wire.Mark) (tandem.Frame, bool) {
	for _, mark := range marks {
		if chain, ok := e.comparable(trustedFrom, mark.At); ok && chain != mark.Chain {
			return mark.At, true
		}
	}
	return 0, false
}

func (e *Engine) onAnswer(sender *member, m *wire.Message) bool {
	marks, err := wire.ParseMarks(m.Body)
	if q := e.checks.inquiry; err == nil && q != nil && q.number == m.Number {
		for i := range q.answers {
			if a := &q.answers[i]; a.from == sender || a.from == nil {
				a.marks, a.given = marks, true
			}
		}
		e.watchInquiry()
	}
	return err == nil
}

// watchInquiry concludes the inquiry once all who can answer have.
func (e *Engine) watchInquiry() {
	c := &e.checks
	q := c.inquiry
	if q == nil {
		e.trimEvidence()
		return
	}
	var culprit *answer
	first, pending := noLimit, false
	for i := range q.answers {
		a := &q.answers[i]
		pending = pending || !a.given && (a.from == nil || !a.from.lost)
		at, differs := e.firstDifference(a.trustedFrom, a.marks)
		if !a.given && a.from != nil && a.from == q.suspect {
			at, differs = q.marks[len(q.marks)-1].At, true // as closely as is known
		}
		if differs && at < first {
			first, culprit = at, a
		}
	}
	if pending && e.now < q.deadline {
		return
	}
	c.inquiry = nil
	switch {
	case culprit == nil:
		c.quietUntil = e.now + inquiryPause
	case q.closing && culprit.from != nil && !culprit.from.lost, len(q.marks) == wire.MaxMarks && first == q.marks[0].At:
		e.suspect(culprit.from, first) // it began before the frames that were asked about
	}
	if culprit != nil && c.inquiry == nil {
		e.conclude(q, first, culprit)
	}
}

// conclude reports that the chains part with the frame before at.
func (e *Engine) conclude(q *inquiry, at tandem.Frame, culprit *answer) {
	report := &tandem.DesyncReport{Frame: at - 1, Compared: at - 1, Peer: tandem.NoPeer, Odd: tandem.NoPeer}
	own, _ := e.ledger.chains.get(at)
	camps := map[uint64][]*member{own: {nil}}
	voters := 1
	for _, a := range q.answers {
		if i := slices.IndexFunc(a.marks, func(mark wire.Mark) bool { return mark.At == at }); i >= 0 && at >= a.trustedFrom {
			camps[a.marks[i].Chain] = append(camps[a.marks[i].Chain], a.from)
			voters++
		}
	}
	other := culprit.from
	for chain, camp := range camps {
		switch {
		case 2*len(camp) <= voters || voters < 3:
		case chain != own:
			report.Odd, other = e.local, camp[0]
		case len(camp) == voters-1:
			report.Odd = other.peer
		}
	}
	for _, a := range q.answers {
		if _, differs := e.firstDifference(a.trustedFrom, a.marks); a.from != nil && a.from.trustedFrom == a.trustedFrom && (differs || a.from == culprit.from) {
			a.from.trustedFrom = diverged
		}
	}
	if other != nil {
		report.Peer = other.peer
	} else if report.Odd = e.local; e.upstream != nil {
		report.Peer = e.upstream.peer
	}
	if report.Odd == e.local {
		e.checks.odd, e.checks.trustedFrom = true, diverged
	}
	e.emit(reported(tandem.Desync, report))
	if other != nil {
		e.seekEvidence(report, other)
	}
}

func reported(kind tandem.EventKind, report *tandem.DesyncReport) tandem.Event {
	event := tandem.Event{Kind: kind, Frame: report.Frame, Peer: report.Odd, Report: report}
	if report.Odd == tandem.NoPeer {
		event.Peer = report.Peer
	}
	return event
}
