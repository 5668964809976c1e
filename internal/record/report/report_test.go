package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/replaytest"
)

func asText(command []byte) string { return string(command) }

func render(t *testing.T, file []byte, name string, check Check) string {
	var page strings.Builder
	require.NoError(t, Write(&page, bytes.NewReader(file), name, Findings{Check: check, Words: asText}))
	require.NotRegexp(t, `NaN|Inf|ZgotmplZ`, page.String())
	return page.String()
}

func TestBarsAndPlotsShowWhatWasRecorded(t *testing.T) {
	file := replaytest.Script{
		To: 1000, Orders: map[tandem.Frame][][]byte{900: {{1}, {2}}},
		Events: []tandem.Event{{Kind: tandem.Left, Frame: 750, Player: 1}},
		Pad: func(player, frame int) []byte {
			if player == 0 && frame >= 250 && frame < 500 {
				return []byte{0, 4}
			}
			return nil
		},
	}.Record()
	page := render(t, file, "a.rep", Check{Diverged: new(tandem.Frame(250))})
	require.Regexp(t, `byte 1, bit 2.*d="M25.00 100V0 H50.00V100z"`, page)
	require.Regexp(t, `>absent.*d="M75.00 100V0 H100.00V100z"`, page)
	require.Regexp(t, `>commands.*d="M90.00 100V0 H90.20V100z"`, page)
	require.Contains(t, page, "2 changes of held input, 2 commands")
	require.Contains(t, page, "<b>Round trip</b>100 ms")
	require.Contains(t, page, `<tr class="marked"><td class="number">250</td><td>00 04</td>`)
}

func TestAPageStaysSmall(t *testing.T) {
	script := replaytest.Script{To: 60 * 3600}
	page := render(t, script.Record(), "hour.rep", Check{})
	t.Log(len(page), "bytes")
	require.Less(t, len(page), 500<<10)

	script = replaytest.Script{To: 1, Events: slices.Repeat([]tandem.Event{{Kind: tandem.Slowed}}, maxEvents+7)}
	require.Contains(t, render(t, script.Record(), "busy.rep", Check{}), "And 7 more")
}

func TestCommandsAreBoundedAndTheRestCounted(t *testing.T) {
	long := bytes.Repeat([]byte("é"), 1000)
	script := replaytest.Script{To: 9, Orders: map[tandem.Frame][][]byte{3: slices.Repeat([][]byte{long}, maxCommands+5), 4: {long, long}}}
	calls := 0
	var page strings.Builder
	require.NoError(t, Write(&page, bytes.NewReader(script.Record()), "", Findings{
		Check: Check{Diverged: new(tandem.Frame(3))},
		Words: func(command []byte) string { calls++; return string(command) },
	}))
	require.Equal(t, maxCommands, strings.Count(page.String(), ">"+strings.Repeat("é", commandCharacters)+"… (2000 bytes)<"))
	require.Contains(t, page.String(), "There are 7 more")
	require.Contains(t, page.String(), fmt.Sprintf("and %d more", maxCommands+5-closeUpCommands))
	require.Equal(t, maxCommands+2*closeUpCommands, calls, "a call may be a trip to a wasm game")
}

func TestASeatShowsItsFirstPeersAndItsLatest(t *testing.T) {
	script := replaytest.Script{To: 1000}
	for frame := range tandem.Frame(maxEvents) {
		script.Events = append(script.Events,
			tandem.Event{Kind: tandem.Left, Frame: 2 * frame, Player: 1, Reason: tandem.Quit},
			tandem.Event{Kind: tandem.Joined, Frame: 2*frame + 1, Player: 1, Peer: 100 + tandem.PeerID(frame)})
	}
	page := render(t, script.Record(), "", Check{})
	require.Contains(t, page, "<b>peer 100</b> from frame 1 until 2 (quit)<")
	require.Regexp(t, fmt.Sprintf(`>%d more, .*\s*<div><b>peer 599</b> from frame 999<`, maxEvents-maxEarlierTenures), page)
	require.Equal(t, 1+maxEarlierTenures+1, strings.Count(page, "<b>peer "))
}

func TestEmptyLateAndCutFiles(t *testing.T) {
	require.Contains(t, render(t, replaytest.Script{}.Record(), "", Check{}), "no network figures")
	require.Contains(t, render(t, replaytest.Script{From: 1 << 30, To: 1<<30 + 300}.Record(), "", Check{}), "300 frames from 1073741824")
	file := replaytest.Eventful().Record()
	require.Contains(t, render(t, file[:len(file)/2], "", Check{}), "the replay is incomplete")
	require.ErrorIs(t, Write(io.Discard, bytes.NewReader(file[:20]), "", Findings{Words: asText}), replayfile.ErrIncomplete)
}

func FuzzWrite(f *testing.F) {
	f.Add(replaytest.Eventful().Record()[:900], byte(0x80), []byte{7, 1, 2, 3, 4, 5, 6, 7, 8})
	f.Fuzz(func(t *testing.T, file []byte, kind byte, body []byte) {
		_ = Write(io.Discard, bytes.NewReader(file), "", Findings{Words: asText})
		records := replaytest.Records(replaytest.Script{To: 60}.Record())
		sealed := replaytest.Seal(slices.Insert(records, 4, replaytest.Record(kind, body...)))
		require.NoError(t, Write(io.Discard, bytes.NewReader(sealed), "", Findings{Words: asText}))
	})
}
