package takeover

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// roundUp is how long first members get to call, even if the first account says that they have gone.
	roundUp = 400 * time.Millisecond
	// spectatorLag is how far a spectator may be behind the players, beyond its delay, and go on.
	spectatorLag = 2 * time.Second
	// maxWitnesses allows each seat a holder and one that is still leaving it.
	maxWitnesses = 2 * tandem.MaxPlayers
	// maxHeld is more than an honest player sends before the match goes on, in bytes.
	maxHeld = 4 * tandem.MaxWaitingBytes
	// latest asks for an account that starts after the confirmed frames.
	latest = wire.MaxFrame
)

// Rebuilder is a new relay's end. It writes no entry of its own until it has every player's
// account, or has given that player up. So whatever a member has confirmed is in its logs.
type Rebuilder struct {
	cfg Config
	// margin is how far the logs are to reach back before the players' needs, for spectators.
	margin tandem.Frame

	active      bool
	ownDeadline time.Duration
	beginners   []tandem.PeerID // first members that have asked for a new match
	since       time.Duration   // the present wait began
	witnesses   []*witness

	historian *witness // who is asked for the frames that some lack
	from      tandem.Frame
}

// witness is a player that has called.
type witness struct {
	link    *peers.Peer
	key     wire.PublicKey
	account *wire.Account
	answers uint64 // the question that the account is for

	held      []wire.Message // until there is a match for them
	heldBytes int
}

// NewRebuilder returns one that does nothing unless a player calls.
func NewRebuilder(cfg Config, spectatorDelay time.Duration) *Rebuilder {
	return &Rebuilder{cfg: cfg, margin: cfg.Rate.Frames(spectatorLag + spectatorDelay)}
}

// Active reports whether the match is being rebuilt.
func (r *Rebuilder) Active() bool { return r.active }

// Wants reports whether a hello is for OnHello. It must be shown all that open a link.
func (r *Rebuilder) Wants(from tandem.PeerID, h *wire.Hello) bool {
	if r.cfg.Life.Phase() != lifecycle.Connecting {
		return false
	}
	isNew := h.Resumes == wire.NotResuming && h.Role == tandem.Playing && h.Echo == r.cfg.Greeter.Run()
	if isNew && r.isFirstMember(from) && !slices.Contains(r.beginners, from) {
		r.beginners = append(r.beginners, from)
	}
	if r.active && r.isNewMatch() {
		r.cfg.Greeter.SetDeadline(r.ownDeadline)
		r.cfg.Peers.LinkMembers()
		r.active, r.witnesses, r.historian = false, nil, nil
	}
	return r.active || h.Resumes == wire.ResumesPlay
}

// isNewMatch reports whether half of the players have come for a new match. Whoever calls is then
// left over from the last, which had the same terms.
func (r *Rebuilder) isNewMatch() bool { return 2*len(r.beginners) >= len(r.cfg.Members.All()) }

// OnHello takes a player's call. Anyone else will ask again.
func (r *Rebuilder) OnHello(from tandem.PeerID, h *wire.Hello, how peers.Arrival) {
	greeter, table := r.cfg.Greeter, r.cfg.Peers
	if r.isNewMatch() {
		return
	}
	// Only a first member can begin this, or a spectator could steal a match that is gathering.
	trusted := r.active || r.isFirstMember(from)
	valid := h.Echo == greeter.Run() && greeter.KnowsTerms() && greet.Compare(greeter.Terms(), from, h, tandem.Playing) == nil
	if h.Resumes == wire.NotResuming || !valid || !trusted || !r.active && !r.begin(h) {
		if h.Role == tandem.Playing && trusted && h.Echo != greeter.Run() {
			r.cfg.Endpoint.Send(from, greeter.Hello(0).Append(r.cfg.Endpoint.Buffer()))
		}
		return
	}
	if r.witnessAt(from) != nil || len(r.witnesses) >= maxWitnesses && !r.isFirstMember(from) {
		return
	}
	p := table.AddReturning(from, h.Have)
	table.Greet(p, h.Run, greeter.Run())
	table.Heard(p, how)
	greeter.SendHello(p, h.Run, true)
	r.witnesses = append(r.witnesses, &witness{link: p, key: h.Key})
	r.ask(p, latest)
}

// begin reports whether the hello that began the rebuilding still counts.
func (r *Rebuilder) begin(h *wire.Hello) bool {
	greeter := r.cfg.Greeter
	greeted := slices.ContainsFunc(r.cfg.Peers.All(), (*peers.Peer).Greeted)
	r.active, r.since, r.ownDeadline = true, r.cfg.Endpoint.Now(), greeter.Deadline()
	r.cfg.Peers.Clear()
	if h.Deadline == 0 || r.ownDeadline == 0 { // who writes the logs cannot change in a match
		greeter.SetDeadline(h.Deadline)
	}
	if greeted { // they took us for the relay of a new match, and will call again
		greeter.NewRun()
	}
	return !greeted
}

func (r *Rebuilder) isFirstMember(id tandem.PeerID) bool {
	return slices.Contains(r.cfg.Greeter.Terms().Seats, id)
}

func (r *Rebuilder) witnessAt(id tandem.PeerID) *witness {
	for _, w := range r.witnesses {
		if w.link.ID() == id {
			return w
		}
	}
	return nil
}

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
// and the members there, and call Finish.
func (r *Rebuilder) Base() *wire.Snapshot {
	now, patience := r.cfg.Endpoint.Now(), r.cfg.Peers.Patience()
	movedAt := min(max(r.since, r.cfg.Mail.AdvancedAt()), r.since+lifecycle.MaxTransferWait)
	overdue := now-movedAt >= patience
	if h := r.historian; h != nil {
		if h.answers == uint64(r.from) {
			return &h.account.Base
		}
		if !overdue && h.link.Kind() != peers.Closed {
			return nil
		}
		r.cfg.Peers.Close(h.link)
		overdue = true // nobody else is waited for again
	}
	able := slices.DeleteFunc(r.believed(), func(w *witness) bool { return w.link.Kind() == peers.Closed })
	if len(able) == 0 {
		if overdue {
			r.cfg.Life.Fail(fmt.Errorf("%w after %v: no player gave an account of the match", tandem.ErrTimeout, patience))
		}
		return nil
	}
	// The one who has confirmed most holds all that comes before the others' accounts.
	byConfirmed := func(a, b *witness) int { return cmp.Compare(a.account.Confirmed, b.account.Confirmed) }
	newest, gathering := slices.MaxFunc(able, byConfirmed), now-r.since < roundUp && r.lacks(r.cfg.Greeter.Terms().Seats)
	if overdue || !gathering && !r.lacks(newest.account.Awaited) {
		from := slices.MinFunc(able, byConfirmed).account.Confirmed - r.margin
		if len(able) == 1 { // it may have needed no relay to play on
			from -= r.cfg.Rate.Frames(patience)
		}
		r.historian, r.since, r.from = newest, now, max(from, 0)
		r.ask(newest.link, r.from)
	}
	return nil
}

// lacks reports whether one of some peers has given no account, and may yet.
func (r *Rebuilder) lacks(ids []tandem.PeerID) bool {
	return slices.ContainsFunc(ids, func(id tandem.PeerID) bool {
		w := r.witnessAt(id)
		return w == nil && id != tandem.NoPeer || w != nil && w.account == nil && w.link.Kind() != peers.Closed
	})
}

// believed are the witnesses with an account that had a seat at first, and those whom they name.
// That leaves out one that most of the others have seen go.
func (r *Rebuilder) believed() (believed []*witness) {
	add := func(ids []tandem.PeerID) {
		for _, id := range ids {
			if w := r.witnessAt(id); w != nil && w.account != nil && !slices.Contains(believed, w) && !r.disowned(w) {
				believed = append(believed, w)
			}
		}
	}
	add(r.cfg.Greeter.Terms().Seats)
	for i := 0; i < len(believed); i++ {
		add(believed[i].account.Awaited)
		add(believed[i].account.Lingering)
	}
	return believed
}

func (r *Rebuilder) disowned(w *witness) bool {
	with, against := 1, 0
	for _, other := range r.witnesses {
		switch a, id := other.account, w.link.ID(); {
		case other == w || a == nil || !r.isFirstMember(other.link.ID()):
		case slices.Contains(a.Awaited, id) || slices.Contains(a.Lingering, id):
			with++
		default:
			against++
		}
	}
	return against > with
}
