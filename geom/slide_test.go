package geom_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
	"github.com/tandem/tandem/rng"
)

func TestACornerNeitherTrapsNorLeaks(t *testing.T) {
	r := rng.New(5)
	for i := range 400 {
		turn, half := r.FixedRange(0, fixed.TwoPi), r.FixedRange(fixed.One/12, fixed.One)
		along := func(length int, angle fixed.Num) fixed.Vec2 { return xy(length, 0).Rotate(turn + angle) }
		thickness, radius := fixed.FromInt(i%2), fixed.FromInt(i/2%2*3)
		walls := []geom.Shape{geom.Capsule(fixed.Vec2{}, along(900, half), thickness), geom.Capsule(fixed.Vec2{}, along(900, -half), thickness)}
		mirrored := []geom.Shape{walls[1].Mirrored(), walls[0].Mirrored()}
		at := along(100, half/4)
		run := func(frames int, motion fixed.Vec2, bounces bool) {
			for range frames {
				ball := geom.Circle(at, radius)
				travel, normal := geom.Slide(ball, motion, walls)
				opposite, oppositeNormal := geom.Slide(ball.Mirrored(), mirror(motion), mirrored)
				require.Equal(t, [2]fixed.Vec2{mirror(travel), mirror(normal)}, [2]fixed.Vec2{opposite, oppositeNormal})
				if hit, index := geom.SweepAll(ball, motion, walls); bounces && index >= 0 {
					travel, motion = hit.Travel, motion.Reflect(hit.Normal)
				}
				at = at.Add(travel)
				_, inFirst := geom.Overlap(geom.Circle(at, radius), walls[0])
				_, inSecond := geom.Overlap(geom.Circle(at, radius), walls[1])
				between := along(900, half).CrossWide(at) <= 0 && along(900, -half).CrossWide(at) >= 0
				require.True(t, between && !inFirst && !inSecond, "case %d, at %v", i, at)
			}
		}
		if i%8 < 4 {
			run(12, at.Neg().Div(4*fixed.One), true)
			continue
		}
		run(14, along(-20, half/3), false)
		wedged := at
		run(1, along(-20, half/3), false)
		require.Less(t, at.Dist(wedged), fixed.One/100, "case %d: it rests", i)
		run(1, along(20, half*5/4), false)
		require.Greater(t, at.Dist(wedged), 19*fixed.One, "case %d: it leaves, along a wall", i)
	}
}

func TestTheOrderOfTargetsDecidesNothing(t *testing.T) {
	checkScenes(t, func(t *rapid.T, s scene) {
		corners := []fixed.Vec2{s.vec(), s.vec(), s.vec(), s.vec()}
		mover, mirrored := s.shapes()
		var walls, opposite []geom.Shape
		for i, corner := range corners[1:] {
			walls = append(walls, geom.Segment(corners[i], corner))
			opposite = slices.Insert(opposite, 0, walls[i].Mirrored())
		}
		motion := s.vec()
		travel, normal := geom.Slide(mover, motion, walls)
		for _, wall := range walls {
			_, before := geom.Overlap(mover, wall)
			_, after := geom.Overlap(mover.Moved(travel), wall)
			require.True(t, before || !after)
		}
		if reach := int64(s.steps) * int64(s.step); reach < 1<<28 { // or it may saturate
			oppositeTravel, oppositeNormal := geom.Slide(mirrored, mirror(motion), opposite)
			require.Equal(t, [2]fixed.Vec2{mirror(travel), mirror(normal)}, [2]fixed.Vec2{oppositeTravel, oppositeNormal})
		}
	})
	hit, _ := geom.SweepAll(geom.Circle(xy(0, -30), fixed.One), xy(0, 50), []geom.Shape{geom.Segment(xy(-9, -9), xy(0, 0)), geom.Segment(xy(9, -9), xy(0, 0))})
	assert.Equal(t, xy(0, -1), hit.Normal)
}

func TestASlideKeepsItsSpeedAlongAnyWall(t *testing.T) {
	r := rng.New(6)
	for i := range 300 {
		end := xy(r.Range(1, 30)*500, r.Range(-30, 30)*500)
		down := fixed.Vec2{X: -end.Y, Y: end.X}.Normalize()
		wall := []geom.Shape{geom.Segment(end.Neg(), end)}
		mover := [...]geom.Shape{geom.Circle(fixed.Vec2{}, fixed.One), geom.Box(xy(-1, -1), xy(1, 1)), geom.Circle(fixed.Vec2{}, 0)}[i%3].Moved(down.Scale(-2 * fixed.One))
		motion := end.Normalize().Scale(r.FixedRange(fixed.Half, 40*fixed.One)).Add(down.Scale(3 * fixed.One))
		for range 10 {
			travel, normal := geom.Slide(mover, motion, wall)
			require.Less(t, travel.Project(end).Dist(motion.Project(end)), fixed.One/100, "case %d", i)
			require.Less(t, normal.Dist(down.Neg()), 3*fixed.Epsilon)
			mover = mover.Moved(travel)
		}
	}
}

func TestAShapeThatStartsInsideCanOnlyLeave(t *testing.T) {
	walls, ball := []geom.Shape{geom.Box(xy(50, 0), xy(60, 9)), geom.Box(xy(-90, 0), xy(90, 90))}, geom.Circle(xy(0, -1), 2*fixed.One)
	for motion, want := range map[fixed.Vec2]fixed.Vec2{xy(3, 7): xy(3, 0), xy(3, -7): xy(3, -7)} {
		travel, _ := geom.Slide(ball, motion, walls)
		assert.Equal(t, want, travel)
	}
	hit, index := geom.SweepAll(ball, xy(70, 0), walls)
	assert.Equal(t, []any{true, 1}, []any{hit.Inside, index})
	_, index = geom.SweepAll(ball, xy(70, 0), nil)
	assert.Equal(t, -1, index)
}
