//go:build !js

package pool

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

func roster(seats, teams int) *poolwire.Roster {
	r := &poolwire.Roster{Ranked: true, Seats: seats, Teams: teams, RejoinMillis: 30_000}
	for seat := range tandem.Player(seats) {
		r.Players = append(r.Players, ladder.Entrant{Seat: seat})
	}
	return r
}

func TestAttendance(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	a := newAttendance(roster(4, 2), at(0))
	a.exit(0, 5*time.Second, at(10))
	a.exit(1, 0, at(10))
	a.enter(1, at(30))
	assert.False(t, a.deserted(at(100)), "its teammate is back")
	a.exit(1, 0, at(100))
	assert.False(t, a.deserted(at(109)))
	assert.True(t, a.deserted(at(110)))
	assert.Equal(t, []poolwire.Departure{{Seat: 0, Millis: 5000, TimedOut: true}, {Seat: 1, Millis: 100_000}}, a.report(at(110)).Left)

	a = newAttendance(roster(2, 0), at(0))
	a.exit(0, 0, at(1))
	a.enter(0, at(30))
	a.exit(0, 0, at(40))
	assert.True(t, a.barred(0, at(41)) && !a.deserted(at(42)) && a.deserted(at(43)))

	a = newAttendance(roster(2, 0), at(0))
	a.exit(0, 5*time.Second, at(10))
	a.exit(1, 5*time.Second, at(10))
	assert.False(t, a.deserted(at(39)), "the server's link may come back")
	a.enter(1, at(20))
	a.exit(1, 5*time.Second, at(30))
	assert.True(t, a.deserted(at(30)))
}

// A relay is frozen for about as long as it takes to drop a player, so that it drops none, one or both.
func TestAPlayerWhoIsLostInARelaysOwnOutageIsNotBlamed(t *testing.T) {
	faults := 0
	for seed := range uint64(30) {
		r := rig.New(t, seed, rig.Trip(60, 0.05), 0, 1)
		hub, relay := r.AddRelay()
		f := &forwarding{relay: relay, seats: r.Match.Seats, attendance: newAttendance(roster(2, 0), time.Unix(0, 0)), victims: map[tandem.Player]tandem.Frame{}}
		var received int64
		hub.After = func() {
			if f.now = r.Net.Now(); f.heard.IsZero() {
				f.heard = f.now
			}
			f.noteDeafness()
			if latest := relay.Stats().PacketsReceived; latest > received {
				f.heard, received = f.now, latest
			}
			f.noteMoves()
		}
		peers := r.AddAll()
		r.Reach(60, peers...)
		if seed == 0 {
			peers[0].Kill()
		} else {
			r.Busy(hub, 4700*time.Millisecond+time.Duration(seed)*15*time.Millisecond)
		}
		r.Run(20 * time.Second)
		require.Equal(t, seed > 0 && f.attendance.present() < 2, f.fault("") != nil, "seed %d", seed)
		faults += len(f.victims)
	}
	assert.Positive(t, faults)
}
