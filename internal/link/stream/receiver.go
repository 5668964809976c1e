package stream

import "github.com/tandem/tandem/internal/wire"

// Receiver is the receiving half of a stream. The zero value is ready.
type Receiver struct {
	ack     wire.ChunkAck
	owesAck bool
	early   *[window]wire.Chunk // by number
	partial [lanes][]byte
}

// Accept takes a chunk, and copies its data. Call Next afterwards.
func (r *Receiver) Accept(c wire.Chunk) error {
	if c.Number >= r.ack.Next+window {
		return ErrRefused
	}
	r.owesAck = true
	if c.Number < r.ack.Next {
		return nil
	}
	if r.early == nil {
		r.early = new([window]wire.Chunk)
	}
	slot := &r.early[c.Number%window]
	slot.Last, slot.Bulk, slot.Data = c.Last, c.Bulk, append(slot.Data[:0], c.Data...)
	r.ack.Later |= 1 << (c.Number - r.ack.Next)
	return nil
}

// Next returns the next whole message, which is the caller's to keep, or nil. A
// message of more than limit bytes blocks the stream for good.
func (r *Receiver) Next(limit int) ([]byte, error) {
	for r.ack.Later&1 != 0 {
		c := &r.early[r.ack.Next%window]
		partial := &r.partial[laneOf(c)]
		if len(*partial)+len(c.Data) > limit {
			return nil, ErrRefused
		}
		*partial = append(*partial, c.Data...)
		r.ack.Next, r.ack.Later = r.ack.Next+1, r.ack.Later>>1
		if c.Last {
			message := *partial
			*partial = nil
			return message, nil
		}
	}
	return nil, nil
}

// OwesAck reports whether a chunk has arrived since the last Ack.
func (r *Receiver) OwesAck() bool { return r.owesAck }

// Taken is the number of chunks that have arrived without a gap.
func (r *Receiver) Taken() uint64 { return r.ack.Next }

// Ack returns the ack to send, if a chunk has arrived since the last call.
func (r *Receiver) Ack() (wire.ChunkAck, bool) {
	owed := r.owesAck
	r.owesAck = false
	return r.ack, owed
}
