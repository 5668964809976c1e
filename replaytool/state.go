package replaytool

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/replay"
)

func (t *tool) stateCommand() *cobra.Command {
	var frame int64
	command := &cobra.Command{
		Use:   "state FILE",
		Short: "Print the game's state after a frame",
		Long: `Print the game's state after a frame, field by field, or in hexadecimal if the
game does not name its fields. It is re-simulated from the last keyframe.

Of a corrupt or incomplete file, the last sound state is printed under a warning.
A --frame in the sound part exits with 0, and warns on standard error.

Exit codes; the lowest that applies:
  0  the state is the recorded one
  1  it is printed, but the game has diverged from the recording by then
  2  bad usage, no such frame, or the file cannot be read
  3  corrupt
  4  incomplete
  5  intact, but its game is not at hand`,
		Args: cobra.ExactArgs(1),
		Run: func(command *cobra.Command, paths []string) {
			if command.Flags().Changed("frame") {
				t.state(paths[0], (*tandem.Frame)(&frame))
			} else {
				t.state(paths[0], nil)
			}
		},
	}
	command.Flags().Int64Var(&frame, "frame", 0, "print the state after frame `N`; -1 is the start (default: the last)")
	command.Flags().BoolVar(&t.json, "json", false, "print one JSON object a line")
	return command
}

// stateLine opens a state, or says why there is none.
type stateLine struct {
	outcome
	Frame *tandem.Frame `json:"frame,omitempty"`
	Size  int           `json:"size"`
	origin
}

func (s stateLine) lines() []string {
	if s.Frame == nil {
		return []string{s.headline()}
	}
	title := fmt.Sprintf("%s: the state after frame %d, %d bytes", s.File, *s.Frame, s.Size)
	if s.Partial {
		title += "; " + partialNote
	}
	if s.OnTrust {
		title += "; " + trustNote + ", and a frame between two of them is as the game runs it here"
	}
	switch s.Code {
	case passed:
		return []string{title}
	case diverged:
		return []string{title, "warning: this is not what the recorder had: " + s.Error}
	default:
		if s.Relayed {
			return []string{title, "warning: " + s.Error}
		}
		return []string{title, "warning: this is only the last state that can be read: " + s.Error}
	}
}

type fieldLine struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
	Size   int    `json:"size"`
	Value  string `json:"value"`
}

func (f fieldLine) lines() []string { return []string{f.Path + " = " + f.Value} }

func (t *tool) state(path string, frame *tandem.Frame) {
	file, err := openSeekable(path)
	if err != nil {
		t.printResult(stateLine{outcome: newOutcome(path, err, "")})
		return
	}
	defer file.Close()
	info, damage := replay.Inspect(replayfile.From(file))
	newGame, finish := t.openGame()
	player, state, err := stateAfter(file, info.Relayed, frame, newGame)
	if player == nil {
		err = finish(err)
	} else if err == nil && info.Relayed {
		err = t.vouchFor(file, player.Frame())
	}
	if damage != nil {
		if err == nil && frame == nil || statusOf(err) == noGame {
			err = damage
		} else if statusOf(err) != statusOf(damage) { // the result will not tell of it
			t.printNote(fmt.Sprintf("warning: %s: %v", path, damage))
		}
	}
	if player == nil {
		t.printResult(stateLine{outcome: newOutcome(path, err, "")})
		return
	}
	from := origin{info.Relayed, info.Partial, info.OnTrust}
	title := stateLine{newOutcome(path, err, from.success("reproduced")), new(player.Frame() - 1), len(state), from}
	t.status = title.Code
	out := dumper{tool: t, out: bufio.NewWriter(t.stdout)}
	out.print(title)
	fault := finish(gamecall.Guard(func() error {
		for field := range fieldsOf(player.Game(), state) {
			out.print(fieldLine(field))
			if out.err != nil {
				break
			}
		}
		return nil
	}))
	if err := errors.Join(fault, out.out.Flush()); err != nil {
		t.printError(err)
	}
}

// stateAfter returns no player unless it has a state, diverged or not. A nil
// frame is the last that the file has.
func stateAfter(file io.ReaderAt, relayed bool, frame *tandem.Frame, newGame func(tandem.Match) (tandem.Game, error)) (*replay.Playback, []byte, error) {
	player, err := replay.Open(file, newGame)
	if err != nil {
		return nil, nil, err
	}
	end, damage := player.End()
	if relayed { // only play shows where its game is over
		target := end
		if frame != nil && *frame >= player.Start() && *frame < end {
			target = *frame + 1
		}
		if err := player.Seek(target); err != nil && !errors.Is(err, io.EOF) && statusOf(err) != diverged {
			return nil, nil, err
		}
		end, damage = player.End()
	}
	if frame == nil {
		frame = new(end - 1)
	}
	if first := player.Start() - 1; *frame < first || *frame >= end {
		err = fmt.Errorf("--frame is %d, but must be from %d to %d", *frame, first, end-1)
		if *frame >= end && damage != nil {
			err = fmt.Errorf("%w; %w", damage, err)
		}
		return nil, nil, err
	}
	state, err := stateBefore(player, *frame+1)
	if state == nil {
		return nil, nil, err
	}
	return player, state, err
}

// stateBefore seeks to frame. With a divergence it returns the state as well, and
// with any other error none. Past the end of a relay's match, the state is the last.
func stateBefore(player *replay.Playback, frame tandem.Frame) (state []byte, err error) {
	if err = player.Seek(frame); errors.Is(err, io.EOF) {
		err = nil
	} else if err != nil && statusOf(err) != diverged {
		return nil, err
	}
	if panicked := gamecall.Catch(func() { state = player.Game().AppendState([]byte{}) }); panicked != nil {
		return nil, panicked
	}
	return state, err
}

// fieldsOf yields the game's fields, and rows of bytes for all that it does not name.
func fieldsOf(game tandem.Game, state []byte) iter.Seq[tandem.Field] {
	const rowBytes = 16
	return func(yield func(tandem.Field) bool) {
		offset := 0
		if inspector, ok := tandem.As[tandem.Inspector](game); ok {
			for field := range inspector.Fields(state, 0) {
				if offset = field.Offset + field.Size; !yield(field) {
					return
				}
			}
		}
		for row := range slices.Chunk(state[offset:], rowBytes) {
			path := fmt.Sprintf("bytes %d-%d", offset, offset+len(row)-1)
			if !yield(tandem.Field{Path: path, Offset: offset, Size: len(row), Value: hex.EncodeToString(row)}) {
				return
			}
			offset += len(row)
		}
	}
}
