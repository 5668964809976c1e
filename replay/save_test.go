package replay_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replay"
)

var soloMatch = tandem.Match{Game: "toy", Version: "1", Rate: 60, Seats: []tandem.PeerID{0, tandem.NoPeer}, Setup: []byte("map")}

func TestASavedMatchLoadsAndVerifies(t *testing.T) {
	snapshot := tandem.Snapshot{Match: soloMatch, Frame: 1000, State: bytes.Repeat([]byte{7}, 200)}
	var file bytes.Buffer
	require.NoError(t, replay.Save(&file, snapshot))
	saved := file.Bytes()
	loaded, err := replay.Load(bytes.NewReader(saved))
	require.NoError(t, err)
	require.Equal(t, snapshot, loaded)

	report, err := verify(saved)
	require.NoError(t, err)
	require.EqualValues(t, 1000, report.Start)
	require.Zero(t, report.Frames)

	_, err = replay.Load(bytes.NewReader(saved[:len(saved)-1]))
	require.ErrorIs(t, err, replay.ErrIncomplete)
	for _, script := range []replaytest.Script{{}, {From: 5, To: 9}} {
		_, err = replay.Load(bytes.NewReader(script.Record()))
		require.ErrorContains(t, err, "not a saved match")
	}
	require.ErrorContains(t, replay.Save(&file, tandem.Snapshot{Match: soloMatch, Frame: -1}), "frame -1")
}

func TestTheLargestStateGoesThroughAFile(t *testing.T) {
	state := make([]byte, tandem.MaxState+1)
	var limit *tandem.LimitError
	require.ErrorAs(t, replay.Save(new(bytes.Buffer), tandem.Snapshot{Match: soloMatch, State: state}), &limit)

	state = state[:tandem.MaxState]
	_, _ = rand.NewChaCha8([32]byte{}).Read(state) // cannot fail
	// Zeros have the best ratio that a reader must accept, and noise the worst.
	for _, state := range [][]byte{make([]byte, 4<<20), state} {
		path := filepath.Join(t.TempDir(), "big.sav")
		file, err := replay.Create(path)
		require.NoError(t, err)
		require.NoError(t, replay.Save(file, tandem.Snapshot{Match: soloMatch, State: state}))
		require.NoError(t, file.Close())

		saved, err := os.Open(path)
		require.NoError(t, err)
		loaded, err := replay.Load(saved)
		require.NoError(t, saved.Close())
		require.NoError(t, err)
		require.True(t, bytes.Equal(state, loaded.State))
	}
}

func TestASavedMatchKeepsItsServersPart(t *testing.T) {
	save := func(server []byte) ([]byte, error) {
		var file bytes.Buffer
		err := replay.Save(&file, tandem.Snapshot{Match: soloMatch, State: make([]byte, 200), Server: server})
		return file.Bytes(), err
	}
	without, err := save(nil)
	require.NoError(t, err)
	for _, server := range [][]byte{[]byte("orders"), make([]byte, 16<<20)} {
		file, err := save(server)
		require.NoError(t, err)
		loaded, err := replay.Load(bytes.NewReader(file))
		require.NoError(t, err)
		require.True(t, bytes.Equal(server, loaded.Server))
		_, err = verify(file)
		require.NoError(t, err)

		records := replaytest.Records(file)
		require.EqualValues(t, 129, records[3][0], "a kind that older readers skip")
		require.Equal(t, without, replaytest.Seal(slices.Delete(records, 3, 4)))
	}
	file, err := save(make([]byte, 16<<20+1))
	require.ErrorAs(t, err, new(*tandem.LimitError))
	require.Empty(t, file)
}
