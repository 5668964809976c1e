//go:build !js

package p2p

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

// Ada's game does not poll during the outage, as in a hidden tab. The moment of the reconnection is
// random, hence the offsets.
func TestMessagesOutlastAReconnection(t *testing.T) {
	for offset := time.Duration(0); offset < 500*time.Millisecond; offset += 25 * time.Millisecond {
		t.Run(offset.String(), func(t *testing.T) {
			spendEvening(t, func(e *evening) {
				ada, bo := e.enter("Ada"), e.enter("Bo")
				time.Sleep(offset)
				ada.cut(time.Second)
				var accepted []string
				for i := range 15 {
					require.NoError(e, ada.Say(fmt.Sprint(i)))
					accepted = append(accepted, fmt.Sprint("Ada: ", i))
				}
				e.guests = e.guests[1:]
				e.pass(15 * time.Second)
				assert.Equal(e, accepted, bo.heard)
			})
		})
	}
}

func TestALobbyKeepsItsOwnerWhoIsAwayWhenAFriendComes(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada := e.enter("Ada")
		ada.cut(4 * time.Second)
		bo := e.open("Bo")
		e.pass(12 * time.Second)
		require.NoError(e, ada.Err())
		assert.True(e, bo.sees(ada).Owner)
	})
}

func TestAPlayerComesBackToALobbyWithAFriendOnItsCouch(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.config.Players = 3
		secret := func(c *Config) { c.Secret = []byte("a secret of sixteen bytes") }
		ada, bo := e.enter("Ada"), e.enter("Bo", secret)
		require.NoError(e, bo.Close())
		e.settle()
		bo = e.enter("Bo", secret, func(c *Config) { c.LocalPlayers = 2 })
		assert.Equal(e, 2, ada.sees(bo).Seats)
		e.start(ada, bo)
	})
}

func TestNoMatchBeginsAgainstOneWhoHasLeft(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.enter("Ada"), e.enter("Bo")
		bo.SetReady(true)
		e.settle()
		e.guests = e.guests[:1] // Bo's tab is hidden
		ada.SetReady(true)
		e.reach(PhaseResults, ada)
		require.NoError(e, ada.Close())
		e.settle()
		e.guests = append(e.guests, bo)
		e.pass(time.Second)
		assert.Empty(e, bo.matches)
		assert.ErrorIs(e, bo.Err(), ErrNoOpponent)
	})
}

func TestALastWordBeforeClosingArrives(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.enter("Ada"), e.enter("Bo")
		require.NoError(e, ada.Say("bye"))
		require.NoError(e, ada.Close())
		e.pass(time.Second)
		assert.Equal(e, []string{"Ada: bye"}, bo.heard)
	})
}

func TestARemovedPlayerStaysOutWhenTheOwnerIsBrieflyAway(t *testing.T) {
	spendEvening(t, func(e *evening) {
		secret := func(c *Config) { c.Secret = []byte("a secret of sixteen bytes") }
		ada, mal := e.enter("Ada"), e.enter("Mal", secret)
		require.NoError(e, ada.Remove(ada.sees(mal).Peer))
		e.reach(PhaseClosed, mal)
		ada.cut(4 * time.Second)
		mal = e.open("Mal", secret)
		e.pass(12 * time.Second)
		assert.ErrorIs(e, mal.Err(), ErrRemoved, "owner: %v", mal.sees(mal).Owner)
		assert.NoError(e, ada.Err())
	})
}

func TestALobbyOutlastsARestartOfItsOnlyPlayer(t *testing.T) {
	spendEvening(t, func(e *evening) {
		secret := func(c *Config) { c.Secret = []byte("a secret of sixteen bytes") }
		ada, eve := e.enter("Ada", secret), e.enter("Eve", watching)
		require.NoError(e, ada.SetSetup([]byte("beach")))
		e.settle()
		ada.cut(time.Hour)
		ada = e.enter("Ada", secret)
		assert.Equal(e, "beach", string(ada.Setup()))
		assert.True(e, eve.sees(ada).Owner)
	})
}

func TestAPlayerWhoComesBackToALobbyAfterTheEndIsToldSo(t *testing.T) {
	for name, opponentStays := range map[string]bool{"the opponent is there": true, "it has left": false} {
		t.Run(name, func(t *testing.T) {
			spendEvening(t, func(e *evening) {
				secret := func(c *Config) { c.Secret = []byte("a secret of sixteen bytes") }
				ada, bo := e.enter("Ada"), e.enter("Bo", secret)
				e.start(ada, bo)
				require.NoError(e, bo.Rejoin(), "it is in the match already")
				bo.die()
				e.guests = e.guests[:1]
				e.reach(PhaseResults, ada)
				e.settle()
				if !opponentStays {
					require.NoError(e, ada.Close())
					e.pass(time.Minute)
					bo = e.open("Bo", secret)
					e.reach(PhaseClosed, bo)
					require.ErrorIs(e, bo.Err(), tandem.ErrMatchOver)
					assert.NoError(e, e.enter("Bo", secret).Err())
					return
				}
				bo = e.enter("Bo", secret)
				require.ErrorIs(e, bo.Err(), tandem.ErrMatchOver)
				e.start(ada, bo)
				assert.NoError(e, bo.Err())
			})
		})
	}
}

func TestALobbyDoesNotReopenAQuickMatchsRoom(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada := e.open("Ada", func(c *Config) { c.Room = " Quick:abc" })
		e.reach(PhaseClosed, ada)
		assert.ErrorIs(e, ada.Err(), ErrUnknownRoom)
	})
}

func TestAFullLobbySaysThatItKeepsASeat(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.enter("Ada"), e.enter("Bo")
		bo.cut(time.Hour)
		e.until("its absence", func() bool { return ada.sees(bo).Away })
		cy := e.open("Cy")
		e.reach(PhaseClosed, cy)
		assert.ErrorIs(e, cy.Err(), ErrRoomFull)
		assert.ErrorContains(e, cy.Err(), "lost player's seat for up to 15s")
	})
}
