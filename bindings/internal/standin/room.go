package standin

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
)

const retryAfter = 500 * time.Millisecond

// room finds machines at a signal server. That seats them as they come, but a GGPO game has chosen
// its players' numbers, so each machine shows the room a claim.
type room struct {
	*stage
	joining *p2p.Pending
	retryAt time.Time
	waited  bool
	conn    *p2p.Conn
	found   *meeting
}

// claim is a member's payload.
type claim struct {
	Seats      uint16 // a bit for each
	Spectators uint8  // that it waits for
}

func (*room) locate(string, uint16) (netip.AddrPort, error) { return netip.AddrPort{}, nil }

func (r *room) close() {
	if r.joining != nil {
		r.joining.Cancel()
	}
	if r.conn != nil {
		_ = r.conn.Close()
	}
	r.joining, r.conn = nil, nil
}

func (r *room) config(players *roster) p2p.Config {
	config := p2p.Config{Server: r.Server, Room: r.Room, Token: r.Token, Game: r.Name, Version: r.version(), Role: p2p.Watching}
	if !players.watching() {
		own := claim{Spectators: uint8(len(players.spectators))}
		for p := range players.seats {
			if players.seats[p].local {
				own.Seats |= 1 << p
				config.LocalPlayers++
			}
		}
		config.Role, config.Rate, config.Players = p2p.Playing, r.Rate, r.Players
		config.Payload, _ = binary.Append(nil, binary.LittleEndian, own) // fails only for a type without a size
	}
	return config
}

func (r *room) find(now time.Time, players *roster) (*meeting, error) {
	if r.found != nil || now.Before(r.retryAt) {
		return r.found, nil
	}
	if r.joining == nil {
		r.joining = p2p.Begin(context.Background(), r.config(players))
	}
	var err error
	if r.conn, err = r.joining.Poll(); r.conn != nil && r.conn.Options().Role == tandem.Joining {
		err = p2p.ErrRoomFull
	}
	if err != nil || r.conn == nil {
		return nil, err
	}
	if r.found, err = r.seat(); err != nil {
		return nil, err
	}
	if players.watching() && len(r.found.hosts) == 0 {
		return nil, errors.New("no player in the room has added a spectator")
	}
	for p, peer := range r.found.seats {
		if !players.watching() && peer != r.found.transport.Local() {
			r.tellConnected(Handle(p + 1))
		}
	}
	return r.found, nil
}

// retry waits, as GGPO does for its peers, if the room is yet to open or still has the last match.
func (r *room) retry(now time.Time, cause error) bool {
	passing := []error{p2p.ErrUnknownRoom, p2p.ErrRoomFull, p2p.ErrRoomClosed, p2p.ErrPeerLeft, errBegun}
	if r.found != nil { // it is the old match's players who refuse, or have gone
		passing = append(passing, tandem.ErrRefused, tandem.ErrEnded)
	}
	if !slices.ContainsFunc(passing, func(known error) bool { return errors.Is(cause, known) }) {
		return false
	}
	if r.close(); !r.waited {
		r.warnf("waiting, because %v", cause)
	}
	r.found, r.retryAt, r.waited = nil, now.Add(retryAfter), true
	return true
}

// seat reads the claims, and gives each machine the id of its first seat, as addresses do.
func (r *room) seat() (*meeting, error) {
	ids := renamed{Conn: r.conn, ours: map[tandem.PeerID]tandem.PeerID{}, theirs: map[tandem.PeerID]tandem.PeerID{}}
	found := &meeting{transport: ids, name: r.Name, seats: slices.Repeat([]tandem.PeerID{tandem.NoPeer}, r.Players), venue: r.conn.Options().Venue}
	profiles := r.conn.Profiles()
	if len(profiles) != r.Players {
		return nil, fmt.Errorf("the room has %d players, and this game %d", len(profiles), r.Players)
	}
	for i, peer := range r.conn.Match().Seats {
		var c claim
		if _, known := ids.ours[peer]; known {
			continue
		} else if _, err := binary.Decode(profiles[i].Payload, binary.LittleEndian, &c); err != nil {
			return nil, errors.New("someone in the room is no GGPO game")
		}
		for p := r.Players - 1; p >= 0; p-- {
			if c.Seats>>p&1 != 0 {
				ids.ours[peer] = tandem.PeerID(p)
			}
		}
		for p := range found.seats {
			if c.Seats>>p&1 != 0 {
				found.seats[p] = ids.ours[peer]
			}
		}
		if ids.theirs[ids.ours[peer]] = peer; c.Spectators > 0 {
			found.hosts = append(found.hosts, ids.ours[peer])
		}
	}
	if p := slices.Index(found.seats, tandem.NoPeer); p >= 0 {
		return nil, fmt.Errorf("nobody in the room is player %d, since two machines have taken one number", p+1)
	}
	return found, nil
}

// renamed is a room with the players' ids replaced, and the spectators' moved out of their way.
type renamed struct {
	*p2p.Conn
	ours, theirs map[tandem.PeerID]tandem.PeerID
}

func (r renamed) our(id tandem.PeerID) tandem.PeerID {
	if ours, playing := r.ours[id]; playing {
		return ours
	}
	return id + firstSpectator
}

func (r renamed) Local() tandem.PeerID { return r.our(r.Conn.Local()) }

func (r renamed) Send(to tandem.PeerID, packet []byte) error {
	theirs, playing := r.theirs[to]
	if !playing {
		theirs = to - firstSpectator
	}
	return r.Conn.Send(theirs, packet)
}

func (r renamed) Recv() (tandem.Packet, bool) {
	packet, ok := r.Conn.Recv()
	packet.From = r.our(packet.From)
	return packet, ok
}
