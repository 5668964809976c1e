package report

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// axis places frames across the page. Every chart is drawn in a box 100 units
// wide and high, which the page stretches.
type axis struct {
	start, end tandem.Frame
	rate       int
}

func (a axis) x(frame tandem.Frame) float64 {
	return 100 * float64(min(max(frame, a.start), a.end)-a.start) / float64(max(a.end-a.start, 1))
}

// clock gives the time of play at a frame, such as 1:05.
func (a axis) clock(frame tandem.Frame) string {
	return clockText(int64(max(frame, 0)) / int64(a.rate))
}

type tick struct {
	X     float64
	Clock string
	Frame tandem.Frame
}

func (a axis) ticks() (ticks []tick) {
	const maxTicks = 8
	step := tandem.Frame(a.rate)
	for _, seconds := range []tandem.Frame{2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600} {
		if (a.end-a.start)/step >= maxTicks {
			step = seconds * tandem.Frame(a.rate)
		}
	}
	for (a.end-a.start)/step >= maxTicks {
		step *= 2
	}
	for frame := (a.start + step - 1) / step * step; frame < a.end && a.x(frame) < 94; frame += step {
		ticks = append(ticks, tick{a.x(frame), a.clock(frame), frame})
	}
	return ticks
}

// lane is one row of a player's timeline.
type lane struct{ Label, Class, Path string }

type timeline struct {
	Title, Summary string
	Lanes          []lane
}

// timeline draws at most bitLanes of the bits that were ever held.
func (t *tally) timeline(a axis, player, bitLanes int) timeline {
	p := &t.players[player]
	line := timeline{
		Title:   fmt.Sprintf("Player %d", player),
		Summary: fmt.Sprintf("%d changes of held input, %d commands", p.changes, p.commands),
	}
	// A bar's height is its share of full, but one frame in an hour still shows.
	add := func(label, class string, full int64, count func(*column) int64) {
		var path strings.Builder
		for i := 0; i < len(p.columns); {
			first, n := i, count(&p.columns[i])
			for i < len(p.columns) && count(&p.columns[i]) == n {
				i++
			}
			if n > 0 {
				left, right := a.x(a.start+tandem.Frame(first)*t.width), a.x(a.start+tandem.Frame(i)*t.width)
				fmt.Fprintf(&path, "M%.2f 100V%d H%.2fV100z", left, 75-75*n/full, right)
			}
		}
		if path.Len() > 0 || class == "changes" {
			line.Lanes = append(line.Lanes, lane{label, class, path.String()})
		}
	}
	var maxChanged, maxCommanded int64
	for i := range p.columns {
		maxChanged, maxCommanded = max(maxChanged, p.columns[i].changed), max(maxCommanded, p.columns[i].commanded)
	}
	add("changes", "changes", maxChanged, func(c *column) int64 { return c.changed })
	add("commands", "commands", maxCommanded, func(c *column) int64 { return c.commanded })
	add("absent", "absent", int64(t.width), func(c *column) int64 { return c.absent })
	for held := p.everHeld; held != 0 && bitLanes > 0; held, bitLanes = held&(held-1), bitLanes-1 {
		bit := bits.TrailingZeros32(held)
		add(fmt.Sprintf("byte %d, bit %d", bit/8, bit%8), "bit", int64(t.width), func(c *column) int64 { return c.held[bit] })
	}
	return line
}

type plot struct{ Title, Range, Top, Line, Area string }

var figures = []struct {
	title, unit string
	playersOnly bool // a server or a relay has no such figure
	of          func(*replayfile.Sample) float64
}{
	{"Round trip", "ms", false, func(s *replayfile.Sample) float64 { return 1000 * s.RoundTrip.Seconds() }},
	{"Jitter", "ms", false, func(s *replayfile.Sample) float64 { return 1000 * s.Jitter.Seconds() }},
	{"Loss", "%", false, func(s *replayfile.Sample) float64 { return 100 * s.Loss }},
	{"Input delay", "frames", true, func(s *replayfile.Sample) float64 { return float64(s.Delay) }},
	{"Deepest rollback", "frames", true, func(s *replayfile.Sample) float64 { return float64(s.RollbackDepth) }},
	{"Stalls", "frames", true, func(s *replayfile.Sample) float64 { return float64(s.Stalls) }},
	{"Sent", "B/s", false, func(s *replayfile.Sample) float64 { return float64(s.BytesPerSecond) }},
}

// plots draws each sample as a step over the frames since the one before.
func (t *tally) plots(a axis, servesOthers bool) (plots []plot) {
	var samples []*replayfile.Sample
	for _, sample := range t.samples {
		if sample != nil {
			samples = append(samples, sample)
		}
	}
	if samples == nil {
		return nil
	}
	for _, figure := range figures {
		if figure.playersOnly && servesOthers {
			continue
		}
		lowest, highest := math.Inf(1), 0.0
		for _, sample := range samples {
			lowest, highest = min(lowest, figure.of(sample)), max(highest, figure.of(sample))
		}
		top := roundUp(highest)
		y := func(s *replayfile.Sample) float64 { return 98 - 96*figure.of(s)/top }
		var line strings.Builder
		fmt.Fprintf(&line, "M0 %.1f", y(samples[0]))
		for _, sample := range samples {
			fmt.Fprintf(&line, "V%.1fH%.2f", y(sample), a.x(sample.Frame))
		}
		span := number(highest)
		if lowest != highest {
			span = number(lowest) + " to " + span
		}
		plots = append(plots, plot{figure.title, span + " " + figure.unit, number(top), line.String(), line.String() + "V100H0z"})
	}
	return plots
}

func number(v float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", v), ".0") }

// roundUp returns the least of 1, 2, 5, 10, 20, ... that holds v.
func roundUp(v float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, top := range []float64{power, 2 * power, 5 * power} {
			if top >= v {
				return top
			}
		}
	}
}
