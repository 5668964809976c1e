package exchange

import (
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Small commands ride in their frame's entry. Large ones, or many, travel ahead
// as a batch, and get a frame only when every member has their bytes, so that no
// entry ever waits for them.

// commandQueue holds a local seat's commands that have no frame yet.
type commandQueue struct {
	list     []byte // those not in a batch
	taken    int    // bytes of list that the last entry used
	oversize bool   // one in list cannot ride in an entry
	sealed   uint32 // batches made so far

	count, bytes int // with those in batches
}

type batch struct {
	id   wire.BatchID
	list []byte
}

type batchProgress struct{ sent, held wire.BatchID }

type receipt struct {
	ticket uint64
	seat   tandem.Player
	id     wire.BatchID
}

const (
	// More than an honest peer has pending: what may wait, and a batch for each frame of a run.
	maxPendingBatches = tandem.MaxWaitingCommands + wire.MaxRun
	maxPendingBytes   = 2*tandem.MaxWaitingBytes + wire.MaxRun*wire.MaxBatch
)

// Submit queues a copy of a command.
func (e *Engine) Submit(p tandem.Player, command []byte) error {
	if e.referee != nil {
		return e.referee.Submit(p, command)
	}
	return e.Enqueue(p, command)
}

// Plays returns why this peer can submit nothing for p, or nil.
func (e *Engine) Plays(p tandem.Player) error {
	if err := e.playing(); err != nil {
		return err
	}
	if !slices.Contains(e.self.seats, p) {
		return fmt.Errorf("player %d is not one of this peer's, which are %v", p, e.self.seats)
	}
	return nil
}

// Enqueue is Submit without the referee.
func (e *Engine) Enqueue(p tandem.Player, command []byte) error {
	if err := e.Plays(p); err != nil {
		return err
	}
	q := &e.seats[p].queue
	switch {
	case len(command) > tandem.MaxCommand:
		return &tandem.LimitError{What: "size of the command", Got: len(command), Max: tandem.MaxCommand}
	case q.count == tandem.MaxWaitingCommands:
		return fmt.Errorf("%w: %w", tandem.ErrBusy, &tandem.LimitError{What: "their number", Got: q.count + 1, Max: tandem.MaxWaitingCommands})
	case q.bytes+len(command) > tandem.MaxWaitingBytes:
		return fmt.Errorf("%w: %w", tandem.ErrBusy, &tandem.LimitError{What: "their size", Got: q.bytes + len(command), Max: tandem.MaxWaitingBytes})
	}
	before := len(q.list)
	q.list = wire.AppendCommand(q.list, command)
	q.oversize = q.oversize || len(q.list)-before > wire.MaxInline
	q.count, q.bytes = q.count+1, q.bytes+len(command)
	return nil
}

// split cuts as many whole commands as fit in size off a list.
func split(list []byte, size int) (head, rest []byte) {
	for rest = list; len(rest) > 0; {
		_, after := wire.NextCommand(rest)
		if len(list)-len(after) > size {
			break
		}
		rest = after
	}
	return list[:len(list)-len(rest)], rest
}

// takeCommands returns the commands for a local seat's next entry. The list is
// valid until the next call.
func (e *Engine) takeCommands(p tandem.Player) (id wire.BatchID, list []byte) {
	s := &e.seats[p]
	q := &s.queue
	q.list, q.taken = q.list[:copy(q.list, q.list[q.taken:])], 0
	if q.oversize || len(q.list) > 2*wire.MaxInline {
		for rest := q.list; len(rest) > 0; {
			list, rest = split(rest, wire.MaxBatch)
			q.sealed++
			s.addBatch(wire.BatchID(e.self.number)<<32|wire.BatchID(q.sealed), slices.Clone(list))
		}
		q.list, q.oversize = q.list[:0], false
	}
	if len(s.batches) == 0 {
		list, _ = split(q.list, wire.MaxInline)
		q.taken = len(list)
	} else if e.spread(p); s.batches[0].id <= s.heldByAll {
		id, list = s.batches[0].id, s.batches[0].list
		s.useBatch(id)
		s.usedBatchAt = s.log.Next()
	} else {
		return 0, nil
	}
	for rest := list; len(rest) > 0; {
		var command []byte
		command, rest = wire.NextCommand(rest)
		q.count, q.bytes = q.count-1, q.bytes-len(command)
	}
	return id, list
}

func (s *seat) addBatch(id wire.BatchID, list []byte) {
	s.batches, s.batchBytes = append(s.batches, batch{id, list}), s.batchBytes+len(list)
}

func (s *seat) findBatch(id wire.BatchID) []byte {
	for _, b := range s.batches {
		if b.id == id {
			return b.list
		}
	}
	return nil
}

// useBatch forgets the pending batches up to id.
func (s *seat) useBatch(id wire.BatchID) {
	s.usedBatch = id
	s.batches = slices.DeleteFunc(s.batches, func(b batch) bool {
		if b.id <= id {
			s.batchBytes -= len(b.list)
		}
		return b.id <= id
	})
}

func (e *Engine) onBatch(l *link, m *wire.Message) bool {
	if int(m.Seat) >= len(e.seats) || !e.mayWrite(l, m.Seat) || len(m.Body) == 0 || !wire.ValidCommands(m.Body) {
		return false
	}
	s, id := &e.seats[m.Seat], wire.BatchID(m.Number)
	if id <= s.usedBatch || s.findBatch(id) != nil || e.self != nil && s.holder == e.self {
		return true
	}
	if !l.source && wire.Member(id>>32) != s.holder.number || len(s.batches) == maxPendingBatches || s.batchBytes+len(m.Body) > maxPendingBytes {
		return false
	}
	s.addBatch(id, m.Body)
	return true
}

// spread sends a seat's pending batches to all who will need them, and notes how
// many they all hold. Its caller is the seat's holder, or the relay.
func (e *Engine) spread(p tandem.Player) {
	s := &e.seats[p]
	held := s.batches[len(s.batches)-1].id
	for _, l := range e.links {
		if l.follower.role != tandem.Playing || l.member == s.holder {
			continue
		}
		if !l.greeted {
			held = 0
			continue
		}
		// Ids must rise on a link, so those already in the log go first.
		e.pushLogged(l, p, l.complete, s.log.Next())
		for _, b := range s.batches {
			e.push(l, p, b)
		}
		held = min(held, l.batches[p].held)
	}
	switch {
	case e.relaying() && held > s.heldByAll:
		s.heldByAll = held
		e.tell(s.holder, wire.Message{Topic: wire.TopicBatchHeld, Seat: p, Number: uint64(held)})
	case e.meshed() || e.drops.orphaned:
		s.heldByAll = held
	}
}

// pushLogged makes sure that l gets the batches to which some entries refer.
func (e *Engine) pushLogged(l *link, p tandem.Player, first, end tandem.Frame) {
	s := &e.seats[p]
	if l.batches != nil && l.batches[p].sent >= s.usedBatch {
		return
	}
	for f := max(first, s.log.First()); f < min(end, s.usedBatchAt+1); f++ {
		if entry := s.log.At(f); !entry.Absent {
			if extra := wire.ReadExtra(entry.Extra); extra.Batch != 0 && (l.batches == nil || extra.Batch > l.batches[p].sent) {
				e.push(l, p, batch{extra.Batch, slices.Clone(extra.Commands)})
			}
		}
	}
}

func (e *Engine) push(l *link, p tandem.Player, b batch) {
	if l.batches == nil {
		l.batches = make([]batchProgress, len(e.seats))
	}
	if b.id > l.batches[p].sent {
		l.batches[p].sent = b.id
		ticket := e.post(l, wire.Message{Topic: wire.TopicBatch, Far: tandem.NoPeer, Seat: p, Number: uint64(b.id), Body: b.list})
		l.receipts = append(l.receipts, receipt{ticket, p, b.id})
	}
}

func (l *link) collectReceipts() {
	for len(l.receipts) > 0 && l.out.Delivered(l.receipts[0].ticket) {
		l.batches[l.receipts[0].seat].held, l.receipts = l.receipts[0].id, l.receipts[1:]
	}
}
