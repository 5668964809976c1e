package room

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

func counter() func() string {
	n := 0
	return func() string { n++; return fmt.Sprint(n) }
}

func match(q Queue, rules Rules, now time.Time) Queue {
	q, _ = q.Match(rules, nil, now, counter())
	return q
}

func TestTheWindowWidensWithWaiting(t *testing.T) {
	var start time.Time
	q, window := Queue{{Seats: 1, Rating: 1000}, {Seats: 1, Rating: 1350}}, Window{Start: 100, PerSecond: 25}
	assert.Empty(t, match(q, Rules{Seats: 2, Window: window}, start.Add(9*time.Second))[0].Room)
	assert.Equal(t, "1", match(q, Rules{Seats: 2, Window: window}, start.Add(10*time.Second))[0].Room)
}

func TestGroupsFillTheirSeatsWithinEveryWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seats, window, now := rapid.IntRange(1, 4).Draw(t, "seats"), Window{Start: 100, PerSecond: 25}, time.Unix(60, 0)
		q := Queue(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Ticket {
			return Ticket{
				Seats: rapid.IntRange(1, seats).Draw(t, "party"), Rating: rapid.Int32().Draw(t, "rating"),
				Since: time.Unix(rapid.Int64Range(0, 60).Draw(t, "since"), 0),
			}
		}), 0, 30).Draw(t, "queue"))
		groups := map[string]Queue{}
		for _, ticket := range match(q, Rules{Seats: seats, Window: window}, now) {
			groups[ticket.Room] = append(groups[ticket.Room], ticket)
		}
		delete(groups, "")
		for _, group := range groups {
			taken, spread := 0, float64(group[len(group)-1].Rating)-float64(group[0].Rating)
			for _, ticket := range group {
				taken += ticket.Seats
				require.LessOrEqual(t, spread, window.after(now.Sub(ticket.Since)))
			}
			require.Equal(t, seats, taken)
		}
	})
}

func TestALostMemberResumesAsItWas(t *testing.T) {
	var r Room
	relay := rendezvous.Join{Role: rendezvous.Relay, Key: "key"}
	r.admit(t, "a", player("a", true))
	r.admit(t, "b", player("b", true))
	r.admit(t, "relay", relay)
	r = r.Lose("relay", noon).Expire(noon.Add(Grace), 0)
	view, _ := r.View("a")
	require.Empty(t, view.Start.Links)

	_, err := r.Join("stranger", rendezvous.Join{Role: rendezvous.Relay, Key: "guess", Resume: true}, 0)
	require.ErrorContains(t, err, "closed")
	r.admit(t, "relay again", relay)
	view, _ = r.View("a")
	assert.Equal(t, []rendezvous.Contact{{Peer: 2, Role: rendezvous.Relay, Resumes: 1}}, view.Start.Links)
}

func TestPartiesOfTwoOneAndTwoFillFourSeats(t *testing.T) {
	q := match(Queue{{Seats: 2}, {Seats: 1}, {Seats: 2}}, Rules{Seats: 4, Window: Window{}}, time.Time{})
	place := rendezvous.Place{Room: "1", Gather: 4}
	assert.Equal(t, Queue{{Seats: 2, Place: place}, {Seats: 1}, {Seats: 2, Place: place}}, q)
}

func TestNoGroupIsLeftWaiting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seats, window, now := rapid.IntRange(2, 8).Draw(t, "seats"), Window{Start: 100, PerSecond: 25}, time.Unix(10, 0)
		q := Queue(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Ticket {
			return Ticket{
				Seats: rapid.IntRange(1, seats).Draw(t, "party"), Rating: rapid.Int32Range(0, 500).Draw(t, "rating"),
				Since: time.Unix(rapid.Int64Range(0, 10).Draw(t, "since"), 0),
			}
		}), 0, 10).Draw(t, "queue"))
		left := slices.DeleteFunc(match(q, Rules{Seats: seats, Window: window}, now), func(t Ticket) bool { return t.Room != "" })
		for subset := 1; subset < 1<<len(left); subset++ {
			taken, lowest, highest, accepted := 0, math.Inf(1), math.Inf(-1), math.Inf(1)
			for i, ticket := range left {
				if rating := float64(ticket.Rating); subset>>i&1 == 1 {
					taken, lowest, highest = taken+ticket.Seats, min(lowest, rating), max(highest, rating)
					accepted = min(accepted, window.after(now.Sub(ticket.Since)))
				}
			}
			require.False(t, taken == seats && highest-lowest <= accepted, "%b of %v", subset, left)
		}
	})
}
