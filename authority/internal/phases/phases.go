// Package phases decides when a server's match may begin. It is pure.
package phases

import (
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// Gathering is the time before play. Play begins only with enough players, all of whom have loaded.
type Gathering struct {
	Wanted, Least int           // seats
	Limit         time.Duration // after which the least will do; 0 means none
	spent         time.Duration
}

// Advance returns the phase, given how many seats are taken and whether any of their clients
// loads. The error says that the match will not take place.
func (g *Gathering) Advance(passed time.Duration, taken int, loading bool) (serverwire.Phase, error) {
	g.spent += passed
	left, limited := g.Left()
	expired := limited && left == 0
	switch enough := taken >= g.Wanted || expired && taken >= g.Least; {
	case enough && loading:
		return serverwire.Loading, nil
	case enough:
		return serverwire.Playing, nil
	case expired:
		return 0, fmt.Errorf("%w: after %v only %d of the %d seats that the match needs were taken", tandem.ErrTimeout, g.Limit, taken, min(g.Least, g.Wanted))
	}
	return serverwire.Waiting, nil
}

// Left is how much longer it waits for all that are wanted.
func (g *Gathering) Left() (left time.Duration, limited bool) {
	return max(g.Limit-g.spent, 0), g.Limit > 0
}
