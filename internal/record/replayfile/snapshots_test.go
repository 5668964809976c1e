package replayfile_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/replaytest"
)

const framesKind, featuresKind, stateKind, snapshotsKind = 4, 10, 11, 12

var alone = []tandem.Input{{Present: true}}

func newServerWriter(dst io.Writer, variable, snapshots bool, state []byte) *replayfile.Writer {
	h := header(1)
	h.Variable, h.Snapshots = variable, snapshots
	return replayfile.NewWriter(dst, h, replayfile.Keyframe{State: state}, false)
}

func TestAnyTimesAndStatesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		variable, snapshots := rapid.Bool().Draw(t, "variable"), rapid.Bool().Draw(t, "snapshots")
		now := replayfile.Keyframe{State: []byte("the first state"), Seats: []tandem.PeerID{0}}
		var file bytes.Buffer
		var want, got []string
		w := newServerWriter(&file, variable, snapshots, now.State)
		for range rapid.IntRange(0, 40).Draw(t, "steps") {
			at := rapid.IntRange(0, len(now.State)).Draw(t, "at")
			added := bytes.Repeat([]byte{rapid.Byte().Draw(t, "fill")}, rapid.SampledFrom([]int{0, 1, 20, 900}).Draw(t, "added"))
			now.State = slices.Concat(now.State[:at], added, now.State[rapid.IntRange(at, len(now.State)).Draw(t, "removed"):])
			switch rapid.IntRange(0, 6).Draw(t, "action") {
			case 0:
				w.Keyframe(now)
				want = append(want, fmt.Sprintf("keyframe %x", now.State))
			case 1:
				w.Flush()
			case 2, 3, 4:
				w.State(now.State)
				want = append(want, fmt.Sprintf("state %x", now.State))
			default:
				for range rapid.SampledFrom([]int{1, 1, 49}).Draw(t, "frames") {
					var elapsed time.Duration
					if variable {
						elapsed = time.Duration(rapid.Int64Range(0, int64(tandem.MaxElapsed)).Draw(t, "elapsed"))
						w.Elapsed(elapsed)
					}
					if !w.Repeat(0) {
						w.Frame(alone, 0)
					}
					want = append(want, fmt.Sprint("frame ", now.Frame, elapsed))
					now.Frame++
				}
			}
		}
		w.End(0)
		require.NoError(t, w.Err())

		r := readAll(t, &file, func(r *replayfile.Reader, item replayfile.Item) {
			switch f := r.Frame; item {
			case replayfile.FrameItem:
				require.Equal(t, snapshots, f.HashMask == 0)
				if got = append(got, fmt.Sprint("frame ", f.Number, f.Elapsed)); f.Stored {
					got = append(got, fmt.Sprintf("state %x", f.State))
				}
			case replayfile.LoadItem:
				got = append(got, fmt.Sprintf("state %x", r.Loaded))
			case replayfile.KeyframeItem:
				got = append(got, fmt.Sprintf("keyframe %x", r.Keyframe.State))
			}
		})
		require.Equal(t, want, got)
		require.Equal(t, [2]bool{variable, snapshots}, [2]bool{r.Header.Variable, r.Header.Snapshots})
	})
}

// meter counts writes.
type meter struct{ writes, bytes int }

func (m *meter) Write(p []byte) (int, error) {
	m.writes, m.bytes = m.writes+1, m.bytes+len(p)
	return len(p), nil
}

// server records a state of 64 KiB on every frame, with 20 changes.
func server(t testing.TB, dst io.Writer) (playFrame func()) {
	state, random := make([]byte, 64<<10), rand.New(rand.NewPCG(1, 2))
	_, _ = rand.NewChaCha8([32]byte{}).Read(state) // cannot fail
	w := newServerWriter(dst, true, true, state)
	t.Cleanup(func() { require.NoError(t, w.Err()) })
	return func() {
		for range 20 {
			binary.LittleEndian.PutUint32(state[4*random.IntN(len(state)/4):], random.Uint32())
		}
		w.Elapsed(16*time.Millisecond + time.Duration(random.IntN(1e6)))
		w.Frame(alone, 0)
		w.State(state)
	}
}

func TestAStateOnEveryFrameIsCheap(t *testing.T) {
	var disk meter
	playFrame := server(t, &disk)
	disk = meter{}
	for range 600 {
		playFrame()
	}
	t.Logf("%d writes, %d bytes a frame", disk.writes, disk.bytes/600)
	assert.Less(t, disk.writes, 25)
	assert.Less(t, disk.bytes, 600*180)
	assert.Zero(t, testing.AllocsPerRun(600, playFrame))
}

func BenchmarkState(b *testing.B) {
	playFrame := server(b, io.Discard)
	b.ReportAllocs()
	for b.Loop() {
		playFrame()
	}
}

func TestACrashLosesUnderASecond(t *testing.T) {
	for _, elapsed := range []time.Duration{time.Second / 60, time.Second / 5} {
		for _, every := range []int{1, 7} {
			var disk meter
			w := newServerWriter(&disk, elapsed > time.Second/60, true, nil)
			for frame, waiting := 1, time.Duration(0); frame < 500; frame++ {
				disk, waiting = meter{}, waiting+elapsed
				require.Less(t, waiting, time.Second)
				if elapsed > time.Second/60 {
					w.Elapsed(elapsed)
				}
				if w.Frame(alone, 0); disk.writes > 0 {
					disk, waiting = meter{}, elapsed
				}
				if frame%every == 0 {
					w.State([]byte("state"))
				}
				if disk.writes > 0 {
					waiting = 0
				}
			}
			require.NoError(t, w.Err())
		}
	}
}

func TestAStateMayGrowToAnySizeAtOnce(t *testing.T) {
	var file bytes.Buffer
	w := newServerWriter(&file, false, true, nil)
	want, got := []int{100, 200, 400, 800, 1600, 3200, 0, 20 << 20}, []int(nil)
	for _, size := range want {
		w.Frame(alone, 0)
		w.State(make([]byte, size))
	}
	w.End(0)
	readAll(t, &file, func(r *replayfile.Reader, item replayfile.Item) {
		if item == replayfile.FrameItem {
			got = append(got, len(r.Frame.State))
		}
	})
	require.Equal(t, want, got)
}

func TestWhatAServerCannotWrite(t *testing.T) {
	for message, misuse := range map[string]func(*replayfile.Header, *replayfile.Writer) *replayfile.Writer{
		"covers -1ns":    func(_ *replayfile.Header, w *replayfile.Writer) *replayfile.Writer { w.Elapsed(-1); return w },
		"covers 2s":      func(_ *replayfile.Header, w *replayfile.Writer) *replayfile.Writer { w.Elapsed(2e9); return w },
		"fixed timestep": func(_ *replayfile.Header, w *replayfile.Writer) *replayfile.Writer { w.Elapsed(1); return w },
		"needs a stored start": func(h *replayfile.Header, _ *replayfile.Writer) *replayfile.Writer {
			h.Snapshots = true
			return replayfile.NewWriter(io.Discard, *h, replayfile.Keyframe{}, true)
		},
		"a relay's recording has a state": func(h *replayfile.Header, _ *replayfile.Writer) *replayfile.Writer {
			h.Relayed = true
			w := replayfile.NewWriter(io.Discard, *h, replayfile.Keyframe{}, true)
			w.State(nil)
			return w
		},
	} {
		assert.ErrorContains(t, misuse(new(header(1)), newWriter(io.Discard, 1)).Err(), message)
	}
}

// serverStart is the records up to the start of a file with both features, and a state of 1,000 bytes.
func serverStart() [][]byte {
	var file bytes.Buffer
	newServerWriter(&file, true, true, make([]byte, 1000))
	return slices.Clip(replaytest.Records(file.Bytes()))
}

func packed(kind byte, body ...byte) []byte {
	return replaytest.Record(kind, snappy.Encode(nil, body)...)
}

func readToFault(file []byte, skim bool) error {
	r, err := replayfile.NewReader(bytes.NewReader(file))
	if err == nil && skim {
		r.Skim()
	}
	for err == nil {
		_, err = r.Next()
	}
	return err
}

func TestFalseTimesAndStatesAreCorrupt(t *testing.T) {
	frame, empty := replaytest.Record(framesKind, 1, 0, 0b101_00000), []byte{0, 1, 0, 0, 0, 0}
	require.ErrorIs(t, readToFault(replaytest.Seal(append(serverStart(), packed(snapshotsKind, empty...), frame)), false), replayfile.ErrIncomplete)
	for message, records := range map[string][][]byte{
		"elapsed time is not from 0":     {replaytest.Record(framesKind, 1, 1, 0b101_00000)},
		"to 1s":                          {replaytest.Record(framesKind, append(binary.AppendVarint([]byte{1}, 1e9+1), 0b101_00000)...)},
		"not followed by their frames":   {packed(snapshotsKind, empty...), packed(stateKind, 0)},
		"out of order":                   {packed(snapshotsKind, slices.Concat(empty, empty)...), frame},
		"of no frame":                    {packed(snapshotsKind, 1, 1, 0, 0, 0, 0), frame},
		"cut short":                      {packed(snapshotsKind, 0, 255, 255, 255, 255), frame},
		"does not follow":                {packed(snapshotsKind, 0, 1, 0, 0, 0, 9), frame},
		"from the one before: malformed": {packed(stateKind, 0xd0, 0x0f, 0, 0xd0, 0x0f, 0, 0xd1, 0x0f, 0xcf, 0x0f)}, // twice its base
		"not offline":                    {packed(9, 1)},
		"kind 10 is out of place":        {replaytest.Record(featuresKind, 1)},
	} {
		for _, skim := range []bool{false, true} {
			err := readToFault(replaytest.Seal(append(serverStart(), records...)), skim)
			assert.ErrorIs(t, err, replayfile.ErrCorrupt, message)
			assert.ErrorContains(t, err, message)
		}
	}
	records := serverStart()
	records[2] = replaytest.Record(featuresKind, 4)
	assert.ErrorIs(t, readToFault(replaytest.Seal(records), false), replayfile.ErrVersion)
	records[2] = replaytest.Record(featuresKind, 1)
	assert.ErrorContains(t, readToFault(replaytest.Seal(append(records, packed(snapshotsKind, empty...))), false), "did not announce")
}

// An older reader reports a newer version at the first kind from 10 to 127.
func TestAnOlderReaderStopsBeforeWhatItCannotPlay(t *testing.T) {
	kinds := func(script replaytest.Served) (kinds []byte) {
		script.To = 2
		file, _ := script.Record()
		for _, record := range replaytest.Records(file)[1:] {
			kinds = append(kinds, record[0])
		}
		return kinds
	}
	assert.Equal(t, []byte{1, 2, 4, 6}, kinds(replaytest.Served{}))
	assert.Equal(t, []byte{1, 10, 2, 4, 4, 6}, kinds(replaytest.Served{Elapsed: func(tandem.Frame) time.Duration { return time.Second }}))
	assert.Equal(t, []byte{1, 10, 3, 12, 4, 6}, kinds(replaytest.Served{Snapshots: 1}))
	assert.Equal(t, []byte{1, 2, 4, 11, 4, 6}, kinds(replaytest.Served{Settings: map[tandem.Frame]float64{1: 1}}))
}

// FuzzSnapshots packs its input, so that it reaches the deltas.
func FuzzSnapshots(f *testing.F) {
	f.Add([]byte{0, 1, 0, 0, 0, 0, 1, 3, 0, 0, 0, 1, 1, 7}, []byte{2, 2, 1, 0b110_00000})
	f.Add([]byte{0xe8, 0x07, 0, 0xd0, 0x0f}, []byte{1, 0, 0b101_00000})
	start := serverStart()
	f.Fuzz(func(t *testing.T, states, frames []byte) {
		for _, kind := range []byte{snapshotsKind, stateKind} {
			file := replaytest.Seal(append(start, packed(kind, states...), replaytest.Record(framesKind, frames...)))
			require.Equal(t, readToFault(file, true), readToFault(file, false))
		}
	})
}
