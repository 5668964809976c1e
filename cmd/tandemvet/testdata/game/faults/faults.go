// Package faults breaks each rule in each common way.
package faults

import (
	crypto "crypto/rand"
	"maps"
	"math"
	old "math/rand"
	"math/rand/v2"
	"os"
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

type World struct {
	n       int
	a, b    fixed.Num
	speed   float64
	m       map[int]int
	list    []int
	dice    *old.Rand
	start   time.Time
	done    chan int
	workers entity.Workers[*World]
}

func New() *World {
	return &World{
		start: time.Now(),
		dice:  old.New(old.NewSource(time.Now().Unix())), // want `time.Now .* \(in faults.New\)`
	}
}

func (w *World) Step(*tandem.Tick) {
	w.numbers()
	w.order()
	w.outside()
	w.globals()
	w.workers.Run(8, 1, w, (*World).piece)
}

const drag = fixed.One * 9 / 10

func (w *World) numbers() {
	w.speed += 0.1                     // want `^floating point can differ between CPUs; compute with fixed.Num.* \(in faults.World.Step -> faults.World.numbers\)$`
	w.n = int(math.Sqrt(float64(w.n))) // want `floating point`
	w.a = fixed.FromFloat(w.speed)     // want `fixed.FromFloat of a variable`
	w.a = w.a * w.b                    // want `^\* between two fixed.Num ignores the scale; write a.Mul\(b\)`
	w.a = w.a / fixed.Half             // want `^/ between`
	w.a *= drag                        // want `^\*= between`
	w.a /= w.b                         // want `^/= between`
	w.a = 2 * w.a * w.b                // want `^\* between`
}

func (w *World) order() {
	for k := range w.m { // want `ranging over a map .* slices.Sorted\(maps.Keys\(m\)\), or keep a state.Map`
		w.n = k
	}
	for k := range maps.Keys(w.m) { // want `maps.Keys has a random order`
		w.n = k
	}
	w.list = slices.Collect(maps.Values(w.m))                    // want `maps.Values`
	sort.Slice(w.list, func(i, j int) bool { return i < j })     // want `sort.Slice .* slices.SortStableFunc`
	slices.SortFunc(w.list, func(a, b int) int { return a % 2 }) // want `slices.SortFunc`
}

func (w *World) outside() {
	w.start = time.Now()            // want `time.Now .* Tick.Frame`
	w.n = int(time.Since(w.start))  // want `time.Since`
	w.n = rand.IntN(6)              // want `rand.IntN .* rng.Rand`
	w.n = old.Intn(6)               // want `rand.Intn`
	w.n = w.dice.Intn(6)            // want `cannot be rolled back`
	crypto.Read(nil)                // want `rand.Read `
	crypto.Reader.Read(nil)         // want `rand.Reader`
	w.n = len(os.Getenv("HARD"))    // want `os.Getenv .* Match.Setup`
	go w.order()                    // want `a go statement .* entity.Workers`
	new(sync.WaitGroup).Go(w.order) // want `sync.WaitGroup.Go`
	select {                        // want `select`
	case <-w.done:
	default:
	}
}

type tally struct{ n int }

func (t *tally) add() { bump(&t.n) }
func bump(n *int)     { *n++ }

var (
	counter, gravity int
	cache            = map[int]int{}
	hits, misses     tally
	shared           = rng.New(1)
	scratch          []int
	launched         = time.Now() // want `time.Now .* -> faults.launched\)`
	sines            [4]fixed.Num
)

func init() {
	for i := range sines {
		sines[i] = fixed.FromFloat(math.Sin(float64(i))) // want `FromFloat of a variable`
	}
}

func SetGravity(g int) { gravity = g }

func (w *World) globals() {
	counter++        // want `^the mutable global faults.counter is not saved or rolled back; make it a field`
	w.n = gravity    // want `faults.gravity, written at faults.go:\d+,`
	delete(cache, 1) // want `faults.cache`
	hits.add()       // want `faults.hits`
	p := &misses     // want `faults.misses`
	p.n = 1
	w.n = shared.IntN(6)            // want `faults.shared`
	w.list = append(scratch[:0], 1) // want `faults.scratch`
	w.start, w.a = launched, sines[1]
}

func (w *World) piece(lo, hi int) { w.n = rand.Int() } // want `rand.Int `

func (w *World) Over() bool { return w.speed > 1 } // want `in faults.World.Over`

func (w *World) AppendState(dst []byte) []byte {
	for _, v := range w.m { // want `in faults.World.AppendState`
		dst = append(dst, byte(v))
	}
	return dst
}

func (w *World) LoadState([]byte) error {
	w.start = time.Now() // want `in faults.World.LoadState`
	return nil
}

var (
	orders = command.NewRegistry[*World]() // want `in orders never run`
	_      = command.Register(orders, 1, "roll", (*World).roll)
	_      = command.Register(orders, 2, "wait", func(*World, tandem.Player, *int32) {
		time.Sleep(1) // want `in a command handler`
	})
)

func (w *World) roll(tandem.Player, *int32) {
	w.n = rand.Int() //tandemvet:ignore only this line
	w.n = rand.Int() // want `in faults.World.roll`
	//tandemvet:ignore only the next line
	w.n = rand.Int()
	w.n = rand.Int() // want `rand.Int`
	w.n = rand.Int() /* tandemvet:ignore */ // want `without a reason` `rand.Int`
}
