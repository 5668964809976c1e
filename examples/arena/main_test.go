//go:build !js

package main

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/netsim"
)

const frameTime = time.Second / rules.Rate

// execute runs a command line in this process, and returns what it prints.
func execute(line string) (string, error) {
	var out strings.Builder
	command := newCommand()
	command.SetArgs(strings.Fields(line))
	command.SetOut(&out)
	command.SetErr(io.Discard)
	err := command.Execute()
	return out.String(), err
}

func TestRanked(t *testing.T) {
	t.Parallel()
	out, err := execute("ranked --stay=false")
	require.NoError(t, err)
	for _, line := range []string{"the server reported", "win   rating 1662", "loss  rating 1338", "leaderboard: http://127.0.0.1:"} {
		assert.Contains(t, out, line)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for line, want := range map[string]string{
		"--mode peer":                                                `not "peer"`,
		"--mode Server --max-players 0":                              "1 to 64, not 0",
		"--mode server --max-players 65":                             "1 to 64, not 65",
		"--mode server --port 70000":                                 "--port",
		"--mode server --key password":                               "--key",
		"--mode client --port 7":                                     "--port does not go with --mode client",
		"--ipc a --shm a":                                            "[ipc shm]",
		"--mode server --shm a":                                      "--shm does not go with --mode server",
		"--mode client --ipc a --tcp":                                "[ipc tcp]",
		"--mode local --save a":                                      "--save does not go with --mode local",
		"--mode server --watch":                                      "--watch does not go with --mode server",
		"--mode server --bots 9":                                     "--bots is 0 to 8, not 9",
		"--mode server --wait-for 9":                                 "--wait-for is 0 to 8, not 9",
		"--mode server --port 1 --listen 2":                          "[listen port]",
		"--mode server --web-listen 0 --page absent":                 "`arena page`",
		"--mode client --ticket-file absent":                         "--ticket-file",
		"ticket ada":                                                 `"match"`,
		"ticket ada --match m":                                       "`arena keys`",
		"ticket ada --match m --valid-for 0":                         "--valid-for",
		"--mode server --ladder 127.0.0.1:1":                         "--ladder-key-file",
		"--mode server --ladder-region eu":                           "(--ladder)",
		"--mode server --ladder 127.0.0.1:1 --ladder-key k --save a": "has no --save",
		"--ipc=": "--ipc needs a name",
		"--shm=": "--shm needs a name",
	} {
		_, err := execute(line)
		assert.ErrorContains(t, err, want, line)
	}
}

func TestKeysAreNeverOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := execute("keys")
	require.NoError(t, err)
	public, err := os.ReadFile(publicFile)
	require.NoError(t, err)
	_, err = execute("keys")
	require.ErrorIs(t, err, os.ErrExist)

	signed, err := execute("ticket ada --match final --seat 2")
	require.NoError(t, err)
	keys, err := ticket.ParsePublicKeys(public)
	require.NoError(t, err)
	checker, err := ticket.NewChecker("final", keys...)
	require.NoError(t, err)
	pass, err := checker.Check(signed, time.Now())
	require.NoError(t, err)
	assert.Equal(t, authority.Pass{Identity: "ada", Players: []tandem.Player{2}}, pass)
}

// sniper stands still, and fires at the middle of the nearest fighter drawn.
type sniper struct{}

func (sniper) Controls(fighters []rules.Fighter, p tandem.Player) rules.Controls {
	way, found := rules.Nearest(fighters, p)
	if !found {
		return rules.Controls{}
	}
	return rules.Controls{Buttons: rules.Fire, Aim: way.Angle()}
}

// playFar plays a minute at a round trip of 150 ms with 5% loss, in virtual time.
func playFar(t *testing.T, player guest.Pilot, show func(guest.Scene)) {
	const seed = 1
	t.Log("seed", seed)
	network := netsim.New(seed, netsim.Link{Delay: 75 * time.Millisecond, Loss: 0.05})
	h, err := newLocal(authority.ServerConfig{Transport: network.Endpoint(0)}, seed, 1, nil)
	require.NoError(t, err)
	g, err := guest.New(authority.ClientConfig{Transport: network.Endpoint(1)}, player)
	require.NoError(t, err)
	for range 60 * rules.Rate {
		network.Advance(frameTime)
		require.NoError(t, h.Update(network.Now()))
		require.NoError(t, g.Update(network.Now()))
		show(g.Scene(frameTime))
	}
}

func TestShotsHitWhatWasDrawn(t *testing.T) {
	count := map[int32]int{}
	playFar(t, sniper{}, func(s guest.Scene) {
		for _, e := range s.Effects {
			if e.Status == tandem.EffectConfirmed && e.ID == int32(s.Me) {
				count[e.Kind]++
			}
		}
	})
	shots, hits := count[rules.Shot], count[rules.Hit]+count[rules.Kill]
	t.Logf("%d of %d shots hit", hits, shots)
	require.Greater(t, shots, 20)
	// A target that is still drawn may be dead already.
	assert.Greater(t, hits, shots*2/3)
}

func TestTheViewShowsASpectatorTheWaitAndThenEveryone(t *testing.T) {
	device := tcell.NewSimulationScreen("UTF-8")
	screen, err := terminal.Open(device, columns, rows)
	require.NoError(t, err)
	defer screen.Close()
	v, network := &view{screen: screen}, netsim.New(1, netsim.Link{Delay: 10 * time.Millisecond})
	server, err := newLocal(authority.ServerConfig{Transport: network.Endpoint(0), MaxSpectators: 1, Phases: &authority.Phases{}}, 1, 1, nil)
	require.NoError(t, err)
	watcher, err := guest.New(authority.ClientConfig{Transport: network.Endpoint(1), Watch: true}, nil)
	require.NoError(t, err)
	player, err := guest.New(authority.ClientConfig{Transport: network.Endpoint(2)}, sniper{})
	require.NoError(t, err)
	aSecondLater := func(sessions ...session) string {
		for range rules.Rate {
			network.Advance(frameTime)
			for _, s := range sessions {
				require.NoError(t, s.Update(network.Now()))
			}
			v.draw(watcher.Scene(frameTime))
		}
		return contents(device)
	}
	assert.Contains(t, aSecondLater(server, watcher), "WAITING FOR PLAYERS")
	shown := aSecondLater(server, watcher, player)
	assert.Regexp(t, `watching.*#0: 0`, shown)
	for _, seat := range "0123" {
		assert.Regexp(t, `[ •█]`+string(seat)+`.*watching`, shown, "a fighter, above the panel")
	}
	assert.Contains(t, aSecondLater(watcher), "CONNECTING")
}

func contents(device tcell.SimulationScreen) string {
	var text strings.Builder
	cells, _, _ := device.GetContents()
	for _, cell := range cells {
		text.Write(cell.Bytes)
	}
	return text.String()
}

func TestTheViewShowsAMatch(t *testing.T) {
	device := tcell.NewSimulationScreen("UTF-8")
	screen, err := terminal.Open(device, columns, rows)
	require.NoError(t, err)
	defer screen.Close()
	v := &view{screen: screen}
	var shown strings.Builder
	playFar(t, &v.keys, func(s guest.Scene) {
		v.keys.press(tcell.NewEventKey(tcell.KeyRune, ' ', 0))
		if len(s.Effects) > 0 {
			v.draw(s)
			shown.WriteString(contents(device))
		}
	})
	for _, text := range []string{"@", "••", "♥♥♥-", "you shot #", "shot you", "YOU", "you: 1", "ping 1"} {
		assert.True(t, strings.Contains(shown.String(), text), "%q was never shown", text)
	}
}

func TestHostAndPortEachReplaceHalfOfAnAddress(t *testing.T) {
	for _, c := range [][3]string{
		{"0.0.0.0:7", "--port 9", "0.0.0.0:9"}, {"7", "--host ::1", "[::1]:7"}, {"7", "--port 9", ":9"}, {"nonsense", "--host ::1 --port 9", "[::1]:9"}, {"7", "", "7"},
	} {
		var o options
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		o.register(flags)
		require.NoError(t, flags.Parse(strings.Fields(c[1])))
		o.hosting.Listen = c[0]
		assert.Equal(t, c[2], o.address(flags))
	}
}
