package rules

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
)

func TestConformance(t *testing.T) {
	conformance.CheckGame(t, conformance.GameConfig{
		Match: tandem.Match{Game: Name, Version: Version, Seed: 1, Rate: Rate, Seats: []tandem.PeerID{0, 1, 1}},
		New:   New,
		// Any bytes, but mostly of the one size that counts.
		Input:  rapid.SliceOfN(rapid.Byte(), controlsSize, controlsSize+1),
		Frames: 60,
	})
}
