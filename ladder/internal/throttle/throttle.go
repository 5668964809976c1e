// Package throttle limits how often each of many callers may do something, in bounded memory.
package throttle

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem/ladder/internal/problem"
)

// maxCallers are told apart. Any more share one allowance, until some have been forgotten.
const maxCallers = 200_000

// Limit is safe for concurrent use.
type Limit struct {
	what      string
	burst     int
	perSecond float64

	mu      sync.Mutex
	callers map[string]*rate.Limiter
	pruned  time.Time
}

// New allows each caller a burst, and then a rate. what names the requests, and whose they are.
func New(what string, burst, perSecond float64) *Limit {
	return &Limit{what: what, burst: max(int(burst), 1), perSecond: perSecond, callers: map[string]*rate.Limiter{}}
}

// Take counts one request, or refuses it.
func (l *Limit) Take(caller string, now time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.pruned) > 10*time.Second {
		l.pruned = now
		maps.DeleteFunc(l.callers, func(_ string, allowance *rate.Limiter) bool { return allowance.TokensAt(now) >= float64(l.burst) })
	}
	if l.callers[caller] == nil && len(l.callers) >= maxCallers {
		caller = ""
	}
	if l.callers[caller] == nil {
		l.callers[caller] = rate.NewLimiter(rate.Limit(l.perSecond), l.burst)
	}
	if l.callers[caller].AllowN(now, 1) {
		return nil
	}
	after := time.Duration((1 - l.callers[caller].TokensAt(now)) / l.perSecond * float64(time.Second))
	return problem.TooOften(after-1, "too many %s: the limit is %d, then %g a second", l.what, l.burst, l.perSecond)
}

// Allows reports whether Take would succeed.
func (l *Limit) Allows(caller string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.callers[caller] == nil || l.callers[caller].TokensAt(now) >= 1
}
