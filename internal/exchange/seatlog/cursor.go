package seatlog

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Cursor walks the complete frames at its own pace, with a roster of its own. It gives
// the events that Confirm would, and leaves the Set as it is.
type Cursor struct{ view Set }

// NewCursor stands before a frame. The roster is as of there, and has a
// place for each seat.
func NewCursor(start tandem.Frame, roster wire.Roster) *Cursor {
	roster.Seats = slices.Clone(roster.Seats)
	return &Cursor{Set{confirmed: start, confirmedRoster: roster}}
}

// Frame is the next to pass.
func (c *Cursor) Frame() tandem.Frame { return c.view.confirmed }

// Present returns who had each seat on the frame before, or NoPeer.
func (c *Cursor) Present() []tandem.PeerID { return c.view.AppendPresent(nil) }

// Pass moves over a frame that logs hold complete, and returns its events, which are
// valid until the next call.
func (c *Cursor) Pass(logs *Set) []tandem.Event {
	c.view.seats, c.view.quietFrom = logs.seats, logs.quietFrom
	return c.view.Confirm()
}
