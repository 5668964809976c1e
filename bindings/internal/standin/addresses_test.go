package standin

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/netsim"
)

// onLoopback starts three players with real sockets, in real time.
func onLoopback(t *testing.T) (games []*game) {
	table := newTable(t, 1, netsim.Link{}, 0, 1, 2)
	for _, id := range table.seats {
		g, cfg, _ := table.add(id, Settings{})
		cfg.Clock = nil
		var err error
		g.Session, err = Start(cfg, 0)
		require.NoError(t, err)
		t.Cleanup(g.Session.(*match).finder.close)
		games = append(games, g)
	}
	for _, g := range games {
		for p, other := range games {
			player := Player{Type: Remote, Number: p + 1, Host: "127.0.0.1", Port: other.Session.(*match).finder.(*addresses).socket.Port()}
			if other == g {
				player.Type = Local
			}
			_, code := g.AddPlayer(player)
			require.Equal(t, OK, code)
		}
	}
	return games
}

// await has games idle until each has been told something.
func await(t *testing.T, code EventCode, games ...*game) {
	require.Eventually(t, func() bool {
		all := true
		for _, g := range games {
			g.Idle()
			all = all && g.told(code) != nil
		}
		return all
	}, time.Minute, time.Millisecond)
}

func TestAPlayerWhoDiesBeforeTheStartIsDroppedByAll(t *testing.T) {
	games := onLoopback(t)
	require.Eventually(t, func() bool {
		games[1].Idle()
		games[0].Idle()
		peer := games[0].Session.(*match).finder.(*addresses).peerAt(1)
		return peer.HeardAt.Sub(peer.FirstHeardAt) >= steadyAfter
	}, time.Minute, time.Millisecond)
	games[0].SetDisconnectTimeout(50 * time.Millisecond)
	await(t, Disconnected, games[0])
	games[0].SetDisconnectTimeout(0)
	await(t, Running, games[0], games[2])
	assert.Equal(t, []int{2}, games[2].told(Disconnected))
	absent, code := games[2].Synchronize(games[2].scratch[:])
	assert.Equal(t, [2]int{0b010, 0}, [2]int{absent, int(code)})
}

func TestAGameMayLoadWhenItHearsOfAConnection(t *testing.T) {
	games := onLoopback(t)
	await(t, Connected, games[0], games[1])
	waiting := games[0].Session.(*match)
	finder := waiting.finder.(*addresses)
	finder.peers[0].HeardAt = finder.peers[0].FirstHeardAt // however slowly this test has run
	finder.takeStance(time.Now().Add(time.Hour), &waiting.roster)
	await(t, Running, games...)
	assert.Empty(t, games[0].told(Disconnected))
}

func TestAPlayerWhoIsDisconnectedBeforeTheStartPlaysAlone(t *testing.T) {
	games := onLoopback(t)
	assert.Equal(t, OK, games[0].Disconnect(3))
	await(t, Running, games[:2]...)
	await(t, Running, games...)
	assert.ElementsMatch(t, []int{1, 2}, games[2].told(Disconnected))
	assert.Equal(t, []int{3}, games[1].told(Disconnected))
}
