//go:build !js

package p2p

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

func rated(rating int32) func(*Config) {
	return func(c *Config) { c.Room, c.Quick = "", &Quick{Rating: rating} }
}

func TestWhoeverIsDeclinedKeepsItsWaitAndMeetsAnother(t *testing.T) {
	spendEvening(t, func(e *evening) {
		began, mal, far := time.Now(), e.open("Mal", rated(0)), e.open("Far", rated(550))
		e.pass(12 * time.Second) // they accept each other after 18 s
		ada := e.open("Ada", rated(0), func(c *Config) { c.HideAddress = true })
		e.reach(PhaseLobby, ada, mal)
		for _, seen := range []Member{ada.sees(mal), mal.sees(ada)} {
			assert.InDelta(e, 100, seen.RoundTrip.Milliseconds(), 15)
			assert.True(e, seen.Relayed)
			assert.False(e, seen.Owner)
		}
		mal.SetReady(true)
		ada.Decline()
		e.reach(PhaseSearch, ada, mal)

		e.until("a count", func() bool { return far.Progress().Waiting == 3 })
		e.reach(PhaseLobby, far, mal)
		assert.Less(e, time.Since(began), 21*time.Second)
		assert.False(e, far.sees(mal).Relayed || far.sees(mal).Ready)
		assert.Equal(e, PhaseSearch, ada.phase)
		e.start(far, mal)
		e.finish(far, mal)

		require.NoError(e, ada.Close())
		far.Decline()
		e.settle()
		mal.SetReady(true)
		e.settle()
		assert.ErrorIs(e, mal.Err(), ErrNoOpponent)
		mal.Decline()
		e.reach(PhaseSearch, mal)
	})
}

func TestABlockListHoldsInBothDirections(t *testing.T) {
	spendEvening(t, func(e *evening) {
		secret := func(c *Config) { c.Secret = []byte("a secret of sixteen bytes") }
		ada, mal := e.open("Ada", quickly), e.open("Mal", quickly, secret)
		e.reach(PhaseLobby, ada, mal)
		tag := ada.sees(mal).Tag
		_, _ = ada.Close(), mal.Close()

		ada = e.open("Ada", quickly, func(c *Config) { c.Block = []string{"", " " + tag + "\r"} })
		mal = e.open("Mal", quickly, secret)
		e.pass(40 * time.Second)
		require.Equal(e, PhaseSearch, mal.phase)
		require.NoError(e, mal.Close())
		e.reach(PhaseLobby, ada, e.open("Bo", quickly))
	})
}

func TestAPingLimitDeclinesByItself(t *testing.T) {
	searching(t, 2, func(n *internet) {
		strict, other := n.host(cone), n.host(cone)
		strict.config.Quick = &Quick{MaxPing: 80 * time.Millisecond}
		a, b := begin(n.T, strict.config), begin(n.T, other.config)
		time.Sleep(10 * time.Second)
		require.False(n, a.ended() || b.ended())
		n.set(weather{delay: 30 * time.Millisecond})
		time.Sleep(15 * time.Second)
		require.False(n, a.ended() || b.ended(), "they are kept apart for a while")
		requireOneMatch(n.T, a, b)
	})
}

func TestASearchSaysHowManyAreWaiting(t *testing.T) {
	searching(t, 4, func(n *internet) {
		begin(n.T, n.host(nil).config).reach(StageWait)
		ctx, cancel := context.WithTimeout(n.Context(), 2*time.Second)
		defer cancel()
		_, err := Join(ctx, n.host(nil).config)
		assert.ErrorContains(n, err, "2 waiting for a match of 4")
	})
}

func TestAPartyIsKeptOnOneTeamOfItsRegion(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.config.Players = 4
		search := func(party string, regions ...string) func(*Config) {
			return func(c *Config) {
				c.Room, c.Regions, c.Quick = "", regions, &Quick{Teams: 2}
				if party != "" {
					c.Quick.Party, c.Quick.PartySeats = party, 2
				}
			}
		}
		ada := e.open("Ada", search("K7QF-2MXD", "EU", "us"))
		far, cy, di := e.open("Far", search("", "asia")), e.open("Cy", search("", " eu ")), e.open("Di", search(""))
		e.pass(3 * time.Second)
		assert.Equal(e, [2]int{4, 1}, [2]int{ada.Progress().Waiting, ada.Progress().Party})
		bo := e.open("Bo", search("k7qf 2mxd"))
		e.reach(PhaseLobby, ada, bo, cy, di)
		assert.Equal(e, PhaseSearch, far.phase)
		for range 2 {
			e.start(ada, bo, cy, di)
			assert.Equal(e, ada.last().Players()[0]/2, bo.last().Players()[0]/2)
			e.finish(ada, bo, cy, di)
		}
	})
}

func TestARelayOffersItselfAndIsGivenRoomsOfItsRegion(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.config.Relayed, e.config.Regions = true, []string{"eu"}
		ada, mal := e.open("Ada", quickly), e.open("Mal", quickly)
		far := e.addRelay(quickly, func(c *Config) { c.Regions = []string{"asia"} })
		e.pass(5 * time.Second)
		require.Equal(e, StageWait, ada.Progress().Stage)
		require.Zero(e, ada.Progress().Taken, "nobody is gathered without a relay")

		near := e.addRelay(quickly)
		e.reach(PhaseLobby, ada, mal)
		e.settle()
		assert.InDelta(e, 200, ada.sees(mal).RoundTrip.Milliseconds(), 25)
		ada.Decline()
		e.reach(PhaseSearch, mal)
		require.NoError(e, mal.Close())
		bo := e.open("Bo", quickly)
		e.reach(PhaseLobby, ada, bo)
		for range 2 {
			e.start(ada, bo)
			e.finish(ada, bo)
		}
		assert.Nil(e, far.conn)

		require.NoError(e, near.conn.Close())
		e.settle()
		ada.SetReady(true)
		e.settle()
		assert.ErrorIs(e, ada.Err(), ErrNoRelay)
		ada.Decline()
		cy, brief := e.open("Cy", quickly), e.addRelay(quickly)
		e.reach(PhaseLobby, ada, cy)
		brief.joining.Cancel()
		e.reach(PhaseSearch, ada, cy)
	})
}

func TestAQuickMatchStartsWithFewAndStrangersFillItsSeats(t *testing.T) {
	for _, relayed := range []bool{false, true} {
		searching(t, 4, func(n *internet) {
			n.config.StartWith, n.config.Relayed = 2, relayed
			if relayed {
				config := n.host(nil).config
				config.Role = Relaying
				begin(n.T, config)
			}
			began := time.Now()
			first := []*attempt{begin(n.T, n.host(cone).config), begin(n.T, n.host(cone).config)}
			time.Sleep(time.Second)
			first = append(first, begin(n.T, n.host(cone).config))
			founder := first[0].succeeds()
			assert.Less(n, time.Since(began), 5*time.Second)
			assert.Equal(n, tandem.NoPeer, founder.Match().Seats[3])
			assert.NotContains(n, first[2].succeeds().Match().Seats[:3], tandem.NoPeer)

			blocker := n.host(cone).config
			blocker.Block = []string{founder.Members()[1].Tag, founder.Members()[2].Tag}
			apart := begin(n.T, blocker)
			time.Sleep(time.Second)
			blocker.Block = nil
			require.False(n, apart.ended())
			apart.cancel()
			late := begin(n.T, blocker).succeeds()
			assert.Equal(n, founder.Room(), late.Room())
			assert.Equal(n, tandem.Joining, late.Options().Role)

			oneTooMany := begin(n.T, n.host(cone).config)
			time.Sleep(10 * time.Second)
			assert.False(n, oneTooMany.ended())
		})
	}
}

func TestALastWordBeforeDecliningArrives(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.open("Ada", quickly), e.open("Bo", quickly)
		e.reach(PhaseLobby, ada, bo)
		e.settle()
		require.NoError(e, ada.Say("sorry, too far"))
		e.guests = e.guests[:1] // Bo's game misses a few frames
		e.tick()
		ada.Decline()
		e.settle()
		e.guests = append(e.guests, bo)
		e.pass(time.Second)
		assert.Equal(e, []string{"Ada: sorry, too far"}, bo.heard)
	})
}

func TestAQuickRematchThatCanNeverStartSaysSo(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.config.Players = 3
		ada, bo, cy := e.open("Ada", quickly), e.open("Bo", quickly), e.open("Cy", quickly)
		e.reach(PhaseLobby, ada, bo, cy)
		e.start(ada, bo, cy)
		e.finish(ada, bo, cy)
		require.NoError(e, cy.Close())
		ada.SetReady(true)
		bo.SetReady(true)
		e.settle()
		assert.ErrorIs(e, ada.Err(), ErrNoOpponent)
	})
}

func TestOnlyTheOneWhoDeclinedIsShunned(t *testing.T) {
	spendEvening(t, func(e *evening) {
		e.config.Players = 3
		ada, mal, bo := e.open("Ada", quickly), e.open("Mal", quickly), e.open("Bo", quickly)
		e.reach(PhaseLobby, ada, bo, mal)
		require.NoError(e, mal.Close())
		e.guests = e.guests[:1] // Bo's game misses a few frames
		e.settle()
		e.guests = append(e.guests, bo)
		e.reach(PhaseSearch, ada, bo)
		e.reach(PhaseLobby, ada, bo, e.open("Cy", quickly))
	})
}

func TestAQuickLobbyOutlastsABriefLossOfTheServer(t *testing.T) {
	spendEvening(t, func(e *evening) {
		ada, bo := e.open("Ada", quickly), e.open("Bo", quickly)
		e.reach(PhaseLobby, ada, bo)
		ada.cut(200 * time.Millisecond)
		e.pass(20 * time.Second)
		assert.Equal(e, []Phase{PhaseLobby, PhaseLobby}, []Phase{ada.phase, bo.phase})
	})
}

func TestALatecomerWhoDeclinesIsNotSentBackToThatMatch(t *testing.T) {
	for name, tweak := range map[string]func(*Config){"by hand": func(*Config) {}, "by its ping limit": func(c *Config) { c.Quick.MaxPing = time.Millisecond }} {
		t.Run(name, func(t *testing.T) {
			spendEvening(t, func(e *evening) {
				e.config.Players, e.config.StartWith, e.frames = 3, 2, 6000
				ada, bo := e.open("Ada", quickly), e.open("Bo", quickly)
				e.reach(PhaseLobby, ada, bo)
				e.start(ada, bo)
				cy := e.open("Cy", quickly, tweak)
				e.until("its visit", func() bool { return ada.sees(cy).Name != "" })
				e.until("its leaving", func() bool { cy.Decline(); return ada.sees(cy).Name == "" })
				for end := time.Now().Add(10 * time.Second); time.Now().Before(end); e.tick() {
					require.Empty(e, ada.sees(cy).Name)
				}
			})
		})
	}
}
