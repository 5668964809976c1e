package room

import (
	"slices"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// missedFor is how long a closed room can still tell a player who crashed that its match is over.
// Without that it would wait in a new room, for others who have gone home.
const missedFor = 10 * time.Minute

// missed lists the players that were lost in a match which another has since left, and nobody plays.
func (r Room) missed() []Member {
	left := func(m Member) bool { return m.Role == rendezvous.Player && !m.present() && !m.Vanished }
	if !r.deserted() || !slices.ContainsFunc(r.Members, left) {
		return r.Missed
	}
	var missed []Member
	for _, m := range r.Members {
		if m.Vanished {
			missed = append(missed, Member{TicketHash: m.TicketHash, Profile: rendezvous.Profile{ID: m.Profile.ID}})
		}
	}
	return missed
}

// Remains returns what a store is to keep of r, and whether that is anything.
func (r Room) Remains(now time.Time) (Room, bool) {
	if r.Exists() {
		return r, true
	}
	missed := r.missed()
	switch {
	case len(missed) == 0:
		return Room{}, false
	case r.MissedUntil.IsZero():
		r.MissedUntil = now.Add(missedFor)
	}
	return Room{Missed: missed, MissedUntil: r.MissedUntil}, true
}

// misses reports whether a request is the return of such a player.
func (r Room) misses(request rendezvous.Join) bool {
	if i := r.byPlayer(request); i >= 0 { // its socket may have yet to time out
		r = r.Lose(r.Members[i].ID, time.Time{})
	}
	return request.Place == nil && Room{Members: r.missed()}.byPlayer(request) >= 0
}

// Told forgets a player that has been refused as [rendezvous.Over], so that it can begin anew.
func (r Room) Told(request rendezvous.Join) Room {
	if i := r.byPlayer(request); i >= 0 && r.misses(request) {
		r = r.without(r.Members[i].ID)
		r.Members[i].Vanished = false
	} else if i := (Room{Members: r.Missed}).byPlayer(request); i >= 0 {
		r.Missed = slices.Delete(slices.Clone(r.Missed), i, i+1)
	}
	return r
}
