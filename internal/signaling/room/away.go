package room

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Grace is how long a member that has lost its connection is waited for. It outlasts
// the 10 s for which a client tries to come back.
const Grace = 15 * time.Second

// maxAway bounds the members that are waited for. Past it, those lost first are not.
const maxAway = tandem.MaxPlayers + maxSpectators + 1 + maxStandbys

func (m Member) away() bool { return !m.AwayUntil.IsZero() }

func (m Member) present() bool { return m.Online || m.away() }

// expected reports whether m is a player that keeps its room open and that a rematch waits for.
func (m Member) expected() bool { return m.present() && m.Role == rendezvous.Player }

// Lose marks a member whose connection ended without notice as away. It keeps the room
// open, and its links, but no match starts with it.
func (r Room) Lose(id MemberID, now time.Time) Room {
	i := r.index(id)
	if i < 0 || !r.Members[i].Online {
		return r
	}
	r.Members = slices.Clone(r.Members)
	r.Members[i].Online, r.Members[i].AwayUntil = false, now.Add(Grace)
	r.Members[i].Vanished = r.Started() && r.Members[i].inMatch() && r.Members[i].Knows > 0
	if away := r.absentees(); len(away) > maxAway {
		r = r.without(away[0].ID)
	}
	return r
}

// Expire gives up on the members whose grace has ended. The seed is used if a rematch
// was waiting only for them.
func (r Room) Expire(now time.Time, seed uint64) Room {
	if !now.Before(r.MissedUntil) {
		r.Missed, r.MissedUntil = nil, time.Time{}
	}
	for _, m := range r.absentees() {
		if !now.Before(m.AwayUntil) && r.index(m.ID) >= 0 { // a standby may just have replaced it
			r = r.giveUp(m).startIfDue(seed)
		}
	}
	return r
}

// giveUp lets a started room remember m, so that after a long outage it can still resume.
func (r Room) giveUp(m Member) Room {
	if !r.Started() || m.standby() {
		return r.without(m.ID)
	}
	r.Members = slices.Clone(r.Members)
	r.Members[r.index(m.ID)].AwayUntil = time.Time{}
	return r
}

// withPlaceForSpectator lets the one that has been lost longest give way, or it could resume past the limit.
func (r Room) withPlaceForSpectator() Room {
	lost := slices.DeleteFunc(slices.Clone(r.Members), func(m Member) bool { return m.Online || m.Role != rendezvous.Spectator })
	if len(lost) == 0 || r.count(rendezvous.Spectator) < maxSpectators {
		return r
	}
	return r.without(slices.MinFunc(lost, func(a, b Member) int { return a.AwayUntil.Compare(b.AwayUntil) }).ID)
}

// NextExpiry returns when [Room.Expire] next has something to do, if ever.
func (r Room) NextExpiry() (time.Time, bool) {
	if away := r.absentees(); len(away) > 0 {
		return away[0].AwayUntil, true
	}
	return r.MissedUntil, !r.MissedUntil.IsZero()
}

// absentees lists the members that are away, in the order in which they were lost.
func (r Room) absentees() []Member {
	away := slices.DeleteFunc(slices.Clone(r.Members), func(m Member) bool { return !m.away() })
	slices.SortStableFunc(away, func(a, b Member) int { return a.AwayUntil.Compare(b.AwayUntil) })
	return away
}

// deserted reports whether a match has started and none of its players is online. A lobby, which
// anyone may enter while they are away, waits for them too.
func (r Room) deserted() bool {
	return r.Started() && !slices.ContainsFunc(r.Members, func(m Member) bool { return m.playing() || m.expected() && r.Lobby != nil })
}

// WouldEvict reports whether [Room.Join] would begin the room anew for this request,
// although players who are away may yet resume it.
func (r Room) WouldEvict(request rendezvous.Join) bool {
	if request.Resume || r.HasKey(request) {
		return false
	}
	if i := r.byPlayer(request); i >= 0 {
		r = r.without(r.Members[i].ID)
	}
	return slices.ContainsFunc(r.Members, Member.expected) && (r.deserted() || r.termsWouldChange(request))
}
