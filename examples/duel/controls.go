//go:build !js

package main

import (
	"fmt"
	"os"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
)

// controls make the input for a match.
type controls = func(play.Parts) play.Input

func botControls(parts play.Parts) play.Input {
	var bot func() rules.Buttons // made once the seat is known
	return func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
		if bot == nil {
			brain, world := rules.NewBot(p, parts.Match.Seed), worldOf(parts.Game)
			bot = func() rules.Buttons { return brain.Buttons(world) }
		}
		return bot().Append(dst)
	}
}

// padControls play row f on frame f, whatever the delay, and nothing after the last.
func padControls(pads pads) controls {
	return func(play.Parts) play.Input {
		return func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			if f >= tandem.Frame(len(pads)) {
				return rules.Buttons(0).Append(dst)
			}
			return append(dst, pads[f][p][:]...)
		}
	}
}

// readPads reads the file at path, unless recording to output would destroy it.
func readPads(path, output string) (pads, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, _ := file.Stat()
	if target, err := os.Stat(output); err == nil && os.SameFile(source, target) {
		return nil, fmt.Errorf("-o would overwrite %s, which --pads reads", path)
	}
	pads, err := parsePads(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(pads[0]) < rules.Players {
		return nil, fmt.Errorf("%s: no column digital1 for the second seat", path)
	}
	return pads, nil
}
