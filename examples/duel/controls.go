//go:build !js

package main

import (
	"fmt"
	"os"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/internal/testkit/traces"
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
func padControls(pads traces.PadTrace) controls {
	return func(play.Parts) play.Input {
		return func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			if f >= tandem.Frame(pads.Frames()) {
				return rules.Buttons(0).Append(dst)
			}
			return append(dst, pads.Digital(int(p), int(f))...)
		}
	}
}

// readPads reads the file at path, unless recording to output would destroy it.
func readPads(path, output string) (traces.PadTrace, error) {
	file, err := os.Open(path)
	if err != nil {
		return traces.PadTrace{}, err
	}
	defer file.Close()
	source, _ := file.Stat()
	if target, err := os.Stat(output); err == nil && os.SameFile(source, target) {
		return traces.PadTrace{}, fmt.Errorf("-o would overwrite %s, which --pads reads", path)
	}
	pads, err := traces.ReadPads(file)
	if err != nil {
		return pads, fmt.Errorf("%s: %w", path, err)
	}
	if pads.Players() < rules.Players {
		return pads, fmt.Errorf("%s: no column digital1 for the second seat", path)
	}
	return pads, nil
}
