package relay_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/replay"
)

// recorded is a match through a relay that records.
type recorded struct {
	*rig.Rig
	t     *testing.T
	hub   *rig.Peer
	relay *relay.Relay
	file  bytes.Buffer
}

func newRecorded(t *testing.T, seed uint64, seats []tandem.PeerID, tweaks ...func(*rig.Config)) *recorded {
	r := &recorded{Rig: rig.New(t, seed, rig.Trip(60, 0.05), seats...), t: t}
	r.hub, r.relay = r.AddRelay(append([]func(*rig.Config){func(c *rig.Config) { c.Record = &r.file }}, tweaks...)...)
	r.hub.After = func() { r.hub.Log = append(r.hub.Log, r.relay.Events()...) }
	return r
}

func (r *recorded) verify() (replay.Report, error) {
	return replay.Verify(bytes.NewReader(r.file.Bytes()), func(tandem.Match) (tandem.Game, error) { return r.NewGame(), nil })
}

// endsAs waits for the relay, and requires its recording to end as a player's does.
func (r *recorded) endsAs(p *rig.Peer) replay.Report {
	r.t.Helper()
	r.End(p, r.hub)
	require.NoError(r.t, r.relay.Close())
	report, err := r.verify()
	require.NoError(r.t, err)
	own, err := r.Verify(p)
	require.NoError(r.t, err)
	require.Equal(r.t, own.Start+own.Frames, report.Start+report.Frames)
	require.Equal(r.t, own.FinalHash, report.FinalHash)
	return report
}

func differing(report replay.Report) (peers []tandem.PeerID) {
	for _, p := range report.Relay.Peers {
		if p.Differs {
			peers = append(peers, p.Peer)
		}
	}
	return peers
}

func hashEvery(frames int) func(*rig.Config) { return func(c *rig.Config) { c.HashEvery = frames } }

func TestARelayRecordsAnEventfulMatch(t *testing.T) {
	for name, mode := range rig.Modes {
		for _, every := range []int{1, 16} {
			t.Run(name, func(t *testing.T) {
				admit := func(c *rig.Config) { c.Admit = func(tandem.PeerID, tandem.Role) bool { return true } }
				r := newRecorded(t, uint64(every), []tandem.PeerID{0, 1, 2, 3, tandem.NoPeer}, admit)
				r.Mode = mode
				peers := r.AddAll(hashEvery(every))
				r.Reach(60, peers...)
				require.NoError(t, peers[0].Submit(0, []byte("small")))
				require.NoError(t, peers[1].Submit(1, bytes.Repeat([]byte("large"), 5000)))
				r.Run(2 * time.Second)
				require.NoError(t, peers[1].Pause())
				r.Run(time.Second)
				require.NoError(t, peers[2].Submit(2, []byte("in the pause")))
				r.Run(time.Second)
				require.NoError(t, peers[0].Resume())
				joiner := r.Add(7, hashEvery(every), rig.As(tandem.Joining, rig.RelayID))
				r.Until(20*time.Second, "a seat", func() bool { return len(joiner.Players()) > 0 })
				r.Run(2 * time.Second)
				peers[2].Leave()
				peers[3].Kill()
				r.Run(8 * time.Second)
				r.Finish(peers[0], peers[1], joiner)

				report := r.endsAs(peers[0])
				assert.True(t, report.Relay.Finished)
				assert.False(t, report.Relay.Partial || report.StoredStart)
				assert.Empty(t, differing(report))
				require.Len(t, report.Relay.Peers, 5)
				for i, p := range []*rig.Peer{peers[0], peers[1], peers[2], peers[3], joiner} {
					assert.InDelta(t, int(p.Confirmed()), int(report.Relay.Peers[i].AgreesBefore), float64(every+4), "peer %d", p.ID)
				}
				info, err := replay.Inspect(&r.file)
				require.NoError(t, err)
				assert.EqualValues(t, 3, info.Commands)
				for _, kind := range []tandem.EventKind{tandem.Paused, tandem.Resumed, tandem.Joined, tandem.Left} {
					require.NotEmpty(t, peers[0].Saw(kind))
					assert.Subset(t, info.Events, peers[0].Saw(kind))
				}
			})
		}
	}
}

func TestARecordingEndsWhereTheGameIsOver(t *testing.T) {
	for name, mode := range rig.Modes {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(24) {
				// One player alone has nobody to give a last word to.
				r := newRecorded(t, seed, rig.Seats(1+int(seed%3)))
				r.Mode, r.NewGame = mode, func() *rig.Game { return &rig.Game{OverAfter: 101} }
				report := r.endsAs(r.AddAll(hashEvery(1 + int(seed%2)*29))[0])
				assert.True(t, report.Relay.Finished)
				assert.EqualValues(t, 101, report.Frames)
				assert.Greater(t, r.relay.Frame(), report.Frames)
				assert.Empty(t, differing(report))
			}
		})
	}
}

func TestAMatchThatAllLeaveIsNotFinished(t *testing.T) {
	r := newRecorded(t, 1, rig.Seats(2))
	peers := r.AddAll()
	for _, p := range peers {
		r.Run(2 * time.Second)
		p.Leave()
	}
	assert.False(t, r.endsAs(peers[1]).Relay.Finished)
}

func TestADesyncedPlayerIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		players, every int
		repair         bool
	}{"of two": {2, 1, false}, "outvoted": {3, 1, false}, "repaired": {3, 1, true}, "seldom hashed": {3, 20, false}} {
		t.Run(name, func(t *testing.T) {
			r := newRecorded(t, 1, rig.Seats(c.players))
			r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: 600} }
			peers := r.AddAll(hashEvery(c.every), func(cfg *rig.Config) { cfg.Repair = c.repair })
			peers[1].Corrupt(205)
			report := r.endsAs(peers[0])
			assert.True(t, report.Relay.Finished)
			require.Equal(t, []tandem.PeerID{1}, differing(report))
			odd := report.Relay.Peers[1]
			assert.True(t, odd.AgreesBefore <= 205 && 205 <= odd.DiffersBy, "%+v", odd)
			assert.LessOrEqual(t, int(odd.DiffersBy-odd.AgreesBefore), c.every+5)
		})
	}
}

func TestAPlayerCannotEndTheMatchByClaimingSo(t *testing.T) {
	r := newRecorded(t, 1, rig.Seats(2))
	r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: 400} }
	peers := r.AddAll()
	peers[1].Game.OverAfter = 150
	report := r.endsAs(peers[0])
	assert.True(t, report.Relay.Finished)
	assert.EqualValues(t, 400, report.Frames)
	assert.Equal(t, []tandem.PeerID{1}, differing(report))
}

func TestAnotherGameDoesNotVerify(t *testing.T) {
	r := newRecorded(t, 1, rig.Seats(2))
	peers := r.AddAll()
	r.Reach(200, peers...)
	r.Finish(peers...)
	r.endsAs(peers[0])
	r.NewGame = func() *rig.Game {
		g := new(rig.Game)
		g.OnStep = func(t *tandem.Tick) { g.Mix += uint64(t.Frame / 120) }
		return g
	}
	_, err := r.verify()
	diverged, ok := errors.AsType[*replay.DivergedError](err)
	require.True(t, ok, err)
	assert.InDelta(t, 120, int(diverged.Frame), 2)
}

func TestASavedStartIsWholeOnlyIfTheRelayHasIt(t *testing.T) {
	saved := &tandem.Snapshot{
		Match: tandem.Match{Game: "rig", Version: "1", Seats: rig.Seats(2)},
		Frame: 5000, State: (&rig.Game{Mix: 77}).AppendState(nil),
	}
	from := func(c *rig.Config) { c.From = saved }
	for _, given := range []bool{true, false} {
		r := newRecorded(t, 1, rig.Seats(2), func(c *rig.Config) {
			if given {
				from(c)
			}
		})
		peers := r.AddAll(from)
		r.Reach(5200, peers...)
		r.Finish(peers...)
		report := r.endsAs(peers[0])
		assert.True(t, report.StoredStart && report.Relay.Finished)
		assert.Equal(t, !given, report.Relay.Partial)
		assert.Equal(t, given, report.Start == saved.Frame)
		assert.Less(t, report.Start, saved.Frame+60)
		assert.Empty(t, differing(report))
	}
}

func TestARelaysCrashLosesUnderASecond(t *testing.T) {
	r := newRecorded(t, 1, rig.Seats(2))
	r.Reach(60, r.AddAll()...)
	for range 40 {
		r.Run(37 * time.Millisecond)
		report, err := r.verify()
		require.ErrorIs(t, err, replay.ErrIncomplete)
		require.Less(t, int(r.relay.Frame()-report.Frames), r.Match.Rate)
	}
	require.NoError(t, r.relay.Close())
	report, err := r.verify()
	require.NoError(t, err)
	assert.False(t, report.Relay.Finished)
	assert.InDelta(t, int(r.relay.Frame()), int(report.Frames), 10)
}

func TestAKilledRelayLeavesItsNetworkSamples(t *testing.T) {
	r := newRecorded(t, 1, rig.Seats(2))
	r.AddAll()
	r.Run(7 * time.Second)
	info, err := replay.Inspect(&r.file)
	require.ErrorIs(t, err, replay.ErrIncomplete)
	assert.EqualValues(t, 3, info.NetworkSamples)
	assert.InDelta(t, 60, info.RoundTrip.Milliseconds(), 20)
	assert.Positive(t, info.Loss)
}

func TestALongMatchOutlastsWhatAVerifierRemembers(t *testing.T) {
	r := newRecorded(t, 1, rig.Seats(2))
	r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: 18_000} }
	peers := r.AddAll()
	r.Reach(18_000, peers...)
	assert.Empty(t, differing(r.endsAs(peers[0])))
	t.Logf("%d bytes a minute", r.file.Len()/5)
	assert.Less(t, r.file.Len()/5, 40_000)
}

type fullDisk struct{ room int }

var errFull = errors.New("the disk is full")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFailedRecordingIsToldOnceAndEndsNoMatch(t *testing.T) {
	for cause, tweak := range map[string]func(*rig.Config){
		"the disk is full": func(c *rig.Config) { c.Record = &fullDisk{500} },
		"another state":    func(c *rig.Config) { c.From = &tandem.Snapshot{State: []byte("other")} },
		"turn-based":       func(*rig.Config) {},
	} {
		r := newRecorded(t, 1, rig.Seats(2), tweak)
		if cause == "turn-based" {
			r.Mode = rig.Turns{}.Mode
		}
		peers := r.AddAll()
		r.Run(4 * time.Second)
		r.Finish(peers...)
		r.End(r.hub)
		failures := r.hub.Saw(tandem.RecordingFailed)
		require.Len(t, failures, 1, cause)
		require.ErrorContains(t, failures[0].Err, cause)
		assert.Equal(t, failures[0].Err, r.relay.Close())
	}
}
