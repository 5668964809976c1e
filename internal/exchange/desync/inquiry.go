package desync

import (
	"cmp"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/wire"
)

// inquiry is our question to the others: what are your chains at these marks?
type inquiry struct {
	number   uint64
	marks    []wire.Mark
	answers  []answer
	suspect  *agree.Member // whose hash differed at the last mark, if known
	closing  bool          // it is the comparison on leaving, and nothing is suspected
	openedAt time.Duration
}

type answer struct {
	from *agree.Member // nil for a follower's host
	// trustedFrom is from's when it was asked. It may be repaired before the others answer.
	trustedFrom tandem.Frame
	marks       []wire.Mark
	given       bool
}

// question is a peer's inquiry, kept until its frames are confirmed here.
type question struct {
	asker  Asker
	from   *agree.Member // nil for a follower
	number uint64
	marks  []wire.Mark
}

const (
	// inquiryPause follows an inquiry that found nothing.
	inquiryPause = 5 * time.Second
	maxQuestions = 2 * tandem.MaxPlayers
)

// suspect opens an inquiry into the checked frames up to at, where m differs.
func (d *Detector) suspect(m *agree.Member, at tandem.Frame) {
	if d.inquiry != nil && !d.inquiry.closing {
		return
	}
	every, life := d.cfg.HashEvery, d.cfg.Life
	if lastFrame := life.Finished() && at >= life.Limit(); !lastFrame {
		at -= at % every // the chain has not changed since
	}
	var marks []wire.Mark
	for ; len(marks) < wire.MaxMarks; at = (at - 1) / every * every {
		chain, ok := d.comparable(d.trust(m), at)
		if ok {
			marks = append(marks, wire.Mark{At: at, Chain: chain})
		}
		if !ok || at == 0 {
			break
		}
	}
	slices.Reverse(marks)
	d.open(&inquiry{marks: marks, suspect: m})
}

// CompareLast is for a player that has run its last frame, so that no desync goes
// unseen because it came last.
func (d *Detector) CompareLast() {
	if d.inquiry != nil {
		return
	}
	logs, limit := d.cfg.Logs, d.cfg.Life.Limit()
	ends := []wire.Mark{{At: limit}}
	for p := range logs.Seats() {
		m := d.cfg.Members.Holder(p)
		if leftEarlier := logs.Closed(p) && logs.End(p) < limit; leftEarlier && m != nil && !m.Lost() {
			ends = append(ends, wire.Mark{At: logs.End(p)})
		}
	}
	slices.SortFunc(ends, func(a, b wire.Mark) int { return cmp.Compare(a.At, b.At) })
	d.open(&inquiry{marks: d.ownMarks(slices.Compact(ends)), closing: true})
}

// ownMarks returns our chain at those of the marks' frames that it remembers.
func (d *Detector) ownMarks(at []wire.Mark) (own []wire.Mark) {
	for _, mark := range at {
		if chain, ok := d.cfg.Chain.At(mark.At); ok {
			own = append(own, wire.Mark{At: mark.At, Chain: chain})
		}
	}
	return own
}

func (d *Detector) open(q *inquiry) {
	if len(q.marks) == 0 {
		return
	}
	d.inquiries++
	q.number, q.openedAt = d.inquiries, d.cfg.Time.Now()
	ask := d.marksMessage(wire.TopicAskMarks, q.number, q.marks)
	if d.cfg.Life.Role() == lifecycle.Player {
		for _, m := range d.cfg.Members.All() {
			// On leaving, even a diverged peer must be known to have come as far.
			if m != d.cfg.Members.Self() && (!m.Lost() || m == q.suspect) && (q.closing || d.trust(m) != diverged) {
				q.answers = append(q.answers, answer{from: m, trustedFrom: d.trust(m)})
				d.cfg.Mail.Tell(m, ask)
			}
		}
	} else if d.cfg.Mail.UpstreamID() != tandem.NoPeer {
		q.answers = []answer{{}}
		d.cfg.Mail.TellUpstream(ask)
	}
	if len(q.answers) > 0 {
		d.inquiry = q
		d.evidence.frozen = d.evidence.frozen || !q.closing
	}
}

// AskAgain repeats the open inquiry, whose questions or answers may have been lost with a relay.
func (d *Detector) AskAgain() {
	q := d.inquiry
	if q == nil {
		return
	}
	q.openedAt = d.cfg.Time.Now()
	for _, a := range q.answers {
		if !a.given && a.from != nil {
			d.cfg.Mail.Tell(a.from, d.marksMessage(wire.TopicAskMarks, q.number, q.marks))
		}
	}
}

// OnQuestion takes a peer's inquiry, in place of its last, and reports whether it
// was valid. from is nil for a follower.
func (d *Detector) OnQuestion(asker Asker, from *agree.Member, m *wire.Message) bool {
	marks, err := wire.ParseMarks(m.Body)
	if err != nil || len(marks) == 0 {
		return false
	}
	d.note(from, m, marks, false)
	d.questions = slices.DeleteFunc(d.questions, func(q question) bool { return q.asker == asker })
	if len(d.questions) < maxQuestions {
		d.questions = append(d.questions, question{asker, from, m.Number, marks})
	}
	return true
}

// AnswerQuestions answers those whose frames are confirmed.
func (d *Detector) AnswerQuestions() {
	if len(d.questions) > 0 {
		d.questions = slices.DeleteFunc(d.questions, d.answer)
	}
}

// answer reports whether q is done with.
func (d *Detector) answer(q question) bool {
	behind := d.cfg.Logs.Confirmed() < min(q.marks[len(q.marks)-1].At, d.cfg.Life.Limit())
	if behind && q.from != nil && q.asker.Reachable() {
		return false
	}
	own := d.ownMarks(q.marks)
	// A follower takes our word for the truth, and a newcomer may have asked while it was one.
	asFollower := q.from == nil || q.from.From() > q.marks[len(q.marks)-1].At
	if asFollower && d.cfg.Life.Role() == lifecycle.Player {
		if len(own) > 0 && !d.odd && !d.Vouched(own[len(own)-1].At) && q.asker.Reachable() && !d.cfg.Life.Leaving() {
			return false
		}
		own = slices.DeleteFunc(own, func(mark wire.Mark) bool { return mark.At < d.ownTrustedFrom })
	}
	q.asker.Reply(d.marksMessage(wire.TopicMarks, q.number, own))
	d.compareEnds(q.from)
	if at, differs := d.firstDifference(d.trust(q.from), q.marks); differs && q.from != nil && q.from.Shares(at) {
		d.suspect(q.from, at)
	}
	return true
}

func (d *Detector) firstDifference(trustedFrom tandem.Frame, marks []wire.Mark) (tandem.Frame, bool) {
	for _, mark := range marks {
		if chain, ok := d.comparable(trustedFrom, mark.At); ok && chain != mark.Chain {
			return mark.At, true
		}
	}
	return 0, false
}

// OnAnswer takes an answer to our inquiry, and reports whether it was valid.
func (d *Detector) OnAnswer(from *agree.Member, m *wire.Message) bool {
	marks, err := wire.ParseMarks(m.Body)
	if err == nil {
		d.note(from, m, marks, true)
		d.compareEnds(from)
	}
	if q := d.inquiry; err == nil && q != nil && q.number == m.Number {
		for i := range q.answers {
			if a := &q.answers[i]; a.from == from || a.from == nil {
				a.marks, a.given = marks, true
			}
		}
		d.watchInquiry()
	}
	return err == nil
}

// watchInquiry ends the inquiry once all who can answer have.
func (d *Detector) watchInquiry() {
	q, now := d.inquiry, d.cfg.Time.Now()
	awaited := func(a answer) bool { return !a.given && (a.from == nil || !a.from.Lost()) }
	// An answer may be behind a large message.
	deadline := min(max(q.openedAt, d.cfg.Mail.AdvancedAt())+2*d.cfg.DropAfter, q.openedAt+lifecycle.MaxTransferWait)
	if now < deadline && slices.ContainsFunc(q.answers, awaited) {
		return
	}
	d.inquiry = nil
	at, culprit := d.earliestDifference(q)
	if culprit == nil {
		d.quietUntil = now + inquiryPause
		return
	}
	// Either way, the desync may have begun on a frame that was not asked about.
	tooSparse := q.closing && culprit.from != nil && !culprit.from.Lost()
	tooShort := len(q.marks) == wire.MaxMarks && at == q.marks[0].At
	if tooSparse || tooShort {
		d.suspect(culprit.from, at)
	}
	if d.inquiry == nil {
		d.conclude(q, at, culprit)
	}
}

func (d *Detector) earliestDifference(q *inquiry) (first tandem.Frame, culprit *answer) {
	first = lifecycle.NoLimit
	for i := range q.answers {
		a := &q.answers[i]
		if a.from != nil && d.Differs(a.from) { // its end was reported while we asked
			continue
		}
		if !a.given && a.from != nil { // its own question may say as much
			a.marks = slices.DeleteFunc(slices.Clone(d.told[a.from].question), func(mark wire.Mark) bool { return !a.from.Shares(mark.At) })
		}
		at, differs := d.firstDifference(a.trustedFrom, a.marks)
		if !differs && !a.given && a.from != nil && a.from == q.suspect {
			at, differs = q.marks[len(q.marks)-1].At, true // as closely as is known
		}
		if differs && at < first {
			first, culprit = at, a
		}
	}
	return first, culprit
}

// conclude reports that our chain and culprit's differ from the frame before at.
func (d *Detector) conclude(q *inquiry, at tandem.Frame, evidence *answer) {
	culprit := evidence.from
	odd, witness := d.vote(q, at, culprit)
	for _, a := range q.answers {
		_, differs := d.firstDifference(a.trustedFrom, a.marks)
		repairedSince := d.trust(a.from) != a.trustedFrom
		if a.from != nil && !repairedSince && (differs || a.from == culprit) {
			d.trustedFrom[a.from] = diverged
		}
	}
	report := &tandem.DesyncReport{Frame: at - 1, Compared: at - 1, Odd: odd, Approximate: !d.pinsDown(evidence, at)}
	if witness != nil {
		report.Peer = witness.Peer()
	} else { // between a follower and its host, the host is right
		report.Peer, report.Odd = d.cfg.Mail.UpstreamID(), d.cfg.Local
	}
	d.disputed = d.disputed || report.Odd == tandem.NoPeer
	if report.Odd == d.cfg.Local {
		d.odd, d.ownTrustedFrom = true, diverged
	}
	d.cfg.Journal.Emit(Event(tandem.Desync, report))
	if witness != nil {
		d.seekEvidence(report, witness)
	}
}

// pinsDown reports whether no checked frame before at can be the first bad one.
func (d *Detector) pinsDown(a *answer, at tandem.Frame) bool {
	before := (at - 1) / d.cfg.HashEvery * d.cfg.HashEvery
	return before <= d.cfg.Start || slices.ContainsFunc(a.marks, func(mark wire.Mark) bool {
		own, known := d.cfg.Chain.At(before)
		return mark.At == before && known && mark.Chain == own
	})
}

// vote names the odd peer, if a majority of three or more shows it, and the member
// whose state ours should be compared with.
func (d *Detector) vote(q *inquiry, at tandem.Frame, culprit *agree.Member) (odd tandem.PeerID, witness *agree.Member) {
	own, _ := d.cfg.Chain.At(at)
	camps, voters := map[uint64][]*agree.Member{own: {d.cfg.Members.Self()}}, 1
	for _, a := range q.answers {
		if i := slices.IndexFunc(a.marks, func(mark wire.Mark) bool { return mark.At == at }); i >= 0 && at >= a.trustedFrom {
			camps[a.marks[i].Chain] = append(camps[a.marks[i].Chain], a.from)
			voters++
		}
	}
	for chain, camp := range camps {
		switch majority := voters >= 3 && 2*len(camp) > voters; {
		case majority && chain != own:
			return d.cfg.Local, camp[0]
		case majority && len(camp) == voters-1:
			return culprit.Peer(), culprit
		}
	}
	return tandem.NoPeer, culprit
}
