package geom_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

// checkScenes tries a property on several scenes for each of rapid's runs.
func checkScenes(t *testing.T, property func(*rapid.T, scene)) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t, newScene(t))
		}
	})
}

func saturated(v fixed.Vec2) bool { return v.X.Abs() == fixed.Max || v.Y.Abs() == fixed.Max }

func TestOverlapIsExact(t *testing.T) {
	checkScenes(t, func(t *rapid.T, s scene) {
		a, mirroredA := s.shapes()
		b, mirroredB := s.shapes()
		contact, overlaps := geom.Overlap(a, b)
		exact := gapBetween(cloudOf(a), cloudOf(b))
		require.Equal(t, exact.deeperThan(0) > 0, overlaps)
		if corners := a.AppendCorners(nil); thin(a) && len(corners) == 1 {
			require.Equal(t, exact.deeperThan(0) >= 0, b.Contains(corners[0]))
		}
		if !overlaps || contact.Depth == fixed.Max {
			return
		}
		require.Positive(t, exact.deeperThan(contact.Depth-1))
		require.LessOrEqual(t, exact.deeperThan(contact.Depth), 0)

		if normals := exact.normals(); normals[contact.Normal] {
			after := gapBetween(cloudOf(a).at(contact.Push, fixed.One), cloudOf(b))
			require.LessOrEqual(t, after.deeperThan(0), 0, "Push ends the overlap")
			require.InDelta(t, float64(contact.Depth), math.Hypot(float64(contact.Push.X), float64(contact.Push.Y)), 1.5)
		} else {
			require.Greater(t, len(normals), 1, "only a tie may have another normal")
			require.True(t, contact.Normal.X == 0 || contact.Normal.Y == 0)
		}

		swapped, _ := geom.Overlap(b, a)
		require.Equal(t, geom.Contact{Normal: contact.Normal.Neg(), Depth: contact.Depth, Push: contact.Push.Neg()}, swapped)
		opposite, _ := geom.Overlap(mirroredA, mirroredB)
		require.Equal(t, geom.Contact{Normal: mirror(contact.Normal), Depth: contact.Depth, Push: mirror(contact.Push)}, opposite)
	})
}

func TestSweepIsExact(t *testing.T) {
	checkScenes(t, func(t *rapid.T, s scene) {
		a, mirroredA := s.shapes()
		b, mirroredB := s.shapes()
		motion := s.vec()
		if rapid.Bool().Draw(t, "aimed") {
			if motion = b.AppendCorners(nil)[0].Sub(a.AppendCorners(nil)[0]); saturated(motion) {
				return
			}
		}
		hit, hits := geom.Sweep(a, motion, b)
		opposite, oppositeHits := geom.Sweep(mirroredA, mirror(motion), mirroredB)
		require.Equal(t, hits, oppositeHits)
		require.Equal(t, geom.Hit{Time: hit.Time, Travel: mirror(hit.Travel), Normal: mirror(hit.Normal), Inside: hit.Inside}, opposite)

		mover, target := cloudOf(a), cloudOf(b)
		depthUntil := func(time fixed.Num) int { return gapBetween(mover.between(motion, 0, time), target).deeperThan(0) }
		start, whole := depthUntil(0), depthUntil(fixed.One)
		require.Equal(t, start > 0, hit.Inside)
		switch {
		case start > 0:
			contact, _ := geom.Overlap(a, b)
			require.Equal(t, geom.Hit{Normal: contact.Normal, Inside: true}, hit)
			return
		case start == 0 && thin(a): // it may be leaving
			require.True(t, hits || whole == 0)
			require.Zero(t, hit.Time)
			require.Zero(t, hit.Travel)
			return
		}
		limit := 1 // of the depth's sign, from which it is a hit
		if thin(a) {
			limit = 0
		}
		require.Equal(t, whole >= limit, hits)
		if !hits {
			return
		}
		require.LessOrEqual(t, depthUntil(hit.Time), 0, "Time is not late")
		require.True(t, hit.Time == 0 || depthUntil(hit.Time-1) < limit)
		require.GreaterOrEqual(t, depthUntil(hit.Time+1), limit, "Time is not early")

		stopped := gapBetween(mover.at(hit.Travel, fixed.One), target)
		require.LessOrEqual(t, gapBetween(mover.between(hit.Travel, 0, fixed.One), target).deeperThan(0), 0, "Travel is free")
		require.Positive(t, stopped.deeperThan(-2), "Travel is not short")
		require.InDelta(t, float64(motion.X)*hit.Time.Float64(), float64(hit.Travel.X), math.Abs(motion.X.Float64())+1.01)
		require.InDelta(t, float64(motion.Y)*hit.Time.Float64(), float64(hit.Travel.Y), math.Abs(motion.Y.Float64())+1.01)
		require.InDelta(t, float64(fixed.One), float64(hit.Normal.Len()), 1)
		if radii := a.Radius().Add(b.Radius()); radii > fixed.One { // else the normal turns too fast to compare
			for normal := range stopped.normals() {
				require.LessOrEqual(t, normal.Dist(hit.Normal), 4*fixed.Epsilon)
			}
		}
	})
}

func TestABulletPassesNoThinWallInAnyNumberOfSteps(t *testing.T) {
	checkScenes(t, func(t *rapid.T, s scene) {
		a, b, at := s.vec().Div(4*fixed.One), s.vec().Div(4*fixed.One), s.vec().Div(4*fixed.One)
		wall, aim := geom.Segment(a, b), a.Lerp(b, fixed.Half)
		for i := 0; i < 4 && !wall.Contains(at); i++ {
			motion := aim.Sub(at)
			if hit, ok := geom.Cast(at, motion, wall); ok {
				motion = hit.Travel
			}
			at = at.Add(motion)
			require.False(t, wall.Contains(at))
		}
	})
}

func TestWhatTouchingMeans(t *testing.T) {
	floor, next := geom.Box(xy(0, 10), xy(10, 20)), geom.Box(xy(10, 10), xy(20, 20))
	for _, standing := range []geom.Shape{geom.Box(xy(2, 6), xy(4, 10)), geom.Circle(xy(3, 8), 2*fixed.One)} {
		for _, ground := range []geom.Shape{floor, next} {
			_, hits := geom.Sweep(standing, xy(30, 0), ground)
			assert.False(t, hits, "it slides over a seam")
		}
		hit, hits := geom.Sweep(standing, xy(5, 1), floor)
		assert.True(t, hits)
		assert.Equal(t, geom.Hit{Normal: xy(0, -1)}, hit)
	}

	hit, _ := geom.Cast(xy(10, 0), xy(0, 40), floor)
	assert.Equal(t, geom.Hit{Time: fixed.One / 4, Travel: xy(0, 10), Normal: xy(0, -1)}, hit, "a ray down a seam")
	for _, x := range []int{0, 5, 10} {
		_, left := geom.Cast(xy(x, 10), xy(-3, -40), floor)
		_, right := geom.Cast(xy(x, 10), xy(3, -40), floor)
		_, down := geom.Cast(xy(x, 10), xy(0, 40), floor)
		assert.Equal(t, []bool{false, false, true}, []bool{left, right, down}, "a ray that leaves the floor")
	}
	travel, _ := geom.Slide(geom.Circle(xy(4, 8), 0), xy(12, 12), []geom.Shape{floor, next})
	assert.Equal(t, xy(12, 2).Sub(fixed.Vec2{Y: fixed.Epsilon}), travel, "a point slides over a seam")

	hit, _ = geom.Sweep(geom.Box(xy(-4, 6), xy(-2, 8)), xy(4, 4), floor)
	assert.Equal(t, xy(0, -1), hit.Normal, "corner to corner is a landing")
	roof, _ := geom.Polygon(xy(0, 0), xy(-5, 5), xy(5, 5))
	hit, _ = geom.Cast(xy(0, -9), xy(0, 20), roof)
	assert.Equal(t, xy(0, -1), hit.Normal)

	contact, _ := geom.Overlap(geom.Circle(xy(1, 1), fixed.One), geom.Circle(xy(1, 1), fixed.One))
	assert.Equal(t, geom.Contact{Depth: 2 * fixed.One}, contact)
	contact, _ = geom.Overlap(geom.Box(xy(-3, 8), xy(1, 11)), floor)
	assert.Equal(t, geom.Contact{Normal: xy(0, -1), Depth: fixed.One, Push: xy(0, -1)}, contact, "a tie goes to the vertical")
}

func TestPolygon(t *testing.T) {
	square, err := geom.Polygon(xy(0, 0), xy(4, 4), xy(2, 0), xy(0, 4), xy(4, 0), xy(4, 4))
	require.NoError(t, err)
	assert.Equal(t, geom.Box(xy(4, 0), xy(0, 4)), square)
	turned := square.Rotated(fixed.HalfPi)
	assert.True(t, turned.Contains(xy(-3, 3)) && !turned.Contains(xy(3, 3)))

	_, err = geom.Polygon(xy(0, 0), xy(4, 0), xy(1, 1), xy(0, 4))
	require.ErrorContains(t, err, "not convex: corner 2, {1 1}")
	var limit *tandem.LimitError
	_, err = geom.Polygon(make([]fixed.Vec2, 9)...)
	require.ErrorAs(t, err, &limit)
	_, err = geom.Polygon()
	require.ErrorAs(t, err, &limit)
}

func TestMovedAndMirroredKeepTheForm(t *testing.T) {
	checkScenes(t, func(t *rapid.T, s scene) {
		shape, mirrored := s.shapes()
		require.Equal(t, mirrored, shape.Mirrored())
		by := s.vec()
		before, after := shape.AppendCorners(nil), shape.Moved(by).AppendCorners(nil)
		if !slices.ContainsFunc(after, saturated) {
			require.Equal(t, before[0].Add(by), after[0])
		}
		for i := range before {
			require.Equal(t, after[0].Sub(before[0]), after[i].Sub(before[i]))
			require.True(t, shape.Bounds().Touches(geom.Rect{Min: before[i], Max: before[i]}))
		}
	})
}

func TestTheZeroShapeMeetsNothing(t *testing.T) {
	var empty geom.Shape
	all := geom.Circle(fixed.Vec2{}, fixed.Max)
	for _, s := range []geom.Shape{empty, empty.Rounded(fixed.One), empty.Moved(xy(1, 1)), empty.Mirrored(), empty.Rotated(fixed.One)} {
		assert.Equal(t, empty, s)
	}
	_, overlaps := geom.Overlap(empty, all)
	_, hits := geom.Sweep(empty, xy(9, 9), all)
	_, isHit := geom.Sweep(all, xy(9, 9), empty)
	assert.False(t, overlaps || hits || isHit || empty.Contains(fixed.Vec2{}))
}
