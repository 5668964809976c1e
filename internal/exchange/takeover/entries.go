package takeover

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// fill appends what the accounts have for the seats that are open, and reports whether there was any.
func (r *Rebuilder) fill(witnesses []*witness) (grown bool) {
	logs := r.cfg.Logs
	for seat := range logs.Seats() {
		for !logs.Closed(seat) && logs.Next(seat) < logs.Complete()+seatlog.MaxAhead {
			owner := r.ownerOf(seat, witnesses)
			entry, found := elect(witnesses, owner, seat, logs.Next(seat))
			if !found {
				break
			}
			if owner.account != nil && logs.Next(seat) >= owner.account.Next(seat) && owner.offers != nil && !entry.Absent {
				owner.offers.Prints = owner.offers.Prints[len(wire.AppendPrints(nil, entry.Extra)):]
			}
			logs.Restore(seat, entry)
			grown = true
		}
	}
	return grown
}

// owner is what a seat's holder has said of it. That is the zero value if it has not called.
type owner struct {
	account *wire.Account
	offers  *wire.OffersNote // nil unless a relay has been writing its log
}

func (r *Rebuilder) ownerOf(seat tandem.Player, witnesses []*witness) (o owner) {
	m := r.cfg.Members.Holder(seat)
	if w := r.witnessAt(m.Peer()); slices.Contains(witnesses, w) && w.account.Self == m.Number() {
		o.account = w.account
		if i := slices.Index(m.Seats(), seat); i < len(w.account.Offers) {
			o.offers = &w.account.Offers[i]
		}
	}
	return o
}

// allows reports whether the holder can have written an entry, or offered its Extra.
func (o owner) allows(seat tandem.Player, f tandem.Frame, entry inputbuf.Entry) bool {
	switch {
	case o.account == nil || f < o.account.Next(seat) || entry.Absent:
		return true
	case o.offers == nil:
		return false
	}
	prints := wire.AppendPrints(nil, entry.Extra)
	return len(prints) <= len(o.offers.Prints) && slices.Equal(prints, o.offers.Prints[:len(prints)])
}

// elect returns the entry that most accounts have. Honest ones differ only where the old relay
// dropped a holder and told only some, so in a tie leaving wins, and after that the holder's own word.
func elect(witnesses []*witness, o owner, seat tandem.Player, f tandem.Frame) (best inputbuf.Entry, found bool) {
	const perAccount, forLeaving, forOwner = 4, 2, 1
	most := 0
	for _, w := range witnesses {
		entry, held := w.account.Entries[seat].At(f)
		vacancy := entry.Absent && len(entry.Extra) == 0
		if !held || vacancy || most > 0 && seatlog.Equal(entry, best) || !o.allows(seat, f, entry) {
			continue
		}
		votes := 0
		if entry.Absent {
			votes = forLeaving
		}
		for _, voter := range witnesses {
			if theirs, held := voter.account.Entries[seat].At(f); held && seatlog.Equal(theirs, entry) {
				if votes += perAccount; voter.account == o.account {
					votes += forOwner
				}
			}
		}
		if votes > most {
			best, most = entry, votes
		}
	}
	return best, most > 0
}
