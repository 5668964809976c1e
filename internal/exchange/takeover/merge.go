package takeover

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// Finish fills the logs from the accounts, and makes the witnesses members. A member is lost if it
// gave no account, or one that the logs contradict. handle gets the messages that had to wait.
func (r *Rebuilder) Finish(call *wire.Hello, handle func(*peers.Peer, *wire.Message) bool) {
	r.cfg.Greeter.SetDeadline(succeed(call.Deadline, r.cfg.Greeter.Deadline()))
	believed, base := r.believed(), r.cfg.Logs.Complete()
	for grown := true; grown; {
		grown = r.fill(believed)
		grown = r.extend() || grown
	}
	for _, m := range r.cfg.Members.All() {
		if w := r.witnessAt(m.Peer()); !m.Lost() && slices.Contains(believed, w) && r.mayReturn(w, m, base) {
			r.seat(w, m)
		} else {
			r.cfg.Peers.Lose(m, wire.CauseUnknown)
		}
	}
	for _, w := range believed {
		if w.link.Kind() == peers.Member {
			r.takeHearsay(w.account)
		}
	}
	for _, w := range r.witnesses {
		if w.link.Kind() == peers.Returning { // when it calls again, it is refused
			r.cfg.Peers.Close(w.link)
		}
		for i := 0; i < len(w.held) && w.link.Kind() == peers.Member; i++ {
			handle(w.link, &w.held[i])
		}
	}
	*r = Rebuilder{cfg: r.cfg}
}

// extend follows the roster, and reports whether it changed. The players know of all that already.
func (r *Rebuilder) extend() (changed bool) {
	members, now := r.cfg.Members, r.cfg.Endpoint.Now()
	for changes := r.cfg.Logs.Extend(); changes != nil; changes = r.cfg.Logs.Extend() {
		for _, change := range changes {
			switch {
			case change.Kind == tandem.Joined:
				if earlier := members.At(change.Peer); earlier != nil {
					members.Lose(earlier, wire.CauseQuit, now)
				}
				members.Admit(change.Player)
			case change.Kind == tandem.Left && change.Reason != tandem.Departed:
				members.Lose(members.Holder(change.Player), wire.CauseUnknown, now)
			}
		}
		changed = true
	}
	return changed
}

// mayReturn reports whether w is m, and can go on with these logs, which start at base.
func (r *Rebuilder) mayReturn(w *witness, m *agree.Member, base tandem.Frame) bool {
	a, logs := w.account, r.cfg.Logs
	if w.link.Kind() != peers.Returning || !w.is(m) || w.outvoted {
		return false
	}
	if w.link.Complete() < base || a.Confirmed > logs.Complete() {
		return false
	}
	for seat := range logs.Seats() {
		for f := max(a.Base.Frame, base); f < a.Next(seat); f++ {
			theirs, _ := a.Entries[seat].At(f)
			if f >= logs.Next(seat) && !theirs.Absent || f < logs.Next(seat) && !seatlog.Equal(theirs, logs.Log(seat).At(f)) {
				return false
			}
		}
	}
	if !r.offers(m) {
		return true
	}
	for i, seat := range m.Seats() {
		if len(a.Offers) != len(m.Seats()) || a.Next(seat) < base || max(a.Next(seat), a.Offers[i].Unsettled) > logs.Next(seat) {
			return false
		}
	}
	return true
}

// offers reports whether we are to write m's log for it.
func (r *Rebuilder) offers(m *agree.Member) bool {
	open := func(seat tandem.Player) bool { return !r.cfg.Logs.Closed(seat) && r.cfg.Members.Holder(seat) == m }
	return r.cfg.Greeter.Deadline() > 0 && !slices.ContainsFunc(m.Seats(), func(seat tandem.Player) bool { return !open(seat) })
}

func (r *Rebuilder) seat(w *witness, m *agree.Member) {
	r.cfg.Members.Identify(m, w.link.Run(), w.call.Key)
	r.cfg.Peers.AddMember(m)
	if r.offers(m) {
		for i, seat := range m.Seats() {
			r.cfg.Logs.ResumeOffers(seat, w.account.OffersFrom, w.account.Offers[i], w.account.Next(seat))
		}
	} else if r.cfg.Greeter.Deadline() > 0 {
		r.finishLeaving(m)
	}
}

// finishLeaving closes all of a member's seats if the old relay had closed one. Nobody can have
// confirmed a frame that one of them lacks.
func (r *Rebuilder) finishLeaving(m *agree.Member) {
	logs, end := r.cfg.Logs, tandem.Frame(0)
	seats := slices.DeleteFunc(slices.Clone(m.Seats()), func(seat tandem.Player) bool { return r.cfg.Members.Holder(seat) != m })
	for _, seat := range seats {
		if logs.Closed(seat) {
			end = max(end, logs.End(seat))
		}
	}
	for _, seat := range seats {
		for !logs.Closed(seat) && logs.Next(seat) < end {
			logs.Append(seat, inputbuf.Entry{Data: slices.Clone(logs.Log(seat).Data(logs.Next(seat) - 1))})
		}
		if !logs.Closed(seat) {
			logs.Close(seat, tandem.Departed)
		}
		logs.OpenOffers(seat) // m may not know yet, and is sent its own entries only if it makes offers
	}
}

// takeHearsay picks up what the old relay had told a player.
func (r *Rebuilder) takeHearsay(a *wire.Account) {
	for _, m := range r.cfg.Members.All() {
		if slices.Contains(a.Lost, m.Number()) {
			r.cfg.Peers.Lose(m, wire.CauseUnknown)
		} else if p := r.cfg.Peers.Of(m); p != nil && slices.Contains(a.Interrupted, m.Number()) {
			p.SetInterrupted(true) // so that its next packet is news
		}
	}
	for seat := range min(len(a.StandIns), len(r.cfg.StandIns)) {
		r.cfg.StandIns[seat] = max(r.cfg.StandIns[seat], a.StandIns[seat])
	}
}
