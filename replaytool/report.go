package replaytool

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/record/report"
	"github.com/tandem/tandem/replay"
)

func (t *tool) reportCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "report FILE",
		Short: "Write one HTML page with a replay's seats, inputs, commands, events, network and desyncs",
		Long: `Write one self-contained HTML page with a replay's seats, inputs, commands, events,
network figures, desyncs and final hash, as far as the file is sound. With the game,
it verifies the replay too, and puts the commands into the game's words.

Exit codes:
  0  the file is intact and the page was written, whatever it says of the game
  2  bad usage, the file cannot be read, or the page cannot be written
  3  corrupt; there is a page if the file's start is sound
  4  incomplete; likewise`,
		Args: cobra.ExactArgs(1),
		Run:  func(_ *cobra.Command, paths []string) { t.report(paths[0], cmp.Or(output, paths[0]+".html")) },
	}
	command.Flags().StringVarP(&output, "output", "o", "", "write the page to `PAGE` (default: FILE.html)")
	return command
}

type written struct {
	outcome
	page string // empty if there is none
}

func (w written) lines() []string {
	switch {
	case w.page == "":
		return []string{w.headline()}
	case w.Code != passed:
		return []string{w.headline() + "; wrote the part before that to " + w.page}
	default:
		return []string{w.File + ": wrote " + w.page}
	}
}

// report keeps the replay's faults, which are its result, apart from the output's.
func (t *tool) report(path, output string) {
	page, err := t.drawPage(path)
	result := written{outcome: newOutcome(path, err, "reported")}
	if page == nil {
		t.printResult(result)
		return
	}
	if err := writePage(output, page); err != nil {
		if result.Code != passed {
			t.printResult(result)
		}
		t.printError(fmt.Errorf("cannot write the page to %s: %w", output, err))
		return
	}
	result.page = output
	t.printResult(result)
}

// drawPage returns a page if the file's start is sound, and with it what is wrong with the file.
func (t *tool) drawPage(path string) ([]byte, error) {
	file, err := openSeekable(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, damage := replay.Inspect(replayfile.From(file))
	findings := report.Findings{Check: t.check(file, info.Recorder == tandem.NoPeer, damage)}
	// A game of its own, since a wasm game that the check had to stop answers no more.
	newGame, finish := t.openGame()
	defer func() { _ = finish(nil) }() // its faults are in the words
	var words commandWords
	if info.Commands > 0 {
		if err := words.findFormatter(newGame, info.Match); errors.Is(err, errNoGame) {
			findings.WhyNoWords = "the game is not at hand"
		} else if err != nil {
			findings.WhyNoWords = err.Error()
		} else if words.formatter == nil {
			findings.WhyNoWords = "the game is no tandem.CommandFormatter"
		}
	}
	findings.Words = words.describeOrHex
	var page bytes.Buffer // its size does not grow with the match
	if err := report.Write(&page, file, filepath.Base(path), findings); err != nil {
		return nil, err
	}
	return page.Bytes(), damage
}

// check re-simulates the replay, if its game is at hand.
func (t *tool) check(file io.ReaderAt, offline bool, damage error) report.Check {
	newGame, finish := t.openGame()
	verified, err := replay.Verify(replayfile.From(file), newGame)
	check := checkOf(finish(err))
	if verified.OnTrust {
		if check.Passed { // but not in the colour of a re-simulation
			check = report.Check{Text: fmt.Sprintf("The file is sound, and the game loads all %d snapshots.", verified.Snapshots)}
		}
		return check
	}
	if verified.Relay != nil && check.Passed {
		check.Text, check.RelayedHash = "Verified: the game reproduces what a player reported.", &verified.FinalHash
	} else if verified.Relay != nil && damage == nil && statusOf(err) == incomplete {
		check.Text = "Not verified: " + err.Error() + "."
	}
	if check.Passed && verified.StoredStart && (verified.Loads == 0 || verified.Start > 0) {
		check.Text += fmt.Sprintf(" It starts from a stored state at frame %d, which is taken on trust.", verified.Start)
	}
	if check.Passed && verified.Loads > 0 && offline {
		check.Text += fmt.Sprintf(" It is of training, with loaded states taken on trust (%d).", verified.Loads)
	} else if check.Passed && verified.Loads > 0 {
		check.Text += fmt.Sprintf(" States that the server's settings changed are taken on trust (%d).", verified.Loads)
	}
	for _, finding := range newRelayVerdict(verified).findings() {
		check.Text += " " + strings.ToUpper(finding[:1]) + finding[1:] + "."
	}
	return check
}

// writePage leaves it to its caller to name the path.
func writePage(path string, page []byte) error {
	if isReplay(path) {
		return errors.New("it would overwrite that file, which is a replay")
	}
	err := os.WriteFile(path, page, 0o666)
	if withPath, ok := errors.AsType[*os.PathError](err); ok {
		return withPath.Err
	}
	return err
}

func isReplay(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = replayfile.NewReader(file)
	return err == nil || errors.Is(err, replay.ErrVersion)
}

func checkOf(err error) report.Check {
	var divergence *replay.DivergedError
	switch code := statusOf(err); {
	case code == passed:
		return report.Check{Passed: true, Text: "Verified: the game reproduces every hash."}
	case errors.As(err, &divergence):
		return report.Check{Diverged: &divergence.Frame, Text: "Diverged: " + err.Error() + "."}
	case code == noGame:
		return report.Check{Text: "Not re-simulated: the game is not at hand."}
	case code == corrupt, code == incomplete:
		return report.Check{Text: "Not verified. The game found no difference before the fault in the file."}
	default:
		return report.Check{Text: "Not verified: " + err.Error() + "."}
	}
}
