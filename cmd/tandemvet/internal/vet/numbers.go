package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A number is a fixed-point type, with the names that advice about it needs.
type number struct{ name, one, epsilon, fromInt string }

var (
	num  = &number{"fixed.Num", "fixed.One", "fixed.Epsilon", "fixed.FromInt"}
	wide = &number{"fixed.Wide", "fixed.WideOne", "fixed.Wide(fixed.Epsilon)", "fixed.WideFromInt"}
)

// numberOf gives nil for a type that is not fixed-point.
func numberOf(t types.Type) *number {
	switch {
	case isNamed(t, fixedPath, "Num"):
		return num
	case isNamed(t, fixedPath, "Wide"):
		return wide
	}
	return nil
}

func isFixed(t types.Type) bool { return numberOf(t) != nil }

// findDerived notes declarations such as "type Meters fixed.Num". The type checker
// keeps only the integer beneath, so importers learn of them from the summary.
func (b *builder) findDerived(below []*summary) {
	for _, s := range below {
		b.derived = append(b.derived, s.Derived...)
	}
	for _, file := range b.files {
		for n := range ast.Preorder(file) {
			if spec, ok := n.(*ast.TypeSpec); ok && !spec.Assign.IsValid() && b.hasScale(b.typeOf(spec.Type)) {
				name := b.typeOf(spec.Name).String()
				b.Derived, b.derived = append(b.Derived, name), append(b.derived, name)
			}
		}
	}
}

// hasScale reports whether t is fixed-point or declared from a type that is.
func (b *builder) hasScale(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && (isFixed(t) || len(b.derived) > 0 && slices.Contains(b.derived, named.String()))
}

// isPlain reports whether t is an integer or a float with no scale.
func (b *builder) isPlain(t types.Type) bool {
	return hasInfo(t, types.IsInteger|types.IsFloat) && !isTypeParam(t) && !b.hasScale(t)
}

// converted gives the x of a conversion T(x), and nil for anything else.
func (b *builder) converted(n ast.Node) ast.Expr {
	if call, ok := n.(*ast.CallExpr); ok && b.TypesInfo.Types[call.Fun].IsType() {
		return call.Args[0]
	}
	return nil
}

// isCount reports whether e is a plain number that is fixed-point only to please the
// compiler: an untyped constant or a converted integer. Scaling by one is right.
func (b *builder) isCount(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return true
	case *ast.UnaryExpr:
		return b.isCount(e.X)
	case *ast.BinaryExpr:
		return b.isCount(e.X) && (e.Op == token.SHL || e.Op == token.SHR || b.isCount(e.Y))
	case *ast.CallExpr:
		if is[*types.Builtin](b.object(e.Fun)) { // min or max
			return b.areCounts(e.Args...)
		}
		x := b.converted(e)
		return x != nil && (!b.hasScale(b.typeOf(x)) || b.isCount(x))
	default:
		if constant, ok := b.object(e).(*types.Const); ok {
			return hasInfo(constant.Type(), types.IsUntyped)
		}
		return is[*ast.Ident](e) && isLocal(b.object(e)) && b.flow().keepsCount(e)
	}
}

func (b *builder) areCounts(list ...ast.Expr) bool {
	return !slices.ContainsFunc(list, func(e ast.Expr) bool { return !b.isCount(e) })
}

// keepsCount reports whether a local variable is set once, as in n := fixed.Num(len(units)).
func (f *flow) keepsCount(variable ast.Expr) bool {
	value := f.latest(variable)
	return value != nil && len(f.writes[f.object(variable)]) == 1 && f.constant(value) == nil &&
		f.isCount(value) && f.origin(value) == 0
}

// isQuotient reports whether e divides one fixed-point number by another, which cancels the scale.
func (b *builder) isQuotient(e ast.Expr) bool {
	division, ok := ast.Unparen(e).(*ast.BinaryExpr)
	return ok && division.Op == token.QUO && !b.isCount(division.Y)
}

// fixedCall gives "Num.Mul" or "Sqrt" for a call into package fixed, and else "".
// A receiver is the first operand.
func (b *builder) fixedCall(e ast.Expr) (name string, operands []ast.Expr) {
	name, operands = b.callee(e)
	name, ok := strings.CutPrefix(name, fixedPath+".")
	if !ok {
		return "", nil
	}
	method, _ := ast.Unparen(ast.Unparen(e).(*ast.CallExpr).Fun).(*ast.SelectorExpr)
	if method != nil && b.TypesInfo.Types[method.X].IsValue() {
		operands = append([]ast.Expr{method.X}, operands...)
	}
	return name, operands
}
