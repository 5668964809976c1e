//go:build !js

package host

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
)

func saving(t *testing.T) Config {
	dir, cfg := t.TempDir(), settings()
	cfg.MatchID, cfg.Save, cfg.Record = "final", filepath.Join(dir, "match.save"), filepath.Join(dir, "match.rep")
	return cfg
}

func TestTheNextProcessGoesOnWhereTheLastStopped(t *testing.T) {
	t.Parallel()
	cfg := saving(t)
	old := run(t, cfg)
	patient := authority.ClientConfig{Reconnect: patience}
	leaver := old.join(patient).hears("started")
	stayer := old.join(patient).hears("started")
	require.ErrorIs(t, leaver.stop(), tandem.ErrEnded)
	require.NoError(t, old.stop())
	stopped := old.server.Frame()

	cfg.Listen, cfg.Server.Match.Seed = old.Addrs().Game.String(), 99 // the save's seed wins
	first := make(chan tandem.Frame, 1)
	cfg.New = func(m tandem.Match) (tandem.Game, error) {
		assert.Zero(t, m.Seed)
		game := new(rig.Game)
		game.OnStep = func(*tandem.Tick) { first <- tandem.Frame(game.Steps - 1); game.OnStep = nil }
		return game, nil
	}
	h := run(t, cfg)
	stayer.hears("reclaimed: player 1") // although seat 0 is free
	assert.Equal(t, stopped, <-first)
	require.NoError(t, h.stop())
	verify(t, cfg.Record)
	verify(t, filepath.Join(filepath.Dir(cfg.Record), "match-2.rep"))
}

func TestASaveThatDoesNotFitIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	source := saving(t)
	require.NoError(t, run(t, source).stop())
	good := read(t, source.Save)
	flipped := slices.Clone(good)
	flipped[len(good)/2] ^= 1
	for name, c := range map[string]struct {
		file   []byte
		change func(*Config)
		want   string
	}{
		"empty":         {[]byte{}, nil, "move it away"},
		"text":          {[]byte("the operator's notes, saved under the wrong name"), nil, "move it away"},
		"cut":           {good[:len(good)-3], nil, "move it away"},
		"flipped":       {flipped, nil, "move it away"},
		"a replay":      {read(t, source.Record), nil, "a recording"},
		"other game":    {good, func(c *Config) { c.Server.Match.Game = "chess" }, `of the game "rig"`},
		"other version": {good, func(c *Config) { c.Server.Match.Version = "2" }, `version "2"`},
		"other id":      {good, func(c *Config) { c.MatchID = "" }, `match id is "final"`},
		"more seats":    {good, func(c *Config) { c.Server.Match.Seats = rig.Seats(3) }, "2 seats"},
		"other seats":   {good, func(c *Config) { c.Server.Match.Seats[0] = 0 }, "shared out"},
		"other state": {good, func(c *Config) {
			c.New = func(tandem.Match) (tandem.Game, error) { return &rig.Game{Ballast: []byte{1}}, nil }
		}, "wrong size"},
	} {
		cfg := saving(t)
		if c.change != nil {
			c.change(&cfg)
		}
		require.NoError(t, os.WriteFile(cfg.Save, c.file, 0o600))
		_, err := Listen(cfg)
		assert.ErrorContains(t, err, c.want, name)
		assert.ErrorContains(t, err, cfg.Save, name)
		assert.Equal(t, c.file, read(t, cfg.Save), name)
		assert.NoFileExists(t, cfg.Record, name)
	}
}

func TestTwoServersCannotShareASave(t *testing.T) {
	t.Parallel()
	cfg := saving(t)
	run(t, cfg)
	_, err := Listen(cfg)
	assert.ErrorContains(t, err, "another server is saving")
	link := cfg.Save + ".link"
	if err := os.Symlink(filepath.Base(cfg.Save), link); err != nil {
		t.Skip(err) // Windows needs a privilege
	}
	cfg.Save = link
	_, err = Listen(cfg)
	assert.ErrorContains(t, err, "another server is saving")
}

func TestACrashDuringTheResultsDoesNotPlayTheMatchAgain(t *testing.T) {
	t.Parallel()
	cfg, results := saving(t), make(chan Result, 2)
	cfg.Server.Phases, cfg.Over = &authority.Phases{Players: 1, Results: time.Hour}, func(r Result) { results <- r }
	cfg.New = func(tandem.Match) (tandem.Game, error) { return &rig.Game{OverAfter: 5}, nil }
	h := run(t, cfg)
	h.join(authority.ClientConfig{}).hears("finished")
	first := <-results
	var atCrash []byte
	await(t, "the last frame's save", func() bool {
		atCrash, _ = os.ReadFile(cfg.Save) // the first may still be on its way
		saved, err := replay.Load(bytes.NewReader(atCrash))
		return err == nil && saved.Frame == first.Frames
	})
	require.NoError(t, h.stop())
	assert.NoFileExists(t, cfg.Save)

	require.NoError(t, os.WriteFile(cfg.Save, atCrash, 0o600))
	cfg.Server.Match.Seed++
	run(t, cfg).says("result")
	again := <-results
	assert.Equal(t, []any{first.Match, first.Frames}, []any{again.Match, again.Frames})
}

func TestADiskThatFailsKeepsTheLastSaveAndTheMatch(t *testing.T) {
	t.Parallel()
	cfg := saving(t)
	h := run(t, cfg)
	await(t, "a save", func() bool { _, err := os.Stat(cfg.Save); return err == nil })
	await(t, "a folder in the draft's way", func() bool { return os.Mkdir(cfg.Save+".draft", 0o700) == nil })
	h.join(authority.ClientConfig{}).hears("started")
	h.says("saving failed")
	assert.Positive(t, h.metric("save_failures_total"))
	assert.ErrorContains(t, h.stop(), "out of date")
	last, err := replay.Load(bytes.NewReader(read(t, cfg.Save)))
	require.NoError(t, err)
	assert.Less(t, last.Frame, h.server.Frame())
}

func TestASeatIsSavedAsSoonAsItIsTaken(t *testing.T) {
	t.Parallel()
	cfg, joined := saving(t), false
	cfg.Server.Phases = &authority.Phases{Players: 1}
	hold := make(chan struct{})
	defer close(hold)
	cfg.AfterUpdate = func(s *authority.Server) {
		if joined {
			<-hold // as if the process had died
		}
		joined = s.Seats()[0].Peer != tandem.NoPeer
	}
	run(t, cfg).join(authority.ClientConfig{})
	await(t, "the owner in the save", func() bool {
		data, _ := os.ReadFile(cfg.Save)
		saved, _ := replay.Load(bytes.NewReader(data))
		return len(saved.Owners) > 0
	})
}

func FuzzCutID(f *testing.F) {
	f.Add(addID("final", []byte{1, 2}))
	f.Add([]byte(idMark + "\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, server []byte) {
		if id, rest := cutID(server); id != "" {
			assert.Equal(t, server, addID(id, rest))
		}
	})
}
