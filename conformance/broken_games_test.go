package conformance_test

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/state"
)

type newGame = func(tandem.Match) (tandem.Game, error)

// bell is the first frame on which an arena's fighters can strike.
const bell = 20

// arena is a sound game but for strike, which player 1 sets off by holding anything.
type arena struct {
	Fighters [2]struct{ Health, Combo int64 }
	Target   int64
	Last     []byte
	Strikes  int32

	cooldown int64                      `state:"-"`
	strike   func(*arena, *tandem.Tick) `state:"-"`
}

func (a *arena) Step(t *tandem.Tick) {
	if t.Frame >= bell && len(t.Inputs[1].Data) > 0 {
		a.Strikes++
		a.strike(a, t)
	}
}

func arenaWith(strike func(*arena, *tandem.Tick)) newGame {
	return func(tandem.Match) (tandem.Game, error) { return state.Game(&arena{strike: strike}) }
}

func firstKeyOfAMap(a *arena, _ *tandem.Tick) {
	for a.Target = range map[int64]bool{1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true, 8: true} {
		break
	}
}

func readsTheClock(a *arena, _ *tandem.Tick) {
	for start := time.Now(); time.Since(start) == 0; { // some clocks are coarse
	}
	a.Fighters[1].Combo = time.Now().UnixNano()
}

func leavesAFieldOut(a *arena, _ *tandem.Tick) {
	a.cooldown++
	a.Fighters[0].Health -= a.cooldown
}

var nextID int64

func usesAGlobal(a *arena, _ *tandem.Tick) {
	nextID++
	a.Target = nextID
}

func usesGlobalRandomness(a *arena, _ *tandem.Tick) { a.Fighters[0].Health = rand.Int64() }

func keepsItsInputs(a *arena, t *tandem.Tick) { a.Last = t.Inputs[1].Data[:1] }

func changesItsInputs(_ *arena, t *tandem.Tick) { t.Inputs[1].Data[0]++ }

func emitsAtRandom(_ *arena, t *tandem.Tick) { t.Emit(tandem.Effect{ID: rand.Int32()}) }

func panicsOnACommand(a *arena, t *tandem.Tick) { a.Fighters[2*len(t.Inputs[0].Commands)].Combo++ }

// cachesByFrame is right until a frame runs again with other inputs.
func cachesByFrame(tandem.Match) (tandem.Game, error) {
	cache := map[tandem.Frame]bool{}
	return state.Game(&scripted{step: func(g *scripted, t *tandem.Tick) {
		if _, known := cache[t.Frame]; !known {
			cache[t.Frame] = len(t.Inputs[1].Data) > 0
		}
		g.Guarding = t.Frame >= bell && cache[t.Frame]
	}})
}

// sharesAScratchPad is right so long as only one game at a time is played.
func sharesAScratchPad() newGame {
	var owner *scripted
	return func(tandem.Match) (tandem.Game, error) {
		return state.Game(&scripted{step: func(g *scripted, t *tandem.Tick) {
			g.Guarding = t.Frame >= bell && g.stepped && owner != g
			owner, g.stepped = g, true
		}})
	}
}

// leaksOnRollback has a pool that runs dry after more rollbacks than a short match has.
func leaksOnRollback(tandem.Match) (tandem.Game, error) {
	pool, next := 30, tandem.Frame(0)
	return state.Game(&scripted{step: func(g *scripted, t *tandem.Tick) {
		if t.Frame < next {
			pool--
		}
		g.Guarding, next = pool < 0, t.Frame+1
	}})
}

func startsAtRandom(tandem.Match) (tandem.Game, error) {
	return state.Game(&arena{Target: rand.Int64(), strike: func(*arena, *tandem.Tick) {}})
}

type scripted struct {
	Guarding bool
	stepped  bool                          `state:"-"`
	step     func(*scripted, *tandem.Tick) `state:"-"`
}

func (g *scripted) Step(t *tandem.Tick) { g.step(g, t) }

// board saves itself by hand, so it has no field names. It has cells from the bell on.
type board struct {
	cells                                   []byte
	keepsSrc, lendsCells, dropsDst, refuses bool
}

func (b board) new(tandem.Match) (tandem.Game, error) { return &b, nil }

func (b *board) Step(t *tandem.Tick) {
	if t.Frame == bell {
		b.cells = binary.LittleEndian.AppendUint32(nil, 7)
	}
}

func (b *board) AppendState(dst []byte) []byte {
	switch {
	case b.lendsCells && dst == nil:
		return b.cells
	case b.dropsDst:
		return append(dst[:0], b.cells...)
	}
	return append(dst, b.cells...)
}

func (b *board) LoadState(src []byte) error {
	if b.refuses && len(src) > 0 {
		return errors.New("too many cells")
	}
	b.cells = src
	if !b.keepsSrc {
		b.cells = slices.Clone(src)
	}
	return nil
}

// race is a sound game that ends, and must not be stepped after that.
type race struct{ Distance int32 }

func (r *race) Over() bool { return r.Distance > 100 }

func (r *race) Step(t *tandem.Tick) {
	if r.Over() {
		panic("the race is over")
	}
	for _, in := range t.Inputs {
		r.Distance += int32(len(in.Data)%3 + len(in.Commands))
	}
}

func newRace(tandem.Match) (tandem.Game, error) { return state.Game(&race{}) }
