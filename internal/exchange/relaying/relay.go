// Package relaying is the role of a relay. It holds every log and the roster like any
// peer, and turns to a player for what needs a game or a seat: snapshots, hashes and Joins.
package relaying

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/feed"
	"github.com/tandem/tandem/internal/exchange/hosting"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
)

// askEvery is how often a follower's question reaches a player, at most.
const askEvery = time.Second / 2

// Config names the parts that a Relay builds on.
type Config struct {
	Time    *link.Uptime
	Life    *lifecycle.State
	Logs    *seatlog.Set
	Members *agree.Members
	Peers   *peers.Table
	Mail    *peers.Mail
	Feed    *feed.Feed
	Host    *hosting.Host
}

// Relay passes on messages under their true sender's id, lets a follower reach a
// player with nothing but a paced question, and has one snapshot on order at a time.
type Relay struct {
	cfg         Config
	asked       *agree.Member // for a snapshot
	askedFrom   tandem.Frame  // the earliest frame that it can be of
	reassuredAt time.Duration
	staysUntil  time.Duration
}

// New returns a relay that watches the table of links.
func New(cfg Config) *Relay {
	r := &Relay{cfg: cfg}
	cfg.Peers.Watch(r)
	return r
}

// Review spreads the players' batches, and ends the relay once they have all gone.
func (r *Relay) Review() {
	logs := r.cfg.Logs
	for seat := range logs.Seats() {
		if len(logs.PendingBatches(seat)) > 0 && !logs.Closed(seat) {
			r.cfg.Feed.Spread(seat)
		}
	}
	r.reassure()
	isMember := func(p *peers.Peer) bool { return p.Kind() == peers.Member }
	if r.cfg.Life.Phase() == lifecycle.Running && !slices.ContainsFunc(r.cfg.Peers.All(), isMember) && r.cfg.Time.Now() >= r.staysUntil {
		r.cfg.Life.Leave(r.cfg.Time.Now())
	}
}

// AwaitSpectators keeps a relay that has taken over for a moment, for they are slower to ask than players.
func (r *Relay) AwaitSpectators() { r.staysUntil = r.cfg.Time.Now() + 2*time.Second }

// OnHash keeps a member's hash for the others. One that is not valid says that its game is wrong.
func (r *Relay) OnHash(from *peers.Peer, hash desync.ShortHash) { from.Relayed.Hash = hash }

// HashFor shows each peer the other members' hashes in turn.
func (r *Relay) HashFor(p *peers.Peer) desync.ShortHash {
	all := r.cfg.Peers.All()
	for range all {
		p.Relayed.Rotation++
		if other := all[p.Relayed.Rotation%len(all)]; other != p && other.Relayed.Hash.Valid {
			return other.Relayed.Hash
		}
	}
	return desync.ShortHash{}
}

// nearestPlayer returns one that is heard, has a sound game running and is in its seat, or nil.
func (r *Relay) nearestPlayer() (nearest *peers.Peer) {
	for _, p := range r.cfg.Peers.All() {
		if p.Kind() != peers.Member || p.Interrupted() || !p.Relayed.Hash.Valid {
			continue
		}
		present := r.cfg.Members.Seated(p.Member()) && p.Member().From() <= r.cfg.Logs.Complete()
		if present && (nearest == nil || reach(p) < reach(nearest)) {
			nearest = p
		}
	}
	return nearest
}

// reach is how long a message to p takes to be answered, behind those that wait already.
func reach(p *peers.Peer) time.Duration {
	return p.RoundTrip() + time.Duration(p.Queued())*time.Second/time.Duration(max(p.Capacity().Rate(), 1))
}

// TakeSnapshot implements [hosting.Source], by ordering one.
func (r *Relay) TakeSnapshot() (tandem.Frame, []byte) {
	if r.asked != nil {
		if p := r.cfg.Peers.Of(r.asked); p != nil && !p.Interrupted() && p.Relayed.Hash.Valid {
			return 0, nil
		}
	}
	r.asked = nil
	if player := r.nearestPlayer(); player != nil {
		r.asked, r.askedFrom = player.Member(), player.Relayed.Hash.At-seatlog.MinSpare
		r.cfg.Mail.Tell(r.asked, wire.Message{Topic: wire.TopicAskSnapshot})
	}
	return 0, nil
}

// FirstNeeded is the first frame that the logs must keep for the snapshot on order, if
// that is before the given one.
func (r *Relay) FirstNeeded(needed tandem.Frame) tandem.Frame {
	if r.asked == nil || r.asked.Lost() || r.cfg.Logs.Overfull() {
		return needed
	}
	return min(needed, r.askedFrom)
}

// Vouched implements [hosting.Source]. A player sends no snapshot before it is.
func (*Relay) Vouched(tandem.Frame) bool { return true }

// Odd implements [hosting.Source].
func (*Relay) Odd() bool { return false }

// Propose implements [hosting.Source], by asking a player to carry the Join.
func (r *Relay) Propose(join wire.Join) {
	if player := r.nearestPlayer(); player != nil {
		r.cfg.Mail.Tell(player.Member(), wire.Message{Topic: wire.TopicAdmit, Body: join.Append(nil)})
	}
}

// OnMessage handles a message or passes it on, and reports whether it was valid.
func (r *Relay) OnMessage(from *peers.Peer, m *wire.Message) bool {
	switch {
	case from.Kind() != peers.Member:
		return r.onFollowerMessage(from, m)
	case m.OtherEnd != tandem.NoPeer:
		return r.forward(from, m)
	case m.Topic == wire.TopicTimeUp:
		r.cfg.Peers.TimeIsUp()
		return true
	case m.Topic == wire.TopicSnapshot:
		return r.onSnapshot(from.Member(), m.Body)
	}
	return false
}

func (r *Relay) onFollowerMessage(from *peers.Peer, m *wire.Message) bool {
	if m.Topic != wire.TopicAskMarks {
		return false
	}
	if player, now := r.nearestPlayer(), r.cfg.Time.Now(); player != nil && now-from.Relayed.AskedAt > askEvery {
		from.Relayed.AskedAt = now
		r.cfg.Mail.Return(player, from.ID()).Reply(*m)
	}
	return true
}

// forward is for the topics with which players look into a desync, warn a newcomer, or vote.
func (r *Relay) forward(from *peers.Peer, m *wire.Message) bool {
	if (m.Topic < wire.TopicAskMarks || m.Topic > wire.TopicRepaired) && m.Topic != wire.TopicRival && m.Topic != wire.TopicVote {
		return false
	}
	if to := r.cfg.Peers.At(m.OtherEnd); to != nil && (to.Kind() == peers.Member || m.Topic == wire.TopicMarks) {
		r.cfg.Mail.Return(to, from.ID()).Reply(*m)
	} else if m.Topic == wire.TopicAskMarks { // so that the inquiry does not wait for one who has gone
		r.cfg.Mail.Return(from, m.OtherEnd).Reply(wire.Message{Topic: wire.TopicMarks, Number: m.Number})
	}
	return true
}

func (r *Relay) onSnapshot(from *agree.Member, body []byte) bool {
	snapshot, err := wire.ParseSnapshot(body)
	if err == nil && from == r.asked {
		r.asked = nil
		if logs := r.cfg.Logs; logs.ReachesBackTo(snapshot.Frame) && snapshot.Frame <= logs.Complete()+seatlog.MaxAhead {
			r.cfg.Host.Offer(snapshot.Frame, body)
		}
	}
	return err == nil
}
