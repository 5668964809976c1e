package room

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

func TestRoomsUnderAnyArrivalsAndDepartures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		terms := rendezvous.Terms{Game: "g", Rate: 60, Players: rapid.IntRange(1, 6).Draw(t, "players")}
		request := func(seats int) rendezvous.Join { return rendezvous.Join{Terms: terms, Seats: seats} }
		store := NewMemory()
		online := map[MemberID]int{} // seats
		taken, arrivals, started := 0, 0, false
		told := map[MemberID]rendezvous.Start{}

		update := func(change func(Room) (Room, error)) error {
			before := store.rooms["code"]
			printed := fmt.Sprint(before)
			err := store.Update(t.Context(), "code", change)
			require.Equal(t, printed, fmt.Sprint(before), "the old value is untouched")
			return err
		}
		t.Repeat(map[string]func(*rapid.T){
			"join": func(t *rapid.T) {
				arrivals++
				id, seats := MemberID(fmt.Sprint(arrivals)), rapid.IntRange(1, terms.Players).Draw(t, "seats")
				err := update(func(r Room) (Room, error) { return r.Join(id, request(seats), uint64(arrivals)) })
				require.Equal(t, taken+seats > terms.Players, err != nil)
				if err == nil {
					online[id], taken = seats, taken+seats
					started = started || taken == terms.Players
				}
			},
			"leave": func(t *rapid.T) {
				id := MemberID(fmt.Sprint(rapid.IntRange(0, arrivals).Draw(t, "member")))
				require.NoError(t, update(func(r Room) (Room, error) { return r.Leave(id, 0), nil }))
				taken -= online[id]
				if delete(online, id); len(online) == 0 {
					started = false
					require.Empty(t, store.rooms)
				}
			},
			"": func(t *rapid.T) {
				for id, seats := range online {
					view, ok := store.rooms["code"].View(id)
					require.True(t, ok)
					require.Equal(t, taken, view.Taken)
					require.Equal(t, started, view.Start != nil)
					if view.Start == nil {
						continue
					}
					start := *view.Start
					require.NoError(t, start.Check(request(seats)))
					require.Len(t, start.Links, len(online)-1)
					start.Links, start.Alone, start.Over = nil, false, false
					if first, ok := told[id]; ok {
						require.Equal(t, first, start, "a start never changes")
					}
					told[id] = start
				}
			},
		})
	})
}
