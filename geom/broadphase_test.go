package geom_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/state"
)

func TestTheBroadPhaseFindsWhatALoopFinds(t *testing.T) {
	var broad geom.BroadPhase
	rapid.Check(t, func(t *rapid.T) {
		r, shift := rng.New(rapid.Uint64().Draw(t, "seed")), rapid.IntRange(0, 30).Draw(t, "shift")
		draw := func() geom.Rect { // of every size, and some empty
			at := fixed.Vec2{X: fixed.Num(r.Uint64()) >> shift, Y: fixed.Num(r.Uint64()) >> shift}
			size := func() fixed.Num { return fixed.Num(r.Uint64()>>33)>>(shift+r.IntN(12)) - fixed.Num(r.IntN(2)) }
			return geom.Rect{Min: at, Max: at.Add(fixed.Vec2{X: size(), Y: size()})}
		}
		bounds := make([]geom.Rect, r.IntN(1<<r.IntN(10)+1))
		for i := range bounds {
			bounds[i] = draw()
		}
		area, wantPairs, wantNear := draw(), []geom.Pair{{}}, []int{math.MaxInt}
		for a := range bounds {
			for b := a + 1; b < len(bounds); b++ {
				if bounds[a].Touches(bounds[b]) {
					wantPairs = append(wantPairs, geom.Pair{A: int32(a), B: int32(b)})
				}
			}
			if bounds[a].Touches(area) {
				wantNear = append(wantNear, a)
			}
		}
		broad.Build(bounds)
		require.Equal(t, wantNear, broad.AppendTouching([]int{math.MaxInt}, area))
		pairs, ok := broad.AppendPairs([]geom.Pair{{}}, len(wantPairs)-1)
		require.True(t, ok)
		require.Equal(t, wantPairs, pairs)
		pairs, ok = broad.AppendPairs([]geom.Pair{{}}, len(wantPairs)-2)
		require.Equal(t, len(wantPairs) == 1, ok)
		require.Len(t, pairs, 1)
	})
}

func TestAPileIsRefusedWithoutListingIt(t *testing.T) {
	var broad geom.BroadPhase
	broad.Build(make([]geom.Rect, 300_000))
	pairs, ok := broad.AppendPairs(nil, 1000)
	assert.False(t, ok)
	assert.Empty(t, pairs)
}

// world has all that a game might keep of the package.
type world struct {
	Shapes [2]geom.Shape
	Bodies [2]geom.Body
	Map    geom.TileMap
	Broad  geom.BroadPhase
	pairs  []geom.Pair `state:"-"`
	near   []int       `state:"-"`
}

func newWorld() *world {
	w := &world{Bodies: [2]geom.Body{*bodyAt(8, 16), *bodyAt(12, 16)}, Map: *level(`../#`, `####`)}
	w.Shapes = [2]geom.Shape{geom.Box(xy(0, 0), xy(4, 4)), geom.Capsule(xy(5, 0), xy(9, 9), fixed.One)}
	w.Bodies[0].Vel = xy(20, 1)
	w.Map.Platforms = []geom.Platform{{Rect: geom.Rect{Min: xy(0, 16), Max: xy(9, 17)}, Moved: xy(1, 0)}}
	w.Broad.Build(make([]geom.Rect, 5))
	return w
}

func (w *world) useAll() {
	a, b, motion := w.Shapes[0], w.Shapes[1], w.Bodies[0].Vel
	geom.Overlap(a, b.Moved(motion).Mirrored().Rotated(motion.X))
	geom.Overlap(a, b)
	geom.Sweep(a, motion, b)
	geom.Cast(w.Bodies[0].Pos, motion, b)
	a.Contains(motion)
	geom.Slide(a, motion, w.Shapes[1:])
	_, _ = geom.Polygon(motion)
	geom.PushApart(a.Bounds(), b.Bounds(), true, motion.X, motion.Y)
	w.Map.PushApart(&w.Bodies[0], &w.Bodies[1], true, fixed.Max)
	w.Map.Move(&w.Bodies[0])
	w.pairs, _ = w.Broad.AppendPairs(w.pairs[:0], 100)
	w.near = w.Broad.AppendTouching(w.near[:0], a.Bounds())
	w.Broad.Build([]geom.Rect{a.Bounds(), b.Bounds(), a.Bounds()})
}

func TestNothingAllocatesOnceWarm(t *testing.T) {
	w := newWorld()
	w.useAll()
	assert.Zero(t, testing.AllocsPerRun(10, w.useAll))
}

func TestNoForgedStatePanics(t *testing.T) {
	codec, err := state.NewCodec[world]()
	require.NoError(t, err)
	honest, r, loaded := codec.Append(nil, newWorld()), rng.New(1), 0
	for range 30_000 {
		forged := append([]byte(nil), honest...)
		for range 1 + r.IntN(12) {
			forged[r.IntN(len(forged))] = [...]byte{0, 1, 3, 8, 0x7f, 0x80, 0xff, byte(r.Uint64())}[r.IntN(8)]
		}
		if w := new(world); codec.Load(w, forged) == nil {
			require.NotPanics(t, w.useAll, "%x", forged)
			loaded++
		}
	}
	assert.Greater(t, loaded, 5000)
}

func TestAHugeBodyOnAHugeMapStops(t *testing.T) {
	m := &geom.TileMap{TileSize: fixed.Epsilon, Columns: 2048, Tiles: make([]geom.Tile, 2048*2048), Platforms: make([]geom.Platform, 100_000)}
	for i := range m.Platforms {
		m.Platforms[i] = geom.Platform{Rect: geom.Rect{Min: xy(-1, 1), Max: xy(1, 1)}, Moved: xy(0, -1)}
	}
	b := &geom.Body{Pos: xy(0, 2), Vel: xy(9999, 0), HalfWidth: 9 * fixed.One, Height: 9 * fixed.One}
	m.Move(b)
	assert.Less(t, b.Pos.X, 9999*fixed.One)
}

// BenchmarkShapes is a frame of shapes of mixed kinds and sizes at one density: it moves them,
// finds the pairs, and tests each.
func BenchmarkShapes(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r, side := rng.New(1), fixed.Sqrt(fixed.FromInt(n))*8
			shapes, motions, bounds := make([]geom.Shape, n), make([]fixed.Vec2, n), make([]geom.Rect, n)
			for i := range shapes {
				size := r.FixedRange(fixed.Half, 3*fixed.One)
				if i%200 == 0 {
					size *= 16
				}
				corner := fixed.Vec2{X: size, Y: size / 2}
				shape := [...]geom.Shape{geom.Circle(corner, size/2), geom.Box(fixed.Vec2{}, corner), geom.Capsule(fixed.Vec2{}, corner, size/4)}[i%3]
				shapes[i] = shape.Rotated(r.FixedRange(0, fixed.TwoPi)).Moved(fixed.Vec2{X: r.FixedRange(0, side), Y: r.FixedRange(0, side)})
				motions[i] = fixed.Vec2{X: fixed.Half}.Rotate(r.FixedRange(0, fixed.TwoPi))
			}
			var broad geom.BroadPhase
			var pairs []geom.Pair
			for frame := 0; b.Loop(); frame++ {
				for i := range shapes {
					if (frame+i)%16 == 0 {
						motions[i] = motions[i].Neg()
					}
					shapes[i] = shapes[i].Moved(motions[i])
					bounds[i] = shapes[i].Bounds()
				}
				broad.Build(bounds)
				pairs, _ = broad.AppendPairs(pairs[:0], 10*n)
				for _, pair := range pairs {
					geom.Overlap(shapes[pair.A], shapes[pair.B])
				}
			}
			b.ReportMetric(float64(len(pairs)), "pairs")
		})
		b.Run(fmt.Sprint(n, "/broad"), func(b *testing.B) {
			r, side, bounds := rng.New(1), fixed.Sqrt(fixed.FromInt(n))*8, make([]geom.Rect, n)
			for i := range bounds {
				bounds[i] = geom.Circle(fixed.Vec2{X: r.FixedRange(0, side), Y: r.FixedRange(0, side)}, r.FixedRange(0, 3*fixed.One)).Bounds()
			}
			var broad geom.BroadPhase
			var pairs []geom.Pair
			for b.Loop() {
				broad.Build(bounds)
				pairs, _ = broad.AppendPairs(pairs[:0], 10*n)
			}
			b.ReportMetric(float64(len(pairs)), "pairs")
		})
	}
}
