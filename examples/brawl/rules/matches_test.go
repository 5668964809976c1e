package rules

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/rollback"
)

var update = flag.Bool("update", false, "record testdata/bots.rep anew, after a change of Version")

// botMatch returns a world, and a function that gives its bots' next buttons.
func botMatch(t *testing.T, seed uint64) (*World, func() []Buttons) {
	w := newWorld(t, matchOf(MaxSeconds, []tandem.PeerID{0, 1, 2, 3}[:MinPlayers+seed%3]...))
	bots, held := make([]*Bot, w.seats), make([]Buttons, w.seats)
	for p := range bots {
		bots[p] = NewBot(seed, tandem.Player(p))
	}
	return w, func() []Buttons {
		for p, bot := range bots {
			held[p] = bot.Play(w)
		}
		return held
	}
}

func TestBotsFightToTheLastStock(t *testing.T) {
	for seed := range uint64(12) {
		w, play := botMatch(t, seed)
		count := map[int32]int{}
		for !w.Over() {
			for _, effect := range hold(w, 1, play()...) {
				count[effect.Kind]++
			}
		}
		t.Logf("seed %d: %d s, %d hits, %d knockouts", seed, w.Age/Rate, count[Hit], count[KnockedOut])
		assert.Less(t, w.survivors(), 2, "seed %d", seed)
		assert.Greater(t, count[Hit], 3*count[KnockedOut], "seed %d: they only fell off", seed)
	}
}

func swapSides(b Buttons) Buttons { return b&^(Left|Right) | b&Left<<1 | b&Right>>1 }

func mirrored(w World) World {
	for p := range w.Fighters {
		if f := &w.Fighters[p]; f.Plays {
			f.Pos.X, f.Vel.X, f.home, f.FacesRight = -f.Pos.X, -f.Vel.X, -f.home, !f.FacesRight
			f.WallLeft, f.WallRight, f.held = f.WallRight, f.WallLeft, swapSides(f.held)
			if f.Bolt != (Bolt{}) {
				f.Bolt.Pos.X, f.Bolt.Right = -f.Bolt.Pos.X, !f.Bolt.Right
			}
		}
	}
	return w
}

func TestMirroredInputsGiveTheMirroredMatch(t *testing.T) {
	for seed := range uint64(30) {
		w, play := botMatch(t, seed)
		mirror, whim := mirrored(*w), rng.New(seed)
		for !w.Over() {
			held := play()
			swapped := make([]Buttons, len(held))
			for p := range held {
				if w.Age/Rate%4 == 3 { // which takes them where bots do not go
					held[p] = held[p]&^(Left|Right) | steer(p%2 == 0) | 1<<whim.IntN(8)
				}
				swapped[p] = swapSides(held[p])
			}
			hold(w, 1, held...)
			hold(&mirror, 1, swapped...)
			if mirrored(*w) != mirror {
				require.Equal(t, mirrored(*w), mirror, "seed %d, age %d", seed, w.Age)
			}
		}
	}
}

func TestTheStartIsItsOwnMirrorImage(t *testing.T) {
	for _, seats := range [][]tandem.PeerID{{0, 1}, {0, 1, 2, 3}} {
		w := newWorld(t, matchOf(60, seats...))
		mirror := mirrored(*w)
		slices.Reverse(mirror.Fighters[:len(seats)])
		assert.Equal(t, *w, mirror)
	}
}

func TestStepAllocatesNothing(t *testing.T) {
	w, play := botMatch(t, 2)
	start, data := *w, make([]byte, MaxPlayers)
	tick := tandem.Tick{Inputs: make([]tandem.Input, MaxPlayers), Emitted: make([]tandem.Effect, 0, 4*MaxPlayers)}
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for *w = start; !w.Over(); tick.Emitted = tick.Emitted[:0] {
			for p, held := range play() {
				data[p] = byte(held)
				tick.Inputs[p] = tandem.Input{Present: true, Data: data[p : p+1]}
			}
			w.Step(&tick)
		}
	}))
}

func TestConformance(t *testing.T) {
	conformance.CheckGame(t, conformance.GameConfig{Match: matchOf(60, 0, 1, tandem.NoPeer, 2), New: New, Frames: 900})
}

// A player who joins late takes its state from a peer.
func TestAForgedStateCausesNoPanic(t *testing.T) {
	match := matchOf(60, 0, 1, 2, 3)
	rapid.Check(t, func(t *rapid.T) {
		game, err := New(match)
		require.NoError(t, err)
		w, _ := tandem.As[*World](game)
		hold(w, countdownFrames+shieldFrames)
		forger := rng.New(rapid.Uint64().Draw(t, "seed"))
		for range 300 {
			forged := game.AppendState(nil)
			forged[forger.IntN(len(forged))] = []byte{0, 1, 0x7f, 0x80, 0xff}[forger.IntN(5)]
			if game.LoadState(forged) == nil {
				w.Phase = Fighting
				hold(w, 1, NewBot(0, 0).Play(w), Buttons(forger.Uint64()), Buttons(forger.Uint64()))
				require.Len(t, w.Ranks(), 4)
			}
		}
	})
}

func TestTheStoredReplayVerifies(t *testing.T) {
	const path = "testdata/bots.rep"
	if *update {
		require.NoError(t, os.WriteFile(path, recordBots(t), 0o666))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	report, err := replay.Verify(bytes.NewReader(stored), New)
	require.NoError(t, err, "a change of the rules needs a new Version")
	assert.Greater(t, int(report.Frames), 30*Rate)
}

func recordBots(t *testing.T) []byte {
	match := matchOf(60, 0, 0, 0, 0)
	game, err := New(match)
	require.NoError(t, err)
	w, _ := tandem.As[*World](game)
	bots := []*Bot{NewBot(1, 0), NewBot(1, 1), NewBot(1, 2), NewBot(1, 3)}
	var recording bytes.Buffer
	s, err := rollback.New(game, rollback.Config{Match: match, Record: &recording, Input: func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
		return append(dst, byte(bots[p].Play(w)))
	}})
	for now := time.Unix(1, 0); err == nil; now = now.Add(time.Second / Rate) {
		err = s.Update(now)
	}
	require.ErrorIs(t, err, tandem.ErrEnded)
	require.NoError(t, s.Close())
	return recording.Bytes()
}
