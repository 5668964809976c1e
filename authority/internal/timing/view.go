package timing

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
)

// View is the time at which remote objects are drawn. It never goes back, stays within a tenth of
// real speed unless it is far off, and falls behind as far as the snapshots that arrive require.
type View struct {
	server   *Server
	fixed    time.Duration
	every    tandem.Frame
	position pace.Position
	newest   tandem.Frame  // of the snapshots
	need     pace.Position // how old the newest can be when the next one comes
	placed   bool
	waiting  bool // for the server's time to get there
}

// NewView is for snapshots every so many frames. It stays a fixed time behind, unless that is 0.
func NewView(server *Server, every int, fixed time.Duration) *View {
	return &View{server: server, fixed: fixed, every: tandem.Frame(every)}
}

// Position is where it stands.
func (v *View) Position() pace.Position { return v.position }

// Arrived notes a snapshot after f frames.
func (v *View) Arrived(f tandem.Frame) {
	if s := v.server; v.placed && s.Running() {
		age := min(pace.At(s.frame-v.newest), 2*v.need+pace.At(4*v.every), s.Span(2*time.Second))
		v.need += max((age-v.need)/4, (age-v.need)/24) // so that it covers most gaps, not just the mean
	}
	v.newest = f
}

// Advance follows the server's time.
func (v *View) Advance(jitter time.Duration) {
	s := v.server
	elapsed := s.passed()
	if !s.Running() {
		goal := pace.At(v.newest)
		if v.placed {
			goal = min(goal, v.position+s.nominal(elapsed))
		}
		v.position, v.placed, v.waiting = max(v.position, goal), true, true
		return
	}
	behind := s.Span(v.fixed)
	if behind == 0 {
		behind = max(pace.At(2*v.every+1), v.need*9/8) + s.Span(2*jitter)
	}
	step := s.Span(elapsed)
	gap := s.position - behind - (v.position + step)
	v.waiting = gap < -s.Span(jump) || v.waiting && gap < 0
	if v.placed && !v.waiting && gap < s.Span(time.Second/2) {
		gap = min(max(gap/8, -step/10), step/10)
	}
	// A server that has frozen goes on from where it was.
	next, furthest := v.position+step+gap, pace.At(s.frame)+s.Span(jump)
	v.position, v.placed = max(min(next, furthest), v.position), next <= furthest
}
