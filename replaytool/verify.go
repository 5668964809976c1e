package replaytool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall/wasmhost"
	"github.com/tandem/tandem/replay"
)

func (t *tool) verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Re-simulate replays and compare every hash",
		Long: `Re-simulate replays and compare every hash.

Exit codes; of several files, the lowest that is not 0:
  0  verified; or trusted, for a recording of states that cannot be re-simulated
  1  diverged: the game does not do what was recorded
  2  bad usage, a file cannot be read, or a wasm game had to be stopped
  3  corrupt
  4  incomplete
  5  intact, but its game is not at hand

Games: ` + t.gameNames(),
	}
	return t.withFiles(command, func(paths []string) {
		results := t.readFiles(paths, t.verify)
		failures := 0
		for _, result := range results {
			if result.status() != passed {
				failures++
			}
		}
		if failures == 0 {
			t.print(results, "OK")
		} else {
			t.print(results, fmt.Sprintf("FAILED: %d of %d", failures, len(results)))
		}
	})
}

type verdict struct {
	outcome
	Game        string         `json:"game,omitempty"`
	Version     string         `json:"version,omitempty"`
	Start       tandem.Frame   `json:"start"`
	StoredStart bool           `json:"stored_start"`
	Loads       int            `json:"loads,omitempty"`
	Frames      tandem.Frame   `json:"frames"`
	Snapshots   int            `json:"snapshots,omitempty"`
	Elapsed     *time.Duration `json:"elapsed_ns,omitempty"`
	DivergedAt  *tandem.Frame  `json:"diverged_at,omitempty"`
	FinalHash   string         `json:"final_hash,omitempty"`
	relayVerdict
	rate int // 0 unless a game ran
}

func (t *tool) verify(path string, r io.Reader) result {
	var v verdict
	start := &rewinder{src: r, seen: new(bytes.Buffer)}
	newGame, finish := t.openGame()
	var process *wasmhost.Process
	report, err := replay.Verify(start, func(match tandem.Match) (tandem.Game, error) {
		v.Game, v.Version = match.Game, match.Version
		game, err := newGame(match)
		if err != nil {
			return nil, err
		}
		v.rate = match.Rate
		if process = wasmhost.Behind(game); process != nil {
			return nil, errors.ErrUnsupported // its own process does this far faster
		}
		start.seen = nil
		return game, nil
	})
	if process != nil {
		report, err = process.Verify(io.MultiReader(start.seen, r))
	}
	err = finish(err)
	if missing, ok := errors.AsType[missingGame](err); ok {
		if _, err = replay.Inspect(io.MultiReader(start.seen, r)); err == nil {
			err = fmt.Errorf("%w: %w", errNoGame, missing)
		}
	}
	v.Start, v.StoredStart, v.Loads, v.Frames = report.Start, report.StoredStart, report.Loads, report.Frames
	v.Snapshots, v.Elapsed = report.Snapshots, elapsedIf(report.Variable, report.Elapsed)
	v.relayVerdict = newRelayVerdict(report)
	v.outcome = newOutcome(path, err, v.success("verified"))
	var divergence *replay.DivergedError
	if err == nil {
		v.FinalHash = formatHash(report.FinalHash)
	} else if errors.As(err, &divergence) {
		v.DivergedAt = &divergence.Frame
	}
	return v
}

func (v verdict) lines() []string {
	lines := []string{v.summary()}
	if v.OnTrust {
		lines = append(lines, "  "+trustNote)
	}
	for _, finding := range v.findings() {
		lines = append(lines, "  "+finding)
	}
	return lines
}

func (v verdict) summary() string {
	line := v.headline()
	if v.rate == 0 || v.Code != passed && v.Frames == 0 {
		return line
	}
	matched := span(v.Frames, v.rate, v.Elapsed, v.Start, v.StoredStart && (v.Loads == 0 || v.Start > 0))
	if v.Loads > 0 {
		matched += fmt.Sprintf(", with loaded states taken on trust (%d)", v.Loads)
	}
	verb := "matched"
	if v.OnTrust {
		matched, verb = fmt.Sprintf("%s, in %d snapshots", matched, v.Snapshots), "loaded"
	}
	if v.Code == passed {
		return fmt.Sprintf("%s: %s, %s, final hash %s", line, gameName(v.Game, v.Version), matched, v.FinalHash)
	}
	return fmt.Sprintf("%s; %s %s", line, matched, verb)
}

func gameName(name, version string) string { return fmt.Sprintf("%q version %q", name, version) }

func (t *tool) gameNames() string {
	if len(t.games) == 0 {
		return "none"
	}
	var names []string
	for _, game := range t.games {
		names = append(names, gameName(game.Name, game.Version))
	}
	return strings.Join(names, ", ")
}

// rewinder keeps what is read until seen is set to nil, so that a file whose
// game is missing or in wasm can be read from its start again, even if it is a
// pipe.
type rewinder struct {
	src  io.Reader
	seen *bytes.Buffer
}

func (r *rewinder) Read(p []byte) (int, error) {
	n, err := r.src.Read(p)
	if r.seen != nil {
		r.seen.Write(p[:n])
	}
	return n, err
}
