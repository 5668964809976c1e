// Package units mixes plain numbers with fixed.Num, where no Step reaches.
package units

import "github.com/tandem/tandem/fixed"

const (
	limit           = 100
	speed fixed.Num = 3 // want `constant 3 is`
	reach           = 3 * fixed.One / 2
)

var start = fixed.Vec2{X: 5, Y: 6} // want `constant 5 is`

func raw(x fixed.Num, n int) fixed.Num {
	x = x.Mul(2)   // want `^the bare constant 2 is 2/65536 as a fixed.Num; write fixed.FromInt\(2\) or 2\*fixed.One$`
	x = x.Div((2)) // want `constant 2 is`
	x = x.Add(-3)  // want `FromInt\(-3\)`
	if x > limit { // want `constant 100 is`
		x = x + 1 // want `constant 1 is`
	}
	x -= limit / 2                   // want `constant 50 is`
	x = (x + 1) * 2                  // want `constant 1 is`
	x = 2 * max(x, 4)                // want `constant 4 is`
	x = 1 / x                        // want `constant 1 is`
	x *= fixed.Num(x.Add(7).Int())   // want `constant 7 is`
	x = fixed.FromInt(n).Clamp(0, 9) // want `constant 9 is`
	x--                              // want `^-- changes a fixed.Num by 1/65536; write -= fixed.One$`
	return 8                         // want `constant 8 is`
}

func meant(x fixed.Num, n int) fixed.Num {
	x = x*2 + 2*x + x/limit + x%2 + x*-(2) + x<<1 + x>>n + 1<<n + 1<<16
	x *= 2
	x /= fixed.Num(n) + 1
	x = x / max(fixed.Num(n), 1)
	x = x&0xffff + x&(fixed.One-1)
	x = x.Add(fixed.Num(2)).Add(-fixed.Num(2)).Mul(2 * fixed.One).Div(fixed.FromInt(2))
	x = x.Clamp(0, reach+speed).Add(fixed.Epsilon).Add(fixed.Ratio(1, 2))
	x += 1 //tandemvet:ignore one raw unit breaks the tie
	return 0
}
