package replaytool

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/replaytool/internal/report"
)

func (t *tool) reportCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "report FILE",
		Short: "Write one HTML page with a replay's inputs, events, network and desyncs",
		Long: `Write one self-contained HTML page with a replay's inputs, events, network figures
and desyncs, as far as the file is sound. With the game, it verifies the replay too.

Exit codes:
  0  the file is intact and the page was written, whatever it says of the game
  2  bad usage, or a file cannot be read or written
  3  corrupt; there is a page if the file's start is sound
  4  incomplete; likewise`,
		Args: cobra.ExactArgs(1),
		Run: func(_ *cobra.Command, paths []string) {
			page, err := t.report(paths[0], cmp.Or(output, paths[0]+".html"))
			t.printResult(written{newOutcome(paths[0], err, "reported"), page})
		},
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

// report returns output if it wrote a page, and with it what is wrong with the file.
func (t *tool) report(path, output string) (string, error) {
	file, err := openSeekable(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if isReplay(output) {
		return "", fmt.Errorf("the page would overwrite %s, which is a replay", output)
	}
	damage := damageOf(file)
	newGame, finish := t.openGame()
	verified, err := replay.Verify(replayfile.From(file), newGame)
	check := checkOf(finish(err))
	if verified.Relay != nil && check.Passed {
		check.Text = "Verified: the game reproduces what a player reported."
	} else if verified.Relay != nil && damage == nil && statusOf(err) == incomplete {
		check.Text = "Not verified: " + err.Error() + "."
	}
	for _, finding := range newRelayVerdict(verified).findings() {
		check.Text += " " + strings.ToUpper(finding[:1]) + finding[1:] + "."
	}
	var page bytes.Buffer // its size does not grow with the match
	if err := report.Write(&page, file, filepath.Base(path), check); err != nil {
		return "", err
	}
	if err := os.WriteFile(output, page.Bytes(), 0o666); err != nil {
		return "", err
	}
	return output, damage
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
