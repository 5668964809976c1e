//go:build !js

package signal

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const connectionsPerSecond = 2 // from one address, which also slows the guessing of codes

// viaUnknownProxy reports whether a request's address is that of a proxy, which anyone may be behind.
func viaUnknownProxy(r *http.Request, proxies []netip.Prefix) bool {
	forwarded := r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("Forwarded") != ""
	return forwarded && !httpserve.Contains(proxies, httpserve.ClientAddress(r, nil))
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
	network := httpserve.Home(address)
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
