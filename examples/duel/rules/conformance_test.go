package rules

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
)

func TestConformance(t *testing.T) {
	cfg := conformance.GameConfig{Match: tandem.Match{Game: Name, Version: LatestVersion, Seed: 1, Rate: Rate, Seats: []tandem.PeerID{0, 1}}, New: New}
	t.Run("any bytes", func(t *testing.T) { conformance.CheckGame(t, cfg) })

	// Few buttons at a time, so that the fighters walk up to each other and land blows.
	button := rapid.SampledFrom([]Buttons{Left, Right, Strike, Fire, Grab, Guard, Down, Up})
	cfg.Input = rapid.Custom(func(t *rapid.T) []byte { return (button.Draw(t, "one") | button.Draw(t, "another")).Append(nil) })
	cfg.Frames = 600
	t.Run("buttons", func(t *testing.T) { conformance.CheckGame(t, cfg) })
}
