package vet

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
)

// findRawConversions finds the conversions between a fixed-point number and a plain
// one, unless the value's origin or its use shows that raw units are meant.
func (b *builder) findRawConversions(file *ast.File) {
	for n := range ast.Preorder(file) {
		x := b.converted(n)
		if x == nil {
			continue
		}
		conversion := n.(*ast.CallExpr)
		var message string
		switch to, from := numberOf(b.typeOf(conversion)), numberOf(b.typeOf(x)); {
		case to != nil && (b.isPlain(b.typeOf(x)) || b.constant(x) != nil && from != nil && b.isBare(x)):
			message = b.flow().judgeToFixed(conversion, to)
		case to == num && from == wide && b.constant(x) == nil && !b.isCount(x):
			message = fmt.Sprintf("%s wraps beyond the range of a fixed.Num; write %s.Num(), which saturates", types.ExprString(conversion), operand(x))
		case from != nil && b.isPlain(b.typeOf(conversion)):
			message = b.flow().judgeToPlain(conversion)
		}
		if message != "" {
			b.flagLocal(n.Pos(), rawConversion, message)
		}
	}
}

// judgeToFixed words the finding for a conversion such as fixed.Num(n), if it is one.
func (f *flow) judgeToFixed(conversion *ast.CallExpr, to *number) string {
	x := conversion.Args[0]
	if value := f.constant(x); value != nil {
		whole, _ := constant.Float64Val(value)
		if whole == 0 || to == num && isLiteral(x) || to == num && math.Abs(whole) > math.MaxInt16 { // said to be raw, or too large to be whole
			return ""
		}
	}
	if f.origin(x) != 0 || f.isScaled(conversion, map[types.Object]bool{}) || f.isInRawFunc(conversion) {
		return ""
	}
	written, value := types.ExprString(conversion), types.ExprString(x)
	found := fmt.Sprintf("%s skips the scale and is %s/65536", written, operand(x))
	switch {
	case f.constant(x) != nil:
		return fmt.Sprintf("%s; write %s(%s) or %s*%s, or %[4]s*%[6]s for raw units", found, to.fromInt, value, operand(x), to.one, to.epsilon)
	case hasInfo(f.typeOf(x), types.IsFloat):
		call := fmt.Sprintf("fixed.FromFloat(%s)", f.spellAs(types.Float64, x))
		if to == wide {
			call += ".Wide()"
		}
		return found + "; write " + call
	case to == wide:
		value = f.spellAs(types.Int64, x)
	default:
		value = f.spellAs(types.Int, x)
	}
	return fmt.Sprintf("%s; write %s(%s), or %s*%s for raw units", found, to.fromInt, value, written, to.epsilon)
}

// isLiteral reports whether e is a number as written, with any sign.
func isLiteral(e ast.Expr) bool {
	if signed, ok := e.(*ast.UnaryExpr); ok {
		e = signed.X
	}
	return is[*ast.BasicLit](e)
}

// judgeToPlain words the finding for a conversion such as int(x), if it is one.
func (f *flow) judgeToPlain(conversion *ast.CallExpr) string {
	x := conversion.Args[0]
	if f.isUnit(x) || f.isUnscaled(x) || f.isUsedRaw(conversion, f.typeOf(conversion)) || f.isInRawFunc(conversion) {
		return ""
	}
	found := fmt.Sprintf("%s skips the scale and is 65536 times %s", types.ExprString(conversion), operand(x))
	if hasInfo(f.typeOf(conversion), types.IsFloat) {
		return fmt.Sprintf("%s; write %s.Float64()", found, operand(x))
	}
	return fmt.Sprintf("%s; write %s.Int(), or %s(%[2]s/%[4]s) for raw units", found, operand(x), types.ExprString(conversion.Fun), numberOf(f.typeOf(x)).epsilon)
}

// isUnscaled reports whether the author has already taken the scale out of a
// fixed-point e, as in x >> 16 or x / cell, or is picking at its bits.
func (f *flow) isUnscaled(e ast.Expr) bool {
	switch e := f.resolve(e).(type) {
	case *ast.UnaryExpr:
		return f.isUnscaled(e.X)
	case *ast.BinaryExpr:
		dividesByScale := (e.Op == token.QUO || e.Op == token.REM) && (f.isUnit(e.Y) || f.origin(e.Y)&scale != 0)
		return dividesByScale || f.isQuotient(e) || f.isBitWork(e) || f.isUnscaled(e.X)
	case *ast.CallExpr:
		return is[*types.Builtin](f.object(e.Fun)) && slices.ContainsFunc(e.Args, f.isUnscaled)
	}
	return false
}

// isScaled reports whether a count, which e is, goes on to get the scale or to
// multiply or divide a number that has it.
func (f *flow) isScaled(e ast.Expr, seen map[types.Object]bool) bool {
	if place := f.destination[e]; isLocal(place) && !seen[place] {
		seen[place] = true
		return slices.ContainsFunc(f.reads[place], func(read ast.Expr) bool { return f.isScaled(read, seen) })
	}
	switch parent := f.parent[e].(type) {
	case *ast.ParenExpr, *ast.UnaryExpr, *ast.KeyValueExpr:
		return f.isScaled(parent.(ast.Expr), seen)
	case *ast.BinaryExpr:
		other := otherOperand(parent, e)
		switch {
		case f.isBitWork(parent), parent.Op == token.AND, parent.Op == token.QUO && parent.Y == e:
			return true
		case !f.isCount(other):
			return parent.Op == token.MUL || parent.Op == token.REM && f.isUnit(other)
		}
		return f.origin(other)&scale != 0 || f.isScaled(parent, seen)
	case *ast.CompositeLit:
		return !slices.ContainsFunc(parent.Elts, func(element ast.Expr) bool {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
			}
			return !f.isCount(element)
		}) && f.isScaled(parent, seen)
	case *ast.SelectorExpr:
		return f.cancelsScale(f.parent[parent])
	case *ast.CallExpr:
		return f.cancelsScale(parent) || f.isCount(parent) && f.isScaled(parent, seen)
	}
	return false
}

// cancelsScale reports whether n is a call that depends only on the ratio of some counts.
func (f *flow) cancelsScale(n ast.Node) bool {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return false
	}
	switch name, operands := f.fixedCall(call); name {
	case "Num.Div", "Wide.Div", "Atan2":
		return f.areCounts(operands...)
	case "Vec2.Normalize", "Vec3.Normalize", "Vec2.Angle":
		return true
	}
	return false
}

// operand spells e so that a method or an operator can follow it.
func operand(e ast.Expr) string {
	switch e.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
		return "(" + types.ExprString(e) + ")"
	}
	return types.ExprString(e)
}

// spellAs spells e as an argument of that type.
func (b *builder) spellAs(kind types.BasicKind, e ast.Expr) string {
	if types.Identical(b.typeOf(e), types.Typ[kind]) {
		return types.ExprString(e)
	}
	return fmt.Sprintf("%s(%s)", types.Typ[kind], types.ExprString(e))
}
