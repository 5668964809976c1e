package desync

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/wire"
)

// A state that went wrong cannot be simulated again, so each checked state is kept
// until every peer's hash has agreed with it. After a desync two peers swap them.
type evidence struct {
	states
	frozen bool // no more are kept, so that those of a desync are not pushed out
	thawAt time.Duration

	report      *tandem.DesyncReport // waiting for the state of witness
	witness     *agree.Member
	lateAt      tandem.Frame // the one state to keep under LateEvidence, if not 0
	lingerUntil time.Duration
	mayAskAt    map[*agree.Member]time.Duration

	donor     *agree.Member // from whom a repair is expected
	donorFrom tandem.Frame  // the earliest frame that it can be of
	repair    *Repair
}

// Repair is a good state, to take the place of ours.
type Repair struct {
	Snapshot *wire.Snapshot
	State    []byte
}

const (
	lateEvidence   = 3 * time.Second         // after the desync: by then both sides know of it
	evidenceLinger = 1500 * time.Millisecond // for the other side to ask for ours
)

// Reserve prepares for states of a size.
func (d *Detector) Reserve(size int) {
	if !d.cfg.LateEvidence {
		d.evidence.reserve(size)
	}
}

// Keep is called with each checked state, as the last confirmed one.
func (d *Detector) Keep(state []byte) {
	v, at := &d.evidence, d.cfg.Logs.Confirmed()
	if at == v.lateAt || !v.frozen && !d.cfg.LateEvidence {
		v.keep(at, state)
	}
}

func (d *Detector) watchEvidence(agreed tandem.Frame) {
	v, now := &d.evidence, d.cfg.Time.Now()
	// The witness gets a moment to reach that frame too.
	if v.lateAt > 0 && d.cfg.Logs.Confirmed() >= min(v.lateAt+d.cfg.Rate.Frames(lateEvidence/3), d.cfg.Life.Limit()) {
		v.lateAt, v.thawAt = 0, now+2*d.cfg.DropAfter
		d.askForState()
	}
	if v.report != nil && !v.witness.Lost() {
		v.lingerUntil = now + evidenceLinger
		return
	}
	v.frozen = now < v.thawAt
	switch {
	case v.frozen:
	case d.cfg.LateEvidence:
		v.release()
	default:
		v.dropBefore(agreed)
	}
}

func (d *Detector) seekEvidence(report *tandem.DesyncReport, witness *agree.Member) {
	v, now := &d.evidence, d.cfg.Time.Now()
	v.thawAt, v.lingerUntil = now+2*d.cfg.DropAfter, now+evidenceLinger
	v.report, v.witness = report, witness
	if every := d.cfg.HashEvery; d.cfg.LateEvidence {
		v.lateAt = (report.Frame + d.cfg.Rate.Frames(lateEvidence) + every) / every * every
	} else {
		d.askForState()
	}
	if d.odd && d.cfg.Repair {
		// One from before the fault would have us run into it again.
		v.donor, v.donorFrom = witness, report.Frame
		d.cfg.Mail.Tell(witness, wire.Message{Topic: wire.TopicAskSnapshot, Number: uint64(report.Frame + 1)})
	}
}

// askForState offers the witness the frames after the desync whose states we have.
func (d *Detector) askForState() {
	v := &d.evidence
	var marks []wire.Mark
	for _, k := range v.kept {
		if v.report != nil && k.at > v.report.Frame {
			marks = append(marks, wire.Mark{At: k.at})
		}
	}
	if len(marks) == 0 {
		v.report = nil
		return
	}
	d.cfg.Mail.Tell(v.witness, wire.Message{Topic: wire.TopicAskState, Body: wire.AppendMarks(nil, marks)})
}

// OnAskState sends a member the first of the states that it names and we have.
// Like the methods below, it reports whether the message was valid.
func (d *Detector) OnAskState(asker Asker, from *agree.Member, m *wire.Message) bool {
	v, now := &d.evidence, d.cfg.Time.Now()
	marks, err := wire.ParseMarks(m.Body)
	if err != nil {
		return false
	}
	// Packing is costly, so a peer that asks too often gets empty answers.
	if now < v.mayAskAt[from] {
		marks = nil
	} else {
		v.mayAskAt[from] = now + time.Second
	}
	reply := wire.Message{Topic: wire.TopicState}
	for _, mark := range marks {
		if state := v.find(mark.At); state != nil {
			reply.Number, reply.Body = uint64(mark.At), wire.Pack(state)
			break
		}
	}
	asker.Reply(reply)
	return true
}

// OnState compares the witness's state with ours, for an Evidence event.
func (d *Detector) OnState(from *agree.Member, m *wire.Message) bool {
	v := &d.evidence
	if v.report == nil || from != v.witness {
		return false
	}
	report := *v.report
	v.report = nil
	own := v.find(tandem.Frame(m.Number))
	theirs, err := wire.Unpack(m.Body)
	if own == nil || err != nil {
		return len(m.Body) == 0
	}
	report.Compared, report.Differences = tandem.Frame(m.Number)-1, d.cfg.Differences(own, theirs)
	if len(report.Differences) > 0 { // else a repair came first
		d.cfg.Journal.Emit(Event(tandem.Evidence, &report))
	}
	return true
}

// OnSnapshot takes the good state that we asked for.
func (d *Detector) OnSnapshot(from *agree.Member, body []byte) bool {
	v := &d.evidence
	if from != v.donor {
		return false
	}
	v.donor = nil
	snapshot, state, err := d.cfg.Logs.ReadSnapshot(body)
	if err == nil {
		v.repair = &Repair{snapshot, state}
	}
	return err == nil
}

// FirstNeeded is the first frame that the logs must keep for a repair that is on its
// way, if that is before the given one.
func (d *Detector) FirstNeeded(needed tandem.Frame) tandem.Frame {
	if v := &d.evidence; (v.repair != nil || v.donor != nil && !v.donor.Lost()) && !d.cfg.Logs.Overfull() {
		return min(needed, v.donorFrom)
	}
	return needed
}

// OnRepaired trusts a member again.
func (d *Detector) OnRepaired(from *agree.Member, m *wire.Message) bool {
	if m.Number == 0 || m.Number > wire.MaxFrame {
		return false
	}
	d.trustedFrom[from] = tandem.Frame(m.Number)
	d.cfg.Journal.Emit(tandem.Event{Kind: tandem.Repaired, Frame: tandem.Frame(m.Number) - 1, Peer: from.Peer()})
	return true
}

// TakeRepair returns a repair once its frame is confirmed here, or nil. One whose
// frames the logs have forgotten is of no use, nor is any after the finish.
func (d *Detector) TakeRepair() *Repair {
	repair := d.evidence.repair
	if repair == nil || repair.Snapshot.Frame > d.cfg.Logs.Confirmed() {
		return nil
	}
	d.evidence.repair = nil
	if !d.cfg.Logs.ReachesBackTo(repair.Snapshot.Frame) || d.cfg.Life.Finished() {
		return nil
	}
	return repair
}

// Repaired tells everyone that the confirmed state is good again.
func (d *Detector) Repaired() {
	confirmed := d.cfg.Logs.Confirmed()
	trustedFrom := confirmed + 1 // hashes up to confirmed have already gone out wrong
	d.odd, d.ownTrustedFrom = false, trustedFrom
	for _, m := range d.cfg.Members.All() {
		if m != d.cfg.Members.Self() {
			d.trustedFrom[m] = trustedFrom
			d.cfg.Mail.Tell(m, wire.Message{Topic: wire.TopicRepaired, Number: uint64(trustedFrom)})
		}
	}
	d.cfg.Journal.Emit(tandem.Event{Kind: tandem.Repaired, Frame: confirmed, Peer: d.cfg.Local})
}
