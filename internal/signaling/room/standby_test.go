package room

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

var silence = rendezvous.Report{Silent: true}

func standbyJoin(key string) rendezvous.Join {
	return rendezvous.Join{Role: rendezvous.Relay, Standby: true, Key: key}
}

func oneOfEight(key string, startWith int) rendezvous.Join {
	return rendezvous.Join{Terms: rendezvous.Terms{Game: "g", Rate: 60, Players: 8, StartWith: startWith, Relayed: true}, Seats: 1, Key: key}
}

// relayed returns a started room. Its players are "0", "1" and so on, and the first relay serves them.
func relayed(t *testing.T, players int, relays ...string) (r Room) {
	for _, name := range relays {
		r.admit(t, MemberID(name), standbyJoin(name))
	}
	for i := range players {
		r.admit(t, MemberID(fmt.Sprint(i)), oneOfEight(fmt.Sprint(i), players))
	}
	require.True(t, r.Started())
	return r
}

func (r Room) serving() MemberID {
	if i := r.peerIndex(*r.Relay); i >= 0 {
		return r.Members[i].ID
	}
	return ""
}

func TestAStandbyHasNoLinkUntilItTakesTheRelaysID(t *testing.T) {
	r := relayed(t, 2, "first", "second")
	r.admit(t, "watcher", rendezvous.Join{Role: rendezvous.Spectator, Terms: rendezvous.Terms{Game: "g"}})
	first, _ := r.View("first")
	waiting, _ := r.View("second")
	assert.Nil(t, waiting.Start)
	assert.Equal(t, &rendezvous.Standby{Started: true}, waiting.Standby)
	_, _, err := r.Route("second", rendezvous.Signal{Peer: 1})
	assert.ErrorContains(t, err, "no link to peer 1")

	r = r.Leave("first", 0)
	second, _ := r.View("second")
	assert.Nil(t, second.Standby)
	assert.Equal(t, first.Start.You, second.Start.You)
	assert.Equal(t, first.Start.Match(r.Terms), second.Start.Match(r.Terms))
	for _, id := range []MemberID{"0", "1", "watcher"} {
		view, _ := r.View(id)
		assert.Equal(t, []rendezvous.Contact{{Peer: first.Start.You, Role: rendezvous.Relay, Visit: 1}}, view.Start.Links)
	}
}

func TestWhoseWordReplacesARelay(t *testing.T) {
	for name, c := range map[string]struct {
		players int
		away    []MemberID
		silent  []MemberID
		want    MemberID
	}{
		"nobody's, though its socket is lost": {2, []MemberID{"first"}, nil, "first"},
		"one of two":                          {2, nil, []MemberID{"0"}, "first"},
		"both":                                {2, nil, []MemberID{"0", "1"}, "second"},
		"two of three":                        {3, nil, []MemberID{"0", "2"}, "second"},
		"one of two, and the server's":        {2, []MemberID{"first", "1"}, []MemberID{"0"}, "second"},
		"one of three, and the server's":      {3, []MemberID{"first"}, []MemberID{"0"}, "first"},
		"the only one with a socket":          {3, []MemberID{"1", "2"}, []MemberID{"0"}, "first"},
		"strangers'":                          {1, nil, []MemberID{"second", "watcher", "late", "later"}, "first"},
		"everyone's, with the standby away":   {1, []MemberID{"second"}, []MemberID{"0"}, "first"},
	} {
		r := relayed(t, c.players, "first", "second")
		r.admit(t, "watcher", rendezvous.Join{Role: rendezvous.Spectator, Terms: rendezvous.Terms{Game: "g"}})
		r.admit(t, "late", oneOfEight("late", c.players))
		r.admit(t, "later", oneOfEight("later", c.players))
		for _, id := range c.away {
			r = r.Lose(id, noon)
		}
		for _, id := range c.silent {
			r = r.Report(id, silence)
		}
		assert.Equal(t, c.want, r.serving(), name)
	}
}

func TestAReportHoldsUntilItIsTakenBack(t *testing.T) {
	missed := relayed(t, 1, "first").Report("0", silence)
	resumed := missed.Lose("0", noon)
	resumed.admit(t, "0 again", oneOfEight("0", 1))
	for want, rooms := range map[MemberID][]Room{"second": {missed}, "first": {missed.Report("0", rendezvous.Report{}), resumed}} {
		for _, r := range rooms {
			r.admit(t, "second", standbyJoin("second"))
			r.admit(t, "third", standbyJoin("third"))
			assert.Equal(t, want, r.serving())
		}
	}
}

func TestADeposedRelayHasNoWayBack(t *testing.T) {
	r := relayed(t, 1, "first", "second", "third").Report("0", silence)
	assert.Equal(t, MemberID("second"), r.Report("0", silence).serving(), "that was said of the first")
	back := standbyJoin("first")
	back.Resume = true
	_, err := r.Join("first again", back, 0)
	assert.Equal(t, rendezvous.Refuse(rendezvous.Replaced, "a standby has taken this relay's place"), err)
}

func TestARelayWithoutASocketServesOnUntilTheRematch(t *testing.T) {
	r := relayed(t, 1, "first", "second").Lose("first", noon).Expire(noon.Add(Grace), 0)
	assert.Equal(t, MemberID("first"), r.serving())
	r, err := r.Rematch("0", 0, 7)
	require.NoError(t, err)
	view, _ := r.View("second")
	assert.Equal(t, []any{1, uint64(7), false}, []any{view.Start.Round, view.Start.Seed, view.Start.Late})
}

func TestAPlayersExpiryCanDecideATakeover(t *testing.T) {
	r := relayed(t, 3, "first", "second").Lose("0", noon).Lose("first", noon).Report("1", silence)
	assert.Equal(t, MemberID("first"), r.serving())
	assert.Equal(t, MemberID("second"), r.Expire(noon.Add(Grace), 0).serving())
}

func TestStandbysAreBounded(t *testing.T) {
	var waiting Room
	for _, name := range []string{"a", "b", "c", "d"} {
		waiting.admit(t, MemberID(name), standbyJoin(name))
	}
	for _, r := range []Room{waiting, relayed(t, 1, "a", "b", "c", "d")} {
		_, err := r.Join("e", standbyJoin("e"), 0)
		assert.Equal(t, rendezvous.Refuse(rendezvous.Full, "the room has a relay and its limit of 3 standbys"), err)
		r = r.Lose("d", noon)
		r.admit(t, "e", standbyJoin("e"))
		_, err = r.Join("d again", standbyJoin("d"), 0)
		assert.ErrorContains(t, err, "limit of 3 standbys")
	}
}

func TestAReleasedRelayNeitherIsNorHasAStandby(t *testing.T) {
	released := rendezvous.Join{Role: rendezvous.Relay}
	for _, order := range [][2]rendezvous.Join{{released, released}, {released, standbyJoin("new")}, {standbyJoin("new"), released}} {
		var r Room
		r.admit(t, "first", order[0])
		_, err := r.Join("second", order[1], 0)
		assert.Equal(t, rendezvous.Refuse(rendezvous.Full, "the room has a relay already"), err)
	}
}

func TestAStandbyForAnotherGameMakesWayForThePlayers(t *testing.T) {
	bound := standbyJoin("bound")
	bound.OnlyGame = "h"
	var r Room
	r.admit(t, "first", standbyJoin("first"))
	r.admit(t, "bound", bound)
	r.admit(t, "0", oneOfEight("0", 1))
	assert.False(t, r.Connected("bound"))
	assert.Equal(t, rendezvous.BadToken, r.WhyGone(bound).Reason)
}

func TestOneRelayAtATimeWhateverHappens(t *testing.T) {
	start := relayed(t, 3, "r0")
	rapid.Check(t, func(t *rapid.T) {
		r, arrivals, holders := start, 0, map[int]string{}
		change := func(how func(m Member) Room) func(*rapid.T) {
			return func(t *rapid.T) {
				before := r
				saved, _ := json.Marshal(before)
				if next := how(rapid.SampledFrom(r.Members).Draw(t, "member")); next.Exists() && !next.deserted() {
					r = next
				}
				after, _ := json.Marshal(before)
				require.Equal(t, saved, after, "the old value is untouched")
			}
		}
		join := func(key string) Room {
			arrivals++
			next, _ := r.Join(MemberID(fmt.Sprint("c", arrivals)), standbyJoin(key), 0)
			return next
		}
		t.Repeat(map[string]func(*rapid.T){
			"join":    change(func(Member) Room { return join(fmt.Sprint("r", arrivals+1)) }),
			"resume":  change(func(m Member) Room { return join(fmt.Sprint("r", int(m.Peer)%(arrivals+1))) }),
			"leave":   change(func(m Member) Room { return r.Leave(m.ID, 0) }),
			"lose":    change(func(m Member) Room { return r.Lose(m.ID, noon) }),
			"expire":  change(func(Member) Room { return r.Expire(noon.Add(Grace), 0) }),
			"report":  change(func(m Member) Room { return r.Report(m.ID, rendezvous.Report{Visit: r.Takeovers, Silent: true}) }),
			"rematch": change(func(m Member) Room { next, _ := r.Rematch(m.ID, r.Round, 0); return next }),
			"": func(t *rapid.T) {
				require.Equal(t, start.Relay, r.Relay)
				require.LessOrEqual(t, r.count(rendezvous.Relay), 1+maxStandbys)
				require.LessOrEqual(t, len(r.DeposedKeys), maxDeposed)
				for _, m := range r.Members {
					if m.relays() && m.Peer != tandem.NoPeer {
						if holders[m.Visit] == "" {
							holders[m.Visit] = string(m.KeyHash)
						}
						require.Equal(t, []any{*r.Relay, r.Takeovers, holders[m.Visit]}, []any{m.Peer, m.Visit, string(m.KeyHash)})
					}
					require.False(t, m.standby() && m.Online && r.serving() == "", "a standby waits for a place that is free")
				}
			},
		})
	})
}

func TestInADropInRoomNoOnePlayerDecides(t *testing.T) {
	r := relayed(t, 1, "first", "second")
	for i := 1; i < 8; i++ {
		r.admit(t, MemberID(fmt.Sprint(i)), oneOfEight(fmt.Sprint(i), 1))
	}
	assert.Equal(t, MemberID("first"), r.Report("0", silence).serving(), "the first player alone")

	r = r.Lose("0", time.Now()).Lose("first", time.Now())
	for i := 1; i < 8; i++ {
		r = r.Report(MemberID(fmt.Sprint(i)), silence)
	}
	assert.Equal(t, MemberID("second"), r.serving(), "the first player died with the relay")
}
