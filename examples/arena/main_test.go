//go:build !js

package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/netsim"
)

const frameTime = time.Second / rules.Rate

func TestBadFlagsAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"--mode peer":                    `not "peer"`,
		"--mode Server --max-players 0":  "1 to 64, not 0",
		"--mode server --max-players 65": "1 to 64, not 65",
		"--mode server --port 70000":     "--port",
		"--mode server --key password":   "--key",
		"--mode client --port 7":         "--port does not go with --mode client",
		"--mode client --ipc a --tcp":    "[ipc tcp]",
		"--ipc=":                         "--ipc needs a name",
	} {
		command := newCommand()
		command.SetArgs(strings.Fields(line))
		command.SetErr(io.Discard)
		assert.ErrorContains(t, command.Execute(), want, line)
	}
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
func playFar(t *testing.T, player pilot, show func(scene)) {
	const seed = 1
	t.Log("seed", seed)
	network := netsim.New(seed, netsim.Link{Delay: 75 * time.Millisecond, Loss: 0.05})
	h, err := newHost(authority.ServerConfig{Transport: network.Endpoint(0)}, seed, 1, nil)
	require.NoError(t, err)
	g, err := newGuest(network.Endpoint(1), nil, player)
	require.NoError(t, err)
	for range 60 * rules.Rate {
		network.Advance(frameTime)
		require.NoError(t, h.Update(network.Now()))
		require.NoError(t, g.Update(network.Now()))
		if s, started := g.scene(frameTime); started {
			show(s)
		}
	}
}

func TestShotsHitWhatWasDrawn(t *testing.T) {
	count := map[int32]int{}
	playFar(t, sniper{}, func(s scene) {
		for _, e := range s.effects {
			if e.Status == tandem.EffectConfirmed && e.ID == int32(s.me) {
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

func TestTheViewShowsAMatch(t *testing.T) {
	device := tcell.NewSimulationScreen("UTF-8")
	screen, err := terminal.Open(device, columns, rows)
	require.NoError(t, err)
	defer screen.Close()
	v := &view{screen: screen}
	var shown strings.Builder
	playFar(t, &v.keys, func(s scene) {
		v.keys.press(tcell.NewEventKey(tcell.KeyRune, ' ', 0))
		if len(s.effects) > 0 {
			v.draw(s)
			cells, _, _ := device.GetContents()
			for _, cell := range cells {
				shown.Write(cell.Bytes)
			}
		}
	})
	for _, text := range []string{"@", "••", "♥♥♥-", "you shot #", "shot you", "YOU", "you: 1", "ping 1"} {
		assert.True(t, strings.Contains(shown.String(), text), "%q was never shown", text)
	}
}
