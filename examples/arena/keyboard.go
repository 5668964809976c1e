//go:build !js

package main

import (
	"unicode"

	"github.com/gdamore/tcell/v2"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/fixed"
)

const keyHelp = "WASD walk  X stop  arrows fire  Space fire at the nearest  Esc quit"

// triggerFrames is how long a press holds the trigger, as a terminal reports no release.
const triggerFrames = 8

var (
	walkKeys = map[rune]rules.Buttons{'a': rules.Left, 'd': rules.Right, 'w': rules.Up, 's': rules.Down, 'x': 0}
	fireKeys = map[tcell.Key]rules.Buttons{
		tcell.KeyLeft: rules.Left, tcell.KeyRight: rules.Right, tcell.KeyUp: rules.Up, tcell.KeyDown: rules.Down,
	}
)

// keyboard turns key presses into controls. A terminal repeats only one key, so a
// fighter keeps walking until told otherwise, which leaves that key for firing.
type keyboard struct {
	heading rules.Buttons
	aim     fixed.Num
	seeking bool // the aim follows the nearest fighter
	trigger int  // frames for which it is still held
}

func (k *keyboard) press(key *tcell.EventKey) {
	if way, fires := fireKeys[key.Key()]; fires {
		k.aim, k.seeking, k.trigger = way.Direction().Angle(), false, triggerFrames
	} else if heading, walks := walkKeys[unicode.ToLower(key.Rune())]; walks {
		k.heading = heading
	} else if key.Rune() == ' ' {
		k.seeking, k.trigger = true, triggerFrames
	}
}

// Controls returns those of one frame.
func (k *keyboard) Controls(fighters []rules.Fighter, p tandem.Player) rules.Controls {
	if k.trigger == 0 {
		return rules.Controls{Buttons: k.heading}
	}
	k.trigger--
	if way, found := rules.Nearest(fighters, p); found && k.seeking {
		k.aim = way.Angle()
	}
	return rules.Controls{Buttons: k.heading | rules.Fire, Aim: k.aim}
}
