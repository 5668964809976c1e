package replayfile_test

import (
	"bytes"
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/internal/testkit/traces"
)

func TestAMinuteOfADuelIsSmall(t *testing.T) {
	for _, name := range []string{"duel-a", "duel-b"} {
		pads, err := traces.Pads(name)
		require.NoError(t, err)
		perMinute := func(pad func(player, frame int) []byte) int {
			return len(replaytest.Script{To: tandem.Frame(pads.Frames()), Pad: pad}.Record()) * 3600 / pads.Frames()
		}
		digital := perMinute(pads.Digital)
		t.Logf("%s: %d bytes a minute on digital pads, %d on analog", name, digital, perMinute(pads.Analog))
		require.LessOrEqual(t, digital, 11400)
	}
}

// player feeds a writer a duel's frames as a session does.
func player(t testing.TB) (playFrame func()) {
	pads, err := traces.Pads("duel-a")
	require.NoError(t, err)
	now := replayfile.Keyframe{State: make([]byte, 200), Seats: header(2).Match.Seats}
	w := replayfile.NewWriter(io.Discard, header(2), now, true)
	t.Cleanup(func() { require.NoError(t, w.Err()) })
	inputs := []tandem.Input{{Present: true}, {Present: true}}
	return func() {
		if w.KeyframeDue() {
			w.Keyframe(now)
		}
		inputs[0].Data, inputs[1].Data = pads.Digital(0, int(now.Frame)), pads.Digital(1, int(now.Frame))
		w.Frame(inputs, uint64(now.Frame))
		now.Frame++
		if now.Frame%120 == 0 {
			w.Network(replayfile.Sample{Frame: now.Frame})
		}
	}
}

func TestWritingAllocatesNothingFromTheFirstFrame(t *testing.T) {
	// The count is the whole process's, and the compressor's table is in a pool
	// that the runtime may empty, so the best of several runs counts.
	fewest := ^uint64(0)
	for range 20 {
		playFrame := player(t)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 2000 {
			playFrame()
		}
		runtime.ReadMemStats(&after)
		if fewest = min(fewest, after.Mallocs-before.Mallocs); fewest == 0 {
			break
		}
	}
	require.Zero(t, fewest)
}

func BenchmarkFrame(b *testing.B) {
	playFrame := player(b)
	b.ReportAllocs()
	for b.Loop() {
		playFrame()
	}
}

func TestACrashLosesUnderASecondAndSeekingRunsThirtyAtMost(t *testing.T) {
	for _, rate := range []int{1, 2, 20, 60, 240} {
		var keyframes []tandem.Frame
		file := replaytest.Script{Rate: rate, To: tandem.Frame(61 * rate)}.Record()
		readAll(t, bytes.NewReader(file), func(r *replayfile.Reader, item replayfile.Item) {
			if item == replayfile.KeyframeItem {
				keyframes = append(keyframes, r.Keyframe.Frame/tandem.Frame(rate))
			}
		})
		require.Equal(t, []tandem.Frame{30, 60}, keyframes)

		h := header(1)
		h.Match.Rate = rate
		var disk bytes.Buffer
		w := replayfile.NewWriter(&disk, h, replayfile.Keyframe{}, true)
		r, err := replayfile.NewReader(&disk)
		require.NoError(t, err)
		for frames := 1; frames <= 3*rate; frames++ {
			w.Frame([]tandem.Input{{Present: true}}, 0)
			for err = nil; err == nil; {
				_, err = r.Next()
			}
			require.Less(t, frames-int(r.Position()), rate)
		}
	}
}

type shortWriter struct{ writes int }

func (w *shortWriter) Write(p []byte) (int, error) {
	w.writes++
	return len(p) - 1, nil
}

func TestAShortWriteIsFinal(t *testing.T) {
	var dst shortWriter
	w := newWriter(&dst, 1)
	w.Frame([]tandem.Input{{Present: true}}, 0)
	w.Event(tandem.Event{Kind: tandem.Started})
	w.Flush()
	w.End(0)
	require.ErrorIs(t, w.Err(), io.ErrShortWrite)
	require.Equal(t, 1, dst.writes)
}

func TestWhatCouldNotBePlayedIsRefused(t *testing.T) {
	frame := func(inputs ...tandem.Input) func(*replayfile.Writer) {
		return func(w *replayfile.Writer) { w.Frame(inputs, 0) }
	}
	event := func(e tandem.Event) func(*replayfile.Writer) {
		return func(w *replayfile.Writer) { w.Event(e) }
	}
	for message, misuse := range map[string]func(*replayfile.Writer){
		"0 inputs for 1 players":        frame(),
		"came or went without an event": frame(tandem.Input{}),
		"size of an input is 257":       frame(tandem.Input{Present: true, Data: make([]byte, 257)}),
		"number of commands is 4097":    frame(tandem.Input{Present: true, Commands: make([][]byte, 4097)}),
		"size of a command is 65537":    frame(tandem.Input{Present: true, Commands: [][]byte{make([]byte, 65537)}}),
		"for frame 5":                   event(tandem.Event{Kind: tandem.Paused, Frame: 5}),
		"player is 1":                   event(tandem.Event{Kind: tandem.Left, Player: 1}),
		"joins from no peer":            event(tandem.Event{Kind: tandem.Joined, Peer: tandem.NoPeer}),
		"a keyframe has frame 9":        func(w *replayfile.Writer) { w.Keyframe(replayfile.Keyframe{Frame: 9}) },
	} {
		w := newWriter(io.Discard, 1)
		misuse(w)
		require.ErrorContains(t, w.Err(), message)
	}
	w := newWriter(io.Discard, 0)
	w.Frame(nil, 0)
	require.ErrorContains(t, w.Err(), "number of players is 0")
	require.False(t, w.KeyframeDue())
}
