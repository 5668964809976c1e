// Package cells skips the scale both ways, which would pass for a round trip in another field.
package cells

import (
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/nav"
)

func cellOf(p fixed.Vec2) nav.Cell { return nav.Cell{X: int32(p.X)} } // want `p.X.Int\(\)`

func placeOf(c nav.Cell) fixed.Vec2 { return fixed.Vec2{X: fixed.Num(c.X)} } // want `fixed.FromInt`
