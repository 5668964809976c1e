package takeover

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// roundUp is how long first members get to call, even if the first account says that they have gone.
	roundUp = 400 * time.Millisecond
	// spectatorLag is how far a spectator may be behind the players, beyond its delay, and go on.
	spectatorLag = 2 * time.Second
	// maxHeld is more than an honest player sends before the match goes on, in bytes.
	maxHeld = 4 * tandem.MaxWaitingBytes
	// latest asks for an account that starts after the confirmed frames.
	latest = wire.MaxFrame
)

// Rebuilder is a new relay's end. It writes no entry of its own until it has every player's
// account, or has given that player up. So whatever a member has confirmed is in its logs.
type Rebuilder struct {
	cfg     Config
	options *tandem.Options // give the SpectatorDelay and the ConnectTimeout

	active    bool
	callers   []tandem.PeerID // that have called from the middle of a match
	beginners []tandem.PeerID // first members that have asked for a new match
	since     time.Duration   // the present wait began
	witnesses []*witness

	historian *witness // who is asked for the frames that some lack
	from      tandem.Frame
}

// witness is a player that has called.
type witness struct {
	link     *peers.Peer
	call     *wire.Hello
	account  *wire.Account
	answers  uint64 // the question that the account is for
	outvoted bool   // most accounts have an entry that it denies having written

	held      []wire.Message // until there is a match for them
	heldBytes int
}

// NewRebuilder returns one that does nothing unless a player calls.
func NewRebuilder(cfg Config, options *tandem.Options) *Rebuilder {
	return &Rebuilder{cfg: cfg, options: options}
}

// Active reports whether the match is being rebuilt.
func (r *Rebuilder) Active() bool { return r.active }

func (r *Rebuilder) ask(p *peers.Peer, from tandem.Frame) {
	r.cfg.Mail.Return(p, tandem.NoPeer).Reply(wire.Message{Topic: wire.TopicAskAccount, Number: uint64(from)})
}

// OnMessage takes one from a returning player, and reports whether it was valid.
func (r *Rebuilder) OnMessage(p *peers.Peer, m *wire.Message) bool {
	const overhead = 64
	w := r.witnessAt(p.ID())
	switch m.Topic {
	case wire.TopicAccount:
		account, err := wire.ParseAccount(m.Body)
		if err != nil || len(account.Entries) != int(r.cfg.Logs.Seats()) {
			return false
		}
		w.account, w.answers = account, m.Number
	case wire.TopicTimeUp:
		r.cfg.Peers.TimeIsUp()
	default:
		if w.heldBytes += len(m.Body) + overhead; w.heldBytes > maxHeld*int(r.cfg.Logs.Seats()) {
			return false
		}
		w.held = append(w.held, *m)
	}
	return true
}

// Base returns where the logs start once the accounts are in, and until then nil. Open the logs
// and the members there, on the terms of the call, and then call Finish.
func (r *Rebuilder) Base() (base *wire.Snapshot, call *wire.Hello) {
	now, patience := r.cfg.Endpoint.Now(), r.cfg.Peers.Patience()
	movedAt := min(max(r.since, r.cfg.Mail.AdvancedAt()), r.since+lifecycle.MaxTransferWait)
	overdue := now-movedAt >= patience
	if h := r.historian; h != nil {
		if h.answers == uint64(r.from) {
			return &h.account.Base, h.call
		}
		if !overdue && h.link.Kind() != peers.Closed {
			return nil, nil
		}
		r.cfg.Peers.Close(h.link)
		overdue = true // nobody else is waited for again
	}
	able := slices.DeleteFunc(r.believed(), func(w *witness) bool { return w.link.Kind() == peers.Closed })
	if len(able) == 0 {
		if overdue && now >= r.options.ConnectTimeout {
			r.cfg.Life.Fail(fmt.Errorf("%w after %v: no player gave an account of the match", tandem.ErrTimeout, patience))
		}
		return nil, nil
	}
	// The one who has confirmed most holds all that comes before the others' accounts.
	byConfirmed := func(a, b *witness) int { return cmp.Compare(a.account.Confirmed, b.account.Confirmed) }
	newest, gathering := slices.MaxFunc(able, byConfirmed), now-r.since < roundUp && r.lacks(r.cfg.Greeter.Terms().Seats)
	if overdue || !gathering && !r.lacks(newest.account.Awaited) {
		from := slices.MinFunc(able, byConfirmed).account.Confirmed - r.cfg.Rate.Frames(spectatorLag+r.options.SpectatorDelay)
		if len(able) == 1 { // it may have needed no relay to play on
			from -= r.cfg.Rate.Frames(patience)
		}
		r.historian, r.since, r.from = newest, now, max(from, 0)
		r.ask(newest.link, r.from)
	}
	return nil, nil
}

// lacks reports whether one of some peers has given no account, and may yet.
func (r *Rebuilder) lacks(ids []tandem.PeerID) bool {
	return slices.ContainsFunc(ids, func(id tandem.PeerID) bool {
		w := r.witnessAt(id)
		return w == nil && id != tandem.NoPeer || w != nil && w.account == nil && w.link.Kind() != peers.Closed
	})
}
