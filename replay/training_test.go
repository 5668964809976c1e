package replay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
)

func newRigGame(tandem.Match) (tandem.Game, error) { return new(rig.Game), nil }

func TestTrainingLoadsStatesAndItsRecordingVerifies(t *testing.T) {
	online := rig.New(t, 1, rig.Trip(80, 0), 0, 1)
	players := online.AddAll()
	online.Reach(200, players...)
	assert.ErrorContains(t, players[0].Load(players[0].Snapshot()), "only an offline session")
	online.Finish(players...)
	lost, err := replay.Open(bytes.NewReader(players[0].Recording.Bytes()), newRigGame)
	require.NoError(t, err)
	require.NoError(t, lost.Seek(150))

	for name, mode := range map[string]rig.Mode{"rollback": rollback.New, "lockstep": rig.Lockstep} {
		for _, takesOver := range []bool{false, true} {
			r := rig.New(t, 1, rig.Trip(0, 0), 0, 1)
			r.Mode, r.Bare = mode, true
			var recording bytes.Buffer
			p := r.Add(0, func(c *rig.Config) {
				if c.Transport, c.Record, c.SyncTest = nil, &recording, true; takesOver {
					c.From = new(lost.Snapshot())
				}
			})
			r.Run(time.Second)
			drill, hashes := p.Snapshot(), map[tandem.Frame]uint64{}
			for _, saved := range []tandem.Snapshot{drill, lost.Snapshot(), drill} {
				r.Run(20 * time.Second)
				require.NoError(t, p.Load(saved), name)
				assert.Equal(t, saved.State, p.Game.AppendState(nil))
				r.Run(time.Second / 2)
				hashes[p.Confirmed()] = p.Game.Mix
			}
			before := p.Hash()
			drill.State = drill.State[:3]
			require.ErrorContains(t, p.Load(drill), "loading a state")
			drill.Match.Game = "chess"
			require.ErrorContains(t, p.Load(drill), "chess")
			require.Equal(t, before, p.Hash())
			require.NoError(t, p.Load(lost.Snapshot()))
			require.NoError(t, p.Close())

			report, err := replay.Verify(bytes.NewReader(recording.Bytes()), newRigGame)
			require.NoError(t, err, name)
			assert.True(t, report.StoredStart, "a loaded state is taken on trust")
			assert.Equal(t, 4, report.Loads)
			assert.Equal(t, p.Hash(), report.FinalHash)
			playback, err := replay.Open(bytes.NewReader(recording.Bytes()), newRigGame)
			require.NoError(t, err)
			for frame, mix := range hashes {
				require.NoError(t, playback.Seek(frame))
				assert.Equal(t, mix, playback.Game().(*rig.Game).Mix)
			}
		}
	}
}

func TestAStateCannotBeLoadedDuringUpdate(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(0, 0), 0)
	var p *rig.Peer
	var err error
	p = r.Add(0, func(c *rig.Config) {
		c.Transport, c.Input = nil, func(tandem.Player, tandem.Frame, []byte) []byte { err = p.Load(p.Snapshot()); return nil }
	})
	r.Run(time.Second)
	assert.ErrorContains(t, err, "during Update")
}

func TestAnOnlineMatchThatLoadsAStateIsCorrupt(t *testing.T) {
	var file bytes.Buffer
	state := new(rig.Game).AppendState(nil)
	header := replayfile.Header{Match: tandem.Match{Rate: 60, Seats: rig.Seats(2)}, HashEvery: 1, Recorder: 0}
	replayfile.NewWriter(&file, header, replayfile.Keyframe{State: state}, true).Load(state)
	_, err := replay.Verify(&file, newRigGame)
	assert.ErrorIs(t, err, replay.ErrCorrupt)
}
