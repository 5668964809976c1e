package entity

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func onCores(t *testing.T, test func()) {
	before := runtime.GOMAXPROCS(0)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		test()
	}
}

func TestPiecesDoNotDependOnTheCores(t *testing.T) {
	var w Workers[[][2]int]
	onCores(t, func() {
		pieces := make([][2]int, 3)
		w.Run(10, 4, pieces, func(pieces [][2]int, lo, hi int) { pieces[lo/4] = [2]int{lo, hi} })
		w.Run(0, 4, pieces, func(pieces [][2]int, _, _ int) { clear(pieces) })
		assert.Equal(t, [][2]int{{0, 4}, {4, 8}, {8, 10}}, pieces)
	})
}

func TestTheLowestPanicReachesTheCaller(t *testing.T) {
	var w Workers[int]
	onCores(t, func() {
		for first := range 50 {
			assert.PanicsWithValue(t, first, func() {
				w.Run(100, 1, first, func(first, lo, _ int) {
					runtime.Gosched()
					if lo >= first {
						panic(lo)
					}
				})
			})
		}
	})
}

func TestGoexitInAPieceEndsTheCaller(t *testing.T) {
	var w Workers[int]
	onCores(t, func() {
		var caller sync.WaitGroup
		returned := false
		caller.Go(func() {
			w.Run(8, 1, 0, func(_, lo, _ int) {
				if runtime.Gosched(); lo == 5 {
					runtime.Goexit()
				}
			})
			returned = true
		})
		caller.Wait()
		assert.False(t, returned)
	})
}
