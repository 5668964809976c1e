package replay_test

import (
	"bytes"
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replay"
)

func verify(file []byte) (replay.Report, error) {
	return replay.Verify(bytes.NewReader(file), replaytest.New)
}

func requireDiverged(t *testing.T, err error, frame tandem.Frame) {
	t.Helper()
	var diverged *replay.DivergedError
	require.ErrorAs(t, err, &diverged)
	require.Equal(t, frame, diverged.Frame)
}

// allocated returns the bytes that run allocates, at best: the count is the process's.
func allocated(run func()) uint64 {
	lowest := ^uint64(0)
	for range 3 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		run()
		runtime.ReadMemStats(&after)
		lowest = min(lowest, after.TotalAlloc-before.TotalAlloc)
	}
	return lowest
}

func TestAGoodFileVerifies(t *testing.T) {
	for _, script := range []replaytest.Script{
		{}, replaytest.Eventful(), {From: 1000, To: 3000}, {From: 5, To: 2001, HashEvery: 70},
	} {
		file := script.Record()
		var last *replaytest.Game
		report, err := replay.Verify(bytes.NewReader(file), func(match tandem.Match) (tandem.Game, error) {
			game, err := replaytest.New(match)
			last = game.(*replaytest.Game)
			return game, err
		})
		require.NoError(t, err)
		require.Equal(t, replay.Report{
			Start: script.From, StoredStart: script.From > 0, Frames: script.To - script.From,
			FinalHash: digest.State(last.AppendState(nil)),
		}, report)

		info, err := replay.Inspect(bytes.NewReader(file))
		require.NoError(t, err)
		require.Equal(t, report, replay.Report{Start: info.Start, StoredStart: info.StoredStart, Frames: info.Frames, FinalHash: info.FinalHash})
		require.Equal(t, script.Events, info.Events)
	}
}

func TestADivergenceIsNamedByItsFrame(t *testing.T) {
	file := replaytest.Script{To: 120}.Record()
	for frame := range tandem.Frame(120) {
		report, err := replay.Verify(bytes.NewReader(file), replaytest.WrongAt(frame))
		requireDiverged(t, err, frame)
		require.Equal(t, frame, report.Frames)
	}
}

func TestWithSparseHashesTheNextCheckFindsIt(t *testing.T) {
	file := replaytest.Script{From: 100, To: 125, HashEvery: 10}.Record()
	for _, c := range []struct{ wrong, named, matched tandem.Frame }{{100, 109, 0}, {113, 119, 10}, {121, 124, 20}} {
		report, err := replay.Verify(bytes.NewReader(file), replaytest.WrongAt(c.wrong))
		requireDiverged(t, err, c.named)
		require.Equal(t, c.matched, report.Frames)
	}
}

func TestAnotherStartingStateDiverges(t *testing.T) {
	_, err := replay.Verify(bytes.NewReader(replaytest.Script{To: 9}.Record()), func(match tandem.Match) (tandem.Game, error) {
		match.Seed++
		return replaytest.New(match)
	})
	requireDiverged(t, err, -1)

	var saved bytes.Buffer
	require.NoError(t, replay.Save(&saved, tandem.Snapshot{Match: soloMatch, State: []byte("odd")}))
	_, err = verify(saved.Bytes())
	requireDiverged(t, err, -1)
	require.ErrorContains(t, err, "a state of 3 bytes")
}

func TestEveryStoredHashAndStateIsCompared(t *testing.T) {
	for name, c := range map[string]struct {
		kind   byte
		offset int // in the body
		frame  tandem.Frame
	}{
		"short hash": {4, 1, 0}, "top of a whole hash": {4, 12, 2}, "keyframe's running hash": {3, 2, 119},
		"keyframe's state": {3, 100, 119}, "final hash": {6, 5, 129},
	} {
		t.Run(name, func(t *testing.T) {
			records := replaytest.Records(replaytest.Script{Rate: 4, To: 130}.Record())
			records[indexOfKind(records, c.kind)][7+c.offset] ^= 1
			report, err := verify(replaytest.Seal(records))
			requireDiverged(t, err, c.frame)
			require.Equal(t, c.frame, report.Frames)
		})
	}
}

func TestAFailingGameGivesAnError(t *testing.T) {
	file := replaytest.Script{To: 20}.Record()
	report, err := replay.Verify(bytes.NewReader(file), replaytest.Meddled(func(_ *replaytest.Game, tick *tandem.Tick) {
		require.Empty(t, tick.Emitted)
		tick.Emit(tandem.Effect{})
		if tick.Frame == 12 {
			panic("no such unit")
		}
	}))
	requireDiverged(t, err, 12)
	require.ErrorContains(t, err, "no such unit")
	require.EqualValues(t, 12, report.Frames)

	unknown := errors.New("unknown map")
	_, err = replay.Verify(bytes.NewReader(file), func(tandem.Match) (tandem.Game, error) { return nil, unknown })
	require.ErrorIs(t, err, unknown)
	_, err = replay.Verify(bytes.NewReader(file), func(tandem.Match) (tandem.Game, error) { panic("bad setup") })
	require.ErrorContains(t, err, "bad setup")
}

// panicsAtEnd is a source with a bug of its own.
type panicsAtEnd struct{ *bytes.Reader }

func (r panicsAtEnd) Read(p []byte) (int, error) {
	if r.Len() == 0 {
		panic("the source's own")
	}
	return r.Reader.Read(p)
}

func TestAPanicOfTheSourceIsNoDivergence(t *testing.T) {
	source := panicsAtEnd{bytes.NewReader(replaytest.Script{To: 20}.Record())}
	require.PanicsWithValue(t, "the source's own", func() { _, _ = replay.Verify(source, replaytest.New) })
}

func TestMemoryDoesNotGrowWithLength(t *testing.T) {
	use := func(minutes tandem.Frame) uint64 {
		file := replaytest.Script{To: minutes * 3600}.Record()
		return allocated(func() {
			_, err := verify(file)
			require.NoError(t, err)
		})
	}
	require.LessOrEqual(t, use(60), use(6)+1024)
}
