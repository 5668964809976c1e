package local

import (
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/agenda"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// queue holds a seat's commands that have no frame yet. Small ones ride in their
// frame's entry. Large ones, or many, become a [seatlog.Batch].
type queue struct {
	list     []byte // those not in a batch
	taken    int    // bytes of list that the last entry used
	oversize bool   // one in list cannot ride in an entry
	batches  uint32 // made so far

	count, bytes int // with those in batches

	chosen    agenda.Agenda
	displaced int          // entries in a row that had no room beside those
	reserved  tandem.Frame // for the others, if that has gone on for too long; or else 0
}

// Plays returns why this peer can submit nothing for p, or nil.
func (s *Sampler) Plays(p tandem.Player) error {
	if err := s.cfg.Life.MayPlay(); err != nil {
		return err
	}
	if !slices.Contains(s.self.Seats(), p) {
		return fmt.Errorf("player %d is not one of this peer's, which are %v", p, s.self.Seats())
	}
	return nil
}

// Enqueue queues a copy of a command.
func (s *Sampler) Enqueue(p tandem.Player, command []byte) error {
	if err := s.Plays(p); err != nil {
		return err
	}
	q := &s.queues[slices.Index(s.self.Seats(), p)]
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

// Waiting counts the commands of all local seats that have no frame yet, and their bytes.
func (s *Sampler) Waiting() (commands, bytes int) {
	for i := range s.queues {
		commands, bytes = commands+s.queues[i].count, bytes+s.queues[i].bytes
	}
	return commands, bytes
}

// WaitingOf is Waiting for one of them.
func (s *Sampler) WaitingOf(p tandem.Player) (commands, bytes int) {
	q := &s.queues[slices.Index(s.self.Seats(), p)]
	return q.count, q.bytes
}

// Seats are the local ones, for reading only.
func (s *Sampler) Seats() []tandem.Player {
	if s.self == nil {
		return nil
	}
	return s.self.Seats()
}

// Unplayed counts the commands that were accepted, and are on no confirmed frame.
func (s *Sampler) Unplayed() int {
	count, _ := s.Waiting()
	count += s.chosen
	for _, p := range s.Seats() {
		s.unconfirmedLists(p, func(list []byte) {
			for ; len(list) > 0; count++ {
				_, list = wire.NextCommand(list)
			}
		})
	}
	return count
}

// unconfirmedLists calls visit with the commands of each of a seat's entries that is on no confirmed frame.
func (s *Sampler) unconfirmedLists(p tandem.Player, visit func(list []byte)) {
	s.cfg.Logs.Unconfirmed(p, s.next, func(entry inputbuf.Entry) {
		if !entry.Absent {
			visit(wire.ReadExtra(entry.Extra).Commands)
		}
	})
}

// takeCommands returns the commands for a seat's next entry, after those that chose it.
// The list is valid until the next call.
func (s *Sampler) takeCommands(p tandem.Player, q *queue, chosen []byte) (id wire.BatchID, list []byte) {
	logs := s.cfg.Logs
	q.list, q.taken = q.list[:copy(q.list, q.list[q.taken:])], 0
	if q.oversize || len(q.list) > 2*wire.MaxInline {
		s.makeBatches(p, q)
	}
	if pending := logs.UnwrittenBatches(p); len(pending) > 0 {
		s.cfg.Spreader.Spread(p)
		id, list = pending[0].ID, pending[0].List
		if id > logs.BatchHeldByAll(p) {
			return 0, chosen
		}
		if len(chosen) > 0 {
			q.displace(s.next)
			return 0, chosen
		}
		logs.WriteBatch(p, id)
	} else {
		list, _ = split(q.list, wire.MaxInline-len(chosen))
		if q.taken = len(list); len(list) == 0 && len(q.list) > 0 {
			q.displace(s.next)
			return 0, chosen
		}
	}
	q.displaced, q.reserved = 0, 0
	for rest := list; len(rest) > 0; {
		var command []byte
		command, rest = wire.NextCommand(rest)
		q.count, q.bytes = q.count-1, q.bytes-len(command)
	}
	if len(chosen) > 0 {
		s.list = append(chosen, list...)
		list = s.list
	}
	return id, list
}

func (s *Sampler) makeBatches(p tandem.Player, q *queue) {
	for rest := q.list; len(rest) > 0; {
		var list []byte
		list, rest = split(rest, wire.MaxBatch)
		q.batches++
		s.cfg.Logs.AddBatch(p, seatlog.Batch{ID: seatlog.BatchID(s.self.Number(), q.batches), List: slices.Clone(list)})
	}
	q.list, q.oversize = q.list[:0], false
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
