// Package clean looks suspicious and is not.
package clean

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/command"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

type spec struct {
	cost int
	draw func() float64
}

func (s *spec) price() int { return s.cost }

var (
	ErrFull = errors.New("full")
	specs   = []spec{{1, func() float64 { return rand.Float64() }}}
	names   = map[string]int{"a": 1}
	squares [8]int
	cubes   [8]int
	once    sync.Once
	gravity = fixed.FromFloat(9.8)
	orders  = command.NewRegistry[*World]()
	_       = command.Register(orders, 1, "stop", func(w *World, _ tandem.Player, _ *bool) { w.a = 0 })
	frames  int //tandemvet:ignore a counter for the profiler
)

func init() { fill() }

func fill() {
	for i := range squares {
		squares[i] = i * i
	}
}

type World struct {
	n       int
	a       fixed.Num
	m       map[int]int
	list    []int
	dice    rng.Rand
	workers entity.Workers[*World]
}

func New(match tandem.Match) *World { return &World{dice: rng.New(match.Seed)} }

const steps = 4

func (w *World) Step(t *tandem.Tick) {
	orders.Dispatch(w, t)
	w.a = w.a*2 + 3*fixed.One/steps + w.a/-(1<<2) + fixed.Num(w.n)*fixed.One
	w.a *= 2
	w.a = fixed.Sqrt(w.a).Mul(gravity) + fixed.FromFloat(math.Pi/2) + fixed.Num(0.25*65536)
	w.n = int(time.Second / time.Millisecond)

	once.Do(func() { cubes[2] = 8 })
	s, own := &specs[0], specs[0]
	own.cost++
	w.n = s.price() + names["a"] + squares[2] + cubes[2] + own.cost
	frames++

	slices.Sort(w.list)
	sort.Ints(w.list)
	slices.SortStableFunc(w.list, cmp.Compare)
	for _, k := range slices.Sorted(maps.Keys(w.m)) {
		w.n = k
	}
	for k := range w.m {
		w.list = append(w.list, k)
	}
	slices.Sort(w.list)
	w.list = slices.Collect(maps.Keys(w.m))
	slices.Sort(w.list)
	for range w.m {
		w.n++
	}

	w.n = rand.New(&w.dice).IntN(6) + w.dice.IntN(6)
	w.workers.Run(4, 1, w, func(w *World, lo, _ int) { w.list[lo]++ })
	w.each(func(i int) { w.n += i })
	w.trace()
	if w.n < 0 {
		panic(fmt.Sprintf("%v at %f", ErrFull, w.a.Float64()))
	}
}

func (w *World) each(visit func(int)) { visit(1) }

// trace prints for a developer.
//
// TandemVet:Ignore it changes no state
func (w *World) trace() {
	fmt.Println(time.Now())
}

func (w *World) Draw() {
	w.each(func(int) { fmt.Println(w.a.Float64(), specs[0].draw()) })
}

type animation struct{}

func (animation) Step(*time.Time) { time.Sleep(1) }
