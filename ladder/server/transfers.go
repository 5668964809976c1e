package server

import (
	"context"
	"sync"
	"time"

	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	// maxTransfers bounds the recordings that are in memory, in each direction.
	maxTransfers = 8
	transferTime = 2 * time.Minute
)

// transfers lets so many recordings pass at once, and one address have only its share of them.
type transfers struct {
	places chan struct{}
	share  int

	mu     sync.Mutex
	byHome map[string]int
}

func newTransfers(share int) *transfers {
	return &transfers{places: make(chan struct{}, maxTransfers), share: share, byHome: map[string]int{}}
}

func (t *transfers) count(home string, more int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	held := t.byHome[home] + more
	if t.byHome[home] = held; held == 0 {
		delete(t.byHome, home)
	}
	return held
}

func (t *transfers) enter(ctx context.Context, home string) (leave func(), err error) {
	if t.count(home, 1) > t.share {
		err = problem.TooOften(0, "this address has its limit of %d recordings on their way", t.share)
	} else {
		select {
		case t.places <- struct{}{}:
			return func() { <-t.places; t.count(home, -1) }, nil
		case <-time.After(2 * time.Second):
			err = problem.Busy("other recordings")
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	t.count(home, -1)
	return nil, err
}
