package report

import (
	"bytes"
	"fmt"
	"io"
	"math/bits"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// What a page holds at most, however long the match.
const (
	maxColumns        = 500
	maxEvents         = 500
	maxDesyncs        = 8
	maxCommands       = 500
	commandCharacters = 200 // of a command's words
	maxEarlierTenures = 7   // of a seat, beside its latest
	heldBits          = 32  // the first bits of held input, which are drawn one by one
	closeUpBefore     = 8   // frames
	closeUpAfter      = 2
	closeUpCommands   = 2 // of a player on a frame
	closeUpCharacters = 60
)

// survey is the first pass over a file: all but what needs the match's length.
type survey struct {
	header     replayfile.Header
	start, end tandem.Frame
	damage     error
	online     bool
	finalHash  *uint64 // nil if the file has none
	seats      []seat
	events     []tandem.Event
	moreEvents int64
	desyncs    []*tandem.DesyncReport
}

// open returns a reader that passes over states, since a page shows none.
func open(src io.ReaderAt) (*replayfile.Reader, error) {
	file, err := replayfile.NewReader(replayfile.From(src))
	if err == nil {
		file.Skim()
	}
	return file, err
}

// walk calls visit for each item, and returns what is wrong with the file, if anything.
func walk(file *replayfile.Reader, visit func(replayfile.Item)) error {
	for {
		item, err := file.Next()
		if err != nil || item == replayfile.EndItem {
			return err
		}
		visit(item)
	}
}

func newSurvey(src io.ReaderAt) (*survey, error) {
	file, err := open(src)
	if err != nil {
		return nil, err
	}
	s := &survey{header: file.Header, start: file.Position(), end: file.Position()}
	s.online, s.seats = showsNetwork(file, 0), newSeats(file.Seats(), s.start)
	s.damage = walk(file, func(item replayfile.Item) {
		s.online = s.online || showsNetwork(file, item)
		switch item {
		case replayfile.FrameItem:
			s.end++
		case replayfile.EventItem:
			s.note(file.Event)
		}
	})
	if s.damage == nil && !s.header.Relayed {
		s.finalHash = new(file.FinalHash)
	}
	return s, nil
}

func (s *survey) axis() axis { return axis{s.start, s.end, s.header.Match.Rate} }

func (s *survey) note(event tandem.Event) {
	switch event.Kind { // the reader has checked that these name a player
	case tandem.Joined:
		s.seats[event.Player].take(event.Peer, event.Frame)
	case tandem.Left:
		s.seats[event.Player].vacate(event.Frame, event.Reason)
	}
	if len(s.events) < maxEvents {
		s.events = append(s.events, event)
	} else {
		s.moreEvents++
	}
	if event.Report != nil {
		s.desyncs = replayfile.AddDesync(s.desyncs, event.Report, maxDesyncs)
	}
}

// tally is the second pass: the match in columns of equally many frames.
type tally struct {
	width    tandem.Frame // of a column
	players  []playerTally
	samples  []*replayfile.Sample // by column: the highest of each figure
	closeUp  []closeUpRow
	commands commandList
}

type playerTally struct {
	columns           []column
	held              []byte
	everHeld          uint32
	changes, commands int64
}

// column counts frames.
type column struct {
	changed, commanded, absent int64
	held                       [heldBits]int64
}

type closeUpRow struct {
	Frame  tandem.Frame
	Marked bool
	Inputs []closeUpInput
}

type closeUpInput struct {
	Held     string
	Commands []string
}

// newTally keeps the inputs around focus, if there is one.
func newTally(src io.ReaderAt, s *survey, focus *tandem.Frame, words Words) (*tally, error) {
	file, err := open(src)
	if err != nil {
		return nil, err
	}
	t := &tally{width: max(1, (s.end-s.start+maxColumns-1)/maxColumns), samples: make([]*replayfile.Sample, maxColumns)}
	for range file.Header.Match.Seats {
		t.players = append(t.players, playerTally{columns: make([]column, maxColumns)})
	}
	// Samples are written at once, and frames within a second, so a cut file's last may lie past its end.
	lastSampled := s.end + tandem.Frame(s.header.Match.Rate)
	// The survey has reported any damage. Frames written since then are left out.
	_ = walk(file, func(item replayfile.Item) {
		frame, sample := &file.Frame, file.Sample
		switch {
		case item == replayfile.FrameItem && frame.Number >= s.start && frame.Number < s.end:
			for p := range frame.Inputs {
				t.players[p].count(&frame.Inputs[p], int((frame.Number-s.start)/t.width))
			}
			t.commands.add(frame, s.axis(), words)
			if focus != nil && frame.Number >= *focus-closeUpBefore && frame.Number <= *focus+closeUpAfter {
				t.closeUp = append(t.closeUp, newCloseUpRow(frame, *focus, words))
			}
		case item == replayfile.SampleItem && sample.Frame >= s.start && sample.Frame <= lastSampled:
			t.add(sample, int(min((sample.Frame-s.start)/t.width, maxColumns-1)))
		}
	})
	return t, nil
}

func (p *playerTally) count(in *tandem.Input, index int) {
	c := &p.columns[index]
	if !in.Present {
		c.absent++
	}
	if !bytes.Equal(in.Data, p.held) {
		c.changed, p.changes, p.held = c.changed+1, p.changes+1, append(p.held[:0], in.Data...)
	}
	if len(in.Commands) > 0 {
		c.commanded, p.commands = c.commanded+1, p.commands+int64(len(in.Commands))
	}
	var held uint32
	for i, b := range in.Data[:min(len(in.Data), heldBits/8)] {
		held |= uint32(b) << (8 * i)
	}
	for p.everHeld |= held; held != 0; held &= held - 1 {
		c.held[bits.TrailingZeros32(held)]++
	}
}

func (t *tally) add(s replayfile.Sample, index int) {
	if old := t.samples[index]; old != nil {
		s.RoundTrip, s.Jitter, s.Loss = max(s.RoundTrip, old.RoundTrip), max(s.Jitter, old.Jitter), max(s.Loss, old.Loss)
		s.Delay, s.RollbackDepth = max(s.Delay, old.Delay), max(s.RollbackDepth, old.RollbackDepth)
		s.Stalls, s.BytesPerSecond = max(s.Stalls, old.Stalls), max(s.BytesPerSecond, old.BytesPerSecond)
	}
	t.samples[index] = &s
}

func newCloseUpRow(frame *replayfile.Frame, focus tandem.Frame, words Words) closeUpRow {
	const shownBytes = 16
	row := closeUpRow{Frame: frame.Number, Marked: frame.Number == focus}
	for _, in := range frame.Inputs {
		cell := closeUpInput{Held: fmt.Sprintf("% x", in.Data[:min(len(in.Data), shownBytes)])}
		if len(in.Data) > shownBytes {
			cell.Held += " …"
		}
		if !in.Present {
			cell.Held = "absent"
		}
		for _, command := range in.Commands[:min(len(in.Commands), closeUpCommands)] {
			cell.Commands = append(cell.Commands, words.clipped(command, closeUpCharacters))
		}
		if more := len(in.Commands) - closeUpCommands; more > 0 {
			cell.Commands = append(cell.Commands, fmt.Sprintf("and %d more", more))
		}
		row.Inputs = append(row.Inputs, cell)
	}
	return row
}
