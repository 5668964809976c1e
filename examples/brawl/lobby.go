package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/p2p"
)

const keysHelp = `A D or arrows: run     Space: jump, twice     S: drop     J: strike, also with a direction     K: shoot
N: network overlay     Esc: leave the match     Gamepad: A jumps, X strikes, B shoots, Start is Enter`

// steerLobby only states wishes. The room's next Update sends them, so nothing here waits.
func (a *app) steerLobby(pressed rules.Buttons) {
	switch {
	case pressed.Has(rules.Left):
		a.chooseColour(a.colour + len(palette) - 1)
	case pressed.Has(rules.Right):
		a.chooseColour(a.colour + 1)
	case !readyControl.justPressed():
	case a.phase == p2p.PhaseClosed:
		go a.room.Close() // it may block, and has no session left that could fail
		a.room, a.match = a.openRoom(), nil
	case a.matchGoesOn() && a.room.Rejoin() == nil:
	default:
		a.room.SetReady(!a.isReady())
	}
}

func (a *app) isReady() bool {
	return slices.ContainsFunc(a.room.Members(), func(m p2p.Member) bool { return m.Local && m.Ready })
}

func (a *app) chooseColour(colour int) {
	a.colour = colour % len(palette)
	_ = a.room.SetPayload([]byte{byte(a.colour)}) // only a long one is refused
}

// matchGoesOn reports whether others play the match that this player has left or was dropped from.
func (a *app) matchGoesOn() bool {
	return a.match != nil && !a.match.world.Over() && slices.ContainsFunc(a.room.Members(), func(m p2p.Member) bool { return m.InMatch && !m.Local })
}

func (a *app) drawLobby(c *canvas) {
	drawSky(c)
	c.centred(white, 56, point{0, 24}, "BRAWL")
	switch {
	case a.match != nil:
		c.centred(white, 22, point{0, 100}, a.match.verdict())
	case a.settings.server == "":
		c.centred(grey, 18, point{0, 100}, "Offline, against bots")
	default:
		c.centred(grey, 18, point{0, 100}, fmt.Sprintf("Room %.64s", a.settings.room))
	}

	members := slices.DeleteFunc(slices.Clone(a.room.Members()), func(m p2p.Member) bool { return m.Role != p2p.Playing })
	looks := looksOf(profilesOf(members))
	for i := range rules.MaxPlayers {
		middle := point{float64(2*i+1-rules.MaxPlayers) * 100, 150}
		c.box(dusk, 10, middle.plus(-90, 0), 180, 200)
		if i < len(members) {
			drawMember(c, middle, members[i], looks[i])
		} else {
			c.centred(rock, 16, middle.plus(0, 90), "empty")
		}
	}
	c.centred(white, 18, point{0, 368}, a.prompt(len(members)))
	c.centred(alarm, 14, point{0, 402}, wrapped(a.problem, 100))
	c.centred(grey, 13, point{0, 484}, keysHelp)
}

func drawMember(c *canvas, top point, member p2p.Member, look look) {
	drawFigure(c, top.plus(0, 108), 2, 1, 6, look.ink)
	c.centred(look.ink, 18, top.plus(0, 118), look.name)
	if member.Local {
		c.centred(grey, 13, top.plus(0, 144), "you")
	} else if member.RoundTrip > 0 {
		c.centred(grey, 13, top.plus(0, 144), fmt.Sprintf("%d ms", member.RoundTrip.Milliseconds()))
	}
	status, ink := "not ready", grey
	switch {
	case member.Away:
		status, ink = "away", alarm
	case member.InMatch:
		status = "fighting"
	case member.Ready:
		status, ink = "READY", white
	}
	c.centred(ink, 16, top.plus(0, 168), status)
}

func (a *app) prompt(players int) string {
	switch {
	case a.phase == p2p.PhaseSearch:
		return "Entering the room…"
	case a.phase == p2p.PhaseClosed:
		return "You are not in the room.        Enter: try again"
	case a.room.Progress().Reconnecting:
		return "The server is lost. Reconnecting…"
	case a.matchGoesOn():
		return "Enter: back into the match"
	case players < rules.MinPlayers:
		return "← →  colour        Waiting for a rival"
	case a.isReady():
		return "Waiting for the others        Enter: not ready"
	case a.match != nil:
		return "← →  colour        Enter: rematch"
	}
	return "← →  colour        Enter: ready"
}

// wrapped breaks text into lines of about so many bytes.
func wrapped(text string, length int) string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < length {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
