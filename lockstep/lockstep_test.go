package lockstep_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/session"
)

const ms = time.Millisecond

func newRig(t *testing.T, seed uint64, rate int, link netsim.Link, players int) *rig.Rig {
	r := rig.New(t, seed, link, rig.Seats(players)...)
	r.Mode, r.Match.Rate = rig.Lockstep, rate
	return r
}

func TestTheDelayNeedCoverOnlyOneWay(t *testing.T) {
	for offset := time.Duration(0); offset < 400*ms; offset += 13 * ms {
		r := newRig(t, uint64(offset), 60, rig.Trip(100, 0), 2)
		a := r.Add(0, rig.Delay(4))
		r.Run(offset)
		b := r.Add(1, rig.Delay(4))
		r.Run(5 * time.Second)
		ca, cb := r.Tally(a), r.Tally(b)
		r.Run(10 * time.Second)
		require.Equal(t, []int{600, 0, 600, 0}, []int{ca.Frames, ca.Idle, cb.Frames, cb.Idle})
		// The rig fails any frame that runs twice; these would show a guess.
		require.Zero(t, a.Game.Loads+b.Game.Loads+ca.Depth+cb.Depth)
		require.EqualValues(t, a.Frame(), a.Game.Steps)
		r.Finish(a, b)
	}
}

func TestEightPlayersOfRealOrders(t *testing.T) {
	orders, err := traces.Orders("eight")
	require.NoError(t, err)
	r := newRig(t, 1, 20, netsim.Link{Delay: 60 * ms, Jitter: 30 * ms, Loss: 0.1}, 8)
	var submitted [8][]traces.Order
	var latencies []time.Duration
	var start time.Time
	var ran [8][8]int // by peer and player
	r.NewGame = func() *rig.Game {
		peer := len(r.Peers) - 1
		return &rig.Game{OnStep: func(tick *tandem.Tick) {
			for p, in := range tick.Inputs {
				for _, command := range in.Commands {
					order := submitted[p][ran[peer][p]]
					require.Equal(t, order.Data, command)
					ran[peer][p]++
					if p == peer {
						latencies = append(latencies, r.Net.Now().Sub(start)-order.At)
					}
				}
			}
		}}
	}
	peers := r.AddAll(rig.Adaptive, func(c *rig.Config) { c.Input = nil })
	r.NewGame = func() *rig.Game { return &rig.Game{} }
	for _, p := range peers {
		p.Period = time.Second / 60
	}
	r.Reach(1, peers...)
	start = r.Net.Now()
	for _, order := range orders {
		r.Run(start.Add(order.At).Sub(r.Net.Now()))
		submitted[order.Player] = append(submitted[order.Player], order)
		require.NoError(t, peers[order.Player].Submit(tandem.Player(order.Player), order.Data))
	}
	r.Run(2 * time.Second)

	seconds := r.Net.Now().Sub(start).Seconds()
	var speed, bytes, stalls float64
	for i, p := range peers {
		for player := range peers {
			require.Equal(t, len(submitted[player]), ran[i][player])
		}
		speed = float64(p.Frame()) / 20 / seconds
		assert.GreaterOrEqual(t, speed, 0.97)
		bytes, stalls = bytes+float64(p.Stats().BytesSent)/seconds/8, stalls+float64(p.Stats().Stalls)/8
	}
	slices.Sort(latencies)
	t.Logf("%d orders; speed %.2f%%; %.0f of %d frames stalled; Submit to Step: median %v, 99th percentile %v; %.0f bytes/s a peer",
		len(orders), 100*speed, stalls, peers[0].Frame(), latencies[len(latencies)/2].Round(ms), latencies[len(latencies)*99/100].Round(ms), bytes)
	r.Finish(peers...)
}

func TestABadLinkCostsMostlyItsOwner(t *testing.T) {
	good, bad := rig.Trip(30, 0), netsim.Link{Delay: 150 * ms, Jitter: 20 * ms, Loss: 0.05}
	r := newRig(t, 1, 60, good, 4)
	for other := range tandem.PeerID(3) {
		r.Net.SetLink(3, other, bad)
		r.Net.SetLink(other, 3, bad)
	}
	peers := r.AddAll(rig.Adaptive)
	r.Run(20 * time.Second)
	calls := r.Tally(peers[0])
	r.Run(time.Minute)
	t.Logf("delays: %d on a good link, %d on the bad one; %d idle calls", peers[0].Stats().Delay, peers[3].Stats().Delay, calls.Idle)
	for _, p := range peers[:3] {
		assert.LessOrEqual(t, p.Stats().Delay, 4)
	}
	assert.GreaterOrEqual(t, peers[3].Stats().Delay, 18)
	assert.InDelta(t, 3600, calls.Frames, 36)
	assert.LessOrEqual(t, calls.Idle, 36)
	r.Finish(peers...)
}

func TestASlowMachineSlowsTheMatchSmoothlyAndIsNamed(t *testing.T) {
	r := newRig(t, 1, 20, rig.Trip(60, 0), 3)
	peers := r.AddAll(rig.Adaptive)
	for _, p := range peers {
		p.Period = 5 * ms
	}
	slow, cost, last := peers[2], time.Duration(0), tandem.Frame(0)
	slow.After = func() {
		r.Busy(slow, cost*time.Duration(slow.Frame()-last))
		last = slow.Frame()
	}
	r.Run(3 * time.Second)
	cost = 80 * ms
	r.Run(7 * time.Second)
	calls := r.Tally(peers[0])
	r.Run(30 * time.Second)
	t.Logf("%+v at speed %v", *calls, peers[0].Stats().Speed)
	assert.InDelta(t, 30_000/80, calls.Frames, 30)
	assert.LessOrEqual(t, calls.LongestGap, 110*ms)
	for _, p := range peers {
		require.Len(t, p.Saw(tandem.Slowed), 1)
		assert.Equal(t, slow.ID, p.Saw(tandem.Slowed)[0].Peer)
	}

	cost = 10 * ms
	r.Run(10 * time.Second)
	calls = r.Tally(peers[0])
	r.Run(10 * time.Second)
	assert.InDelta(t, 200, calls.Frames, 2)
	assert.Len(t, peers[0].Saw(tandem.Recovered), 1)
	r.Finish(peers...)
}

func TestAStallNamesWhoIsMissingAndIsMadeUpGently(t *testing.T) {
	r := newRig(t, 1, 60, rig.Trip(60, 0), 3)
	peers := r.AddAll(rig.Delay(4))
	r.Run(2 * time.Second)
	assert.Empty(t, peers[0].WaitingFor())
	calls := r.Tally(peers[0])
	r.Net.Partition(2)
	r.Run(700 * ms)
	assert.Equal(t, []tandem.Player{2}, peers[0].WaitingFor())
	r.Net.Heal()
	for range 53 {
		before := calls.Frames
		r.Run(100 * ms)
		require.LessOrEqual(t, calls.Frames-before, 9)
	}
	assert.InDelta(t, 360, calls.Frames, 2)
	assert.Equal(t, 2, calls.MaxFrames)
	r.Finish(peers...)
}

type counting struct {
	tandem.Game
	saves *int
}

func (c counting) AppendState(dst []byte) []byte {
	*c.saves++
	return c.Game.AppendState(dst)
}

func TestAHashIntervalSparesTheEncoding(t *testing.T) {
	r, saves := newRig(t, 1, 60, rig.Trip(60, 0), 2), 0
	r.Mode = func(game tandem.Game, c rig.Config) (*session.Session, error) {
		return rig.Lockstep(counting{game, &saves}, c)
	}
	peers := r.AddAll(rig.Delay(4), func(c *rig.Config) { c.HashEvery = 100 })
	r.Reach(1000, peers...)
	assert.LessOrEqual(t, saves, 2*12)
	r.Finish(peers...)
}
