package bench

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rollback"
)

// idle has a state of 64 bytes and next to no work, so that what is left is the session's.
type idle struct{ state [64]byte }

func (g *idle) Step(t *tandem.Tick) {
	for _, b := range t.Inputs[len(t.Inputs)-1].Data {
		g.state[t.Frame&63] += b
	}
}

func (g *idle) AppendState(dst []byte) []byte { return append(dst, g.state[:]...) }
func (g *idle) LoadState(src []byte) error    { copy(g.state[:], src); return nil }

// mesh is a match at 100 ms and 5% loss, with hashes and recording on.
type mesh struct {
	net      *netsim.Network
	sessions []*rollback.Session
}

func newMesh(t testing.TB, players int) *mesh {
	pads, err := traces.Pads("duel-a")
	require.NoError(t, err)
	m := &mesh{net: netsim.New(1, rig.Trip(100, 0.05))}
	for _, peer := range rig.Seats(players) {
		s, err := rollback.New(&idle{}, rollback.Config{
			Match: tandem.Match{Rate: 60, Seats: rig.Seats(players)}, Transport: m.net.Endpoint(peer), Delay: inputbuf.Fixed(2), Record: io.Discard,
			Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
				return append(dst, pads.Digital(int(p)%2, int(f)+int(p)/2*997)...)
			},
		})
		require.NoError(t, err)
		m.sessions = append(m.sessions, s)
	}
	m.play(t, 600)
	return m
}

func (m *mesh) play(t testing.TB, frames int) {
	for range frames {
		m.net.Advance(time.Second / 60)
		for _, s := range m.sessions {
			if err := s.Update(m.net.Now()); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func benchmarkMesh(b *testing.B, players int) {
	m := newMesh(b, players)
	b.ReportAllocs()
	for b.Loop() {
		m.play(b, 1)
	}
}

// One operation is a frame on every peer, with the simulated network's own work.
func BenchmarkMesh2(b *testing.B)  { benchmarkMesh(b, 2) }
func BenchmarkMesh16(b *testing.B) { benchmarkMesh(b, 16) }
