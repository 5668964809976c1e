package relaying

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// OnNews implements [peers.Watcher]. Players have no links to each other, so this is
// how they and the joiners learn what has become of a member.
func (r *Relay) OnNews(kind tandem.EventKind, about *agree.Member) {
	news := wire.Message{Topic: wire.TopicNews, Seat: tandem.Player(kind), Number: uint64(about.Number())}
	for _, p := range r.cfg.Peers.All() {
		if p.Request().Role != tandem.Watching {
			r.cfg.Mail.Return(p, tandem.NoPeer).Reply(news)
		}
	}
}

// TakeNews is the other end of OnNews.
func TakeNews(news *wire.Message, members *agree.Members, links *peers.Table, events *journal.Journal) {
	about, kind := members.Numbered(news.Number), tandem.EventKind(news.Seat)
	switch {
	case about == nil:
	case kind == tandem.Slowed || kind == tandem.Recovered:
		events.Notify(kind, about.Peer())
	case about == members.Self(): // we know our own link better
	case kind == tandem.Interrupted && !about.Interrupted || kind == tandem.Restored && about.Interrupted:
		about.Interrupted = !about.Interrupted
		events.Notify(kind, about.Peer())
	case kind == tandem.Left:
		links.Lose(about, wire.CauseQuit)
	}
}

// TellOwners gives the players the first members' runs and keys, which only a relay has heard.
// The next relay then still knows whose seats they are.
func (r *Relay) TellOwners() {
	owners := r.cfg.Logs.Snapshot()
	message := wire.Message{Topic: wire.TopicOwners, Body: owners.Append(nil)}
	for _, m := range r.cfg.Members.All() {
		r.cfg.Mail.Tell(m, message)
	}
}

// TakeOwners is the other end of that, and reports whether the message was valid.
func TakeOwners(m *wire.Message, logs *seatlog.Set) bool {
	owners, err := wire.ParseSnapshot(m.Body)
	if err != nil || len(owners.Roster.Seats) != int(logs.Seats()) {
		return false
	}
	for seat, place := range owners.Roster.Seats {
		logs.Identify(tandem.Player(seat), place.Member, place.Run, place.Key)
	}
	return true
}

// Reassurance is the kind of news that says only that a transfer is advancing.
const Reassurance = 0

// reassure sends that to those who may wait for a transfer between the relay and a
// third peer, for as long as that advances. They cannot see it, and would time out.
func (r *Relay) reassure() {
	const every = time.Second
	now := r.cfg.Time.Now()
	if now-r.reassuredAt < every || r.cfg.Mail.AdvancedAt() <= r.reassuredAt {
		return
	}
	r.reassuredAt = now
	for _, p := range r.cfg.Peers.All() {
		if p.Queued() == 0 && (p.Kind() == peers.Member || p.NeedsSnapshot()) {
			r.cfg.Mail.Return(p, tandem.NoPeer).Reply(wire.Message{Topic: wire.TopicNews, Seat: Reassurance})
		}
	}
}
