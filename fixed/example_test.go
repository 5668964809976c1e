package fixed_test

import (
	"fmt"

	"github.com/tandem/tandem/fixed"
)

func Example() {
	ship := fixed.Vec2{X: 100 * fixed.One, Y: 100 * fixed.One}
	target := fixed.Vec2{X: 400 * fixed.One, Y: 500 * fixed.One}
	fmt.Println(ship.Dist(target))

	speed := fixed.Ratio(5, 2)
	velocity := target.Sub(ship).Normalize().Scale(speed)
	fmt.Println(velocity, velocity.Angle())

	fmt.Println(fixed.FromInt(200).Mul(fixed.FromInt(200)) == fixed.Max)
	// Output:
	// 500
	// {1.50002 2.00002} 0.92729
	// true
}

func ExampleWide() {
	x, y := fixed.FromInt(300), fixed.FromInt(400)
	fmt.Println(fixed.Sqrt(x.Mul(x).Add(y.Mul(y)))) // wrong: the squares saturate

	squared := fixed.Vec2{X: x, Y: y}.LenSq()
	fmt.Println(squared, squared.Sqrt().Num())
	fmt.Println(fixed.Hypot(fixed.WideFromInt(3e9), fixed.WideFromInt(4e9)))
	// Output:
	// 181.01933
	// 250000 500
	// 5000000000
}
