package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// clockText is such as 1:05.
func clockText(seconds int64) string {
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// retime is for a variable timestep, where a frame's number does not tell its time. It reads
// the file once more, and sets each clock on the page to the sum of the elapsed times before it.
func (p *page) retime(src io.ReaderAt) error {
	clocks, end := map[tandem.Frame][]*string{}, p.Start+p.Frames
	add := func(frame tandem.Frame, clock *string) {
		frame = min(max(frame, p.Start), end)
		clocks[frame] = append(clocks[frame], clock)
	}
	add(end, &p.Length)
	for i := range p.Ticks {
		add(p.Ticks[i].Frame, &p.Ticks[i].Clock)
	}
	for i := range p.Events {
		add(p.Events[i].Frame, &p.Events[i].Clock)
	}
	for i := range p.Commands.Rows {
		add(p.Commands.Rows[i].Frame, &p.Commands.Rows[i].Clock)
	}

	file, err := open(src)
	if err != nil {
		return err
	}
	var elapsed time.Duration
	for _, frame := range slices.Sorted(maps.Keys(clocks)) {
		for file.Position() < frame {
			item, err := file.Next()
			if err != nil {
				return fmt.Errorf("the file changed while it was read: %w", err)
			}
			if item == replayfile.FrameItem {
				elapsed += file.Frame.Elapsed
			}
		}
		for _, clock := range clocks[frame] {
			*clock = clockText(int64(elapsed / time.Second))
		}
	}
	return nil
}
