package replay_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replay"
)

func verifyFloating(file []byte) (replay.Report, error) {
	return replay.Verify(bytes.NewReader(file), replaytest.NewFloating)
}

func openFloating(t *testing.T, file []byte) *replay.Playback {
	p, err := replay.Open(bytes.NewReader(file), replaytest.NewFloating)
	require.NoError(t, err)
	return p
}

func TestEachFrameIsGivenItsElapsedTime(t *testing.T) {
	file, states := replaytest.Served{To: 600, Elapsed: replaytest.Uneven}.Record()
	report, err := verifyFloating(file)
	require.NoError(t, err)
	assert.Equal(t, replay.Report{Frames: 600, Variable: true, Elapsed: 150 * time.Second, FinalHash: digest.State(states[599])}, report)
	info, err := replay.Inspect(bytes.NewReader(file))
	require.NoError(t, err)
	assert.True(t, info.Variable)
	assert.Equal(t, 150*time.Second, info.Elapsed)

	p := openFloating(t, file)
	for _, from := range []tandem.Frame{0, 500, 355, 17} {
		require.NoError(t, p.Seek(from))
		assert.Zero(t, p.Tick().Elapsed)
		for frame := from; frame < from+20; frame++ {
			require.NoError(t, p.Step())
			require.Equal(t, replaytest.Uneven(frame), p.Tick().Elapsed)
			require.Equal(t, states[frame], p.Game().AppendState(nil))
		}
	}
}

func TestOtherFloatsStillShowWhatTheServerSaw(t *testing.T) {
	const to = 800
	script := replaytest.Served{To: to, Error: 1e-3, Elapsed: replaytest.Uneven, Settings: map[tandem.Frame]float64{0: 1, 30: 2, 31: 3, 360: 4}}
	hashed, _ := script.Record()
	_, err := verifyFloating(hashed)
	requireDiverged(t, err, 0)

	for _, every := range []tandem.Frame{1, 3, 7} {
		script.Snapshots = every
		file, states := script.Record()
		p := openFloating(t, file)
		for frame := range tandem.Frame(to) {
			require.NoError(t, p.Step())
			require.Equal(t, []tandem.Effect{{ID: int32(frame)}}, p.Tick().Emitted)
			require.Equal(t, replaytest.Uneven(frame), p.Tick().Elapsed)
			if _, changed := script.Settings[frame+1]; !changed {
				stored := (frame+1)%every == 0 || frame == to-1
				require.Equal(t, stored, bytes.Equal(states[frame], p.Game().AppendState(nil)), "frame %d of one in %d", frame, every)
			}
		}
		require.Equal(t, io.EOF, p.Step())
		for _, frame := range []tandem.Frame{21, 735, 378, to, 357} {
			require.NoError(t, p.Seek(frame))
			require.Equal(t, states[frame-1], p.Game().AppendState(nil))
		}

		snapshots := int((to+every-1)/every) + len(script.Settings)
		report, err := verifyFloating(file)
		require.NoError(t, err)
		assert.Equal(t, replay.Report{
			StoredStart: true, OnTrust: true, Snapshots: snapshots, Frames: to,
			Variable: true, Elapsed: 200500 * time.Millisecond, FinalHash: digest.State(states[to-1]),
		}, report)
		info, err := replay.Inspect(bytes.NewReader(file))
		require.NoError(t, err)
		assert.True(t, info.OnTrust)
		assert.EqualValues(t, snapshots, info.Snapshots)
	}
}

func TestSeekingToTheEndLoadsTheLastState(t *testing.T) {
	file, _ := replaytest.Served{To: 25, Snapshots: 1, Settings: map[tandem.Frame]float64{25: 77}}.Record()
	p := openFloating(t, file)
	require.NoError(t, p.Seek(25))
	assert.EqualValues(t, 77, p.Game().(*replaytest.Floating).Values[0])
	assert.Equal(t, io.EOF, p.Step())
}

func TestSettingsInADeterministicMatchAreLoaded(t *testing.T) {
	file, states := replaytest.Served{To: 400, Settings: map[tandem.Frame]float64{5: 1, 360: 2, 400: 3}}.Record()
	report, err := verifyFloating(file)
	require.NoError(t, err)
	assert.True(t, report.StoredStart)
	assert.False(t, report.OnTrust)
	assert.Equal(t, 3, report.Loads)
	assert.EqualValues(t, 400, report.Frames)
	p := openFloating(t, file)
	for _, frame := range []tandem.Frame{361, 6} {
		require.NoError(t, p.Seek(frame))
		assert.Equal(t, states[frame-1], p.Game().AppendState(nil))
	}
}

// fussy refuses a state once it has loaded so many.
type fussy struct {
	replaytest.Floating
	loads int
}

var errFussy = errors.New("no more states")

func (g *fussy) LoadState(src []byte) error {
	if g.loads--; g.loads < 0 {
		return errFussy
	}
	return g.Floating.LoadState(src)
}

func TestARefusedSnapshotIsNamed(t *testing.T) {
	file, _ := replaytest.Served{To: 30, Snapshots: 3, Elapsed: replaytest.Uneven}.Record()
	newGame := func(tandem.Match) (tandem.Game, error) { return &fussy{loads: 3}, nil }
	report, err := replay.Verify(bytes.NewReader(file), newGame)
	requireDiverged(t, err, 8)
	assert.ErrorIs(t, err, errFussy)
	assert.Equal(t, replay.Report{StoredStart: true, OnTrust: true, Snapshots: 2, Frames: 6, Variable: true, Elapsed: 1500 * time.Millisecond}, report)

	p, err := replay.Open(bytes.NewReader(file), newGame)
	require.NoError(t, err)
	assert.ErrorIs(t, p.Seek(20), errFussy)
	assert.ErrorIs(t, p.Step(), errFussy)
	p.Game().(*fussy).loads = 100
	assert.NoError(t, p.Seek(20))
}

func TestAServersFileTellsACutFromDamage(t *testing.T) {
	file, _ := replaytest.Served{To: 25, Snapshots: 2, Elapsed: replaytest.Uneven, Settings: map[tandem.Frame]float64{4: 1}}.Record()
	for size := range file {
		_, err := verifyFloating(file[:size])
		requireOnly(t, err, replay.ErrIncomplete, "cut at %d", size)
		file[size] ^= 4
		_, err = verifyFloating(file)
		requireOnly(t, err, replay.ErrCorrupt, "byte %d", size)
		file[size] ^= 4
	}
}

// FuzzServed edits a server's file and seals it again, as a forger would.
func FuzzServed(f *testing.F) {
	good, _ := replaytest.Served{To: 370, Snapshots: 3, Elapsed: replaytest.Uneven, Settings: map[tandem.Frame]float64{6: 1}}.Record()
	for index := range uint8(12) {
		f.Add(index, uint16(9), []byte{3})
	}
	f.Fuzz(func(t *testing.T, index uint8, offset uint16, patch []byte) {
		records := replaytest.Records(slices.Clone(good))
		record := records[1+int(index)%(len(records)-1)]
		copy(record[int(offset)%len(record):], patch)
		file := replaytest.Seal(records)
		report, err := verifyFloating(file)
		info, inspectErr := replay.Inspect(bytes.NewReader(file))
		require.LessOrEqual(t, report.Frames, info.Frames)
		if err == nil || errors.Is(err, replay.ErrCorrupt) {
			require.Equal(t, err, inspectErr)
		}
		if p, err := replay.Open(bytes.NewReader(file), replaytest.NewFloating); err == nil {
			if end, _ := p.End(); p.Seek(end) == nil {
				require.Equal(t, end, p.Frame())
			}
		}
	})
}
