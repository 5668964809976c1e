package lifecycle

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
)

func TestOnlyAJoinerChangesItsRole(t *testing.T) {
	for from, to := range map[Role]Role{Player: Player, Joiner: Player, Spectator: Spectator, Relay: Relay} {
		s := New(from, time.Second)
		s.Seat()
		assert.Equal(t, to, s.Role())
	}
}

func TestWhoMayPlay(t *testing.T) {
	for _, c := range []struct {
		name string
		role Role
		then func(*State)
		want error
	}{
		{"a player", Player, (*State).Run, nil},
		{"a joiner", Joiner, (*State).Run, ErrNoSeat},
		{"a seated joiner", Joiner, (*State).Seat, nil},
		{"one who leaves", Player, func(s *State) { s.Leave(0) }, tandem.ErrEnded},
		{"after the finish", Player, func(s *State) { s.Finish(0, 10) }, tandem.ErrEnded},
		{"after two errors", Player, func(s *State) { s.Fail(tandem.ErrDropped); s.Depart() }, tandem.ErrDropped},
	} {
		s := New(c.role, time.Second)
		c.then(s)
		assert.Equal(t, c.want, s.MayPlay(), c.name)
	}
}

func TestTheLimitOnlyFalls(t *testing.T) {
	s := New(Player, time.Second)
	s.StopAt(10)
	s.Finish(0, 12)
	assert.EqualValues(t, 10, s.Limit())
}

func TestEachStepOfLeavingHasItsOwnDeadline(t *testing.T) {
	s := New(Player, time.Second)
	for _, c := range []struct {
		step          func(time.Duration)
		now, deadline time.Duration
	}{
		{s.Leave, 0, 3 * time.Second},
		{s.Leave, time.Second, 3 * time.Second},
		{s.ReachLimit, 2 * time.Second, 4 * time.Second},
		{s.BeginParting, 3 * time.Second, 3250 * time.Millisecond},
	} {
		c.step(c.now)
		assert.False(t, s.Overdue(c.deadline-1))
		assert.True(t, s.Overdue(c.deadline))
	}
	s.GiveUpCommands(2)
	s.Depart()
	assert.ErrorIs(t, s.Err(), tandem.ErrEnded)
	assert.ErrorContains(t, s.Err(), "2 commands")
}
