package exchange

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall/statediff"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
)

// A state that went wrong cannot be simulated again, so each checked state is kept
// until every peer's hash has agreed with it. After a desync two peers swap them.
type evidence struct {
	kept   []keptState // oldest first
	spare  [][]byte
	frozen bool

	report      *tandem.DesyncReport // waiting for the state of witness
	witness     *member
	lateAt      tandem.Frame // the state that lean peers keep instead, if not 0
	lingerUntil time.Duration
	thawAt      time.Duration

	donor  *member // from whom a repair is expected
	repair *repair
}

type keptState struct {
	at    tandem.Frame
	state []byte
}

type repair struct {
	snapshot *wire.Snapshot
	state    []byte
}

const (
	evidenceBytes  = 32 << 20
	evidenceStates = 256
	lateEvidence   = 3 * time.Second         // after the desync: by then both sides know of it
	evidenceLinger = 1500 * time.Millisecond // for the other side to ask for ours
)

// reserve makes small states' buffers at once, so that a bad second allocates nothing.
func (v *evidence) reserve(size int) {
	const states, bytes = 96, 256 << 10
	v.kept, v.spare = make([]keptState, 0, evidenceStates), make([][]byte, 0, evidenceStates)
	for block := make([]byte, min(states*size, bytes)); len(block) >= size && size > 0; block = block[size:] {
		v.spare = append(v.spare, block[:0:size])
	}
}

// keepEvidence is called with each checked state.
func (e *Engine) keepEvidence(state []byte) {
	if v := &e.evidence; v.lateAt == e.confirmed || !v.frozen && !e.cfg.Lean {
		v.keep(e.confirmed, state)
	}
}

func (v *evidence) keep(at tandem.Frame, state []byte) {
	if n := len(v.kept); n == evidenceStates || n >= 2 && (n+1)*len(state) > evidenceBytes {
		v.drop(1)
	}
	var buffer []byte
	if last := len(v.spare) - 1; last >= 0 {
		buffer, v.spare = v.spare[last], v.spare[:last]
	}
	v.kept = append(v.kept, keptState{at, append(buffer[:0], state...)})
}

func (v *evidence) drop(count int) {
	for _, old := range v.kept[:count] {
		v.spare = append(v.spare, old.state)
	}
	v.kept = v.kept[:copy(v.kept, v.kept[count:])]
}

func (v *evidence) find(at tandem.Frame) []byte {
	if i := slices.IndexFunc(v.kept, func(k keptState) bool { return k.at == at }); i >= 0 {
		return v.kept[i].state
	}
	return nil
}

func (e *Engine) trimEvidence() {
	v := &e.evidence
	if v.lateAt > 0 && e.confirmed >= min(v.lateAt+e.frames(lateEvidence/3), e.limit) {
		v.lateAt, v.thawAt = 0, e.now+2*e.cfg.DropAfter
		e.askForState(v.report, v.witness)
	}
	if v.report != nil && !v.witness.lost {
		v.lingerUntil = e.now + evidenceLinger
		return
	}
	if v.frozen = e.now < v.thawAt; v.frozen {
		return
	}
	if e.cfg.Lean {
		v.kept = nil
		return
	}
	agreed := e.confirmed
	for _, l := range e.links {
		if l == e.upstream {
			agreed = l.agreed - e.frames(time.Second) - tandem.Frame(len(e.members)) // it shows one hash at a time
		} else if l.member != nil && l.member.trustedFrom != diverged {
			agreed = min(agreed, l.agreed)
		}
	}
	count := 0
	for count < len(v.kept) && v.kept[count].at < agreed {
		count++
	}
	v.drop(count)
}

func (e *Engine) seekEvidence(report *tandem.DesyncReport, witness *member) {
	v := &e.evidence
	v.thawAt, v.lingerUntil = e.now+2*e.cfg.DropAfter, e.now+evidenceLinger
	v.report, v.witness = report, witness
	if e.cfg.Lean {
		every := tandem.Frame(e.cfg.HashEvery)
		v.lateAt = (report.Frame + e.frames(lateEvidence) + every) / every * every
	} else {
		e.askForState(report, witness)
	}
	if e.checks.odd && e.cfg.Repair {
		v.donor = witness
		e.tell(witness, wire.Message{Topic: wire.TopicAskSnapshot})
	}
}

func (e *Engine) askForState(report *tandem.DesyncReport, witness *member) {
	var marks []wire.Mark
	for _, k := range e.evidence.kept {
		if report != nil && k.at > report.Frame {
			marks = append(marks, wire.Mark{At: k.at})
		}
	}
	if len(marks) == 0 {
		e.evidence.report = nil
		return
	}
	e.tell(witness, wire.Message{Topic: wire.TopicAskState, Body: wire.AppendMarks(nil, marks)})
}

func (e *Engine) onAskState(from address, sender *member, m *wire.Message) bool {
	marks, err := wire.ParseMarks(m.Body)
	if err != nil {
		return false
	}
	// Packing is costly, so a peer that asks too often gets empty answers.
	if e.now < sender.mayAskAt {
		marks = nil
	} else {
		sender.mayAskAt = e.now + time.Second
	}
	reply := wire.Message{Topic: wire.TopicState}
	for _, mark := range marks {
		if state := e.evidence.find(mark.At); state != nil {
			reply.Number, reply.Body = uint64(mark.At), wire.Pack(state)
			break
		}
	}
	e.reply(from, reply)
	return true
}

func (e *Engine) onState(sender *member, m *wire.Message) bool {
	v := &e.evidence
	if v.report == nil || sender != v.witness {
		return false
	}
	report := *v.report
	v.report = nil
	own := v.find(tandem.Frame(m.Number))
	theirs, err := wire.Unpack(m.Body)
	if own == nil || err != nil {
		return len(m.Body) == 0
	}
	report.Compared, report.Differences = tandem.Frame(m.Number)-1, statediff.Compare(e.game, own, theirs)
	if len(report.Differences) > 0 { // else a repair came first
		e.emit(reported(tandem.Evidence, &report))
	}
	return true
}

func (e *Engine) onRepairSnapshot(sender *member, body []byte) bool {
	v := &e.evidence
	if sender != v.donor {
		return false
	}
	v.donor = nil
	snapshot, state, err := e.readSnapshot(body)
	if err == nil {
		v.repair = &repair{snapshot, state}
	}
	return err == nil
}

// repair takes over the donor's state, and runs the confirmed frames since then again.
func (e *Engine) repair() {
	v, l := &e.evidence, &e.ledger
	snapshot, state := v.repair.snapshot, v.repair.state
	if snapshot.Frame > e.confirmed {
		return
	}
	if v.repair = nil; !e.holds(snapshot.Frame) || e.exit.finished {
		return
	}
	if err := e.loadSnapshot(snapshot, state); err != nil {
		e.Fail(err)
		return
	}
	l.chain = snapshot.Chain
	var buffer []byte
	for f, paused := snapshot.Frame, snapshot.Roster.Paused; f < e.confirmed; f++ {
		paused = e.Step(f, paused, nil).Paused
		if digest.Checked(f, e.cfg.HashEvery) {
			buffer = e.game.AppendState(buffer[:0])
			l.chain = digest.Chain(l.chain, digest.State(buffer))
		}
	}
	l.chains.set(e.confirmed, l.chain)
	e.mode.Restart()
	// Hashes up to this frame have already gone out wrong.
	trustedFrom := e.confirmed + 1
	e.checks.odd, e.checks.trustedFrom, e.hosting.snapshot = false, trustedFrom, nil
	for _, m := range e.members {
		if m != e.self {
			m.trustedFrom = trustedFrom
			e.tell(m, wire.Message{Topic: wire.TopicRepaired, Number: uint64(trustedFrom)})
		}
	}
	e.emit(tandem.Event{Kind: tandem.Repaired, Frame: e.confirmed, Peer: e.local})
}

func (e *Engine) onRepaired(sender *member, m *wire.Message) bool {
	if m.Number == 0 || m.Number > wire.MaxFrame {
		return false
	}
	sender.trustedFrom = tandem.Frame(m.Number)
	e.emit(tandem.Event{Kind: tandem.Repaired, Frame: sender.trustedFrom - 1, Peer: sender.peer})
	return true
}
