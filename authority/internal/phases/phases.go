// Package phases decides when a server's match may begin. It is pure.
package phases

import (
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// Gathering is the time before play. Play begins only with enough players, all of whom have
// loaded or had their time.
type Gathering struct {
	Wanted, Least int           // seats
	Limit         time.Duration // after which the least will do; 0 means none
	Load          time.Duration // one client's; the phase may take twice that

	spent, loaded time.Duration
}

// Turnout is who is there.
type Turnout struct {
	Taken   int  // seats
	Wanted  int  // those of them that are waited for
	Loading bool // any of their clients
}

// Advance returns the phase, after some time of which the server was awake for a part. The error
// says that the match will not take place.
func (g *Gathering) Advance(passed, awake time.Duration, t Turnout) (serverwire.Phase, error) {
	g.spent, g.loaded = g.spent+passed, g.loaded+awake
	left, limited := g.Left()
	expired := limited && left == 0
	switch enough := t.Wanted >= g.Wanted || expired && t.Taken >= g.Least; {
	case enough && t.Loading && g.loaded/2 <= g.Load:
		return serverwire.Loading, nil
	case enough:
		return serverwire.Playing, nil
	case expired:
		return 0, fmt.Errorf("%w: after %v only %d of the %d seats that the match needs were taken", tandem.ErrTimeout, g.spent.Round(time.Second), t.Taken, min(g.Least, g.Wanted))
	}
	g.loaded = 0
	return serverwire.Waiting, nil
}

// Left is how much longer it waits for all that are wanted.
func (g *Gathering) Left() (left time.Duration, limited bool) {
	return max(g.Limit-g.spent, 0), g.Limit > 0
}
