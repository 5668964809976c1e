package exchange

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
)

// A spectator or a joiner asks all possible hosts at once, and follows the first
// that answers. If it loses that one, it asks again for the frames after its own.
type search struct {
	hosts          []tandem.PeerID
	since          time.Duration
	refusal        error
	refusedAt      time.Duration
	released       bool // the last host said goodbye
	awaitsSnapshot bool
	ready          bool // the host has been asked for the seats
}

const (
	hostPatience    = 2 * time.Second // for a host that answered once
	refusalPatience = time.Second     // for another host to say yes
	// joinPatience is the most time from finding a host to getting a seat.
	joinPatience = 5 * time.Minute
)

func (e *Engine) beginSearch() {
	hosts := e.cfg.Hosts
	if hosts == nil && e.cfg.Relay != nil {
		hosts = []tandem.PeerID{e.terms.Relay}
	} else if hosts == nil {
		hosts = e.cfg.Match.Seats
	}
	for _, host := range hosts {
		e.addHost(host)
	}
}

func (e *Engine) addHost(host tandem.PeerID) {
	if host != tandem.NoPeer && host != e.local && !slices.Contains(e.search.hosts, host) {
		e.search.hosts = append(e.search.hosts, host)
	}
}

func (e *Engine) loseHost(released bool) {
	s, host := &e.search, e.upstream.peer
	e.removeLink(e.upstream)
	if e.cfg.Hosts == nil && e.meshed() && e.phase == running {
		s.hosts = s.hosts[:0] // whoever plays now
		for _, place := range e.roster.Seats {
			if !place.Vacant {
				e.addHost(place.Peer)
			}
		}
	}
	if released {
		s.hosts = slices.DeleteFunc(s.hosts, func(peer tandem.PeerID) bool { return peer == host })
	}
	*s = search{hosts: s.hosts, since: e.now, released: released}
	e.newRun()
}

func (e *Engine) watchSearch() {
	s := &e.search
	if !e.following() || e.exit.begun {
		return
	}
	switch host := e.upstream; {
	case host != nil && host.greeted:
		e.askForSeats()
		return
	case host != nil && e.now-host.openedAt < hostPatience:
		e.petition(host.peer, host.run)
		return
	case host != nil:
		e.removeLink(host)
		e.newRun()
	case e.confirmed < e.complete:
		s.since = e.now // a new host must vouch for all that we hold, so run that first
		return
	}
	for _, host := range s.hosts {
		e.petition(host, 0)
	}
	hopeless := len(s.hosts) == 0 || e.now-s.since >= e.cfg.ConnectTimeout || s.refusal != nil && e.now-s.refusedAt >= refusalPatience
	switch {
	case !hopeless:
	case s.released && e.cfg.Role == tandem.Watching:
		e.limit = e.confirmed
		e.Leave()
	case s.refusal != nil:
		e.Fail(s.refusal)
	case len(s.hosts) == 0:
		e.Fail(fmt.Errorf("%w: no peer is left to serve this one", tandem.ErrRefused))
	default:
		e.Fail(fmt.Errorf("%w after %v: no answer from any of the peers %v", tandem.ErrTimeout, e.cfg.ConnectTimeout, s.hosts))
	}
}

// lineage tells apart the histories up to a frame of two sides of a split, whose
// chains can be equal for a while, but whose empty seats are not.
func (e *Engine) lineage(at tandem.Frame, chain uint64) uint64 {
	absent := uint64(0)
	for p := range e.seats {
		if e.seats[p].log.At(at - 1).Absent {
			absent |= 1 << p
		}
	}
	return digest.Chain(chain, absent)
}

func (e *Engine) petition(host tandem.PeerID, echo uint64) {
	h := e.hello(echo)
	h.Role, h.Seats, h.Delay = e.cfg.Role, e.cfg.LocalPlayers, int(e.frames(e.cfg.SpectatorDelay))
	h.Have, h.Lineage, h.UsesSnapshot = e.confirmed, e.lineage(e.confirmed, e.ledger.chain), e.phase == connecting
	if e.signer != nil && echo != 0 && h.Role == tandem.Joining {
		copy(h.Proof[:], ed25519.Sign(e.signer, wire.Claim(e.local, e.run, echo)))
	}
	e.sendTo(host, h.Append(e.outbox.packet[:0]))
}

func (e *Engine) onHostHello(from tandem.PeerID, h *wire.Hello) {
	s, host := &e.search, e.upstream
	if h.Echo != e.run || !slices.Contains(s.hosts, from) || host != nil && (host.greeted || host.peer != from) {
		return
	}
	if mismatch := e.compareTerms(from, h, e.cfg.Role); mismatch != nil && h.Refusal != wire.RefusedEnding {
		e.Fail(mismatch)
		return
	}
	switch {
	case h.Refusal != wire.NotRefused:
		if s.refusal == nil {
			s.refusedAt = e.now
		}
		s.refusal = fmt.Errorf("%w by peer %d: %v", tandem.ErrRefused, from, h.Refusal)
		s.hosts = slices.DeleteFunc(s.hosts, func(peer tandem.PeerID) bool { return peer == from })
		if host != nil {
			e.removeLink(host)
		}
	case !h.Settled && host == nil:
		e.upstream = e.addLink(from, h.Run)
		e.petition(from, h.Run)
	case h.Settled && host != nil && host.run == h.Run:
		e.greeted(host, h)
		host.source, host.heardAt = true, e.now
		s.refusal, s.released, s.awaitsSnapshot = nil, false, h.UsesSnapshot && e.phase == connecting
		if e.phase == connecting && !s.awaitsSnapshot {
			e.startRecording(e.mode.ConfirmedState(), e.confirmed == 0)
			e.begin()
		}
	}
}

// readSnapshot checks a snapshot, and returns it with its state.
func (e *Engine) readSnapshot(body []byte) (*wire.Snapshot, []byte, error) {
	snapshot, err := wire.ParseSnapshot(body)
	if err != nil || len(snapshot.Roster.Seats) != len(e.seats) {
		return nil, nil, wire.ErrMalformed
	}
	state, err := wire.Unpack(snapshot.Packed)
	return snapshot, state, err
}

func (e *Engine) loadSnapshot(snapshot *wire.Snapshot, state []byte) error {
	if e.referee != nil {
		if err := e.referee.LoadRuling(snapshot.Ruling); err != nil {
			return err
		}
	}
	return e.load(state)
}

func (e *Engine) onFirstSnapshot(body []byte) bool {
	snapshot, state, err := e.readSnapshot(body)
	if err == nil {
		err = e.loadSnapshot(snapshot, state)
	}
	if err == nil && digest.State(e.game.AppendState(nil)) != digest.State(state) {
		err = fmt.Errorf("the game's AppendState does not give back what its LoadState took")
	}
	if err != nil {
		e.Fail(fmt.Errorf("the snapshot from peer %d: %w", e.upstream.peer, err))
		return false
	}
	e.search.awaitsSnapshot = false
	e.open(snapshot.Frame, snapshot.Chain, snapshot.Roster, snapshot.Last)
	e.upstream.agreed = snapshot.Frame
	e.mode.Restart()
	e.startRecording(state, false)
	e.begin()
	return true
}

// askForSeats tells the host once a joiner is near enough to catch up in the time
// that a Join allows.
func (e *Engine) askForSeats() {
	const near = 500 * time.Millisecond
	s, host := &e.search, e.upstream
	if e.cfg.Role != tandem.Joining {
		return
	}
	if e.now-host.openedAt > joinPatience {
		e.Fail(fmt.Errorf("%w after %v: peer %d gave no seat", tandem.ErrTimeout, joinPatience, host.peer))
	}
	lag := e.frames(near+2*host.meter.RoundTrip) + tandem.Frame(2*host.lead)
	if !s.ready && e.phase == running && host.meter.Measured() && host.complete-e.confirmed <= lag {
		s.ready = true
		e.post(host, wire.Message{Topic: wire.TopicReady, Far: tandem.NoPeer})
	}
}
