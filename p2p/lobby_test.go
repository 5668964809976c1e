//go:build !js

package p2p

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

func TestPicksAndStageChangeBetweenMatchesAndSpectatorsFollow(t *testing.T) {
	for _, relayed := range []bool{false, true} {
		t.Run(fmt.Sprint("relayed ", relayed), func(t *testing.T) {
			spendEvening(t, func(e *evening) {
				e.config.Relayed = relayed
				ada := e.enter("Ada", func(c *Config) { c.Setup = []byte("dojo") })
				eve, bo := e.enter("Eve", watching), e.enter("Bo", func(c *Config) { c.Setup = []byte("not the owner's") })
				if relayed {
					ada.SetReady(true)
					bo.SetReady(true)
					e.pass(time.Second)
					require.Equal(e, PhaseLobby, ada.phase, "the relay is still missing")
					bo.SetReady(false)
					e.settle()
					e.addRelay()
				}
				for round, stage := range []string{"dojo", "beach", ""} {
					require.NoError(e, ada.SetSetup([]byte(stage)))
					require.NoError(e, bo.SetPayload([]byte{byte(round)}))
					assert.Equal(e, stage, string(ada.Setup()), "its own change shows at once")
					e.settle()
					assert.Equal(e, stage, string(eve.Setup()))
					assert.Equal(e, []byte{byte(round)}, eve.sees(bo).Payload)

					e.start(ada, bo)
					e.finish(ada, bo, eve)
					require.Len(e, eve.matches, round+1)
					own, players, err := ParseSetup(eve.last().match.Setup)
					require.NoError(e, err)
					assert.Equal(e, stage, string(own))
					assert.Equal(e, []Profile{{Name: "Ada"}, {Name: "Bo", Payload: []byte{byte(round)}}}, players)
				}
				seen := ada.sees(bo)
				assert.Equal(e, relayed, seen.Relayed)
				assert.InDelta(e, map[bool]int{false: 100, true: 200}[relayed], seen.RoundTrip.Milliseconds(), 25)
			})
		})
	}
}

func TestNobodyPlaysOnASetupThatItHasNotSeen(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.enter("Ada"), e.enter("Bo")
		assert.ErrorIs(e, bo.SetSetup(nil), ErrNotOwner)
		var tooLarge *tandem.LimitError
		assert.ErrorAs(e, ada.SetSetup(make([]byte, tandem.MaxSetup)), &tooLarge)
		assert.ErrorAs(e, ada.SetPayload(make([]byte, 257)), &tooLarge)

		bo.SetReady(true)
		require.NoError(e, ada.SetSetup(make([]byte, 40_000)))
		ada.SetReady(true)
		e.pass(time.Second)
		assert.False(e, bo.sees(bo).Ready)
		assert.True(e, bo.sees(ada).Ready)
		assert.Empty(e, ada.matches)
		e.start(bo)
		e.finish(ada, bo)
	})
}

func TestTheOwnerRemovesAMemberAndOwnershipPassesOn(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.config.Players, e.config.StartWith, e.frames = 3, 2, 600
		secret := func(c *Config) { c.Secret = []byte("a secret of sixteen bytes") }
		ada, bo, mal, eve := e.enter("Ada"), e.enter("Bo"), e.enter("Mal", secret), e.enter("Eve", watching)
		assert.ErrorIs(e, mal.Remove(mal.sees(ada).Peer), ErrNotOwner)
		assert.ErrorContains(e, ada.Remove(99), "no other player")
		require.NoError(e, ada.Remove(ada.sees(mal).Peer))
		e.reach(PhaseClosed, mal)
		assert.ErrorIs(e, mal.Err(), ErrRemoved)
		again := e.open("Mal", secret)
		e.reach(PhaseClosed, again)
		assert.ErrorIs(e, again.Err(), ErrRemoved)

		e.start(ada, bo)
		assert.ErrorContains(e, ada.Remove(ada.sees(bo).Peer), "during a match")
		watcher := ada.sees(eve).Peer
		require.NoError(e, ada.Remove(watcher))
		e.reach(PhaseClosed, eve)
		e.settle()
		assert.Nil(e, bo.conn.link(watcher))
		e.finish(ada, bo)

		require.NoError(e, ada.Close())
		assert.ErrorIs(e, ada.Err(), net.ErrClosed)
		e.settle()
		assert.True(e, bo.sees(bo).Owner)
		assert.NoError(e, bo.SetSetup([]byte("beach")))
	})
}

func TestMessagesBeforeDuringAndBetweenMatches(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada := e.open("Ada")
		assert.ErrorIs(e, ada.Say("too early"), ErrNoLobby)
		e.reach(PhaseLobby, ada)
		require.NoError(e, ada.Say("anyone there?"))
		e.settle()
		bo, eve := e.enter("Bo"), e.enter("Eve", watching)
		assert.ErrorContains(e, ada.Say(" \r\n"), "empty")
		assert.ErrorContains(e, ada.Say("\x1b[2J"), "unprintable character U+001B")
		assert.ErrorContains(e, ada.Say(strings.Repeat("é", 281)), "limit of 280")
		assert.ErrorContains(e, ada.Tell(99, "hi"), "not in the room")

		require.NoError(e, bo.Say(" <b>hi\r\nall "))
		e.start(ada, bo)
		require.NoError(e, ada.last().Pause())
		e.until("the pause", bo.last().Paused)
		require.NoError(e, eve.Tell(eve.sees(ada).Peer, "block low"))
		e.settle()
		require.NoError(e, ada.last().Resume())
		e.finish(ada, bo, eve)
		require.NoError(e, ada.Say("well played"))
		e.settle()

		assert.Equal(e, []string{"Ada: anyone there?", "Bo: <b>hi all", "Eve: block low", "Ada: well played"}, ada.heard)
		assert.Equal(e, ada.heard[1:], eve.heard)
		assert.Equal(e, []string{"Bo: <b>hi all", "Ada: well played"}, bo.heard)
		assert.NotContains(e, ada.last().record.String(), "block low")
	})
}

func TestAFloodOfMessagesIsRefusedAndNoneThatWasAcceptedIsLost(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.enter("Ada"), e.enter("Bo")
		var accepted []string
		for i := range 600 {
			if loser := map[int]*guest{200: ada, 400: bo}[i]; loser != nil {
				loser.cut(time.Second)
			}
			require.NoError(e, ada.SetPayload([]byte{byte(i / 30)}))
			if err := ada.Say(fmt.Sprint(i)); !errors.Is(err, tandem.ErrBusy) {
				require.NoError(e, err)
				accepted = append(accepted, fmt.Sprint("Ada: ", i))
			}
			e.tick()
		}
		ada.SetReady(true)
		e.pass(time.Second / 2)
		assert.True(e, bo.sees(ada).Ready, "it need not wait for the messages")
		e.pass(12 * time.Second)
		assert.InDelta(e, 40, len(accepted), 8)
		assert.Equal(e, accepted, bo.heard)
		assert.Equal(e, accepted, ada.heard)
		assert.Equal(e, ada.sees(ada).Payload, bo.sees(ada).Payload)
	})
}

func TestARematchIsOfferedWithdrawnAndDeclined(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.enter("Ada"), e.enter("Bo")
		e.start(ada, bo)
		e.finish(ada, bo)

		ada.SetReady(true)
		e.settle()
		assert.True(e, bo.sees(ada).Ready)
		bo.Decline()
		e.settle()
		assert.True(e, ada.sees(bo).Declined)

		ada.cut(time.Second) // so that the server learns of the withdrawal only after the other's yes
		ada.SetReady(false)
		bo.SetReady(true)
		e.settle()
		assert.True(e, bo.sees(ada).Away)
		e.pass(5 * time.Second)
		assert.False(e, bo.sees(ada).Ready || ada.sees(bo).Declined)
		require.Len(e, bo.matches, 1)

		require.NoError(e, ada.Close())
		e.pass(time.Second)
		require.Len(e, bo.matches, 1, "no match starts against nobody")
		cy := e.enter("Cy")
		e.start(cy)
		e.finish(bo, cy)
	})
}

func TestThoseWhoAreEnoughPlayWithoutOneWhoDeclinesAndItMayComeInLater(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.config.Players, e.config.StartWith, e.frames = 3, 2, 400
		ada, bo, cy := e.enter("Ada"), e.enter("Bo"), e.enter("Cy")
		assert.EqualValues(e, 2, ada.sees(cy).Seat)
		ada.Decline()
		e.settle()
		assert.EqualValues(e, 1, ada.sees(cy).Seat)
		e.start(bo, cy)
		assert.Equal(e, PhaseLobby, ada.phase)
		assert.True(e, ada.sees(cy).InMatch && !cy.sees(ada).InMatch)
		e.start(ada)
		eve := e.open("Eve", watching)
		e.until("a seat", func() bool { return len(eve.matches) > 0 && eve.last().Seats()[2] != tandem.NoPeer })
		for _, g := range []*guest{ada, bo, eve} {
			e.until("a seat", func() bool { return g.last().Seats()[2] != tandem.NoPeer })
			var names []string
			for _, peer := range g.last().Seats() {
				member, _ := g.last().conn.Member(peer)
				names = append(names, member.Name)
			}
			assert.Equal(e, []string{"Bo", "Cy", "Ada"}, names, g.name)
		}
		e.finish(ada, bo, cy, eve)
	})
}

func TestAPlayerThatMovesToAnotherLobbyTakesItsMatchAlong(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.frames = 400
		secret := func(c *Config) { c.Secret = []byte("a secret of sixteen bytes") }
		ada, bo := e.enter("Ada", secret), e.enter("Bo")
		e.start(ada, bo)
		moved := e.open("Ada", secret)
		e.reach(PhaseClosed, ada)
		assert.ErrorIs(e, ada.Err(), ErrReplaced)
		e.finish(moved, bo)
		assert.Equal(e, []tandem.Player{0}, moved.last().Players())
		assert.True(e, moved.sees(ada).Owner)
	})
}

func TestAPlayerThatWasDroppedRejoins(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.config.Players, e.frames = 3, 900
		ada, bo, cy := e.enter("Ada"), e.enter("Bo"), e.enter("Cy")
		e.start(ada, bo, cy)
		e.guests = e.guests[:2] // its game hangs
		e.pass(6 * time.Second)
		e.guests = append(e.guests, cy)
		e.reach(PhaseResults, cy)
		require.ErrorIs(e, cy.Err(), tandem.ErrDropped)
		require.NoError(e, cy.Rejoin())
		e.reach(PhasePlay, cy)
		e.finish(ada, bo, cy)
		assert.Equal(e, []tandem.Player{2}, cy.last().Players())
		assert.ErrorIs(e, cy.Rejoin(), tandem.ErrMatchOver)
	})
}

func TestALobbyOutlastsItsServerOnlyInAMatch(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.frames = 900
		ada, bo := e.enter("Ada"), e.enter("Bo")
		e.start(ada, bo)
		ada.cut(time.Hour)
		bo.cut(time.Hour)
		e.settle()
		assert.True(e, ada.Progress().Reconnecting)
		e.finish(ada, bo)
		e.reach(PhaseClosed, ada, bo)
		assert.ErrorIs(e, ada.Err(), ErrServerLost)
	})
}

func TestThoseWhoExpectALobbyAndThoseWhoDoNotAreKeptApart(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.enter("Ada")
		assert.ErrorContains(e, begin(e.T, e.host(nil).config).fails(StageEnter, ErrWrongLobby), "has a live lobby")

		e.config.Room, e.config.Roster = "plain", true
		begin(e.T, e.host(nil).config).reach(StageWait)
		bo := e.open("Bo")
		e.reach(PhaseClosed, bo)
		assert.ErrorContains(e, bo.Err(), "has no live lobby")
		assert.ErrorIs(e, bo.Err(), ErrWrongSettings)
	})
}

func TestAMatchThatCannotBeStartedLeadsBackToTheLobby(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.enter("Ada"), e.enter("Bo")
		working, broken := bo.start, errors.New("no such stage")
		bo.start = func(*Conn) (Session, error) { return nil, broken }
		ada.SetReady(true)
		bo.SetReady(true)
		e.reach(PhaseResults, ada, bo)
		assert.ErrorIs(e, bo.Err(), broken)
		assert.Error(e, ada.Err())
		bo.start = working
		e.start(ada, bo)
		e.finish(ada, bo)
	})
}

func TestTheExampleNeedsUnderFortyLinesOfNetworkCode(t *testing.T) {
	source, err := os.ReadFile("example_lobby_test.go")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(source), "func ExampleLobby() {\n")
	example, _, found := strings.Cut(example, "\n\n\tfor _, line := range playEvening")
	require.True(t, found)
	assert.Less(t, strings.Count(example, "\n")+1, 40)
	assert.NotContains(t, example, "go ")
}
