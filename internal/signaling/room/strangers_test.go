package room

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// sent is the request of one whom a queue has given a place in a room of four, which two can start.
func sent(name string, place rendezvous.Place, blocked ...string) rendezvous.Join {
	request := keyed(name)
	request.Knows, request.Profile.ID, request.Terms.Players, request.Terms.StartWith = rendezvous.Revision, name, 4, 2
	request.Quick, request.Place, request.Existing = &rendezvous.Quick{Blocked: blocked}, &place, place.Gather == 0
	return request
}

func TestOnlyATrustedRelayEntersARoomThatAQueueMade(t *testing.T) {
	const code = rendezvous.QuickPrefix + "abc"
	stranger := sent("a", rendezvous.Place{Room: code, Gather: 2})
	stranger.Terms.Relayed = true
	var gathering, served, byCode Room
	gathering.admit(t, "a", stranger)
	served.admit(t, "a", stranger)
	served.admit(t, "relay", rendezvous.Join{Room: code, Role: rendezvous.Relay, Standby: true, Trusted: true})
	byCode.admit(t, "a", player("a", true))

	for name, c := range map[string]struct {
		room Room
		code string
		want rendezvous.Reason
	}{
		"as its relay":       {gathering, code, rendezvous.BadToken},
		"as a standby":       {served, code, rendezvous.BadToken},
		"before its players": {Room{}, code, rendezvous.BadToken},
		"a room by code":     {byCode, "abc", ""},
	} {
		relay := rendezvous.Join{Room: c.code, Role: rendezvous.Relay, Standby: true}
		assert.Equal(t, c.want, reasonFor(c.room, relay), name)
		relay.Trusted = true
		assert.Empty(t, reasonFor(c.room, relay), name)
	}
}

func TestAQueuesRoomGathersAllWhoWereSentAndKeepsTheirSeats(t *testing.T) {
	var r Room
	for i, name := range []string{"a", "b", "c"} {
		assert.False(t, r.Started())
		r.admit(t, MemberID(name), sent(name, rendezvous.Place{Gather: 3, Seat: new(3 - i)}))
	}
	assert.Equal(t, []tandem.PeerID{tandem.NoPeer, 2, 1, 0}, r.Seats)
	assert.Equal(t, []int{1, 0, 0}, []int{r.Vacancy("a"), r.Vacancy("b"), r.Vacancy("c")})
	assert.Equal(t, 1, r.Leave("a", 0).Vacancy("b"), "a leaver's seat is not offered")
}

func TestATagIsTheSameAsPeopleSaveIt(t *testing.T) {
	assert.Equal(t, MarkOf("~0a1b"), MarkOf(" ~0A1B\r"))
	assert.NotEqual(t, MarkOf("ada"), MarkOf("Ada"), "subjects can differ in case alone")
}

func TestARunningRoomHoldsALatecomerToTheBlockLists(t *testing.T) {
	var r Room
	r.admit(t, "a", sent("a", rendezvous.Place{Gather: 2}, "bore", "pest"))
	r.admit(t, "b", sent("b", rendezvous.Place{Gather: 2}))
	pest := sent("pest", rendezvous.Place{})
	assert.Empty(t, reasonFor(r, sent("c", rendezvous.Place{}, "d")))
	assert.Equal(t, rendezvous.Full, reasonFor(r, sent("c", rendezvous.Place{}, "b")))
	assert.Equal(t, rendezvous.Full, reasonFor(r, pest))
	assert.Empty(t, reasonFor(r.Leave("a", 0), pest))

	r = r.Lose("a", noon).Expire(noon.Add(Grace), 0)
	back := sent("a", rendezvous.Place{}, "pest")
	back.Resume, back.Place = true, nil
	r.admit(t, "a again", back)
	assert.Equal(t, rendezvous.Full, reasonFor(r, pest), "also after a long outage")
}
