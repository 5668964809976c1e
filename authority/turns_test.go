package authority_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/state"
	"github.com/tandem/tandem/turn"
)

// bids has three turns: player 0 moves, then player 1, then both. Each takes five frames to play out.
type bids struct {
	Turn, Playing int32
	Hands         [2]int32 // secret
	Said          [2]string
}

func (b *bids) ToMove(p tandem.Player) bool { return b.Turn == int32(p) || b.Turn == 2 }
func (b *bids) Over() bool                  { return b.Turn == 3 }

func (b *bids) Phase() turn.Phase {
	if b.Playing > 0 {
		return turn.Execution
	}
	return turn.Planning
}

func (b *bids) Step(t *tandem.Tick) {
	for p, in := range t.Inputs {
		b.Said[p] += string(slices.Concat(in.Commands...))
	}
	if b.Playing++; b.Playing == 5 {
		b.Turn, b.Playing = b.Turn+1, 0
	}
}

func newBids(tandem.Match) (tandem.Game, error) { return state.Game(&bids{Hands: [2]int32{7, 9}}) }

type bidder struct {
	*authority.Client
	game bids
}

// auction is a server of bids, and whichever of its two players are online.
type auction struct {
	t       *testing.T
	net     *netsim.Network
	server  *authority.Server
	game    *bids
	replay  bytes.Buffer
	events  []tandem.EventKind
	players [2]*bidder
	peer    tandem.PeerID
}

func newAuction(t *testing.T) *auction {
	a := &auction{t: t, net: netsim.New(1, poor)}
	a.serve(nil)
	a.come(0)
	a.come(1)
	return a
}

func (a *auction) serve(from *tandem.Snapshot) {
	game, err := newBids(tandem.Match{})
	require.NoError(a.t, err)
	codec, err := state.NewCodec[bids]()
	require.NoError(a.t, err)
	a.game, _ = tandem.As[*bids](game)
	a.replay.Reset()
	a.server, err = authority.NewServer(game, serverConfig{
		Match: tandem.Match{Rate: 30, Seats: []tandem.PeerID{tandem.NoPeer, tandem.NoPeer}}, Transport: a.net.Endpoint(0),
		Turns: &authority.Turns{Limit: time.Hour}, From: from, Record: &a.replay,
		AllowCommand: func(_ tandem.Player, order []byte) bool { return string(order) != "cheat" },
		View: func(p tandem.Player, dst []byte) []byte {
			view := *a.game
			view.Hands[1-p] = 0
			return codec.Append(dst, &view)
		},
	})
	require.NoError(a.t, err)
}

func (a *auction) restart() {
	var file bytes.Buffer
	require.NoError(a.t, replay.Save(&file, a.server.Snapshot()))
	saved, err := replay.Load(&file)
	require.NoError(a.t, err)
	a.serve(&saved)
}

func (a *auction) come(p int) *bidder {
	b := &bidder{}
	a.peer++
	var err error
	b.Client, err = authority.NewClient(func(tandem.Match) (tandem.Game, error) { return state.Game(&b.game) },
		clientConfig{Transport: a.net.Endpoint(a.peer), Secret: bytes.Repeat([]byte{byte(p)}, 16)})
	require.NoError(a.t, err)
	a.players[p] = b
	a.run(90, time.Second/60)
	require.Equal(a.t, []tandem.Player{tandem.Player(p)}, b.Players())
	return b
}

func (a *auction) run(ticks int, step time.Duration) {
	for range ticks {
		a.net.Advance(step)
		_ = a.server.Update(a.net.Now()) // the tests look at its phase
		for _, e := range a.server.Events() {
			if e.Kind == tandem.TurnMissed || e.Kind == tandem.Left || e.Kind == tandem.CommandRefused {
				a.events = append(a.events, e.Kind)
			}
		}
		for p, b := range a.players {
			if b != nil && b.Update(a.net.Now()) != nil {
				a.players[p] = nil
			}
		}
	}
}

func (a *auction) play(p tandem.Player, orders ...[]byte) {
	a.t.Helper()
	require.NoError(a.t, a.players[p].Play(p, orders...))
	assert.ErrorIs(a.t, a.players[p].Play(p), turn.ErrNotToMove)
	a.run(60, time.Second/60)
}

func (a *auction) verify() {
	require.Equal(a.t, authority.Over, a.server.Phase())
	_, err := replay.Verify(bytes.NewReader(a.replay.Bytes()), newBids)
	require.NoError(a.t, err)
}

func TestTurnsWithHiddenHands(t *testing.T) {
	a := newAuction(t)
	one, two := a.players[0], a.players[1]
	assert.Equal(t, [][2]int32{{7, 0}, {0, 9}}, [][2]int32{one.game.Hands, two.game.Hands})
	assert.Equal(t, authority.Planning, two.Phase())
	assert.ErrorIs(t, two.Play(1), turn.ErrNotToMove)
	assert.ErrorIs(t, one.SubmitAt(0, 5, nil), tandem.ErrNotAllowed)
	a.play(0, []byte("a"), []byte("cheat"))
	require.True(t, one.ToMove(0), "it may try again")
	a.play(0, []byte("a"), []byte("b"))
	assert.Equal(t, bids{Turn: 1, Hands: [2]int32{0, 9}, Said: [2]string{"ab"}}, two.game)
	a.play(1)
	a.play(1, []byte("z"))
	assert.Equal(t, []bool{true, false}, []bool{two.ToMove(0), one.ToMove(1)})
	assert.Empty(t, one.game.Said[1], "orders are secret until all are in")
	a.play(0, []byte("c"))
	assert.Equal(t, [2]string{"abc", "z"}, one.game.Said)
	assert.EqualValues(t, 15, a.server.Frame())
	assert.Equal(t, []tandem.EventKind{tandem.CommandRefused}, a.events)
	a.verify()
}

func TestATurnsClockRunsForWhoeverIsAwayAndSurvivesARestart(t *testing.T) {
	a := newAuction(t)
	a.players[0].Leave()
	require.NoError(t, a.players[1].Close())
	a.run(60, time.Second/60)
	a.run(40, time.Minute)
	assert.Equal(t, []authority.Seat{{Peer: 1, Away: true}, {Peer: 2, Away: true}}, a.server.Seats())

	a.restart()
	a.run(11, time.Minute)
	left, _ := a.come(0).TimeLeft()
	assert.InDelta(t, 10, left.Minutes(), 0.1)
	require.NoError(t, a.server.Pause())
	a.players[0] = nil
	a.run(100, time.Minute)
	require.NoError(t, a.server.Resume())
	a.run(10, time.Minute)
	require.Zero(t, a.game.Turn, "a pause stops the clock")
	a.run(10, time.Minute)
	require.EqualValues(t, 1, a.game.Turn)

	a.come(1)
	a.play(1, []byte("y"))
	a.play(1, []byte("z"))
	a.players[1] = nil
	a.run(20, time.Second)
	a.restart()
	a.come(0)
	a.play(0, []byte("c"))
	assert.Equal(t, [2]string{"c", "yz"}, a.game.Said, "orders outlast their player's link and the server")
	assert.Equal(t, []tandem.EventKind{tandem.TurnMissed}, a.events)
	a.verify()
}

func TestLeavingBeforeTheFirstTurnFreesTheSeat(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) { cfg.Turns = &authority.Turns{} })
	leaver, sleeper := table.Join(1, reconnecting("a")), table.Join(2, func(cfg *clientConfig, g *guest) {
		reconnecting("b")(cfg, g)
		cfg.Loaded = func() bool { return false }
	})
	table.Run(second)
	leaver.Leave()
	table.Run(second)
	require.NoError(t, sleeper.Close())
	table.Run(second)
	assert.ElementsMatch(t, []authority.Seat{{Peer: tandem.NoPeer}, {Peer: 2, Away: true}}, table.Seats())
}

func TestASlowLinkSkipsTurnsAndKnowsTheTimeLeft(t *testing.T) {
	for _, limit := range []time.Duration{300 * ms, 8 * time.Second} {
		d := newDuet(t, clean, 30, serverConfig{Turns: &authority.Turns{Limit: limit}}, clientConfig{})
		d.game.ballast, d.game.churn = make([]byte, 30_000), 30_000
		d.net.SetLink(0, 1, netsim.Link{Delay: clean.Delay, Bandwidth: 16_000})
		d.guest.after = func() {
			told, _ := d.client.TimeLeft()
			if left, _ := d.server.TimeLeft(); d.client.ToMove(0) && d.client.Confirmed() == d.server.Frame() {
				require.Less(t, told, left+200*ms)
			}
			require.Less(t, time.Duration(d.server.Frame()-d.client.Confirmed()-1)*limit, 8*time.Second)
		}
		d.run(time.Minute)
		assert.Greater(t, d.client.Confirmed(), tandem.Frame(5))
	}
}

func TestAResumedTurnWaitsAWhileForThoseWhoWereOnline(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) {
		cfg.Turns, cfg.KeepSeat = &authority.Turns{Limit: 5 * time.Second}, 20*time.Second
	})
	a, b := table.Join(1, reconnecting("a")), table.Join(2, reconnecting("b"))
	table.Run(2 * second)
	a.Frozen, b.Frozen = true, true
	table.Restart(table.Snapshot())
	table.Run(19 * second)
	assert.Zero(t, table.Count(tandem.TurnMissed))
	table.Run(6 * second)
	assert.Equal(t, 2, table.Count(tandem.TurnMissed))
}

func TestASubstituteInheritsTheTurn(t *testing.T) {
	table := newTable(t, 1, 0, func(cfg *serverConfig, _ *world) {
		cfg.Turns, cfg.Tickets = &authority.Turns{}, func(name string, _ time.Time) (authority.Pass, error) {
			return authority.Pass{Identity: name, Players: []tandem.Player{0}}, nil
		}
	})
	first := table.Join(1, bearing("ada"))
	table.Run(3 * second)
	require.NoError(t, first.Close())
	table.Run(second)
	substitute := table.Join(2, bearing("bob"))
	table.Run(3 * second)
	assert.True(t, substitute.ToMove(0))
	assert.Zero(t, table.Frame())
	assert.Equal(t, 1, substitute.Count(tandem.Joined))
}
