package replaytool

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
)

// tally is a game with field names. Faulty ones gain a point on frame 100.
type tally struct {
	Frames int32
	Score  [2]int32
}

func (g *tally) Step(t *tandem.Tick) {
	g.Frames++
	for p, in := range t.Inputs {
		g.Score[p] += int32(len(in.Data))
	}
}

type faultyTally struct{ tally }

func (g *faultyTally) Step(t *tandem.Tick) {
	if g.tally.Step(t); t.Frame == 100 {
		g.Score[1]++
	}
}

var (
	tallyGame  = Game{Name: "tally", New: func(tandem.Match) (tandem.Game, error) { return state.Game(new(tally)) }}
	tallyMatch = tandem.Match{Game: "tally", Rate: 10, Seats: []tandem.PeerID{0, 1}}
)

func saved(t *testing.T, file []byte) string {
	path := filepath.Join(t.TempDir(), "match.rep")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	return path
}

// playTally records so many updates of a session for each game, offline if there is one.
func playTally(t *testing.T, updates int, options tandem.Options, games ...tandem.Game) (paths []string) {
	network := netsim.New(1, netsim.Link{Delay: 50 * time.Millisecond})
	files := make([]bytes.Buffer, len(games))
	var sessions []*rollback.Session
	for i, game := range games {
		config := rollback.Config{
			Match: tallyMatch, Record: &files[i], Options: options,
			Input: func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, 1) },
		}
		if len(games) > 1 {
			config.Transport = network.Endpoint(tandem.PeerID(i))
		}
		s, err := rollback.New(game, config)
		require.NoError(t, err)
		sessions = append(sessions, s)
	}
	for range updates {
		network.Advance(time.Second / 10)
		for _, s := range sessions {
			require.NoError(t, s.Update(network.Now()))
		}
	}
	for i, s := range sessions {
		require.NoError(t, s.Close())
		paths = append(paths, saved(t, files[i].Bytes()))
	}
	return paths
}

func named[T any, P interface {
	*T
	tandem.Stepper
}](t *testing.T, world P) tandem.Game {
	game, err := state.Game(world)
	require.NoError(t, err)
	return game
}

func desyncedPair(t *testing.T) (good, bad string) {
	paths := playTally(t, 400, tandem.Options{}, named(t, new(tally)), named(t, new(faultyTally)))
	return paths[0], paths[1]
}

// inspect runs the tool with the games, and requires its exit code and some texts.
func inspect(t *testing.T, games []Game, args []string, code status, texts ...string) string {
	t.Helper()
	var out bytes.Buffer
	require.Equal(t, int(code), Run(args, &out, &out, games...), out.String())
	for _, text := range texts {
		require.Contains(t, out.String(), text)
	}
	require.Regexp(t, `^[ -~\n\x{fffd}]+$`, out.String())
	return out.String()
}

func TestDiffOfALiveDesync(t *testing.T) {
	good, bad := desyncedPair(t)
	inspect(t, []Game{tallyGame}, []string{"diff", good, bad}, diverged,
		"inputs  the same", "hashes  first differ after frame 100", "differs after frame 299, the first",
		"Score[1]: 300 in A, 301 in B", "reproduces A", "differs from B after frame 100", "Score[1] is 101 here and 102 on peer 1")
	inspect(t, nil, []string{"diff", good, bad}, diverged,
		"first differ after frame 100", "byte 8: 0x2c in A, 0x2d in B", "cannot run A", "Score[1] is 102 here and 101 on peer 0")

	var got comparison
	require.NoError(t, json.Unmarshal([]byte(inspect(t, []Game{tallyGame}, []string{"diff", "--json", good, bad}, diverged)), &got))
	require.Equal(t, &finding{299, []pair{{"Score[1]", "300", "301"}}}, got.State)
	require.Equal(t, new(tandem.Frame(100)), got.Files[1].Diverged)
}

func TestAnApproximateDesyncIsShownAsSuch(t *testing.T) {
	for _, approximate := range []bool{false, true} {
		path := saved(t, replaytest.Script{To: 60, Events: []tandem.Event{{Kind: tandem.Evidence, Frame: 30, Report: &tandem.DesyncReport{
			Frame: 23, Compared: 23, Peer: 1, Odd: tandem.NoPeer, Approximate: approximate,
			Differences: []tandem.Difference{{Path: "Score", Local: "1", Remote: "2"}},
		}}}}.Record())
		for _, args := range [][]string{{"info", path}, {"dump", path}, {"diff", path, path}} {
			text, object := inspect(t, nil, args, passed, "frame 23"), inspect(t, nil, append(args, "--json"), passed)
			require.Equal(t, approximate, strings.Contains(text, "frame 23 or earlier: Score"), text)
			require.Equal(t, approximate, strings.Contains(object, `"approximate":true`), object)
		}
		inspect(t, nil, []string{"report", path}, passed)
		page, err := os.ReadFile(path + ".html")
		require.NoError(t, err)
		require.Equal(t, approximate, bytes.Contains(page, []byte("<h3>Frame 23 or earlier")))
	}
}

type healingTally struct{ faultyTally }

func (g *healingTally) Step(t *tandem.Tick) {
	if g.faultyTally.Step(t); t.Frame == 200 {
		g.Score[1]--
	}
}

func TestDiffOfADesyncThatHeals(t *testing.T) {
	good, bad := playTally(t, 400, tandem.Options{}, named(t, new(tally))), playTally(t, 400, tandem.Options{}, named(t, new(healingTally)))
	inspect(t, nil, []string{"diff", good[0], bad[0]}, diverged, "first differ after frame 100", "the same again after frame 299")
}

func TestDiffOfFilesThatStartApart(t *testing.T) {
	games := []Game{tallyGame}
	whole := playTally(t, 500, tandem.Options{}, named(t, new(tally)))[0]
	resumed := func(world tally) string {
		from := tandem.Snapshot{Match: tallyMatch, Frame: 50, State: named(t, &world).AppendState(nil)}
		return playTally(t, 100, tandem.Options{From: &from}, named(t, new(tally)))[0]
	}
	same := resumed(tally{50, [2]int32{50, 50}})
	inspect(t, games, []string{"diff", whole, same}, passed, "shared frames from 50", "result  same")
	inspect(t, nil, []string{"diff", same, whole}, noGame, "result  undecided")
	inspect(t, games, []string{"diff", whole, resumed(tally{50, [2]int32{7, 50}})}, diverged,
		"differs after frame 49", "Score[0]: 50 in A, 7 in B")
}

func TestDiffOfInputsAndDamage(t *testing.T) {
	base := replaytest.Eventful()
	file := base.Record()
	changed := func(change func(*replaytest.Script)) []byte {
		script := base
		change(&script)
		return script.Record()
	}
	for name, c := range map[string]struct {
		other []byte
		code  status
		texts []string
	}{
		"same":    {file, passed, []string{"the same on all 203 shared frames", "hashes  the same"}},
		"shorter": {changed(func(s *replaytest.Script) { s.To = 90 }), passed, []string{"all 90 shared"}},
		"sparser": {changed(func(s *replaytest.Script) { s.HashEvery = 4 }), passed, []string{"cannot be compared"}},
		"cut":     {file[:len(file)/2], incomplete, []string{"the replay is incomplete", "result  same"}},
		"flipped": {append(file[:len(file):len(file)], 0), corrupt, []string{"bytes follow the end"}},
		"text":    {[]byte("hello"), corrupt, []string{"does not start as"}},
		"apart":   {replaytest.Script{Rate: 6, From: 900, To: 910}.Record(), diverged, []string{"no frame in common"}},
		"game":    {changed(func(s *replaytest.Script) { s.Game = hostileName }), diverged, []string{`game: "toy" version "1" in A`}},
		"held": {changed(func(s *replaytest.Script) {
			s.Pad = func(player, frame int) []byte { return []byte{byte(min(frame/7, 5)), byte(player)} }
		}), diverged, []string{"first differ on frame 42", "player 1: 0601 in A, 0501 in B", "state   differs after frame 42\n"}},
		"command": {changed(func(s *replaytest.Script) { s.Orders = map[tandem.Frame][][]byte{3: {[]byte("move")}} }),
			diverged, []string{"on frame 3", "player 0's command 1: (empty) in A, missing in B"}},
		"leave": {changed(func(s *replaytest.Script) { s.Events = nil }), diverged, []string{"on frame 152", "player 1: absent in A"}},
	} {
		t.Run(name, func(t *testing.T) {
			inspect(t, testGames, []string{"diff", saved(t, file), saved(t, c.other)}, c.code, c.texts...)
		})
	}
	inspect(t, nil, []string{"diff", saved(t, file), saved(t, file)}, passed)
	inspect(t, nil, []string{"diff", saved(t, file), "missing.rep"}, unreadable, "missing.rep")
}

func TestState(t *testing.T) {
	good, bad := desyncedPair(t)
	games := []Game{tallyGame}
	inspect(t, games, []string{"state", good, "--frame", "100"}, passed, "after frame 100, 12 bytes\nFrames = 101\nScore[0] = 101\nScore[1] = 101\n")
	inspect(t, games, []string{"state", good, "--frame", "-1", "--json"}, passed, `{"path":"Frames","offset":0,"size":4,"value":"0"}`)
	inspect(t, games, []string{"state", bad, "--frame", "100"}, diverged, "warning", "Score[1] = 101")
	inspect(t, games, []string{"state", bad, "--frame", "299"}, passed, "Score[1] = 301")
	inspect(t, games, []string{"state", good, "--frame", "9223372036854775807"}, unreadable, "must be from -1 to")
	inspect(t, nil, []string{"state", good}, noGame, `"tally"`)

	file := replaytest.Eventful().Record()
	inspect(t, testGames, []string{"state", saved(t, file)}, passed, "after frame 202, 200 bytes", "bytes 192-199 = ")
	inspect(t, testGames, []string{"state", saved(t, file[:len(file)/2]), "--frame", "200"}, incomplete)
	inspect(t, testGames, []string{"state", saved(t, replaytest.Script{Game: "fragile", To: 5}.Record())}, unreadable, "panicked")
}

func TestReport(t *testing.T) {
	good, bad := desyncedPair(t)
	page := func(games []Game, path string) string {
		inspect(t, games, []string{"report", path}, passed, "wrote")
		text, err := os.ReadFile(path + ".html")
		require.NoError(t, err)
		return string(text)
	}
	require.Contains(t, page([]Game{tallyGame}, good), "Verified")
	require.Contains(t, page([]Game{tallyGame}, bad), "Diverged: the game differs from the recording at frame 100")
	require.Contains(t, page(nil, bad), "Not re-simulated")
	require.Contains(t, page(nil, bad), "<td>tally.Score[1]</td><td>102</td><td>101</td>")
	require.Equal(t, 1, strings.Count(page(nil, bad), "<h3>Frame 100"))

	inspect(t, nil, []string{"report", good, "-o", bad}, unreadable, "which is a replay")
	inspect(t, nil, []string{"info", bad}, passed)
	text := saved(t, []byte("hello"))
	inspect(t, nil, []string{"report", text}, corrupt)
	require.NoFileExists(t, text+".html")
}
