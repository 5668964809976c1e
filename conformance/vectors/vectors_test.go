package vectors

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
	"github.com/tandem/tandem/nav"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/state"
)

var add = flag.Bool("add", false, "write the vectors that are missing; none is ever changed")

// pin requires that a file holds exactly these lines.
func pin(t *testing.T, name string, lines []string) {
	text, err := os.ReadFile(name)
	require.True(t, err == nil || *add, "%v", err)
	stored := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range stored {
		require.Less(t, i, len(lines), "%s:%d is no longer checked", name, i+1)
		require.Equal(t, line, lines[i], "%s:%d", name, i+1)
	}
	if *add {
		require.NoError(t, os.WriteFile(name, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	} else {
		assert.Equal(t, len(lines), len(stored), "run with -add to store the new vectors")
	}
}

// raw writes numbers and vectors as their integers.
func raw(values ...any) string {
	var words []string
	for _, value := range values {
		switch v := value.(type) {
		case fixed.Num:
			words = append(words, strconv.Itoa(int(v)))
		case fixed.Wide:
			words = append(words, strconv.FormatInt(int64(v), 10))
		case []fixed.Vec2:
			words = append(words, strconv.Itoa(len(v)))
			for _, point := range v {
				words = append(words, raw(point))
			}
		case geom.Shape:
			words = append(words, raw(v.Radius(), v.AppendCorners(nil)))
		case geom.Rect:
			words = append(words, raw(v.Min, v.Max))
		case nav.Cell:
			words = append(words, raw(v.X, v.Y))
		case fixed.Vec2:
			words = append(words, raw(v.X, v.Y))
		case fixed.Vec3:
			words = append(words, raw(v.X, v.Y, v.Z))
		default:
			words = append(words, fmt.Sprint(v))
		}
	}
	return strings.Join(words, " ")
}

type vectorLines []string

func (l *vectorLines) put(name, arguments string, results ...any) {
	*l = append(*l, name+" "+arguments+" -> "+raw(results...))
}

func TestFixed(t *testing.T) {
	edges := []fixed.Num{0, 1, -1, fixed.Half, -fixed.Half, fixed.One, -fixed.One, -fixed.One - 1, fixed.HalfPi, fixed.Pi, fixed.Max, fixed.Min}
	dice := rng.New(1)
	draw := func() fixed.Num { // of every magnitude alike
		if dice.IntN(6) == 0 {
			return edges[dice.IntN(len(edges))]
		}
		return fixed.Num(int32(dice.Uint64()) >> dice.IntN(28))
	}
	var lines vectorLines
	put := lines.put
	for _, f := range []struct {
		name string
		call func(fixed.Num) fixed.Num
	}{
		{"neg", fixed.Num.Neg}, {"abs", fixed.Num.Abs}, {"floor", fixed.Num.Floor}, {"ceil", fixed.Num.Ceil}, {"round", fixed.Num.Round},
		{"sqrt", fixed.Sqrt}, {"sin", fixed.Sin}, {"cos", fixed.Cos}, {"tan", fixed.Tan}, {"asin", fixed.Asin}, {"acos", fixed.Acos},
		{"exp", fixed.Exp}, {"log", fixed.Log},
	} {
		arguments := slices.Clone(edges)
		for range 100 {
			arguments = append(arguments, draw())
		}
		for _, x := range arguments {
			put(f.name, raw(x), f.call(x))
		}
	}
	for _, f := range []struct {
		name string
		call func(a, b fixed.Num) fixed.Num
	}{
		{"add", fixed.Num.Add}, {"sub", fixed.Num.Sub}, {"mul", fixed.Num.Mul}, {"div", fixed.Num.Div}, {"mod", fixed.Num.Mod},
		{"atan2", fixed.Atan2}, {"pow", fixed.Pow},
	} {
		for range 150 {
			a, b := draw(), draw()
			put(f.name, raw(a, b), f.call(a, b))
		}
	}
	for range 40 {
		k := draw()
		a, b := fixed.Vec2{X: draw(), Y: draw()}, fixed.Vec2{X: draw(), Y: draw()}
		u, v := fixed.Vec3{X: draw(), Y: draw(), Z: draw()}, fixed.Vec3{X: draw(), Y: draw(), Z: draw()}
		put("text", raw(k), k.String())
		put("lerp", raw(a, k), a.X.Lerp(a.Y, k))
		put("len2", raw(a), a.Len())
		put("normalize2", raw(a), a.Normalize())
		put("rotate2", raw(a, k), a.Rotate(k))
		put("dist2", raw(a, b), a.Dist(b))
		put("dot2", raw(a, b), a.Dot(b))
		put("cross2", raw(a, b), a.Cross(b))
		put("within2", raw(a, b, k), a.Within(b, k))
		put("len3", raw(u), u.Len())
		put("normalize3", raw(u), u.Normalize())
		put("rotate3", raw(u, v, k), u.Rotate(v, k))
		put("dist3", raw(u, v), u.Dist(v))
		put("dot3", raw(u, v), u.Dot(v))
		put("cross3", raw(u, v), u.Cross(v))
	}
	for range 8 {
		const crowd = 11 // whole registers and a remainder
		k, center := draw(), fixed.Vec2{X: draw(), Y: draw()}
		var points, steps [crowd]fixed.Vec2
		for i := range crowd {
			points[i], steps[i] = fixed.Vec2{X: draw(), Y: draw()}, fixed.Vec2{X: draw(), Y: draw()}
		}
		moved, squares := points, [crowd]uint64{}
		fixed.MulAdd(moved[:], steps[:], k)
		fixed.SquaredDists(squares[:], points[:], center)
		radius := center.Dist(points[0])
		within := fixed.AppendWithin(nil, points[:], center, radius)
		for i, p := range points {
			put("muladd", raw(p, steps[i], k), moved[i])
			put("squareddists", raw(p, center), squares[i])
			put("appendwithin", raw(p, center, radius), slices.Contains(within, i))
		}
	}
	pin(t, "fixed.txt", lines)
}

func TestRNG(t *testing.T) {
	var lines []string
	for _, draw := range []struct {
		name, arguments string
		call            func(*rng.Rand) any
	}{
		{"uint64", "", func(r *rng.Rand) any { return r.Uint64() }},
		{"uint64n", " 12297829382473034411", func(r *rng.Rand) any { return r.Uint64N(12297829382473034411) }},
		{"intn", " 6", func(r *rng.Rand) any { return r.IntN(6) }},
		{"range", " -2000000000 2000000000", func(r *rng.Rand) any { return r.Range(-2e9, 2e9) }},
		{"fixed", "", func(r *rng.Rand) any { return r.Fixed() }},
		{"fixedrange", " -65536 205887", func(r *rng.Rand) any { return r.FixedRange(-fixed.One, fixed.Pi) }},
		{"chance", " 32768", func(r *rng.Rand) any { return r.Chance(fixed.Half) }},
		{"weighted", " 5 0 1 4", func(r *rng.Rand) any { return r.Weighted([]uint32{5, 0, 1, 4}) }},
		{"shuffle", " abcdefg", func(r *rng.Rand) any {
			letters := []byte("abcdefg")
			r.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
			return string(letters)
		}},
	} {
		for _, seed := range []uint64{0, 1, 1<<64 - 1} {
			for stream := -1; stream < 2; stream++ {
				r := rng.New(seed)
				if stream >= 0 {
					r = rng.Stream(seed, uint64(stream))
				}
				var results []any
				for range 6 {
					results = append(results, draw.call(&r))
				}
				lines = append(lines, fmt.Sprintf("%s %d %d%s -> %s", draw.name, seed, stream, draw.arguments, raw(results...)))
			}
		}
	}
	pin(t, "rng.txt", lines)
}

func encoded[T any](t *testing.T, notation string, value T) string {
	codec, err := state.NewCodec[T]()
	require.NoError(t, err)
	bytes := codec.Append(nil, &value)
	var loaded T
	require.NoError(t, codec.Load(&loaded, bytes))
	require.Equal(t, value, loaded)
	return fmt.Sprintf("%s -> %x", notation, bytes)
}

func TestState(t *testing.T) {
	type pair struct {
		A uint8
		B int64
	}
	type flat struct {
		A bool
		B int16
		C uint32
		D int
		E int8
	}
	type loose struct {
		A uint8
		B string
		C uint32
	}
	type nested struct {
		A uint16
		B [2]pair
		C []pair
	}
	var numbers state.Map[int16, int32]
	numbers.Set(7, 1)
	numbers.Set(-2, 3)
	var names state.Map[string, bool]
	names.Set("b", true)
	names.Set("ab", false)
	pin(t, "state.txt", []string{
		encoded(t, "struct{A bool; B int16; C uint32; D int; E int8} = {true, -2, 3, -4, 5}", flat{true, -2, 3, -4, 5}),
		encoded(t, `struct{A uint8; B string; C uint32} = {1, "hé", 2}`, loose{1, "hé", 2}),
		encoded(t, "struct{A uint16; B [2]struct{A uint8; B int64}; C []struct{A uint8; B int64}} = {1, {{2, 3}, {4, -5}}, {{6, 7}}}",
			nested{1, [2]pair{{2, 3}, {4, -5}}, []pair{{6, 7}}}),
		encoded(t, "[][]uint16 = {nil, {}, {1, 513}}", [][]uint16{nil, {}, {1, 513}}),
		encoded(t, `[2]string = {"", "a"}`, [2]string{"", "a"}),
		encoded(t, "[3]uint = {0, 1, 4294967295}", [3]uint{0, 1, 1<<32 - 1}),
		encoded(t, "fixed.Vec2 = {1, -0.5}", fixed.Vec2{X: fixed.One, Y: -fixed.Half}),
		encoded(t, "rng.Rand = rng.New(1)", rng.New(1)),
		encoded(t, "state.Map[int16, int32] = {-2: 3, 7: 1}", numbers),
		encoded(t, `state.Map[string, bool] = {"ab": false, "b": true}`, names),
	})
}
