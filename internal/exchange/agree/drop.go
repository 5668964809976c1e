package agree

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Network says how this peer is in touch with each member.
type Network interface{ Contact(*Member) Contact }

// Contact is the zero value for a member to which there is no link.
type Contact struct {
	Linked      bool
	Interrupted bool
	Steady      bool // heard just now, and without a break for as long as a drop takes
}

// report is what a member last said of the membership.
type report struct {
	view        wire.View
	at          tandem.Frame // its Complete at the time
	unanswered  bool         // the view's wants have not been sent
	dismissesUs bool
}

var noReport = report{at: -1}

// viewLingers is how long views go out after a loss, even if it settles at once.
const viewLingers = time.Second

var reasons = [...]tandem.Reason{
	wire.CauseUnknown: tandem.TimedOut, wire.CauseSilent: tandem.TimedOut, wire.CauseExpelled: tandem.TimedOut,
	wire.CauseQuit: tandem.Quit, wire.CauseKicked: tandem.Kicked,
}

// Lose stops listening to m for good, and reports whether that is new. The caller must
// then cut its link, so go through the table of links. Of several causes, the highest stands.
func (ms *Members) Lose(m *Member, cause wire.Cause, now time.Duration) bool {
	m.cause = max(m.cause, cause)
	if m.lost {
		return false
	}
	m.lost, m.lostAt, ms.unsettled, ms.viewUntil = true, ms.logs.Complete(), true, now+viewLingers
	switch p := m.seats[0]; {
	case ms.holders[p] != m:
	case ms.logs.Closed(p):
		ms.lastEnd = max(ms.lastEnd, ms.logs.End(p)+1)
	case reasons[cause] == tandem.TimedOut:
		ms.timedOut = append(ms.timedOut, m)
	}
	return true
}

// Unsettled reports whether some lost member's seat may still be open.
func (ms *Members) Unsettled() bool { return ms.unsettled }

// DeferToUpstream is Settle for a peer whose upstream closes the seats.
func (ms *Members) DeferToUpstream() { ms.unsettled = false }

// Resettle takes up the deferred losses again, for a joiner that has left its host.
func (ms *Members) Resettle() { ms.unsettled = true }

// Settle closes the lost members' seats on which there is agreement, and reports
// whether there were any. Extend the logs then, and call it again.
//
// A peer that loses a member tells the others, who lose it too and forward whatever
// entries of it someone lacks. The match runs on until all are stuck on the first
// frame that nobody has. A peer closes the seat on that frame when every member
// that it still listens to has reported being stuck there, listening to exactly the
// same members.
//
// That is safe: after those reports, those members take entries only from each
// other, and none has the entry, so none ever will. Being stuck on one frame, they
// also have one roster, so no newcomer is left out of the count. If another member
// is lost meanwhile, the sets change, and the reports are simply taken again.
func (ms *Members) Settle(net Network) bool {
	ms.refreshView()
	return ms.closeSeats(func(p tandem.Player) bool { return ms.logs.Next(p) == ms.logs.Complete() && ms.allStuck(p, net) })
}

// SettleAlone is Settle for a relay. All entries pass through it, so nobody can hold
// more than it does, and it need not ask.
func (ms *Members) SettleAlone() bool { return ms.closeSeats(func(tandem.Player) bool { return true }) }

func (ms *Members) closeSeats(agreed func(tandem.Player) bool) (closed bool) {
	ms.unsettled = false
	for p := range ms.logs.Seats() {
		m := ms.holders[p]
		if m == nil || !m.lost {
			continue
		}
		if !ms.logs.Closed(p) && agreed(p) {
			ms.logs.Close(p, reasons[m.cause])
			closed = true
		}
		if ms.logs.Closed(p) {
			ms.lastEnd = max(ms.lastEnd, ms.logs.End(p)+1)
		} else {
			ms.unsettled = true
		}
	}
	return closed
}

func (ms *Members) allStuck(p tandem.Player, net Network) bool {
	complete := ms.logs.Complete()
	lacksTheEntry := func(want wire.Want) bool {
		return want.Seat == p && want.Held == complete && reasons[want.Cause] == reasons[ms.holders[p].cause]
	}
	for _, m := range ms.all {
		r := &m.report
		sameSurvivors := slices.Equal(r.view.Alive, ms.view.Alive)
		stuck := r.at == complete && sameSurvivors && slices.ContainsFunc(r.view.Wants, lacksTheEntry)
		if !stuck && net.Contact(m).Linked {
			return false
		}
	}
	return true
}

// View is this peer's report to the others, valid until the next call or Settle.
func (ms *Members) View() wire.View {
	ms.refreshView()
	return ms.view
}

func (ms *Members) refreshView() {
	v := &ms.view
	v.Known, v.Alive, v.Wants = ms.logs.Roster().Known, v.Alive[:0], v.Wants[:0]
	for _, m := range ms.all {
		if !m.lost {
			v.Alive = append(v.Alive, m.number)
		}
	}
	for p := range ms.logs.Seats() {
		if m := ms.holders[p]; !ms.logs.Closed(p) && m.lost {
			v.Wants = append(v.Wants, wire.Want{Seat: p, Held: ms.logs.Next(p), Cause: m.cause})
		}
	}
}

// ViewDue reports whether a member that holds so many complete frames needs our view.
func (ms *Members) ViewDue(complete tandem.Frame, now time.Duration) bool {
	return ms.unsettled || now < ms.viewUntil || complete < ms.lastEnd
}

// OnView takes the view of a peer that was complete up to at, and returns the members
// that are newly lost for it. from is nil if that peer is a follower's host.
func (ms *Members) OnView(from *Member, v *wire.View, at tandem.Frame, now time.Duration, net Network) (lost []*Member) {
	lose := func(m *Member, cause wire.Cause) {
		if ms.Lose(m, cause, now) {
			lost = append(lost, m)
		}
	}
	// If the sender lost to silence a member whom we hear well, one of the two must
	// go, and the fault is with the one that cannot hear.
	for _, m := range ms.all {
		if from != nil && ms.droppedIn(v, m) && ms.causeIn(v, m) == wire.CauseSilent && net.Contact(m).Steady {
			lose(from, wire.CauseExpelled)
			return lost
		}
	}
	for _, m := range ms.all {
		if !ms.droppedIn(v, m) {
			continue
		}
		// Two peers now miss it. A third that still hears it must not expel us in
		// turn, as it would if we too reported mere silence.
		cause := ms.causeIn(v, m)
		if cause == wire.CauseSilent {
			cause = wire.CauseExpelled
		}
		lose(m, cause)
	}
	if from != nil && !from.lost && at >= from.report.at {
		r := &from.report
		r.view = wire.View{Known: v.Known, Alive: append(r.view.Alive[:0], v.Alive...), Wants: append(r.view.Wants[:0], v.Wants...)}
		r.at, r.unanswered = at, len(v.Wants) > 0
	}
	return lost
}

// droppedIn reports whether a view's sender knows of m, and has lost it.
func (ms *Members) droppedIn(v *wire.View, m *Member) bool {
	return m != ms.self && m.number < v.Known && !slices.Contains(v.Alive, m.number)
}

func (ms *Members) causeIn(v *wire.View, m *Member) (cause wire.Cause) {
	for _, want := range v.Wants {
		if slices.Contains(m.seats, want.Seat) && ms.holders[want.Seat] == m {
			cause = max(cause, want.Cause)
		}
	}
	return cause
}

// TakeWants returns, once for each of its views, the entries of lost members that m lacks.
func (ms *Members) TakeWants(m *Member) []wire.Want {
	if !m.report.unanswered {
		return nil
	}
	m.report.unanswered = false
	return m.report.view.Wants
}

// Restarted forgets what an earlier run of m reported.
func (ms *Members) Restarted(m *Member) { m.report = noReport }
