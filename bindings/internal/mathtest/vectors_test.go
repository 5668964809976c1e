//go:build hosts

package mathtest

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// functions are those whose vectors are simply their arguments and result.
var functions = []struct {
	name string
	call any
}{
	{"fromint", fixed.FromInt}, {"ratio", fixed.Ratio}, {"fromfloat", fixed.FromFloat},
	{"int", fixed.Num.Int}, {"float64", fixed.Num.Float64}, {"text", fixed.Num.String},
	{"neg", fixed.Num.Neg}, {"abs", fixed.Num.Abs}, {"floor", fixed.Num.Floor}, {"ceil", fixed.Num.Ceil}, {"round", fixed.Num.Round},
	{"sqrt", fixed.Sqrt}, {"sin", fixed.Sin}, {"cos", fixed.Cos}, {"tan", fixed.Tan}, {"asin", fixed.Asin}, {"acos", fixed.Acos},
	{"atan2", fixed.Atan2}, {"exp", fixed.Exp}, {"log", fixed.Log}, {"pow", fixed.Pow},
	{"add", fixed.Num.Add}, {"sub", fixed.Num.Sub}, {"mul", fixed.Num.Mul}, {"div", fixed.Num.Div}, {"mod", fixed.Num.Mod},
	{"clamp", fixed.Num.Clamp}, {"lerp", fixed.Num.Lerp},

	{"add2", fixed.Vec2.Add}, {"sub2", fixed.Vec2.Sub}, {"neg2", fixed.Vec2.Neg}, {"scale2", fixed.Vec2.Scale}, {"div2", fixed.Vec2.Div},
	{"lerp2", fixed.Vec2.Lerp}, {"dot2", fixed.Vec2.Dot}, {"cross2", fixed.Vec2.Cross}, {"len2", fixed.Vec2.Len}, {"dist2", fixed.Vec2.Dist},
	{"within2", fixed.Vec2.Within}, {"normalize2", fixed.Vec2.Normalize}, {"rotate2", fixed.Vec2.Rotate}, {"angle2", fixed.Vec2.Angle},

	{"add3", fixed.Vec3.Add}, {"sub3", fixed.Vec3.Sub}, {"neg3", fixed.Vec3.Neg}, {"scale3", fixed.Vec3.Scale}, {"div3", fixed.Vec3.Div},
	{"lerp3", fixed.Vec3.Lerp}, {"dot3", fixed.Vec3.Dot}, {"cross3", fixed.Vec3.Cross}, {"len3", fixed.Vec3.Len}, {"dist3", fixed.Vec3.Dist},
	{"within3", fixed.Vec3.Within}, {"normalize3", fixed.Vec3.Normalize}, {"rotate3", fixed.Vec3.Rotate},
}

// seededVectors returns what the Go packages give, in the golden vectors' format.
func seededVectors() []string {
	s := sampler{dice: rng.New(1)}
	s.putCorners()
	for range 3000 {
		for _, f := range functions {
			s.putCall(f.name, f.call)
		}
		s.putBoundaries()
		for range 4 {
			s.putParse(s.decimal())
		}
	}
	for range 700 {
		s.putSlices()
		s.putDraws()
	}
	return s.vectors
}

func (s *sampler) put(name, arguments string, results ...any) {
	s.vectors = append(s.vectors, name+arguments+" ->"+words(results...))
}

func (s *sampler) putCall(name string, function any) {
	call := reflect.ValueOf(function)
	var arguments []reflect.Value
	var text string
	for i := range call.Type().NumIn() {
		argument := s.like(reflect.Zero(call.Type().In(i)).Interface())
		arguments, text = append(arguments, reflect.ValueOf(argument)), text+words(argument)
	}
	s.put(name, text, call.Call(arguments)[0].Interface())
}

// putCorners adds the cases that are too few to leave to chance.
func (s *sampler) putCorners() {
	s.put("constants", "", fixed.Epsilon, fixed.Half, fixed.One, fixed.HalfPi, fixed.Pi, fixed.TwoPi, fixed.Max, fixed.Min)
	for _, f := range functions {
		if call, ok := f.call.(func(a, b fixed.Num) fixed.Num); ok {
			for _, a := range edges {
				for _, b := range edges {
					s.put(f.name, words(a, b), call(a, b))
				}
			}
		}
	}
	// Two products overflow 64 bits together, and the third takes back all it can.
	v, w := fixed.Vec3{X: fixed.Min, Y: fixed.Min, Z: fixed.Min}, fixed.Vec3{X: fixed.Min, Y: fixed.Min, Z: fixed.Max}
	s.put("dot3", words(v, w), v.Dot(w))
	tie := 17 * fixed.One
	s.put("pow", words(fixed.Half, tie), fixed.Pow(fixed.Half, tie))
	for _, text := range []string{
		"", "32767.99999237060546874", "32767.99999237060546875", "-32768.00000762939453124", "-32768.00000762939453125",
		"1e99999999999999999999", "1e-99999999999999999999", "0e99999999999999999999", "0." + strings.Repeat("0", 500) + "1e501",
	} {
		s.putParse(text)
	}
}

// putBoundaries adds arguments that depend on each other, or lie where a result turns.
func (s *sampler) putBoundaries() {
	v, w := s.vec3(), s.vec3()
	radius := v.Dist(w).Sub(fixed.Num(s.dice.IntN(2)))
	s.put("within3", words(v, w, radius), v.Within(w, radius))

	// The length of (n², n) is just under n² + ½, and that of (n², n, 1) just over.
	n := fixed.Num(s.dice.IntN(46341))
	nearTie := fixed.Vec3{X: n * n, Y: n, Z: fixed.Num(s.dice.IntN(2))}
	s.put("len3", words(nearTie), nearTie.Len())

	// An odd number of half ULP, in terms too wide for one 64-bit division.
	scale := s.dice.IntN(math.MaxInt >> 18)
	numerator, denominator := (2*s.dice.Range(-1000, 1000)+1)*scale, scale<<17
	s.put("ratio", words(numerator, denominator), fixed.Ratio(numerator, denominator))

	base, exponent := s.num(), fixed.FromInt(s.dice.Range(-20, 20))>>s.dice.IntN(4)
	s.put("pow", words(base, exponent), fixed.Pow(base, exponent))
}

func (s *sampler) putParse(text string) {
	result, err := fixed.Parse(text)
	status := "ok"
	if errors.Is(err, strconv.ErrRange) {
		status = "range"
	} else if err != nil {
		status = "syntax"
	}
	s.put("parse", words([]byte(text)), result, status)
}

func (s *sampler) putSlices() {
	points := make([]fixed.Vec2, s.dice.IntN(12))
	for i := range points {
		points[i] = s.vec2()
	}
	center, k := s.vec2(), s.num()
	s.put("appendwithinmany", words(center, k, points), fixed.AppendWithin(nil, points, center, k))

	squares := make([]uint64, len(points))
	fixed.SquaredDists(squares, points, center)
	s.put("squareddistsmany", words(center, points), squares)

	dst, src := s.dice.IntN(len(points)), s.dice.IntN(len(points))
	moved := slices.Clone(points)
	fixed.MulAdd(moved[dst:], moved[src:], k)
	s.put("muladdmany", words(dst, src, len(points)-max(dst, src), k, points), moved)
}

func (s *sampler) putDraws() {
	seed, stream := uint64(s.integer()), uint64(s.integer())
	start, origin := rng.Stream(seed, stream), words(seed, stream)
	switch s.dice.IntN(8) {
	case 0:
		start, origin = rng.Rand{}, words(0, -2)
	case 1, 2, 3:
		start, origin = rng.New(seed), words(seed, -1)
	}
	put := func(name, arguments string, draw func(*rng.Rand) any) {
		r, results := start, make([]any, 6)
		for i := range results {
			results[i] = draw(&r)
		}
		s.put(name, origin+arguments, results...)
	}
	lo, hi, a, b := s.integer(), s.integer(), s.num(), s.num()
	put("uint64", "", func(r *rng.Rand) any { return r.Uint64() })
	put("uint64n", words(uint64(hi)), func(r *rng.Rand) any { return r.Uint64N(uint64(hi)) })
	put("intn", words(hi), func(r *rng.Rand) any { return r.IntN(hi) })
	put("range", words(lo, hi), func(r *rng.Rand) any { return r.Range(lo, hi) })
	put("afterrange", words(lo, hi), func(r *rng.Rand) any { r.Range(lo, hi); return r.Uint64() })
	put("fixed", "", func(r *rng.Rand) any { return r.Fixed() })
	put("fixedrange", words(a, b), func(r *rng.Rand) any { return r.FixedRange(a, b) })

	peek := start
	for _, p := range []fixed.Num{a, peek.Fixed()} {
		put("chance", words(p), func(r *rng.Rand) any { return r.Chance(p) })
	}

	weights := make([]uint32, s.dice.IntN(6))
	for i := range weights {
		weights[i] = pick(s, 0, 1, 2, math.MaxUint32, uint32(s.num()))
	}
	put("weighted", words(weights), func(r *rng.Rand) any { return r.Weighted(weights) })

	alphabet := "abcdefghijklmnop"[:s.dice.Range(1, 17)]
	put("shuffle", words(alphabet), func(r *rng.Rand) any {
		letters := []byte(alphabet)
		r.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
		return string(letters)
	})

	put("encode", "", func(r *rng.Rand) any {
		encoded, _ := r.MarshalBinary()
		r.Uint64()
		return encoded
	})
	state, _ := s.dice.MarshalBinary()
	state = append(state, 0)[:pick(s, 32, 32, 32, 0, 31, 33)]
	put("decode", words(state), func(r *rng.Rand) any { return []any{r.UnmarshalBinary(state) == nil, r.Uint64()} })
}

// words writes values as the driver reads and prints them, with a space before each.
func words(values ...any) string {
	var out strings.Builder
	for _, value := range values {
		switch v := value.(type) {
		case fixed.Num:
			out.WriteString(" " + strconv.Itoa(int(v)))
		case fixed.Vec2:
			out.WriteString(words(v.X, v.Y))
		case fixed.Vec3:
			out.WriteString(words(v.X, v.Y, v.Z))
		case float64:
			out.WriteString(words(math.Float64bits(v)))
		case []byte:
			fmt.Fprintf(&out, " x%x", v)
		default:
			if list := reflect.ValueOf(v); list.Kind() == reflect.Slice {
				for _, element := range list.Seq2() {
					out.WriteString(words(element.Interface()))
				}
			} else {
				fmt.Fprint(&out, " ", v)
			}
		}
	}
	return out.String()
}
