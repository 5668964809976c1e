package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

func TestKnownValues(t *testing.T) {
	const one, half = fixed.One, fixed.Half
	for name, c := range map[string]struct{ got, want fixed.Num }{
		"-1/2":              {(-one).Div(2 * one), -32768},
		"1587/2000":         {(1587 * one).Div(2000 * one), 52003},
		"1/raw -2":          {one.Div(-2), fixed.FromInt(-32768)},
		"Min/-1":            {fixed.Min.Div(-one), fixed.Max},
		"tiny/0":            {fixed.Epsilon.Div(0), fixed.Max},
		"-tiny/0":           {(-fixed.Epsilon).Div(0), fixed.Min},
		"Min/0":             {fixed.Min.Div(0), fixed.Min},
		"0/0":               {fixed.Num(0).Div(0), 0},
		"Ratio(-1, 0)":      {fixed.Ratio(-1, 0), fixed.Min},
		"Ratio(0, 0)":       {fixed.Ratio(0, 0), 0},
		"-3.5 mod 2":        {(-7 * half).Mod(2 * one), -3 * half},
		"Min mod -tiny":     {fixed.Min.Mod(-1), 0},
		"1 mod 0":           {one.Mod(0), 0},
		"Floor(-0.5)":       {(-half).Floor(), -one},
		"Ceil(-0.5)":        {(-half).Ceil(), 0},
		"Ceil(tiny)":        {fixed.Epsilon.Ceil(), one},
		"Ceil(Max)":         {fixed.Max.Ceil(), fixed.Max},
		"Round(-2.5)":       {(-5 * half).Round(), -3 * one},
		"Round(Max)":        {fixed.Max.Round(), fixed.Max},
		"Clamp reversed":    {half.Clamp(one, 0), one},
		"FromInt(MaxInt)":   {fixed.FromInt(math.MaxInt), fixed.Max},
		"FromInt(MinInt)":   {fixed.FromInt(math.MinInt), fixed.Min},
		"float 40000":       {fixed.FromFloat(40000), fixed.Max},
		"float -40000":      {fixed.FromFloat(-40000), fixed.Min},
		"float NaN":         {fixed.FromFloat(math.NaN()), 0},
		"float +Inf":        {fixed.FromFloat(math.Inf(1)), fixed.Max},
		"float -Inf":        {fixed.FromFloat(math.Inf(-1)), fixed.Min},
		"float tie":         {fixed.FromFloat(-0x1p-17), -1},
		"float below a tie": {fixed.FromFloat(math.Nextafter(0x1p-17, 0)), 0},
		"HalfPi":            {fixed.HalfPi, fixed.FromFloat(math.Pi / 2)},
		"Pi":                {fixed.Pi, fixed.FromFloat(math.Pi)},
		"TwoPi":             {fixed.TwoPi, fixed.FromFloat(2 * math.Pi)},
		"Sqrt(-1)":          {fixed.Sqrt(-one), 0},
		"Log(0)":            {fixed.Log(0), fixed.Min},
		"Log(-1)":           {fixed.Log(-one), fixed.Min},
		"Asin(1)":           {fixed.Asin(one), 102944},
		"Asin(-1)":          {fixed.Asin(-one), -102944},
		"Acos(1)":           {fixed.Acos(one), 0},
		"Acos(below -1)":    {fixed.Acos(-65537), 205887},
		"Atan2(0, 0)":       {fixed.Atan2(0, 0), 0},
		"Atan2(0, -1)":      {fixed.Atan2(0, -one), fixed.Pi},
		"Pow(0, 0)":         {fixed.Pow(0, 0), one},
		"Pow(0, -1)":        {fixed.Pow(0, -one), fixed.Max},
		"Pow(-2, 0.5)":      {fixed.Pow(-2*one, half), 0},
		"Pow(-2, 15)":       {fixed.Pow(-2*one, 15*one), fixed.Min},
		"Pow(-0.5, 17)":     {fixed.Pow(-half, 17*one), -1},
		"Pow(2, -17)":       {fixed.Pow(2*one, -17*one), 1},
		"Pow(1.5, 17)":      {fixed.Pow(3*half, 17*one), (129140163 + 1) / 2},
	} {
		assert.Equal(t, c.want, c.got, name)
	}
	assert.Equal(t, -1, (-3 * half).Int())
}

func TestFrictionMirrors(t *testing.T) {
	friction := fixed.Ratio(9, 10)
	right, left := fixed.One, -fixed.One
	for range 500 {
		right, left = right.Mul(friction), left.Mul(friction)
		require.Equal(t, -right, left)
	}
}

func TestArithmeticIsCorrectlyRounded(t *testing.T) {
	r := rng.New(1)
	for range 4000 {
		a, b, c := draw(&r), draw(&r), draw(&r)
		check := func(name string, want *big.Rat, got fixed.Num) {
			require.Equal(t, nearest(want), got, "%s of raw %d, %d, %d", name, a, b, c)
		}
		check("Add", plus(exact(a), exact(b)), a.Add(b))
		check("Sub", minus(exact(a), exact(b)), a.Sub(b))
		check("Neg", minus(exact(0), exact(a)), a.Neg())
		check("Abs", new(big.Rat).Abs(exact(a)), a.Abs())
		check("Mul", product(a, b), a.Mul(b))
		check("Lerp", plus(exact(a), minus(product(b, c), product(a, c))), a.Lerp(b, c))
		if b != 0 {
			check("Div", big.NewRat(int64(a), int64(b)), a.Div(b))
		}
		require.Equal(t, nearestRoot(exact(max(a, 0))), fixed.Sqrt(a), "Sqrt of raw %d", a)
	}
}

func TestRatioTakesAnyInts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int().Draw(t, "n")
		d := rapid.Int().Filter(func(d int) bool { return d != 0 }).Draw(t, "d")
		require.Equal(t, nearest(big.NewRat(int64(n), int64(d))), fixed.Ratio(n, d))
	})
}

func TestWholeNumbersMatchPackageMath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := anyNum.Draw(t, "a")
		f := a.Float64()
		require.Equal(t, a, fixed.FromFloat(f))
		require.Equal(t, int(f), a.Int())
		require.Equal(t, fixed.FromFloat(math.Floor(f)), a.Floor())
		require.Equal(t, fixed.FromFloat(math.Ceil(f)), a.Ceil())
		require.Equal(t, fixed.FromFloat(math.Round(f)), a.Round())
	})
}
