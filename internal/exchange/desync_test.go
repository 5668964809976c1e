package exchange_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
)

// only returns the one event of a kind that p must have seen.
func only(t *testing.T, p *rig.Peer, kind tandem.EventKind) tandem.Event {
	t.Helper()
	require.Len(t, p.Saw(kind), 1, "%v on peer %d, among %v", kind, p.ID, p.Log)
	return p.Saw(kind)[0]
}

func TestADesyncIsReportedWithEvidenceByTheEnd(t *testing.T) {
	const frames = 120
	for _, bad := range []tandem.Frame{0, 57, frames - 1} {
		for seed := range uint64(20) {
			r := rig.New(t, seed, rig.Trip(100, 0.3), 0, 1)
			r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: frames} }
			a, b := r.Add(0), r.Add(1)
			b.Corrupt(bad)
			r.End(a, b)
			for _, p := range []*rig.Peer{a, b} {
				desync, report := only(t, p, tandem.Desync), only(t, p, tandem.Evidence).Report
				require.Equal(t, []any{bad, 1 - p.ID}, []any{desync.Frame, desync.Peer})
				require.Equal(t, tandem.NoPeer, report.Odd, "one of two cannot be blamed")
				require.Equal(t, bad, report.Compared)
				require.Len(t, report.Differences, 1)
				require.Equal(t, "byte 2", report.Differences[0].Path)
			}
			// Running the replays again tells who was wrong.
			r.Verified(a)
			_, err := r.Verify(b)
			var diverged *replay.DivergedError
			require.ErrorAs(t, err, &diverged)
			require.Equal(t, bad, diverged.Frame)
		}
	}
}

func TestADesyncJustBeforeLeavingIsReported(t *testing.T) {
	for seed := range uint64(20) {
		r := rig.New(t, seed, rig.Trip(100, 0.3), 0, 1)
		a, b := r.Add(0), r.Add(1)
		b.Corrupt(99)
		for _, p := range []*rig.Peer{a, b} {
			p.After = func() {
				if p.Frame() >= 98 {
					p.Leave()
				}
			}
		}
		r.End(a, b)
		assert.EqualValues(t, 99, only(t, a, tandem.Desync).Frame)
		assert.EqualValues(t, 99, only(t, b, tandem.Desync).Frame)
	}
}

func TestTheOddOneOutIsNamed(t *testing.T) {
	for _, players := range []int{3, 5} {
		r := rig.New(t, 1, rig.Trip(100, 0.1), rig.Seats(players)...)
		peers := r.AddAll()
		peers[1].Corrupt(200)
		r.Reach(900, peers...)
		for _, p := range peers {
			desync := only(t, p, tandem.Desync)
			assert.Equal(t, []any{tandem.Frame(200), tandem.PeerID(1)}, []any{desync.Frame, desync.Peer})
			assert.Regexp(t, `^frame 200: byte 2 is 0x.. here and 0x.. on peer \d; peer 1 is the odd one out$`, only(t, p, tandem.Evidence).Report.String())
		}
	}
}

func TestAHashIntervalNamesTheFirstCheckedFrame(t *testing.T) {
	for bad, want := range map[tandem.Frame]tandem.Frame{0: 19, 39: 39, 40: 59, 103: 104} {
		t.Run(fmt.Sprint(bad), func(t *testing.T) {
			r := rig.New(t, 1, rig.Trip(100, 0.1), 0, 1)
			r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: 105} }
			peers := r.AddAll(func(c *rig.Config) { c.HashEvery = 20 })
			peers[1].Corrupt(bad)
			r.End(peers...)
			for _, p := range peers {
				assert.Equal(t, want, only(t, p, tandem.Desync).Frame)
				assert.Equal(t, want, only(t, p, tandem.Evidence).Report.Compared)
			}
			r.Verified(peers[0])
		})
	}
}

func TestASpectatorsDesyncIsItsOwn(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0.1), 0, 1)
	peers := r.AddAll()
	spectator := r.Add(5, func(c *rig.Config) { c.Role = tandem.Watching })
	spectator.Corrupt(200)
	r.Run(15 * time.Second)
	desync := only(t, spectator, tandem.Desync)
	assert.Equal(t, []any{tandem.Frame(200), spectator.ID}, []any{desync.Frame, desync.Peer})
	r.Finish(peers...)
}

func TestADesyncedPeerServesNobody(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(50, 0), 0, 1, 2, tandem.NoPeer)
	players := r.AddAll()
	players[2].Corrupt(30)
	r.Until(5*time.Second, "the desync", func() bool { return len(players[2].Saw(tandem.Desync)) > 0 })

	joiner, spectator := r.Add(3, rig.As(tandem.Joining, 2)), r.Add(4, rig.As(tandem.Watching, 2))
	r.Run(2 * time.Second)
	assert.ErrorIs(t, joiner.Err, tandem.ErrRefused)
	assert.ErrorIs(t, spectator.Err, tandem.ErrRefused)
}

func TestADesyncIsExactOrSaysThatItIsNot(t *testing.T) {
	exact := 0
	for seed := range uint64(100) {
		r := rig.New(t, seed, rig.Trip(100, 0.1), 0, 1)
		peers := r.AddAll()
		peers[1].Corrupt(200)
		first := -1
		r.Until(time.Minute, "the desync", func() bool {
			first = slices.IndexFunc(peers, func(p *rig.Peer) bool { return len(p.Saw(tandem.Desync)) > 0 })
			return first >= 0
		})
		require.NoError(t, peers[first].Close())
		r.Run(12 * time.Second)
		if report := only(t, peers[1-first], tandem.Desync).Report; !report.Approximate {
			require.EqualValues(t, 200, report.Frame)
			exact++
		}
	}
	assert.GreaterOrEqual(t, exact, 90, "the question that the other asked holds the answer")
}

func TestAHashAloneGivesAnApproximateFrame(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0), 0, 1)
	peers := r.AddAll(rig.Delay(8))
	peers[1].Corrupt(200)
	r.Reach(198, peers...)
	r.Net.Cut(0, 1) // so that peer 1 learns nothing
	r.Run(time.Second)
	require.NoError(t, peers[1].Close())
	r.Run(time.Second)
	assert.True(t, only(t, peers[0], tandem.Desync).Report.Approximate)
}

func TestANewcomerGetsTheMajoritysState(t *testing.T) {
	for odd := range 3 {
		for _, arrival := range []time.Duration{-300 * ms, -100 * ms, 0, 100 * ms, 5 * time.Second} {
			eachLayout(t, rig.Trip(60, 0), append(rig.Seats(3), tandem.NoPeer), func(t *testing.T, r *rig.Rig) {
				peers := r.AddAll()
				peers[odd].Corrupt(60)
				r.Run(1200*ms + arrival)
				late := r.Add(3, joining)
				r.Run(8 * time.Second)
				require.NotEmpty(t, late.Players(), "%s", r)
				_, differs := rig.Differ(late, peers[(odd+1)%3])
				assert.False(t, differs)
			})
		}
	}
}
