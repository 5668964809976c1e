package turnserver

import (
	"net"
	"os"
	"sync"
	"time"

	"github.com/pion/stun/v4"
	"golang.org/x/time/rate"

	"github.com/tandem/tandem/internal/udpsocket"
)

// A link sends on its path every few seconds at the least, so a silent allocation has been
// passed over or has lost its client. TURN itself would keep either for 10 minutes.
const (
	maxUnusedSilence = 10 * time.Second // of one that has carried only ICE's checks
	maxSilence       = 45 * time.Second // of any other; ICE gives a path up after 30 s
	inUseFor         = 5 * time.Second
)

// allocation is the socket of one TURN allocation. What it may not carry is lost, as on any UDP path.
type allocation struct {
	net.PacketConn
	owner   *allocator
	budget  *rate.Limiter
	release func()

	mu      sync.Mutex
	sentAt  time.Time
	carried bool // its client has sent more than checks
}

// ReadFrom fails once the client has been silent for too long, which makes pion end the allocation.
func (a *allocation) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		n, from, err := a.PacketConn.ReadFrom(packet)
		switch {
		case udpsocket.IsOversized(err):
		case os.IsTimeout(err) && a.renew():
		case err != nil || a.budget.AllowN(time.Now(), n):
			return n, from, err
		}
	}
}

// renew moves the read deadline to when the silence would be too long, and reports whether that is still to come.
func (a *allocation) renew() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	due := a.sentAt.Add(maxUnusedSilence)
	if a.carried {
		due = a.sentAt.Add(maxSilence)
	}
	return time.Now().Before(due) && a.SetReadDeadline(due) == nil
}

func (a *allocation) inUse() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return time.Since(a.sentAt) < inUseFor
}

func (a *allocation) WriteTo(packet []byte, to net.Addr) (int, error) {
	now := time.Now()
	a.mu.Lock()
	a.sentAt, a.carried = now, a.carried || !stun.IsMessage(packet)
	a.mu.Unlock()
	if !a.owner.reaches(addrPort(to)) || !a.budget.AllowN(now, len(packet)) {
		return len(packet), nil
	}
	return a.PacketConn.WriteTo(packet, to)
}

func (a *allocation) Close() error {
	a.release()
	return a.PacketConn.Close()
}
