package standin

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/tandem/tandem"
)

// firstSpectator is GGPO's handle for one, and its peer id where the host deals those out.
const firstSpectator = 1000

// A player's machine has the id of its first seat.
func machine(id tandem.PeerID) string {
	if id >= tandem.MaxMeshPlayers { // a spectator names no other
		return "the host"
	}
	return fmt.Sprintf("player %d's machine", id+1)
}

// roster is whom the game has added. A spectator's has only a host.
type roster struct {
	host       netip.AddrPort
	timeout    time.Duration // of a silence; 0 means none
	seats      []seat
	spectators []spectator
}

func (r *roster) watching() bool { return r.seats == nil }

// seat is a player.
type seat struct {
	added, local bool
	address      netip.AddrPort
	delay        tandem.Frame
	queue        queue // of a local one

	peer             tandem.PeerID
	greeted          bool // the game has been told that it is connected
	silent, expelled bool
	closedAt         time.Time    // when its log was found closed
	gone             bool         // the game has been told that it is disconnected
	absentFrom       tandem.Frame // once we are alone
	lead             lead
}

type spectator struct {
	address      netip.AddrPort
	peer         tandem.PeerID
	joined, gone bool
	leftAt       time.Time
}

// meeting is all that it takes to start an engine.
type meeting struct {
	transport tandem.Transport
	name      string
	seats     []tandem.PeerID
	hosts     []tandem.PeerID // for a spectator
	venue     tandem.Venue
}

// finder brings a session's machines together, by their addresses or in a room.
type finder interface {
	// locate checks where the game says that a machine is.
	locate(host string, port uint16) (netip.AddrPort, error)
	// find is called on every poll, once each seat has a player. It tells
	// the game of each machine that answers, and returns the meeting from when all do. An error is final.
	find(now time.Time, r *roster) (*meeting, error)
	// retry forgets the meeting, and reports whether another is worth waiting for.
	retry(now time.Time, cause error) bool
	close()
}

// tellGone tells the game, once, that a remote player is disconnected.
func (s *stage) tellGone(r *roster, p int) {
	if gone := &r.seats[p]; gone.added && !gone.local && !gone.gone {
		gone.gone = true
		s.tell(Disconnected, p+1)
	}
}

// open returns the finder that the settings ask for.
func (s *stage) open(port uint16) (finder, error) {
	if s.Room != "" {
		return &room{stage: s}, nil
	}
	return listen(s, port)
}
