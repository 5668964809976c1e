package hosting

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// Order has a snapshot sent to a member or the relay, as soon as there is a good one.
func (h *Host) Order(to peers.Return) {
	if !slices.Contains(h.orders, to) && len(h.orders) <= tandem.MaxPlayers {
		h.orders = append(h.orders, to)
	}
}

// Offer gives the host a snapshot of a frame, to keep.
func (h *Host) Offer(frame tandem.Frame, snapshot []byte) {
	h.snapshot, h.snapshotFrame, h.snapshotAt, h.vouched = snapshot, frame, h.cfg.Time.Now(), false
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
	lasts := snapshotLasts
	if !h.vouched {
		lasts = seatlog.SpareTime / 4
	}
	if source.Odd() {
		h.snapshot, h.orders = nil, nil
	} else if h.cfg.Time.Now()-h.snapshotAt > lasts {
		h.DropSnapshot()
	}
	if len(h.orders) > 0 && h.hasSnapshot(source) {
		for _, to := range h.orders {
			to.Reply(wire.Message{Topic: wire.TopicSnapshot, Body: h.snapshot})
		}
		h.orders = nil
	}
}
