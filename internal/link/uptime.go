package link

import "time"

// hitchSlack is how much later than usual an Update may come without being a hitch.
const hitchSlack = 50 * time.Millisecond

// Uptime turns the times that a caller passes to Update into one that starts at 0
// and never runs backwards.
type Uptime struct {
	maxStep      time.Duration
	wall         time.Time
	now, elapsed time.Duration
	longest      time.Duration // of the recent gaps; it runs down as time passes
	started      bool
	hitched      bool
}

func (u *Uptime) advance(wall time.Time) (first bool) {
	first = !u.started
	if first {
		u.started, u.wall = true, wall
	}
	elapsed := min(max(wall.Sub(u.wall), 0), u.maxStep)
	u.hitched, u.longest = elapsed > 3*u.longest+hitchSlack, max(elapsed, u.longest-elapsed)
	u.wall, u.now, u.elapsed = wall, u.now+elapsed, elapsed
	return first
}

// Now is the time since the first Update.
func (u *Uptime) Now() time.Duration { return u.now }

// Elapsed is the time between the last two Updates.
func (u *Uptime) Elapsed() time.Duration { return u.elapsed }

// Wall is the caller's time.
func (u *Uptime) Wall() time.Time { return u.wall }

// Hitched reports whether this Update came far later than the last few did.
func (u *Uptime) Hitched() bool { return u.hitched }
