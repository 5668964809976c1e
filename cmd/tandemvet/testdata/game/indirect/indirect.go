// Package indirect hides faults behind each kind of call.
package indirect

import (
	"container/heap"
	"time"

	"example.com/game/lib"
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

type actor interface{ act() }

type (
	ghost  struct{}
	cursor struct{} // has the method, but is never an actor
	bat    struct{}
	boxed  struct{}
	queue  struct{ heap.Interface }
)

func (ghost) act()  { time.Sleep(1) } // want `in indirect.World.Step -> indirect.ghost.act`
func (cursor) act() { time.Sleep(1) }
func (bat) Fly()    { time.Sleep(1) } // want `indirect.bat.Fly`
func (boxed) burn() { time.Sleep(1) } // want `indirect.boxed.burn`

func (queue) Push(any) { time.Sleep(1) } // want `indirect.queue.Push`

type World struct {
	actors       []actor
	thing        any
	now          func() time.Time
	hook, redraw func()
	a            fixed.Num
}

func New() *World {
	w := &World{now: time.Now, thing: boxed{}} // want `time.Now`
	w.actors = append(w.actors, ghost{})
	w.setHook(makeHook())
	w.redraw = func() { time.Sleep(1) }
	return w
}

func (w *World) setHook(hook func()) { w.hook = hook }

func makeHook() func() {
	return func() { time.Sleep(1) } // want `time.Sleep`
}

var moves = map[int]func(){1: jump}

func jump() { time.Sleep(1) } // want `indirect.jump`

func square[T ~int32](x T) T { return x * x } // want `between two fixed.Num`
func twice[T ~int32](x T) T  { return x * x }

func first[M ~map[int]int](m M) int {
	for k := range m { // want `ranging over a map`
		return k
	}
	return 0
}

func (w *World) Step(*tandem.Tick) {
	for _, a := range w.actors {
		a.act()
	}
	if b, ok := w.thing.(interface{ burn() }); ok {
		b.burn()
	}
	w.now()
	w.hook()
	moves[first(map[int]int{})]()
	w.a = square(w.a) + fixed.FromInt(int(twice(int32(3))))
	heap.Push(queue{}, 1)
	lib.Flock[bat]{}.Move()

	lib.Safe()
	lib.Roll() // want `rand.Int .* \(in indirect.World.Step -> lib.Roll -> deep.Roll, at example.com/game/deep/deep.go:\d+\)`
	lib.Roll() //tandemvet:ignore the result is dropped
	lib.Vouched()
	_ = lib.Calls
	_ = lib.Level // want `lib.Level, written at lib.go`
}
