package authority

import "github.com/tandem/tandem"

const (
	// MaxTicket is the most bytes of a ticket.
	MaxTicket = 768
	// MaxIdentity is the most bytes of a [Pass]'s Identity.
	MaxIdentity = 128
)

// Pass is what a ticket lets its bearer do. Package ticket signs and checks them.
type Pass struct {
	// Identity is who the bearer is, and must not be empty. It owns its seats, from any device.
	Identity string
	// Players are the bearer's seats. None means any that are free.
	Players []tandem.Player
	// Watch makes the bearer a spectator. Any bearer may also choose to watch, if the server has room.
	Watch bool
	// Admin lets the bearer pause, resume, kick and send settings.
	Admin bool
}
