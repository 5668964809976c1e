package agree

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// network has the contact with each peer; the rest have no link.
type network map[tandem.PeerID]Contact

func (n network) Contact(m *Member) Contact {
	if m.lost {
		return Contact{}
	}
	return n[m.peer]
}

var (
	linked      = Contact{Linked: true}
	steady      = Contact{Linked: true, Steady: true}
	interrupted = Contact{Linked: true, Interrupted: true}
)

// match is as member 0 sees it, when each member's log has so many entries. Member
// i is peer i, in seat i, and has a link.
func match(entries ...int) (*Members, network) {
	var seats []tandem.PeerID
	net := network{}
	for i := range tandem.PeerID(len(entries)) {
		seats, net[i] = append(seats, i), linked
	}
	delete(net, 0)
	logs := seatlog.New(60)
	logs.Open(0, seatlog.FirstRoster(seats), nil)
	ms := New(logs)
	ms.Open()
	ms.Become(ms.all[0])
	for p, count := range entries {
		for range count {
			logs.Append(tandem.Player(p), inputbuf.Entry{})
		}
	}
	logs.Extend()
	return ms, net
}

func numbers(members []*Member) (numbers wire.Members) {
	for _, m := range members {
		numbers = append(numbers, m.number)
	}
	return numbers
}

func TestASeatClosesOnlyOnMatchingViews(t *testing.T) {
	// Members 3 and 4 are lost here. We hold 5 entries of 3, and all of 4 that matter.
	stuck := wire.Want{Seat: 3, Held: 5, Cause: wire.CauseExpelled}
	type said struct {
		at    tandem.Frame
		alive wire.Members
		want  wire.Want
	}
	agrees := &said{5, wire.Members{0, 1, 2}, stuck}
	for _, c := range []struct {
		name   string
		second *said // member 2's view; member 1 agrees
		closes bool
	}{
		{"all are stuck on one frame, with the same survivors", agrees, true},
		{"one has not reported", nil, false},
		{"one still listens to a member who may have the entry", &said{5, wire.Members{0, 1, 2, 4}, stuck}, false},
		{"one still listens to the lost member", &said{5, wire.Members{0, 1, 2, 3}, stuck}, false},
		{"one knows a member whom we do not", &said{5, wire.Members{0, 1, 2, 5}, stuck}, false},
		{"one is behind, and may have another roster", &said{4, agrees.alive, stuck}, false},
		{"one holds more", &said{5, agrees.alive, wire.Want{Seat: 3, Held: 6, Cause: wire.CauseExpelled}}, false},
		{"one holds less", &said{5, agrees.alive, wire.Want{Seat: 3, Held: 4, Cause: wire.CauseExpelled}}, false},
		{"one is stuck on another seat", &said{5, agrees.alive, wire.Want{Seat: 4, Held: 5, Cause: wire.CauseExpelled}}, false},
		{"one has yet to hear the reason", &said{5, agrees.alive, wire.Want{Seat: 3, Held: 5, Cause: wire.CauseQuit}}, false},
	} {
		ms, net := match(9, 9, 9, 5, 9)
		ms.Lose(ms.all[3], wire.CauseSilent, 0)
		ms.Lose(ms.all[4], wire.CauseSilent, 0)
		for i, s := range []*said{agrees, c.second} {
			if s != nil {
				ms.all[1+i].report = report{at: s.at, view: wire.View{Known: 5, Alive: s.alive, Wants: []wire.Want{s.want}}}
			}
		}
		assert.Equal(t, c.closes, ms.Settle(net), c.name)
		assert.Equal(t, c.closes, ms.logs.Closed(3), c.name)
		assert.False(t, ms.logs.Closed(4), c.name)
		assert.True(t, ms.Unsettled(), c.name)
	}
}

// Member 2 holds an entry of the crashed member 3 that nobody else has, and then loses
// touch with us alone. Member 1 may still get that entry from it.
func TestASecondLossVoidsTheReports(t *testing.T) {
	ms, net := match(9, 9, 9, 5)
	view := wire.View{Known: 4, Alive: wire.Members{0, 1, 2}, Wants: []wire.Want{{Seat: 3, Held: 5, Cause: wire.CauseSilent}}}
	ms.OnView(ms.all[1], &view, 5, 0, net)
	ms.Lose(ms.all[2], wire.CauseSilent, 0)
	require.False(t, ms.Settle(net))

	view.Alive = wire.Members{0, 1}
	ms.OnView(ms.all[1], &view, 5, 0, net)
	require.True(t, ms.Settle(net))
	assert.Equal(t, []tandem.Event{{Kind: tandem.Left, Frame: 5, Peer: 3, Player: 3, Reason: tandem.TimedOut}}, ms.logs.Extend())
}

func TestWhoMayCloseASeatAheadOfTheOthers(t *testing.T) {
	ms, net := match(3, 5)
	ms.Lose(ms.all[1], wire.CauseKicked, 0)
	assert.False(t, ms.Settle(net), "a player must be stuck on that frame")
	assert.True(t, ms.SettleAlone())
	assert.EqualValues(t, 5, ms.logs.End(1))
	assert.False(t, ms.Unsettled())
	assert.True(t, ms.ViewDue(5, time.Hour), "until it holds the leaving")
	assert.False(t, ms.ViewDue(6, time.Hour))
}

func TestLostIsFinalAndTheHighestCauseStands(t *testing.T) {
	ms, net := match(5, 5, 5)
	m := ms.all[2]
	assert.True(t, ms.Lose(m, wire.CauseSilent, 0))
	assert.False(t, ms.Lose(m, wire.CauseKicked, 0))
	assert.False(t, ms.Lose(m, wire.CauseQuit, 0))
	ms.OnView(ms.all[1], &wire.View{Known: 3, Alive: wire.Members{0, 1, 2}}, 5, 0, net)
	assert.Nil(t, ms.At(2))
	assert.Equal(t, wire.View{Known: 3, Alive: wire.Members{0, 1}, Wants: []wire.Want{{Seat: 2, Held: 5, Cause: wire.CauseKicked}}}, ms.View())
}

func TestWhomAViewMakesUsLose(t *testing.T) {
	without2 := func(cause wire.Cause) wire.View {
		return wire.View{Known: 3, Alive: wire.Members{0, 1}, Wants: []wire.Want{{Seat: 2, Cause: cause}}}
	}
	for _, c := range []struct {
		name    string
		view    wire.View // member 1's
		contact Contact   // with member 2
		lost    wire.Members
		cause   wire.Cause
	}{
		{"everyone is alive", wire.View{Known: 3, Alive: wire.Members{0, 1, 2}}, linked, nil, 0},
		{"it has not heard of one yet", wire.View{Known: 2, Alive: wire.Members{0, 1}}, linked, nil, 0},
		{"it leaves us out", wire.View{Known: 3, Alive: wire.Members{1, 2}}, linked, nil, 0},
		{"it misses one whom we hear badly", without2(wire.CauseSilent), linked, wire.Members{2}, wire.CauseExpelled},
		{"it misses one whom we hear well", without2(wire.CauseSilent), steady, wire.Members{1}, wire.CauseExpelled},
		{"two miss one whom we hear well", without2(wire.CauseExpelled), steady, wire.Members{2}, wire.CauseExpelled},
		{"it kicked one", without2(wire.CauseKicked), steady, wire.Members{2}, wire.CauseKicked},
	} {
		ms, net := match(5, 5, 5)
		net[2] = c.contact
		lost := ms.OnView(ms.all[1], &c.view, 5, 0, net)
		assert.Equal(t, c.lost, numbers(lost), c.name)
		for _, m := range lost {
			assert.Equal(t, c.cause, m.cause, c.name)
		}
	}
}

func TestWantsAreAnsweredOnceAndAnOlderViewIsIgnored(t *testing.T) {
	ms, net := match(5, 5, 5)
	say := func(at tandem.Frame) {
		ms.OnView(ms.all[1], &wire.View{Known: 3, Alive: wire.Members{0, 1}, Wants: []wire.Want{{Seat: 2, Held: at}}}, at, 0, net)
	}
	say(4)
	say(3)
	assert.Equal(t, []wire.Want{{Seat: 2, Held: 4}}, ms.TakeWants(ms.all[1]))
	assert.Nil(t, ms.TakeWants(ms.all[1]))
}

func TestOnlyALargerSideOverrulesADismissal(t *testing.T) {
	for _, c := range []struct {
		name   string
		theirs wire.Members // member 1's side
		silent tandem.PeerID
		want   Verdict
	}{
		{"three against one", wire.Members{1}, 1, Overruled},
		{"two against one", wire.Members{1}, 2, Overruled},
		{"two against two", wire.Members{1, 2}, 2, Dropped},
		{"one of its side still talks to us", wire.Members{1, 2}, 1, Undecided},
	} {
		ms, net := match(5, 5, 5, 5)
		net[c.silent] = interrupted
		assert.Equal(t, c.want, ms.OnDismissal(ms.all[1], c.theirs, net), c.name)
	}
	ms, net := match(5, 5, 5, 5)
	assert.Equal(t, Dropped, ms.OnDismissal(nil, nil, net), "an upstream")
	ms.OnDismissal(ms.all[1], wire.Members{1, 2}, net)
	assert.Equal(t, Dropped, ms.OnDismissal(ms.all[2], wire.Members{1, 2}, net), "both of that side")
}

func TestAMinorityIsHalfOrLessAfterTimeouts(t *testing.T) {
	for _, c := range []struct {
		name    string
		lost    int // of 4, from the last
		cause   wire.Cause
		contact Contact // with member 1
		want    bool
	}{
		{"one timed out", 1, wire.CauseSilent, linked, false},
		{"two timed out", 2, wire.CauseSilent, linked, true},
		{"two quit", 2, wire.CauseQuit, linked, false},
		{"a third may follow", 2, wire.CauseSilent, interrupted, false},
	} {
		ms, net := match(5, 5, 5, 5)
		net[1] = c.contact
		for _, m := range ms.all[4-c.lost:] {
			ms.Lose(m, c.cause, 0)
		}
		assert.Empty(t, ms.InMinority(net), "%s, but that is not settled", c.name)
		ms.SettleAlone()
		assert.Equal(t, c.want, len(ms.InMinority(net)) > 0, c.name)
		assert.Empty(t, ms.InMinority(net), "%s, again", c.name)
	}
}

func TestADeadlockIsAStandstillWithoutExcuse(t *testing.T) {
	ms, net := match(9, 9, 5)
	for _, c := range []struct {
		seconds, want time.Duration
		excused       bool
	}{{1, 0, false}, {4, 3, false}, {10, 0, true}, {19, 9, false}} {
		assert.Equal(t, c.want*time.Second, ms.Stuck(c.seconds*time.Second, c.excused), "at %d s", c.seconds)
	}
	assert.False(t, ms.HoldsUp(ms.all[1]))
	assert.True(t, ms.HoldsUp(ms.all[2]))

	ms.Lose(ms.all[2], wire.CauseExpelled, 0)
	assert.True(t, ms.HoldsUp(ms.all[1]), "the drop waits for its view")
	ms.OnView(ms.all[1], new(ms.View()), 5, 0, net)
	assert.False(t, ms.HoldsUp(ms.all[1]))
}

func TestAMemberIsPrunedOnceItIsLostAndItsSeatHasGone(t *testing.T) {
	ms, _ := match(1, 0)
	ms.logs.Close(1, tandem.Departed)
	join := wire.Extra{HasJoin: true, Join: wire.Join{Member: 2, Peer: 7, Run: 9, Seats: 0b10, Lead: 1}}
	ms.logs.Append(0, inputbuf.Entry{Extra: join.Append(nil)})
	for ms.logs.Extend() != nil {
	}
	assert.Same(t, ms.Admit(1), ms.Holder(1))
	ms.Prune(false)
	assert.Equal(t, wire.Members{0, 1, 2}, numbers(ms.All()), "it may still be saying goodbye")
	ms.Lose(ms.all[1], wire.CauseQuit, 0)
	ms.Prune(false)
	assert.Equal(t, wire.Members{0, 2}, numbers(ms.All()))
}
