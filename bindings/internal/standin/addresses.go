package standin

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/bindings/internal/pairs"
)

// addresses finds machines where the game says that they are. A player's hellos carry its stance and the
// game's name. All take the first player's name, since GGPO does not ask that they agree. A host's hello
// tells its spectator the seats, which GGPO's API does not.
type addresses struct {
	*stage
	socket *pairs.Socket

	listed     []netip.AddrPort // in the socket's order
	warned     map[netip.AddrPort]bool
	peers      []pairs.Peer
	seats      []tandem.PeerID
	spectators int // that are listed
	found      *meeting

	polledAt, awakeSince time.Time
}

func listen(s *stage, port uint16) (finder, error) {
	socket, err := pairs.Listen(port, s.Key)
	if err != nil {
		return nil, err
	}
	return &addresses{stage: s, socket: socket, warned: map[netip.AddrPort]bool{}}, nil
}

func (a *addresses) close()                      { a.socket.Close() }
func (a *addresses) retry(time.Time, error) bool { return false }

func (a *addresses) locate(host string, port uint16) (netip.AddrPort, error) {
	if host = strings.Trim(strings.TrimSpace(host), "[]"); host == "" || port == 0 {
		return netip.AddrPort{}, fmt.Errorf("%q and %d are not an address and a port", host, port)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	ip := ips[max(slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() }), 0)]
	return netip.AddrPortFrom(ip.Unmap(), port), nil
}

func (a *addresses) list(id tandem.PeerID, address netip.AddrPort, note []byte) {
	a.listed = append(a.listed, address)
	a.socket.Add(id, address, note)
}

func (a *addresses) find(now time.Time, r *roster) (*meeting, error) {
	switch {
	case r.watching() && a.listed == nil:
		a.list(tandem.NoPeer, r.host, nil)
	case !r.watching() && a.seats == nil:
		a.listPlayers(r)
	}
	a.peers = a.socket.Tend(now, a.peers[:0])
	for i, peer := range a.peers {
		if peer.Trouble != nil && !a.warned[a.listed[i]] {
			a.warned[a.listed[i]] = true
			a.warnf("%v %v", a.listed[i], peer.Trouble)
		}
	}
	if r.watching() {
		return a.findHost()
	}
	if a.found == nil {
		a.findPlayers(now, r)
	}
	// A spectator is greeted only once there is a match to tell it of.
	for ; a.found != nil && a.spectators < len(r.spectators); a.spectators++ {
		note := []byte{byte(len(a.found.seats))}
		for _, peer := range a.found.seats {
			note = append(note, byte(peer))
		}
		s := &r.spectators[a.spectators]
		s.peer = tandem.PeerID(firstSpectator + a.spectators)
		a.list(s.peer, s.address, append(note, a.found.name...))
	}
	for _, s := range r.spectators {
		if s.joined {
			a.socket.Seal(s.peer)
		}
	}
	return a.found, nil
}

// listPlayers takes seats with one address for one machine.
func (a *addresses) listPlayers(r *roster) {
	for p := range r.seats {
		s := &r.seats[p]
		first := slices.IndexFunc(r.seats, func(other seat) bool { return other.address == s.address })
		switch a.seats = append(a.seats, tandem.PeerID(first)); {
		case s.local:
			a.socket.SetLocal(a.seats[p])
		case first == p:
			a.list(a.seats[p], s.address, a.note(stance{}))
		}
	}
}

// stance is how far a player has come. An engine cannot change its seats or wait for another run of a
// peer, so none starts until all have met and have dropped the same players.
type stance struct {
	Dropped uint16 // a bit for each seat
	MetAll  bool
}

func (a *addresses) note(s stance) []byte {
	note, _ := binary.Append(nil, binary.LittleEndian, s) // fails only for a type without a size
	return append(note, a.Name...)
}

// peerAt returns the machine of a remote seat.
func (a *addresses) peerAt(p int) pairs.Peer {
	return a.peers[slices.IndexFunc(a.peers, func(peer pairs.Peer) bool { return peer.ID == a.seats[p] })]
}

// stanceAt returns that of a remote seat's machine, and its name for the game.
func (a *addresses) stanceAt(p int) (theirs stance, name string) {
	note := a.peerAt(p).Note
	n, _ := binary.Decode(note, binary.LittleEndian, &theirs) // one that has said nothing has met nobody
	return theirs, string(note[n:])
}

// followDrops drops whom another has, or else that other if it has dropped us.
func (a *addresses) followDrops(r *roster) {
	for p := range r.seats {
		if r.seats[p].local || r.seats[p].gone {
			continue
		}
		theirs, _ := a.stanceAt(p)
		if theirs.Dropped>>a.socket.Local()&1 != 0 {
			a.tellGone(r, p)
			continue
		}
		for dropped := range r.seats {
			if theirs.Dropped>>dropped&1 != 0 {
				a.tellGone(r, dropped)
			}
		}
	}
}

// steadyAfter is how long a machine must have answered before its silence counts. GGPO times a peer
// out only after some round trips, so a game may load for any time when it hears of a connection.
const steadyAfter = 300 * time.Millisecond

// takeStance tells the game who has come, and who has since been silent for too long.
func (a *addresses) takeStance(now time.Time, r *roster) stance {
	a.followDrops(r)
	ours := stance{MetAll: true}
	for p := range r.seats {
		s := &r.seats[p]
		if s.local {
			continue
		}
		peer := a.peerAt(p)
		if peer.Met && !s.greeted && !s.gone {
			s.greeted = true
			a.tellConnected(Handle(p + 1))
		}
		// A pause of our own says nothing of the others.
		if peer.Met && peer.HeardAt.Sub(peer.FirstHeardAt) >= steadyAfter && r.timeout > 0 && min(now.Sub(peer.HeardAt), now.Sub(a.awakeSince)) >= r.timeout {
			a.tellGone(r, p)
		}
		if s.gone {
			ours.Dropped |= 1 << p
		}
		ours.MetAll = ours.MetAll && (peer.Met || s.gone)
	}
	return ours
}

func (a *addresses) findPlayers(now time.Time, r *roster) {
	if now.Sub(a.polledAt) > r.timeout/2 {
		a.awakeSince = now
	}
	a.polledAt = now
	ours := a.takeStance(now, r)
	a.socket.SetNote(a.note(ours))
	found, names := &meeting{transport: a.socket, seats: slices.Clone(a.seats)}, []string(nil)
	for p := range r.seats {
		switch s := &r.seats[p]; {
		case !ours.MetAll:
			return
		case s.gone:
			found.seats[p] = tandem.NoPeer
		case s.local:
			names = append(names, a.Name)
		default:
			theirs, name := a.stanceAt(p)
			if theirs != ours {
				return
			}
			names = append(names, name)
		}
	}
	a.found, found.name = found, names[0]
	for _, peer := range a.seats {
		a.socket.Seal(peer)
	}
}

func (a *addresses) findHost() (*meeting, error) {
	if host := a.peers[0]; a.found == nil && host.Met {
		if len(host.Note) == 0 || int(host.Note[0]) != a.Players || len(host.Note) <= a.Players || a.socket.Local() < firstSpectator {
			return nil, errors.New("the host has another number of players, or has not added this machine as a spectator")
		}
		a.found = &meeting{transport: a.socket, name: string(host.Note[1+a.Players:]), hosts: []tandem.PeerID{host.ID}}
		for _, peer := range host.Note[1:][:a.Players] {
			a.found.seats = append(a.found.seats, tandem.PeerID(int8(peer))) // so that NoPeer comes back
		}
		a.socket.Seal(host.ID)
	}
	return a.found, nil
}
