package vectors

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/nav"
	"github.com/tandem/tandem/rng"
)

// keypad writes a step as its digit, with 1 up and to the left.
func keypad(from, to nav.Cell) byte { return byte('5' + (to.X - from.X) + 3*(to.Y-from.Y)) }

func TestNav(t *testing.T) {
	var lines vectorLines
	dice := rng.New(4)
	for _, c := range []struct{ width, height, oneIn int }{{12, 9, 4}, {24, 24, 6}, {70, 20, 9}, {40, 70, 60}} {
		grid, err := nav.NewGrid(c.width, c.height)
		require.NoError(t, err)
		picture := func(glyph func(nav.Cell) byte) string {
			var text strings.Builder
			for i := range int32(c.width * c.height) {
				text.WriteByte(glyph(nav.Cell{X: i % int32(c.width), Y: i / int32(c.width)}))
			}
			return text.String()
		}
		lines.put("grid", raw(c.width, c.height), picture(func(at nav.Cell) byte {
			grid.SetBlocked(at, dice.IntN(c.oneIn) == 0)
			if grid.SetCost(at, uint8(max(dice.Range(-20, 10), 1))); grid.Blocked(at) {
				return '#'
			}
			return '0' + grid.Cost(at)
		}))
		cell := func() nav.Cell { return nav.Cell{X: int32(dice.IntN(c.width)), Y: int32(dice.IntN(c.height))} }
		spot := func() fixed.Vec2 { return cell().Center().Add(fixed.Vec2{X: dice.Fixed(), Y: dice.Fixed()}) }

		var finder nav.Finder
		for range 25 {
			search, budget := nav.Search{From: cell(), To: cell()}, 1<<30
			path, _ := finder.Resume(nil, grid, &search, &budget)
			steps := []byte{}
			for i, at := range path {
				steps = append(steps, keypad(path[max(i-1, 0)], at))
			}
			lines.put("path", raw(search.From, search.To), search.Steps, "["+string(steps)+"]", grid.Smooth(path))
			from, to := spot(), spot()
			lines.put("sees", raw(from, to), grid.Sees(from, to))
			lines.put("slide", raw(from, to.Sub(from)), grid.Slide(from, to.Sub(from)))
		}

		for _, budget := range []int{50, 1 << 30} {
			var field nav.Field
			first, second, probe, left := cell(), cell(), cell(), budget
			field.Start(grid, first, second)
			field.Grow(grid, &left)
			cost, _ := field.Cost(probe)
			lines.put("field", raw(first, second, budget, probe), cost, field.Direction(probe.Center()), picture(func(at nav.Cell) byte {
				if next, known := field.Next(at); known {
					return keypad(at, next)
				}
				return '0'
			}))
		}
	}
	for _, n := range []int{2, 12, 50} {
		units := make([]fixed.Vec2, n)
		for i := range units[n/2:] { // the rest stand on one spot
			units[i] = fixed.Vec2{X: dice.Fixed() * 3, Y: dice.Fixed() * 3}
		}
		lines.put("pushes", raw(fixed.One, units), new(nav.Crowd).AppendPushes(nil, units, fixed.One))
	}
	pin(t, "nav.txt", lines)
}
