package conformance_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/replaytool"
	"github.com/tandem/tandem/state"
)

var twoPlayers = tandem.Match{Game: "arena", Version: "1", Rate: 60, Seats: []tandem.PeerID{0, 1}}

// bystander is a test that keeps its failure to itself.
type bystander struct {
	testing.TB
	name    string
	printed strings.Builder
	failed  bool
}

func (b *bystander) Helper()                         {}
func (b *bystander) Name() string                    { return b.name }
func (b *bystander) Logf(format string, args ...any) { fmt.Fprintf(&b.printed, format+"\n", args...) }
func (b *bystander) Failed() bool                    { return b.failed }
func (b *bystander) FailNow()                        { runtime.Goexit() }
func (b *bystander) Errorf(format string, args ...any) {
	b.Logf(format, args...)
	b.failed = true
}

func (b *bystander) Fatalf(format string, args ...any) {
	b.Errorf(format, args...)
	b.FailNow()
}

func rapidSeed() flag.Value { return flag.Lookup("rapid.seed").Value }

func setSeed(t *testing.T, seed string) {
	previous := rapidSeed().String()
	t.Cleanup(func() { _ = rapidSeed().Set(previous) })
	require.NoError(t, rapidSeed().Set(seed))
}

// failure returns what CheckGame prints, in a folder of its own.
func failure(t *testing.T, cfg conformance.GameConfig) string {
	if rapidSeed().String() == "0" {
		setSeed(t, "1") // a search may miss, so these tests make the same one each time
	}
	t.Chdir(t.TempDir())
	b := &bystander{name: t.Name()}
	var running sync.WaitGroup
	running.Go(func() { conformance.CheckGame(b, cfg) })
	running.Wait()
	t.Log(b.printed.String())
	require.True(t, b.Failed(), "the game passed")
	return b.printed.String()
}

func replayIn(t *testing.T, printed string) (path string, file []byte) {
	found := regexp.MustCompile(`(?m)^replay: (.*)$`).FindStringSubmatch(printed)
	require.NotNil(t, found)
	file, err := os.ReadFile(found[1])
	require.NoError(t, err)
	return found[1], file
}

func TestBrokenGamesAreCaughtByFrameAndField(t *testing.T) {
	for _, c := range []struct {
		name    string
		new     newGame
		verdict string
		check   string
		inputs  int
	}{
		{"first key of a map", arenaWith(firstKeyOfAMap), `frame 2\d: Target is \d in straight play and \d on a second run`, "same inputs", 1},
		{"reads the clock", arenaWith(readsTheClock), `frame 20: Fighters\[1\].Combo is \d+ in`, "same inputs", 1},
		{"mutable global", arenaWith(usesAGlobal), `frame 20: Target is \d+ in`, "same inputs", 1},
		{"global randomness", arenaWith(usesGlobalRandomness), `frame 20: Fighters\[0\].Health is \d+ in`, "same inputs", 1},
		{"random effects", arenaWith(emitsAtRandom), `frame 20: the effects are`, "same inputs", 1},
		{"random start", startsAtRandom, `the starting state: Target is \d+ in`, "same inputs", 0},
		{"field left out of the save", arenaWith(leavesAFieldOut), `frame 21: Fighters\[0\].Health is -3 in straight play and -2 `, "resume in a new game", 1},
		{"cache that outlives a rollback", cachesByFrame, `frame \d+: Guarding is \w+ in straight play and \w+ after a rollback`, "rollback", 1},
		{"leak on each rollback", leaksOnRollback, `frame 29: Guarding is false in straight play and true when the frame runs again`, "sync test", 0},
		{"memory shared by two games", sharesAScratchPad(), `frame 2\d: Guarding is false in straight play and true on peer \d`, "networked", 0},
		{"keeps its inputs", arenaWith(keepsItsInputs), `frame 20: Last\[0\] is \d+ in straight play and \d+ once Inputs are reused`, "no shared memory", 1},
		{"keeps a saved state", board{keepsSrc: true}.new, `frame 20: byte range 0-3 is 0x07000000 .* once LoadState's src is reused`, "save and load", 0},
		{"lends its state", board{lendsCells: true}.new, `frame 20: byte range 0-3 is 0x07000000 .* once a saved state is reused`, "no shared memory", 0},
		{"drops dst", board{dropsDst: true}.new, `frame 0: AppendState did not keep what was in dst`, "no shared memory", 0},
		{"refuses its own state", board{refuses: true}.new, `frame 20: LoadState refused .*: too many cells`, "save and load", 0},
		{"changes its inputs", arenaWith(changesItsInputs), `frame 20: Step changed Inputs\[1\].Data`, "straight play", 1},
		{"panics", arenaWith(panicsOnACommand), `(?s)frame 20: the game panicked: .*index out of range.*broken_games_test.go:\d+ in \S+panicsOnACommand`, "straight play", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			printed := failure(t, conformance.GameConfig{Match: twoPlayers, New: c.new, Frames: 100})
			assert.Regexp(t, c.verdict, printed)
			assert.Contains(t, printed, "check: "+c.check)
			assert.Contains(t, printed, fmt.Sprintf("inputs: %d\n", c.inputs))
			assert.NotContains(t, printed, "flaky")

			path, _ := replayIn(t, printed)
			var output bytes.Buffer
			assert.Zero(t, replaytool.Run([]string{"info", path}, &output, &output), &output)
		})
	}
}

func TestAFailureIsPrintedOnceWithItsSeed(t *testing.T) {
	printed := failure(t, conformance.GameConfig{Match: twoPlayers, New: arenaWith(leavesAFieldOut)})
	assert.Regexp(t, `^frame 21: .*\ncheck: .*\nlook for: .*\ninputs: 1\n.*\nreplay: .*\nTo reproduce, .*-rapid.seed=\d+\)?\n$`, printed)
}

func TestTheReplayBringsTheFaultBack(t *testing.T) {
	for name, game := range map[string]newGame{"global": arenaWith(usesAGlobal), "panic": arenaWith(panicsOnACommand)} {
		t.Run(name, func(t *testing.T) {
			_, file := replayIn(t, failure(t, conformance.GameConfig{Match: twoPlayers, New: game}))
			report, err := replay.Verify(bytes.NewReader(file), game)
			var diverged *replay.DivergedError
			require.ErrorAs(t, err, &diverged)
			assert.EqualValues(t, bell, diverged.Frame)
			assert.EqualValues(t, bell, report.Frames)
		})
	}
}

func TestTheReplayHasDeparturesReturnsAndKeyframes(t *testing.T) {
	game := func(tandem.Match) (tandem.Game, error) {
		return state.Game(&scripted{step: func(g *scripted, t *tandem.Tick) {
			g.Guarding = g.Guarding || !t.Inputs[0].Present
			if g.Guarding && t.Inputs[0].Present && t.Frame >= 70 {
				panic("welcome back")
			}
		}})
	}
	match := twoPlayers
	match.Rate = 1 // a keyframe is due every 30 frames
	printed := failure(t, conformance.GameConfig{Match: match, New: game, Frames: 200})
	assert.Regexp(t, `inputs: 2\n.*player 0 leaves\n.*player 0 returns\n`, printed)

	_, file := replayIn(t, printed)
	report, err := replay.Verify(bytes.NewReader(file), game)
	assert.ErrorContains(t, err, "welcome back")
	assert.EqualValues(t, 70, report.Frames)
}

// The matches end before the bell, so only a frame that runs ahead on a guess can panic.
func TestAPanicOnAGuessIsShownAsStraightPlay(t *testing.T) {
	game := arenaWith(panicsOnACommand)
	printed := failure(t, conformance.GameConfig{Match: twoPlayers, New: game, Frames: bell})
	assert.Regexp(t, `frame 20: the game panicked.*\ncheck: straight play\ninputs: 2\n`, printed)
	_, file := replayIn(t, printed)
	_, err := replay.Verify(bytes.NewReader(file), game)
	assert.ErrorContains(t, err, "index out of range")
}

func TestASeedRepeatsARun(t *testing.T) {
	run := func(seed string) []byte {
		setSeed(t, seed)
		_, file := replayIn(t, failure(t, conformance.GameConfig{Match: twoPlayers, New: arenaWith(panicsOnACommand)}))
		return file
	}
	first := run("7")
	assert.Equal(t, first, run("7"))
	assert.NotEqual(t, first, run("8"))
}

func TestGeneratorsReachTheGame(t *testing.T) {
	printed := failure(t, conformance.GameConfig{
		Match: twoPlayers, New: arenaWith(panicsOnACommand), Input: rapid.Just([]byte{0xab, 0xcd}), Command: rapid.Just([]byte{0xef}),
	})
	assert.Contains(t, printed, "player 1 holds [ab cd]")
	assert.Contains(t, printed, "frame 20: player 0 submits [ef]")
}

func TestASoundFinisherPassesOnAnySeats(t *testing.T) {
	for name, match := range map[string]tandem.Match{
		"alone":            {Rate: 240, Seats: []tandem.PeerID{3}},
		"shared and empty": {Rate: 1, Seats: []tandem.PeerID{5, tandem.NoPeer, 2, 5}},
		"fast":             {Rate: 240, Seats: []tandem.PeerID{0, 1, 2}},
		"beyond a mesh":    {Rate: 30, Seats: make([]tandem.PeerID, 17)},
	} {
		t.Run(name, func(t *testing.T) {
			conformance.CheckGame(t, conformance.GameConfig{Match: match, New: newRace, Frames: 80})
		})
	}
}

func TestABadConfigIsNamed(t *testing.T) {
	for cause, cfg := range map[string]conformance.GameConfig{
		"New is nil":          {Match: twoPlayers},
		"rate":                {Match: tandem.Match{Seats: twoPlayers.Seats}, New: newRace},
		"number of frames":    {Match: twoPlayers, New: newRace, Frames: -1},
		"generated input":     {Match: twoPlayers, New: newRace, Input: rapid.Just(make([]byte, tandem.MaxInput+1))},
		"generated command":   {Match: twoPlayers, New: newRace, Command: rapid.Just(make([]byte, tandem.MaxCommand+1))},
		"New failed: no map":  {Match: twoPlayers, New: func(tandem.Match) (tandem.Game, error) { return nil, errors.New("no map") }},
		"neither a game nor ": {Match: twoPlayers, New: func(tandem.Match) (tandem.Game, error) { return nil, nil }},
	} {
		assert.Contains(t, failure(t, cfg), cause)
	}
}
