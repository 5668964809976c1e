package main

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
)

const frame = time.Second / rules.Rate

func TestBadFlagsAreNamed(t *testing.T) {
	for flags, want := range map[string]string{
		"-players 5": "-players is 2 to 4", "-seconds 0": "-seconds is 1 to 600", "-rtt 150": "flag -rtt", "-rtt -1s": "-rtt is 0 to 2s",
		"-loss NaN": "-loss is 0 to 50", "-loss 2": "need a -server", "play": `"play" is not a flag`,
	} {
		_, err := parseSettings(strings.Fields(flags))
		assert.ErrorContains(t, err, want)
	}
}

func TestAPagesAddressIsItsFlags(t *testing.T) {
	read := func(address string) settings {
		page, err := url.Parse(address)
		require.NoError(t, err)
		arguments, err := queryArguments(page)
		require.NoError(t, err)
		s, err := parseSettings(arguments)
		require.NoError(t, err)
		return s
	}
	s := read("http://127.0.0.1:8000/game/index.html?Room=a+b&fbclid=x&bot&rtt=150ms&loss=2&name=-x")
	assert.Equal(t, "http://127.0.0.1:8000/game/signal", s.server)
	assert.Equal(t, []string{"a b", "-x"}, []string{s.room, s.name})
	assert.True(t, s.bot)
	assert.Equal(t, netsim.Link{Delay: 75 * time.Millisecond, Loss: 0.02}, s.link())
	assert.Empty(t, read("http://127.0.0.1:8000/?players=4").server)
	_, err := queryArguments(&url.URL{RawQuery: "name=100%"})
	assert.ErrorContains(t, err, "escape")
}

func TestAStickHasADeadZone(t *testing.T) {
	assert.Zero(t, stickButtons(0.3, -0.3))
	assert.Equal(t, rules.Right, stickButtons(0.85, 0.5))
	assert.Equal(t, rules.Left|rules.Up, stickButtons(-0.7, -0.7))
	assert.Equal(t, rules.Down, stickButtons(0, 1))
}

func TestTapsInTwoUpdatesInARowAreTwoPresses(t *testing.T) {
	var m match
	m.hold(rules.Jump, rules.Jump)
	m.hold(rules.Jump, rules.Jump)
	m.hold(0, 0)
	for i, want := range []rules.Buttons{rules.Jump, 0, rules.Jump, 0, 0} {
		assert.Equal(t, want, m.latch.Read(), "frame %d", i)
	}
}

func TestPlayersGetDifferentColoursWhateverTheyAsk(t *testing.T) {
	looks := looksOf([]p2p.Profile{{Payload: []byte{5}}, {Payload: []byte{251, 9}}, {Name: "Ünïcödé and more"}})
	assert.Equal(t, []look{palette[5], palette[0], {"Ünïcödé a…", palette[1].ink}}, looks)
}

func TestOnlyAConfirmedKnockoutGetsItsBanner(t *testing.T) {
	var e effects
	report := func(player int32, status tandem.EffectStatus) {
		e.update(frame, []tandem.EffectEvent{{Effect: tandem.Effect{Kind: rules.KnockedOut, ID: player}, Frame: 7, Status: status}})
	}
	report(1, tandem.EffectAppeared)
	report(2, tandem.EffectAppeared)
	report(1, tandem.EffectCancelled)
	require.Len(t, e.bursts, 1)
	assert.EqualValues(t, 2, e.bursts[0].ID)
	assert.Zero(t, e.bannerLeft)

	report(2, tandem.EffectConfirmed)
	assert.EqualValues(t, 2, e.fallen)
	assert.NotZero(t, e.shake())
	e.update(bannerTime, nil)
	assert.Empty(t, e.bursts)
	assert.Zero(t, e.bannerLeft)
}

func TestCorrectionsAreSmoothedAndALatePlayerIsNamed(t *testing.T) {
	network := netsim.New(1, netsim.Link{Delay: 75 * time.Millisecond, Loss: 0.02})
	var apps [2]app
	for p := range apps {
		apps[p].settings.bot = true
		_, err := apps[p].startMatch(rollback.Config{Transport: network.Endpoint(tandem.PeerID(p)), Match: tandem.Match{
			Game: rules.Name, Version: rules.Version, Rate: rules.Rate, Setup: rules.Setup(60), Seats: []tandem.PeerID{0, 1},
		}}, make([]p2p.Profile, 2))
		require.NoError(t, err)
	}
	m, corrected := apps[0].match, 0
	run := func(frames int) {
		for range frames {
			network.Advance(frame)
			require.NoError(t, m.Update(network.Now()))
			require.NoError(t, apps[1].match.Update(network.Now()))
			if m.scene.Offset(1) != [3]float64{} {
				corrected++
			}
		}
	}
	run(10 * rules.Rate)
	assert.Positive(t, corrected)
	assert.Greater(t, network.Now().Sub(m.overlay.lateAt[1]), time.Second)
	network.Cut(1, 0)
	run(rules.Rate)
	assert.Equal(t, network.Now(), m.overlay.lateAt[1])

	for m.Update(network.Now()) == nil {
		network.Advance(frame)
	}
	assert.Equal(t, "Coral wins, but a lost rival has not agreed", m.verdict())
}

func offline(t *testing.T, flags ...string) (*app, func(frames int)) {
	s, err := parseSettings(flags)
	require.NoError(t, err)
	a, now := &app{settings: s}, time.Unix(1, 0)
	a.room = a.openRoom()
	return a, func(frames int) {
		for range frames {
			now = now.Add(frame)
			a.advance(now, 0)
		}
	}
}

func TestEachOfflineMatchHasItsOwnRecording(t *testing.T) {
	folder := t.TempDir()
	a, run := offline(t, "-seconds", "1", "-players", "3", "-record", filepath.Join(folder, "m.rep"))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "m-2.rep"), nil, 0o666))
	require.NoError(t, checkRecording(a.settings.record))
	for _, name := range []string{"m.rep", "m-3.rep"} {
		a.room.SetReady(true)
		run(7 * rules.Rate)
		assert.Equal(t, p2p.PhaseLobby, a.phase)
		assert.Regexp(t, "wins|draw", a.match.verdict())

		file, err := os.Open(filepath.Join(folder, name))
		require.NoError(t, err)
		report, err := replay.Verify(file, rules.New)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		assert.Equal(t, a.match.Ending().Hash, report.FinalHash)
	}
}

type closeCounter struct{ closes int }

func (*closeCounter) Write(p []byte) (int, error) { return len(p), nil }
func (c *closeCounter) Close() error              { c.closes++; return nil }

func TestAHeldButtonBecomesAnEffectOnTheScreen(t *testing.T) {
	a, run := offline(t)
	a.room.SetReady(true)
	run(3*rules.Rate + 10)
	a.held = rules.Jump
	run(10)
	assert.True(t, slices.ContainsFunc(a.match.effects.bursts, func(b burst) bool { return b.Kind == rules.Jumped && b.ID == 0 }))

	var recording closeCounter
	a.match.recording = &recording
	a.close()
	assert.Equal(t, 1, recording.closes)
}

func TestABotGetsReadyAgainAfterAFailedMatch(t *testing.T) {
	a, run := offline(t, "-bot")
	a.problem = p2p.ErrNoOpponent.Error()
	run(1)
	assert.Equal(t, p2p.PhasePlay, a.phase)
}

func TestLeavingAnOfflineMatch(t *testing.T) {
	a, run := offline(t)
	a.room.SetReady(true)
	run(10)
	a.match.Leave()
	run(10)
	assert.Equal(t, p2p.PhaseLobby, a.phase)
	assert.Empty(t, a.problem)
	assert.Equal(t, "You are out of the match", a.match.verdict())
}

func TestARecordingThatCannotBeMadeIsExplained(t *testing.T) {
	a, run := offline(t, "-bot", "-record", filepath.Join(t.TempDir(), "missing", "m.rep"))
	run(2)
	assert.Equal(t, p2p.PhaseLobby, a.phase)
	assert.Contains(t, a.problem, "-record: ")
	assert.ErrorIs(t, checkRecording(a.settings.record), os.ErrNotExist)
}
