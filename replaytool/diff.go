package replaytool

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall/statediff"
	"github.com/tandem/tandem/internal/record/replayfile"
)

func (t *tool) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff A B",
		Short: "Find the first input, hash and fields in which two replays differ",
		Long: `Find the first input, hash and fields in which two replays differ, over the
frames that both have. It works without the game; with it, it also names fields
and tells which file the game reproduces.

Exit codes; the lowest that applies:
  0  the same
  1  different, or no frame in common
  2  bad usage, a file cannot be read, or the game failed
  3  a file is corrupt, and the same up to there
  4  a file is incomplete, and the same up to there
  5  the same inputs, but the states could not be compared`,
		Args: cobra.ExactArgs(2),
		Run:  func(_ *cobra.Command, paths []string) { t.diff(paths) },
	}
	command.Flags().BoolVar(&t.json, "json", false, "print one JSON object")
	return command
}

func (t *tool) diff(paths []string) {
	var sides []*side
	for _, path := range paths {
		s, err := t.openSide(path)
		if err != nil {
			for _, opened := range sides {
				opened.close()
			}
			t.printResult(description{outcome: newOutcome(path, err, "")})
			return
		}
		sides = append(sides, s)
	}
	d := differ{a: sides[0], b: sides[1], checkedTo: -1}
	d.compare()
	for i, s := range sides {
		s.skipTo(math.MaxInt64) // for damage, and for evidence that came late
		s.close()
		d.Files[i] = newDiffFile(paths[i], s)
	}
	d.judge()
	t.printResult(d.comparison)
}

// differ walks two files in step.
type differ struct {
	comparison
	a, b *side
	// Whether the two running hashes are known to be comparable, or known not to be.
	// Files that start apart are linked if one recorder joined late, which carries
	// the hash on, but not if it resumed a saved match, which starts a new one.
	linked, unlinked bool
	checkedTo        tandem.Frame // the states before it are known to be equal; -1 for none
}

func (d *differ) compare() {
	a, b := d.a, d.b
	d.Match = compareMatches(a.file.Header.Match, b.file.Header.Match)
	relayed := a.file.Header.Relayed || b.file.Header.Relayed // such a file has no hashes to compare
	d.unlinked = relayed || a.file.Header.Snapshots || b.file.Header.Snapshots || a.file.Header.HashEvery != b.file.Header.HashEvery
	if a.start == b.start {
		d.sawHashes(a.start-1, a.file.StartHash == b.file.StartHash)
		d.linked = d.Hash == nil && !d.unlinked && a.file.Keyframe.Chain == b.file.Keyframe.Chain
	}
	d.From = max(a.start, b.start)
	for _, s := range []*side{a, b} {
		s.peek()
		s.skipTo(d.From)
	}
	d.Overlap = a.at == b.at
	if !d.Overlap {
		return
	}
	for statesDue := !d.linked; ; {
		last := a.ended || b.ended
		if last && !relayed && a.whole() && b.whole() {
			d.sawHashes(a.at-1, a.file.FinalHash == b.file.FinalHash)
		}
		suspect := d.Hash != nil || d.unlinked
		atKeyframeOrEnd := last || a.stored != nil || b.stored != nil
		if statesDue || suspect && atKeyframeOrEnd {
			d.compareStates()
		}
		if last {
			return
		}
		inputs, hashes := d.compareInputs(&a.file.Frame, &b.file.Frame), d.compareHashes(&a.file.Frame, &b.file.Frame)
		statesDue = hashes || inputs && !d.linked
		d.Frames++
		a.skipTo(a.at + 1)
		b.skipTo(b.at + 1)
	}
}

func compareMatches(a, b tandem.Match) (found []pair) {
	add := func(name, a, b string) {
		if a != b {
			found = append(found, pair{name, a, b})
		}
	}
	add("game", gameName(a.Game, a.Version), gameName(b.Game, b.Version))
	add("seed", fmt.Sprint(a.Seed), fmt.Sprint(b.Seed))
	add("rate", fmt.Sprint(a.Rate), fmt.Sprint(b.Rate))
	add("number of players", fmt.Sprint(len(a.Seats)), fmt.Sprint(len(b.Seats)))
	for _, difference := range statediff.Compare(nil, a.Setup, b.Setup) {
		add("setup, "+difference.Path, difference.Local, difference.Remote)
	}
	return found
}

// compareInputs reports whether these are the first that differ.
func (d *differ) compareInputs(a, b *replayfile.Frame) bool {
	if d.Input != nil {
		return false
	}
	var found []pair
	if a.Stepped != b.Stepped {
		words := map[bool]string{true: "running", false: "paused"}
		found = append(found, pair{"the match", words[a.Stepped], words[b.Stepped]})
	}
	if a.Elapsed != b.Elapsed {
		found = append(found, pair{"elapsed time", a.Elapsed.String(), b.Elapsed.String()})
	}
	for player := range min(len(a.Inputs), len(b.Inputs)) {
		x, y := &a.Inputs[player], &b.Inputs[player]
		if x.Present != y.Present || !bytes.Equal(x.Data, y.Data) {
			found = append(found, pair{fmt.Sprintf("player %d", player), heldText(x), heldText(y)})
		}
		for i := range max(len(x.Commands), len(y.Commands)) {
			if i >= min(len(x.Commands), len(y.Commands)) || !bytes.Equal(x.Commands[i], y.Commands[i]) {
				found = append(found, pair{fmt.Sprintf("player %d's command %d", player, i), d.a.commandText(x, i), d.b.commandText(y, i)})
				break
			}
		}
	}
	if found != nil {
		d.Input = &finding{a.Number, found}
	}
	return found != nil
}

func heldText(in *tandem.Input) string {
	if !in.Present {
		return "absent"
	}
	return cmp.Or(fmt.Sprintf("%x", in.Data), "(empty)")
}

func (s *side) commandText(in *tandem.Input, i int) string {
	if i >= len(in.Commands) {
		return "missing"
	}
	var words commandWords
	words.formatter, _ = tandem.As[tandem.CommandFormatter](s.game())
	return words.describeOrHex(in.Commands[i])
}

// compareHashes reports whether these are the first that differ.
func (d *differ) compareHashes(a, b *replayfile.Frame) bool {
	mask := a.HashMask & b.HashMask
	if mask == 0 || d.unlinked || d.Hash != nil {
		return false
	}
	same := a.Hash&mask == b.Hash&mask
	if !d.linked && !same {
		d.unlinked = true
		return false
	}
	d.linked = true
	d.sawHashes(a.Number, same)
	return !same
}

func (d *differ) sawHashes(frame tandem.Frame, same bool) {
	if same {
		d.checkedTo = frame + 1
	} else if d.Hash == nil && d.State == nil {
		d.Hash = new(frame)
	}
}

// compareStates takes the first chance to see both states. A recorder that went
// wrong cannot be re-simulated, so for its file that is the next keyframe.
func (d *differ) compareStates() {
	if d.State != nil {
		return
	}
	a, b := d.a.state(), d.b.state()
	if a == nil || b == nil {
		return
	}
	if bytes.Equal(a, b) {
		d.checkedTo = d.a.at
		if d.Hash != nil && d.Healed == nil {
			d.Healed = new(d.a.at - 1)
		}
		return
	}
	var game tandem.Game // names fit both states only if one game wrote them
	if !slices.ContainsFunc(d.Match, func(p pair) bool { return p.What == "game" }) {
		game = d.a.game()
	}
	d.State = &finding{d.a.at - 1, pairsOf(statediff.Compare(game, a, b))}
}

func (d *differ) judge() {
	d.Linked = !d.unlinked
	d.Status, d.Code = "same", passed
	unchecked := d.checkedTo < 0 || d.unlinked && d.checkedTo < d.From+d.Frames
	for _, s := range []*side{d.a, d.b} {
		d.Code = d.Code.and(statusOf(s.damage))
		if s.gameErr != nil && !errors.Is(s.gameErr, errNoGame) {
			d.Code = d.Code.and(unreadable)
		}
	}
	foundDifference := d.Match != nil || d.Input != nil || d.Hash != nil || d.State != nil
	switch {
	case !d.Overlap || foundDifference:
		d.Status, d.Code = "different", diverged
	case unchecked:
		d.Status, d.Code = "undecided", d.Code.and(noGame)
	}
}
