package feed

import (
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
)

// copies is how many packets in a row bring each change, so that one loss does not delay it further.
const copies = 2

// Newsless reports whether p's next packet would tell it nothing but that inputs repeat. Unless
// it does, that packet must be sent.
func (f *Feed) Newsless(p *peers.Peer) bool {
	note := &p.Fed
	if changes := f.changesFor(p); changes != note.Changes {
		note.Changes, note.CopiesOwed = changes, copies
	}
	if note.CopiesOwed > 0 {
		note.CopiesOwed--
		return false
	}
	return !note.Backlog && !p.Newcomer() && !f.needsView(p) && !f.cfg.Peers.NeedsDetour(p)
}

func (f *Feed) changesFor(p *peers.Peer) (changes int) {
	if f.cfg.Life.Role() == lifecycle.Player {
		for _, seat := range f.cfg.Members.Self().Seats() {
			changes += f.outgoing(seat).Changes()
		}
		return changes
	}
	for seat := range f.cfg.Logs.Seats() {
		if f.cfg.Members.Holder(seat) != p.Member() || f.cfg.Logs.HasOffers(seat) {
			changes += f.outgoing(seat).Changes()
		}
	}
	return changes
}
