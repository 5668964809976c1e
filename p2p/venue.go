package p2p

import (
	"errors"
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// venue is a room's round as its sessions see it.
type venue struct {
	conn    *Conn
	round   int
	waiting bool // to be let in
}

func (v *venue) Playing(playing bool) {
	if v.waiting = !playing; v.conn.request.Role == rendezvous.Player {
		v.conn.amend(v.round, func(s *rendezvous.Stance) { s.Idle = !playing })
	}
}

func (v *venue) Err() error {
	c := v.conn
	if c.request.Role == rendezvous.Relay {
		return nil
	}
	// Else it would see all the others time out, and take the match for won.
	if err := c.serverErr(); errors.Is(err, ErrReplaced) {
		return fmt.Errorf("%w: %w", tandem.ErrDropped, err)
	}
	if latest := c.latestView().Start; v.waiting && (latest.Over || latest.Round > v.round) {
		return tandem.ErrMatchOver
	}
	return nil
}

func (v *venue) Person(peer tandem.PeerID) string {
	member, _ := v.conn.Member(peer)
	return member.ID
}
