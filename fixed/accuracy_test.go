package fixed_test

import (
	"flag"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

var exhaustive = flag.Bool("exhaustive", false, "try every input of the one-argument functions, and 1,000 times the random samples")

// samples scales a default number of random trials.
func samples(n int) int {
	if *exhaustive {
		return 1000 * n
	}
	return n
}

// worstError tracks the distance from a float64 reference, which is good to
// 2⁻¹⁶ ULP or better.
type worstError struct {
	ulp  float64
	args [2]fixed.Num
}

func (w *worstError) observe(got fixed.Num, want float64, args [2]fixed.Num) {
	raw := max(float64(fixed.Min), min(want*float64(fixed.One), float64(fixed.Max)))
	if ulp := math.Abs(float64(got) - raw); ulp > w.ulp || math.IsNaN(ulp) {
		w.ulp, w.args = ulp, args
	}
}

func (w *worstError) assertWithin(t *testing.T, bound float64) {
	t.Helper()
	t.Logf("worst error %.5f ULP, at raw %d", w.ulp, w.args)
	assert.True(t, w.ulp <= bound, "the bound is %v ULP", bound)
}

var unary = []struct {
	name      string
	f         func(fixed.Num) fixed.Num
	reference func(float64) float64
	lo, hi    fixed.Num // outside these the result is constant
	bound     float64
}{
	{"Sqrt", fixed.Sqrt, math.Sqrt, 0, fixed.Max, 0.5},
	{"Sin", fixed.Sin, math.Sin, fixed.Min, fixed.Max, 0.51},
	{"Cos", fixed.Cos, math.Cos, fixed.Min, fixed.Max, 0.51},
	{"Tan", fixed.Tan, math.Tan, fixed.Min, fixed.Max, 0.51},
	{"Asin", fixed.Asin, math.Asin, -fixed.One, fixed.One, 0.51},
	{"Acos", fixed.Acos, math.Acos, -fixed.One, fixed.One, 0.51},
	{"Exp", fixed.Exp, math.Exp, -12 * fixed.One, 12 * fixed.One, 0.51},
	{"Log", fixed.Log, math.Log, 0, fixed.Max, 0.51},
}

func TestAccuracy(t *testing.T) {
	for _, u := range unary {
		t.Run(u.name, func(t *testing.T) {
			var worst worstError
			try := func(x fixed.Num) {
				worst.observe(u.f(x), u.reference(x.Clamp(u.lo, u.hi).Float64()), [2]fixed.Num{x})
			}
			stride := (int64(u.hi)-int64(u.lo))>>19 | 1
			if *exhaustive {
				stride = 1
			}
			for raw := int64(u.lo); raw <= int64(u.hi); raw += stride {
				try(fixed.Num(raw))
			}
			r := rng.New(2)
			for range 100_000 {
				try(draw(&r))
			}
			worst.assertWithin(t, u.bound)
		})
	}
}

func TestTanNearEveryPole(t *testing.T) {
	var worst worstError
	for pole := math.Pi / 2; pole < 32767; pole += math.Pi {
		for x := fixed.FromFloat(pole) - 4; x <= fixed.FromFloat(pole)+4; x++ {
			worst.observe(fixed.Tan(x), math.Tan(x.Float64()), [2]fixed.Num{x})
		}
	}
	worst.assertWithin(t, 0.51)
}

func TestAtan2Accuracy(t *testing.T) {
	var worst worstError
	r := rng.New(3)
	for range samples(200_000) {
		y, x := draw(&r), draw(&r)
		worst.observe(fixed.Atan2(y, x), math.Atan2(y.Float64(), x.Float64()), [2]fixed.Num{y, x})
	}
	worst.assertWithin(t, 0.51)
}

func TestPowAccuracy(t *testing.T) {
	var worst worstError
	try := func(x, y fixed.Num) {
		// math.Pow squares repeatedly, which loses too much for a large y.
		want := math.Exp(min(y.Float64()*math.Log(math.Abs(x.Float64())), 20))
		if x < 0 && y.Int()%2 != 0 {
			want = -want
		}
		worst.observe(fixed.Pow(x, y), want, [2]fixed.Num{x, y})
	}
	r := rng.New(4)
	for range samples(30_000) {
		x := max(draw(&r).Abs(), 1)
		try(x, draw(&r))
		try(-x, draw(&r).Floor())
		// Errors grow with the result, and with y when x is near 1.
		for _, x := range []fixed.Num{x, r.FixedRange(fixed.One-600, fixed.One+600)} {
			try(x, fixed.FromFloat(r.FixedRange(8*fixed.One, 11*fixed.One).Float64()/math.Log(x.Float64())))
		}
	}
	worst.assertWithin(t, 0.51)
}

func TestExactIdentities(t *testing.T) {
	r := rng.New(5)
	for range samples(50_000) {
		x, y := max(draw(&r), -fixed.Max), draw(&r)
		check := func(name string, holds bool) {
			if !holds {
				t.Fatalf("%s fails for raw %d, %d", name, x, y)
			}
		}
		check("Sin is odd", fixed.Sin(-x) == -fixed.Sin(x))
		check("Cos is even", fixed.Cos(-x) == fixed.Cos(x))
		check("Tan is odd", max(fixed.Tan(-x), -fixed.Max) == max(fixed.Tan(x).Neg(), -fixed.Max))
		check("Asin is odd", fixed.Asin(-x) == -fixed.Asin(x))
		check("Atan2 is odd in y", x == 0 || fixed.Atan2(-x, y) == -fixed.Atan2(x, y))
		check("Pow(x, 1) is x", fixed.Pow(x, fixed.One) == x)
		check("Pow(x, 2) is x*x", fixed.Pow(x, 2*fixed.One) == x.Mul(x))
		check("Pow(x, -1) is 1/x", fixed.Pow(x, -fixed.One) == fixed.One.Div(x))
	}
}
