// Package convert moves between plain and fixed-point numbers.
package convert

import (
	"encoding/binary"
	"fmt"
	"math"

	"example.com/game/measures"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

const (
	shipRadius = 15
	worldSize  = 1 << 10
	thrust     = fixed.Num(2 + 1) // want `fixed.FromInt\(2 \+ 1\)`
)

type ship struct {
	at            fixed.Vec2
	radius, score int32
	cell          int
	health        measures.Health
}

func size() int { return 3 }

func toFixed(s *ship, x fixed.Num, radius int, f float64, dice *rng.Rand) {
	x = fixed.Num(radius)                         // want `^fixed.Num\(radius\) skips the scale and is radius/65536; write fixed.FromInt\(radius\), or fixed.Num\(radius\)\*fixed.Epsilon for raw units$`
	x = fixed.Num(3 * 5)                          // want `^fixed.Num\(3 \* 5\) skips the scale and is \(3 \* 5\)/65536; write fixed.FromInt\(3 \* 5\) or \(3 \* 5\)\*fixed.One, or \(3 \* 5\)\*fixed.Epsilon for raw units$`
	x = fixed.Num(f)                              // want `write fixed.FromFloat\(f\)$`
	x = fixed.Num(s.radius)                       // want `fixed.FromInt\(int\(s.radius\)\)`
	x = fixed.Num(s.health)                       // want `FromInt`
	x = fixed.Num(size())                         // want `FromInt\(size\(\)\)`
	x = fixed.Num(shipRadius)                     // want `FromInt\(shipRadius\)`
	x = fixed.Num(worldSize)                      // want `FromInt\(worldSize\)`
	x = fixed.Num(radius >> 1)                    // want `FromInt\(radius >> 1\)`
	x = fixed.Num(dice.IntN(worldSize))           // want `FromInt`
	x = fixed.Num(x.Int())                        // want `FromInt`
	x = fixed.Num(int(x >> 16))                   // want `FromInt`
	x = fixed.Num(radius) * 2                     // want `FromInt`
	x = fixed.Num(radius) / fixed.Num(size())     // want `FromInt\(radius\)`
	x = x.Mul(-fixed.Num(radius))                 // want `FromInt`
	x = x.Div(fixed.Num(radius))                  // want `FromInt`
	x = max(x, fixed.Num(radius))                 // want `FromInt`
	x += fixed.Num(radius)                        // want `FromInt`
	x %= fixed.Num(radius)                        // want `FromInt`
	s.at = fixed.Vec2{X: fixed.Num(radius), Y: x} // want `FromInt`
	reach := fixed.Num(radius)                    // want `FromInt`
	_ = s.at.Within(s.at, reach)
	_ = x < fixed.Num(radius) // want `FromInt`
}

func toPlain(s *ship, x fixed.Num, tiles []int, zoom float64) int {
	_ = tiles[int(x)]                   // want `^int\(x\) skips the scale and is 65536 times x; write x.Int\(\), or int\(x/fixed.Epsilon\) for raw units$`
	_ = float64(x) * zoom               // want `write x.Float64\(\)$`
	_ = float32(s.at.X)                 // want `s.at.X.Float64`
	_ = math.Sin(float64(fixed.Pi))     // want `Float64`
	_ = int(x+s.at.Y) / 16              // want `\(x \+ s.at.Y\).Int\(\)`
	_ = int(x) >> 4                     // want `Int`
	_ = int(x / 2)                      // want `Int`
	_ = int(x.Floor())                  // want `Int`
	_ = int(x)*worldSize + 1            // want `Int`
	_ = int(x) == int(s.at.X)           // want `Int`
	_ = int64(x) > 100                  // want `Int`
	_ = uint8(x)                        // want `Int`
	_ = uint32(x) + 1                   // want `Int`
	_ = fixed.FromInt(int(x))           // want `Int`
	s.health -= measures.Health(x)      // want `Int`
	s.score += int32(x)                 // want `Int`
	s.cell = int(x)                     // want `Int`
	x = fixed.Num(s.cell)               // want `FromInt`
	fmt.Println(int32(x), s.health > 9) // want `Int`
	fmt.Println(s.score)
	column := int(x)                       // want `Int`
	return tiles[column] + int(s.at.Len()) // want `Int`
}

// Saving a whole number does not make it raw.
func (s *ship) save(dst []byte) []byte { return binary.BigEndian.AppendUint32(dst, uint32(s.score)) }
func (s *ship) load(src []byte)        { s.radius = int32(binary.BigEndian.Uint32(src)) }
func newShip() *ship                   { return &ship{radius: shipRadius, health: 100} }
