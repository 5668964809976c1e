package replaytool

import (
	"fmt"

	"github.com/tandem/tandem"
)

// comparison is what diff found.
type comparison struct {
	Status string      `json:"status"`
	Code   status      `json:"code"`
	Files  [2]diffFile `json:"files"`

	Overlap bool         `json:"overlap"`
	From    tandem.Frame `json:"from"`
	Frames  tandem.Frame `json:"frames"`
	Linked  bool         `json:"hashes_comparable"`

	Match []pair        `json:"match,omitempty"`
	Input *finding      `json:"input,omitempty"`
	Hash  *tandem.Frame `json:"hash,omitempty"`
	State *finding      `json:"state,omitempty"`
	// Healed is where the states were seen to be equal again, after Hash.
	Healed *tandem.Frame `json:"healed,omitempty"`
}

type finding struct {
	Frame       tandem.Frame `json:"frame"`
	Differences []pair       `json:"differences"`
}

// pair is one thing with two values.
type pair struct {
	What string `json:"what"`
	A    string `json:"a"`
	B    string `json:"b"`
}

type diffFile struct {
	outcome
	origin
	Recorder  *tandem.PeerID `json:"recorder"`
	Start     tandem.Frame   `json:"start"`
	Frames    tandem.Frame   `json:"frames"`
	Simulated bool           `json:"simulated"`
	Diverged  *tandem.Frame  `json:"diverged_at,omitempty"`
	GameError string         `json:"game_error,omitempty"`
	Desyncs   []liveDesync   `json:"desyncs,omitempty"`
}

// liveDesync has the recorder's values as A, and the other peer's as B.
type liveDesync struct {
	finding
	Text        string `json:"text"`
	Approximate bool   `json:"approximate,omitempty"`
}

func newDiffFile(path string, s *side) diffFile {
	f := diffFile{
		outcome: newOutcome(path, s.damage, "intact"), Recorder: peerOrNil(s.file.Header.Recorder), origin: originOf(&s.file.Header),
		Start: s.start, Frames: s.at - s.start, Simulated: s.simulated && s.gameErr == nil, Diverged: s.divergedAt,
	}
	if s.gameErr != nil {
		f.GameError = s.gameErr.Error()
	}
	for _, report := range s.desyncs {
		f.Desyncs = append(f.Desyncs, liveDesync{finding{report.Frame, pairsOf(report.Differences)}, report.String(), report.Approximate})
	}
	return f
}

func pairsOf(differences []tandem.Difference) []pair {
	pairs := []pair{}
	for _, difference := range differences {
		pairs = append(pairs, pair{difference.Path, difference.Local, difference.Remote})
	}
	return pairs
}

func (c comparison) status() status { return c.Code }

func after(frame tandem.Frame) string {
	if frame < 0 {
		return "at the start"
	}
	return fmt.Sprintf("after frame %d", frame)
}

func (c comparison) lines() (lines []string) {
	add := func(label, format string, args ...any) {
		lines = append(lines, fmt.Sprintf("%-8s", label)+fmt.Sprintf(format, args...))
	}
	list := func(pairs []pair, a, b string) {
		for _, p := range pairs {
			add("", "  %s: %s %s, %s %s", p.What, p.A, a, p.B, b)
		}
	}
	names := [2]string{"A", "B"}
	for i, f := range c.Files {
		add(names[i], "%s; %d frames from %d, recorded by %s", f.headline(), f.Frames, f.Start, peerName(f.Recorder))
		if f.Partial {
			add("", "%s", partialNote)
		}
		if f.OnTrust {
			add("", "%s", trustNote)
		}
	}
	if c.Match != nil {
		add("match", "differs")
		list(c.Match, "in A", "in B")
	}
	switch {
	case !c.Overlap:
		add("inputs", "the files have no frame in common")
	case c.Input == nil:
		add("inputs", "the same on all %d shared frames from %d", c.Frames, c.From)
	default:
		add("inputs", "first differ on frame %d", c.Input.Frame)
		list(c.Input.Differences, "in A", "in B")
	}
	switch {
	case !c.Overlap:
	case !c.Linked && c.Hash != nil:
		add("hashes", "differ %s; the running hashes cannot be compared", after(*c.Hash))
	case c.Files[0].Relayed || c.Files[1].Relayed:
		add("hashes", "cannot be compared: a relay's recording has none, and verify checks its players' reports")
	case c.Files[0].OnTrust || c.Files[1].OnTrust:
		add("hashes", "cannot be compared: a recording of states has none")
	case !c.Linked:
		add("hashes", "cannot be compared: they differ in interval, or already on the first shared frame")
	case c.Hash != nil:
		add("hashes", "first differ %s", after(*c.Hash))
	default:
		add("hashes", "the same")
	}
	if c.Healed != nil {
		add("state", "the same again %s, the first for which both are known", after(*c.Healed))
	}
	unexplainedHash := c.Hash != nil && c.Healed == nil
	if c.State != nil {
		add("state", "differs %s%s", after(c.State.Frame), c.stateNote())
		list(c.State.Differences, "in A", "in B")
	} else if unexplainedHash || c.Status == "undecided" {
		add("state", "not compared: no frame was found for which both are stored or reproduced")
	}
	for i, f := range c.Files {
		switch {
		case f.GameError != "":
			add("game", "cannot run %s: %s", names[i], f.GameError)
		case f.Diverged != nil:
			add("game", "differs from %s %s", names[i], after(*f.Diverged))
		case f.Simulated && c.Code == diverged:
			add("game", "reproduces %s there", names[i])
		}
	}
	for i, f := range c.Files {
		for _, desync := range f.Desyncs {
			add("live", "%s saw %s", names[i], desync.Text)
			if len(desync.Differences) > 1 {
				list(desync.Differences[1:], "here", "there")
			}
		}
	}
	add("result", "%s", c.Status)
	return lines
}

func (c comparison) stateNote() string {
	if c.Hash == nil || *c.Hash == c.State.Frame || c.Healed != nil {
		return ""
	}
	return ", the first for which both are known"
}
