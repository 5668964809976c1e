package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// isUsedRaw reports whether e, which was converted from a fixed-point number to the
// plain type t, goes on to be scaled, stored as bits, hashed or converted back.
func (f *flow) isUsedRaw(e ast.Expr, t types.Type) bool {
	if place := f.destination[e]; place != nil && (f.isPlaceUsedRaw(place, t) || f.isRollingHash(place, e)) {
		return true
	}
	switch parent := f.parent[e].(type) {
	case *ast.ParenExpr, *ast.UnaryExpr, *ast.StarExpr, *ast.KeyValueExpr, *ast.CompositeLit:
		return f.isUsedRaw(parent.(ast.Expr), t)
	case *ast.IndexExpr:
		return parent.X == e && f.isUsedRaw(parent, t)
	case *ast.SliceExpr:
		return parent.X == e && f.isUsedRaw(parent, t)
	case *ast.BinaryExpr:
		return f.isRawOperand(parent, e, t)
	case *ast.CallExpr:
		return parent.Fun != e && f.isRawArgument(parent, e, t)
	case *ast.ReturnStmt:
		return f.isComparator(f.signatureAround(parent))
	}
	return f.isLowByte(e)
}

func (f *flow) isRawOperand(operation *ast.BinaryExpr, e ast.Expr, t types.Type) bool {
	if f.isBitWork(operation) {
		return true
	}
	other := f.origin(otherOperand(operation, e))
	if other&raw != 0 && isBasic(t, types.Int64, types.Uint64) { // both are widened so that the result fits
		return true
	}
	switch operation.Op {
	case token.ADD, token.SUB, token.SHL, token.SHR, token.AND, token.AND_NOT:
	case token.MUL:
		if other&scale != 0 {
			return true
		}
	case token.QUO, token.REM:
		if other != 0 {
			return true
		}
	default: // int(a) == int(b) asks for the same whole number, or the conversions would be pointless
		return other&scale != 0 || other != 0 && (holdsBits(t) || hasInfo(t, types.IsFloat))
	}
	return f.isUsedRaw(operation, t)
}

func (f *flow) isRawArgument(call *ast.CallExpr, arg ast.Expr, t types.Type) bool {
	if f.converted(call) != nil {
		return f.hasScale(f.typeOf(call)) || f.isUsedRaw(call, f.typeOf(call))
	}
	callee := f.object(call.Fun)
	switch name, _ := f.callee(call); name {
	case "cmp.Compare", "cmp.Less", "math.Atan2", fixedPath + ".Ratio", fixedPath + ".WideRatio":
		return f.originOfAll(call.Args) != 0
	case rngPath + ".New", rngPath + ".Stream":
		return true
	case "append":
		return f.isLowByte(arg) || f.isUsedRaw(call, t)
	}
	// Nobody hands a signed quantity to a library as an unsigned word, except as bits.
	isWord := callee != nil && callee.Pkg() != nil && callee.Pkg() != f.Pkg && isBasic(t, types.Uint32, types.Uint64)
	return isWord || saysRaw(callee) || f.passesOn(call, arg) && f.isUsedRaw(call, t)
}

// isPlaceUsedRaw asks for one raw use of a variable or parameter. What other code can
// read must be raw at every use: a score in whole units is serialized too.
func (f *flow) isPlaceUsedRaw(place types.Object, t types.Type) bool {
	if saysRaw(place) {
		return true
	}
	if isShareable(place) && !holdsBits(t) || pathOf(place) == navPath { // a Cell counts whole cells
		return false
	}
	if known, ok := f.rawUses[place]; ok {
		return known
	}
	f.rawUses[place] = false
	some, all := false, true
	for _, read := range f.reads[place] {
		if f.isUsedRaw(read, t) {
			some = true
		} else if update, _ := f.parent[read].(ast.Expr); f.destination[update] != place {
			all = false
		}
	}
	f.rawUses[place] = some && (all || isLocal(place) || isKind(place, types.ParamVar))
	return f.rawUses[place]
}

// isRollingHash reports whether value is place*k + something.
func (f *flow) isRollingHash(place types.Object, value ast.Expr) bool {
	sum, ok := value.(*ast.BinaryExpr)
	if !ok || sum.Op != token.ADD {
		return false
	}
	product, ok := ast.Unparen(sum.X).(*ast.BinaryExpr)
	if ok && product.Op == token.MUL {
		return f.object(product.X) == place && f.constant(product.Y) != nil ||
			f.object(product.Y) == place && f.constant(product.X) != nil
	}
	return f.isRollingHash(place, sum.X)
}

// isComparator reports whether a function is given to package slices, which looks
// only at the sign of its result.
func (f *flow) isComparator(function *types.Signature) bool {
	for value, place := range f.destination {
		if pathOf(place) == "slices" && f.typeOf(value) == function {
			return true
		}
	}
	return false
}

// isLowByte reports whether e is byte(x) in a block that also has x>>8.
func (f *flow) isLowByte(e ast.Expr) bool {
	x := f.converted(e)
	if x == nil || !isBasic(f.typeOf(e), types.Uint8) {
		return false
	}
	var block ast.Node = e
	for f.parent[block] != nil && !is[*ast.BlockStmt](block) {
		block = f.parent[block]
	}
	return slices.ContainsFunc(slices.Collect(ast.Preorder(block)), func(n ast.Node) bool {
		shift, ok := n.(*ast.BinaryExpr)
		return ok && shift.Op == token.SHR && f.magnitude(shift.Y) == 8 && isSame(shift.X, x)
	})
}

func isSame(a, b ast.Expr) bool {
	return types.ExprString(ast.Unparen(a)) == types.ExprString(ast.Unparen(b))
}
