package main

import (
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/tandem/tandem/examples/brawl/rules"
)

// control is some keys, and a button of any gamepad that has the standard layout.
type control struct {
	button ebiten.StandardGamepadButton
	keys   []ebiten.Key
}

func bind(button ebiten.StandardGamepadButton, keys ...ebiten.Key) control {
	return control{button, keys}
}

var (
	fightControls = map[rules.Buttons]control{
		rules.Left:   bind(ebiten.StandardGamepadButtonLeftLeft, ebiten.KeyA, ebiten.KeyArrowLeft),
		rules.Right:  bind(ebiten.StandardGamepadButtonLeftRight, ebiten.KeyD, ebiten.KeyArrowRight),
		rules.Up:     bind(ebiten.StandardGamepadButtonLeftTop, ebiten.KeyW, ebiten.KeyArrowUp),
		rules.Down:   bind(ebiten.StandardGamepadButtonLeftBottom, ebiten.KeyS, ebiten.KeyArrowDown),
		rules.Jump:   bind(ebiten.StandardGamepadButtonRightBottom, ebiten.KeySpace),
		rules.Strike: bind(ebiten.StandardGamepadButtonRightLeft, ebiten.KeyJ, ebiten.KeyX),
		rules.Shoot:  bind(ebiten.StandardGamepadButtonRightRight, ebiten.KeyK, ebiten.KeyC),
	}
	readyControl   = bind(ebiten.StandardGamepadButtonCenterRight, ebiten.KeyEnter)
	leaveControl   = bind(ebiten.StandardGamepadButtonCenterLeft, ebiten.KeyEscape)
	overlayControl = bind(ebiten.StandardGamepadButtonRightStick, ebiten.KeyN)
)

// down also sees a key that went down and up since the last Update.
func (c control) down() bool {
	return slices.ContainsFunc(c.keys, ebiten.IsKeyPressed) || c.onAnyPad(ebiten.IsStandardGamepadButtonPressed)
}

func (c control) justPressed() bool {
	return slices.ContainsFunc(c.keys, inpututil.IsKeyJustPressed) || c.onAnyPad(inpututil.IsStandardGamepadButtonJustPressed)
}

func (c control) onAnyPad(is func(ebiten.GamepadID, ebiten.StandardGamepadButton) bool) bool {
	return slices.ContainsFunc(ebiten.AppendGamepadIDs(nil), func(pad ebiten.GamepadID) bool { return is(pad, c.button) })
}

// readButtons returns those that are down, and those that were pressed since the last Update.
func readButtons() (held, fresh rules.Buttons) {
	for buttons, control := range fightControls {
		if control.down() {
			held |= buttons
		}
		if control.justPressed() {
			fresh |= buttons
		}
	}
	for _, pad := range ebiten.AppendGamepadIDs(nil) {
		held |= stickButtons(
			ebiten.StandardGamepadAxisValue(pad, ebiten.StandardGamepadAxisLeftStickHorizontal),
			ebiten.StandardGamepadAxisValue(pad, ebiten.StandardGamepadAxisLeftStickVertical))
	}
	return held, fresh
}

// stickButtons makes directions of a stick. Its raw value would tremble, and each change is a
// wrong guess for the others. The dead zone is taller than wide, so that running does not drop.
func stickButtons(x, y float64) rules.Buttons {
	return axisButton(x, 0.35, rules.Left, rules.Right) | axisButton(y, 0.6, rules.Up, rules.Down)
}

func axisButton(value, deadZone float64, negative, positive rules.Buttons) rules.Buttons {
	switch {
	case value < -deadZone:
		return negative
	case value > deadZone:
		return positive
	}
	return 0
}
