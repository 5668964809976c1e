package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
)

type unit struct{ X, Y, Health, Target int32 }

type flat[Units any] struct{ Units Units }

func (*flat[Units]) Step(*tandem.Tick) {}

var sink uint64

// benchmarkRollback times the Updates of a peer that goes back 8 frames in each, against
// nine copies and one hash of as many bytes, taken in turn.
func benchmarkRollback[Units any](b *testing.B) {
	const depth = 8
	net := netsim.New(1, netsim.Link{Delay: (2*depth - 1) * time.Second / 120})
	var sessions [2]*rollback.Session
	for i := range sessions {
		game, err := state.Game(new(flat[Units]))
		require.NoError(b, err)
		sessions[i], err = rollback.New(game, rollback.Config{
			Match: tandem.Match{Rate: 60, Seats: rig.Seats(2)}, Transport: net.Endpoint(tandem.PeerID(i)), Delay: inputbuf.Fixed(0),
			Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, byte(p)*byte(f)) },
		})
		require.NoError(b, err)
	}
	frame := func() time.Duration {
		net.Advance(time.Second / 60)
		require.NoError(b, sessions[1].Update(net.Now()))
		began := time.Now()
		require.NoError(b, sessions[0].Update(net.Now()))
		return time.Since(began)
	}
	for range 120 {
		frame()
	}
	live := sessions[0].Snapshot().State
	var copies [depth + 1][]byte
	for i := range copies {
		copies[i] = append([]byte{}, live...)
	}

	var session, plain time.Duration
	for b.Loop() {
		session += frame()
		require.Equal(b, depth, sessions[0].Stats().RollbackDepth)
		began := time.Now()
		for _, saved := range copies {
			copy(saved, live)
		}
		sink += xxh3.Hash(live)
		plain += time.Since(began)
	}
	b.ReportMetric(float64(session)/float64(b.N), "ns/op")
	b.ReportMetric(float64(session)/float64(plain), "ratio")
}

func BenchmarkRollback1MiB(b *testing.B)  { benchmarkRollback[[1 << 16]unit](b) }
func BenchmarkRollback10MiB(b *testing.B) { benchmarkRollback[[10 << 16]unit](b) }
