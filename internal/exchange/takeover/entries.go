package takeover

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/agree"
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
			owner.accept(seat, logs.Next(seat), entry)
			logs.Restore(seat, entry)
			grown = true
		}
	}
	return grown
}

// owner is what a seat's holder has said of it. That is the zero value if it has not called.
type owner struct {
	*witness
	offers *wire.OffersNote // nil unless a relay has been writing its log
}

func (r *Rebuilder) ownerOf(seat tandem.Player, witnesses []*witness) (o owner) {
	m := r.cfg.Members.Holder(seat)
	if w := r.witnessAt(m.Peer()); slices.Contains(witnesses, w) && w.is(m) {
		o.witness = w
		if i := slices.Index(m.Seats(), seat); i < len(w.account.Offers) {
			o.offers = &w.account.Offers[i]
		}
	}
	return o
}

// is reports whether w is the run that m stands for.
func (w *witness) is(m *agree.Member) bool {
	return w.account.Self == m.Number() && (m.Run() == 0 || m.Run() == w.link.Run())
}

// allows reports whether the holder can have written an entry, or offered its Extra.
func (o owner) allows(seat tandem.Player, f tandem.Frame, entry inputbuf.Entry) bool {
	switch {
	case o.witness == nil || f < o.account.Next(seat) || entry.Absent:
		return true
	case o.offers == nil:
		return false
	}
	prints := wire.AppendPrints(nil, entry.Extra)
	return len(prints) <= len(o.offers.Prints) && slices.Equal(prints, o.offers.Prints[:len(prints)])
}

func (o owner) accept(seat tandem.Player, f tandem.Frame, entry inputbuf.Entry) {
	switch {
	case !o.allows(seat, f, entry):
		o.outvoted = true
	case o.offers != nil && f >= o.account.Next(seat) && !entry.Absent:
		o.offers.Prints = o.offers.Prints[len(wire.AppendPrints(nil, entry.Extra)):]
	}
}

// elect returns the entry that most accounts have. Honest ones differ only where the old relay
// dropped a holder and told only some, so in a tie leaving wins, and after that the holder's own word.
// Against that word it takes a majority.
func elect(witnesses []*witness, o owner, seat tandem.Player, f tandem.Frame) (best inputbuf.Entry, found bool) {
	const perAccount, forLeaving, forOwner = 4, 2, 1
	most := 0
	for _, w := range witnesses {
		entry, held := w.account.Entries[seat].At(f)
		vacancy := entry.Absent && len(entry.Extra) == 0
		if !held || vacancy || most > 0 && seatlog.Equal(entry, best) {
			continue
		}
		votes := 0
		if entry.Absent {
			votes = forLeaving
		}
		for _, voter := range witnesses {
			if theirs, held := voter.account.Entries[seat].At(f); held && seatlog.Equal(theirs, entry) {
				if votes += perAccount; voter == o.witness {
					votes += forOwner
				}
			}
		}
		majority := 2*(votes/perAccount) > len(witnesses)
		if votes > most && (majority || o.allows(seat, f, entry)) {
			best, most = entry, votes
		}
	}
	return best, most > 0
}
