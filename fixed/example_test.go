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
