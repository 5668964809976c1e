package conformance

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_-]`)

// leaveReplay writes a straight run to a file named for the test, and returns a
// line that says where it is.
func leaveReplay(test string, match tandem.Match, h history) string {
	if len(h.inputs) == 0 {
		return "" // the game never started
	}
	path, err := filepath.Abs(filepath.Join("testdata", "conformance", unsafeInFileName.ReplaceAllString(test, "_")+".rep"))
	var file []byte
	if err == nil {
		file, err = record(match, h)
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = os.WriteFile(path, file, 0o666)
	}
	if err != nil {
		return fmt.Sprintf("no replay: %v", err)
	}
	return "replay: " + path
}

func record(match tandem.Match, h history) ([]byte, error) {
	var file bytes.Buffer
	hash := digest.State(h.start)
	chain, seats := hash, match.Clone().Seats
	w := replayfile.NewWriter(&file,
		replayfile.Header{Match: match, Mode: "conformance", HashEvery: 1, Recorder: tandem.NoPeer},
		replayfile.Keyframe{State: h.start, Chain: chain}, true)
	for i, inputs := range h.inputs {
		f := tandem.Frame(i)
		if w.KeyframeDue() {
			w.Keyframe(replayfile.Keyframe{Frame: f, State: h.before(f), Chain: chain, Seats: seats})
		}
		for p, in := range inputs {
			event := tandem.Event{Frame: f, Player: tandem.Player(p), Peer: match.Seats[p]}
			switch {
			case in.Present == (seats[p] != tandem.NoPeer):
				continue
			case in.Present:
				event.Kind, seats[p] = tandem.Joined, match.Seats[p]
			default:
				event.Kind, event.Reason, seats[p] = tandem.Left, tandem.Quit, tandem.NoPeer
			}
			w.Event(event)
		}
		// A frame on which Step failed has no result, and is recorded so that it fails again.
		if f < h.frames() {
			hash = digest.State(h.results[f].state)
		}
		chain = digest.Chain(chain, hash)
		w.Frame(inputs, chain)
	}
	w.End(hash)
	return file.Bytes(), w.Err()
}
