package authority_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
)

type (
	serverConfig = authority.ServerConfig
	clientConfig = authority.ClientConfig
	world        = shootout.World
	guest        = shootout.Guest
)

// poor has a round trip of 150 ms.
var poor = netsim.Link{Delay: 75 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.05}

func newTable(t testing.TB, seats, crowd int, adjust func(*serverConfig, *world)) *shootout.Table {
	return shootout.NewTable(t, netsim.New(1, poor), shootout.Match(seats, crowd), adjust)
}

func withView(cfg *serverConfig, w *world) { cfg.View = w.View }

func count(effects []tandem.EffectEvent, kind int32, status tandem.EffectStatus) (n int) {
	for _, effect := range effects {
		if effect.Kind == kind && effect.Status == status {
			n++
		}
	}
	return n
}

func TestOwnMovementShowsOnTheNextFrame(t *testing.T) {
	table := newTable(t, 2, 0, withView)
	g := table.Join(1, nil)
	table.Run(180)
	const frames = 3600
	prompt := 0
	for i := range frames {
		g.Controls.Move = int8(i/7%5 - 2)
		before := g.World.Players[0].X
		table.Run(1)
		if g.World.Players[0].X-before == int32(g.Controls.Move) {
			prompt++
		}
	}
	late := table.Stats().LateInputs
	t.Logf("%d of %d frames exact, %d late inputs, %d corrections, %d frames ahead", prompt, frames, late, g.Stats().Corrections, g.Frame()-table.Frame())
	assert.GreaterOrEqual(t, prompt, frames*995/1000)
	assert.LessOrEqual(t, late, int64(frames/200))
	assert.LessOrEqual(t, g.Frame()-table.Frame(), tandem.Frame(10))
}

func TestARightPredictionIsNoRollback(t *testing.T) {
	table := newTable(t, 2, 0, nil)
	g := table.Join(1, func(cfg *clientConfig, _ *guest) { cfg.Delay = inputbuf.Fixed(3) })
	table.Join(2, nil).Controls.Move = 1
	g.Controls.Move = 2
	table.Run(180)
	before := g.Stats()
	table.Run(300)
	assert.Equal(t, before.Rollbacks, g.Stats().Rollbacks)
	assert.Greater(t, g.Stats().Snapshots, before.Snapshots+80)
}

func TestAShotAtWhatWasDrawnHits(t *testing.T) {
	shoot := func(lag func(*guest) authority.Lag) (hits, misses int) {
		match := shootout.Match(2, 0)
		match.Seats[0] = 0
		table := shootout.NewTable(t, netsim.New(1, poor), match, func(cfg *serverConfig, w *world) {
			cfg.View = w.View
			cfg.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
				return shootout.Controls{Move: int8(12 - f/300%2*24)}.Append(dst)
			}
		})
		var drawn int32
		target := authority.Buffer[int32]{Extrapolate: 6}
		g := table.Join(1, func(cfg *clientConfig, g *guest) {
			cfg.OnSnapshot = func(f tandem.Frame) { target.Add(f, g.World.Players[0].X) }
			cfg.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
				return shootout.Controls{Fire: f > 180 && f%7 == 0, Aim: drawn, Lag: lag(g)}.Append(dst)
			}
		})
		for range 3600 {
			table.Run(1)
			from, to, fraction := target.At(g.Viewed())
			drawn = from + int32(math.Round(float64(to-from)*fraction))
		}
		table.Verify()
		return count(table.Log.Effects, shootout.Hit, tandem.EffectConfirmed), count(table.Log.Effects, shootout.Miss, tandem.EffectConfirmed)
	}
	hits, misses := shoot(func(g *guest) authority.Lag { return g.Lag() })
	t.Logf("%d hits and %d misses", hits, misses)
	assert.Greater(t, hits, 450)
	assert.LessOrEqual(t, misses, hits/100)
	for _, lie := range []authority.Lag{0, math.MaxUint16} {
		hits, misses = shoot(func(*guest) authority.Lag { return lie })
		t.Logf("with a lag of %d, %d hits and %d misses", lie, hits, misses)
		assert.Less(t, hits, misses/50)
	}
}

func TestADriftingClientConverges(t *testing.T) {
	table := newTable(t, 1, 0, nil)
	g := table.Join(1, nil)
	table.Run(120)
	g.World.Drift = 1
	moved := 0.0
	for range 600 {
		table.Run(1)
		moved += g.Correction()[0]
		require.LessOrEqual(t, g.World.Players[0].X, int32(g.Frame()-g.Confirmed()), "the error outlived a snapshot")
	}
	stats := g.Stats()
	assert.InDelta(t, -600, moved, 20)
	assert.InDelta(t, -moved, stats.TotalCorrection, 25)
	assert.Greater(t, stats.Corrections, int64(150))

	require.NoError(t, table.Finish())
	table.Run(120)
	assert.ErrorIs(t, g.Err, tandem.ErrEnded)
	assert.Equal(t, table.Game.AppendState(nil), g.Game.AppendState(nil))
}

// tap lets a test see and change what a transport sends.
type tap struct {
	tandem.Transport
	send func(to tandem.PeerID, packet []byte) []byte // nil loses it
}

func (t tap) Send(to tandem.PeerID, packet []byte) error {
	if packet = t.send(to, packet); packet == nil {
		return nil
	}
	return t.Transport.Send(to, packet)
}

func TestHiddenStateIsInNoPacket(t *testing.T) {
	// Besides the search, two matches that differ only in the secrets must send the
	// same bytes, which no encoding can fool.
	overhear := func(view bool, seed uint64, move int8) (heard, card []byte) {
		match := shootout.Match(2, 0)
		match.Seed, match.Seats = seed, []tandem.PeerID{1, 0}
		table := shootout.NewTable(t, netsim.New(1, poor), match, func(cfg *serverConfig, w *world) {
			w.Players[0].Card = 7
			if view {
				cfg.View = func(p tandem.Player, dst []byte) []byte {
					w.Players[1].X = 0
					return w.View(p, dst)
				}
				cfg.Reveal = func(p tandem.Player, effect tandem.Effect) bool { return effect.ID == int32(p) }
			}
			cfg.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
				return shootout.Controls{Move: move, Fire: f%9 == 0, Aim: int32(move) * 9}.Append(dst)
			}
			cfg.Transport = tap{cfg.Transport, func(_ tandem.PeerID, packet []byte) []byte {
				heard = append(heard, packet...)
				return packet
			}}
		})
		g := table.Join(1, nil)
		table.Run(300)
		require.EqualValues(t, 7, g.World.Players[0].Card)
		return heard, binary.LittleEndian.AppendUint64(nil, table.World.Players[1].Card)
	}
	open, card := overhear(false, 1, 0)
	require.True(t, bytes.Contains(open, card), "without a View, the search must find it")
	one, card := overhear(true, 1, 0)
	other, _ := overhear(true, 2, 5)
	assert.False(t, bytes.Contains(one, card))
	assert.True(t, bytes.Equal(one, other))
}

func TestDeltasAreSmall(t *testing.T) {
	table := newTable(t, 2, 1000, nil)
	g := table.Join(1, nil)
	table.Run(1200)
	stats := table.Stats()
	t.Logf("%d bytes a snapshot of %d; %d in all packets", stats.SnapshotBytes/stats.Snapshots, stats.StateBytes/stats.Snapshots, stats.BytesSent/stats.Snapshots)
	assert.Greater(t, g.Stats().Snapshots, int64(340))
	assert.Less(t, stats.BytesSent, stats.StateBytes/10)
}

func TestLargeStatesArriveUnderLoss(t *testing.T) {
	// Deltas of a few packets, and deltas that need the stream.
	for _, crowd := range []int{20_000, 100_000} {
		t.Run(fmt.Sprint(crowd), func(t *testing.T) {
			table := newTable(t, 1, crowd, func(cfg *serverConfig, _ *world) { cfg.Record, cfg.DropAfter = nil, time.Minute })
			table.Run(30)
			g := table.Join(1, nil)
			for ticks := 0; g.Stats().Snapshots < 8; ticks++ {
				require.Less(t, ticks, 3600)
				table.Run(1)
			}
			assert.Less(t, table.Frame()-g.Confirmed(), tandem.Frame(60))
			table.Leave()
			table.Run(300)
			require.ErrorIs(t, g.Err, tandem.ErrEnded)
			assert.True(t, bytes.Equal(table.Game.AppendState(nil), g.Game.AppendState(nil)))
		})
	}
}

func TestEffectsAppearOnceAndAreSettled(t *testing.T) {
	table := newTable(t, 1, 0, nil)
	g := table.Join(1, nil)
	table.Run(120)
	fire := func() {
		g.Controls.Fire = true
		table.Run(1)
		g.Controls.Fire = false
	}
	fire()
	require.Equal(t, 1, count(g.Log.Effects, shootout.Hit, tandem.EffectAppeared), "it is predicted")
	table.Run(60)
	table.Net.Cut(1, 0)
	fire()
	table.Run(40) // too long ago to be played
	table.Net.Heal()
	table.Run(60)
	assert.Equal(t, 2, count(g.Log.Effects, shootout.Hit, tandem.EffectAppeared))
	assert.Equal(t, 1, count(g.Log.Effects, shootout.Hit, tandem.EffectConfirmed))
	assert.Equal(t, 1, count(g.Log.Effects, shootout.Hit, tandem.EffectCancelled))
	assert.GreaterOrEqual(t, table.Stats().LateInputs, int64(10))
	assert.EqualValues(t, 282, table.Frame(), "the server never waits")
}

func TestAnyLoopRateWorks(t *testing.T) {
	for _, rate := range []time.Duration{20, 50, 144} {
		table := newTable(t, 1, 0, nil)
		g := table.Join(1, nil)
		var settled int64
		for ms := time.Duration(0); ms < 20_000; ms++ {
			table.Net.Advance(time.Millisecond)
			require.NoError(t, table.Update(table.Net.Now()))
			if ms*rate/1000 != (ms+1)*rate/1000 {
				table.UpdateGuests()
			}
			if ms == 5000 {
				settled = table.Stats().LateInputs
			}
		}
		require.NoError(t, g.Err)
		assert.Less(t, table.Stats().LateInputs-settled, int64(18), "at %d Hz", rate)
	}
}
