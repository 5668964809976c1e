// Package wide falls into the traps of fixed.Num with fixed.Wide.
package wide

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

type World struct {
	a, b fixed.Wide
	x    fixed.Num
	n    int
}

func product[T ~int64](a, b T) T { return a * b } // want `between two fixed.Num or fixed.Wide`

func (w *World) Step(*tandem.Tick) {
	w.a = w.a * w.b             // want `^\* between two fixed.Wide ignores the scale; write a.Mul\(b\)`
	w.a /= fixed.Wide(w.x)      // want `^/= between two fixed.Wide`
	w.a = w.a.Add(5)            // want `^the bare constant 5 is 5/65536 as a fixed.Wide; write fixed.WideFromInt\(5\) or 5\*fixed.WideOne$`
	w.a++                       // want `write \+= fixed.WideOne$`
	w.a = fixed.Wide(w.n)       // want `write fixed.WideFromInt\(int64\(w.n\)\)`
	w.a = fixed.Wide(1_000_000) // want `1_000_000\*fixed.WideOne`
	w.n = int(w.a)              // want `w.a.Int\(\)`
	w.x = fixed.Num(w.a)        // want `^fixed.Num\(w.a\) wraps .* write w.a.Num\(\)`
	w.a = product(w.a, w.b)

	w.a = w.a*2 + w.a/fixed.Wide(w.n) + fixed.Wide(w.n)*fixed.WideOne + fixed.Wide(w.x) + fixed.Wide(fixed.Pi)
	w.x, w.n = w.a.Num(), int(w.a/fixed.WideOne)
}
