// Package following is the role of a spectator, and of a joiner until it has seats:
// it finds a host, and another if it loses that one.
package following

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/hosting"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

const (
	hostPatience    = 2 * time.Second        // for a host that answered once
	longestGap      = 400 * time.Millisecond // between two hellos
	refusalPatience = time.Second            // for another host to say yes
)

// Config is a Follower's settings, and the parts that it builds on.
type Config struct {
	Local tandem.PeerID
	Rate  pace.Rate
	// Options give the Role, Hosts, LocalPlayers, SpectatorDelay and ConnectTimeout.
	Options *tandem.Options

	Endpoint *link.Endpoint
	Life     *lifecycle.State
	Logs     *seatlog.Set
	Peers    *peers.Table
	Mail     *peers.Mail
	Greeter  *greet.Greeter
	Chain    *desync.Chain
}

// Follower asks all possible hosts at once, and follows the first that answers. It has
// one host at a time and a new run for each, so no late packet of an earlier one counts.
type Follower struct {
	cfg   Config
	hosts []tandem.PeerID // that are worth asking
	search
}

// search starts afresh whenever a host is lost.
type search struct {
	since          time.Duration
	retry          link.Retry
	refusal        error
	refusedAt      time.Duration
	released       bool // the last host said goodbye
	awaitsSnapshot bool
	askedForSeats  bool
	advancedAt     time.Duration // when a joiner last came nearer to its seat
	leastBehind    tandem.Frame
}

// New returns a follower that will ask the Options' hosts, or else the relay, or else the players.
func New(cfg Config) *Follower {
	f := &Follower{cfg: cfg}
	switch terms := cfg.Greeter.Terms(); {
	case cfg.Options.Hosts != nil:
		f.addHosts(cfg.Options.Hosts...)
	case terms.Relay != tandem.NoPeer:
		f.addHosts(terms.Relay)
	default:
		f.addHosts(terms.Seats...)
	}
	return f
}

func (f *Follower) addHosts(ids ...tandem.PeerID) {
	for _, id := range ids {
		if id != tandem.NoPeer && id != f.cfg.Local && !slices.Contains(f.hosts, id) {
			f.hosts = append(f.hosts, id)
		}
	}
}

func (f *Follower) forgetHost(id tandem.PeerID) {
	f.hosts = slices.DeleteFunc(f.hosts, func(host tandem.PeerID) bool { return host == id })
}

// AwaitsSnapshot reports whether the host's entries are of no use yet.
func (f *Follower) AwaitsSnapshot() bool { return f.awaitsSnapshot }

// GotSnapshot ends that wait.
func (f *Follower) GotSnapshot() { f.awaitsSnapshot = false }

// LoseHost begins a new search. released means that the host said goodbye.
func (f *Follower) LoseHost(released bool) {
	table := f.cfg.Peers
	lost := table.UpstreamID()
	table.Close(table.Upstream())
	if f.cfg.Options.Hosts == nil && table.Meshed() && f.cfg.Life.Phase() == lifecycle.Running {
		f.hosts = f.hosts[:0] // whoever plays now
		for _, place := range f.cfg.Logs.Roster().Seats {
			if !place.Vacant {
				f.addHosts(place.Peer)
			}
		}
	}
	if released {
		f.forgetHost(lost)
	}
	f.search = search{since: f.cfg.Endpoint.Now(), released: released}
	f.cfg.Greeter.NewRun()
}

// Review asks for a host, or asks the host for seats, and gives up in the end.
func (f *Follower) Review() {
	now := f.cfg.Endpoint.Now()
	switch host := f.cfg.Peers.Upstream(); {
	case f.cfg.Life.Leaving():
	case host == nil && f.cfg.Logs.Confirmed() < f.cfg.Logs.Complete():
		f.since = now // a new host must vouch for all that we hold, so run that first
	case host == nil:
		f.askAll()
	case host.Greeted():
		f.askForSeats(host)
	case now-host.OpenedAt() < hostPatience:
		if f.retry.Due(now, f.since, longestGap) {
			f.ask(host.ID(), host.Run())
		}
	default:
		f.cfg.Peers.Close(host)
		f.cfg.Greeter.NewRun()
		f.askAll()
	}
}

func (f *Follower) askAll() {
	life, now, timeout := f.cfg.Life, f.cfg.Endpoint.Now(), f.cfg.Options.ConnectTimeout
	if f.retry.Due(now, f.since, longestGap) {
		for _, host := range f.hosts {
			f.ask(host, 0)
		}
	}
	refused := f.refusal != nil && now-f.refusedAt >= refusalPatience
	switch {
	case len(f.hosts) > 0 && now-f.since < timeout && !refused:
	case f.released && life.Role() == lifecycle.Spectator: // the match is over
		life.StopAt(f.cfg.Logs.Confirmed())
		life.Leave(now)
	case f.refusal != nil:
		life.Fail(f.refusal)
	case len(f.hosts) == 0:
		life.Fail(fmt.Errorf("%w: no peer is left to serve this one", tandem.ErrRefused))
	default:
		life.Fail(fmt.Errorf("%w after %v: no answer from any of the peers %v", tandem.ErrTimeout, timeout, f.hosts))
	}
}

// ask sends a hello. echo is the host's run, or 0 until it has answered.
func (f *Follower) ask(host tandem.PeerID, echo uint64) {
	options, logs, h := f.cfg.Options, f.cfg.Logs, f.cfg.Greeter.Hello(echo)
	h.Role, h.Seats, h.Delay = options.Role, options.LocalPlayers, int(f.cfg.Rate.Frames(options.SpectatorDelay))
	h.Have, h.HistoryHash = logs.Confirmed(), greet.HistoryHash(logs, logs.Confirmed(), f.cfg.Chain.Head())
	h.UsesSnapshot = f.cfg.Life.Phase() == lifecycle.Connecting
	if echo != 0 && h.Role == tandem.Joining {
		f.cfg.Greeter.Prove(h)
	}
	f.cfg.Endpoint.Send(host, h.Append(f.cfg.Endpoint.Buffer()))
}

func (f *Follower) noteRefusal(err error) {
	if f.refusal == nil {
		f.refusedAt = f.cfg.Endpoint.Now()
	}
	f.refusal = err
}

// OnHello takes a host's answer. It reports whether the session can now start from
// the state that it has.
func (f *Follower) OnHello(from tandem.PeerID, h *wire.Hello) (start bool) {
	table, greeter := f.cfg.Peers, f.cfg.Greeter
	host := table.Upstream()
	taken := host != nil && (host.Greeted() || host.ID() != from)
	if taken || h.Echo != greeter.Run() || !slices.Contains(f.hosts, from) {
		return false
	}
	switch mismatch := greet.Compare(greeter.Terms(), from, h, f.cfg.Options.Role); {
	case mismatch != nil && h.Terms.Seed != greeter.Terms().Seed:
		f.noteRefusal(mismatch) // it is asked again, for at a rematch it may still be in the last match
	case mismatch != nil && h.Refusal != wire.RefusedEnding && h.Refusal != wire.RefusedOver:
		f.cfg.Life.Fail(mismatch)
	case h.Refusal != wire.NotRefused:
		if h.Refusal == wire.RefusedOver {
			f.noteRefusal(tandem.ErrMatchOver)
		} else {
			f.noteRefusal(fmt.Errorf("%w by peer %d: %v", tandem.ErrRefused, from, h.Refusal))
		}
		f.forgetHost(from)
		if host != nil {
			table.Close(host)
		}
	case !h.Settled && host == nil:
		table.AddUpstream(from, h.Run)
		f.ask(from, h.Run)
	case h.Settled && host != nil && host.Run() == h.Run:
		table.GreetHost(h.Run, greeter.Run())
		greeter.SetDeadline(h.Deadline)
		connecting := f.cfg.Life.Phase() == lifecycle.Connecting
		f.refusal, f.released, f.awaitsSnapshot = nil, false, connecting && h.UsesSnapshot
		return connecting && !h.UsesSnapshot
	}
	return false
}

// askForSeats tells the host once a joiner is near enough to catch up in the time
// that a Join allows.
func (f *Follower) askForSeats(host *peers.Peer) {
	const near = 500 * time.Millisecond
	life := f.cfg.Life
	if life.Role() != lifecycle.Joiner {
		return
	}
	f.noteAdvance(host)
	if f.cfg.Endpoint.Now()-f.advancedAt > hosting.MaxJoinTime {
		life.Fail(fmt.Errorf("%w after %v: peer %d gave no seat", tandem.ErrTimeout, hosting.MaxJoinTime, host.ID()))
	}
	maxBehind := f.cfg.Rate.Frames(near+2*host.RoundTrip()) + tandem.Frame(2*host.Lead())
	caughtUp := life.Phase() == lifecycle.Running && host.Measured() && host.Complete()-f.cfg.Logs.Confirmed() <= maxBehind
	if caughtUp && !f.askedForSeats {
		f.askedForSeats = true
		f.cfg.Mail.TellUpstream(wire.Message{Topic: wire.TopicReady})
	}
}

func (f *Follower) noteAdvance(host *peers.Peer) {
	switch behind := host.Complete() - f.cfg.Logs.Confirmed(); {
	case f.advancedAt == 0 || f.awaitsSnapshot:
		f.advancedAt, f.leastBehind = max(host.OpenedAt(), host.AdvancedAt()), lifecycle.NoLimit
	case behind < f.leastBehind:
		f.advancedAt, f.leastBehind = f.cfg.Endpoint.Now(), behind
	}
}
