package exchange

import (
	"bytes"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/wire"
)

type inbox struct {
	frame  wire.Frame
	data   [tandem.MaxInput]byte
	extra  []byte
	proofs int // signatures checked in this Update

	hitched bool // this Update came far later than the last
	untimed bool // so the present packet, which has no time of arrival, may be old
}

// maxPackets bounds one Update's work under a flood. It covers a full mesh's
// traffic during a freeze of several seconds.
const maxPackets = 8192

func (e *Engine) receive() {
	e.inbox.proofs = 0
	for n := 0; e.cfg.Transport != nil && n < maxPackets && e.err == nil; n++ {
		packet, ok := e.cfg.Transport.Recv()
		if !ok {
			return
		}
		at := e.now
		if e.inbox.untimed = e.inbox.hitched && packet.At.IsZero(); !packet.At.IsZero() {
			at -= min(max(e.wall.Sub(packet.At), 0), e.elapsed)
		}
		e.stats.PacketsReceived++
		e.stats.BytesReceived += int64(len(packet.Data))
		if !e.dispatch(packet.From, packet.Data, at, nil) {
			e.stats.PacketsRejected++
		}
	}
}

// dispatch handles a packet, and reports whether it was a valid one. carrier is
// the link that it came through, if it made a detour.
func (e *Engine) dispatch(from tandem.PeerID, packet []byte, at time.Duration, carrier *link) bool {
	if len(packet) == 0 || len(packet) > tandem.MaxPacket || from == e.local || from == tandem.NoPeer {
		return false
	}
	kind := wire.KindOf(packet)
	if kind == wire.KindHello {
		return e.onHello(from, packet, at, carrier)
	}
	l := e.linkAt(from)
	if l == nil && kind != wire.KindDismissal {
		e.dismiss(from, carrier)
	}
	if l == nil || !l.greeted {
		return false
	}
	if kind == wire.KindFrame {
		return e.onFrame(l, packet, at, carrier)
	}
	body, err := l.recvKey.Open(packet)
	if err != nil {
		return false
	}
	switch kind {
	case wire.KindChunk:
		return e.onChunk(l, body)
	case wire.KindChunkAck:
		return e.onChunkAck(l, body)
	case wire.KindGoodbye:
		e.part(l, wire.CauseQuit)
		return true
	case wire.KindDismissal:
		return e.onDismissal(l, body)
	case wire.KindDetour, wire.KindDetoured:
		return e.onDetour(l, kind, body, at)
	}
	return false
}

func (e *Engine) onFrame(l *link, packet []byte, at time.Duration, carrier *link) bool {
	p := &e.inbox.frame
	own := tandem.Player(0)
	if l.member != nil {
		own = l.member.seats[0]
	}
	if p.Parse(packet, l.recvKey, l.complete, own) != nil || !e.plausible(l, p) {
		return false
	}
	for i := range p.Runs {
		if !e.consistent(l, &p.Runs[i]) {
			return false
		}
	}

	e.heard(l, at, carrier)
	l.meter.Count(p.Seq)
	if p.Deaf {
		l.detour.askedAt = at
	}
	complete := p.Complete
	if l.follower.role != tandem.Playing {
		complete = min(complete, e.complete) // it may have got more from an earlier host
	}
	if complete > l.complete {
		l.complete, l.progressAt = complete, e.now
	}
	l.ack = max(l.ack, p.Ack)
	if p.HasTiming && !e.inbox.untimed {
		e.onTiming(l, &p.Timing, at)
	}
	if e.search.awaitsSnapshot {
		return true
	}
	for i := range p.Runs {
		e.take(&p.Runs[i])
	}
	if p.HasHash {
		e.onHash(l, sighting{at: p.HashAt, hash: p.Hash, valid: true})
	}
	if p.HasView {
		e.extendComplete()
		e.onView(l, &p.View, p.Complete)
	}
	return true
}

// plausible refuses claims to hold what does not exist yet, and to speak for others.
func (e *Engine) plausible(l *link, p *wire.Frame) bool {
	switch {
	case l.follower.role != tandem.Playing:
		return !p.HasView
	case e.relaying():
		return !p.HasView && p.Complete <= e.complete+maxAhead
	case p.HasView && !e.meshed():
		return false
	case e.self != nil && !e.sampler.closed:
		return p.Ack <= e.sampler.next
	}
	return true
}

// mayWrite reports whether l is trusted with a seat's entries: its own, a lost
// member's, or any if it is our source.
func (e *Engine) mayWrite(l *link, p tandem.Player) bool {
	holder := e.seats[p].holder
	return l.source || l.member != nil && holder != nil && (holder == l.member || holder.lost && e.meshed())
}

// consistent checks a run against the log, and changes nothing.
func (e *Engine) consistent(l *link, run *wire.Run) bool {
	if int(run.Seat) >= len(e.seats) || !e.mayWrite(l, run.Seat) {
		return false
	}
	s := &e.seats[run.Seat]
	log := s.log
	if run.First <= log.First() || run.First > log.Next()+maxAhead {
		return false
	}
	if run.First > log.Next() {
		return true // it overtook the packet before it, and will come again
	}
	// Entries that are held must be the same, and new ones must fit those before.
	data, next, f := e.inbox.data[:0], log.Next(), run.First
	if len(run.Changes) > 0 {
		data = append(data, log.Data(f-1)...)
	}
	for i := 0; ; i++ {
		until := run.End
		if i < len(run.Changes) {
			until = run.Changes[i].Frame
		}
		if held := min(until, next); log.NextChange(f, held) < held {
			return false
		}
		if f <= next && until > next && !s.closed && !log.Plain(next-1) && log.At(next-1).Absent {
			return false // a holder's first entry cannot repeat the empty seat
		}
		if until == run.End || until >= next && s.closed {
			return true // any more is a later holder's, and will come again
		}
		change, fits := &run.Changes[i], false
		if data, fits = change.Apply(data); !fits || until < next && !same(log, change, data) {
			return false
		}
		if until >= next && change.Absent() {
			return len(change.Extra) > 0 // leaving takes a reason, and ends what is taken
		}
		f = until + 1
	}
}

// same reports whether a change, which gives data, is the entry that the log holds.
func same(log *inputbuf.History, change *wire.Change, data []byte) bool {
	if log.Plain(change.Frame) {
		return !change.Absent() && len(change.Extra) == 0 && bytes.Equal(log.Data(change.Frame), data)
	}
	held := log.At(change.Frame)
	if !held.Absent {
		held.Extra = wire.Sent(held.Extra)
	}
	return held.Absent == change.Absent() && bytes.Equal(held.Data, data) && bytes.Equal(held.Extra, change.Extra)
}

// take appends what is new in a consistent run, as far as there is room for it.
func (e *Engine) take(run *wire.Run) {
	s := &e.seats[run.Seat]
	log, changes := s.log, run.Changes
	if run.First > log.Next() || s.closed || s.holder == e.self {
		return
	}
	for len(changes) > 0 && changes[0].Frame < log.Next() {
		changes = changes[1:]
	}
	end := min(run.End, e.complete+maxAhead, e.confirmedBound())
	for log.Next() < end && !s.closed {
		if len(changes) == 0 || changes[0].Frame > log.Next() {
			log.Repeat()
			continue
		}
		change := &changes[0]
		changes = changes[1:]
		entry := inputbuf.Entry{Extra: change.Extra, Absent: change.Absent()}
		entry.Data, _ = change.Apply(append(e.inbox.data[:0], log.Data(log.Next()-1)...))
		if !entry.Absent && len(entry.Extra) > 0 && !e.attachBatch(s, &entry) {
			return
		}
		e.append(s, entry)
	}
}

// confirmedBound stops a host from filling a follower's memory.
func (e *Engine) confirmedBound() tandem.Frame {
	if !e.following() {
		return noLimit
	}
	for i := range e.seats {
		if e.seats[i].log.Size() > maxLogBytes {
			return e.confirmed + 1
		}
	}
	return e.confirmed + wire.MaxSpectatorDelay + maxAhead
}

// attachBatch adds to an entry the commands that it refers to, if any. It reports
// false if they have not arrived.
func (e *Engine) attachBatch(s *seat, entry *inputbuf.Entry) bool {
	id := wire.ReadExtra(entry.Extra).Batch
	if id == 0 {
		return true
	}
	list := s.findBatch(id)
	if list == nil {
		return false
	}
	e.inbox.extra = append(append(e.inbox.extra[:0], entry.Extra...), list...)
	entry.Extra = e.inbox.extra
	s.useBatch(id)
	s.usedBatchAt = s.log.Next()
	return true
}
