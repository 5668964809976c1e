//go:build !js

package p2p

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/signal"
)

func rematchWithin(c *Conn, d time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), d)
	defer cancel()
	return c.Rematch(ctx)
}

func TestACancelledRematchStartsNothing(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		a, b := n.join(n.host(nil), n.host(nil))
		time.AfterFunc(time.Second/2, func() { assert.True(n, b.Members()[0].Ready) })
		require.ErrorIs(n, rematchWithin(a, time.Second), context.DeadlineExceeded)
		require.ErrorIs(n, rematchWithin(b, time.Minute), context.DeadlineExceeded)
		rematchAll(n.T, a, b)
	})
}

func TestARematchThatIsCancelledAsItStartsHasOneResult(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		a, b := n.join(n.host(nil), n.host(nil))
		for range 40 { // the goroutines' order varies
			other := make(chan error)
			time.AfterFunc(time.Second, func() { other <- rematchWithin(b, time.Second) })
			assert.Equal(n, rematchWithin(a, time.Second) == nil, <-other == nil)
			require.Equal(n, a.Match(), b.Match())
		}
	})
}

func TestARematchNeedsAnOpponentUnlessOneMayPlayAlone(t *testing.T) {
	for startWith, want := range map[int]error{0: ErrNoOpponent, 1: nil} {
		simulate(t, 1, func(n *internet) {
			n.config.StartWith = startWith
			a, b := n.join(n.host(nil), n.host(nil))
			time.AfterFunc(time.Second, func() { _ = b.Close() })
			assert.ErrorIs(n, a.Rematch(n.Context()), want)
			assert.ErrorIs(n, a.Rematch(n.Context()), want)
			assert.Equal(n, want == nil, a.latestView().Start.Round > 0)
		})
	}
}

func TestAServerOfTheFirstReleaseServesRematchesAndSaysWhatItCannot(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config = rewrite(t, config, func(m rendezvous.Message) []rendezvous.Message {
		if m.Welcome != nil {
			m.Welcome.Knows = 0
		}
		return []rendezvous.Message{m}
	})
	rematchAll(t, joinAll(t, config, config)...)

	config.Room = "another"
	lobby := OpenLobby(config, nil)
	defer lobby.Close()
	eventually(t, func() bool { return lobby.Update(time.Now()) == PhaseClosed })
	assert.ErrorIs(t, lobby.Err(), ErrWrongVersion)
	config.Room, config.Quick, config.Block = "", &Quick{}, []string{"someone"}
	assert.ErrorContains(t, begin(t, config).fails(StageEnter, tandem.ErrRefused), "too old")
}
