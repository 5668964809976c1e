package exchange_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
)

// people is a venue that knows who is behind each peer.
type people map[tandem.PeerID]string

func (people) Playing(bool)                       {}
func (people) Err() error                         { return nil }
func (p people) Person(peer tandem.PeerID) string { return p[peer] }

func (p people) meet(c *rig.Config) { c.Venue = p }

func from(saved tandem.Snapshot) func(*rig.Config) { return func(c *rig.Config) { c.From = &saved } }

// save finishes a match, and returns the file that all its players have.
func save(t *testing.T, r *rig.Rig, players ...*rig.Peer) tandem.Snapshot {
	r.Reach(players[0].Confirmed()+60, players...)
	r.Finish(players...)
	var file bytes.Buffer
	require.NoError(t, replay.Save(&file, players[0].Snapshot()))
	saved, err := replay.Load(&file)
	require.NoError(t, err)
	for _, p := range players {
		require.Equal(t, saved, p.Snapshot())
	}
	return saved
}

func TestPlayersWhoResumeInAnotherOrderGetTheirOwnSeats(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1, 1, 2)
		saved := save(t, r, r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1)), r.Add(2, rig.Secret(2)))
		for range 2 { // a resumed match is saved in its turn
			r = start(5, 6, 7, 7)
			spectator := r.Add(9, rig.As(tandem.Watching), from(saved))
			c, a := r.Add(5, rig.Secret(2), from(saved)), r.Add(6, rig.Secret(0), from(saved))
			assert.Equal(t, []tandem.Player{3}, c.Players(), "from the moment that it is made")
			require.NoError(t, c.Submit(3, make([]byte, 5000)))
			r.Run(time.Second)
			b := r.Add(7, rig.Secret(1), from(saved))
			r.Reach(saved.Frame+120, a, b, c, spectator)
			for _, p := range []*rig.Peer{a, b, c, spectator} {
				assert.Equal(t, []tandem.PeerID{6, 7, 7, 5}, p.Seats())
				assert.Empty(t, p.Saw(tandem.Substituted))
			}
			next := save(t, r, a, b, c)
			assert.Zero(t, c.Ending().Unplayed)
			assert.Equal(t, saved.Owners, next.Owners)
			saved = next
		}
	})
}

func TestAStrangerToASavedMatchTakesWhatIsLeftAndIsTold(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1, 2, 3)
		saved := save(t, r, r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1)), r.Add(2, rig.Secret(2)), r.Add(3, rig.Secret(3)))
		r = start(0, 1, tandem.NoPeer, tandem.NoPeer)
		stranger, first := r.Add(0, rig.Secret(9), from(saved)), r.Add(1, rig.Secret(0), from(saved))
		r.Reach(saved.Frame+30, stranger, first)
		last := r.Add(4, rig.Secret(3), from(saved), rig.As(tandem.Joining))
		r.Until(20*time.Second, "joining", func() bool { return first.Seats()[3] == 4 })
		assert.Equal(t, []tandem.PeerID{1, 0, tandem.NoPeer, 4}, first.Seats())
		require.Len(t, stranger.Saw(tandem.Substituted), 1)
		assert.EqualValues(t, 1, stranger.Saw(tandem.Substituted)[0].Player)
		r.Finish(first, stranger, last)
	})
}

func TestASaveWithoutOwnersSeatsByArrival(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(80, 0), 0, 1)
	saved := save(t, r, r.AddAll()...)
	require.Nil(t, saved.Owners)
	r = rig.New(t, 1, rig.Trip(80, 0), 1, 0)
	p := r.AddAll(from(saved), rig.Secret(1))
	save(t, r, p...)
	assert.Equal(t, []tandem.PeerID{1, 0}, p[0].Seats())
}

func TestAResumedMatchIsRecordedByItsRelayAndOutlivesIt(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(80, 0), 0, 1)
	saved := save(t, r, r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1)))
	for death := time.Duration(0); death < 700*time.Millisecond; death += 20 * time.Millisecond {
		var recording bytes.Buffer
		r = rig.New(t, 1, rig.Trip(80, 0), 0, 1)
		first, _ := r.AddRelay()
		a, b := r.Add(0, rig.Secret(1), from(saved)), r.Add(1, rig.Secret(0), from(saved))
		r.Run(death)
		first.Kill()
		heir, _ := r.AddRelay(func(c *rig.Config) { c.Record = &recording })
		r.Reach(saved.Frame+120, a, b)
		r.Finish(a, b)
		r.End(heir)
		require.Equal(t, []tandem.PeerID{1, 0}, a.Seats(), death)
		report, err := replay.Verify(&recording, func(tandem.Match) (tandem.Game, error) { return new(rig.Game), nil })
		require.NoError(t, err, death)
		assert.Equal(t, a.Hash(), report.FinalHash)
	}
}

func TestAPersonOwnsItsSeatFromAnyDevice(t *testing.T) {
	for _, relayed := range []bool{false, true} {
		venue := people{0: "ada", 1: "bo", 2: "mal"}
		r := rig.New(t, 1, rig.Trip(80, 0), 0, 1)
		if relayed {
			r.AddRelay(venue.meet)
		}
		a, b := r.Add(0, venue.meet, rig.Secret(0)), r.Add(1, venue.meet, rig.Secret(1))
		r.Reach(30, a, b)
		b.Kill()
		thief := r.Add(2, venue.meet, rig.Secret(1), rig.As(tandem.Joining))
		r.Run(3 * time.Second)
		assert.ErrorIs(t, thief.Err, tandem.ErrRefused)
		b = r.Add(1, venue.meet, rig.Secret(7), rig.As(tandem.Joining))
		r.Until(2*time.Second, "rejoining", func() bool { return len(b.Players()) > 0 })
		saved := save(t, r, a, b)

		r, venue = rig.New(t, 1, rig.Trip(80, 0), 0, 1), people{0: "bo", 1: "ada"}
		p := r.AddAll(venue.meet, from(saved))
		save(t, r, p...)
		assert.Equal(t, []tandem.PeerID{1, 0}, p[0].Seats())
	}
}

func TestOneWhoComesAsAMatchFinishesIsToldSo(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(80, 0), 0, 1, tandem.NoPeer)
	p := r.AddAll()
	r.Reach(30, p...)
	require.NoError(t, p[0].Finish())
	r.Run(50 * time.Millisecond)
	late := r.Add(2, rig.As(tandem.Joining))
	r.Run(2 * time.Second)
	assert.ErrorIs(t, late.Err, tandem.ErrMatchOver)
}

func TestASecondSaveKeepsTheSeatsOfThoseWhoWereAbsent(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(80, 0), 0, 1, 2, 3)
	saved := save(t, r, r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1)), r.Add(2, rig.Secret(2)), r.Add(3, rig.Secret(3)))
	r = rig.New(t, 1, rig.Trip(80, 0), 0, 1, tandem.NoPeer, tandem.NoPeer)
	saved = save(t, r, r.Add(0, rig.Secret(0), from(saved)), r.Add(1, rig.Secret(1), from(saved)))

	r = rig.New(t, 1, rig.Trip(80, 0), 0, 1, 2, 3)
	p := []*rig.Peer{
		r.Add(0, rig.Secret(0), from(saved)), r.Add(1, rig.Secret(1), from(saved)),
		r.Add(2, rig.Secret(3), from(saved)), r.Add(3, rig.Secret(2), from(saved)),
	}
	r.Reach(saved.Frame+30, p...)
	assert.Equal(t, []tandem.Player{3}, p[2].Players(), "told: %v", p[2].Saw(tandem.Substituted))
}

func TestAStrangerWhoJoinsASavedMatchIsToldAndSparesOwnedSeats(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(80, 0), 0, 1, tandem.NoPeer)
	saved := save(t, r, r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1)))
	r = rig.New(t, 1, rig.Trip(80, 0), 0, tandem.NoPeer, tandem.NoPeer)
	first := r.Add(0, rig.Secret(0), from(saved))
	r.Reach(saved.Frame+30, first)
	stranger := r.Add(5, rig.Secret(9), from(saved), rig.As(tandem.Joining))
	r.Until(20*time.Second, "joining", func() bool { return slices.Contains(first.Seats(), 5) })
	r.Run(time.Second)
	assert.Equal(t, []tandem.Player{2}, stranger.Players())
	assert.Empty(t, stranger.Saw(tandem.Substituted))
	second := r.Add(6, rig.Secret(8), from(saved), rig.As(tandem.Joining))
	r.Until(20*time.Second, "joining", func() bool { return slices.Contains(first.Seats(), 6) })
	assert.Len(t, second.Saw(tandem.Substituted), 1)
}

// One player's copy of the save has the marks the other way round.
func TestAnEditedSaveDoesNotTakeAnothersSeat(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1)
		saved := save(t, r, r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1)))
		edited := saved
		edited.Owners = [][]byte{saved.Owners[1], saved.Owners[0]}
		r = start(0, 1)
		loser, leader := r.Add(0, rig.Secret(1), from(edited)), r.Add(1, rig.Secret(0), from(saved))
		r.Run(15 * time.Second)
		assert.Error(t, loser.Err)
		assert.ErrorContains(t, leader.Err, "owners differs")
	})
}

func TestAPlayerRestartsDuringTheHandshakeOfASavedMatch(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1, 2)
		saved := save(t, r, r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1)), r.Add(2, rig.Secret(2)))
		r = start(0, 1, 2)
		a, b := r.Add(0, rig.Secret(2), from(saved)), r.Add(1, rig.Secret(0), from(saved))
		r.Run(time.Second)
		b.Kill()
		b = r.Add(1, rig.Secret(0), from(saved))
		r.Run(time.Second)
		c := r.Add(2, rig.Secret(1), from(saved))
		r.Reach(saved.Frame+60, a, b, c)
		assert.Equal(t, []tandem.PeerID{1, 2, 0}, b.Seats())
		r.Finish(a, b, c)
	})
}

// A program of the first release sends the guest the three fields that a Snapshot then had.
func TestAReleasedProgramThatSendsItsSaveStillResumes(t *testing.T) {
	everyWay(t, func(t *testing.T, start func(...tandem.PeerID) *rig.Rig) {
		r := start(0, 1)
		saved := save(t, r, r.Add(0, rig.Secret(0)), r.Add(1, rig.Secret(1)))
		sent := tandem.Snapshot{Match: saved.Match, Frame: saved.Frame, State: saved.State}
		r = start(0, 1)
		guest, host := r.Add(0, rig.Secret(1), from(sent)), r.Add(1, rig.Secret(0), from(saved))
		assert.Equal(t, saved.Owners, save(t, r, host, guest).Owners)
	})
}

func TestAMatchInTurnsKeepsItsConductAndItsSeats(t *testing.T) {
	for _, relayed := range []bool{false, true} {
		start := func() *rig.Rig {
			r := rig.New(t, 1, rig.Trip(80, 0.05), 0, 1)
			if r.Mode = (rig.Turns{Alternating: true, TimeLimit: time.Second}).Mode; relayed {
				r.AddRelay()
			}
			return r
		}
		r, limits := start(), under(tandem.Conduct{MaxPause: 3 * time.Second, Finish: tandem.Majority})
		a, b := r.Add(0, rig.Secret(0), limits), r.Add(1, rig.Secret(1), limits)
		r.Run(3 * time.Second)
		require.NoError(t, b.Pause())
		r.Run(2 * time.Second)
		require.True(t, a.Paused())
		r.Run(3 * time.Second)
		assert.False(t, a.Paused())
		require.NoError(t, a.Finish())
		require.NoError(t, b.Finish())
		r.Run(5 * time.Second)
		require.ErrorIs(t, a.Err, tandem.ErrEnded)
		saved := a.Snapshot()
		r = start()
		a, b = r.Add(0, rig.Secret(9), from(saved)), r.Add(1, rig.Secret(0), from(saved))
		r.Run(5 * time.Second)
		assert.Equal(t, []tandem.PeerID{1, 0}, a.Seats())
		assert.Greater(t, a.Confirmed(), saved.Frame)
		r.Finish(a, b)
	}
}
