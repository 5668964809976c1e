//go:build !js

// Package terminal is the examples' screen and keyboard, made to fit a game
// loop: nothing in it waits for the player.
package terminal

import (
	"errors"
	"fmt"
	"os"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"
)

// Screen is a grid of cells in the middle of a terminal.
type Screen struct {
	device        tcell.Screen
	width, height int
	left, top     int
	point         func(x, y int, held tcell.ButtonMask)
}

// Find returns the process's terminal, not yet taken over, or why there is none.
func Find(headless bool) (tcell.Screen, error) {
	if headless {
		return nil, errors.New("--headless is set")
	}
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil, errors.New("the output is not a terminal")
	}
	return tcell.NewScreen()
}

// Open takes over device until Close.
func Open(device tcell.Screen, width, height int) (*Screen, error) {
	if err := device.Init(); err != nil {
		return nil, fmt.Errorf("opening the terminal: %w", err)
	}
	return &Screen{device: device, width: width, height: height}, nil
}

// Close gives the terminal back as it was.
func (s *Screen) Close() { s.device.Fini() }

// OnMouse makes Poll hand point each press, drag and release, with its cell.
func (s *Screen) OnMouse(point func(x, y int, held tcell.ButtonMask)) {
	s.point = point
	s.device.EnableMouse(tcell.MouseDragEvents)
}

// Poll hands press the keys typed since the last call. It keeps Escape and
// Ctrl-C, which a raw terminal does not turn into a signal, and reports them as quit.
func (s *Screen) Poll(press func(*tcell.EventKey)) (quit bool) {
	for s.device.HasPendingEvent() {
		switch event := s.device.PollEvent().(type) {
		case *tcell.EventKey:
			if event.Key() == tcell.KeyEscape || event.Key() == tcell.KeyCtrlC {
				quit = true
			} else {
				press(event)
			}
		case *tcell.EventMouse:
			if x, y := event.Position(); s.point != nil {
				s.point(x-s.left, y-s.top, event.Buttons())
			}
		case *tcell.EventResize:
			s.device.Sync()
		case *tcell.EventError, nil: // the terminal has gone
			return true
		}
	}
	return quit
}

// Paint replaces the picture with what draw puts.
func (s *Screen) Paint(draw func()) {
	width, height := s.device.Size()
	s.left, s.top = max(0, width-s.width)/2, max(0, height-s.height)/2
	s.device.Clear()
	draw()
	if width < s.width || height < s.height {
		s.Put(0, 0, tcell.StyleDefault.Reverse(true), fmt.Sprintf(" needs %d by %d cells ", s.width, s.height))
	}
	s.device.Show()
}

// Put writes text, a cell a rune, rightwards from a cell. Spaces are
// transparent, and what falls outside the grid is dropped.
func (s *Screen) Put(x, y int, style tcell.Style, text string) {
	for _, r := range text {
		inside := x >= 0 && x < s.width && y >= 0 && y < s.height
		if r != ' ' && inside {
			s.device.SetContent(s.left+x, s.top+y, r, nil, style)
		}
		x++
	}
}

// Center is Put with x at the middle of text.
func (s *Screen) Center(x, y int, style tcell.Style, text string) {
	s.Put(x-len([]rune(text))/2, y, style, text)
}
