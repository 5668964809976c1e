package feed

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// OnBatch keeps a batch for the entry that will refer to it, and reports whether it was valid.
func (f *Feed) OnBatch(p *peers.Peer, m *wire.Message) bool {
	if !f.mayWrite(p, m.Seat) || len(m.Body) == 0 || !wire.ValidCommands(m.Body) {
		return false
	}
	logs, id := f.cfg.Logs, wire.BatchID(m.Number)
	if logs.HasBatch(m.Seat, id) || f.cfg.Members.Own(m.Seat) {
		return true
	}
	anothers := !p.SendsAllSeats() && seatlog.BatchMaker(id) != f.cfg.Members.Holder(m.Seat).Number()
	if anothers || !logs.HasRoom(m.Seat, len(m.Body)) {
		return false
	}
	logs.AddBatch(m.Seat, seatlog.Batch{ID: id, List: m.Body})
	return true
}

// TakeTurns lets a batch into the log as soon as one other peer holds it. A slow receiver
// then holds up frames that nobody sees, where it would have made the sender miss a turn.
// Two peers alone cannot tell whose line is slow, so there the batch goes in at once.
func (f *Feed) TakeTurns() { f.turns = true }

// Spread sends a seat's pending batches, of which there must be some, to all who will
// need them, and notes how many they all hold. It is for the seat's holder, or a relay.
func (f *Feed) Spread(seat tandem.Player) {
	logs, table, holder := f.cfg.Logs, f.cfg.Peers, f.cfg.Members.Holder(seat)
	pending := logs.PendingBatches(seat)
	heldByAll, heldByAny, receivers := pending[len(pending)-1].ID, logs.BatchHeldByAll(seat), 0
	for _, p := range table.All() {
		switch {
		case p.Kind() == peers.Follower || p.Member() == holder:
		case !p.Greeted():
			heldByAll = 0
		default:
			// Ids must rise on a link, so those already in the log go first.
			f.pushLogged(p, seat, p.Complete(), logs.Next(seat))
			for _, batch := range pending {
				f.cfg.Mail.PushBatch(p, seat, batch)
			}
			_, held := p.Batches(seat)
			heldByAll, heldByAny, receivers = min(heldByAll, held), max(heldByAny, held), receivers+1
		}
	}
	if f.turns && receivers > 0 {
		heldByAll = heldByAny
		if f.cfg.Life.Role() == lifecycle.Relay || receivers == 1 && table.Meshed() {
			heldByAll = pending[len(pending)-1].ID
		}
	}
	switch {
	case f.cfg.Life.Role() == lifecycle.Relay && heldByAll > logs.BatchHeldByAll(seat):
		logs.SetBatchHeldByAll(seat, heldByAll)
		f.cfg.Mail.Tell(holder, wire.Message{Topic: wire.TopicBatchHeld, Seat: seat, Number: uint64(heldByAll)})
	case table.Meshed() || table.Orphaned():
		logs.SetBatchHeldByAll(seat, heldByAll)
	}
}

// OnBatchHeld takes a relay's word of how many of our batches everyone holds.
func (f *Feed) OnBatchHeld(m *wire.Message) bool {
	if m.Seat >= f.cfg.Logs.Seats() {
		return false
	}
	f.cfg.Logs.SetBatchHeldByAll(m.Seat, wire.BatchID(m.Number))
	return true
}

// stopAtBatch ends a span before the first entry whose batch is still on its way to p,
// which could not take that or any later one.
func (f *Feed) stopAtBatch(p *peers.Peer, s *span) {
	sent, held := p.Batches(s.seat)
	for at, log := s.first, f.cfg.Logs.Log(s.seat); sent > held && at < s.end; at++ {
		if entry := log.At(at); !entry.Absent {
			if id := wire.ReadExtra(entry.Extra).Batch; id > held && !madeBy(p, id) {
				s.end, f.ackable = at, min(f.ackable, at)
			}
		}
	}
}

func madeBy(p *peers.Peer, id wire.BatchID) bool {
	return p.Kind() == peers.Member && p.Member().Number() == seatlog.BatchMaker(id)
}

// pushLogged makes sure that p gets the batches to which some entries refer.
func (f *Feed) pushLogged(p *peers.Peer, seat tandem.Player, first, end tandem.Frame) {
	last, lastAt := f.cfg.Logs.LastBatch(seat)
	if sent, _ := p.Batches(seat); sent >= last {
		return
	}
	log := f.cfg.Logs.Log(seat)
	for at := max(first, log.First()); at < min(end, lastAt+1); at++ {
		if entry := log.At(at); !entry.Absent {
			sent, _ := p.Batches(seat)
			if extra := wire.ReadExtra(entry.Extra); extra.Batch > sent && !madeBy(p, extra.Batch) {
				f.cfg.Mail.PushBatch(p, seat, seatlog.Batch{ID: extra.Batch, List: slices.Clone(extra.Commands)})
			}
		}
	}
}
