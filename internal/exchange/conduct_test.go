package exchange_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/rollback"
)

func under(conduct tandem.Conduct) func(*rig.Config) {
	return func(c *rig.Config) { c.Conduct = conduct }
}

// everyWay runs a test in a mesh, in lockstep, through a relay, and through one that keeps time.
func everyWay(t *testing.T, test func(t *testing.T, start func(seats ...tandem.PeerID) *rig.Rig)) {
	for _, way := range []string{"mesh", "lockstep", "relay", "deadline"} {
		t.Run(way, func(t *testing.T) {
			test(t, func(seats ...tandem.PeerID) *rig.Rig {
				r := rig.New(t, 1, rig.Trip(80, 0.05), seats...)
				switch r.Mode = rollback.New; way {
				case "lockstep":
					r.Mode = rig.Lockstep
				case "deadline":
					r.Deadline = 50 * time.Millisecond
					fallthrough
				case "relay":
					r.AddRelay()
				}
				return r
			})
		})
	}
}

func TestAKickNeedsItsMajority(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 0, 0, 1, 2, 3) // machines vote, not seats
		p := r.AddAll(under(tandem.Conduct{Kick: tandem.Majority}))
		r.Reach(30, p...)
		for range 100 {
			require.NoError(t, p[0].Kick(5))
		}
		require.NoError(t, p[1].Kick(5))
		require.NoError(t, p[2].Kick(3))
		r.Run(31 * time.Second)
		require.Len(t, p[3].Saw(tandem.VotedToKick), 3)
		assert.Contains(t, fmt.Sprint(p[0].Saw(tandem.VotedToKick)), "voted to kick player 3: peer 2")

		require.NoError(t, p[2].Kick(5))
		r.Run(2 * time.Second)
		require.Empty(t, p[0].Saw(tandem.Left), "the other votes have lapsed")
		require.NoError(t, p[0].Kick(5))
		require.NoError(t, p[1].Kick(5))
		r.Run(2 * time.Second)
		assert.ErrorIs(t, p[3].Err, tandem.ErrDropped)
		r.Finish(p[:3]...)
		assert.Equal(t, tandem.Kicked, p[2].Saw(tandem.Left)[0].Reason)
	})
}

func TestOfTwoNeitherCanKickPauseOrFinishAlone(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1)
		p := r.AddAll(under(tandem.Conduct{Kick: tandem.Majority, Pause: tandem.Majority, Finish: tandem.Majority, MaxPauses: 1}))
		r.Reach(30, p...)
		require.NoError(t, p[0].Kick(1))
		require.NoError(t, p[0].Finish())
		for range 2 {
			require.NoError(t, p[0].Pause())
			r.Run(time.Second)
			require.False(t, p[0].Paused())
			require.NoError(t, p[1].Pause())
			r.Run(2 * time.Second)
			require.True(t, p[0].Paused())
			require.NoError(t, p[1].Resume())
			r.Run(time.Second)
		}
		assert.Len(t, p[1].Saw(tandem.VotedToFinish), 1)
		r.Finish(p[1], p[0])
		assert.Equal(t, tandem.Agreed, p[0].Ending().Kind)
	})
}

func TestWhatNobodyMayDoFailsAndAChangedClientThatDoesItIsDropped(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		for name, cheat := range map[string]func(*exchange.Engine) error{
			"kick":   func(e *exchange.Engine) error { return e.Kick(0) },
			"pause":  func(e *exchange.Engine) error { return e.Steer(wire.Pause) },
			"finish": func(e *exchange.Engine) error { return e.Steer(wire.Finish) },
		} {
			r := start(0, 1, 2)
			p := r.AddAll(under(tandem.Conduct{Kick: tandem.Nobody, Pause: tandem.Nobody, Finish: tandem.Nobody}))
			r.Reach(30, p...)
			cheater := exchange.Of(p[2].Session)
			require.ErrorIs(t, cheat(cheater), tandem.ErrNotAllowed)
			exchange.ForgetConduct(cheater)
			require.NoError(t, cheat(cheater))
			r.Run(15 * time.Second)
			for _, honest := range p[:2] {
				require.NoError(t, honest.Err, name)
				assert.Empty(t, honest.Saw(tandem.Paused), name)
				assert.Equal(t, []tandem.PeerID{0, 1}, honest.Seats()[:2], name)
			}
		}
	})
}

func TestPausesAreFewAndShort(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r, limits := start(0, 1), under(tandem.Conduct{MaxPauses: 2, MaxPause: 3 * time.Second})
		a, b := r.Add(0, limits), r.Add(1, limits, rig.Secret(1))
		r.Reach(30, a, b)
		for range 2 {
			require.NoError(t, b.Pause())
			r.Run(5 * time.Second)
		}
		assert.ErrorIs(t, b.Pause(), tandem.ErrNotAllowed)

		b.Kill() // coming back brings no more
		b = r.Add(1, limits, rig.Secret(1), rig.As(tandem.Joining))
		r.Until(20*time.Second, "rejoining", func() bool { return len(b.Players()) > 0 })
		require.NoError(t, b.Pause())
		r.Run(3 * time.Second)
		require.NoError(t, a.Pause())
		r.Run(5 * time.Second)
		r.Finish(a, b)

		paused, resumed := a.Saw(tandem.Paused), a.Saw(tandem.Resumed)
		require.Len(t, resumed, 4)
		for i, frames := range []int{180, 180, 0, 180} {
			assert.InDelta(t, frames+20, int(resumed[i].Frame-paused[i].Frame), 20)
		}
	})
}

func TestPlayersOfAnotherConductAreRefusedByName(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1)
		strict, lax := r.Add(0, under(tandem.Conduct{Kick: tandem.Nobody})), r.Add(1)
		r.Run(15 * time.Second)
		for _, p := range []*rig.Peer{strict, lax} {
			assert.ErrorContains(t, p.Err, "conduct differs")
			assert.ErrorContains(t, p.Err, "Kick:nobody")
		}
	})
}

func TestAConductPastItsLimitsIsRefused(t *testing.T) {
	for want, conduct := range map[string]tandem.Conduct{
		"MaxPauses is 256": {MaxPauses: 256}, "longest pause is -1s": {MaxPause: -time.Second}, "consent 3": {Finish: 3},
	} {
		match := tandem.Match{Rate: 60, Seats: rig.Seats(1)}
		_, err := rollback.New(new(rig.Game), rollback.Config{Match: match, Options: tandem.Options{Conduct: conduct}})
		assert.ErrorContains(t, err, want, fmt.Sprint(conduct))
	}
}

// An unchanged client whose pause key is held down.
func TestHoldingThePauseKeyStaysWithinTheLimits(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1)
		p := r.AddAll(under(tandem.Conduct{MaxPauses: 2, MaxPause: 3 * time.Second}))
		r.Reach(30, p...)
		paused := 0
		for range 3600 {
			_ = p[1].Pause()
			if r.Run(time.Second / 60); p[0].Paused() {
				paused++
			}
		}
		assert.Len(t, p[0].Saw(tandem.Paused), 2)
		assert.Less(t, paused, 10*60, "frames of a minute that were paused, with two pauses of 3 s allowed")
	})
}

func TestLeavingAndComingBackBringsNoMorePauses(t *testing.T) {
	r, limits := rig.New(t, 1, rig.Trip(80, 0), 0, 1), under(tandem.Conduct{MaxPauses: 1, MaxPause: 10 * time.Second})
	a, b := r.Add(0, limits), r.Add(1, limits, rig.Secret(1))
	r.Reach(30, a, b)
	require.NoError(t, b.Pause())
	r.Run(time.Second)
	b.Leave() // in the pause, so that it costs nothing in the game
	r.Run(2 * time.Second)
	b = r.Add(1, limits, rig.Secret(1), rig.As(tandem.Joining))
	r.Until(5*time.Second, "rejoining", func() bool { return len(b.Players()) > 0 })
	r.Until(20*time.Second, "the pause's end", func() bool { return !a.Paused() })
	_ = b.Pause()
	r.Run(3 * time.Second)
	assert.False(t, a.Paused())
}

func TestAChangedClientThatPausesTooOftenIsDropped(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1, 2)
		p := r.AddAll(under(tandem.Conduct{MaxPauses: 2, MaxPause: time.Second}))
		r.Reach(30, p...)
		exchange.ForgetConduct(exchange.Of(p[2].Session))
		p[2].After = func() { _ = p[2].Pause() }
		r.Run(10 * time.Second)
		assert.ErrorIs(t, p[2].Err, tandem.ErrDropped)
		assert.False(t, p[0].Paused())
		r.Finish(p[:2]...)
	})
}
