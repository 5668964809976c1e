package vectors

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	arena "github.com/tandem/tandem/examples/arena/rules"
	duel "github.com/tandem/tandem/examples/duel/rules"
	skirmish "github.com/tandem/tandem/examples/skirmish/rules"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/replay"
)

func newGame(m tandem.Match) (tandem.Game, error) {
	switch m.Game {
	case arena.Name:
		return arena.New(m)
	case duel.Name:
		return duel.New(m)
	case skirmish.Name:
		return skirmish.New(m)
	}
	return &rig.Game{}, nil
}

func TestReplays(t *testing.T) {
	var lines []string
	for _, golden := range []struct {
		name   string
		record func(*testing.T) []byte
	}{
		{"rig-eventful.rep", func(t *testing.T) []byte { return eventful(t)[0].Recording.Bytes() }},
		{"rig-rejoined.rep", func(t *testing.T) []byte { return eventful(t)[2].Recording.Bytes() }},
		{"rig-saved.rep", saved},
		{"duel.rep", botDuel},
		{"skirmish.rep", func(t *testing.T) []byte { return botSkirmish(t, 0) }},
		{"rig-turns.rep", turns},
		{"arena.rep", botArena},
		{"rig-saved-owners.rep", saved},
		{"rig-training.rep", training},
		{"skirmish-walls.rep", func(t *testing.T) []byte { return botSkirmish(t, 2) }},
	} {
		path := filepath.Join("replays", golden.name)
		file, err := os.ReadFile(path)
		if os.IsNotExist(err) && *add {
			file = golden.record(t)
			err = os.WriteFile(path, file, 0o644)
		}
		require.NoError(t, err)
		report, err := replay.Verify(bytes.NewReader(file), newGame)
		require.NoError(t, err, golden.name)
		lines = append(lines, fmt.Sprintf("%s -> %d %d %016x", golden.name, report.Start, report.Frames, report.FinalHash))
	}
	pin(t, "replays.txt", lines)
}

// eventful plays a match with commands, a pause, a drop, a rejoin and a keyframe.
func eventful(t *testing.T) []*rig.Peer {
	r := rig.New(t, 1, rig.Trip(80, 0.05), 0, 1, tandem.NoPeer, 2)
	r.Match.Rate = 20
	sparse := func(c *rig.Config) { c.HashEvery = 3 }
	peers := r.AddAll(sparse, func(c *rig.Config) { rig.Secret(int(c.Transport.Local()))(c) })
	for _, act := range []func() error{
		func() error { return peers[0].Submit(0, []byte("go")) },
		func() error { return peers[1].Submit(1, bytes.Repeat([]byte{7}, 2000)) },
		peers[1].Pause, peers[2].Close, peers[0].Resume,
	} {
		r.Run(2 * time.Second)
		require.NoError(t, act())
	}
	peers[2] = r.Add(2, sparse, rig.As(tandem.Joining), rig.Secret(2))
	r.Run(25 * time.Second)
	r.Finish(peers...)
	return peers
}

func turns(t *testing.T) []byte {
	r := rig.New(t, 1, rig.Trip(80, 0.05), 0, 1)
	r.Match.Rate, r.Mode = 10, rig.Turns{Steps: 3, TimeLimit: 2 * time.Second}.Mode
	peers := r.AddAll()
	for turn := range 16 {
		r.Until(time.Minute, "a turn", func() bool { return peers[0].Game.Turns.ToMove(0) })
		require.NoError(t, peers[0].Submit(0, []byte{byte(turn)}))
	}
	r.Finish(peers...)
	return peers[0].Recording.Bytes()
}

func saved(t *testing.T) []byte {
	var file bytes.Buffer
	require.NoError(t, replay.Save(&file, eventful(t)[0].Snapshot()))
	return file.Bytes()
}

// offline records 40 seconds of a match. prepare returns what to do before each frame.
func offline(t *testing.T, match tandem.Match, prepare func(tandem.Game, *lockstep.Config) func(*lockstep.Session)) []byte {
	var file bytes.Buffer
	game, err := newGame(match)
	require.NoError(t, err)
	cfg := lockstep.Config{Match: match, Record: &file}
	act := prepare(game, &cfg)
	s, err := lockstep.New(game, cfg)
	require.NoError(t, err)
	for now := time.Unix(0, 0); now.Unix() < 40 && s.Update(now) == nil; now = now.Add(time.Second / time.Duration(match.Rate)) {
		act(s)
	}
	require.NoError(t, s.Close())
	return file.Bytes()
}

// training goes back to an earlier state every ten seconds.
func training(t *testing.T) []byte {
	return offline(t, tandem.Match{Game: "rig", Rate: 10, Seats: rig.Seats(1)}, func(_ tandem.Game, cfg *lockstep.Config) func(*lockstep.Session) {
		cfg.Input = rig.Mash
		var drill tandem.Snapshot
		return func(s *lockstep.Session) {
			if s.Frame() == 5 {
				drill = s.Snapshot()
			} else if s.Frame()%100 == 99 {
				require.NoError(t, s.Load(drill))
			}
		}
	})
}

func TestASaveOfTheFirstReleaseHasNoOwners(t *testing.T) {
	for name, owners := range map[string]int{"rig-saved.rep": 0, "rig-saved-owners.rep": 4} {
		file, err := os.ReadFile(filepath.Join("replays", name))
		require.NoError(t, err)
		saved, err := replay.Load(bytes.NewReader(file))
		require.NoError(t, err)
		require.Len(t, saved.Owners, owners)
	}
}

func botDuel(t *testing.T) []byte {
	match := tandem.Match{Game: duel.Name, Version: duel.Version, Seed: 1, Rate: duel.Rate, Seats: rig.Seats(2)}
	return offline(t, match, func(game tandem.Game, cfg *lockstep.Config) func(*lockstep.Session) {
		world, _ := tandem.As[*duel.World](game)
		bots := []*duel.Bot{duel.NewBot(0, 1), duel.NewBot(1, 2)}
		cfg.Input = func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
			buttons := bots[p].Buttons(world)
			return append(dst, byte(buttons), byte(buttons>>8))
		}
		return func(*lockstep.Session) {}
	})
}

func botSkirmish(t *testing.T, walls int) []byte {
	setup := skirmish.Setup{Army: 20, Size: 48, Walls: walls}.Bytes()
	match := tandem.Match{Game: skirmish.Name, Version: skirmish.Version, Seed: 1, Rate: skirmish.Rate, Seats: rig.Seats(3), Setup: setup}
	return offline(t, match, func(game tandem.Game, _ *lockstep.Config) func(*lockstep.Session) {
		world, _ := tandem.As[*skirmish.World](game)
		bots := []*skirmish.Bot{skirmish.NewBot(0, 1), skirmish.NewBot(1, 2), skirmish.NewBot(2, 3)}
		return func(s *lockstep.Session) {
			for p, bot := range bots {
				for _, command := range bot.Commands(world) {
					_ = s.Submit(tandem.Player(p), command) // refused only once the match is over
				}
			}
		}
	})
}

func botArena(t *testing.T) []byte {
	match := tandem.Match{Game: arena.Name, Version: arena.Version, Seed: 1, Rate: arena.Rate, Seats: rig.Seats(3)}
	game, err := newGame(match)
	require.NoError(t, err)
	world, _ := tandem.As[*arena.World](game)
	bots := []*arena.Bot{arena.NewBot(1), arena.NewBot(2), arena.NewBot(3)}
	var file bytes.Buffer
	server, err := authority.NewServer(game, authority.ServerConfig{Match: match, Record: &file,
		Input: func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
			return bots[p].Controls(world.Fighters, p).Append(dst)
		}})
	require.NoError(t, err)
	for now := time.Unix(0, 0); now.Unix() < 20; now = now.Add(time.Second / arena.Rate) {
		require.NoError(t, server.Update(now))
	}
	require.NoError(t, server.Close())
	return file.Bytes()
}
