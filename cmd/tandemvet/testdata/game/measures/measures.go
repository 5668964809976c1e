// Package measures declares types from fixed.Num, for an importer to convert.
package measures

import "github.com/tandem/tandem/fixed"

type (
	Meters fixed.Num
	Health int32
)

const PerUnit = 1.0 / 65536
