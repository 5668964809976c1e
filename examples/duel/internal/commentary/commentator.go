package commentary

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/session"
)

const (
	// The defaults of tandem.Options, which duel leaves alone.
	interruptAfter = 500 * time.Millisecond
	dropAfter      = 5 * time.Second
	// lateLinger outlasts the second that news of a stand-in may take.
	lateLinger = 1500 * time.Millisecond
)

// Commentator follows a live match. It knows what the state cannot: a paused or
// stalled game runs no Step, and so learns nothing of who is gone.
type Commentator struct {
	world   *rules.World
	options tandem.Options

	now, advancedAt time.Time
	frame           tandem.Frame
	relaySilentAt   time.Time // zero while the relay is heard
	seats           [rules.Players]seat
	paused, seated  bool
	cutOff          bool // the other side may be playing on apart
}

type seat struct {
	local, awaited bool
	left           tandem.Reason // 0 while present
	standIns       int64
	standInAt      time.Time
}

// New returns a commentator for a session that was given these options.
func New(world *rules.World, options tandem.Options) *Commentator {
	return &Commentator{world: world, options: options}
}

// Track is called after every Update, with its time.
func (c *Commentator) Track(s *session.Session, now time.Time) {
	c.now, c.paused, c.seated = now, s.Paused(), c.seated || len(s.Players()) > 0
	if s.Frame() != c.frame || s.Frame() == 0 {
		c.frame, c.advancedAt = s.Frame(), now
	}
	awaited, standIns := s.WaitingFor(), s.Stats().StandIns
	for p := range c.seats {
		seat := &c.seats[p]
		seat.local = seat.local || slices.Contains(s.Players(), tandem.Player(p))
		seat.awaited = !seat.local && slices.Contains(awaited, tandem.Player(p))
		if p < len(standIns) && standIns[p] > seat.standIns {
			seat.standIns, seat.standInAt = standIns[p], now
		}
	}
	for _, event := range s.Events() {
		c.note(event)
	}
}

func (c *Commentator) note(event tandem.Event) {
	ofRelay := c.options.Relay != nil && event.Peer == *c.options.Relay
	switch {
	case event.Kind == tandem.Left:
		c.seats[event.Player].left = event.Reason
	case event.Kind == tandem.Joined:
		c.seats[event.Player].left, c.cutOff = 0, false
	case event.Kind == tandem.Minority:
		c.cutOff = true
	case event.Kind == tandem.Interrupted && ofRelay:
		c.relaySilentAt = c.now.Add(-interruptAfter)
	case event.Kind == tandem.Restored && ofRelay:
		c.relaySilentAt = time.Time{}
	}
}

// Banner returns what matters most now.
func (c *Commentator) Banner() Banner {
	w, banner := c.world, OfWorld(c.world)
	relaySilent := !c.relaySilentAt.IsZero()
	switch {
	case w.Decided() && !w.Forfeited():
		if c.paused && !w.Over() {
			banner.Detail = "Paused. Press P to finish."
		}
		return banner
	case relaySilent && c.cutOff:
		return Banner{"THE RELAY IS GONE", "Nobody wins. Check the relay and your network, and play again."}
	case w.Over():
		if c.cutOff {
			banner.Detail += " If only the link failed, both of you see a win."
		}
		return banner
	case relaySilent:
		return Banner{"THE RELAY IS NOT ANSWERING", fmt.Sprintf("Waiting %d s more.", c.secondsToDrop(c.relaySilentAt))}
	case c.options.Role == tandem.Joining && !c.seated:
		return Banner{Title: "JOINING THE MATCH"}
	}
	for p := range c.seats {
		if absence, ok := c.absence(p); ok {
			return absence
		}
	}
	if c.paused {
		return Banner{"PAUSED", "Either player resumes with P."}
	}
	banner.Detail = cmp.Or(banner.Detail, c.lateness())
	return banner
}

func (c *Commentator) absence(p int) (_ Banner, absent bool) {
	seat, name, rival := c.seats[p], Names[p], Names[1-p]
	title, seconds := name+" "+strings.ToUpper(departure(seat.left)), secondsToForfeit(c.world)
	switch {
	case seat.left != 0 && seat.local:
		return Banner{}, false
	case seat.left != 0 && c.paused:
		return Banner{title, fmt.Sprintf("Paused. After P, %s wins in %d s unless %s comes back.", rival, seconds, name)}, true
	case seat.left != 0:
		return Banner{title, fmt.Sprintf("%s wins in %d s unless %s comes back.", rival, seconds, name)}, true
	case seat.awaited && c.now.Sub(c.advancedAt) >= interruptAfter:
		return Banner{name + " IS NOT ANSWERING", fmt.Sprintf("Waiting %d s more.", c.secondsToDrop(c.advancedAt))}, true
	}
	return Banner{}, false
}

// lateness is for a relay that keeps time, behind which a silent player stalls nobody.
func (c *Commentator) lateness() string {
	for p, seat := range c.seats {
		if c.now.Sub(seat.standInAt) < lateLinger {
			return Names[p] + "'s input is late, so the relay stands in."
		}
	}
	return ""
}

func (c *Commentator) secondsToDrop(silentAt time.Time) int {
	return max(1, int(math.Ceil((dropAfter - c.now.Sub(silentAt)).Seconds())))
}
