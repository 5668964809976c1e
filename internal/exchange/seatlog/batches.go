package seatlog

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Batch is commands that are too large or too many to ride in an entry. They travel
// ahead, and get a frame only when every member has them, so that no entry waits.
type Batch struct {
	ID   wire.BatchID
	List []byte
}

// BatchID names a member's nth batch for a seat, counting from 1.
func BatchID(maker wire.Member, n uint32) wire.BatchID {
	return wire.BatchID(maker)<<32 | wire.BatchID(n)
}

// BatchMaker is the member that made a batch.
func BatchMaker(id wire.BatchID) wire.Member { return wire.Member(id >> 32) }

const (
	// More than an honest peer has pending: what may wait, and a batch for each frame of a run.
	maxPendingBatches = tandem.MaxWaitingCommands + wire.MaxRun
	maxPendingBytes   = 2*tandem.MaxWaitingBytes + wire.MaxRun*wire.MaxBatch
)

// batches are one seat's.
type batches struct {
	pending      []Batch
	pendingBytes int
	used         wire.BatchID // the newest in the log
	usedAt       tandem.Frame
	heldByAll    wire.BatchID
}

func (b *batches) find(id wire.BatchID) []byte {
	for _, batch := range b.pending {
		if batch.ID == id {
			return batch.List
		}
	}
	return nil
}

func (b *batches) forgetBatches(upTo wire.BatchID) {
	b.used = upTo
	b.pending = slices.DeleteFunc(b.pending, func(batch Batch) bool {
		if batch.ID <= upTo {
			b.pendingBytes -= len(batch.List)
		}
		return batch.ID <= upTo
	})
}

// PendingBatches are those of a seat that no entry refers to yet, for reading only.
func (s *Set) PendingBatches(p tandem.Player) []Batch { return s.seats[p].pending }

// HasBatch reports whether a batch is pending, or too old to be needed.
func (s *Set) HasBatch(p tandem.Player, id wire.BatchID) bool {
	return id <= s.seats[p].used || s.seats[p].find(id) != nil
}

// HasRoom reports whether an honest peer could have another batch of this size pending.
func (s *Set) HasRoom(p tandem.Player, size int) bool {
	b := &s.seats[p].batches
	return len(b.pending) < maxPendingBatches && b.pendingBytes+size <= maxPendingBytes
}

// AddBatch keeps a batch until an entry refers to it.
func (s *Set) AddBatch(p tandem.Player, batch Batch) {
	b := &s.seats[p].batches
	b.pending, b.pendingBytes = append(b.pending, batch), b.pendingBytes+len(batch.List)
}

// UnwrittenBatches are the pending ones to which no offer refers either.
func (s *Set) UnwrittenBatches(p tandem.Player) []Batch {
	pending, o := s.seats[p].pending, s.seats[p].offers
	for o != nil && len(pending) > 0 && pending[0].ID <= o.batch {
		pending = pending[1:]
	}
	return pending
}

// WriteBatch notes that what a seat's holder writes next carries a batch.
func (s *Set) WriteBatch(p tandem.Player, id wire.BatchID) {
	if o := s.seats[p].offers; o != nil {
		o.batch = id
	} else {
		s.useBatch(p, id)
	}
}

// useBatch notes that a seat's next entry carries a batch, and forgets those up to it.
func (s *Set) useBatch(p tandem.Player, id wire.BatchID) {
	s.seats[p].forgetBatches(id)
	s.seats[p].usedAt = s.Next(p)
}

// LastBatch is the newest in a seat's log, and its frame, which is -1 if there is none.
func (s *Set) LastBatch(p tandem.Player) (wire.BatchID, tandem.Frame) {
	return s.seats[p].used, s.seats[p].usedAt
}

// BatchHeldByAll is the newest of a seat's batches that every member has.
func (s *Set) BatchHeldByAll(p tandem.Player) wire.BatchID { return s.seats[p].heldByAll }

// SetBatchHeldByAll sets it.
func (s *Set) SetBatchHeldByAll(p tandem.Player, id wire.BatchID) { s.seats[p].heldByAll = id }
