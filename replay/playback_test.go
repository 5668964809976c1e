package replay_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
)

func open(t require.TestingT, file []byte, newGame func(tandem.Match) (tandem.Game, error)) *replay.Playback {
	p, err := replay.Open(bytes.NewReader(file), newGame)
	require.NoError(t, err)
	return p
}

// statesOf returns the state before each frame, and after the last, as Verify makes them.
func statesOf(t *testing.T, script replaytest.Script) map[tandem.Frame][]byte {
	states := map[tandem.Frame][]byte{script.From: open(t, script.Record(), replaytest.New).Snapshot().State}
	_, err := replay.Verify(bytes.NewReader(script.Record()), replaytest.Meddled(func(g *replaytest.Game, tick *tandem.Tick) {
		states[tick.Frame+1] = g.AppendState(nil)
	}))
	require.NoError(t, err)
	for f := script.From + 1; f <= script.To; f++ {
		if states[f] == nil { // paused
			states[f] = states[f-1]
		}
	}
	return states
}

func TestAnyStepsAndSeeksGiveTheStatesOfStraightPlay(t *testing.T) {
	for _, script := range []replaytest.Script{replaytest.Eventful(), {Rate: 2, From: 17, To: 400, HashEvery: 7}} {
		file, states := script.Record(), statesOf(t, script)
		rapid.Check(t, func(t *rapid.T) {
			cut := file[:len(file)-rapid.IntRange(0, len(file)/2).Draw(t, "cut")]
			p := open(t, cut, replaytest.New)
			info, damage := replay.Inspect(bytes.NewReader(cut))
			end := info.Start + info.Frames
			for _, target := range rapid.SliceOf(rapid.Int64Range(int64(script.From)-2, int64(end)+2)).Draw(t, "targets") {
				want := p.Frame()
				if err := p.Seek(tandem.Frame(target)); tandem.Frame(target) < script.From || tandem.Frame(target) > end {
					require.Error(t, err)
				} else {
					require.NoError(t, err)
					want = tandem.Frame(target)
				}
				require.Equal(t, states[want], p.Snapshot().State)
				switch err := p.Step(); {
				case want < end:
					require.NoError(t, err)
					want++
				case damage == nil:
					require.Equal(t, io.EOF, err)
				default:
					require.ErrorIs(t, err, replay.ErrIncomplete)
				}
				require.Equal(t, want, p.Frame())
				require.Equal(t, states[want], p.Snapshot().State)
			}
			got, err := p.End()
			require.Equal(t, end, got)
			require.Equal(t, damage, err)
		})
	}
}

func TestSeekingInAnHourRunsAtMostThirtySeconds(t *testing.T) {
	const hour, thirtySeconds = 60 * 3600, 30 * 60
	steps := 0
	p := open(t, replaytest.Script{To: hour}.Record(), replaytest.Meddled(func(*replaytest.Game, *tandem.Tick) { steps++ }))
	targets := []tandem.Frame{hour, hour - 1, 0, thirtySeconds, thirtySeconds - 1}
	for random := rand.New(rand.NewPCG(1, 2)); len(targets) < 200; {
		targets = append(targets, tandem.Frame(random.IntN(hour)))
	}
	for _, target := range targets {
		steps = 0
		require.NoError(t, p.Seek(target))
		require.LessOrEqual(t, steps, thirtySeconds, "to frame %d", target)
	}
}

func TestAPlaybackHoldsOnlyItsIndex(t *testing.T) {
	use := func(minutes tandem.Frame) uint64 {
		file := replaytest.Script{To: minutes * 3600}.Record()
		return allocated(func() { require.NoError(t, open(t, file, replaytest.New).Seek(minutes*3600)) })
	}
	short, long := use(6), use(60)
	t.Logf("%s: %d bytes for 6 minutes, %d for 60", runtime.GOARCH, short, long)
	require.LessOrEqual(t, long, short+8<<10)
}

func TestAGrowingFileIsFollowed(t *testing.T) {
	script := replaytest.Eventful()
	rest := script.Record()
	disk, err := os.Create(filepath.Join(t.TempDir(), "live.rep"))
	require.NoError(t, err)
	defer disk.Close()
	var p *replay.Playback
	var events []tandem.Event
	for piece := range slices.Chunk(rest, 7) {
		_, err = disk.Write(piece)
		require.NoError(t, err)
		if p == nil {
			p, err = replay.Open(disk, replaytest.New)
		}
		for err == nil {
			err = p.Step()
			events = append(events, p.Events()...)
		}
		if rest = rest[len(piece):]; len(rest) > 0 {
			require.ErrorIs(t, err, replay.ErrIncomplete)
		}
		if p != nil {
			end, _ := p.End()
			require.Equal(t, p.Frame(), end)
		}
	}
	require.Equal(t, io.EOF, err)
	require.Equal(t, script.Events, events)
	require.Equal(t, statesOf(t, script)[script.To], p.Snapshot().State)
}

func TestADivergedGameIsToldOnceAndMendedByTheNextKeyframe(t *testing.T) {
	script := replaytest.Script{Rate: 2, To: 150} // keyframes at 60 and 120
	states := statesOf(t, script)
	p := open(t, script.Record(), replaytest.WrongAt(70))
	for f := range script.To {
		if err := p.Step(); f == 70 {
			requireDiverged(t, err, 70)
		} else {
			require.NoError(t, err)
		}
		require.Equal(t, f < 70 || f >= 120, bytes.Equal(states[f+1], p.Snapshot().State), "frame %d", f)
	}
	requireDiverged(t, p.Seek(100), 70)
	requireDiverged(t, p.Seek(119), 70)
	require.NoError(t, p.Step())
	require.NoError(t, p.Seek(120))
	require.Equal(t, states[120], p.Snapshot().State)
}

func TestAnotherStartIsToldByTheFirstStep(t *testing.T) {
	p := open(t, replaytest.Script{To: 9}.Record(), func(tandem.Match) (tandem.Game, error) { return new(replaytest.Game), nil })
	requireDiverged(t, p.Step(), -1)
	require.NoError(t, p.Step())
	requireDiverged(t, p.Seek(0), -1)
}

func TestSeekGetsAroundAPanicAndStopsAtDamage(t *testing.T) {
	file := replaytest.Script{Rate: 2, To: 200}.Record()
	file[len(file)-100] ^= 1
	p := open(t, file, replaytest.Meddled(func(_ *replaytest.Game, tick *tandem.Tick) {
		if tick.Frame == 30 {
			panic("boom")
		}
	}))
	require.ErrorContains(t, p.Seek(40), "at frame 30, the game panicked: boom")
	require.ErrorContains(t, p.Step(), "boom")
	require.ErrorIs(t, p.Seek(200), replay.ErrCorrupt)
	require.NoError(t, p.Seek(190))
	require.NoError(t, p.Seek(30))
}

func TestTickHasTheInputsAndEffects(t *testing.T) {
	p := open(t, replaytest.Eventful().Record(), replaytest.Meddled(func(_ *replaytest.Game, tick *tandem.Tick) {
		tick.Emit(tandem.Effect{ID: int32(tick.Frame)})
	}))
	require.NoError(t, p.Seek(3))
	require.Empty(t, p.Tick().Emitted)
	require.NoError(t, p.Step())
	require.Equal(t, []tandem.Effect{{ID: 3}}, p.Tick().Emitted)
	require.Equal(t, "move", string(p.Tick().Inputs[0].Commands[0]))
}

func TestASessionTakesOverFromAnyFrame(t *testing.T) {
	pad := func(player, frame int) []byte { return []byte{byte(frame / 5), byte(player)} }
	script := replaytest.Script{To: 2000, Pad: pad}
	states := statesOf(t, script)
	for _, frame := range []tandem.Frame{0, 1, 1800, 1937} {
		p := open(t, script.Record(), replaytest.New)
		require.NoError(t, p.Seek(frame))
		snapshot := p.Snapshot()
		var recording bytes.Buffer
		s, err := rollback.New(p.Game(), rollback.Config{
			Match: snapshot.Match, Options: tandem.Options{From: &snapshot}, Record: &recording,
			Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, pad(int(p), int(f))...) },
		})
		require.NoError(t, err)
		for i := range 50 {
			require.NoError(t, s.Update(time.Unix(1, 0).Add(time.Duration(i)*time.Second/60)))
		}
		require.Greater(t, s.Frame(), frame+40)
		require.Equal(t, states[s.Frame()], p.Game().AppendState(nil))
		require.NoError(t, s.Close())
		report, err := verify(recording.Bytes())
		require.NoError(t, err)
		require.Equal(t, frame, report.Start)
	}
}

func FuzzPlayback(f *testing.F) {
	file := replaytest.Eventful().Record()
	f.Add(uint16(0), uint16(0), byte(0), int64(190))
	f.Add(uint16(40), uint16(8), byte(1), int64(200))
	f.Fuzz(func(t *testing.T, record, at uint16, flip byte, target int64) {
		records := replaytest.Records(slices.Clone(file))
		altered := records[int(record)%len(records)]
		altered[int(at)%len(altered)] ^= flip
		p, err := replay.Open(bytes.NewReader(replaytest.Seal(records)), replaytest.New)
		if err != nil {
			return
		}
		end, _ := p.End()
		for _, frame := range []tandem.Frame{tandem.Frame(target), end, p.Start()} {
			if p.Seek(frame) == nil {
				require.Equal(t, frame, p.Frame())
			}
			_ = p.Step()
		}
	})
}

// BenchmarkSeek compares the worst seek in an hour, with and without the index,
// with playing to there.
func BenchmarkSeek(b *testing.B) {
	const last = 60*3600 - 1
	file := replaytest.Script{To: last + 1}.Record()
	b.Run("play", func(b *testing.B) {
		for b.Loop() {
			for p := open(b, file, replaytest.New); p.Step() == nil; {
			}
		}
	})
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, open(b, file, replaytest.New).Seek(last))
		}
	})
	b.Run("later", func(b *testing.B) {
		p := open(b, file, replaytest.New)
		require.NoError(b, p.Seek(last))
		for b.Loop() {
			require.NoError(b, p.Seek(0))
			require.NoError(b, p.Seek(last))
		}
	})
}
