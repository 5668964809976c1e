package authority

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// ErrTicket means that the server did not take a client's ticket. It is also a [tandem.ErrRefused].
var ErrTicket = fmt.Errorf("%w: the ticket is not accepted", tandem.ErrRefused)

const (
	// MaxTicket is the most bytes of a ticket.
	MaxTicket = serverwire.MaxTicket
	// MaxIdentity is the most bytes of a [Pass]'s Identity.
	MaxIdentity = 128
)

// Pass is what a ticket lets its bearer do. Package ticket signs and checks them.
type Pass struct {
	// Identity is who the bearer is, and must not be empty. It owns its seats, from any device.
	Identity string
	// Players are the bearer's seats. None means any that are free.
	Players []tandem.Player
	// Watch makes the bearer a spectator. No other may be one, since spectators may see more than players.
	Watch bool
	// Admin lets the bearer pause, resume, kick and send settings.
	Admin bool
}
