package greet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

func TestWhichTermsMatterToWhom(t *testing.T) {
	ours := wire.Terms{Game: "a", Mode: "rollback", Relay: tandem.NoPeer}
	for _, c := range []struct {
		field            string
		change           func(*wire.Hello)
		joiner, watching bool // it matters to every player
	}{
		{"protocol", func(h *wire.Hello) { h.Protocol++ }, true, true},
		{"game", func(h *wire.Hello) { h.Terms.Game, h.Terms.Seed = "b", 1 }, true, true},
		{"setup", func(h *wire.Hello) { h.Terms.SetupHash++ }, true, true},
		{"mode", func(h *wire.Hello) { h.Terms.Mode = wire.TurnMode(0) }, true, true},
		{"mode", func(h *wire.Hello) { h.Terms.Mode = "lockstep" }, true, false},
		{"relay", func(h *wire.Hello) { h.Terms.Relay = 9 }, true, false},
		{"starting frame", func(h *wire.Hello) { h.Terms.Start++ }, false, false},
		{"starting state", func(h *wire.Hello) { h.Terms.StartHash++ }, false, false},
	} {
		h := &wire.Hello{Protocol: wire.Protocol, Terms: ours}
		require.Nil(t, greet.Compare(&ours, 1, h, tandem.Playing))
		c.change(h)
		assert.Equal(t, c.field, greet.Compare(&ours, 1, h, tandem.Playing).Field)
		assert.Equal(t, c.joiner, greet.Compare(&ours, 1, h, tandem.Joining) != nil, c.field)
		assert.Equal(t, c.watching, greet.Compare(&ours, 1, h, tandem.Watching) != nil, c.field)
	}
}

// answer is a right answer to our hello, from a run of another peer.
func answer(s *parts.Set, run uint64) *wire.Hello {
	return &wire.Hello{Protocol: wire.Protocol, Run: run, Echo: s.Greeter.Run(), Terms: *s.Greeter.Terms()}
}

func TestOnlyAHelloThatEchoesOurRunIsBelieved(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*wire.Hello)
		want   string // the error in the end; none if the link is greeted
	}{
		{"a right one", func(*wire.Hello) {}, ""},
		{"an old one", func(h *wire.Hello) { h.Echo++ }, "no answer from peer 1"},
		{"other terms", func(h *wire.Hello) { h.Terms.Seed++ }, "seed"},
		{"other terms in an old one", func(h *wire.Hello) { h.Terms.Seed++; h.Echo++ }, "no answer from peer 1"},
		{"a refusal", func(h *wire.Hello) { h.Refusal = wire.RefusedRunning }, wire.RefusedRunning.String()},
		{"an old refusal", func(h *wire.Hello) { h.Refusal = wire.RefusedRunning; h.Echo++ }, "no answer from peer 1"},
	} {
		s := parts.New(parts.Setup{Seats: rig.Seats(2)})
		h := answer(s, 5)
		c.change(h)
		s.Greeter.OnHello(s.Peers.At(1), h, peers.Arrival{})
		s.Greeter.Repeat()
		require.NoError(t, s.Life.Err(), c.name)
		assert.Equal(t, c.want == "", s.Greeter.AllGreeted(), c.name)
		s.Pass(s.Options.ConnectTimeout)
		s.Greeter.Repeat()
		if c.want == "" {
			assert.NoError(t, s.Life.Err(), c.name)
		} else {
			assert.ErrorContains(t, s.Life.Err(), c.want, c.name)
		}
	}
}

func TestAPlayerMayRestartUntilWeHoldItsInputs(t *testing.T) {
	for held, run := range map[int]uint64{0: 6, 1: 5} {
		s := parts.New(parts.Setup{Seats: rig.Seats(3)})
		s.Greeter.OnHello(s.Peers.At(1), answer(s, 5), peers.Arrival{})
		s.Write(held, 1)
		s.Greeter.OnHello(s.Peers.At(1), answer(s, 6), peers.Arrival{})
		assert.Equal(t, []uint64{run, run}, []uint64{s.Peers.At(1).Run(), s.Logs.Roster().Seats[1].Run})
	}
}

func TestARelayAdoptsOnlyWhatItCannotKnowAndOnlyOnce(t *testing.T) {
	s := parts.New(parts.Setup{Role: lifecycle.Relay, Seats: rig.Seats(2)})
	for _, c := range []struct {
		name    string
		change  func(*wire.Hello)
		adopted bool
	}{
		{"an old hello", func(h *wire.Hello) { h.Echo++ }, false},
		{"another seed", func(h *wire.Hello) { h.Terms.Seed++ }, false},
		{"a mode and a start", func(h *wire.Hello) { h.Terms.Mode, h.Terms.Start = wire.TurnMode(9), 7 }, true},
		{"a second player's", func(h *wire.Hello) { h.Terms.Start = 8 }, false},
	} {
		h := answer(s, 5)
		c.change(h)
		assert.Equal(t, c.adopted, s.Greeter.AdoptTerms(h), c.name)
	}
	assert.True(t, s.Greeter.Terms().TakesTurns())
	assert.EqualValues(t, 7, s.Greeter.Terms().Start)
}
