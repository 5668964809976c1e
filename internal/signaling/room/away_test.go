package room

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/testkit/bubble"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func keyed(name string) rendezvous.Join {
	request := player(name, false)
	request.Key, request.Profile.Name = name, name
	return request
}

func resuming(name string) rendezvous.Join {
	request := keyed(name)
	request.Resume = true
	return request
}

func underWay(t *testing.T) (r Room) {
	r.admit(t, "a", keyed("a"))
	r.admit(t, "b", keyed("b"))
	return r
}

func (r *Room) ready(t *testing.T, id MemberID) {
	next, err := r.Rematch(id, r.Round, 2)
	require.NoError(t, err)
	*r = next
}

func TestARoomOutlivesAllItsSocketsForTheGrace(t *testing.T) {
	lost := underWay(t).Lose("a", noon).Lose("b", noon)
	assert.False(t, lost.Expire(noon.Add(Grace), 0).Exists())

	r := lost.Expire(noon.Add(Grace-1), 0)
	r.admit(t, "a again", resuming("a"))
	view, _ := r.View("a again")
	assert.Equal(t, []rendezvous.Contact{{Peer: 1, Away: true}}, view.Start.Links)
	assert.False(t, view.Start.Late)
}

func TestARematchWaitsForAPlayerWhoIsAway(t *testing.T) {
	for _, wasReady := range []bool{false, true} {
		r := underWay(t)
		if wasReady {
			r.ready(t, "b")
		}
		r = r.Lose("b", noon)
		r.ready(t, "a")
		require.Zero(t, r.Round)
		assert.Equal(t, []tandem.PeerID{0, tandem.NoPeer}, r.Expire(noon.Add(Grace), 0).Seats, "but not for ever")

		if r.admit(t, "b again", resuming("b")); !wasReady {
			r.ready(t, "b again")
		}
		assert.Equal(t, 1, r.Round)
		assert.Equal(t, []tandem.PeerID{0, 1}, r.Seats)
	}
}

func TestAWaitingRoomKeepsThePlaceOfOneWhoIsAwayButStartsWithoutIt(t *testing.T) {
	var r Room
	r.admit(t, "a", keyed("a"))
	r = r.Lose("a", noon)
	friend := keyed("b")
	friend.Existing = true
	r.admit(t, "b", friend)
	require.False(t, r.Started())

	back := r
	back.admit(t, "a again", keyed("a"))
	assert.Equal(t, []rendezvous.Profile{{Name: "a"}, {Name: "b"}}, back.Roster)

	r.admit(t, "c", keyed("c"))
	assert.Equal(t, []rendezvous.Profile{{Name: "b"}, {Name: "c"}}, r.Roster)
	_, err := r.Join("a again", keyed("a"), 0)
	assert.ErrorContains(t, err, "full")
}

func TestOneWhoIsAwayDoesNotComeBackUnderOtherTerms(t *testing.T) {
	var r Room
	r.admit(t, "a", keyed("a"))
	r = r.Lose("a", noon)
	other := keyed("b")
	other.Terms.Rate = 30
	assert.True(t, r.WouldEvict(other))
	assert.False(t, r.WouldEvict(keyed("b")))
	r.admit(t, "b", other)
	_, err := r.Join("a again", keyed("a"), 0)
	assert.ErrorContains(t, err, "rate is 30")
}

func TestWhoWouldEvictADesertedRoom(t *testing.T) {
	r := underWay(t).Lose("a", noon)
	assert.False(t, r.WouldEvict(keyed("c")), "a player is online")
	assert.False(t, r.Leave("b", 0).WouldEvict(player("a", false)), "the only one that is away has restarted")
	r = r.Lose("b", noon)
	assert.False(t, r.WouldEvict(resuming("a")))
	assert.True(t, r.WouldEvict(player("a", false)))
	assert.True(t, r.WouldEvict(keyed("c")))
	r.admit(t, "c", keyed("c"))
	assert.False(t, r.Started(), "it has begun anew")
}

func TestThoseWhoAreAwayAreBounded(t *testing.T) {
	for _, r := range []Room{{}, underWay(t)} {
		for i := range 1000 {
			id := MemberID(fmt.Sprint(i))
			r.admit(t, id, rendezvous.Join{Role: rendezvous.Spectator})
			r = r.Lose(id, noon)
		}
		assert.LessOrEqual(t, len(r.Members), maxAway+2)
	}
}

func TestAJoinThatIsStoredTwiceCountsOnce(t *testing.T) {
	var r Room
	for range 2 {
		r.admit(t, "a", rendezvous.Join{Terms: keyed("a").Terms, Seats: 1})
	}
	assert.Len(t, r.Members, 1)
}

func TestTheMemoryStoreEndsAGrace(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		store := NewMemory()
		require.NoError(t, store.Update(t.Context(), "code", func(Room) (Room, error) {
			return underWay(t).Lose("a", time.Now()).Lose("b", time.Now().Add(time.Second)), nil
		}))
		time.Sleep(Grace + time.Second)
		synctest.Wait()
		assert.Empty(t, store.rooms)
		assert.Empty(t, store.expiries)
	})
}
