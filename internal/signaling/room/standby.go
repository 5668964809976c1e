package room

import (
	"slices"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// A relay's socket says little about its links: it can be lost while they work, and stay open
// for seconds after the machine has frozen. So a relay that has not left is replaced only on
// its players' word, and nothing that a standby does can bring that about.
const (
	maxStandbys = 3
	maxDeposed  = maxStandbys + 1
)

func (m Member) relays() bool { return m.Role == rendezvous.Relay }

// standby reports whether m is a relay that has no peer id in its started room.
func (m Member) standby() bool { return m.relays() && m.Peer == tandem.NoPeer }

func (m Member) serves(game string) bool { return m.OnlyGame == "" || m.OnlyGame == game }

// relayIndex returns the relay that serves the match or, before the start, would.
func (r Room) relayIndex() int {
	return slices.IndexFunc(r.Members, func(m Member) bool { return m.relays() && !m.standby() && (m.Online || r.Started()) })
}

// Report notes whether a player hears the relay, and lets a standby take over if too few do.
// The word of anyone else, or on an earlier relay, changes nothing.
func (r Room) Report(id MemberID, report rendezvous.Report) Room {
	i := r.index(id)
	if i < 0 || r.Relay == nil || !r.Members[i].playing() || report.Visit != r.Takeovers {
		return r
	}
	r.Members = slices.Clone(r.Members)
	r.Members[i].MissesRelay = report.Silent
	return r.replaceLostRelay()
}

// deposed reports whether the client that made this request was the relay until a standby took over.
func (r Room) deposed(request rendezvous.Join) bool {
	key := hash([]byte(request.Key))
	return slices.ContainsFunc(r.DeposedKeys, func(other []byte) bool { return sameHash(key, other) })
}

func (r Room) replaceLostRelay() Room {
	if r.Relay == nil {
		return r
	}
	i := r.relayIndex()
	if i < 0 {
		return r.promote()
	}
	// Anyone can add latecomers, so they decide only if no first player is here. But one first
	// player alone may just have a bad link.
	first := func(m Member) bool { return m.expected() && slices.Contains(r.Seats, m.Peer) }
	firstsMiss, firsts := r.miss(first, r.Members[i])
	allMiss, _ := r.miss(Member.expected, r.Members[i])
	noFirstHere := !slices.ContainsFunc(r.Members, func(m Member) bool { return first(m) && m.Online })
	if firstsMiss && firsts > 1 || allMiss && (firstsMiss || noFirstHere) {
		return r.promote()
	}
	return r
}

// miss reports whether most of some players do not hear the relay. Half are enough if the
// server misses it too, since a player may have died with it.
func (r Room) miss(counts func(Member) bool, relay Member) (most bool, voters int) {
	missing := 0
	for _, m := range r.Members {
		if counts(m) {
			voters++
			if m.Online && m.MissesRelay {
				missing++
			}
		}
	}
	return 2*missing > voters || 2*missing == voters && missing > 0 && !relay.Online, voters
}

// promote gives the relay's id to the standby that has waited longest, if one is online.
func (r Room) promote() Room {
	next := slices.IndexFunc(r.Members, func(m Member) bool { return m.standby() && m.Online })
	if next < 0 {
		return r
	}
	heir := r.Members[next]
	r = r.without(heir.ID)
	if i := r.relayIndex(); i >= 0 {
		r.DeposedKeys = limit.KeepLast(r.DeposedKeys, r.Members[i].KeyHash, maxDeposed)
		r = r.without(r.Members[i].ID)
	}
	for i := range r.Members {
		r.Members[i].MissesRelay = false
	}
	// A new visit has everyone replace its link, and the latest arrival makes the offers.
	r.Takeovers++
	heir.Peer, heir.Visit, heir.Late = *r.Relay, r.Takeovers, true
	r.Members = append(r.Members, heir)
	return r
}

// withPlaceForStandby lets a standby that is away give way to one that is here.
func (r Room) withPlaceForStandby() Room {
	i := slices.IndexFunc(r.Members, func(m Member) bool { return m.standby() && !m.Online })
	if i >= 0 && r.standbys(Member.present) >= maxStandbys {
		return r.without(r.Members[i].ID)
	}
	return r
}

func (r Room) standbys(counts func(Member) bool) (n int) {
	serving := r.relayIndex()
	for i, m := range r.Members {
		if m.relays() && i != serving && counts(m) {
			n++
		}
	}
	return n
}

func (r Room) refuseRelay(request rendezvous.Join) *rendezvous.Refusal {
	relay, hasTerms := r.relayIndex(), r.taken() > 0
	switch {
	case !request.Trusted && (r.Quick != nil || strings.HasPrefix(request.Room, rendezvous.QuickPrefix)): // it may come first
		return rendezvous.Refuse(rendezvous.BadToken, "this relay may not serve strangers")
	case relay >= 0 && (!request.Standby || !r.Members[relay].Replaceable):
		return rendezvous.Refuse(rendezvous.Full, "the room has a relay already")
	case r.standbys(func(m Member) bool { return m.Online }) >= maxStandbys:
		return rendezvous.Refuse(rendezvous.Full, "the room has a relay and its limit of %d standbys", maxStandbys)
	case hasTerms && !r.Terms.Relayed:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's players did not ask for a relay")
	case hasTerms && request.OnlyGame != "" && request.OnlyGame != r.Terms.Game:
		return rendezvous.Refuse(rendezvous.BadToken, "the token is for the game %q", request.OnlyGame)
	}
	return nil
}
