package wire

import (
	"encoding/binary"
	"sort"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
)

// MaxAccountFrames is the most entries of one seat in an account: what a log keeps at
// the top rate, and what can lie ahead of that.
const MaxAccountFrames = 20_000

// Account is what a player holds of a match, for a relay that takes it over.
type Account struct {
	Self      Member
	Confirmed tandem.Frame

	// Of the members, as the sender last heard.
	Awaited     []tandem.PeerID // those who are not lost, and have a seat or have only just left it
	Lingering   []tandem.PeerID // the others who are not lost
	Lost        Members
	Interrupted Members
	StandIns    []int64

	// Base has no state. Each seat's entries start at its frame.
	Base    Snapshot
	Entries []Stretches

	// With a relay that keeps time, the sender's offers go on from OffersFrom.
	OffersFrom tandem.Frame
	Offers     []OffersNote // one for each of its seats
}

// Stretch is an entry, with a batch's commands, and its repeats.
type Stretch struct {
	inputbuf.Entry
	First, End tandem.Frame
}

// Stretches are consecutive entries.
type Stretches []Stretch

// At returns a frame's entry, if there is one.
func (all Stretches) At(f tandem.Frame) (inputbuf.Entry, bool) {
	i := sort.Search(len(all), func(i int) bool { return all[i].End > f })
	if i == len(all) || all[i].First > f {
		return inputbuf.Entry{}, false
	}
	entry := all[i].Entry
	if f > all[i].First {
		entry.Extra = nil
	}
	return entry, true
}

// Next is the first frame for which the sender has no entry of a seat.
func (a *Account) Next(seat tandem.Player) tandem.Frame {
	if all := a.Entries[seat]; len(all) > 0 {
		return all[len(all)-1].End
	}
	return a.Base.Frame
}

// OffersNote says where one seat's offers stand.
type OffersNote struct {
	Before    inputbuf.Entry // the one before OffersFrom, without its Extra
	Unsettled tandem.Frame   // the first whose Extra is not in the sender's log
	Prints    []uint64       // of the Extras from there on, so that nobody else can make one up
}

// AppendPrints appends an extra's hashes: one for each command if it has only inline ones,
// and else one for all of it. Joining two extras joins their prints.
func AppendPrints(dst []uint64, extra []byte) []uint64 {
	list := InlineCommands(extra)
	if list == nil && len(extra) > 0 {
		return append(dst, xxh3.HashSeed(extra, 1))
	}
	for len(list) > 0 {
		var command []byte
		command, list = NextCommand(list)
		dst = append(dst, xxh3.Hash(command))
	}
	return dst
}

// StretchesOf returns a log's entries from first on. They are valid until it changes.
func StretchesOf(log *inputbuf.History, first tandem.Frame) (all Stretches) {
	for f := first; f < log.Next(); {
		next := log.NextChange(f+1, log.Next())
		all, f = append(all, Stretch{log.At(f), f, next}), next
	}
	return all
}

// Append appends the account.
func (a *Account) Append(dst []byte) []byte {
	dst = appendPeers(appendPeers(appendCount(appendCount(dst, a.Self), a.Confirmed), a.Awaited), a.Lingering)
	dst = appendBytes(AppendCounts(a.Interrupted.Append(a.Lost.Append(dst)), a.StandIns), a.Base.Append(nil))
	for _, stretches := range a.Entries {
		dst = appendCount(dst, len(stretches))
		for _, s := range stretches {
			dst = appendCount(appendEntry(dst, s.Entry), s.End-s.First-1)
		}
	}
	dst = appendCount(appendCount(dst, a.OffersFrom), len(a.Offers))
	for _, note := range a.Offers {
		dst = appendCount(appendCount(appendEntry(dst, note.Before), note.Unsettled), len(note.Prints))
		for _, hash := range note.Prints {
			dst = binary.LittleEndian.AppendUint64(dst, hash)
		}
	}
	return dst
}

func appendPeers(dst []byte, peers []tandem.PeerID) []byte {
	dst = appendCount(dst, len(peers))
	for _, peer := range peers {
		dst = appendPeer(dst, peer)
	}
	return dst
}

func appendEntry(dst []byte, e inputbuf.Entry) []byte {
	return appendBytes(appendBytes(appendBool(dst, e.Absent), e.Data), e.Extra)
}

// ParseAccount decodes an account. Each of its entries is one that a log can hold.
func ParseAccount(body []byte) (*Account, error) {
	r := newReader(body)
	a := &Account{
		Self: r.member(), Confirmed: r.frame(), Awaited: r.peers(), Lingering: r.peers(),
		Lost: r.members(nil), Interrupted: r.members(nil), StandIns: r.counts(),
	}
	base, err := ParseSnapshot(r.Blob(MaxMessage))
	if err != nil || base.Frame > a.Confirmed {
		return nil, ErrMalformed
	}
	a.Base = *base
	for range base.Roster.Seats {
		a.Entries = append(a.Entries, r.stretches(base.Frame))
	}
	a.OffersFrom = r.frame()
	for range r.Count(tandem.MaxPlayers) {
		note := OffersNote{Before: r.entry(), Unsettled: r.frame()}
		r.Require(len(note.Before.Extra) == 0 && note.Unsettled >= a.OffersFrom)
		for range r.Count(r.Len() / 8) {
			note.Prints = append(note.Prints, r.Uint64())
		}
		a.Offers = append(a.Offers, note)
	}
	return a, r.end()
}

func (r *reader) peers() (peers []tandem.PeerID) {
	for range r.Count(maxMembers) {
		peers = append(peers, r.peer())
	}
	return peers
}

func (r *reader) stretches(first tandem.Frame) (all Stretches) {
	for count, f := r.Count(MaxAccountFrames), first; len(all) < count && !r.Failed(); {
		s := Stretch{r.entry(), f, f + 1 + tandem.Frame(r.Count(MaxAccountFrames))}
		all, f = append(all, s), s.End
		r.Require(f-first <= MaxAccountFrames)
	}
	return all
}

func (r *reader) entry() inputbuf.Entry {
	e := inputbuf.Entry{Absent: r.Bool(), Data: r.Blob(tandem.MaxInput), Extra: r.Blob(maxSentExtra + MaxBatch)}
	switch {
	case e.Absent:
		isReason := len(e.Extra) == 1 && e.Extra[0] != 0 && tandem.Reason(e.Extra[0]) <= tandem.Kicked
		r.Require(len(e.Data) == 0 && (len(e.Extra) == 0 || isReason))
	case len(e.Extra) > 0:
		logged := newReader(e.Extra)
		x := logged.extra()
		r.Require(!logged.Failed() && ValidCommands(x.Commands) && (x.Batch == 0 || len(x.Commands) > 0) && len(Sent(e.Extra)) <= maxSentExtra)
	}
	return e
}
