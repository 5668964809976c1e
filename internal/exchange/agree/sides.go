package agree

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Verdict is what follows from a dismissal: a peer's word that it has dropped us.
type Verdict uint8

const (
	// Dropped means that our match is over.
	Dropped Verdict = iota
	// Undecided means that a member of the sender's side still talks to us, and may
	// yet expel the sender instead.
	Undecided
	// Overruled means that our side is the larger, and plays on without the sender.
	Overruled
)

// OnDismissal weighs a dismissal that names the sender's side. from is nil if the
// sender is our upstream, which cannot be overruled.
func (ms *Members) OnDismissal(from *Member, theirSide wire.Members, net Network) Verdict {
	if from != nil {
		from.report.dismissesUs = true
	}
	ourSide, verdict := 1, Dropped
	for _, m := range ms.all {
		switch contact := net.Contact(m); {
		case !contact.Linked || contact.Interrupted || m.report.dismissesUs:
		case slices.Contains(theirSide, m.number):
			verdict = Undecided
		default:
			ourSide++
		}
	}
	if from != nil && ourSide > len(theirSide) {
		return Overruled
	}
	return verdict
}

// InMinority returns, once the losses have settled, the members that timed out if they
// were at least half of the match. It does so once for each such loss.
func (ms *Members) InMinority(net Network) (rivals []*Member) {
	if len(ms.timedOut) == 0 || ms.unsettled {
		return nil
	}
	side := 0
	for _, m := range ms.all {
		if net.Contact(m).Interrupted {
			return nil // it may be about to time out too
		}
		if !m.lost && ms.Seated(m) && m.KnownTo(ms.timedOut) {
			side++
		}
	}
	if rivals = ms.TakeTimedOut(); side > len(rivals) {
		return nil
	}
	return rivals
}

// TakeTimedOut returns the members that have timed out since the sides were last counted.
func (ms *Members) TakeTimedOut() (members []*Member) {
	members, ms.timedOut = ms.timedOut, nil
	return members
}

// PlayedOn reports whether m is its seats' latest holder, and was in them on a complete frame.
func (ms *Members) PlayedOn(m *Member, f tandem.Frame) bool {
	p := m.seats[0]
	return ms.holders[p] == m && m.from <= f && !ms.logs.Log(p).At(f).Absent
}

// Stuck returns for how long no frame has become complete. With excused set, it starts
// timing again.
func (ms *Members) Stuck(now time.Duration, excused bool) time.Duration {
	if excused || ms.stuckAt != ms.logs.Complete() {
		ms.stuckAt, ms.stuckSince = ms.logs.Complete(), now
	}
	return now - ms.stuckSince
}

// HoldsUp reports whether the next frame waits for m's entry, or for its view.
func (ms *Members) HoldsUp(m *Member) bool {
	complete := ms.logs.Complete()
	owesEntry := ms.Seated(m) && ms.logs.Held(m.seats) == complete
	owesView := ms.unsettled && m.report.at != complete
	return owesEntry || owesView
}
