//go:build !js

package signal

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const connectionsPerSecond = 2 // from one address, which also slows the guessing of codes

// clientAddress returns the nearest hop that is not a trusted proxy. What lies
// beyond that one in X-Forwarded-For is the client's own claim.
func clientAddress(r *http.Request, proxies []netip.Prefix) netip.Addr {
	address := parseHop(r.RemoteAddr)
	if !address.IsValid() {
		address = netip.IPv6Loopback() // a Unix socket
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		next := parseHop(strings.TrimSpace(hop))
		if !contains(proxies, address) || !next.IsValid() {
			break
		}
		address = next
	}
	return address
}

func parseHop(text string) netip.Addr {
	withPort, _ := netip.ParseAddrPort(text)
	bare, _ := netip.ParseAddr(text)
	return cmp.Or(withPort.Addr(), bare).Unmap().WithZone("")
}

func contains(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(address.Unmap()) })
}

// ledger counts what each address holds.
type ledger struct {
	maxClients, maxRooms int // as configured

	mu       sync.Mutex
	accounts map[netip.Prefix]*account
	pruned   time.Time
}

// account is one address's entry. The ledger's lock guards it.
type account struct {
	ledger               *ledger
	network              netip.Prefix
	maxClients, maxRooms int
	arrivals             *rate.Limiter
	clients              int
	rooms                map[string]int // clients in each
}

// open counts a connection until the account's close.
func (l *ledger) open(address netip.Addr, now time.Time) (*account, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.pruned) > time.Minute {
		l.pruned = now
		maps.DeleteFunc(l.accounts, func(_ netip.Prefix, a *account) bool {
			return a.clients == 0 && a.arrivals.TokensAt(now) >= float64(a.arrivals.Burst())
		})
	}
	a := l.account(address)
	switch {
	case a.clients >= a.maxClients:
		return nil, fmt.Errorf("this address has its limit of %d connections", a.maxClients)
	case !a.arrivals.AllowN(now, 1):
		return nil, fmt.Errorf("this address connects too often: the limit is %d, then %d a second", a.maxClients, connectionsPerSecond)
	}
	a.clients++
	return a, nil
}

func (l *ledger) account(address netip.Addr) *account {
	network := netip.PrefixFrom(address, min(address.BitLen(), 64)).Masked() // one home has a whole /64
	if l.accounts[network] == nil {
		clients, rooms := 128, 32
		if address.IsLoopback() {
			clients, rooms = math.MaxInt32, math.MaxInt32
		}
		clients = cmp.Or(l.maxClients, clients)
		l.accounts[network] = &account{
			ledger: l, network: network, maxClients: clients, maxRooms: cmp.Or(l.maxRooms, rooms),
			arrivals: rate.NewLimiter(connectionsPerSecond, clients), rooms: map[string]int{},
		}
	}
	return l.accounts[network]
}

func (a *account) close() {
	a.ledger.mu.Lock()
	defer a.ledger.mu.Unlock()
	a.clients--
}

// enter counts a client in a room until exit is called.
func (a *account) enter(code string) (exit func(), err error) {
	a.ledger.mu.Lock()
	defer a.ledger.mu.Unlock()
	if a.rooms[code] == 0 && len(a.rooms) >= a.maxRooms {
		return nil, rendezvous.Refuse(rendezvous.Busy, "this address is in its limit of %d rooms", a.maxRooms)
	}
	a.rooms[code]++
	return func() {
		a.ledger.mu.Lock()
		defer a.ledger.mu.Unlock()
		if a.rooms[code]--; a.rooms[code] == 0 {
			delete(a.rooms, code)
		}
	}, nil
}
