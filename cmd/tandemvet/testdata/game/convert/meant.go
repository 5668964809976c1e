package convert

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"io"
	"math"
	"slices"

	"example.com/game/measures"
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

type World struct{ x, cell fixed.Num }

func (w *World) Step(t *tandem.Tick) {
	players := fixed.Num(len(t.Inputs))
	w.x = w.x / players
	_ = int(w.x/fixed.One) + int(w.x/w.cell)
}

func scaled(x fixed.Num, n int, f float64, dice *rng.Rand) {
	x = x*fixed.Num(n) + x/fixed.Num(n) + fixed.Num(n)*fixed.One + fixed.Num(n)<<16 + fixed.Num(n<<16)
	x = fixed.Num(n)*65536 + fixed.Num(n*int(fixed.One)) + fixed.Num(math.Round(f*65536)) + fixed.Num(n)*fixed.Epsilon
	x = fixed.Num(n)*2*x + (fixed.Num(n)+1)*x + fixed.Num(3)*fixed.One
	x = fixed.Num(0) + fixed.Num(0x4000) + fixed.Num(205887) + fixed.Num(1<<10) + fixed.Num(fixed.Half)
	x = fixed.Num(dice.IntN(65536)) + fixed.Num(dice.Uint64()&0xffff) + fixed.Num(dice.Range(int(-x), int(x)))
	x = fixed.Num(n).Div(fixed.Num(n+1)) + fixed.Atan2(fixed.Num(n), fixed.Num(n+1))
	_ = fixed.Vec2{X: fixed.Num(n), Y: fixed.Num(-n)}.Normalize()
	x *= fixed.Num(n)
	whole := fixed.Num(n)
	whole <<= 16
	x = fixed.Num(measures.Meters(x))
}

func unscaled(x, y fixed.Num, zoom float64) {
	_ = int(x>>16) + int(x)>>16 + int(x/65536) + int(x)/int(fixed.One) + int((x+fixed.Half)>>16) + int(x/fixed.Epsilon)
	_ = int(x&0xffff) + int(x%fixed.One) + int(x)/int(y)
	_ = float64(x)/65536 + float64(x)*zoom/float64(fixed.One) + float64(x)*measures.PerUnit + float64(x)/(1<<16)
	_ = float64(x)/float64(y) + math.Atan2(float64(y), float64(x))
	_ = fixed.Ratio(int(x), int(y))
	toPixels := zoom / 65536
	_ = float64(x) * toPixels
	tile := x >> 16
	_ = int(tile)
}

func widened(x, y, r fixed.Num, list []fixed.Num) fixed.Num {
	dx, dy := int64(x), int64(y)
	_ = dx*dx+dy*dy <= int64(r)*int64(r)
	_ = (int64(x) + int64(y)) / 2
	_ = cmp.Compare(int32(x), int32(y))
	slices.SortStableFunc(list, func(a, b fixed.Num) int { return int(a - b) })
	slices.SortStableFunc(list, descending)
	var sum int64
	for _, v := range list {
		sum += int64(v)
	}
	return fixed.Num(sum/int64(len(list))) + fixed.Num(int64(x)*3/4)
}

func descending(a, b fixed.Num) int { return int(b) - int(a) }

func effects(t *tandem.Tick, e tandem.EffectEvent, at fixed.Vec2) fixed.Vec2 {
	t.Emit(tandem.Effect{Args: [3]int32{int32(at.X), word(at.Y)}})
	e.Args[2] = int32(at.X)
	spark(t, int32(at.X))
	args := e.Args
	return fixed.Vec2{X: fixed.Num(args[0]), Y: fromWord(e.Args[1])}
}

func spark(t *tandem.Tick, x int32) { t.Emit(tandem.Effect{Args: [3]int32{x}}) }
func word(x fixed.Num) int32        { return int32(x) }
func fromWord(v int32) fixed.Num    { return fixed.Num(v) }
func FromRaw(v int32) fixed.Num     { return fixed.Num(v) }
func Restore(rawX int) fixed.Num    { return fixed.Num(rawX) }

type snapshot struct{ X int32 }

func take(x fixed.Num) snapshot     { return snapshot{X: int32(x)} }
func (s snapshot) value() fixed.Num { return fixed.Num(s.X) }

func encoded(dst []byte, x fixed.Num, stream io.ReadWriter) fixed.Num {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(x))
	dst = append(dst, byte(x), byte(x>>8))
	put := func(v int32) { dst = binary.AppendVarint(dst, int64(v)) }
	put(int32(x))
	_ = binary.Write(stream, binary.BigEndian, struct{ X int32 }{int32(x)})
	var record struct{ X int32 }
	_ = binary.Read(stream, binary.BigEndian, &record)
	v, _ := binary.Varint(dst)
	return fixed.Num(v) + fixed.Num(record.X) + fixed.Num(int32(dst[0])|int32(dst[1])<<8)
}

func mixed(h uint64, at fixed.Vec2, seed maphash.Seed) uint64 {
	h = h*31 + uint64(at.X)
	h ^= uint64(at.Y)
	h += maphash.Comparable(seed, int32(at.X))
	return h + uint64(at.X)*73856093
}
