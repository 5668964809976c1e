package replay_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replay"
)

func indexOfKind(records [][]byte, kind byte) int {
	return slices.IndexFunc(records, func(record []byte) bool { return record[0] == kind })
}

// requireOnly requires err to be want, and none of the other verdicts.
func requireOnly(t *testing.T, err, want error, context ...any) {
	t.Helper()
	var diverged *replay.DivergedError
	require.ErrorIs(t, err, want, context...)
	require.False(t, errors.As(err, &diverged), context...)
	for _, verdict := range []error{replay.ErrIncomplete, replay.ErrCorrupt, replay.ErrVersion} {
		require.Equal(t, errors.Is(want, verdict), errors.Is(err, verdict), context...)
	}
}

func TestAnyCutIsIncompleteAndPlaysEveryWholeRecord(t *testing.T) {
	file := replaytest.Eventful().Record()
	var whole tandem.Frame
	size := 0
	for _, record := range replaytest.Records(file) {
		for range record {
			report, err := verify(file[:size])
			requireOnly(t, err, replay.ErrIncomplete, "cut at %d", size)
			require.Equal(t, whole, report.Frames, "cut at %d", size)
			size++
		}
		if record[0] == 4 {
			whole += tandem.Frame(record[7])
		}
	}
	require.EqualValues(t, 203, whole)
}

func TestAnyFlippedBitIsCorrupt(t *testing.T) {
	for _, file := range [][]byte{replaytest.Eventful().Record(), replaytest.Script{From: 9, To: 20}.Record()} {
		for bit := range 8 * len(file) {
			file[bit/8] ^= 1 << (bit % 8)
			_, err := verify(file)
			requireOnly(t, err, replay.ErrCorrupt, "bit %d", bit)
			file[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func TestRecordsOutOfPlaceAreCorrupt(t *testing.T) {
	records := replaytest.Records(replaytest.Eventful().Record())
	check := func(what string, i int, parts [][]byte) {
		_, err := verify(slices.Concat(parts...))
		requireOnly(t, err, replay.ErrCorrupt, "record %d %s", i, what)
	}
	for i, record := range records {
		check("repeated", i, slices.Insert(slices.Clone(records), i, record))
		if i < len(records)-1 { // without its last record, a file is cut
			check("dropped", i, slices.Delete(slices.Clone(records), i, i+1))
			check("swapped", i, slices.Replace(slices.Clone(records), i, i+2, records[i+1], record))
		}
	}
	check("followed by junk", len(records), append(records, []byte{0}))
	check("of another kind of file", 0, [][]byte{[]byte("hi")})
}

func TestANewerFileIsToldFromADamagedOne(t *testing.T) {
	records := replaytest.Records(replaytest.Eventful().Record())
	with := func(record []byte) []byte { return replaytest.Seal(slices.Insert(slices.Clone(records), 5, record)) }

	report, err := verify(with(replaytest.Record(0xC0, 1, 2, 3)))
	require.NoError(t, err, "an optional record is skipped")
	require.EqualValues(t, 203, report.Frames)
	_, err = verify(with(replaytest.Record(0x40)))
	requireOnly(t, err, replay.ErrVersion)

	header := records[1]
	records[1] = replaytest.Record(1, append(slices.Clone(header[7:len(header)-4]), "a later field"...)...)
	_, err = verify(replaytest.Seal(records))
	require.NoError(t, err)

	records[0][8] = 2
	_, err = verify(replaytest.Seal(records))
	requireOnly(t, err, replay.ErrVersion)
}

func TestFalseClaimsAreRefusedWithoutAllocating(t *testing.T) {
	start := replaytest.Records(replaytest.Script{}.Record())[:3:3]
	claim := func(kind byte, size uint32) []byte {
		record := replaytest.Record(kind)
		binary.LittleEndian.PutUint32(record[1:], size)
		return record
	}
	keyframe := func(size uint64) []byte {
		return replaytest.Record(3, binary.AppendUvarint([]byte{11: 1, 13: 0}, size)...)
	}
	frame := func(changes ...byte) []byte { return replaytest.Record(4, append([]byte{1, 8: 0}, changes...)...) }
	for message, record := range map[string][]byte{
		"claims 4294967295 bytes":          claim(3, 1<<32-1),
		"it stops after":                   claim(3, 70<<20),
		"size of a state is 1099511627776": keyframe(1 << 40),
		"size of a state is 67108864":      keyframe(tandem.MaxState),
		"number of frames is 1073741824":   replaytest.Record(4, binary.AppendUvarint(nil, 1<<30)...),
		"has none":                         replaytest.Record(4, 0),
		"number of commands is 16383":      frame(0b100_000_00, 0xff, 0x7f),
		"size of a command is 2097151":     frame(0b100_000_00, 1, 0xff, 0xff, 0x7f),
		"size of an input is 257":          frame(0b100_001_00, 0x81, 0x02),
		"a bit of an empty input":          frame(0b100_1_0000),
		"more inputs than frames":          frame(0b111_00000),
		"said to be at frame 5":            replaytest.Record(6, 5, 0, 0, 0, 0, 0, 0, 0, 0),
		"player is 63":                     replaytest.Record(5, byte(tandem.Left), 0, 0, 0, 126, 0, 0),
		"kind 1 is out of place":           start[1],
	} {
		file := replaytest.Seal(append(start, record))
		want := replay.ErrCorrupt
		if message == "it stops after" {
			want = replay.ErrIncomplete
		}
		var err error
		require.Less(t, allocated(func() { _, err = verify(file) }), uint64(100<<10), message)
		requireOnly(t, err, want, message)
		require.ErrorContains(t, err, message)
	}
}

type stuckReader struct{}

func (stuckReader) Read([]byte) (int, error) { return 0, nil }

func TestReadersOfAllKinds(t *testing.T) {
	file := replaytest.Eventful().Record()
	for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader, iotest.HalfReader} {
		_, err := replay.Verify(wrap(bytes.NewReader(file)), replaytest.New)
		require.NoError(t, err)
	}
	for _, size := range []int{0, 5, 30, 500, len(file)} {
		// An unpacker's own ErrUnexpectedEOF is no verdict on the replay.
		for _, failure := range []error{errors.New("bad sector"), io.ErrUnexpectedEOF} {
			_, err := replay.Verify(io.MultiReader(bytes.NewReader(file[:size]), iotest.ErrReader(failure)), replaytest.New)
			requireOnly(t, err, failure)
		}
	}
	_, err := replay.Verify(stuckReader{}, replaytest.New)
	requireOnly(t, err, io.ErrNoProgress)
}

// FuzzVerify edits a good file and seals it again, as a forger would.
func FuzzVerify(f *testing.F) {
	good := replaytest.Eventful().Record()
	f.Add(uint8(4), uint16(12), []byte{0xff})
	f.Fuzz(func(t *testing.T, index uint8, offset uint16, patch []byte) {
		records := replaytest.Records(slices.Clone(good))
		record := records[1+int(index)%(len(records)-1)]
		copy(record[int(offset)%len(record):], patch)
		file := replaytest.Seal(records)
		report, err := verify(file)
		info, inspectErr := replay.Inspect(bytes.NewReader(file))
		require.LessOrEqual(t, report.Frames, info.Frames)
		if err == nil {
			require.NoError(t, inspectErr)
			require.Equal(t, info.Frames, report.Frames)
		}
	})
}
