package turn_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/turn"
)

const ms = time.Millisecond

// table is a rig whose games note the orders of each Step.
type table struct {
	*rig.Rig
	steps [][]string // as the first peer saw them: each player's orders, joined
}

func newTable(t *testing.T, seed uint64, players int, rules rig.Turns) *table {
	table := &table{Rig: rig.New(t, seed, rig.Trip(100, 0.05), rig.Seats(players)...)}
	table.Mode = rules.Mode
	table.NewGame = func() *rig.Game {
		table.NewGame = func() *rig.Game { return &rig.Game{} }
		return &rig.Game{OnStep: func(tick *tandem.Tick) {
			var orders []string
			for _, in := range tick.Inputs {
				orders = append(orders, string(bytes.Join(in.Commands, []byte("+"))))
			}
			table.steps = append(table.steps, orders)
		}}
	}
	return table
}

func turns(p *rig.Peer) *turn.Session { return p.Game.Turns }

func TestAlternatingTurns(t *testing.T) {
	r := newTable(t, 1, 3, rig.Turns{Alternating: true})
	peers := r.AddAll()
	require.NoError(t, peers[0].Submit(0, []byte("before the start")))
	assert.ErrorIs(t, peers[1].Submit(1, nil), turn.ErrNotToMove)
	r.Until(3*time.Second, "the second turn", func() bool { return turns(peers[1]).ToMove(1) })
	r.Run(10 * time.Second)

	require.NoError(t, turns(peers[1]).Play(1, []byte("a"), nil, []byte("b")))
	assert.ErrorIs(t, peers[1].Submit(1, nil), turn.ErrNotToMove, "twice")
	r.Until(400*ms, "the third turn", func() bool { return turns(peers[2]).ToMove(2) })
	require.NoError(t, turns(peers[2]).Play(2))
	r.Run(time.Second)
	assert.Equal(t, [][]string{{"before the start", "", ""}, {"", "a++b", ""}, {"", "", ""}}, r.steps)
	r.Finish(peers...)
}

func TestOrdersAtTheLimit(t *testing.T) {
	r := newTable(t, 1, 2, rig.Turns{})
	peers := r.AddAll()
	var limit *tandem.LimitError
	big := bytes.Repeat([]byte("x"), tandem.MaxCommand)
	assert.ErrorAs(t, turns(peers[0]).Play(0, big, []byte("y")), &limit)
	assert.ErrorAs(t, turns(peers[0]).Play(0, make([][]byte, 4001)...), &limit)
	require.NoError(t, peers[0].Submit(0, big))
	require.NoError(t, turns(peers[1]).Play(1, make([][]byte, 4000)...))
	r.Run(5 * time.Second)
	require.Len(t, r.steps, 1)
	assert.Equal(t, []int{tandem.MaxCommand, 3999}, []int{len(r.steps[0][0]), len(r.steps[0][1])})
	r.Finish(peers...)
}

type spy struct {
	tandem.Transport
	seen *[]byte
}

func (s spy) Send(to tandem.PeerID, packet []byte) error {
	*s.seen = append(*s.seen, packet...)
	return s.Transport.Send(to, packet)
}

func TestOrdersStaySecretUntilAllAreFixed(t *testing.T) {
	r, secret := newTable(t, 1, 3, rig.Turns{}), []byte("attack at dawn")
	var sent []byte
	peers := r.AddAll(func(c *rig.Config) { c.Transport = spy{c.Transport, &sent} })
	r.Run(time.Second)
	require.NoError(t, peers[0].Submit(0, secret))
	require.NoError(t, peers[1].Submit(1, secret))
	r.Run(20 * time.Second)
	assert.False(t, bytes.Contains(sent, secret))
	assert.False(t, turns(peers[2]).ToMove(0))

	require.NoError(t, peers[2].Submit(2, []byte("hold")))
	r.Run(time.Second)
	assert.True(t, bytes.Contains(sent, secret))
	assert.Equal(t, [][]string{{string(secret), string(secret), "hold"}}, r.steps)
	r.Finish(peers...)
}

// forge puts a disclosure into p's log, as a peer that ignores the rules would.
func forge(t *testing.T, p *rig.Peer, order string) {
	began := p.Saw(tandem.TurnBegan)
	note := binary.LittleEndian.AppendUint64([]byte{2}, uint64(began[len(began)-1].Frame))
	for _, command := range [][]byte{append(append(note, make([]byte, 16)...), 1, 0), []byte(order)} {
		require.NoError(t, exchange.Of(p.Session).Queue().Enqueue(tandem.Player(p.ID), command))
	}
}

func TestCheatingIsRefusedAlikeEverywhere(t *testing.T) {
	t.Run("out of turn", func(t *testing.T) {
		r := newTable(t, 1, 2, rig.Turns{Alternating: true})
		peers := r.AddAll()
		r.Run(time.Second)
		forge(t, peers[1], "me first")
		r.Run(time.Second)
		require.NoError(t, peers[0].Submit(0, []byte("fair")))
		r.Run(time.Second)
		assert.Equal(t, [][]string{{"fair", ""}}, r.steps)
		require.Len(t, peers[0].Saw(tandem.CommandRefused), 1)
		assert.Equal(t, peers[0].Saw(tandem.CommandRefused), peers[1].Saw(tandem.CommandRefused))
		r.Finish(peers...)
	})
	t.Run("changing orders after committing", func(t *testing.T) {
		r := newTable(t, 1, 2, rig.Turns{})
		peers := r.AddAll()
		r.Run(time.Second)
		began := peers[1].Saw(tandem.TurnBegan)[0].Frame
		commitment := append(binary.LittleEndian.AppendUint64([]byte{1}, uint64(began)), make([]byte, 32)...)
		require.NoError(t, exchange.Of(peers[1].Session).Queue().Enqueue(1, commitment))
		require.NoError(t, peers[0].Submit(0, []byte("rock")))
		r.Run(2 * time.Second)
		forge(t, peers[1], "paper")
		r.Run(time.Second)
		assert.Equal(t, [][]string{{"rock", ""}}, r.steps)
		assert.Len(t, peers[0].Saw(tandem.CommandRefused), 1)
		r.Finish(peers...)
	})
}

func TestPeersAgreeOnWhoBeatTheTimeLimit(t *testing.T) {
	outcomes := map[string]bool{}
	for before := time.Duration(0); before < 600*ms; before += 25 * ms {
		r := newTable(t, uint64(before), 2, rig.Turns{TimeLimit: 3 * time.Second})
		peers := r.AddAll()
		require.NoError(t, peers[0].Submit(0, []byte("early")))
		r.Until(5*time.Second, "the last moment", func() bool {
			left, limited := turns(peers[1]).TimeLeft()
			return limited && left <= before+20*ms || len(peers[1].Saw(tandem.TurnEnded)) > 0
		})
		if len(peers[1].Saw(tandem.TurnEnded)) == 0 {
			_ = peers[1].Submit(1, []byte("late")) // planning may have just ended
		}
		r.Run(2 * time.Second)
		require.Len(t, r.steps, 1)
		outcomes[r.steps[0][1]] = true
		assert.Equal(t, r.steps[0][1] == "", len(peers[0].Saw(tandem.TurnMissed)) == 1)
		assert.Equal(t, peers[0].Saw(tandem.TurnMissed), peers[1].Saw(tandem.TurnMissed))
		r.Finish(peers...)
	}
	assert.Len(t, outcomes, 2)
}

func TestExecutionRunsInRealTimeUntilTheGameIsDone(t *testing.T) {
	r := newTable(t, 1, 2, rig.Turns{Steps: 120})
	peers := r.AddAll()
	r.Run(5 * time.Second)
	require.NoError(t, peers[0].Submit(0, nil))
	require.NoError(t, peers[1].Submit(1, nil))
	var phases []turn.Phase
	var began, ended time.Time
	steps := 0
	peers[0].After = func() {
		require.LessOrEqual(t, len(r.steps)-steps, 2)
		if len(r.steps) > steps {
			if ended = r.Net.Now(); steps == 0 {
				began = ended
			}
		}
		steps, phases = len(r.steps), slices.Compact(append(phases, turns(peers[0]).Phase()))
	}
	r.Run(5 * time.Second)
	assert.Equal(t, []turn.Phase{turn.Planning, turn.Execution, turn.CleanUp, turn.Planning}, phases)
	assert.Len(t, r.steps, 120)
	assert.InDelta(t, 2000, ended.Sub(began).Milliseconds(), 150)
	r.Finish(peers...)
}

func TestThinkingCostsOnlyKeepAlives(t *testing.T) {
	for _, relayed := range []bool{false, true} {
		r := newTable(t, 1, 3, rig.Turns{TimeLimit: 10 * time.Minute})
		links := 2
		if relayed {
			r.AddRelay(func(c *rig.Config) { c.InterruptAfter = 2 * time.Second })
			links = 1
		}
		peers := r.AddAll()
		r.Run(5 * time.Second)
		before := peers[0].Stats()
		left, _ := turns(peers[0]).TimeLeft()
		r.Run(time.Minute)
		after := peers[0].Stats()
		packets, bytes := float64(after.PacketsSent-before.PacketsSent)/60/float64(links), float64(after.BytesSent-before.BytesSent)/60/float64(links)
		t.Logf("%.1f packets/s and %.0f bytes/s a link", packets, bytes)
		assert.Less(t, packets, 4.5)
		assert.Less(t, bytes, 100.0)
		later, _ := turns(peers[0]).TimeLeft()
		assert.InDelta(t, 60, (left - later).Seconds(), 1)
		assert.Empty(t, r.steps)
		assert.Len(t, peers[0].Log, 2, "started, and the turn began")
		r.Finish(peers...)
	}
}

func TestDropsJoinsSpectatorsAndPausesInMidTurn(t *testing.T) {
	r := newTable(t, 1, 3, rig.Turns{})
	peers := r.AddAll(func(c *rig.Config) { rig.Secret(int(c.Transport.Local()))(c) })
	require.NoError(t, peers[1].Submit(1, []byte("kept")))
	require.NoError(t, peers[2].Submit(2, []byte("lost with its process")))
	r.Run(8 * time.Second)
	peers[2].Kill()
	peers[2] = r.Add(2, rig.As(tandem.Joining), rig.Secret(2))
	spectator := r.Add(7, rig.As(tandem.Watching))
	r.Until(5*time.Second, "rejoining", func() bool { return len(peers[2].Saw(tandem.Joined)) > 0 })
	for _, steer := range []func() error{peers[1].Pause, peers[0].Resume} {
		require.NoError(t, steer())
		r.Run(time.Second)
	}
	require.NoError(t, peers[2].Submit(2, []byte("again")))
	require.NoError(t, peers[0].Submit(0, []byte("last")))
	r.Run(2 * time.Second)
	assert.Equal(t, [][]string{{"last", "kept", "again"}}, r.steps)

	require.NoError(t, peers[0].Submit(0, []byte("a")))
	require.NoError(t, peers[2].Submit(2, []byte("c")))
	peers[1].Kill()
	r.Run(7 * time.Second)
	assert.Equal(t, []string{"a", "", "c"}, r.steps[1])
	r.Finish(peers[0], peers[2], spectator)
}

func TestEachLocalPlayerHasItsOwnAllowance(t *testing.T) {
	r := newTable(t, 1, 2, rig.Turns{})
	r.Match.Seats = []tandem.PeerID{0, 0, 1}
	peers := r.AddAll()
	r.Run(time.Second)
	for p, peer := range r.Match.Seats {
		require.NoError(t, turns(peers[peer]).Play(tandem.Player(p), make([][]byte, 4000)...))
	}
	r.Run(5 * time.Second)
	require.Len(t, r.steps, 1)
	assert.Equal(t, slices.Repeat([]string{strings.Repeat("+", 3999)}, 3), r.steps[0])
}

func TestOnlyTheSlowPlayerCanBeLate(t *testing.T) {
	for _, slow := range []string{"uplink", "downlink"} {
		r := newTable(t, 1, 5, rig.Turns{})
		r.Match.Rate = 30
		peers := r.AddAll()
		if slow == "uplink" {
			peers[0].Uplink = rig.Uplink{Rate: 8000, Queue: 250 * ms}
		}
		for from := tandem.PeerID(1); slow == "downlink" && from < 5; from++ {
			r.Net.SetLink(from, 0, netsim.Link{Delay: 50 * ms, Bandwidth: 2000})
		}
		r.Run(5 * time.Second)
		for i, p := range peers {
			require.NoError(t, p.Submit(tandem.Player(i), make([]byte, tandem.MaxCommand)))
		}
		r.Until(5*time.Minute, "the turn", func() bool { return len(r.steps) > 0 })
		assert.Subset(t, []tandem.Player{0}, missed(peers[0]), slow)
		assert.Empty(t, peers[1].Saw(tandem.Left), slow)
	}
}

func TestARepairNeitherDisclosesNorLosesOrders(t *testing.T) {
	const secret = "attack at dawn"
	r := rig.New(t, 1, rig.Trip(100, 0), rig.Seats(3)...)
	r.Mode = rig.Turns{}.Mode
	r.NewGame = func() *rig.Game {
		game := &rig.Game{Ballast: make([]byte, 100_000)}
		_, _ = rand.NewChaCha8([32]byte{}).Read(game.Ballast)
		return game
	}
	var sent []byte
	peers := r.AddAll(func(c *rig.Config) { c.Repair, c.Transport = true, recording{c.Transport, &sent} })
	odd := peers[2]
	odd.Uplink = rig.Uplink{Rate: 100_000, Queue: time.Second}
	r.Net.SetLink(0, 2, netsim.Link{Delay: 50 * ms, Bandwidth: 30_000})
	r.Run(time.Second)
	odd.Game.Mix++
	for range 3 { // the repair runs through some of these again
		for i, p := range peers {
			require.NoError(t, p.Submit(tandem.Player(i), []byte("pass")))
		}
		r.Run(time.Second)
	}
	require.Empty(t, odd.Saw(tandem.Repaired))
	require.NoError(t, odd.Submit(2, []byte(secret)))
	r.Until(time.Minute, "the repair", func() bool { return len(odd.Saw(tandem.Repaired)) > 0 })
	r.Run(time.Second)
	assert.NotContains(t, string(sent), secret)

	require.NoError(t, errors.Join(peers[0].Submit(0, nil), peers[1].Submit(1, nil)))
	r.Run(3 * time.Second)
	assert.Contains(t, string(sent), secret)
	assert.Len(t, odd.Saw(tandem.TurnEnded), 4)
	assert.Empty(t, missed(odd))
	assert.Equal(t, peers[0].Hash(), odd.Hash())
}

// recording is a transport that keeps all that it sends.
type recording struct {
	tandem.Transport
	sent *[]byte
}

func (r recording) Send(to tandem.PeerID, packet []byte) error {
	*r.sent = append(*r.sent, packet...)
	return r.Transport.Send(to, packet)
}
