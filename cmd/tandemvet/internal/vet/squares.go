package vet

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
)

const (
	overflows = " in a fixed.Num overflows beyond a length of 181; write "

	forLength   = "v.Len() or a.Dist(b) of a Vec2 or Vec3, or fixed.Hypot(x.Wide(), y.Wide())"
	forDistance = "a.Within(b, r) of a Vec2 or Vec3, or compare v.LenSq() or a.DistSq(b) with r.Wide().Mul(r.Wide())"
	forSquare   = "v.LenSq() or a.DistSq(b) and keep the fixed.Wide, or use Len, Dist, Within or fixed.Hypot"

	largestSquarable = 181 << 16
)

// squareName matches names such as distSq, lenSquared and d2.
var squareName = regexp.MustCompile(`Sq(r|uared?)?$|^sq(r|uared?)?($|[A-Z])|^(d|dist|distance|len|length)2$`)

// findSquaredLengths finds the squares of lengths that are kept in a Num. A lone
// square is left alone, since it is as likely to be of a fraction.
func (b *builder) findSquaredLengths(file *ast.File) {
	ast.Inspect(file, func(n ast.Node) bool {
		var message string
		switch n := n.(type) {
		case *ast.AssignStmt:
			if n.Tok == token.ADD_ASSIGN && numberOf(b.typeOf(n.Lhs[0])) == num {
				message = b.flow().judgeSquare(b.flow().parent[n.Lhs[0]].(ast.Expr))
			}
		case *ast.BinaryExpr:
			if isFixed(b.typeOf(n.X)) {
				message = b.flow().judgeSquare(n)
			}
		case *ast.CallExpr:
			if name, _ := b.fixedCall(n); name != "" {
				message = b.flow().judgeSquare(n)
			}
		}
		if message != "" {
			b.flagLocal(n.Pos(), squaredLength, message)
		}
		return message == ""
	})
}

// judgeSquare words the finding for e, if it is one, with the call that fits its use.
func (f *flow) judgeSquare(e ast.Expr) string {
	if comparison, ok := e.(*ast.BinaryExpr); ok && isComparison(comparison.Op) {
		if f.isSquaredRadius(comparison.X, comparison.Y) || f.isSquaredRadius(comparison.Y, comparison.X) {
			return "a squared radius" + overflows + forDistance
		}
		return ""
	}
	if name, operands := f.fixedCall(e); name == "Sqrt" {
		if terms := f.operandsOf(f.resolve(operands[0]), token.SUB, "Num.Sub"); terms != nil && f.isSquare(terms[0]) && f.isSquare(terms[1]) {
			return "a squared length" + overflows + "the squares as x.Wide().Mul(x.Wide()), and take Wide.Sqrt"
		}
	}
	if !f.isSquaredLength(e) {
		return ""
	}
	advice := forSquare
	switch use := f.around(e).(type) {
	case *ast.BinaryExpr:
		if isComparison(use.Op) {
			advice = forDistance
		}
	case *ast.CallExpr:
		if name, _ := f.fixedCall(use); name == "Sqrt" {
			advice = forLength
		}
	}
	return "a squared length" + overflows + advice
}

func isComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

// isSquaredLength reports whether e is a Num that sums the squares of components.
func (f *flow) isSquaredLength(e ast.Expr) bool {
	switch name, operands := f.fixedCall(e); name {
	case "Vec2.Dot", "Vec3.Dot":
		return len(operands) == 2 && f.areEqual(operands[0], operands[1]) && !f.isSmall(operands[0])
	case "Wide.Num":
		return f.isWideSquare(operands[0])
	}
	return f.squaresIn(e) >= 2
}

func (f *flow) isWideSquare(e ast.Expr) bool {
	name, _ := f.fixedCall(f.resolve(e))
	return slices.Contains([]string{"Vec2.LenSq", "Vec3.LenSq", "Vec2.DistSq", "Vec3.DistSq"}, name)
}

// isSquaredRadius reports whether e is r.Mul(r), widened or not, and what it is
// compared with shows that r is a length.
func (f *flow) isSquaredRadius(e, other ast.Expr) bool {
	e = f.resolve(e)
	if name, operands := f.fixedCall(e); name == "Num.Wide" {
		e = operands[0]
	} else if x := f.converted(e); x != nil {
		e = x
	}
	name := nameIn(other)
	if call, ok := ast.Unparen(other).(*ast.CallExpr); ok {
		name = nameIn(call.Fun)
	}
	return f.isSquare(e) && (f.isWideSquare(other) || f.isSquaredLength(f.resolve(other)) || name != nil && squareName.MatchString(name.Name))
}

// squaresIn counts the terms of a sum that are squares, up to two.
func (f *flow) squaresIn(e ast.Expr) int {
	e = f.resolve(e)
	count, known := f.squares[e]
	if known {
		return count
	}
	if terms := f.operandsOf(e, token.ADD, "Num.Add"); terms != nil {
		count = min(2, f.squaresIn(terms[0])+f.squaresIn(terms[1]))
	} else if f.isSquare(e) {
		count = 1
	}
	f.squares[e] = count
	return count
}

// isSquare reports whether e is the square of a Num that may be large.
func (f *flow) isSquare(e ast.Expr) bool {
	e = f.resolve(e)
	if base := f.baseOf(e); base != nil {
		return !f.isSmall(base)
	}
	call, ok := e.(*ast.CallExpr)
	if !ok || len(call.Args) != 1 || f.isSmall(call.Args[0]) {
		return false
	}
	helper := f.signatureOf(call) // such as func sq(x fixed.Num) fixed.Num { return x.Mul(x) }
	if helper == nil || helper.Results().Len() != 1 {
		return false
	}
	returned := f.writes[helper.Results().At(0)]
	return len(returned) == 1 && f.object(f.baseOf(returned[0])) == helper.Params().At(0)
}

// baseOf gives the x of x.Mul(x), x*x or fixed.Pow(x, 2*fixed.One), and else nil.
func (f *flow) baseOf(e ast.Expr) ast.Expr {
	if factors := f.operandsOf(e, token.MUL, "Num.Mul"); factors != nil && f.areEqual(factors[0], factors[1]) && !f.isCount(factors[0]) {
		return factors[0]
	}
	if name, operands := f.fixedCall(e); name == "Pow" && len(operands) == 2 && f.knownSize(operands[1]) == 2<<16 {
		return operands[0]
	}
	return nil
}

// operandsOf gives the two Nums that e combines, by an operator or by its method.
func (f *flow) operandsOf(e ast.Expr, op token.Token, method string) []ast.Expr {
	if operation, ok := e.(*ast.BinaryExpr); ok && operation.Op == op && numberOf(f.typeOf(operation.X)) == num {
		return []ast.Expr{operation.X, operation.Y}
	}
	if name, operands := f.fixedCall(e); name == method && len(operands) == 2 {
		return operands
	}
	return nil
}

func (f *flow) areEqual(a, b ast.Expr) bool {
	// ExprString leaves out the elements of a literal, so any two of them look alike.
	isComposite := func(n ast.Node) bool { return is[*ast.CompositeLit](n) }
	return isSame(a, b) && !slices.ContainsFunc(slices.Collect(ast.Preorder(a)), isComposite)
}

// isSmall reports whether the square of e is sure to fit.
func (f *flow) isSmall(e ast.Expr) bool {
	e = f.resolve(e)
	if component, ok := e.(*ast.SelectorExpr); ok && f.constant(e) == nil {
		return f.isSmall(component.X)
	}
	switch name, _ := f.fixedCall(e); name {
	case "Sin", "Cos", "Vec2.Normalize", "Vec3.Normalize":
		return true
	}
	size := f.knownSize(e)
	return size > 0 && size <= largestSquarable
}

// knownSize gives the raw magnitude of a constant or of fixed.FromInt of one, and else 0.
func (f *flow) knownSize(e ast.Expr) float64 {
	if name, operands := f.fixedCall(e); name == "FromInt" {
		return f.magnitude(operands[0]) * (1 << 16)
	}
	return f.magnitude(e)
}
