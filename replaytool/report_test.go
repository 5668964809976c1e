package replaytool

import (
	"bytes"
	"errors"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
)

var markup = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`)

// textOfPage is what a reader sees, on one line.
func textOfPage(t *testing.T, path string) string {
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(string(page), " "))), " ")
}

func reportOn(t *testing.T, file []byte, code status, games ...Game) string {
	t.Helper()
	path := saved(t, file)
	inspect(t, games, []string{"report", path}, code, "wrote")
	return textOfPage(t, path+".html")
}

func released(t *testing.T, name string) []byte {
	file, err := os.ReadFile(filepath.Join("..", "conformance", "vectors", "replays", name))
	require.NoError(t, err)
	return file
}

// killedAfter returns what each kind of recorder has written so long into an online match.
func killedAfter(t *testing.T, length time.Duration) map[string][]byte {
	link := netsim.Link{Delay: 50 * time.Millisecond}
	var relayed bytes.Buffer
	r := rig.New(t, 1, link, 0, 1)
	r.AddRelay(func(c *rig.Config) { c.Record = &relayed })
	players := r.AddAll()
	r.Run(length)
	table := shootout.NewTable(t, netsim.New(1, link), shootout.Match(2, 0), nil)
	table.Join(1, nil)
	table.Run(int(length * 60 / time.Second))
	return map[string][]byte{"player": players[0].Recording.Bytes(), "relay": relayed.Bytes(), "server": table.Replay.Bytes()}
}

func TestAKilledRecordersMatchIsOnlineWithItsSamples(t *testing.T) {
	for recorder, file := range killedAfter(t, time.Second) {
		page := reportOn(t, file, incomplete)
		assert.Contains(t, page, "The match was online, but the file has no network figures before its fault", recorder)
		assert.NotContains(t, page, "offline", recorder)
	}
	// The one sample is newer than the last frames that were written.
	for recorder, file := range killedAfter(t, 2200*time.Millisecond) {
		page := reportOn(t, file, incomplete)
		assert.Contains(t, page, "Played online", recorder)
		assert.Regexp(t, `Round trip 1[0-2]\d(\.\d)? ms`, page, recorder)
		assert.Equal(t, recorder == "player", strings.Contains(page, "Deepest rollback"), recorder)
	}
}

func TestAReleasedReplayShowsWhetherItWasOnlineWhereverItIsCut(t *testing.T) {
	for name, played := range map[string]string{"rig-eventful.rep": "online", "rig-rejoined.rep": "online", "duel.rep": "offline", "arena.rep": "offline"} {
		whole := released(t, name)
		assert.Contains(t, reportOn(t, whole, passed), "Played "+played, name)
		cut := bytes.Join(replaytest.Records(whole)[:8], nil)
		info, _ := replay.Inspect(bytes.NewReader(cut))
		require.Zero(t, info.NetworkSamples)
		assert.Contains(t, reportOn(t, cut, incomplete), "The match was "+played, name)
	}
	assert.NotRegexp(t, "online|offline", reportOn(t, released(t, "rig-saved.rep"), passed))
}

func TestAServerThatNobodyJoinedIsOnlineUnlessItHasNoTransport(t *testing.T) {
	for played, adjust := range map[string]func(*authority.ServerConfig, *shootout.World){
		"online": nil, "offline": func(c *authority.ServerConfig, _ *shootout.World) { c.Transport = nil },
	} {
		table := shootout.NewTable(t, netsim.New(1, netsim.Link{}), shootout.Match(2, 0), adjust)
		assert.NotRegexp(t, "online|offline", reportOn(t, table.Replay.Bytes(), incomplete), "before a frame, the file cannot tell")
		table.Run(200)
		assert.Contains(t, reportOn(t, table.Replay.Bytes(), incomplete), "The match was "+played)
	}
}

func TestReportPutsCommandsIntoWords(t *testing.T) {
	file := replaytest.Script{Game: "wordy", Rate: 5, To: 9, Orders: map[tandem.Frame][][]byte{5: {[]byte("<b>hi"), {}, {0, 0xfe}}}}.Record()
	as := func(newGame func(tandem.Match) (tandem.Game, error)) Game {
		return Game{Name: "wordy", Version: "1", New: newGame}
	}
	talks := as(func(tandem.Match) (tandem.Game, error) { return wordy{new(replaytest.Game)}, nil })
	assert.Regexp(t, `Commands time frame player command 0:01 5 0 say <b>hi 0:01 5 0 \(the game panicked.* 0:01 5 0 say `, reportOn(t, file, passed, talks))
	for why, games := range map[string][]Game{
		"the game is not at hand":                nil,
		"the game is no tandem.CommandFormatter": {as(replaytest.New)},
		"no such map":                            {as(func(tandem.Match) (tandem.Game, error) { return nil, errors.New("no such map") })},
	} {
		assert.Contains(t, reportOn(t, file, passed, games...), why+`. time frame player command 0:01 5 0 "<b>hi" 0:01 5 0 (empty) 0:01 5 0 00fe`)
	}
}

func TestReportNamesEachSeatsPeers(t *testing.T) {
	assert.Contains(t, reportOn(t, replaytest.Eventful().Record(), passed),
		"Seats Player 0 peer 0 from frame 0 Player 1 peer 1 from frame 0 until 152 (timed out) peer 9 from frame 185 Inputs")
	// A joiner's file starts from other seats than those in its header.
	assert.Contains(t, reportOn(t, released(t, "rig-rejoined.rep"), passed),
		"Player 1 peer 1 from frame 200 Player 2 nobody Player 3 peer 2 from frame 226 Inputs")
}

func TestReportHasTheFinalHashOrSaysWhyNot(t *testing.T) {
	file := replaytest.Eventful().Record()
	verified, err := replay.Verify(bytes.NewReader(file), replaytest.New)
	require.NoError(t, err)
	assert.Contains(t, reportOn(t, file, passed), "Final hash "+formatHash(verified.FinalHash))
	assert.Contains(t, reportOn(t, file[:len(file)-1], incomplete, testGames...), "Final hash none")

	relayed, finalHash := replaytest.Relayed{To: 150}.Record()
	assert.Contains(t, reportOn(t, relayed, passed, testGames...), "Final hash "+formatHash(finalHash))
	assert.Contains(t, reportOn(t, relayed, passed), "Final hash unknown")
}

func TestReportBlamesAnOutputThatCannotBeWritten(t *testing.T) {
	whole := replaytest.Eventful().Record()
	intact, cut, dir := saved(t, whole), saved(t, whole[:len(whole)/2]), t.TempDir()
	for _, output := range []string{filepath.Join(dir, "missing", "page.html"), dir, saved(t, whole)} {
		for input, says := range map[string]string{intact: "^$", cut: "^" + regexp.QuoteMeta(cut) + ": the replay is incomplete[^;]*$"} {
			var stdout, stderr bytes.Buffer
			assert.Equal(t, int(unreadable), Run([]string{"report", input, "-o", output}, &stdout, &stderr))
			assert.Regexp(t, says, stdout.String())
			assert.Contains(t, stderr.String(), "replaytool: cannot write the page to "+output+": ")
			assert.Equal(t, 1, strings.Count(stderr.String(), output), stderr.String())
			assert.NotContains(t, stderr.String(), input)
		}
	}
}

func TestAResumedMatchIsShownAsItWasSeatedAndItsStatesAsTakenOnTrust(t *testing.T) {
	r := rig.New(t, 1, netsim.Link{}, 0, 1)
	first := []*rig.Peer{r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1))}
	r.Reach(30, first...)
	r.Finish(first...)
	resume := func(c *rig.Config) { c.From = new(first[0].Snapshot()) }
	r = rig.New(t, 1, netsim.Link{}, 0, 1)
	swapped := []*rig.Peer{r.Add(0, rig.Secret(1), resume), r.Add(1, rig.Secret(0), resume)}
	r.Reach(90, swapped...)
	r.Finish(swapped...)
	game := Game{Name: r.Match.Game, Version: r.Match.Version, New: func(tandem.Match) (tandem.Game, error) { return new(rig.Game), nil }}
	file := swapped[0].Recording.Bytes()
	for _, command := range []string{"info", "dump"} {
		inspect(t, nil, []string{command, saved(t, file)}, passed, "peer 1, peer 0")
	}
	assert.Regexp(t, `starts from a stored state at frame \d+, which is taken on trust`, reportOn(t, file, passed, game))

	r = rig.New(t, 1, netsim.Link{}, 0, 1)
	trainee := r.Add(0, func(c *rig.Config) { c.Transport = nil })
	r.Run(time.Second)
	require.NoError(t, trainee.Load(first[0].Snapshot()))
	require.NoError(t, trainee.Close())
	assert.Contains(t, reportOn(t, trainee.Recording.Bytes(), passed, game), "loaded states taken on trust (1)")
}
