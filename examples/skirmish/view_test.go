//go:build !js

package main

import (
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/playtest"
	"github.com/tandem/tandem/examples/skirmish/rules"
	"github.com/tandem/tandem/fixed"
)

// desk is player 0's screen in a match whose other player does nothing.
type desk struct {
	*view
	t      *testing.T
	match  *playtest.Match
	device tcell.SimulationScreen
}

func newDesk(t *testing.T) *desk { return newDeskWith(t, play.Settings{Mode: play.Lockstep}) }

func newDeskWith(t *testing.T, settings play.Settings) *desk {
	d := &desk{t: t, device: tcell.NewSimulationScreen("UTF-8")}
	d.match = newVirtualMatch(t, options{Settings: settings, players: 2, setup: rules.Setup{Army: 30}})
	var err error
	d.view, err = openView(d.device, worldOf(d.match.Games[0]), d.match.Sessions[0])
	require.NoError(t, err)
	d.device.SetSize(columns, rows)
	t.Cleanup(d.Close)
	return d
}

func (d *desk) typeIn(keys string) {
	for _, r := range keys {
		d.device.InjectKey(tcell.KeyRune, r, tcell.ModNone)
		require.False(d.t, d.Poll())
	}
}

func (d *desk) click(from, to cell, button tcell.ButtonMask) {
	d.device.InjectMouse(from.x, from.y, button, tcell.ModNone)
	d.device.InjectMouse(to.x, to.y, tcell.ButtonNone, tcell.ModNone)
	require.False(d.t, d.Poll())
}

// after plays on for some seconds, and returns what the screen then shows.
func (d *desk) after(seconds int) string {
	for range seconds * rules.Rate {
		d.match.Update()
	}
	d.Draw(d.match.Sessions[0])
	var shown strings.Builder
	cells, _, _ := d.device.GetContents()
	for _, cell := range cells {
		shown.Write(cell.Bytes)
	}
	return shown.String()
}

func TestWallsAreDrawn(t *testing.T) {
	d := newDesk(t)
	assert.NotContains(t, d.after(0), "█")
	walled, err := rules.New(tandem.Match{Seats: make([]tandem.PeerID, 2), Setup: rules.Setup{Army: 30, Walls: 2}.Bytes()})
	require.NoError(t, err)
	d.world = worldOf(walled)
	d.typeIn("z")
	assert.Contains(t, d.after(0), "█████")
}

func TestALateLinkIsNamedUntilItRecovers(t *testing.T) {
	d := newDeskWith(t, play.Settings{Mode: play.Lockstep, Relayed: true})
	d.after(3)
	require.NotContains(t, d.after(3), "late")
	for p, want := range []string{`your link is late`, `pink +\d+ late`} {
		d.match.CutOff(tandem.Player(p), rules.Rate)
		assert.Regexp(t, want, d.after(2))
		d.after(3)
		assert.NotContains(t, d.after(3), "late")
	}
	require.NoError(t, d.match.Sessions[0].Finish())
	d.match.PlayOut()
}

func TestPPausesAndResumes(t *testing.T) {
	d := newDesk(t)
	d.after(1)
	d.typeIn("p")
	assert.Contains(t, d.after(1), "paused: P resumes")
	d.typeIn("P")
	assert.NotContains(t, d.after(1), "paused: P resumes")
}

// count is how many of player 0's units the other peer sees.
func (d *desk) count(kind rules.Kind) (n int) {
	for _, u := range worldOf(d.match.Games[1]).Units.Values() {
		if u.Owner == 0 && u.Kind == kind {
			n++
		}
	}
	return n
}

func TestBuildingAndTrainingByKeyboard(t *testing.T) {
	d := newDesk(t)
	for keys, want := range map[string]string{"m": "select units first", "6": "takes a barracks", "4": "200 more gold", "h2": "too close"} {
		d.typeIn(keys)
		assert.Contains(t, d.after(0), want)
	}
	d.device.InjectKey(tcell.KeyLeft, 0, tcell.ModShift)
	d.typeIn("W2")
	assert.Contains(t, d.after(12), "selected: 1 worker")
	require.Equal(t, 1, d.count(rules.Barracks))
	soldiers := d.count(rules.Soldier)
	d.typeIn("665")
	d.after(8)
	assert.Equal(t, soldiers+2, d.count(rules.Soldier))
	assert.Equal(t, 3, d.count(rules.Worker))
}

func TestSelectingMovingAndAttackingByMouse(t *testing.T) {
	d := newDesk(t)
	d.typeIn("z")
	d.click(cell{0, 0}, cell{mapColumns - 1, mapRows - 1}, tcell.ButtonPrimary)
	assert.Contains(t, d.after(0), "selected: 1 base, 2 worker, 20 soldier, 10 archer")

	d.typeIn("w")
	home, enemy := d.cellOf(d.world.Players[0].Home), d.cellOf(d.world.Players[1].Home)
	d.click(cell{home.x + 2, home.y}, home, tcell.ButtonSecondary)
	assert.Contains(t, d.after(5), "selected: 1 worker")
	row, _ := d.world.Units.Row(d.selected[0])
	assert.True(t, d.world.Pos[row].Within(d.middleOf(cell{home.x + 2, home.y}), 2*fixed.One))

	d.typeIn("f")
	d.click(enemy, enemy, tcell.ButtonSecondary)
	assert.Contains(t, d.after(0), "30 to attack the base")
	d.after(1)
	assert.Equal(t, rules.Attacking, worldOf(d.match.Games[1]).Units.Get(d.selected[0]).Order)
	assert.NotContains(t, d.after(30), "20 soldier", "the dead leave the selection")
}

func TestTheViewNamesWhomItWaitsFor(t *testing.T) {
	d := newDesk(t)
	d.after(1)
	d.match.Sessions = d.match.Sessions[:1]
	d.after(1)
	for range patientDraws {
		d.after(0)
	}
	assert.Contains(t, d.after(0), "waiting for pink")
	assert.Regexp(t, `pink +\d+ gone`, d.after(6))
}

func TestTheCursorStaysOnTheMapAndInThePicture(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(32, 4096).Draw(t, "size")
		tile := rapid.Map(rapid.IntRange(0, size), fixed.FromInt)
		c := newCamera(fixed.FromInt(size), fixed.Vec2{X: tile.Draw(t, "x"), Y: tile.Draw(t, "y")})
		t.Repeat(map[string]func(*rapid.T){
			"step": func(t *rapid.T) { c.step(rapid.IntRange(-50, 50).Draw(t, "dx"), rapid.IntRange(-50, 50).Draw(t, "dy")) },
			"zoom": func(*rapid.T) { c.toggleZoom() },
			"": func(t *rapid.T) {
				require.True(t, c.cellOf(c.cursor).shown())
				require.True(t, c.zoom == 1 || c.corner == cell{} && c.last().shown(), "zoomed out, the whole map shows")
			},
		})
	})
}
