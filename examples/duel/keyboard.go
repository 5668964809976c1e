//go:build !js

package main

import (
	"unicode"

	"github.com/gdamore/tcell/v2"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
)

const keyHelp = "WASD move  J jab  K sweep  L fireball  I throw  Space block  P pause  Esc quit"

// A terminal reports presses and repeats, but no releases. So a key holds its
// buttons for some frames, and each repeat prolongs that.
const (
	firstHoldFrames  = 20 // about until a key starts to repeat
	repeatHoldFrames = 6
	tapFrames        = 6
)

const stances = rules.Left | rules.Right | rules.Down | rules.Guard

var (
	runeButtons = map[rune]rules.Buttons{
		'a': rules.Left, 'd': rules.Right, 's': rules.Down, 'w': rules.Up, ' ': rules.Guard,
		'j': rules.Strike, 'k': rules.Down | rules.Strike, 'l': rules.Fire, 'i': rules.Grab,
	}
	arrowButtons = map[tcell.Key]rules.Buttons{
		tcell.KeyLeft: rules.Left, tcell.KeyRight: rules.Right, tcell.KeyDown: rules.Down, tcell.KeyUp: rules.Up,
	}
)

// keyboard turns key presses into held buttons: one stance, such as walking, and
// one tap on top of it, such as a jump.
type keyboard struct{ stance, tap hold }

type hold struct {
	buttons rules.Buttons
	frames  int
}

func (k *keyboard) press(key *tcell.EventKey) {
	buttons := arrowButtons[key.Key()]
	if key.Key() == tcell.KeyRune {
		buttons = runeButtons[unicode.ToLower(key.Rune())]
	}
	switch {
	case buttons == 0:
	case buttons&^stances != 0:
		k.tap = hold{buttons, tapFrames}
	case buttons == k.stance.buttons && k.stance.frames > 0:
		k.stance.frames = max(k.stance.frames, repeatHoldFrames)
	default:
		k.stance = hold{buttons, firstHoldFrames}
	}
}

// next returns the buttons of one frame.
func (k *keyboard) next() rules.Buttons { return k.stance.next() | k.tap.next() }

func (h *hold) next() rules.Buttons {
	if h.frames == 0 {
		return 0
	}
	h.frames--
	return h.buttons
}

func (k *keyboard) controls(play.Parts) play.Input {
	return func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return k.next().Append(dst) }
}
