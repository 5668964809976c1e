package vet

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
)

// findRawConstants finds the plain numbers that become fixed-point unscaled. One is
// as wrong in a constructor or a constant as in Step, so it looks at all code.
func (b *builder) findRawConstants(file *ast.File) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			if t := numberOf(b.typeOf(n.X)); t != nil {
				b.flagLocal(n.Pos(), rawConstant, fmt.Sprintf("%s changes a %s by 1/65536; write %c= %s", n.Tok, t.name, n.Tok.String()[0], t.one))
			}
		case ast.Expr:
			found := b.TypesInfo.Types[n]
			if found.Value == nil {
				break
			}
			if t := numberOf(found.Type); t != nil && constant.Sign(found.Value) != 0 && b.isBare(n) && !b.needsNoScale(n, stack) {
				b.flagLocal(n.Pos(), rawConstant, fmt.Sprintf("the bare constant %s is %[1]s/65536 as a %s; write %s(%[1]s) or %[1]s*%[4]s", found.Value, t.name, t.fromInt, t.one))
			}
			return false // a constant is judged whole: fixed.One-1 is meant
		}
		return true
	})
}

// isBare reports whether a constant shows no sign that its author thought of the
// scale: no typed constant, no conversion and no shift.
func (b *builder) isBare(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			if n.Op == token.SHL || n.Op == token.SHR {
				return false
			}
		case *ast.Ident:
			if used := b.TypesInfo.Uses[n]; used != nil && isFixed(used.Type()) {
				return false
			}
		}
	}
	return true
}

// needsNoScale reports whether e is, or is part of, a count that scales a Num or
// an operand of bit arithmetic.
func (b *builder) needsNoScale(e ast.Expr, stack []ast.Node) bool {
	for _, parent := range slices.Backward(stack) {
		switch parent := parent.(type) {
		case *ast.AssignStmt:
			return takesCount(parent.Tok)
		case *ast.BinaryExpr:
			if isDividend := parent.Op == token.QUO && parent.X == e; takesCount(parent.Op) && !isDividend {
				return true
			}
		}
		outer, ok := parent.(ast.Expr)
		if !ok || !isFixed(b.typeOf(outer)) || !b.isCount(outer) {
			break
		}
		e = outer
	}
	return false
}

func takesCount(op token.Token) bool {
	// Package token lists * / % & | ^ << >> &^ together, and again with =.
	return token.MUL <= op && op <= token.AND_NOT || token.MUL_ASSIGN <= op && op <= token.AND_NOT_ASSIGN
}
