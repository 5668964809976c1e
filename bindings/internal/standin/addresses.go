package standin

import (
	"context"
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

// addresses finds machines where the game says that they are. The players' hellos carry the game's
// name, and all take that of the first player: GGPO does not ask that they agree. A host's hello
// tells its spectator the seats too, which GGPO's API does not.
type addresses struct {
	*stage
	socket *pairs.Socket
	host   netip.AddrPort // of a spectator

	listed     []netip.AddrPort // in the socket's order
	warned     map[netip.AddrPort]bool
	peers      []pairs.Peer
	seats      []tandem.PeerID
	spectators int // that are listed
	found      *meeting
}

func listen(s *stage, port uint16) (finder, error) {
	socket, err := pairs.Listen(port, s.Key)
	if err != nil {
		return nil, err
	}
	return &addresses{stage: s, socket: socket, warned: map[netip.AddrPort]bool{}}, nil
}

func (a *addresses) close() { a.socket.Close() }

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
	a.host = netip.AddrPortFrom(ip.Unmap(), port) // a spectator locates only that
	return a.host, nil
}

func (a *addresses) list(id tandem.PeerID, address netip.AddrPort, note []byte) {
	a.listed = append(a.listed, address)
	a.socket.Add(id, address, note)
}

func (a *addresses) find(now time.Time, r *roster) (*meeting, error) {
	switch {
	case r == nil && a.listed == nil:
		a.list(tandem.NoPeer, a.host, nil)
	case r != nil && a.seats == nil:
		a.listPlayers(r)
	}
	a.peers = a.socket.Tend(now, a.peers[:0])
	for i, peer := range a.peers {
		if peer.Trouble != nil && !a.warned[a.listed[i]] {
			a.warned[a.listed[i]] = true
			a.warnf("%v %v", a.listed[i], peer.Trouble)
		}
	}
	if r == nil {
		return a.findHost()
	}
	if a.found == nil {
		a.findPlayers(r)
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
			a.list(a.seats[p], s.address, []byte(a.Name))
		}
	}
}

func (a *addresses) findPlayers(r *roster) {
	found, all, named := &meeting{transport: a.socket, name: a.Name, seats: slices.Clone(a.seats)}, true, false
	for p, id := range a.seats {
		switch i := slices.IndexFunc(a.peers, func(peer pairs.Peer) bool { return peer.ID == id }); {
		case r.seats[p].gone:
			found.seats[p] = tandem.NoPeer
			continue
		case r.seats[p].local:
		case !a.peers[i].Met:
			all = false
		default:
			if s := &r.seats[p]; !s.greeted {
				s.greeted = true
				a.tellConnected(Handle(p + 1))
			}
			if !named {
				found.name = string(a.peers[i].Note)
			}
		}
		named = true
	}
	if all {
		a.found = found
		a.socket.Seal()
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
		a.tellConnected(0)
		a.socket.Seal()
	}
	return a.found, nil
}
