package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/record/digest"
)

// GameConfig works with only Match and New set.
type GameConfig struct {
	// Match is played as it is, so call CheckGame once for each setup that matters.
	Match tandem.Match
	// New makes the game at its starting state. Several of its games are alive at once.
	New func(tandem.Match) (tandem.Game, error)

	// Input makes held controls. Nil means arbitrary bytes, which is what another
	// peer may send. Either way a player holds nothing at first.
	Input *rapid.Generator[[]byte]
	// Command makes one-shot commands. Nil means arbitrary bytes.
	Command *rapid.Generator[[]byte]
	// Frames is the length of the longest match, at most a million. 0 means 300.
	Frames int
}

const (
	defaultFrames = 300
	maxFrames     = 1_000_000
)

// CheckGame plays random matches, and fails t unless each has the same result on
// every frame when it is played again, saved and loaded, rolled back, and played
// by real sessions on a bad network. It also fails if the game panics, or changes
// or keeps memory that is not its own. A [tandem.Finisher] is not stepped once over.
//
// A failure is shrunk until no input can be left out. It names the frame, and the
// field if the game is a [tandem.Inspector], and leaves a replay of the match in
// testdata/conformance.
//
// The flags of package rapid apply: -rapid.checks is the number of matches, and
// -rapid.seed repeats a run.
func CheckGame(t testing.TB, cfg GameConfig) {
	t.Helper()
	cfg.Frames = cmp.Or(cfg.Frames, defaultFrames)
	if err := cfg.validate(); err != nil {
		t.Fatalf("conformance: %v", err)
	}
	if len(cfg.Match.Seats) > tandem.MaxMeshPlayers {
		t.Logf("conformance: no networked match is played with over %d seats", tandem.MaxMeshPlayers)
	}

	// rapid gives up on a failure that does not repeat word for word, and those of
	// a nondeterministic game do not. So rapid picks each script by a seed, and is
	// told of one failure only, already shrunk, whenever it comes back to that seed.
	var failedSeed uint64
	var failure string
	rapid.Check(rapidTB{t}, func(rt *rapid.T) {
		seed := digest.State(rapid.SliceOfN(rapid.Byte(), 8, 8).Draw(rt, "script"))
		if failure == "" {
			s, err := newScript(&cfg, seed)
			if err != nil {
				failedSeed, failure = seed, err.Error()
			} else if f := try(&cfg, s); f != nil {
				s, f = shrink(&cfg, s, f)
				failedSeed, failure = seed, describe(s, f)+leaveReplay(t.Name(), cfg.Match, f.played)
			}
		}
		if failure != "" && seed == failedSeed {
			rt.Fatalf("%s", failure)
		}
	})
}

func (cfg *GameConfig) validate() error {
	if cfg.New == nil {
		return errors.New("GameConfig.New is nil")
	}
	if err := limit.Within("number of frames", cfg.Frames, 1, maxFrames); err != nil {
		return err
	}
	if err := cfg.Match.Validate(); err != nil {
		return err
	}
	if len(seated(cfg.Match)) == 0 {
		return errors.New("every seat of the match is empty")
	}
	return nil
}

func seated(match tandem.Match) (players []tandem.Player) {
	for p, peer := range match.Seats {
		if peer != tandem.NoPeer {
			players = append(players, tandem.Player(p))
		}
	}
	return players
}

func describe(s script, f *fault) string {
	const maxShown = 20
	var text strings.Builder
	if f.frame < 0 {
		fmt.Fprintf(&text, "the starting state: %s\n", f.what)
	} else {
		fmt.Fprintf(&text, "frame %d: %s\n", f.frame, f.what)
	}
	fmt.Fprintf(&text, "check: %s\n", properties[f.property].name)
	if f.advice != "" {
		fmt.Fprintf(&text, "look for: %s\n", f.advice)
	}
	fmt.Fprintf(&text, "inputs: %d\n", len(s.actions))
	for _, shown := range s.actions[:min(len(s.actions), maxShown)] {
		fmt.Fprintf(&text, "  %s\n", shown.describe(f.formatter))
	}
	if more := len(s.actions) - maxShown; more > 0 {
		fmt.Fprintf(&text, "  and %d more\n", more)
	}
	return text.String() + f.stack
}
