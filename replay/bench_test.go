package replay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	duel "github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/testkit/stopwatch"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
)

// recordDuel returns one peer's recording of a minute of duel over a network.
func recordDuel(b *testing.B, match tandem.Match) []byte {
	pads, err := traces.Pads("duel-a")
	require.NoError(b, err)
	net := netsim.New(1, rig.Trip(100, 0.05))
	var files [duel.Players]bytes.Buffer
	var sessions [duel.Players]*rollback.Session
	for i, peer := range match.Seats {
		game, err := duel.New(match)
		require.NoError(b, err)
		sessions[i], err = rollback.New(game, rollback.Config{
			Match: match, Transport: net.Endpoint(peer), Record: &files[i],
			Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
				return append(dst, pads.Digital(int(p), int(f))...)
			},
		})
		require.NoError(b, err)
	}
	for range 60 * duel.Rate {
		net.Advance(time.Second / duel.Rate)
		for _, s := range sessions {
			require.NoError(b, s.Update(net.Now()))
		}
	}
	for _, s := range sessions {
		require.NoError(b, s.Close())
	}
	return files[0].Bytes()
}

// BenchmarkVerify compares verifying a duel with running and hashing it from
// inputs that are ready in memory.
func BenchmarkVerify(b *testing.B) {
	match := tandem.Match{Game: duel.Name, Version: duel.Version, Rate: duel.Rate, Seats: rig.Seats(duel.Players), Setup: []byte(duel.Endless)}
	file := recordDuel(b, match)
	player, err := replay.Open(bytes.NewReader(file), duel.New)
	require.NoError(b, err)
	var frames [][]tandem.Input
	for player.Step() == nil {
		var inputs []tandem.Input
		for _, in := range player.Tick().Inputs {
			inputs = append(inputs, tandem.Input{Present: in.Present, Data: bytes.Clone(in.Data)})
		}
		frames = append(frames, inputs)
	}

	var report replay.Report
	var hash uint64
	verify, bare := stopwatch.Race(b, func() {
		report, err = replay.Verify(bytes.NewReader(file), duel.New)
	}, func() {
		game, _ := duel.New(match)
		var tick tandem.Tick
		var state []byte
		for frame, inputs := range frames {
			tick.Frame, tick.Inputs, tick.Emitted = tandem.Frame(frame), inputs, tick.Emitted[:0]
			game.Step(&tick)
			state = game.AppendState(state[:0])
			hash = xxh3.Hash(state)
		}
	})
	require.NoError(b, err)
	require.Equal(b, report.FinalHash, hash, "both played the same match")
	b.ReportMetric(float64(verify)/float64(len(frames)), "ns/op")
	b.ReportMetric(float64(verify)/float64(bare), "ratio")
}
