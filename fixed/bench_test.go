package fixed_test

import (
	"math"
	"testing"
	"time"

	"github.com/tandem/tandem/fixed"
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
			// Alternating the loops and keeping each one's best time lets the
			// ratio hold on a busy machine.
			fixedTime, floatTime := time.Hour, time.Hour
			for b.Loop() {
				fixedTime = min(fixedTime, timeBatch(bench.fixed, o))
				floatTime = min(floatTime, timeBatch(bench.float, o))
			}
			b.ReportMetric(float64(fixedTime)/batch, "ns/op")
			b.ReportMetric(float64(floatTime)/batch, "float64-ns/op")
			b.ReportMetric(float64(fixedTime)/float64(floatTime), "ratio")
		})
	}
}

func timeBatch(loop func(*operands), o *operands) time.Duration {
	start := time.Now()
	loop(o)
	return time.Since(start)
}
