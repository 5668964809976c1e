package standin

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/netsim"
)

func TestEveryoneRunsEachInputOnTheFrameThatGGPOWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var seats []tandem.PeerID
		for p := range rapid.IntRange(1, 4).Draw(t, "players") {
			if shares := rapid.IntRange(-6, p-1).Draw(t, "shares with"); shares >= 0 {
				seats = append(seats, seats[shares])
			} else {
				seats = append(seats, tandem.PeerID(p))
			}
		}
		link := netsim.Link{Delay: time.Duration(rapid.IntRange(0, 120).Draw(t, "delay")) * time.Millisecond, Loss: rapid.Float64Range(0, 0.15).Draw(t, "loss")}
		table := newTable(t, rapid.Uint64().Draw(t, "seed"), link, seats...)
		games, delays := table.players(), make([]int, len(seats))
		for _, g := range games {
			for _, player := range g.locals {
				delays[player-1] = rapid.SampledFrom([]int{0, 0, 1, 2, 9, 60}).Draw(t, "frame delay")
				require.Equal(t, OK, g.SetFrameDelay(player, delays[player-1]))
			}
		}
		games = append(games, table.spectator(rapid.SampledFrom(games).Draw(t, "host")))
		const frames = 80
		for _, g := range games {
			g.period, g.end = time.Second/time.Duration(rapid.SampledFrom([]int{30, 60, 60, 144, 1000}).Draw(t, "rate")), frames
		}
		for start := table.Now(); slices.ContainsFunc(games, func(g *game) bool { return g.frame < frames }); table.run(100 * time.Millisecond) {
			require.Less(t, table.Now().Sub(start), 20*time.Second)
		}
		table.run(time.Second)

		want := make([]played, frames)
		for f := range want {
			for p, delay := range delays {
				if f >= delay {
					want[f].pads[p] = pad(Handle(p+1), f-delay)
				}
			}
		}
		for _, g := range games {
			require.Equal(t, want, g.history)
			require.Empty(t, g.warnings)
			require.Len(t, g.told(Running), 1)
			require.Empty(t, g.told(Disconnected))
		}
		for _, g := range games {
			g.quit()
		}
	})
}

func TestADelayThatChangesRepeatsOrDropsInputs(t *testing.T) {
	table := newTable(t, 1, netsim.Link{}, 0)
	g := table.player(0, Settings{})
	g.Idle()
	var got []uint16
	for f, delay := range []int{1, 1, 3, 3, 3, 0, 0, 0, 0, 0} {
		g.SetFrameDelay(1, delay)
		require.Equal(t, OK, g.AddLocalInput(1, []byte{byte(10 + f)}))
		g.Advance()
		got = append(got, g.history[f].pads[0])
	}
	assert.Equal(t, []uint16{0, 10, 11, 11, 11, 12, 13, 14, 18, 19}, got)
}

func TestAHostWaitsForItsSpectatorAndForEver(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1)
	games := table.players()
	spectator := table.spectator(games[0])
	spectator.frozen = true
	table.run(45 * time.Second)
	assert.Empty(t, games[0].told(Running))
	assert.Equal(t, NotSynchronized, games[0].AddLocalInput(1, []byte{0, 0}))
	assert.Equal(t, window, games[1].frame)
	assert.Equal(t, PredictionThreshold, games[1].AddLocalInput(2, []byte{0, 0}))

	spectator.frozen = false
	table.run(3 * time.Second)
	agree(t, 100, games[0], games[1], spectator)
	assert.Equal(t, []int{2, firstSpectator}, games[0].told(Synchronized))
	_, code := games[0].AddPlayer(Player{Type: Spectator})
	assert.Equal(t, InvalidRequest, code)
}

func TestACrashIsAgreedOn(t *testing.T) {
	for seed := range uint64(10) {
		table := newTable(t, seed, badLink, 0, 1, 2)
		games := table.players()
		games[2].pad = func(Handle, int) uint16 { return 0 } // so that only the flag shows a wrong guess
		spectator := table.spectator(games[0])
		table.run(2 * time.Second)
		for _, g := range games { // in mid-match
			g.SetDisconnectTimeout(2 * time.Second)
			g.SetDisconnectNotifyStart(500 * time.Millisecond)
		}
		games[2].frozen = true
		if seed%2 == 0 { // it hears of the drop all the same
			games[1].end = games[1].frame
		}
		table.run(1500 * time.Millisecond)
		assert.Contains(t, games[1].events, Event{Interrupted, [3]int{3, 1500}})
		assert.Empty(t, games[1].told(Disconnected))
		table.run(time.Second)
		assert.Equal(t, []int{3}, games[1].told(Disconnected))
		games[1].end = 1 << 30
		table.run(2 * time.Second)
		agree(t, 180, games[0], games[1], spectator)
		for _, g := range games[:2] {
			assert.Equal(t, []int{3}, g.told(Disconnected))
			assert.Equal(t, PlayerDisconnected, g.Disconnect(3))
			assert.Equal(t, 0b100, g.history[180].absent)
			assert.Zero(t, g.history[180].pads[2])
		}

		// The one that wakes up plays on alone, as in GGPO.
		games[2].frozen, games[2].pad = false, pad
		table.run(8 * time.Second)
		assert.ElementsMatch(t, []int{1, 2}, games[2].told(Disconnected))
		assert.Equal(t, played{[4]uint16{2: pad(3, games[2].frame-1)}, 0b011}, games[2].history[games[2].frame-1])
	}
}

func TestATimeoutOfZeroIsNever(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1)
	games := table.players()
	games[0].SetDisconnectTimeout(0)
	games[1].SetDisconnectTimeout(0)
	table.run(time.Second)
	games[1].frozen = true
	table.run(time.Minute)
	games[1].frozen = false
	table.run(2 * time.Second)
	agree(t, 120, games...)
	assert.Empty(t, append(games[0].told(Interrupted), games[0].told(Disconnected)...))
}

func TestAnOutageIsToldOfAndOutlasted(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1)
	games := table.players()
	spectator := table.spectator(games[0])
	table.run(time.Second)
	table.Partition(1)
	table.run(2 * time.Second)
	table.Heal()
	table.Partition(firstSpectator)
	table.run(7 * time.Second)
	table.Heal()
	table.run(12 * time.Second)
	agree(t, 700, games[0], games[1], spectator)
	assert.Equal(t, [][]int{{2}, {2}, nil}, [][]int{games[0].told(Interrupted), games[0].told(Resumed), games[0].told(Disconnected)})
	assert.Equal(t, [][]int{{0}, {0}, nil}, [][]int{spectator.told(Interrupted), spectator.told(Resumed), spectator.told(Disconnected)})
}

func TestThoseWhoEndTogetherHearOfNoDisconnection(t *testing.T) {
	for seed := range uint64(20) {
		table := newTable(t, seed, badLink, 0, 1)
		games := table.players()
		games = append(games, table.spectator(games[0]))
		for _, g := range games {
			g.end = 60
		}
		for games[0].frame < 60 {
			table.run(time.Millisecond)
		}
		games[0].quit() // at once
		table.run(time.Second)
		assert.Len(t, games[2].history, 60, "seed %d", seed)
		assert.Equal(t, games[1].history, games[2].history)
		assert.Empty(t, append(games[1].told(Disconnected), games[2].told(Disconnected)...))
		table.run(20 * time.Second)
		assert.Equal(t, []int{1, 0}, append(games[1].told(Disconnected), games[2].told(Disconnected)...))
	}
}

func TestOneWhoClosesIsToldOfBeforeItsFirstMissingFrame(t *testing.T) {
	table := newTable(t, 1, netsim.Link{Delay: 20 * time.Millisecond}, 0, 1)
	games := table.players()
	games[0].SetFrameDelay(1, 20)
	games[0].end = 60
	table.run(1100 * time.Millisecond)
	games[0].quit()
	toldOn := 0
	games[1].onEvent = func(Event) { toldOn = games[1].frame }
	table.run(time.Second)
	assert.Equal(t, []int{1}, games[1].told(Disconnected))
	assert.Equal(t, [3]int{80, 0, 1}, [3]int{toldOn, games[1].history[79].absent, games[1].history[80].absent})
}

func TestDisconnectingAPlayer(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1, 2, 3)
	games := table.players()
	table.run(time.Second)
	assert.Equal(t, OK, games[0].Disconnect(2))
	assert.Equal(t, PlayerDisconnected, games[0].Disconnect(2))
	table.run(time.Second)
	games[3].frozen = true
	assert.Equal(t, OK, games[3].Disconnect(4))
	games[3].frozen = false
	table.run(7 * time.Second)
	agree(t, 200, games[0], games[2])
	assert.Equal(t, []int{2, 4}, games[2].told(Disconnected))
	for p, absent := range []int{0b1010, 0b1101, 0b1010, 0b0111} {
		assert.Equal(t, absent, games[p].history[games[p].frame-1].absent)
	}
}

func TestOnlyAGameThatIsAheadIsAskedToWait(t *testing.T) {
	for _, rate := range []time.Duration{30, 60, 120} {
		table := newTable(t, 1, netsim.Link{Delay: 30 * time.Millisecond, Loss: 0.05}, 0, 1)
		games := table.players()
		games[0].period, games[1].period = time.Second/rate, time.Second/rate
		table.run(300 * time.Second / rate)
		require.Empty(t, append(games[0].told(TimeSync), games[1].told(TimeSync)...), "at %d Hz", rate)

		games[0].deaf = true
		games[1].dueAt = games[1].dueAt.Add(4 * games[1].period)
		table.run(100 * time.Second / rate)
		stats, _ := games[0].Stats(2)
		assert.InDelta(t, games[0].frame-games[1].frame, stats.RemoteFramesBehind, 1, "at %d Hz", rate)
		assert.InDelta(t, 65, stats.Ping, 10)
		games[0].deaf = false
		table.run(900 * time.Second / rate)
		assert.NotEmpty(t, games[0].told(TimeSync))
		assert.Empty(t, games[1].told(TimeSync))
		assert.InDelta(t, games[0].frame, games[1].frame, 2)
	}
}

func TestAGameThatHasRunPastAnothersCloseHearsOfItAtOnce(t *testing.T) {
	table := newTable(t, 1, netsim.Link{}, 0, 1)
	games := table.players()
	games[0].end, games[1].end = 10, 12
	table.run(time.Second)
	games[0].quit()
	table.run(100 * time.Millisecond)
	assert.Equal(t, []int{1}, games[1].told(Disconnected))
}

func TestInputsThatComeWithADismissalStillCount(t *testing.T) {
	table := newTable(t, 1, netsim.Link{Delay: 80 * time.Millisecond}, 0, 1, 2)
	games := table.players()
	games[0].pad = func(_ Handle, frame int) uint16 { return uint16(frame) }
	table.run(time.Second)
	games[2].frozen, games[2].end = true, games[2].frame
	table.run(6 * time.Second)
	games[2].frozen = false
	table.run(time.Second)
	require.Len(t, games[2].told(Disconnected), 2)
	assert.Equal(t, games[0].history[:games[2].frame], games[2].history)
}

func TestAShortTimeoutBringsEnoughPackets(t *testing.T) {
	table := newTable(t, 1, netsim.Link{}, 0, 1)
	games := []*game{table.player(0, Settings{Rate: 5}), table.player(1, Settings{Rate: 5})}
	for _, g := range games {
		g.end = 1
		g.SetDisconnectTimeout(80 * time.Millisecond)
	}
	table.run(3 * time.Second)
	assert.Len(t, games[0].told(Running), 1)
	assert.Empty(t, games[0].told(Disconnected))
}

func TestAGoodbyeSurvivesLoss(t *testing.T) {
	for seed := range uint64(40) {
		table := newTable(t, seed, netsim.Link{Delay: 20 * time.Millisecond, Loss: 0.1}, 0, 1)
		games := table.players()
		table.run(500 * time.Millisecond)
		games[0].quit()
		table.run(500 * time.Millisecond)
		require.Equal(t, []int{1}, games[1].told(Disconnected), "seed %d", seed)
	}
}

func TestAGameThatEndsByDisconnectingLeavesBothOnOneState(t *testing.T) {
	for seed := range uint64(20) {
		table := newTable(t, seed, badLink, 0, 1)
		games := table.players()
		games[0].end, games[1].end = 60, 60
		for min(games[0].frame, games[1].frame) < 60 {
			table.run(time.Millisecond)
		}
		games[0].frozen = true
		games[0].Disconnect(2)
		games[0].frozen = false
		table.run(time.Second)
		for f, frame := range games[1].history {
			require.Equal(t, pad(1, f), frame.pads[0], "seed %d", seed)
		}
	}
}

func TestAnInputThatComesAfterSynchronizingIsNotLost(t *testing.T) {
	table := newTable(t, 1, netsim.Link{}, 0)
	g := table.player(0, Settings{})
	g.Idle()
	for f := range 5 {
		g.Synchronize(g.scratch[:])
		require.Equal(t, OK, g.AddLocalInput(1, []byte{byte(1 + f)}))
		g.Advance()
		assert.EqualValues(t, 1+f, g.history[f].pads[0])
	}
}

func TestASpectatorNeedNeitherAdvanceNorSave(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1)
	spectator := table.spectator(table.players()[0])
	spectator.end, spectator.Session.(*audience).Stateless = 0, true
	table.run(2 * time.Second)
	for f := range 60 {
		spectator.frame = f
		_, code := spectator.Synchronize(spectator.scratch[:])
		require.Equal(t, OK, code)
		require.EqualValues(t, pad(1, f), spectator.scratch[0])
	}
	table.run(2 * time.Second)
	assert.Empty(t, spectator.warnings)
}

func TestAGameThatClosesInARollbackSendsNoFalseChecksum(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1)
	games := table.players()
	table.run(time.Second)
	for games[0].closesInRollback = true; !games[0].closed; {
		table.run(time.Millisecond)
	}
	games[0].quit()
	table.run(2 * time.Second)
	assert.Empty(t, games[1].warnings)
}

// The link, the delay and the input are those of package rollback's test of traffic.
func TestTraffic(t *testing.T) {
	pads, err := traces.Pads("duel-a")
	require.NoError(t, err)
	table := newTable(t, 1, netsim.Link{Delay: 50 * time.Millisecond, Loss: 0.05}, 0, 1)
	for _, g := range table.players() {
		g.SetFrameDelay(g.locals[0], 2)
		g.pad = func(player Handle, frame int) uint16 {
			return binary.LittleEndian.Uint16(pads.Digital(int(player)-1, frame))
		}
	}
	table.run(10 * time.Second)
	const seconds = 150
	before := table.Endpoint(0).Stats()
	table.run(seconds * time.Second)
	after := table.Endpoint(0).Stats()
	packets, payload := (after.PacketsSent-before.PacketsSent)/seconds, (after.BytesSent-before.BytesSent)/seconds
	t.Logf("%d packets and %d bytes of payload a second, %d with IP and UDP", packets, payload, payload+28*packets)
	assert.Less(t, packets, int64(50))
	assert.Less(t, payload, int64(1000))
}

func TestADesyncIsToldOnceAndTheMatchGoesOn(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1)
	a, b := table.player(0, Settings{}), table.player(1, Settings{OnDesync: "abort"})
	spectator := table.spectator(a)
	b.brokenFrom, spectator.brokenFrom = 50, 30
	table.run(4 * time.Second)
	assert.Equal(t, []int{50, 50, 30}, []int{a.Desync(), b.Desync(), spectator.Desync()})
	assert.Equal(t, []string{"desync: frame 50 gave another checksum on player 2's machine"}, a.warnings)
	assert.Equal(t, []bool{false, true}, []bool{a.aborted, b.aborted})
	assert.Greater(t, a.frame, 200)
}

func TestOtherSettingsAreRefusedByName(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1)
	a, _ := table.player(0, Settings{}), table.player(1, Settings{CompareBytes: true})
	table.run(3 * time.Second)
	assert.Equal(t, GeneralFailure, a.Idle())
	assert.Equal(t, []Event{{Disconnected, [3]int{2}}}, a.events)
	assert.Contains(t, a.warnings[0], "comparing bytes")
}

func TestASteadyFrameAllocatesNothing(t *testing.T) {
	table := newTable(t, 1, badLink, 0, 1)
	for _, g := range table.players() {
		g.history = make([]played, 0, 1<<14)
	}
	table.run(40 * time.Second)
	assert.Zero(t, testing.AllocsPerRun(300, func() { table.run(17 * time.Millisecond) }))
}

func TestARecordingIsPlayedAndChecked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "match.rep")
	table := newTable(t, 1, badLink, 0, 1)
	a, b := table.player(0, Settings{Record: path}), table.player(1, Settings{})
	a.end = 2000 // past a keyframe
	table.run(10 * time.Second)
	b.quit()
	table.run(30 * time.Second)
	a.quit()

	watch := func(brokenFrom int) *game {
		g, cfg, _ := table.add(firstSpectator, Settings{Play: path})
		var err error
		g.Session, err = Spectate(cfg, 0, "", 0)
		require.NoError(t, err)
		g.period, g.brokenFrom = time.Millisecond, brokenFrom
		table.run(3 * time.Second)
		g.quit()
		assert.Equal(t, []int{0}, g.told(Disconnected))
		return g
	}
	good, bad := watch(-1), watch(700)
	assert.Equal(t, a.history, good.history)
	assert.Empty(t, good.warnings)
	assert.Equal(t, a.history, bad.history)
	assert.True(t, bad.aborted)
	assert.Equal(t, 700, bad.Desync())

	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, whole[:len(whole)/2], 0o600))
	cut := watch(-1)
	assert.Equal(t, a.history[:cut.frame], cut.history)
	assert.Contains(t, cut.warnings[0], "incomplete")
}

func TestASyncTest(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, distance := range []int{0, 1, 3, window} {
		table := newTable(t, 1, netsim.Link{}, 0, 0)
		g, cfg, _ := table.add(0, Settings{})
		var err error
		g.Session, err = SyncTest(cfg, distance)
		require.NoError(t, err)
		g.locals, g.end, g.brokenFrom = []Handle{0, 1}, 24, 29
		table.run(time.Second)
		assert.Equal(t, 24/max(distance, 1), g.rollbacks)
		assert.Equal(t, [4]uint16{pad(0, 23), pad(1, 23)}, g.history[23].pads)
		require.False(t, g.aborted)

		g.end = 48
		table.run(time.Second)
		assert.True(t, g.aborted)
		assert.Equal(t, 29, g.Desync())
		assert.Equal(t, []string{filepath.Join("synclogs", "state-0030-original.log"), filepath.Join("synclogs", "state-0030-replay.log")}, g.logged)
		g.quit()
	}
}

func TestSettings(t *testing.T) {
	read := func(pairs ...string) (Settings, error) {
		return ReadSettings(func(name string) string {
			if i := slices.Index(pairs, name[len("TANDEM_GGPO_"):]); i >= 0 {
				return pairs[i+1]
			}
			return ""
		})
	}
	got, err := read("RATE", " 50\r", "COMPARE", "BYTES ", "DESYNC", "Abort", "KEY", "0123-4567-89AB-CDEF 0123456789abcdef\n")
	require.NoError(t, err)
	assert.Equal(t, Settings{Rate: 50, CompareBytes: true, OnDesync: "abort", Key: "0123456789abcdef0123456789abcdef"}, got)
	for _, bad := range [][]string{{"RATE", "59.94"}, {"RATE", "0"}, {"KEY", "hunter2"}, {"COMPARE", "all"}, {"DESYNC", "1"}, {"ROOM", "a"}, {"SERVER", "a"}} {
		_, err := read(bad...)
		assert.ErrorContains(t, err, "TANDEM_GGPO_"+bad[0]+": ")
	}
}
