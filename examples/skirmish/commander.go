//go:build !js

package main

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/command"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/examples/skirmish/rules"
	"github.com/tandem/tandem/fixed"
)

const longStep = 5 // cells, with Shift

// menu is what the keys from 1 up build or train.
var menu = [...]rules.Kind{rules.Mine, rules.Barracks, rules.Tower, rules.Base, rules.Worker, rules.Soldier, rules.Archer}

var arrows = map[tcell.Key]cell{tcell.KeyLeft: {-1, 0}, tcell.KeyRight: {1, 0}, tcell.KeyUp: {0, -1}, tcell.KeyDown: {0, 1}}

// commander turns keys and clicks into commands. The cursor and the selection
// are this machine's alone: only the commands reach the game.
type commander struct {
	camera
	world   *rules.World
	session command.Submitter
	me      tandem.Player

	selected []entity.ID
	anchor   cell // where a drag began
	held     tcell.ButtonMask
	notice   string // answers an order at once, frames before it runs
}

func (c *commander) press(key *tcell.EventKey) {
	if way, ok := arrows[key.Key()]; ok {
		if key.Modifiers()&tcell.ModShift != 0 {
			way = cell{way.x * longStep, way.y * longStep}
		}
		c.step(way.x, way.y)
	}
	if key.Key() != tcell.KeyRune {
		return
	}
	switch r := unicode.ToLower(key.Rune()); r {
	case ' ':
		at := c.cellOf(c.cursor)
		c.selectBox(cell{at.x - 3, at.y - 1}, cell{at.x + 3, at.y + 1})
	case 'f':
		c.selected = c.own(func(u *rules.Unit, _ cell) bool { return u.Kind == rules.Soldier || u.Kind == rules.Archer })
	case 'w':
		c.selectNextWorker()
	case 'h':
		c.jump(c.world.Players[c.me].Home)
	case 'z':
		c.toggleZoom()
	case 'm':
		c.order("move", rules.Move{Units: c.selected, To: c.cursor})
	case 'a':
		c.attackOr("advance", rules.Move{Units: c.selected, To: c.cursor, Fight: true})
	case 's':
		c.order("stop", rules.Stop{Units: c.selected})
	default:
		if r >= '1' && int(r-'1') < len(menu) {
			c.make(menu[r-'1'])
		}
	}
}

// mouse selects with the left button, by click or drag, and orders with the right.
func (c *commander) mouse(x, y int, held tcell.ButtonMask) {
	at, pressed, released := cell{x, y}, held&^c.held, c.held&^held
	if c.held == 0 && !at.shown() {
		return
	}
	c.held = held & (tcell.ButtonPrimary | tcell.ButtonSecondary)
	if at.shown() {
		c.point(c.middleOf(at))
	}
	switch {
	case pressed&tcell.ButtonPrimary != 0:
		c.anchor = at
	case released&tcell.ButtonPrimary != 0:
		c.selectBox(c.anchor, at)
	case pressed&tcell.ButtonSecondary != 0:
		c.attackOr("move", rules.Move{Units: c.selected, To: c.cursor})
	}
}

// own lists the player's units that pass a test, as many as one command holds.
func (c *commander) own(wanted func(u *rules.Unit, at cell) bool) (ids []entity.ID) {
	units := c.world.Units.Values()
	for row, id := range c.world.Units.IDs() {
		if u := &units[row]; tandem.Player(u.Owner) == c.me && len(ids) < rules.MaxSelection && wanted(u, c.cellOf(c.world.Pos[row])) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *commander) selectBox(a, b cell) {
	c.selected = c.own(func(_ *rules.Unit, at cell) bool {
		return at.x >= min(a.x, b.x) && at.x <= max(a.x, b.x) && at.y >= min(a.y, b.y) && at.y <= max(a.y, b.y)
	})
}

func (c *commander) selectNextWorker() {
	workers := c.own(func(u *rules.Unit, _ cell) bool { return u.Kind == rules.Worker })
	if len(workers) == 0 {
		c.notice = "you have no worker"
		return
	}
	next := (slices.IndexFunc(workers, c.isSelected) + 1) % len(workers)
	c.selected = workers[next : next+1]
}

func (c *commander) isSelected(id entity.ID) bool { return slices.Contains(c.selected, id) }

// attackOr attacks the enemy at the cursor, and without one gives the other order.
func (c *commander) attackOr(verb string, other rules.Move) {
	target, nearest := entity.None, fixed.Ratio(3*c.zoom, 2)
	for row, u := range c.world.Units.Values() {
		if distance := c.cursor.Dist(c.world.Pos[row]); tandem.Player(u.Owner) != c.me && distance < nearest {
			target, nearest = c.world.Units.IDs()[row], distance
		}
	}
	if target == entity.None {
		c.order(verb, other)
		return
	}
	c.order("attack the "+c.world.Units.Get(target).Kind.String(), rules.Attack{Units: c.selected, Target: target})
}

// make builds at the cursor or trains. It needs no selection, but prefers one.
func (c *commander) make(kind rules.Kind) {
	spec := kind.Spec()
	makers := c.own(func(u *rules.Unit, _ cell) bool {
		queueTakesIt := u.Queued == 0 || u.Making == kind && u.Queued < rules.MaxQueued
		return u.Kind == spec.Maker && u.Unbuilt == 0 && queueTakesIt
	})
	if len(makers) == 0 {
		c.notice = fmt.Sprintf("no %s: that takes a %s that is ready", kind, spec.Maker)
		return
	}
	if short := int32(spec.Cost) - c.world.Players[c.me].Gold; short > 0 {
		c.notice = fmt.Sprintf("no %s: that takes %d more gold", kind, short)
		return
	}
	if chosen := slices.DeleteFunc(slices.Clone(makers), func(id entity.ID) bool { return !c.isSelected(id) }); len(chosen) > 0 {
		makers = chosen
	}
	maker := slices.MinFunc(makers, func(a, b entity.ID) int { return c.workload(a) - c.workload(b) })
	switch {
	case !kind.IsBuilding():
		c.submit("train: "+kind.String(), rules.Train{Building: maker, Kind: kind})
	case c.crowded():
		c.notice = fmt.Sprintf("no %s: the cursor is too close to a building", kind)
	default:
		c.submit("build: "+kind.String(), rules.Build{Worker: maker, Kind: kind, At: c.cursor})
	}
}

func (c *commander) workload(id entity.ID) int {
	u := c.world.Units.Get(id)
	if u.Order == rules.Building {
		return 1
	}
	return int(u.Queued)
}

func (c *commander) crowded() bool {
	for row, u := range c.world.Units.Values() {
		if u.Kind.IsBuilding() && c.cursor.Within(c.world.Pos[row], rules.Clearance) {
			return true
		}
	}
	return false
}

type encoder interface{ Encode() ([]byte, error) }

// order submits a command to the selected units.
func (c *commander) order(verb string, command encoder) {
	if len(c.selected) == 0 {
		c.notice = "select units first"
		return
	}
	c.submit(fmt.Sprintf("%d to %s", len(c.selected), verb), command)
}

func (c *commander) submit(notice string, command encoder) {
	encoded, err := command.Encode()
	if err == nil {
		err = c.session.Submit(c.me, encoded)
	}
	c.notice = notice
	if err != nil {
		c.notice = err.Error()
	}
}
