package replaytool

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/bubble"
	"github.com/tandem/tandem/internal/testkit/replaytest"
)

const hostileName = "OK\x1b[2J\nOK\u009b\u202e\xff\U000e0001"

var testGames = []Game{
	{Name: "toy", Version: "0", New: replaytest.WrongAt(0)},
	{Name: "toy", Version: "1", New: replaytest.New},
	{Name: "ending", Version: "1", New: replaytest.NewEnding},
	{Name: "floating", Version: "1", New: replaytest.NewFloating},
	{Name: "patched", Version: "1", New: replaytest.WrongAt(77)},
	{Name: "fragile", Version: "1", New: replaytest.Meddled(func(*replaytest.Game, *tandem.Tick) { panic("not OK") })},
	{Name: "picky", Version: "1", New: func(tandem.Match) (tandem.Game, error) { return nil, errors.New("no such map") }},
}

var serverEvents = []tandem.Event{
	{Kind: tandem.LoadingBegan, Peer: tandem.NoPeer},
	{Kind: tandem.PlayBegan, Peer: tandem.NoPeer},
	{Kind: tandem.Paused, Frame: 60, Player: -1},
	{Kind: tandem.Resumed, Frame: 60, Player: -1},
	{Kind: tandem.TurnBegan, Frame: 61},
	{Kind: tandem.TurnEnded, Frame: 61},
	{Kind: tandem.RequestRefused, Frame: 70, Peer: 1, Err: errors.New("no admin")},
	{Kind: tandem.RequestRefused, Frame: 71, Peer: 1},
	{Kind: tandem.Joined, Frame: 80, Peer: 1},
	{Kind: tandem.Joined, Frame: 90, Peer: 2},
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"replaytool": func() { Main(testGames...) }})
}

func writeReplays(dir string) error {
	named := func(game string) []byte { return replaytest.Script{Game: game, To: 9000}.Record() }
	flipped := func(file []byte) []byte { return append(slices.Clone(file[:len(file)-1]), file[len(file)-1]^1) }
	good, other := replaytest.Eventful().Record(), named("other")
	relayed := func(script replaytest.Relayed) []byte {
		script.To = 150
		file, _ := script.Record()
		return file
	}
	served := func(script replaytest.Served) []byte {
		script.To = 600
		file, _ := script.Record()
		return file
	}
	inexact := served(replaytest.Served{Snapshots: 3, Error: 0.5})
	newer := replaytest.Records(slices.Clone(good))
	newer[0][8]++
	for name, file := range map[string][]byte{
		"good": good, "BOOK": good, "cut": good[:len(good)-1], "flipped": flipped(good), "empty": nil,
		"late": replaytest.Script{From: 60, To: 120}.Record(), "newer": replaytest.Seal(newer),
		"patched": named("patched"), "fragile": named("fragile"), "picky": named("picky"), "hostile": named(hostileName),
		"other": other, "other-cut": other[:len(other)-1], "other-flipped": flipped(other),
		"relay":         relayed(replaytest.Relayed{Edit: replaytest.LiesFrom(40)}),
		"relay-altered": relayed(replaytest.Relayed{Altered: 50}),
		"relay-partial": relayed(replaytest.Relayed{Partial: true}),
		"variable":      served(replaytest.Served{Elapsed: replaytest.Uneven, Events: serverEvents}),
		"settings":      served(replaytest.Served{Settings: map[tandem.Frame]float64{100: 1}}),
		"inexact":       inexact, "inexact-cut": inexact[:len(inexact)-1],
		"inexact-other": served(replaytest.Served{Snapshots: 3}),
		"relay-silent":  relayed(replaytest.Relayed{Edit: func(tandem.PeerID, *replayfile.Claim) bool { return false }}),
	} {
		if err := os.WriteFile(filepath.Join(dir, name+".rep"), file, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// exits runs the tool and requires an exit code, and no "OK" unless that is 0.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec("replaytool", args[1:]...); err != nil {
		var exit interface{ ExitCode() int }
		if !errors.As(err, &exit) {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d", code)
	}
	if code != 0 && strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "OK") {
		ts.Fatalf("a failure printed OK")
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return writeReplays(env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func TestJSONKeepsTextsAndOrder(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, writeReplays(dir))
	var paths []string
	for range 10 {
		paths = append(paths, filepath.Join(dir, "hostile.rep"), filepath.Join(dir, "BOOK.rep"))
	}
	var stdout, stderr bytes.Buffer
	require.Equal(t, 5, Run(append([]string{"verify", "--json", "-j4"}, paths...), &stdout, &stderr, testGames...))
	require.Empty(t, stderr.String())
	require.Regexp(t, `^[ -~\n\x{fffd}]+$`, stdout.String())
	require.NotContains(t, stdout.String(), "OK")
	lines := json.NewDecoder(&stdout)
	for i, path := range paths {
		var got verdict
		require.NoError(t, lines.Decode(&got))
		require.Equal(t, path, got.File)
		require.Equal(t, []string{strings.ToValidUTF8(hostileName, "\ufffd"), "toy"}[i%2], got.Game)
	}
}

func TestProgressShowsOnlyOnLongRuns(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		draw := func(length time.Duration) string {
			var terminal bytes.Buffer
			var done atomic.Int64
			done.Store(500)
			stop := showProgress(&terminal, 999, &done)
			time.Sleep(length)
			stop()
			return terminal.String()
		}
		require.Empty(t, draw(400*time.Millisecond))
		require.Regexp(t, `50%.*\r +\r$`, draw(time.Second))
	})
}
