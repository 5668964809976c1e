package replay

import (
	"sort"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// index finds keyframes by reading ahead of the game, no further than it is asked
// to. A table at the file's end would be missing just when it is wanted: from a
// match that crashed or is still running.
type index struct {
	ahead *replayfile.Reader // the index's own; nil once whole
	marks []replayfile.Mark  // by rising frame
	end   tandem.Frame       // after the last sound frame seen
	whole bool               // the file's end has been seen
}

func newIndex(ahead *replayfile.Reader) index {
	ahead.Skim()
	return index{ahead: ahead, marks: []replayfile.Mark{ahead.Mark}, end: ahead.Position()}
}

// readPast reads until all keyframes up to frame are known. An error says why the
// file ends before that; it may still reach frame itself.
func (x *index) readPast(frame tandem.Frame) error {
	for x.end <= frame && !x.whole {
		item, err := x.ahead.Next()
		if err != nil {
			return err
		}
		switch item {
		case replayfile.FrameItem:
			x.end++
		case replayfile.KeyframeItem:
			if x.end > x.marks[len(x.marks)-1].Frame {
				x.marks = append(x.marks, x.ahead.Mark)
			}
		case replayfile.EndItem:
			x.whole, x.ahead = true, nil
		}
	}
	return nil
}

// before returns the last mark that is not after frame, which is not before the start.
func (x *index) before(frame tandem.Frame) replayfile.Mark {
	return x.marks[sort.Search(len(x.marks), func(i int) bool { return x.marks[i].Frame > frame })-1]
}
