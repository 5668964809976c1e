//go:build hosts

package mathtest

import (
	"fmt"
	"math"
	"strconv"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// sampler collects vectors, from arguments that favour the edges of their types.
type sampler struct {
	dice    rng.Rand
	vectors []string
}

var edges = []fixed.Num{
	0, 1, -1, 2, fixed.Half, -fixed.Half, fixed.One, -fixed.One, fixed.One - 1, fixed.One + 1, -fixed.One - 1,
	fixed.HalfPi, fixed.Pi, -fixed.Pi, fixed.TwoPi, fixed.Max, fixed.Max - 1, fixed.Min, fixed.Min + 1,
}

func pick[T any](s *sampler, choices ...T) T { return choices[s.dice.IntN(len(choices))] }

// like returns an argument of the same type as example.
func (s *sampler) like(example any) any {
	switch example.(type) {
	case fixed.Num:
		return s.num()
	case fixed.Vec2:
		return s.vec2()
	case fixed.Vec3:
		return s.vec3()
	case int:
		return s.integer()
	case float64:
		return s.float()
	}
	panic(fmt.Sprintf("no sampler for %T", example))
}

func (s *sampler) num() fixed.Num {
	switch s.dice.IntN(8) {
	case 0, 1:
		return pick(s, edges...)
	case 2:
		return pick[fixed.Num](s, 1, -1)<<s.dice.IntN(32) + fixed.Num(s.dice.Range(-1, 2))
	case 3: // ties, and the poles of the tangent
		return pick(s, fixed.Half, fixed.HalfPi)*fixed.Num(s.dice.Range(-40, 40)) + fixed.Num(s.dice.Range(-1, 2))
	}
	return fixed.Num(s.dice.Uint64()) >> s.dice.IntN(31) // of every magnitude alike
}

// component returns a source of components, for a vector that is now and then tiny or huge throughout.
func (s *sampler) component() func() fixed.Num {
	tiny := func() fixed.Num { return pick[fixed.Num](s, 0, 0, 1, -1) }
	huge := func() fixed.Num { return pick(s, fixed.Min, fixed.Max) }
	return pick(s, tiny, huge, s.num, s.num, s.num, s.num, s.num, s.num)
}

func (s *sampler) vec2() fixed.Vec2 {
	next := s.component()
	return fixed.Vec2{X: next(), Y: next()}
}

func (s *sampler) vec3() fixed.Vec3 {
	next := s.component()
	return fixed.Vec3{X: next(), Y: next(), Z: next()}
}

func (s *sampler) integer() int {
	switch s.dice.IntN(4) {
	case 0:
		return pick(s, 0, 1, -1, 32767, 32768, -32768, -32769, math.MaxInt, math.MinInt, math.MinInt+1)
	case 1:
		return pick(s, 1, -1)<<s.dice.IntN(strconv.IntSize) + s.dice.Range(-1, 2)
	}
	return int(s.dice.Uint64()) >> s.dice.IntN(strconv.IntSize)
}

func (s *sampler) tie() float64 { return (float64(s.num()) + pick(s, 0.5, -0.5)) / float64(fixed.One) }

func (s *sampler) float() float64 {
	switch s.dice.IntN(5) {
	case 0:
		return pick(s, 1.0, -1.0) * pick(s, 0, math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64, 32768)
	case 1:
		return math.Float64frombits(s.dice.Uint64())
	case 2:
		return math.Ldexp(float64(s.num()), s.dice.Range(-40, 4))
	}
	tie := s.tie()
	return math.Nextafter(tie, tie+float64(s.dice.Range(-1, 2)))
}

// decimal returns a number as text, often with a stray byte in it.
func (s *sampler) decimal() string {
	text := strconv.FormatFloat(pick(s, s.tie(), s.float()), pick[byte](s, 'f', 'e', 'E'), s.dice.Range(-1, 25), 64)
	text = pick(s, text, text, text, s.num().String(), "")
	for range pick(s, 0, 0, 1, 1, 3) {
		at := pick(s, 0, len(text), s.dice.IntN(len(text)))
		text = text[:at] + pick(s, "0", "9", ".", "-", "+", "e", " ", "\t", "\r", "\n", "\x00", "\xff", "_", "/", ":") + text[at:]
	}
	return text
}
