package timing

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
)

// Link is what the way to the server is like.
type Link struct {
	RoundTrip, Jitter time.Duration
	Lossy             bool
}

// Pacer grants a client its frames. It passes over those that the server has passed, and slows
// down when it finds itself ahead, so that input is still read meanwhile.
type Pacer struct {
	server *Server
	delay  tandem.Frame
	clock  pace.Clock
	frames tandem.Frame
	loop   time.Duration // the usual time between Updates
	moving bool
	held   bool
}

// NewPacer is for a client that reads its input so many frames early.
func NewPacer(server *Server, delay int) *Pacer {
	return &Pacer{server: server, delay: tandem.Frame(delay)}
}

// Frames is the number that have been granted or passed over. It falls only after a stop.
func (p *Pacer) Frames() tandem.Frame { return p.frames }

// Held reports whether the last Advance kept back a frame that was due, as the server is silent.
func (p *Pacer) Held() bool { return p.held }

// Fraction is how far time has moved towards the next.
func (p *Pacer) Fraction() float64 {
	if !p.moving {
		return 0
	}
	return p.clock.Fraction(p.frames)
}

// Margin is how early an input should reach the server: by one period of each end's loop and
// by the jitter. If packets get lost, one period more lets the next packet's copy arrive in time.
func (p *Pacer) Margin(link Link) pace.Position {
	loop := max(p.server.Span(p.loop), pace.One)
	margin := pace.One + loop + p.server.Span(min(3*link.Jitter, time.Second/4))
	if link.Lossy {
		margin += loop
	}
	return margin
}

// Advance follows the server's time, and returns how many frames it grants.
func (p *Pacer) Advance(link Link) int {
	s := p.server
	elapsed := s.passed()
	p.loop += (min(elapsed, 100*time.Millisecond) - p.loop) / 16
	if !s.Running() {
		p.moving, p.held, p.frames = false, false, s.frame
		return 0
	}
	lead := min(s.Span(link.RoundTrip)+p.Margin(link), s.nominal(2*time.Second-100*time.Millisecond)-2*pace.One) - pace.At(p.delay)
	target, slack := s.position+lead, s.Span(100*time.Millisecond)+2*pace.One
	if p.moving {
		p.clock.Advance(s.scale(elapsed), 200)
	}
	switch gap := target - p.clock.Position(); {
	case !p.moving || gap > slack || p.held && gap > 2*pace.One || p.clock.Position()-pace.At(p.frames) > 4*slack:
		p.frames = max(tandem.Frame(target/pace.One)-1, p.frames)
		p.clock, p.moving = pace.New(int(s.rate), p.frames), true
		p.clock.Shift(min(target-p.clock.Position(), 0))
	case gap < -4*slack:
		p.clock.Shift(gap)
	case gap < -slack/2:
		p.clock.Shift(max(gap, -s.Span(elapsed)/2))
	default:
		p.clock.Shift(gap * pace.Position(min(elapsed, follow).Microseconds()) / pace.Position(follow.Microseconds()))
	}
	due := p.clock.Due(p.frames)
	granted := max(min(due, int((s.limit()+lead)/pace.One-pace.Position(p.frames))), 0)
	p.frames, p.held = p.frames+tandem.Frame(granted), granted == 0 && s.position >= s.limit()
	debt := 8 * slack
	if granted < due { // or it would be far ahead when the server goes on
		debt = pace.One
	}
	p.clock.Ran(due, granted, p.frames, debt)
	return granted
}
