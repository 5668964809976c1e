//go:build !js

package main

import (
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/playtest"
)

func testView(t *testing.T, world *rules.World) (*view, tcell.SimulationScreen) {
	device := tcell.NewSimulationScreen("UTF-8")
	v, err := openView(device, world, tandem.Options{}, new(keyboard))
	require.NoError(t, err)
	t.Cleanup(v.Close)
	return v, device
}

// textOn returns the screen's rows as one line.
func textOn(device tcell.SimulationScreen) string {
	var shown strings.Builder
	cells, _, _ := device.GetContents()
	for _, cell := range cells {
		shown.Write(cell.Bytes)
	}
	return shown.String()
}

func TestTheViewShowsAWholeMatch(t *testing.T) {
	m := newVirtualMatch(t, false, botControls)
	v, device := testView(t, worldOf(m.Games[1]))
	var shown strings.Builder
	for update := 0; m.Update(); update++ {
		v.Draw(m.Sessions[1])
		if update%3 == 0 {
			shown.WriteString(textOn(device))
		}
	}
	for _, text := range []string{"PINK (you)", "ROUND 2", "===o", "o===", "(@)", "-6", "TAKES THE ROUND", "WINS THE MATCH", "ping"} {
		assert.True(t, strings.Contains(shown.String(), text), "%q was never shown", text)
	}
}

func TestASilentPlayerIsShownAsLateAndLetsGo(t *testing.T) {
	crouch := func(play.Parts) play.Input {
		return func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return rules.Down.Append(dst) }
	}
	m := playtest.NewMatch(t, newPeer(play.Settings{Relayed: true}, true, crouch))
	world := worldOf(m.Games[0])
	v, device := testView(t, world)
	// after returns the second player's half of the screen.
	after := func(frames int) string {
		for range frames {
			m.Update()
			v.Draw(m.Sessions[0])
		}
		var shown strings.Builder
		cells, width, height := device.GetContents()
		for y := range height {
			for _, cell := range cells[y*width+width/2 : (y+1)*width] {
				shown.Write(cell.Bytes)
			}
		}
		return shown.String()
	}
	require.NotContains(t, after(6*rules.Rate), "late:")
	require.Equal(t, rules.Crouching, world.Fighters[1].Action)

	m.CutOff(1, 3*rules.Rate/2)
	assert.Equal(t, rules.Standing, world.Fighters[1].Action, "an empty input is an idle pad")
	assert.Equal(t, rules.Crouching, world.Fighters[0].Action)
	assert.Zero(t, world.Deserted)
	assert.Regexp(t, `late: \d+ stand-ins`, after(1))

	assert.NotContains(t, after(6*rules.Rate), "late:")
	assert.Equal(t, rules.Crouching, world.Fighters[1].Action)
	require.NoError(t, m.Sessions[0].Finish())
	m.PlayOut()
}

func TestPPausesAndResumesForBoth(t *testing.T) {
	m := newVirtualMatch(t, false, botControls)
	v, device := testView(t, worldOf(m.Games[0]))
	for _, paused := range []bool{true, false} {
		device.InjectKey(tcell.KeyRune, 'p', tcell.ModNone)
		require.False(t, v.Poll())
		for range rules.Rate {
			m.Update()
			v.Draw(m.Sessions[0])
		}
		assert.Equal(t, paused, m.Sessions[1].Paused())
	}
}

func TestTheViewAnnouncesALeaverInAPause(t *testing.T) {
	m := newVirtualMatch(t, false, botControls)
	v, device := testView(t, worldOf(m.Games[0]))
	for _, act := range []func(){func() {}, func() { require.NoError(t, m.Sessions[0].Pause()) }, m.Sessions[1].Leave} {
		act()
		for range rules.Rate {
			m.Update()
			v.Draw(m.Sessions[0])
		}
	}
	assert.Regexp(t, `PINK HAS LEFT +Paused\. After P, CYAN wins in 20 s.*PINK has left\.`, textOn(device))
}

func TestACancelledSparkGoesAtOnce(t *testing.T) {
	hit := func(player int32, status tandem.EffectStatus) tandem.EffectEvent {
		return tandem.EffectEvent{Effect: tandem.Effect{Kind: rules.Hit, ID: player}, Frame: 10, Status: status}
	}
	var v view
	v.trackSparks([]tandem.EffectEvent{hit(0, tandem.EffectAppeared), hit(1, tandem.EffectAppeared)}, 11)
	v.trackSparks([]tandem.EffectEvent{hit(0, tandem.EffectCancelled), hit(1, tandem.EffectConfirmed)}, 14)
	assert.Equal(t, []tandem.EffectEvent{hit(1, tandem.EffectAppeared)}, v.sparks)
	v.trackSparks(nil, 11+sparkFrames)
	assert.Empty(t, v.sparks)
}

func TestKeysHoldButtons(t *testing.T) {
	v, device := testView(t, nil)
	typed := func(key tcell.Key, r rune) rules.Buttons {
		device.InjectKey(key, r, tcell.ModNone)
		require.False(t, v.Poll())
		return v.keys.next()
	}
	assert.Equal(t, rules.Left, typed(tcell.KeyRune, 'A'))
	assert.Equal(t, rules.Right, typed(tcell.KeyRight, 0), "a new stance replaces the old")
	assert.Equal(t, rules.Right|rules.Up, typed(tcell.KeyRune, 'w'))
	for range 2 * firstHoldFrames {
		assert.NotZero(t, typed(tcell.KeyRight, 0)&rules.Right)
	}
	for range repeatHoldFrames {
		v.keys.next()
	}
	assert.Zero(t, typed(tcell.KeyRune, '?'))

	device.InjectKey(tcell.KeyCtrlC, 0, tcell.ModCtrl)
	assert.True(t, v.Poll())
}
