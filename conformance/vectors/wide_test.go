package vectors

import (
	"testing"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

func TestWide(t *testing.T) {
	edges := []fixed.Wide{0, 1, -1, fixed.WideOne / 2, -fixed.WideOne / 2, fixed.WideOne, -fixed.WideOne, fixed.WideMax, fixed.WideMin}
	dice := rng.New(2)
	draw := func() fixed.Wide {
		if dice.IntN(6) == 0 {
			return edges[dice.IntN(len(edges))]
		}
		return fixed.Wide(dice.Uint64()) >> dice.IntN(60)
	}
	num := func() fixed.Num { return fixed.Num(dice.Uint64()) >> dice.IntN(28) }
	var lines vectorLines
	for range 40 {
		a, b, k := draw(), draw(), num()
		lines.put("neg", raw(a), a.Neg())
		lines.put("abs", raw(a), a.Abs())
		lines.put("floor", raw(a), a.Floor())
		lines.put("ceil", raw(a), a.Ceil())
		lines.put("round", raw(a), a.Round())
		lines.put("sqrt", raw(a), a.Sqrt())
		lines.put("num", raw(a), a.Num())
		lines.put("text", raw(a), a.String())
		lines.put("add", raw(a, b), a.Add(b))
		lines.put("sub", raw(a, b), a.Sub(b))
		lines.put("mul", raw(a, b), a.Mul(b))
		lines.put("div", raw(a, b), a.Div(b))
		lines.put("mod", raw(a, b), a.Mod(b))
		lines.put("hypot", raw(a, b), fixed.Hypot(a, b))
		lines.put("lerp", raw(a, b, k), a.Lerp(b, k))

		p, q := fixed.Vec2{X: num(), Y: num()}, fixed.Vec2{X: num(), Y: num()}
		lines.put("lensq2", raw(p), p.LenSq())
		lines.put("distsq2", raw(p, q), p.DistSq(q))
		lines.put("dotwide2", raw(p, q), p.DotWide(q))
		lines.put("crosswide2", raw(p, q), p.CrossWide(q))
		lines.put("project2", raw(p, q), p.Project(q))
		lines.put("reflect2", raw(p, q), p.Reflect(q))
		u, v := fixed.Vec3{X: num(), Y: num(), Z: num()}, fixed.Vec3{X: num(), Y: num(), Z: num()}
		lines.put("distsq3", raw(u, v), u.DistSq(v))
		lines.put("dotwide3", raw(u, v), u.DotWide(v))
		lines.put("project3", raw(u, v), u.Project(v))
		lines.put("reflect3", raw(u, v), u.Reflect(v))
	}
	pin(t, "wide.txt", lines)
}
