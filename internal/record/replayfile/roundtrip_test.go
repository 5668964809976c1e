package replayfile_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/replaytest"
)

func header(players int) replayfile.Header {
	match := tandem.Match{Game: "toy", Version: "1", Seed: 7, Rate: 60}
	for player := range players {
		match.Seats = append(match.Seats, tandem.PeerID(player))
	}
	return replayfile.Header{Match: match, Mode: "rollback", HashEvery: 1}
}

func newWriter(dst io.Writer, players int) *replayfile.Writer {
	return replayfile.NewWriter(dst, header(players), replayfile.Keyframe{}, true)
}

// readAll calls visit for each item of a file that must be whole.
func readAll(t require.TestingT, file io.Reader, visit func(*replayfile.Reader, replayfile.Item)) *replayfile.Reader {
	r, err := replayfile.NewReader(file)
	require.NoError(t, err)
	for {
		item, err := r.Next()
		if errors.Is(err, io.EOF) {
			return r
		}
		require.NoError(t, err)
		visit(r, item)
	}
}

func drawInput(t *rapid.T, held []byte) tandem.Input {
	in := tandem.Input{Present: true, Data: slices.Clone(held)}
	switch edits := rapid.IntRange(-2, 3).Draw(t, "edits"); {
	case edits == -2:
		size := rapid.SampledFrom([]int{0, 1, 2, 3, 17, 256}).Draw(t, "size")
		in.Data = bytes.Repeat([]byte{rapid.Byte().Draw(t, "fill")}, size)
	case len(held) > 0:
		for range edits {
			bit := rapid.IntRange(0, 8*len(held)-1).Draw(t, "bit")
			in.Data[bit/8] ^= 1 << (bit % 8)
		}
	}
	if rapid.IntRange(0, 4).Draw(t, "orders") == 4 {
		in.Commands = rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, 5), 1, 3).Draw(t, "commands")
	}
	return in
}

func TestAnyHistoryComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := header(rapid.SampledFrom([]int{1, 2, 3, 64}).Draw(t, "players"))
		h.Match.Rate = rapid.SampledFrom([]int{1, 6, 240}).Draw(t, "rate")
		h.HashEvery = rapid.SampledFrom([]int{1, 3, 1000}).Draw(t, "hash interval")
		h.Match.Setup, h.Params = []byte("map"), []byte("window")
		now := replayfile.Keyframe{
			Frame: tandem.Frame(rapid.Int64Range(0, 1<<40).Draw(t, "start")),
			State: []byte("state"), Seats: slices.Clone(h.Match.Seats),
		}
		var file bytes.Buffer
		var want, got []string
		w := replayfile.NewWriter(&file, h, now, false)
		inputs := make([]tandem.Input, len(now.Seats))
		chains := map[tandem.Frame]uint64{}
		for range rapid.IntRange(0, 30).Draw(t, "steps") {
			player := rapid.IntRange(0, len(inputs)-1).Draw(t, "player")
			event := tandem.Event{Frame: now.Frame, Player: tandem.Player(player), Peer: 77}
			switch rapid.IntRange(0, 11).Draw(t, "action") {
			case 11:
				w.Keyframe(now)
				want = append(want, fmt.Sprint(now))
			case 10:
				event.Kind, now.Seats[player], inputs[player] = tandem.Left, tandem.NoPeer, tandem.Input{}
			case 9:
				event.Kind, now.Seats[player] = tandem.Joined, event.Peer
			case 8:
				event.Kind, now.Paused = tandem.Paused, true
			case 7:
				event.Kind, now.Paused = tandem.Resumed, false
			}
			if event.Kind != 0 {
				w.Event(event)
				want = append(want, event.String())
			}
			if now.Seats[player] != tandem.NoPeer {
				inputs[player] = drawInput(t, inputs[player].Data)
			}
			for p := range inputs {
				inputs[p].Present = now.Seats[p] != tandem.NoPeer
			}
			for range rapid.SampledFrom([]int{1, 1, 2, 9}).Draw(t, "frames") {
				if digest.Checked(now.Frame, h.HashEvery) {
					now.Chain = digest.Chain(now.Chain, 1)
					chains[now.Frame] = now.Chain
				}
				w.Frame(inputs, now.Chain)
				want = append(want, fmt.Sprint(now.Frame, inputs, !now.Paused || len(inputs[player].Commands) > 0))
				inputs[player].Commands = nil
				now.Frame++
			}
		}
		w.End(42)
		require.NoError(t, w.Err())

		r := readAll(t, &file, func(r *replayfile.Reader, item replayfile.Item) {
			switch f := r.Frame; item {
			case replayfile.FrameItem:
				got = append(got, fmt.Sprint(f.Number, f.Inputs, f.Stepped))
				chain, checked := chains[f.Number]
				require.Equal(t, checked, f.HashMask != 0)
				require.Equal(t, chain&f.HashMask, f.Hash)
			case replayfile.EventItem:
				got = append(got, r.Event.String())
			case replayfile.KeyframeItem:
				got = append(got, fmt.Sprint(r.Keyframe))
			}
		})
		require.Equal(t, want, got)
		require.Equal(t, h, r.Header)
		require.EqualValues(t, 42, r.FinalHash)
	})
}

func TestTheFullestAndEmptiestRecords(t *testing.T) {
	idle, full := make([]tandem.Input, tandem.MaxPlayers), make([]tandem.Input, tandem.MaxPlayers)
	commands := make([][]byte, tandem.MaxWaitingCommands)
	commands[0], commands[7] = bytes.Repeat([]byte{1}, tandem.MaxCommand), bytes.Repeat([]byte{2}, 16<<10)
	for player := range full {
		idle[player].Present = true
		full[player] = tandem.Input{Present: true, Data: make([]byte, tandem.MaxInput), Commands: commands}
	}
	h := header(tandem.MaxPlayers)
	h.Match.Rate = tandem.MaxRate
	var file bytes.Buffer
	w := replayfile.NewWriter(&file, h, replayfile.Keyframe{}, true)
	for range 399 {
		w.Frame(idle, 0)
	}
	w.Frame(full, 0)
	w.End(0)
	r := readAll(t, &file, func(r *replayfile.Reader, item replayfile.Item) {
		if item == replayfile.FrameItem && r.Frame.Number == 399 {
			for _, in := range r.Frame.Inputs {
				require.True(t, slices.EqualFunc(commands, in.Commands, bytes.Equal))
			}
		}
	})
	require.EqualValues(t, 400, r.Position())
}

func TestEventsAndSamplesComeBack(t *testing.T) {
	events := []tandem.Event{
		{Kind: tandem.Evidence, Frame: 900, Peer: 2, Report: &tandem.DesyncReport{
			Frame: 900, Compared: 905, Peer: 2, Odd: tandem.NoPeer,
			Differences: []tandem.Difference{{Path: "Fighters[1].Vel.X", Local: "2.5", Remote: "2.49998"}},
		}},
		{Kind: tandem.RecordingFailed, Frame: -1, Player: -1, Err: errors.New("no space")},
		{Kind: 200, Reason: 99},
	}
	var file bytes.Buffer
	w := newWriter(&file, 1)
	for _, e := range events {
		w.Event(e)
	}
	huge := tandem.Difference{Path: strings.Repeat("x", 5000)}
	w.Event(tandem.Event{Report: &tandem.DesyncReport{Differences: slices.Repeat([]tandem.Difference{huge}, 5000)}})
	var samples, gotSamples []replayfile.Sample
	for i := range 20 {
		samples = append(samples, replayfile.Sample{
			Frame: tandem.Frame(120 * i), RoundTrip: 101300 * time.Microsecond, Jitter: time.Millisecond,
			Loss: 0.051, Delay: 2, RollbackDepth: 3, Stalls: i, BytesPerSecond: 900,
		})
		w.Network(samples[i])
	}
	w.Network(replayfile.Sample{RoundTrip: -time.Second, Loss: math.NaN(), Stalls: -1})
	w.End(0)

	var got []tandem.Event
	readAll(t, &file, func(r *replayfile.Reader, item replayfile.Item) {
		switch item {
		case replayfile.EventItem:
			got = append(got, r.Event)
		case replayfile.SampleItem:
			gotSamples = append(gotSamples, r.Sample)
		}
	})
	require.Equal(t, events, got[:3])
	require.Equal(t, slices.Repeat([]tandem.Difference{{Path: huge.Path[:1024]}}, 256), got[3].Report.Differences)
	require.Equal(t, append(samples, replayfile.Sample{}), gotSamples)
}

// A reader that does not know the flag ignores it, so nothing else may change.
func TestAnApproximateReportDiffersByOneFlag(t *testing.T) {
	body := func(approximate bool) []byte {
		event := tandem.Event{Kind: tandem.Desync, Report: &tandem.DesyncReport{Frame: 203, Approximate: approximate}}
		var file bytes.Buffer
		w := newWriter(&file, 1)
		w.Event(event)
		w.End(0)
		record := slices.Clone(replaytest.Records(file.Bytes())[3])
		var got []tandem.Event
		readAll(t, &file, func(r *replayfile.Reader, item replayfile.Item) {
			if item == replayfile.EventItem {
				got = append(got, r.Event)
			}
		})
		require.Equal(t, []tandem.Event{event}, got)
		return record[7 : len(record)-4]
	}
	const flagsAt = 6
	want := body(false)
	want[flagsAt] |= 4
	require.Equal(t, want, body(true))
}

func TestFollowsAGrowingFile(t *testing.T) {
	whole := replaytest.Eventful().Record()
	records := replaytest.Records(whole)
	written := len(slices.Concat(records[:3]...))
	growing := bytes.NewBuffer(slices.Clone(whole[:written]))
	r, err := replayfile.NewReader(growing)
	require.NoError(t, err)
	for item := replayfile.Item(0); item != replayfile.EndItem; {
		if item, err = r.Next(); err != nil {
			require.ErrorIs(t, err, replayfile.ErrIncomplete)
			growing.WriteByte(whole[written])
			written++
		}
	}
	require.EqualValues(t, 203, r.Position())
}

// Released replays have such records, though the writer makes none.
func TestARecordMayHoldSeveralSamples(t *testing.T) {
	const network, figures, step = 128, 1, 2 * 30
	records := slices.Insert(replaytest.Records(replaytest.Script{To: 60}.Record()), 3, replaytest.Record(network, figures, step, 10, step, 20))
	var samples []replayfile.Sample
	readAll(t, bytes.NewReader(replaytest.Seal(records)), func(r *replayfile.Reader, item replayfile.Item) {
		if item == replayfile.SampleItem {
			samples = append(samples, r.Sample)
		}
	})
	require.Equal(t, []replayfile.Sample{{Frame: 30, RoundTrip: time.Millisecond}, {Frame: 60, RoundTrip: 2 * time.Millisecond}}, samples)
}

// The bytes on the format's page pin the format.
func TestTheDocumentedExample(t *testing.T) {
	state := []byte("start")
	var file bytes.Buffer
	chain := digest.State(state)
	w := replayfile.NewWriter(&file, header(2), replayfile.Keyframe{State: state, Chain: chain}, true)
	for _, inputs := range [][]tandem.Input{
		{{Present: true, Data: []byte{0, 0}}, {Present: true}},
		{{Present: true, Data: []byte{0, 2}}, {Present: true, Commands: [][]byte{[]byte("go")}}},
		{{Present: true, Data: []byte{3, 2}}, {Present: true}},
	} {
		chain = digest.Chain(chain, digest.State(state))
		w.Frame(inputs, chain)
	}
	w.Event(tandem.Event{Kind: tandem.Left, Frame: 3, Peer: 1, Player: 1, Reason: tandem.Quit})
	w.Keyframe(replayfile.Keyframe{Frame: 3, State: state, Chain: chain, Seats: []tandem.PeerID{0, tandem.NoPeer}})
	w.Network(replayfile.Sample{Frame: 3, RoundTrip: 100 * time.Millisecond, Loss: 0.05, Delay: 2})
	w.End(digest.State(state))

	page, err := os.ReadFile("../../../docs/replay-format.md")
	require.NoError(t, err)
	var documented strings.Builder
	for _, line := range regexp.MustCompile(`(?m)^[a-z]+ +((?:[0-9a-f]{2,} *)+)\r?$`).FindAllSubmatch(page, -1) {
		documented.WriteString(strings.ReplaceAll(string(line[1]), " ", ""))
	}
	require.Equal(t, documented.String(), hex.EncodeToString(file.Bytes()))
}

func FuzzReader(f *testing.F) {
	for _, record := range replaytest.Records(replaytest.Eventful().Record())[1:] {
		f.Add(record[0], record[7:len(record)-4], uint8(3))
	}
	start := replaytest.Records(replaytest.Script{}.Record())[:3]
	f.Add(start[1][0], start[1][7:len(start[1])-4], uint8(1))
	relayed, _ := replaytest.Relayed{To: 2}.Record()
	f.Add(byte(0), relayed, uint8(0))
	f.Add(byte(7), []byte{1}, uint8(2))
	f.Add(byte(8), []byte{1, 0, 0, 0xab, 0xcd, 1<<2 | 2, 1, 2, 3, 4, 5, 6, 7, 8}, uint8(3))
	served, _ := replaytest.Served{To: 4, Snapshots: 2, Elapsed: replaytest.Uneven, Settings: map[tandem.Frame]float64{2: 1}}.Record()
	f.Add(byte(0), served, uint8(0))
	for _, record := range replaytest.Records(served)[2:] {
		f.Add(record[0], record[7:len(record)-4], uint8(2))
	}
	f.Add(byte(129), []byte{1, 0, 7}, uint8(3))
	servedStart := serverStart()
	relayStart := replaytest.Records(relayed)[:5:5]
	f.Fuzz(func(t *testing.T, kind byte, body []byte, at uint8) {
		// Right checksums let the fuzzer reach the bodies' decoders.
		records := slices.Insert(slices.Clone(start), 1+int(at+2)%3, replaytest.Record(kind, body...))
		for _, file := range [][]byte{
			body, replaytest.Seal(records),
			replaytest.Seal(append(relayStart, replaytest.Record(kind, body...))),
			replaytest.Seal(append(servedStart, replaytest.Record(kind, body...))),
		} {
			r, err := replayfile.NewReader(bytes.NewReader(file))
			for err == nil {
				_, err = r.Next()
			}
			require.True(t, errors.Is(err, io.EOF) || errors.Is(err, replayfile.ErrCorrupt) ||
				errors.Is(err, replayfile.ErrIncomplete) || errors.Is(err, replayfile.ErrVersion), err)
		}
	})
}
