package entity

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers spreads loops over the cores. T is what a loop's body works on, usually
// a pointer to the world. It holds no state of the game, so tag it `state:"-"`,
// and no goroutine between calls, so it needs no closing.
type Workers[T any] struct{ team *team[T] }

// Run calls body(arg, lo, hi) for each piece of the range from 0 up to n, and
// returns when all are done. Pieces are size long, but for the last, whatever the
// number of cores. A size under 1 means 1.
//
// The result is the same on every machine if no piece reads or writes what another
// writes. For a sum or a list, let each piece fill element lo/size of a slice, and
// combine those afterwards.
//
// If pieces panic, Run waits for those under way and panics with the value of the
// lowest. Once warm it allocates nothing, unless body is a closure. One Workers
// runs one loop at a time.
func (w *Workers[T]) Run(n, size int, arg T, body func(arg T, lo, hi int)) {
	if n <= 0 {
		return
	}
	size = max(size, 1)
	pieces := (n-1)/size + 1
	if w.team == nil {
		w.team = new(team[T])
		w.team.start = w.team.work
	}
	t := w.team
	t.loop = loop[T]{arg: arg, body: body, n: n, size: size, pieces: pieces, failedPiece: pieces}
	t.next.Store(0)
	goroutines := min(pieces, runtime.GOMAXPROCS(0))
	t.running.Add(goroutines)
	for range goroutines - 1 {
		go t.start()
	}
	defer t.finish()
	t.work()
}

type loop[T any] struct {
	arg             T
	body            func(T, int, int)
	n, size, pieces int
	failedPiece     int // the lowest, or pieces
	failure         any // nil for runtime.Goexit
}

type team[T any] struct {
	loop[T]
	start   func() // work, bound once: a go statement with a receiver allocates
	next    atomic.Int64
	running sync.WaitGroup
	failing sync.Mutex
}

// work takes pieces in ascending order, so every piece below a failed one is run.
func (t *team[T]) work() {
	defer t.running.Done()
	var piece int64
	defer func() {
		if piece < int64(t.pieces) {
			t.fail(int(piece), recover())
		}
	}()
	for piece = t.next.Add(1) - 1; piece < int64(t.pieces); piece = t.next.Add(1) - 1 {
		lo := int(piece) * t.size
		t.body(t.arg, lo, lo+min(t.size, t.n-lo))
	}
}

func (t *team[T]) fail(piece int, failure any) {
	t.next.Store(int64(t.pieces))
	t.failing.Lock()
	defer t.failing.Unlock()
	if piece < t.failedPiece {
		t.failedPiece, t.failure = piece, failure
	}
}

func (t *team[T]) finish() {
	t.running.Wait()
	done := t.loop
	t.loop = loop[T]{}
	switch {
	case done.failure != nil:
		panic(done.failure)
	case done.failedPiece < done.pieces:
		runtime.Goexit()
	}
}
