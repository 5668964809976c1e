//go:build !js

package p2p

import (
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/signal"
)

// failure takes the last peer from the table, and returns the error with which it soon ends.
func (tb *table) failure() (err error) {
	p := tb.peers[len(tb.peers)-1]
	tb.kill(len(tb.peers) - 1)
	for deadline := time.Now().Add(patience / 6); err == nil && time.Now().Before(deadline); time.Sleep(4 * time.Millisecond) {
		err = p.Update(time.Now())
	}
	return err
}

// crashed plays a match until its second player dies, and returns that one's secret.
func crashed(n *internet) (_ *table, survivor *Conn, secret []byte) {
	victim := n.host(nil)
	a, b := n.join(n.host(nil), victim)
	table := sit(n.T, a, b)
	table.play(30)
	table.kill(1)
	victim.die()
	require.NoError(n, table.peers[0].Kick(1))
	table.finish()
	return table, a, b.Options().Secret
}

func TestAPlayerWhoReturnsAfterTheEndIsToldSoAndCanPlayTheRematch(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		table, survivor, secret := crashed(n)
		config := n.host(nil).config
		config.Secret = secret
		watcher := n.host(nil).config
		watcher.Role = Watching
		returned, spectator := begin(n.T, config).succeeds(), begin(n.T, watcher).succeeds()
		for _, conn := range []*Conn{returned, spectator} {
			table.add(conn)
			assert.ErrorIs(n, table.failure(), tandem.ErrMatchOver)
		}
		rematchAll(n.T, survivor, returned)
	})
}

func TestSoIsOneWhoseRoomHasClosed(t *testing.T) {
	for _, absence := range []time.Duration{0, 10 * time.Second, 5 * time.Minute, 11 * time.Minute} {
		simulate(t, 1, func(n *internet) {
			_, survivor, secret := crashed(n)
			require.NoError(n, survivor.Close())
			time.Sleep(absence)
			config := n.host(nil).config
			if config.Secret = secret; absence < 10*time.Minute {
				_ = begin(n.T, config).fails(StageEnter, tandem.ErrMatchOver)
			}
			requireMesh(n.T, joinAll(n.T, config, n.host(nil).config))
		})
	}
}

func TestATokensSubjectTakesItsSeatToANewDeviceAndTheOldOneIsTold(t *testing.T) {
	t.Parallel()
	key := make([]byte, 32)
	config, _ := serve(t, signal.Config{TokenSecret: key})
	signedIn := func(subject string) Config {
		claims := jwt.MapClaims{"sub": subject, "aud": "tandem", "exp": time.Now().Add(time.Hour).Unix()}
		c, err := config, error(nil)
		c.Token, err = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
		require.NoError(t, err)
		return c
	}
	first := begin(t, signedIn("ada")).reach(StageWait)
	second := begin(t, signedIn("ada"))
	_ = first.fails(StageWait, ErrReplaced)
	bo := begin(t, signedIn("bo")).succeeds()
	table := sit(t, bo, second.succeeds())
	table.play(30)

	third := begin(t, signedIn("ada")).succeeds()
	old := table.peers[1]
	assert.ErrorIs(t, table.failure(), ErrReplaced)
	assert.Equal(t, tandem.CutOff, old.Ending().Kind)
	table.seat(third, 0)
	table.finish()
}
