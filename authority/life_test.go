package authority_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/replay"
)

const second = 60 // ticks of a table

func withPhases(phases authority.Phases) func(*serverConfig, *world) {
	return func(cfg *serverConfig, _ *world) { cfg.Phases = &phases }
}

// story lists the events that move a match on.
func story(log *shootout.Log) string {
	var kinds []string
	for _, e := range log.Events {
		if slices.Contains([]tandem.EventKind{tandem.LoadingBegan, tandem.PlayBegan, tandem.Paused, tandem.Resumed, tandem.Finished, tandem.ShutDown}, e.Kind) {
			kinds = append(kinds, e.Kind.String())
		}
	}
	return strings.Join(kinds, ", ")
}

func TestASlowLoaderIsNeitherDroppedNorMissed(t *testing.T) {
	for _, way := range []string{"polled", "between Updates", "in newGame"} {
		t.Run(way, func(t *testing.T) {
			table := newTable(t, 2, 0, withPhases(authority.Phases{}))
			quick := table.Join(1, nil)
			quick.Controls.Move = 1
			table.Run(2 * second)
			require.Equal(t, authority.Waiting, quick.Phase())

			loaded := false
			load := func() {
				table.Run(30 * second)
				assert.Equal(t, authority.Loading, quick.Phase())
				assert.Equal(t, []authority.Seat{{Peer: 1}, {Peer: 2, Loading: true}}, quick.Seats())
				assert.Zero(t, table.Frame())
				loaded = true
			}
			slow, err := authority.NewClient(func(m tandem.Match) (tandem.Game, error) {
				if way == "in newGame" {
					load()
				}
				return shootout.New(m)
			}, clientConfig{
				Match: tandem.Match{Game: "shootout", Version: "1"}, Transport: table.Net.Endpoint(2), Loaded: func() bool { return loaded },
				Input: func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, 1) },
			})
			require.NoError(t, err)
			for tick := 0; table.Frame() < 100; tick++ {
				require.Less(t, tick, 40*second)
				table.Run(1)
				require.NoError(t, slow.Update(table.Net.Now()))
				if loaded = loaded || way == "polled" && tick == 30*second; way == "between Updates" && slow.Players() != nil && !loaded {
					load()
				}
			}
			for _, p := range table.World.Players {
				assert.EqualValues(t, table.Frame(), p.X, "each played from frame 0")
			}
			assert.Zero(t, table.Count(tandem.Interrupted))
			assert.Equal(t, "loading began, play began", story(&quick.Log))
			table.Verify()
		})
	}
}

func TestWaitingAndLoadingHaveLimits(t *testing.T) {
	phases := withPhases(authority.Phases{Wait: 10 * time.Second, MinPlayers: 2, Load: 20 * time.Second})
	table := newTable(t, 4, 0, phases)
	alone := table.Join(1, nil)
	table.Run(4 * second)
	left, limited := alone.TimeLeft()
	assert.True(t, limited)
	assert.InDelta(t, 6, left.Seconds(), 0.3)
	table.Run(7 * second)
	assert.ErrorIs(t, table.Err, tandem.ErrTimeout)
	assert.ErrorContains(t, table.Err, "only 1 of the 2 seats")
	assert.Equal(t, "shut down", story(&alone.Log))

	table = newTable(t, 4, 0, phases)
	table.Join(1, nil)
	table.Join(2, nil)
	stuck := table.Join(3, func(cfg *clientConfig, _ *guest) { cfg.Loaded = func() bool { return false } })
	table.Run(29 * second)
	require.Equal(t, authority.Loading, table.Phase())
	table.Run(3 * second)
	assert.ErrorIs(t, stuck.Err, tandem.ErrDropped)
	assert.Zero(t, stuck.Count(tandem.Started))
	assert.Positive(t, table.Frame())
}

func TestAPauseStopsEveryoneOnOneStateAndLosesNoInput(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) {
		cfg.Phases, cfg.Admins = &authority.Phases{}, func(peer tandem.PeerID) bool { return peer == 1 }
	})
	admin, other := table.Join(1, nil), table.Join(2, nil)
	admin.Controls.Move, other.Controls.Move = 1, 1
	table.Run(3 * second)
	for _, forbidden := range []error{other.Pause(), other.Resume(), other.Kick(0), other.Configure(nil)} {
		assert.ErrorIs(t, forbidden, tandem.ErrNotAllowed)
	}
	require.NoError(t, admin.Pause())
	table.Run(second)
	stopped := table.Frame()
	require.NoError(t, other.Submit(other.Players()[0], nil))
	table.Run(20 * second)
	for _, g := range table.Guests {
		assert.Equal(t, authority.Paused, g.Phase())
		assert.Contains(t, g.Log.Events, tandem.Event{Kind: tandem.Paused, Frame: stopped, Peer: 1, Player: admin.Players()[0]})
		assert.Equal(t, []any{stopped, float64(stopped), table.Game.AppendState(nil)}, []any{g.Frame(), g.Viewed(), g.Game.AppendState(nil)})
	}
	require.NoError(t, table.Resume())
	for range 2 * second {
		table.Run(1)
		require.LessOrEqual(t, other.Viewed(), float64(max(other.Confirmed(), stopped)+3))
	}
	assert.Greater(t, table.Frame(), stopped+90)
	assert.EqualValues(t, table.Frame(), table.World.Players[0].X)
	assert.EqualValues(t, 1, table.World.Players[other.Players()[0]].Commands)
	assert.Equal(t, "loading began, play began, paused, resumed", story(&other.Log))
	table.Verify()
}

func TestAnAdminKicksAndSendsSettings(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, w *world) {
		cfg.Admins, cfg.MaxSpectators = func(peer tandem.PeerID) bool { return peer == 2 }, 1
		cfg.Configure = func(settings []byte) error {
			if len(settings) != 1 {
				return errors.New("one byte,\nplease")
			}
			w.Players[1].X = int32(settings[0])
			return nil
		}
	})
	player, admin := table.Join(1, nil), table.Join(2, watching)
	table.Run(2 * second)
	require.NoError(t, errors.Join(admin.Configure([]byte{42}), admin.Configure(nil), admin.Kick(1)))
	table.Run(second)
	assert.EqualValues(t, 42, player.World.Players[1].X)
	require.NoError(t, admin.Kick(0))
	table.Run(second)
	assert.ErrorIs(t, player.Err, tandem.ErrDropped)
	var refusals []string
	for _, e := range admin.Log.Events {
		if e.Kind == tandem.RequestRefused {
			refusals = append(refusals, e.Err.Error())
		}
	}
	assert.Equal(t, []string{`the server says "one byte,\nplease"`, `the server says "player 1 has no client"`}, refusals)
	table.Verify()
	report, err := replay.Verify(bytes.NewReader(table.Replay.Bytes()), shootout.New)
	require.NoError(t, err)
	assert.Equal(t, 1, report.Loads, "the replay owns up to the change")
}

func TestTheNextMatchIsPlayedOnTheSameConnections(t *testing.T) {
	table := newTable(t, 2, 50, func(cfg *serverConfig, _ *world) {
		cfg.Phases, cfg.MaxSpectators, cfg.SpectatorDelay = &authority.Phases{Results: 3 * time.Second}, 1, 5*time.Second
	})
	players := []*guest{table.Join(1, nil), table.Join(2, nil)}
	watcher := table.Join(3, watching)
	var results [][]int
	play := func(ticks int) {
		for range ticks {
			table.Run(1)
			for _, g := range table.Guests {
				if g.Err == nil && slices.ContainsFunc(g.Client.Events(), func(e tandem.Event) bool { return e.Kind == tandem.Finished }) {
					results = append(results, g.Ranks())
					assert.Equal(t, g.World.Ranks(), g.Ranks(), "it holds the last state")
				}
			}
		}
	}
	for match := range 3 {
		play(30)
		players[0].Controls.Move, players[1].Controls.Move = int8(match), 1
		play(3 * second)
		assert.ErrorIs(t, table.Next(table.Game, shootout.Match(2, 0), nil), tandem.ErrNotAllowed)
		require.NoError(t, table.Finish())
		play(1 + match%2*second) // once without any time for the results
		require.Equal(t, authority.Over, table.Phase())
		report, err := replay.Verify(bytes.NewReader(table.Replay.Bytes()), shootout.New)
		require.NoError(t, err)
		require.Equal(t, table.Frame(), report.Frames)
		if match < 2 {
			assert.ErrorContains(t, table.Next(table.Game, shootout.Match(3, 0), nil), "the seats")
			table.Again()
		}
	}
	require.NoError(t, table.Send(0, []byte("well played")))
	play(9 * second)
	assert.Len(t, results, 9)
	assert.ErrorIs(t, table.Err, tandem.ErrEnded)
	for _, g := range table.Guests {
		assert.ErrorIs(t, g.Err, tandem.ErrEnded)
		assert.Equal(t, []int{3, 3, 3, 0}, []int{g.Games, g.Count(tandem.Started), g.Count(tandem.Finished), g.Count(tandem.ShutDown)})
		assert.Equal(t, table.Ranks(), g.Ranks())
	}
	assert.Equal(t, table.Game.AppendState(nil), watcher.Game.AppendState(nil))
	assert.Equal(t, 0, table.Ranks()[players[0].Players()[0]])
}

func reconnecting(secret string) func(*clientConfig, *guest) {
	return func(cfg *clientConfig, _ *guest) {
		cfg.Secret, cfg.Reconnect = []byte(secret+" has sixteen bytes"), time.Minute
	}
}

func TestClientsComeBackToARestartedServer(t *testing.T) {
	for _, phases := range []*authority.Phases{nil, {}} {
		for _, away := range []int{1, 20 * second} {
			for _, suspended := range []bool{false, true} {
				table := newTable(t, 2, 20, func(cfg *serverConfig, _ *world) { cfg.Phases = phases })
				first := table.Join(1, reconnecting("first"))
				table.Run(second)
				other := table.Join(2, reconnecting("second"))
				first.Controls.Move, other.Controls.Move = 1, -1
				table.Run(3 * second)
				saved := table.Snapshot()
				if table.Run(second); suspended {
					table.Suspend()
					table.Run(second)
					require.ErrorIs(t, table.Err, tandem.ErrEnded)
					saved = table.Snapshot()
				}
				table.Frozen, first.Frozen = true, true // so that they arrive in the other order
				table.Run(away)
				table.Restart(saved)
				before := table.World.Players[0].X
				stranger := table.Join(3, nil)
				table.Run(2 * second)
				assert.ErrorIs(t, stranger.Err, authority.ErrFull)
				assert.Equal(t, phases != nil, table.Frame() == saved.Frame, "with phases it waits for both")
				first.Frozen = false
				table.Run(4 * second)
				for p, g := range []*guest{first, other} {
					require.NoError(t, g.Err)
					assert.Equal(t, []tandem.Player{tandem.Player(p)}, g.Players())
					assert.Equal(t, []int{1, 2, 1}, []int{g.Games, g.Count(tandem.Started), g.Count(tandem.Restored)})
					assert.InDelta(t, table.World.Players[p].X, g.World.Players[p].X, 15)
				}
				assert.Greater(t, table.World.Players[0].X, before+100)
				assert.Equal(t, 2, table.Count(tandem.Reclaimed))
				table.Verify()
			}
		}
	}
}

func TestAClientComesBackAfterBeingDroppedForSilenceOnly(t *testing.T) {
	table := newTable(t, 1, 0, nil)
	g := table.Join(1, reconnecting("only"))
	table.Run(second)
	table.Net.Partition(1)
	require.NoError(t, g.Submit(0, nil))
	table.Run(10 * second)
	table.Net.Heal()
	table.Run(2 * second)
	require.NoError(t, g.Err)
	assert.Equal(t, []int{1, 1}, []int{table.Count(tandem.Reclaimed), g.Count(tandem.CommandRefused)})
	require.NoError(t, table.Kick(0))
	table.Run(second)
	assert.ErrorIs(t, g.Err, tandem.ErrDropped)

	g = table.Join(2, reconnecting("next"))
	table.Run(second)
	table.Suspend()
	table.Run(62 * second)
	assert.ErrorContains(t, g.Err, "did not come back within 1m0s")
}

func TestASaveThatDoesNotFitIsNamed(t *testing.T) {
	table := newTable(t, 2, 0, nil)
	table.Join(1, withSecret)
	table.Run(second)
	for want, damage := range map[string]func(*tandem.Snapshot){
		"its seed":      func(s *tandem.Snapshot) { s.Match.Seed++ },
		"cannot load":   func(s *tandem.Snapshot) { s.State = s.State[1:] },
		"too soon":      func(s *tandem.Snapshot) { s.Server = s.Server[:9] },
		"has version 2": func(s *tandem.Snapshot) { s.Server[0] = 2 },
		"1 owners":      func(s *tandem.Snapshot) { s.Owners = s.Owners[:1] },
		"frame -1":      func(s *tandem.Snapshot) { s.Frame = -1 },
	} {
		saved := table.Snapshot()
		damage(&saved)
		_, err := authority.NewServer(table.Game, serverConfig{Match: shootout.Match(2, 0), From: &saved})
		assert.ErrorContains(t, err, want)
	}
}

func TestAServersFreezeDoesNotCountAgainstALoader(t *testing.T) {
	table := newTable(t, 1, 0, withPhases(authority.Phases{Load: 5 * time.Second}))
	g := table.Join(1, func(cfg *clientConfig, _ *guest) { cfg.Loaded = func() bool { return false } })
	table.Run(second)
	table.Net.Advance(time.Minute)
	table.Run(second)
	assert.Equal(t, authority.Loading, g.Phase(), "%v", g.Err)
}

func TestAnAdminResumesBehindAnyNumberOfCommands(t *testing.T) {
	table := newTable(t, 1, 0, func(cfg *serverConfig, _ *world) { cfg.Admins = func(tandem.PeerID) bool { return true } })
	g := table.Join(1, nil)
	table.Run(second)
	require.NoError(t, g.Pause())
	const commands = 5000
	for i := range commands {
		require.NoError(t, g.Submit(0, nil))
		table.Run(max(1-i%10, 0))
	}
	require.NoError(t, g.Resume())
	table.Run(30 * second)
	assert.Equal(t, authority.Playing, table.Phase())
	assert.Equal(t, commands, int(table.World.Players[0].Commands)+g.Count(tandem.CommandRefused))
}

func TestTheNextMatchDoesNotWaitForAClientThatDiedDuringTheResults(t *testing.T) {
	table := newTable(t, 2, 0, withPhases(authority.Phases{Wait: time.Second, Results: time.Minute}))
	table.Join(1, nil)
	dead := table.Join(2, nil)
	table.Run(2 * second)
	require.NoError(t, table.Finish())
	dead.Frozen = true
	table.Run(2 * second)
	table.Again()
	table.Run(4 * second)
	assert.Equal(t, authority.Playing, table.Phase())
}
