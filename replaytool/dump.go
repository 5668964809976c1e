package replaytool

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

func (t *tool) dumpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "dump FILE",
		Short: "Print a replay's inputs, commands and events",
		Long: `Print a replay's inputs, commands and events, as far as the file is sound.
Held input is printed when it changes. No game is needed, but one that is at
hand can put its commands into words.

` + intactCodes,
		Args: cobra.ExactArgs(1),
		Run:  func(_ *cobra.Command, paths []string) { t.dump(paths[0]) },
	}
	command.Flags().BoolVar(&t.json, "json", false, "print one JSON object a line")
	return command
}

func (t *tool) dump(path string) {
	d := dumper{tool: t, out: bufio.NewWriter(t.stdout)}
	end := endLine{Type: "end"}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		err = d.items(flushingReader{file, d.out}, &end)
	}
	end.outcome = newOutcome(path, err, "intact")
	t.status = end.Code
	d.print(end)
	if d.err == nil {
		d.err = d.out.Flush()
	}
	if d.err != nil {
		t.printError(d.err)
	}
}

// flushingReader shows all that is known before it waits for more, as from a pipe.
type flushingReader struct {
	src io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	_ = r.out.Flush() // the next write reports it
	return r.src.Read(p)
}

type dumper struct {
	*tool
	commandWords
	out     *bufio.Writer
	err     error         // of the output
	held    [][]byte      // by player, as last printed
	elapsed time.Duration // likewise
}

// items prints all that r holds, and notes in end how far that was.
func (d *dumper) items(r io.Reader, end *endLine) error {
	file, err := replayfile.NewReader(r)
	if err != nil {
		return err
	}
	file.Skim()
	match := newMatchLine(file)
	newGame, finish := d.openGame()
	defer func() { _ = finish(nil) }() // the game's faults were printed as they came
	if err := d.findFormatter(newGame, file.Header.Match); err != nil {
		match.Note = "commands are not decoded: " + err.Error()
	}
	d.print(match)
	d.held = make([][]byte, len(match.Seats))
	for announced := false; d.err == nil; {
		item, err := file.Next()
		if err != nil {
			return err
		}
		switch item {
		case replayfile.FrameItem:
			end.Frames++
			d.frame(&file.Frame)
		case replayfile.EventItem:
			d.print(newEventLine(file.Event))
		case replayfile.LoadItem:
			if !announced {
				d.print(loadLine{"load", file.Position()})
			}
		case replayfile.ClaimItem:
			if file.Claim.Form != replayfile.ShortClaim { // those come with every frame
				d.print(newClaimLine(file))
			}
		case replayfile.EndItem:
			if !file.Header.Relayed {
				end.FinalHash = formatHash(file.FinalHash)
			}
			return nil
		}
		announced = item == replayfile.EventItem && file.Event.Kind == tandem.Loaded // as training does
	}
	return d.err
}

func (d *dumper) frame(frame *replayfile.Frame) {
	if frame.Elapsed != d.elapsed {
		d.elapsed = frame.Elapsed
		d.print(stepLine{"elapsed", frame.Number, frame.Elapsed})
	}
	for player, input := range frame.Inputs {
		if !bytes.Equal(input.Data, d.held[player]) {
			d.held[player] = append(d.held[player][:0], input.Data...)
			d.print(inputLine{Type: "input", Frame: frame.Number, Player: player, Data: hex.EncodeToString(input.Data)})
		}
		for _, command := range input.Commands {
			d.print(inputLine{Type: "command", Frame: frame.Number, Player: player, Data: hex.EncodeToString(command), Text: d.describe(command)})
		}
	}
}

// print cannot know yet whether the run will fail, so it never writes "OK".
func (d *dumper) print(line printable) {
	if d.err != nil {
		return
	}
	var text string
	text, d.err = d.render(line)
	if d.err == nil {
		_, d.err = d.out.WriteString(d.withoutOK(text))
	}
}
