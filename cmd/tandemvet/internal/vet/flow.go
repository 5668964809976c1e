package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// A flow shows where the values of a package come from and go to, by way of places:
// variables, constants, fields, parameters and results. A container is one place with
// its elements, and x += y is taken for x = x + y.
type flow struct {
	*builder
	parent      map[ast.Node]ast.Node
	destination map[ast.Expr]types.Object
	writes      map[types.Object][]ast.Expr // the values put there, in source order
	reads       map[types.Object][]ast.Expr

	// Answers so far. One in the making is zero, which ends a cycle.
	origins map[types.Object]sign
	rawUses map[types.Object]bool
	squares map[ast.Expr]int
}

func (b *builder) newFlow() *flow {
	f := &flow{
		builder:     b,
		parent:      map[ast.Node]ast.Node{},
		destination: map[ast.Expr]types.Object{},
		writes:      map[types.Object][]ast.Expr{},
		reads:       map[types.Object][]ast.Expr{},
		origins:     map[types.Object]sign{},
		rawUses:     map[types.Object]bool{},
		squares:     map[ast.Expr]int{},
	}
	targets := map[*ast.Ident]bool{}
	for _, file := range b.files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 && f.parent[n] == nil {
				f.parent[n] = stack[len(stack)-1]
			}
			switch n := n.(type) {
			case *ast.AssignStmt:
				f.noteAssignment(n, targets)
			case *ast.ValueSpec:
				for i := 0; i < len(n.Names) && len(n.Values) > 0; i++ {
					f.write(f.object(n.Names[i]), n.Values[min(i, len(n.Values)-1)])
				}
			case *ast.RangeStmt:
				f.write(f.object(n.Value), n.X)
			case *ast.CompositeLit:
				f.noteFields(n, targets)
			case *ast.CallExpr:
				f.noteCall(n)
			case *ast.ReturnStmt:
				for i, result := range n.Results {
					f.write(f.signatureAround(n).Results().At(i), result)
				}
			case *ast.Ident:
				if !targets[n] {
					f.noteRead(n)
				}
			}
			return true
		})
	}
	return f
}

func (f *flow) write(place types.Object, value ast.Expr) {
	if place != nil {
		place = declaration(place)
		f.destination[value] = place
		f.writes[place] = append(f.writes[place], value)
	}
}

func (f *flow) noteRead(id *ast.Ident) {
	if v, ok := f.TypesInfo.Uses[id].(*types.Var); ok {
		var read ast.Expr = id
		if selector, ok := f.parent[id].(*ast.SelectorExpr); ok && selector.Sel == id {
			read = selector
		}
		f.reads[v.Origin()] = append(f.reads[v.Origin()], read)
	}
}

func (f *flow) noteAssignment(assign *ast.AssignStmt, targets map[*ast.Ident]bool) {
	if assign.Tok != token.ASSIGN && assign.Tok != token.DEFINE {
		// Package token lists the operators in the same order with and without =.
		value := &ast.BinaryExpr{X: assign.Lhs[0], Op: assign.Tok - token.ADD_ASSIGN + token.ADD, Y: assign.Rhs[0]}
		f.parent[value], f.parent[value.X], f.parent[value.Y] = assign, value, value
		f.write(f.object(value.X), value)
		return
	}
	for i, target := range assign.Lhs {
		targets[nameIn(target)] = true
		f.write(f.object(target), assign.Rhs[min(i, len(assign.Rhs)-1)])
	}
}

func (f *flow) noteFields(literal *ast.CompositeLit, targets map[*ast.Ident]bool) {
	fields, ok := underlying(pointee(f.typeOf(literal))).(*types.Struct)
	if !ok {
		return
	}
	for i, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			targets[nameIn(pair.Key)] = true
			f.write(f.object(pair.Key), pair.Value)
		} else {
			f.write(fields.Field(i), element)
		}
	}
}

func (f *flow) noteCall(call *ast.CallExpr) {
	signature := f.signatureOf(call)
	if signature == nil {
		return
	}
	for i, arg := range call.Args {
		f.write(signature.Params().At(min(i, signature.Params().Len()-1)), arg)
	}
	for result := range signature.Results().Variables() {
		f.reads[result.Origin()] = append(f.reads[result.Origin()], call)
	}
}

// signatureOf gives nil for a conversion or a call of a built-in function.
func (f *flow) signatureOf(call *ast.CallExpr) *types.Signature {
	if !f.TypesInfo.Types[call.Fun].IsValue() {
		return nil
	}
	signature, _ := underlying(f.typeOf(call.Fun)).(*types.Signature)
	return signature
}

func (f *flow) signatureAround(n ast.Node) *types.Signature {
	for {
		switch function := n.(type) {
		case *ast.FuncDecl:
			return f.object(function.Name).Type().(*types.Signature)
		case *ast.FuncLit:
			return f.typeOf(function).(*types.Signature)
		}
		n = f.parent[n]
	}
}

// around gives the nearest node that holds n, other than parentheses.
func (f *flow) around(n ast.Node) ast.Node {
	for is[*ast.ParenExpr](f.parent[n]) {
		n = f.parent[n]
	}
	return f.parent[n]
}

// latest gives what was last put in e before this use, if e is a local variable.
func (f *flow) latest(e ast.Expr) (value ast.Expr) {
	if place := f.object(e); is[*ast.Ident](e) && isLocal(place) {
		for _, written := range f.writes[place] {
			if written.End() <= e.Pos() {
				value = written
			}
		}
	}
	return value
}

// resolve sees through parentheses and local variables.
func (f *flow) resolve(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	if value := f.latest(e); value != nil {
		return f.resolve(value)
	}
	return e
}

func (b *builder) constant(e ast.Expr) constant.Value { return b.TypesInfo.Types[e].Value }

// declaration gives the same object for every instance of a generic one.
func declaration(place types.Object) types.Object {
	if v, ok := place.(*types.Var); ok {
		return v.Origin()
	}
	return place
}

func isKind(place types.Object, kind types.VarKind) bool {
	v, ok := place.(*types.Var)
	return ok && v.Kind() == kind
}

func isLocal(place types.Object) bool { return isKind(place, types.LocalVar) }

// otherOperand gives the operand that e is not.
func otherOperand(operation *ast.BinaryExpr, e ast.Expr) ast.Expr {
	if operation.X == e {
		return operation.Y
	}
	return operation.X
}
