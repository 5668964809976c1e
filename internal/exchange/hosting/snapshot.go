package hosting

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/wire"
)

// order is a member's or the relay's wish for a snapshot of at least so many frames.
type order struct {
	to     peers.Return
	frames tandem.Frame
}

// Order has a snapshot of at least so many frames sent, as soon as there is a good one.
// It replaces an earlier order from the same place.
func (h *Host) Order(to peers.Return, frames tandem.Frame) {
	h.orders = slices.DeleteFunc(h.orders, func(o order) bool { return o.to == to })
	if len(h.orders) <= tandem.MaxPlayers {
		h.orders = append(h.orders, order{to, frames})
	}
}

// Offer gives the host a snapshot of a frame, to keep.
func (h *Host) Offer(frame tandem.Frame, snapshot []byte) {
	h.snapshot, h.snapshotFrame, h.snapshotAt, h.vouched = snapshot, frame, h.cfg.Time.Now(), false
}

// Snapshot returns a recent and good one, or sees to it and returns nil.
func (h *Host) Snapshot(source Source) []byte {
	if !h.hasSnapshot(source) {
		return nil
	}
	return h.snapshot
}

// DropSnapshot forgets the latest.
func (h *Host) DropSnapshot() { h.snapshot = nil }

// hasSnapshot reports whether there is a recent and good one, and otherwise sees to it.
func (h *Host) hasSnapshot(source Source) bool {
	if h.snapshot == nil {
		h.Offer(source.TakeSnapshot())
	}
	if h.snapshot != nil && !h.vouched && source.Vouched(h.snapshotFrame) {
		h.vouched, h.snapshotAt = true, h.cfg.Time.Now()
	}
	return h.snapshot != nil && h.vouched
}

func (h *Host) tendSnapshot(source Source) {
	if h.snapshot == nil && len(h.orders) == 0 {
		return
	}
	if h.snapshot != nil {
		h.hasSnapshot(source) // so that one which nobody wants any more grows stale too
	}
	stale := h.vouched && h.cfg.Time.Now()-h.snapshotAt > snapshotLasts || !h.cfg.Logs.ReachesBackTo(h.snapshotFrame)
	if source.Odd() {
		h.snapshot, h.orders = nil, nil
	} else if stale {
		h.DropSnapshot()
	}
	if len(h.orders) > 0 && h.hasSnapshot(source) {
		h.orders = slices.DeleteFunc(h.orders, func(o order) bool {
			if o.frames <= h.snapshotFrame {
				o.to.Reply(wire.Message{Topic: wire.TopicSnapshot, Body: h.snapshot})
			}
			return o.frames <= h.snapshotFrame
		})
	}
}
