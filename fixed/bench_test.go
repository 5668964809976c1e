package fixed_test

import (
	"math"
	"testing"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/internal/testkit/stopwatch"
	"github.com/tandem/tandem/rng"
)

// batch is large enough that a branch predictor cannot learn the operands.
const batch = 16384

// operands holds the same random values in both types. The loops over it are
// written out so that each operation inlines as it would in a game.
type operands struct {
	x, y, out    [batch]fixed.Num
	fx, fy, fout [batch]float64
}

func BenchmarkScalar(b *testing.B) {
	for _, bench := range []struct {
		name         string
		lo, hi       int
		fixed, float func(o *operands)
	}{
		{"Mul", -100, 100, func(o *operands) {
			for i := range batch {
				o.out[i] = o.x[i].Mul(o.y[i])
			}
		}, func(o *operands) {
			for i := range batch {
				o.fout[i] = o.fx[i] * o.fy[i]
			}
		}},
		{"Div", -100, 100, func(o *operands) {
			for i := range batch {
				o.out[i] = o.x[i].Div(o.y[i])
			}
		}, func(o *operands) {
			for i := range batch {
				o.fout[i] = o.fx[i] / o.fy[i]
			}
		}},
		{"Sqrt", 0, 1000, func(o *operands) {
			for i := range batch {
				o.out[i] = fixed.Sqrt(o.x[i])
			}
		}, func(o *operands) {
			for i := range batch {
				o.fout[i] = math.Sqrt(o.fx[i])
			}
		}},
		{"Sin", -7, 7, func(o *operands) {
			for i := range batch {
				o.out[i] = fixed.Sin(o.x[i])
			}
		}, func(o *operands) {
			for i := range batch {
				o.fout[i] = math.Sin(o.fx[i])
			}
		}},
		{"Cos", -7, 7, func(o *operands) {
			for i := range batch {
				o.out[i] = fixed.Cos(o.x[i])
			}
		}, func(o *operands) {
			for i := range batch {
				o.fout[i] = math.Cos(o.fx[i])
			}
		}},
		{"Atan2", -100, 100, func(o *operands) {
			for i := range batch {
				o.out[i] = fixed.Atan2(o.x[i], o.y[i])
			}
		}, func(o *operands) {
			for i := range batch {
				o.fout[i] = math.Atan2(o.fx[i], o.fy[i])
			}
		}},
		{"Exp", -10, 10, func(o *operands) {
			for i := range batch {
				o.out[i] = fixed.Exp(o.x[i])
			}
		}, func(o *operands) {
			for i := range batch {
				o.fout[i] = math.Exp(o.fx[i])
			}
		}},
		{"Log", 0, 1000, func(o *operands) {
			for i := range batch {
				o.out[i] = fixed.Log(o.x[i])
			}
		}, func(o *operands) {
			for i := range batch {
				o.fout[i] = math.Log(o.fx[i])
			}
		}},
	} {
		o, r := new(operands), rng.New(1)
		lo, hi := fixed.FromInt(bench.lo), fixed.FromInt(bench.hi)
		for i := range batch {
			o.x[i], o.y[i] = r.FixedRange(lo, hi), r.FixedRange(lo, hi)
			o.fx[i], o.fy[i] = o.x[i].Float64(), o.y[i].Float64()
		}
		b.Run(bench.name, func(b *testing.B) {
			fixedTime, floatTime := stopwatch.Race(b, func() { bench.fixed(o) }, func() { bench.float(o) })
			b.ReportMetric(float64(fixedTime)/batch, "ns/op")
			b.ReportMetric(float64(floatTime)/batch, "float64-ns/op")
			b.ReportMetric(float64(fixedTime)/float64(floatTime), "ratio")
		})
	}
}

// BenchmarkCrowd compares each slice function with its plain loop. About one
// point in thirty is within the radius.
func BenchmarkCrowd(b *testing.B) {
	if !fixed.VectorUnit {
		b.Skip("only the plain loops run here")
	}
	const units, radius = 10_000, 20 * fixed.One
	r := rng.New(1)
	anywhere := func() fixed.Num { return r.FixedRange(-100*fixed.One, 100*fixed.One) }
	points, moved := make([]fixed.Vec2, units), make([]fixed.Vec2, units)
	for i := range points {
		points[i] = fixed.Vec2{X: anywhere(), Y: anywhere()}
	}
	center, squares, found := fixed.Vec2{X: fixed.One}, make([]uint64, units), make([]int, 0, units)
	const k = fixed.One / 20
	for _, bench := range []struct {
		name         string
		vector, loop func()
	}{
		// The two move opposite ways, so that nothing drifts into saturation.
		{"MulAdd", func() { fixed.MulAdd(moved, points, k) }, func() { fixed.MulAddLoop(moved, points, -k) }},
		{"SquaredDists", func() { fixed.SquaredDists(squares, points, center) }, func() { fixed.SquaredDistsLoop(squares, points, center) }},
		{"AppendWithin", func() { fixed.AppendWithin(found, points, center, radius) }, func() {
			fixed.AppendWithinLoop(found, points, 0, center, uint64(radius)*uint64(radius))
		}},
	} {
		b.Run(bench.name, func(b *testing.B) {
			vector, loop := stopwatch.Race(b, bench.vector, bench.loop)
			b.ReportMetric(float64(vector)/units, "ns/op")
			b.ReportMetric(float64(loop)/float64(vector), "speedup")
		})
	}
}
