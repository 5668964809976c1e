package p2p

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// A link heals by opening a new path beside the old one. An ICE restart would give the old
// one up first, and so turn a passing outage into one that lasts until the server can help.
// Trying costs nothing but a few messages, so a link tries at the first sign of trouble.
const (
	askForPath = "restart" // sent in place of a candidate, by the end that does not call

	// An attempt begins every attemptGap for as long as a session may still be waiting, and then more rarely.
	attemptGap, rareAttemptGap = 1500 * time.Millisecond, 5 * time.Second
	urgentFor                  = 10 * time.Second
	// slowStart is how long a link's first path gets to itself.
	slowStart = 4 * time.Second
)

// healing is a link's search for a new path.
type healing struct {
	troubleSince time.Time
	neededAt     time.Time // when the server was last asked for
	signalledAt  time.Time // the last offer, or request for one
	resumed      bool      // since then either end has been away from the server

	askedAt    time.Time // the peer's last request
	askedAbout int       // and the path that it was using
}

// heal takes the next step, if the link has no path or should have a better one.
func (l *link) heal() {
	now, broken := time.Now(), l.broken()
	if active := l.active.Load(); active != nil && !broken && active.faltering() {
		l.owner.server.need() // so that a socket is ready by the time that the link is sure
	}
	wantsPath := broken || l.strandedOnTURN() || l.asked()
	if !wantsPath && l.opened() {
		l.troubleSince, l.resumed = time.Time{}, false
		return
	}
	first := l.troubleSince.IsZero() && l.opened()
	l.troubleSince = cmp.Or(l.troubleSince, now)
	// A peer that has closed the link is most likely leaving, and the server will soon say so.
	if active := l.active.Load(); first && !active.isOpen() {
		first, l.signalledAt = false, now
	}
	// No session waits for a link that has never opened, and it may be slow from sheer load.
	gap, urgent := rareAttemptGap, l.opened() && now.Sub(l.troubleSince) < urgentFor
	if urgent || !l.opened() && !broken {
		gap = attemptGap
	}
	// Its view may be as dead as the socket, so a peer that seems to have gone needs the server too.
	if broken && l.opened() && (urgent || l.listed() && now.Sub(l.neededAt) >= gap) {
		l.neededAt = now
		l.owner.server.need()
	}
	due := first || l.resumed || now.Sub(l.signalledAt) >= gap
	if due && l.listed() && !l.contact.Away && l.owner.server.hasRoom() {
		l.attempt(wantsPath)
		l.signalledAt, l.resumed = now, false
	}
}

// attempt begins a path, asks for one, or repeats what the server may have lost.
func (l *link) attempt(wantsPath bool) {
	newest := l.newest
	underWay := !newest.openFor(0) && slices.Contains(l.paths, newest)
	// After a reconnection its candidates may be those of an address that has gone.
	promising := underWay && (newest.remote == "" || newest.routed()) && !l.resumed
	switch {
	case !wantsPath || !l.heals.Load() || l.caller && promising:
		if underWay && (l.caller || l.resumed) {
			newest.repeat()
		}
	case !l.caller:
		cmp.Or(l.active.Load(), newest).signal(rendezvous.Signal{Candidate: askForPath})
	default:
		if p, err := l.addPath(newest.number + 1); err == nil && p.offer() != nil {
			l.drop(p)
		}
	}
}

// broken reports whether nothing is heard on the link, or it is slow to open.
func (l *link) broken() bool {
	if active := l.active.Load(); active != nil {
		return !active.works()
	}
	return l.newest.number > 0 || time.Since(l.newest.begun) >= slowStart
}

// asked reports whether the peer wants a path other than the one in use.
func (l *link) asked() bool {
	active := l.active.Load()
	return time.Since(l.askedAt) < attemptGap && (active == nil || l.askedAbout >= active.number)
}

// strandedOnTURN reports whether the link depends on a TURN server that the signal server no
// longer names. That one belongs to an instance which this peer has left, and may be about to stop.
func (l *link) strandedOnTURN() bool {
	p, offered := cmp.Or(l.active.Load(), l.newest), turnURLs(l.owner.rtc)
	return len(offered) > 0 && !slices.Equal(turnURLs(p.rtc), offered) && (!l.opened() || p.stack.mayUseTURN())
}

func turnURLs(rtc webrtc.Configuration) (urls []string) {
	for _, server := range rtc.ICEServers {
		if strings.HasPrefix(strings.ToLower(server.URLs[0]), "turn") {
			urls = append(urls, server.URLs[0])
		}
	}
	return urls
}
