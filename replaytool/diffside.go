package replaytool

import (
	"errors"
	"io"
	"os"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/replay"
)

const maxDesyncs = 8 // of one file, in a diff

// side is one file of a diff, read one frame ahead.
type side struct {
	disk    *os.File
	file    *replayfile.Reader
	newGame func(tandem.Match) (tandem.Game, error)
	finish  func(error) error

	start  tandem.Frame
	at     tandem.Frame // the frame in file.Frame, or else the end
	ended  bool
	damage error  // why it ended, unless it is whole
	stored []byte // the state before at, if the file has it
	// desyncs are what the recorder was told live, with the evidence if that came.
	desyncs []*tandem.DesyncReport

	player     *replay.Playback // made on first need
	simulated  bool             // the game has been asked for a state
	gameErr    error            // why the game cannot be asked
	divergedAt *tandem.Frame    // where the game was first seen to differ from the file
}

func (t *tool) openSide(path string) (*side, error) {
	disk, err := openSeekable(path)
	if err != nil {
		return nil, err
	}
	file, err := replayfile.NewReader(replayfile.From(disk))
	if err != nil {
		disk.Close()
		return nil, err
	}
	s := &side{disk: disk, file: file, start: file.Position(), at: file.Position()}
	s.newGame, s.finish = t.openGame()
	if !file.Fresh {
		s.stored = append([]byte{}, file.Keyframe.State...)
	}
	return s, nil
}

// close leaves in gameErr the true cause of a game's failure.
func (s *side) close() {
	s.gameErr = s.finish(s.gameErr)
	s.disk.Close()
}

// peek reads all up to the frame at, and that frame.
func (s *side) peek() {
	for {
		item, err := s.file.Next()
		switch {
		case err != nil:
			s.ended = true
			if err != io.EOF { //nolint:errorlint // only the reader's own marks the end
				s.damage = err
			}
			return
		case item == replayfile.FrameItem:
			return
		case item == replayfile.KeyframeItem:
			s.stored = append([]byte{}, s.file.Keyframe.State...)
		case item == replayfile.LoadItem && s.file.Header.Snapshots:
			s.stored = append([]byte{}, s.file.Loaded...)
		case item == replayfile.EventItem && s.file.Event.Report != nil:
			s.desyncs = replayfile.AddDesync(s.desyncs, s.file.Event.Report, maxDesyncs)
		}
	}
}

func (s *side) skipTo(frame tandem.Frame) {
	for s.at < frame && !s.ended {
		s.at, s.stored = s.at+1, nil
		if s.file.Frame.Stored {
			s.stored = append([]byte{}, s.file.Frame.State...)
		}
		s.peek()
	}
}

func (s *side) whole() bool { return s.ended && s.damage == nil }

// game returns nil if there is none.
func (s *side) game() tandem.Game {
	if s.player == nil && s.gameErr == nil {
		s.player, s.gameErr = replay.Open(s.disk, s.newGame)
	}
	if s.gameErr != nil {
		return nil
	}
	return s.player.Game()
}

// state returns what the recorder had before the frame at, or nil if neither the
// file nor the game can tell.
func (s *side) state() []byte {
	if s.stored != nil || s.file.Header.Snapshots || s.game() == nil {
		return s.stored
	}
	s.simulated = true
	state, err := stateBefore(s.player, s.at)
	var divergence *replay.DivergedError
	switch {
	case err == nil:
		return state
	case !errors.As(err, &divergence):
		s.gameErr = err
	case s.divergedAt == nil:
		s.divergedAt = &divergence.Frame
	}
	return nil
}
