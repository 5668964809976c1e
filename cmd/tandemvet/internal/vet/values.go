package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"strings"
)

// bindValues follows functions into the places that keep them, and concrete types
// into interfaces. It looks at all code, reachable or not: a constructor decides
// what Step's indirect calls run.
func (b *builder) bindValues(file *ast.File) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			b.bindParams(n)
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				b.assign(target, n.Rhs, i)
			}
		case *ast.ValueSpec:
			for i, name := range n.Names {
				b.assign(name, n.Values, i)
			}
		case *ast.RangeStmt:
			if n.Value != nil && holdsFunc(b.typeOf(n.Value)) {
				b.store(b.place(n.Value), n.X)
			}
		case *ast.CompositeLit:
			b.bindElements(n)
		case *ast.CallExpr:
			b.bindArguments(n)
		case *ast.ReturnStmt:
			b.bindResults(n, stack)
		case *ast.TypeAssertExpr:
			b.assert(n.Type)
		case *ast.CaseClause:
			for _, e := range n.List {
				b.assert(e)
			}
		}
		return true
	})
}

// place gives the key of the variable or field that e is, or is an element of.
func (b *builder) place(e ast.Expr) string {
	if v, ok := b.object(e).(*types.Var); ok {
		return b.valueKey(v)
	}
	return ""
}

func (b *builder) assign(target ast.Expr, values []ast.Expr, i int) {
	if len(values) == 0 {
		return
	}
	value := values[min(i, len(values)-1)]
	if holdsFunc(b.typeOf(target)) {
		b.store(b.place(target), value)
	}
	from := b.typeOf(value)
	if tuple, ok := from.(*types.Tuple); ok {
		from = tuple.At(i).Type()
	}
	if !isBlank(target) { // an assertion at compile time puts nothing in the interface
		b.convert(from, b.typeOf(target), value.Pos())
	}
}

// bind records that value goes to a place of type t. The place's key may be empty.
func (b *builder) bind(key string, t types.Type, value ast.Expr) {
	if holdsFunc(b.typeOf(value)) {
		b.store(key, value)
	}
	b.convert(b.typeOf(value), t, value.Pos())
}

// store makes key reach the functions that value may be or contain.
func (b *builder) store(key string, value ast.Expr) {
	if key == "" {
		return
	}
	s := scope{builder: b, key: key, code: value}
	switch e := ast.Unparen(value).(type) {
	case *ast.FuncLit:
		s.walk(e.Body)
	case *ast.UnaryExpr:
		b.store(key, e.X)
	case *ast.KeyValueExpr:
		b.store(key, e.Value)
	case *ast.CompositeLit:
		for _, element := range e.Elts {
			b.store(key, element)
		}
	case *ast.CallExpr:
		if f, ok := b.object(e.Fun).(*types.Func); ok {
			b.link(key, resultKey(f), e.Pos())
		}
		for _, arg := range e.Args {
			b.bind(key, nil, arg)
		}
	default:
		if id := nameIn(e); id != nil {
			s.use(id)
		}
	}
}

func (b *builder) bindParams(decl *ast.FuncDecl) {
	f, ok := b.TypesInfo.Defs[decl.Name].(*types.Func)
	if !ok {
		return
	}
	params := f.Signature().Params()
	for i := range params.Len() {
		if param := params.At(i); holdsFunc(param.Type()) {
			b.link(b.valueKey(param), paramKey(f, i), param.Pos())
		}
	}
	for result := range f.Signature().Results().Variables() {
		if result.Name() != "" && holdsFunc(result.Type()) {
			b.link(resultKey(f), b.valueKey(result), result.Pos())
		}
	}
}

func (b *builder) bindElements(literal *ast.CompositeLit) {
	for i, element := range literal.Elts {
		var key ast.Expr
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, element = pair.Key, pair.Value
		}
		switch t := underlying(pointee(b.typeOf(literal))).(type) {
		case *types.Struct:
			field := t.Field(i)
			if named, ok := b.object(key).(*types.Var); ok {
				field = named
			}
			b.bind(b.valueKey(field), field.Type(), element)
		case interface{ Elem() types.Type }:
			b.bind("", t.Elem(), element)
		}
	}
}

func (b *builder) bindArguments(call *ast.CallExpr) {
	name, _ := b.callee(call)
	f, _ := b.object(call.Fun).(*types.Func)
	for i, arg := range call.Args {
		key := ""
		if name == commandPath+".Register" {
			key = rootKey
		} else if f != nil {
			key = paramKey(f, min(i, f.Signature().Params().Len()-1))
		}
		b.bind(key, b.paramType(call, i), arg)
	}
}

// paramType gives the type that a call or a conversion wants for an argument.
func (b *builder) paramType(call *ast.CallExpr, i int) types.Type {
	if b.TypesInfo.Types[call.Fun].IsType() {
		return b.typeOf(call.Fun)
	}
	signature, ok := underlying(b.typeOf(call.Fun)).(*types.Signature)
	if !ok || signature.Params().Len() == 0 {
		return nil
	}
	last := signature.Params().Len() - 1
	t := signature.Params().At(min(i, last)).Type()
	if rest, ok := t.(*types.Slice); ok && signature.Variadic() && i >= last && !call.Ellipsis.IsValid() {
		return rest.Elem()
	}
	return t
}

func (b *builder) bindResults(ret *ast.ReturnStmt, stack []ast.Node) {
	var key string
	var signature *types.Signature
	for _, outer := range stack {
		switch outer := outer.(type) {
		case *ast.FuncDecl:
			if f, ok := b.TypesInfo.Defs[outer.Name].(*types.Func); ok {
				key, signature = resultKey(f), f.Signature()
			}
		case *ast.FuncLit:
			key, signature = "", b.typeOf(outer).(*types.Signature)
		}
	}
	for i, result := range ret.Results {
		b.bind(key, signature.Results().At(i).Type(), result)
	}
}

// convert makes the methods of an interface reach those of a type put into it.
func (b *builder) convert(from, to types.Type, pos token.Pos) {
	if from == nil || to == nil || !types.IsInterface(to) || types.Identical(from, to) {
		return
	}
	for abstract, concrete := range implementations(from, to) {
		if !isShared(abstract) {
			b.link(funcKey(abstract), funcKey(concrete), pos)
		}
	}
	if id := [2]string{"boxed", from.String()}; !types.IsInterface(from) && !b.linked[id] {
		b.linked[id] = true
		for selection := range types.NewMethodSet(from).Methods() {
			m := selection.Obj().(*types.Func)
			b.link(boxedKey(m), funcKey(m), pos)
		}
	}
}

// assert lets a type assertion to an interface yield any type that was ever put
// into one, as far as its methods fit.
func (b *builder) assert(e ast.Expr) {
	if t := b.TypesInfo.Types[e]; t.IsType() {
		for abstract := range implementations(t.Type, t.Type) {
			if !isShared(abstract) {
				b.link(funcKey(abstract), boxedKey(abstract), e.Pos())
			}
		}
	}
}

func boxedKey(m *types.Func) string {
	key := "boxed " + m.Id()
	for param := range m.Signature().Params().Variables() {
		key += " " + types.Unalias(param.Type()).String()
	}
	return key
}

// implementations pairs each method of wanted, if it is an interface, with t's.
func implementations(t, wanted types.Type) iter.Seq2[*types.Func, *types.Func] {
	return func(yield func(abstract, concrete *types.Func) bool) {
		if t == nil || wanted == nil || !types.IsInterface(wanted) {
			return
		}
		methods := wanted.Underlying().(*types.Interface)
		for abstract := range methods.Methods() {
			if concrete := methodOf(t, abstract.Pkg(), abstract.Name()); concrete != nil && !yield(abstract, concrete) {
				return
			}
		}
	}
}

// isShared is true of the methods of the likes of error and io.Writer. The whole
// program uses those, so what they hold elsewhere says nothing about the game.
func isShared(abstract *types.Func) bool {
	first, _, _ := strings.Cut(pathOf(abstract), "/")
	switch first {
	case "", "container", "context", "encoding", "fmt", "hash", "io", "log", "math", "net", "sort", "sync":
		return true
	}
	return false
}
