//go:build !js

package signal

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
)

func TestAnOwnersNewestTicketStaysWhicheverIsWrittenFirst(t *testing.T) {
	now := time.Now()
	older := room.Ticket{ID: "older", Owner: "ann", Arrived: now.Add(-time.Second), Seen: now}
	newer := room.Ticket{ID: "newer", Owner: "ann", Arrived: now, Seen: now}
	for name, c := range map[string]struct {
		stored, local room.Queue
		displaced     map[room.MemberID]room.Ticket
	}{
		"both wait here":         {nil, room.Queue{older, newer}, map[room.MemberID]room.Ticket{older.ID: newer}},
		"the older is elsewhere": {room.Queue{older}, room.Queue{newer}, map[room.MemberID]room.Ticket{}},
		"the newer is elsewhere": {room.Queue{newer}, room.Queue{older}, map[room.MemberID]room.Ticket{older.ID: newer}},
	} {
		t.Run(name, func(t *testing.T) {
			waiters := map[room.MemberID]*waiter{}
			for _, ticket := range c.local {
				waiters[ticket.ID] = &waiter{ticket: ticket}
			}
			for range 200 { // a map's order varies
				results := map[room.MemberID]room.Ticket{}
				require.Equal(t, room.Queue{newer}, new(localQueue).merge(c.stored, waiters, now, results))
				require.Equal(t, c.displaced, results)
			}
		})
	}
}

func TestAFullQueueFitsInANATSMessage(t *testing.T) {
	const defaultMaxPayload, headers = 1 << 20, 1 << 10
	at := time.Date(2026, 1, 1, 0, 0, 0, 999999999, time.FixedZone("", 3600))
	plain := room.Ticket{
		ID: room.MemberID(strings.Repeat("i", 29)), Owner: digest(""), Client: digest("")[:12], Seats: 64, Rating: math.MinInt32,
		Since: at, Arrived: at, Seen: at, Mark: math.MaxUint32, Place: rendezvous.Place{Room: newQuickCode(), Gather: 64, Seat: new(63)},
	}
	largest := plain
	largest.Regions = slices.Repeat([]string{strings.Repeat("<", rendezvous.MaxRegion)}, rendezvous.MaxRegions)
	largest.Blocked = slices.Repeat([]room.Mark{math.MaxUint32}, rendezvous.MaxBlocked+maxPassed)
	largest.Declined = largest.Blocked[:rendezvous.MaxDeclined]
	largest.Party, largest.PartySeats, largest.Running, largest.Game = digest(""), 64, newQuickCode(), digest("")

	for ticket, atLeast := range map[*room.Ticket]int{&plain: 3000, &largest: 200} {
		waiters := map[room.MemberID]*waiter{}
		for i := range 4000 {
			w := &waiter{ticket: *ticket}
			w.ticket.Owner = digest(strconv.Itoa(i))
			waiters[room.MemberID(w.ticket.Owner)] = w
		}
		q := new(localQueue).merge(nil, waiters, at, nil)
		encoded, err := json.Marshal(q)
		require.NoError(t, err)
		assert.Less(t, len(encoded), defaultMaxPayload-headers)
		assert.GreaterOrEqual(t, len(q), atLeast)
	}
}

// Instances of the first release may share the store, and they print the terms.
func TestTheQueueOfReleasedClientsHasTheNameThatItHad(t *testing.T) {
	const released = `rendezvous.Terms{Game:"g", Version:"", Rate:60, Players:2, Setup:[]uint8(nil), StartWith:0, Relayed:false, Roster:false} "ranked"`
	nameFor := func(change func(*rendezvous.Join)) string {
		c := &client{server: &Server{}, request: quick("ranked", 0)}
		change(&c.request)
		return c.queueKind().name
	}
	for _, startWith := range []int{0, 2} { // the first release's quick matches fill every seat
		assert.Equal(t, digest(released), nameFor(func(r *rendezvous.Join) { r.Terms.StartWith = startWith }), startWith)
	}
	assert.Equal(t, "e3b0c44298fc1c149afbf4c8996fb924", digest(""))

	names := map[string]bool{digest(released): true}
	for _, change := range []func(*rendezvous.Join){
		func(r *rendezvous.Join) { r.Knows = 1 },
		func(r *rendezvous.Join) { r.Knows, r.Lobby = 1, true },
		func(r *rendezvous.Join) { r.Knows, r.Quick.Teams = 1, 2 },
		func(r *rendezvous.Join) { r.Knows, r.Terms.StartWith = 1, 1 },
	} {
		require.NotContains(t, names, nameFor(change))
		names[nameFor(change)] = true
	}
}
