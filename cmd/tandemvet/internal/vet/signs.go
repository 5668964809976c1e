package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A sign is evidence that a plain number is not a count of whole units.
type sign uint8

const (
	raw   sign = 1 << iota // it holds the bits of a fixed-point number
	scale                  // it is made with 65536, or by shifting and masking
)

// rawName matches the words with which an author says that a value is bits, and
// the methods of a serializer.
var rawName = regexp.MustCompile(`(^(raw|bits|hash|checksum|digest)|Raw|Bits|Hash|Checksum|Digest)($|[^a-z])|` +
	`^(?i:read|write|put|append)(Int|Uint)(32|64)$`)

// saysRaw reports whether a place or a function is for bits, by its name or its package.
func saysRaw(o types.Object) bool {
	if o == nil || is[*types.PkgName](o) || is[*types.TypeName](o) {
		return false
	}
	path := pathOf(o)
	return rawName.MatchString(o.Name()) || path == tandemPath && o.Name() == "Args" || // of an Effect
		path == "encoding/binary" || path == "hash" || strings.HasPrefix(path, "hash/")
}

// isInRawFunc reports whether n is in a function such as FromRaw or Checksum.
func (f *flow) isInRawFunc(n ast.Node) bool {
	for ; n != nil; n = f.parent[n] {
		if decl, ok := n.(*ast.FuncDecl); ok {
			return rawName.MatchString(decl.Name.Name)
		}
	}
	return false
}

// isUnit reports whether e is a constant of package fixed that describes the format.
func (f *flow) isUnit(e ast.Expr) bool {
	if f.constant(e) == nil {
		return false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr: // One-1 is a mask, but 3*One is three
		return e.Op == token.SUB && f.isUnit(e.X) && f.isCount(e.Y)
	case *ast.CallExpr:
		return f.converted(e) != nil && f.isUnit(e.Args[0])
	}
	o := f.object(e)
	return o != nil && pathOf(o) == fixedPath &&
		slices.Contains([]string{"One", "Half", "Epsilon", "Min", "Max", "WideOne", "WideMin", "WideMax"}, o.Name())
}

// magnitude gives 0 unless e is a numeric constant.
func (f *flow) magnitude(e ast.Expr) float64 {
	if value := f.constant(e); value != nil && (value.Kind() == constant.Int || value.Kind() == constant.Float) {
		v, _ := constant.Float64Val(value)
		return math.Abs(v)
	}
	return 0
}

// isScaleConstant is true of a multiple of the scale, its inverse, a large odd number
// such as a mask or a hash's multiplier, and a long hexadecimal literal.
func (f *flow) isScaleConstant(e ast.Expr) bool {
	const half = 1 << 15
	v := f.magnitude(e)
	if literal, ok := e.(*ast.BasicLit); ok && v > math.MaxUint8 && strings.HasPrefix(strings.ToLower(literal.Value), "0x") {
		return true
	}
	if v > 0 && v < 1 {
		v = 1 / v
	}
	return v >= half && (math.Mod(v, half) == 0 || math.Mod(v, 2) == 1)
}

// isBitWork reports whether an operation treats its operands as bits. A short shift
// or mask does not: it is how many write a division or a remainder.
func (f *flow) isBitWork(operation *ast.BinaryExpr) bool {
	switch operation.Op {
	case token.XOR, token.OR:
		return true
	case token.SHL, token.SHR:
		return f.constant(operation.Y) == nil || f.magnitude(operation.Y) >= 8
	case token.AND, token.AND_NOT:
		return max(f.magnitude(operation.X), f.magnitude(operation.Y)) >= math.MaxUint8
	}
	return false
}

// holdsBits reports whether t is what one would choose to keep a raw value in.
func holdsBits(t types.Type) bool {
	return isBasic(t, types.Int32, types.Uint32, types.Int64, types.Uint64)
}

func isBasic(t types.Type, kinds ...types.BasicKind) bool {
	basic, ok := underlying(t).(*types.Basic)
	return ok && slices.Contains(kinds, basic.Kind())
}

// isShareable reports whether a place lasts, so that unrelated code may use it.
func isShareable(place types.Object) bool {
	return isKind(place, types.FieldVar) || isKind(place, types.PackageVar)
}
