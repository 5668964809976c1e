package p2p

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const (
	// maxPaths is the one in use, and the attempts that may overlap.
	maxPaths = 4
	// overlap is how long a path still receives once a newer one has opened.
	overlap = time.Second
	// attemptLifetime bounds a path that does not open.
	attemptLifetime = 20 * time.Second
)

// link is the way to one peer: a path that is in use, and any that are to replace it.
// The Conn's own goroutine tends it; any may send.
type link struct {
	peer   tandem.PeerID
	role   rendezvous.Role
	visit  int
	caller bool // this end makes the offers
	owner  *Conn

	active     atomic.Pointer[path] // the newest that has opened, also once it has closed
	heals      atomic.Bool          // the peer takes further paths and answers questions; the first release's do not
	peerLinked atomic.Bool
	gauge      gauge

	paths   []*path // oldest first
	newest  *path   // also once it has been dropped
	offers  *rate.Limiter
	failure error // why the first path cannot open
	// The peer's entry in the latest view that had one, and since when there has been none.
	contact       rendezvous.Contact
	unlistedSince time.Time
	healing
}

func newLink(owner *Conn, to rendezvous.Contact) (*link, error) {
	l := &link{peer: to.Peer, role: to.Role, visit: to.Visit, caller: to.Call, owner: owner, contact: to}
	l.offers = rate.NewLimiter(rate.Every(time.Second), maxPaths)
	_, err := l.addPath(0)
	return l, err
}

func (l *link) opened() bool { return l.active.Load() != nil }

func (l *link) listed() bool { return l.unlistedSince.IsZero() }

// fail keeps the first error, if err is one.
func (l *link) fail(err error) { l.failure = cmp.Or(l.failure, err) }

// use sends on p from now on, unless a newer path has opened.
func (l *link) use(p *path) {
	for old := l.active.Load(); old == nil || old.number < p.number; old = l.active.Load() {
		l.active.CompareAndSwap(old, p)
	}
	l.owner.wake()
}

func (l *link) addPath(number int) (*path, error) {
	p, err := newPath(l, number)
	if err != nil {
		return nil, err
	}
	if len(l.paths) == maxPaths {
		l.drop(l.paths[slices.IndexFunc(l.paths, func(old *path) bool { return old != l.active.Load() })])
	}
	l.paths, l.newest, l.signalledAt = append(l.paths, p), p, time.Now()
	return p, nil
}

func (l *link) drop(p *path) {
	l.paths = slices.DeleteFunc(slices.Clone(l.paths), func(other *path) bool { return other == p })
	l.owner.retiring.Go(p.close)
}

// tidy is called at each tick. It drops the paths that have been replaced or have failed.
func (l *link) tidy() {
	active := l.active.Load()
	for _, p := range l.paths {
		replaced := active != nil && p.number < active.number && active.openFor(overlap)
		hopeless := active != nil && !p.openFor(0) && time.Since(p.begun) > attemptLifetime
		if replaced || hopeless || p.spent() {
			l.drop(p)
		}
	}
	if active != nil && active.isOpen() {
		active.takePulse()
		if active.openFor(overlap) {
			active.stack.releaseUnusedTURN()
		}
	}
}

// take serves a signal of the peer's.
func (l *link) take(s rendezvous.Signal) {
	number, numbered := takeNumber(&s)
	if numbered {
		l.heals.Store(true)
	}
	if s.Candidate == askForPath {
		l.askedAt, l.askedAbout = time.Now(), number
		return
	}
	if s.Offer != "" && !l.admitsOffer(number) {
		return
	}
	if s.Offer != "" && !l.caller && number > l.newest.number {
		_, _ = l.addPath(number) // the peer will offer again
	}
	if i := slices.IndexFunc(l.paths, func(p *path) bool { return p.number == number }); i >= 0 {
		if err := l.paths[i].negotiate(s); number == 0 {
			l.fail(err)
		}
	}
}

// admitsOffer bounds the messages that a peer can draw from this end. One that is passed over offers again.
func (l *link) admitsOffer(number int) bool {
	first := number == 0 && l.newest.number == 0 && l.newest.remote == ""
	return first || l.owner.server.hasRoom() && l.offers.Allow()
}

// progress says how far a link that is not ready has come.
func (l *link) progress() string {
	if l.opened() {
		return "it has yet to reach the other players"
	}
	for _, p := range slices.Backward(l.paths) {
		if p.remote != "" {
			return p.progress()
		}
	}
	return l.newest.progress()
}

func (l *link) close() {
	var closing sync.WaitGroup
	for _, p := range l.paths {
		closing.Go(p.close)
	}
	closing.Wait()
}
