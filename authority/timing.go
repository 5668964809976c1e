package authority

import (
	"math"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// timing is a client's three positions in the match. serverTime is the server's as
// its packets show it, so half a round trip old. The clock, by which input is read, runs
// a round trip and a margin ahead of that, so that an input arrives just before its
// frame. viewed, at which remote objects are drawn, is a little behind serverTime.
type timing struct {
	snapshotEvery int
	serverFrame   tandem.Frame  // the newest that a packet has named
	serverTime    pace.Position // smoothed; 0 until the match's rate is known
	viewed        pace.Position
	loopPeriod    pace.Position // the usual time between Updates

	clock   pace.Clock
	ticks   tandem.Frame      // frames that the clock has granted
	inputs  *inputbuf.History // up to ticks plus the delay; nil before the start
	reading tandem.Frame      // of the latest call of Input
	scratch []byte
	packet  serverwire.Inputs
}

// span converts a duration into a distance in the match.
func (c *Client) span(d time.Duration) pace.Position {
	return pace.Position(min(d, time.Hour).Microseconds()) * pace.Position(c.cfg.Match.Rate)
}

func (c *Client) advanceClocks() {
	if c.serverTime > 0 {
		c.serverTime += c.span(c.net.Elapsed())
		c.loopPeriod += (c.span(min(c.net.Elapsed(), keepAlive)) - c.loopPeriod) / 16
	}
	if c.inputs != nil {
		c.clock.Advance(c.net.Elapsed(), maxSpeed)
	}
}

// trackServerTime takes the server's frame from a packet that arrived at the given time.
func (c *Client) trackServerTime(f tandem.Frame, at time.Duration) {
	if f <= c.serverFrame || c.game == nil {
		return
	}
	gap := pace.At(f) + c.span(c.now()-at) - c.serverTime
	if c.serverTime > 0 && gap < c.span(250*time.Millisecond) {
		gap /= 8
	}
	c.serverFrame, c.serverTime = f, c.serverTime+gap
}

// margin is how early an input should reach the server: by one period of each
// end's loop and by the jitter. If packets get lost, one period more lets the next
// packet's copy arrive in time.
func (c *Client) margin() pace.Position {
	loopPeriod := max(c.loopPeriod, pace.One)
	margin := pace.One + loopPeriod + min(c.span(3*c.server.Jitter()), c.span(time.Second/4))
	if c.server.Stats().Loss > 0.005 {
		margin += loopPeriod
	}
	return margin
}

// sample reads the inputs that are due, and returns how many.
func (c *Client) sample() (int, error) {
	if c.confirmed == 0 || !c.server.Measured() {
		return 0, nil
	}
	delay := tandem.Frame(c.stats.Delay)
	target := max(c.serverTime, pace.At(c.confirmed)) + c.span(c.server.RoundTrip()) + c.margin() - pace.At(delay)
	slack := c.span(100*time.Millisecond) + 2*pace.One
	gap := target - c.clock.Position()
	clockBehind, inputsBehind := gap > slack, c.clock.Position()-pace.At(c.ticks) > 4*slack
	if c.inputs == nil || clockBehind || inputsBehind {
		c.skipTo(max(tandem.Frame(target/pace.One)-1, c.ticks))
	} else if gap < -4*slack {
		c.clock.Shift(gap) // the server has stalled
	} else {
		c.clock.Follow(gap, c.net.Elapsed())
	}
	due := c.clock.Due(c.ticks)
	for range due {
		var err error
		c.reading = c.inputs.Next()
		c.scratch, err = readInput(c.cfg.Input, c.players[0], c.reading, c.scratch)
		if err != nil {
			return 0, err
		}
		c.inputs.Append(inputbuf.Entry{Data: c.scratch})
		c.ticks++
	}
	c.clock.Ran(due, due, c.ticks, 8*slack)
	c.inputs.Trim(max(min(c.confirmed, c.inputs.Next()-serverwire.MaxInputs), c.inputs.Next()-4*maxWindow))
	return due, nil
}

// skipTo passes over frames whose input would come too late, repeating the last.
func (c *Client) skipTo(f tandem.Frame) {
	next := f + tandem.Frame(c.stats.Delay)
	if c.inputs == nil || next-c.inputs.Next() > maxWindow {
		c.inputs = inputbuf.NewHistory(next, inputbuf.Entry{}, c.cfg.Window)
	}
	for c.inputs.Next() < next {
		c.inputs.Repeat()
	}
	c.clock, c.ticks = pace.New(c.cfg.Match.Rate, f), f
}

// sendInputs sends the fresh inputs, and those before that may still be in time.
func (c *Client) sendInputs(fresh int) {
	p := &c.packet
	p.Header, p.Snapshot, p.First, p.Held = c.server.header(c.now()), c.received.frame, 0, p.Held[:0]
	if in := c.inputs; in != nil {
		count := min(fresh+int(c.margin()/pace.One)+2, serverwire.MaxInputs)
		oldest := max(in.Next()-tandem.Frame(count), in.First()+1)
		p.First = in.Next()
		for room := serverwire.Room - len(in.At(p.First-1).Data); p.First > oldest; p.First-- {
			room-- // the repeat flag
			if p.First < in.Next() && !in.Repeats(p.First) {
				room -= 2 + len(in.At(p.First-1).Data)
			}
			if room < 0 {
				break
			}
		}
		for f := p.First; f < in.Next(); f++ {
			p.Held = append(p.Held, in.At(f).Data)
		}
	}
	c.send(c.server.Address, serverwire.KindInputs, p)
}

// moveView runs the view's time on, within a tenth of real speed unless it is far off.
func (c *Client) moveView() {
	if c.confirmed == 0 {
		return
	}
	behind := c.span(c.cfg.Interpolation)
	if behind == 0 {
		behind = pace.At(tandem.Frame(2*c.snapshotEvery+1)) + c.span(2*c.server.Jitter())
	}
	step := c.span(c.net.Elapsed())
	gap := c.serverTime - behind - (c.viewed + step)
	if c.viewed > 0 && max(gap, -gap) < c.span(time.Second/2) {
		gap = min(max(gap/8, -step/10), step/10)
	}
	c.viewed = max(c.viewed+step+gap, c.viewed)
}

// Viewed is the time, in frames run, at which to draw remote objects; see
// [Buffer.At]. It never goes back. During Update it is still that of the last drawing.
func (c *Client) Viewed() float64 { return float64(c.viewed) / float64(pace.One) }

// Lag is for Input to put into the controls: how far Viewed lies behind the frame
// that is being read.
func (c *Client) Lag() Lag {
	const unit = pace.One / lagPerFrame
	return Lag(min(max((pace.At(c.reading)-c.viewed+unit/2)/unit, 0), math.MaxUint16))
}
