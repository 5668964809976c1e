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

// viaUnknownProxy reports whether a request's address is that of a proxy, which anyone may be behind.
func viaUnknownProxy(r *http.Request, proxies []netip.Prefix) bool {
	forwarded := r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("Forwarded") != ""
	return forwarded && !contains(proxies, clientAddress(r, nil))
}

func parseHop(text string) netip.Addr {
	withPort, _ := netip.ParseAddrPort(text)
	bare, _ := netip.ParseAddr(text)
	return cmp.Or(withPort.Addr(), bare).Unmap().WithZone("")
}

func contains(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(address.Unmap()) })
}

// addressLimiter bounds the connections and rooms of each client address.
type addressLimiter struct {
	maxClients, maxRooms int // as configured

	mu     sync.Mutex
	usage  map[netip.Prefix]*addressUsage
	pruned time.Time
}

// addressUsage is what one address holds. Its limiter's lock guards it.
type addressUsage struct {
	limiter              *addressLimiter
	network              netip.Prefix
	maxClients, maxRooms int
	connectRate          *rate.Limiter
	clients              int
	rooms                map[string]int // clients in each
}

// open counts a connection until close is called on the result.
func (l *addressLimiter) open(address netip.Addr, now time.Time) (*addressUsage, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.pruned) > time.Minute {
		l.pruned = now
		maps.DeleteFunc(l.usage, func(_ netip.Prefix, a *addressUsage) bool {
			return a.clients == 0 && a.connectRate.TokensAt(now) >= float64(a.connectRate.Burst())
		})
	}
	a := l.usageOf(address)
	switch {
	case a.clients >= a.maxClients:
		return nil, fmt.Errorf("this address has its limit of %d connections", a.maxClients)
	case !a.connectRate.AllowN(now, 1):
		return nil, fmt.Errorf("this address connects too often: the limit is %d, then %d a second", a.maxClients, connectionsPerSecond)
	}
	a.clients++
	return a, nil
}

func (l *addressLimiter) usageOf(address netip.Addr) *addressUsage {
	network := netip.PrefixFrom(address, min(address.BitLen(), 64)).Masked() // one home has a whole /64
	if l.usage[network] == nil {
		clients, rooms := 128, 32
		if address.IsLoopback() {
			clients, rooms = math.MaxInt32, math.MaxInt32
		}
		clients = cmp.Or(l.maxClients, clients)
		l.usage[network] = &addressUsage{
			limiter: l, network: network, maxClients: clients, maxRooms: cmp.Or(l.maxRooms, rooms),
			connectRate: rate.NewLimiter(connectionsPerSecond, clients), rooms: map[string]int{},
		}
	}
	return l.usage[network]
}

func (a *addressUsage) close() {
	a.limiter.mu.Lock()
	defer a.limiter.mu.Unlock()
	a.clients--
}

// enter counts a client in a room until exit is called.
func (a *addressUsage) enter(code string) (exit func(), err error) {
	a.limiter.mu.Lock()
	defer a.limiter.mu.Unlock()
	if a.rooms[code] == 0 && len(a.rooms) >= a.maxRooms {
		return nil, rendezvous.Refuse(rendezvous.Busy, "this address is in its limit of %d rooms", a.maxRooms)
	}
	a.rooms[code]++
	return func() {
		a.limiter.mu.Lock()
		defer a.limiter.mu.Unlock()
		a.rooms[code]--
		if a.rooms[code] == 0 {
			delete(a.rooms, code)
		}
	}, nil
}
