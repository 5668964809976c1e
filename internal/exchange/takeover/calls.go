package takeover

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/wire"
)

// A new relay is not told whether its match is under way. A call may also come from a straggler
// of the last match, which had the same terms, or from a spectator that lies.

// maxWitnesses allows each seat a holder and one that is still leaving it.
const maxWitnesses = 2 * tandem.MaxPlayers

// Wants reports whether a hello is for OnHello. It must be shown all that may open a link.
func (r *Rebuilder) Wants(from tandem.PeerID, h *wire.Hello) bool {
	if r.cfg.Life.Phase() != lifecycle.Connecting {
		return false
	}
	switch fresh := h.Role == tandem.Playing && h.Echo == r.cfg.Greeter.Run() && h.Refusal == wire.NotRefused; {
	case !fresh:
	case h.Resumes == wire.NotResuming && r.isFirstMember(from) && !slices.Contains(r.beginners, from):
		r.beginners = append(r.beginners, from)
	case h.Resumes == wire.ResumesPlay && len(r.callers) < maxWitnesses && !slices.Contains(r.callers, from):
		r.callers = append(r.callers, from)
	}
	wanted := r.active || h.Resumes == wire.ResumesPlay
	if r.active && r.isNewMatch() {
		r.cfg.Peers.LinkMembers()
		r.active, r.witnesses, r.historian = false, nil, nil
	}
	return wanted
}

// isNewMatch reports whether the first members that ask for one outweigh those who call.
func (r *Rebuilder) isNewMatch() bool {
	asking := len(r.beginners)
	if !slices.ContainsFunc(r.callers, r.isFirstMember) {
		return asking > 0
	}
	return 2*asking >= len(r.cfg.Members.All()) && asking >= len(r.callers)
}

// OnHello takes a player's call. Anyone else will ask again.
func (r *Rebuilder) OnHello(from tandem.PeerID, h *wire.Hello, how peers.Arrival) {
	greeter, table := r.cfg.Greeter, r.cfg.Peers
	if h.Role == tandem.Playing && h.Echo != greeter.Run() {
		r.cfg.Endpoint.Send(from, greeter.Hello(0).Append(r.cfg.Endpoint.Buffer()))
		return
	}
	full := len(r.witnesses) >= maxWitnesses && !r.isFirstMember(from)
	if h.Resumes == wire.NotResuming || !greeter.Suits(h) || r.isNewMatch() || full || r.witnessAt(from) != nil {
		return
	}
	if !r.active && !r.begin(from) {
		return
	}
	p := table.AddReturning(from, h.Have)
	table.Greet(p, h.Run, greeter.Run())
	table.Heard(p, how)
	greeter.SendHello(p, h.Run, true)
	r.witnesses = append(r.witnesses, &witness{link: p, call: h})
	r.ask(p, latest)
}

// begin reports whether the rebuilding has begun, and the hello that began it still counts.
func (r *Rebuilder) begin(from tandem.PeerID) bool {
	greeted := slices.ContainsFunc(r.cfg.Peers.All(), (*peers.Peer).Greeted)
	if greeted && !r.isFirstMember(from) {
		return false
	}
	r.active, r.since = true, r.cfg.Endpoint.Now()
	r.cfg.Peers.Clear()
	if greeted { // they took us for the relay of a new match, and will call again
		r.cfg.Greeter.NewRun()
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

// believed are the witnesses with an account that had a seat at first, and those whom they name.
// Without such, all are believed, but only once a new match would have had to be there.
func (r *Rebuilder) believed() (believed []*witness) {
	add := func(ids ...tandem.PeerID) {
		for _, id := range ids {
			w := r.witnessAt(id)
			if w != nil && w.account != nil && r.cfg.Greeter.Suits(w.call) && !slices.Contains(believed, w) && !r.disowned(w) {
				believed = append(believed, w)
			}
		}
	}
	add(r.cfg.Greeter.Terms().Seats...)
	if r.onlyLatecomers() && r.cfg.Endpoint.Now() >= r.options.ConnectTimeout {
		add(r.callers...)
	}
	for i := 0; i < len(believed); i++ {
		add(believed[i].account.Awaited...)
		add(believed[i].account.Lingering...)
	}
	return believed
}

func (r *Rebuilder) onlyLatecomers() bool {
	return !slices.ContainsFunc(r.witnesses, func(w *witness) bool { return r.isFirstMember(w.link.ID()) })
}

// disowned reports whether most of the first members have seen w go.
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
