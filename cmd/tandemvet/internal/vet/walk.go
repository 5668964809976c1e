package vet

import (
	"go/ast"
	"go/types"
)

// A scope adds the uses and faults of a piece of code to the node with its key.
//
// Naming a function counts as calling it. That covers closures and callbacks
// without blaming a helper for what its other callers pass to it.
type scope struct {
	*builder
	key  string
	code ast.Node
	// storing is set in the initializer of a global, whose functions are run only
	// by code that fetches them.
	storing bool
}

func (b *builder) declare(file *ast.File) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if f, ok := b.TypesInfo.Defs[decl.Name].(*types.Func); ok && decl.Body != nil {
				b.declareFunc(f, decl)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok && len(spec.Values) > 0 {
					for i, name := range spec.Names {
						b.initialize(name, spec.Values[min(i, len(spec.Values)-1)])
					}
				}
			}
		}
	}
}

func (b *builder) declareFunc(f *types.Func, decl *ast.FuncDecl) {
	key, signature := funcKey(f), f.Signature()
	b.node(key).Name = shortName(f)
	if signature.TypeParams().Len()+signature.RecvTypeParams().Len() > 0 {
		b.node(fixedKey(key)).Name = shortName(f)
	}
	scope{builder: b, key: key, code: decl}.walk(decl.Body)
	for result := range signature.Results().Variables() {
		if isStep(b.method(result.Type(), "Step")) {
			b.rootSeeds(f, decl)
		}
	}
	if isInit(decl) {
		for n := range ast.Preorder(decl.Body) {
			if assign, ok := n.(*ast.AssignStmt); ok {
				for i, target := range assign.Lhs {
					b.initialize(target, assign.Rhs[min(i, len(assign.Rhs)-1)])
				}
			}
		}
	}
}

// rootSeeds checks the seeds that a game's constructor gives to generators. The
// rest of it is free to load data, since the handshake compares the starting state.
func (b *builder) rootSeeds(f *types.Func, decl *ast.FuncDecl) {
	key := funcKey(f) + "#seeds"
	for n := range ast.Preorder(decl.Body) {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		switch name, _ := b.callee(call); name {
		case rngPath + ".New", rngPath + ".Stream", "math/rand.New", "math/rand/v2.New":
			b.node(key).Name = shortName(f)
			b.link(rootKey, key, decl.Pos())
			scope{builder: b, key: key, code: decl}.walk(call)
		}
	}
}

func isInit(decl *ast.FuncDecl) bool { return decl.Recv == nil && decl.Name.Name == "init" }

// initialize makes reading a global reach the code that computed it: a table
// filled by math.Sin is as bad as a call of math.Sin.
func (b *builder) initialize(target, value ast.Expr) {
	if v, ok := b.object(target).(*types.Var); ok && isGlobal(v) {
		b.node(globalKey(v)).Name = v.Pkg().Name() + "." + v.Name()
		scope{builder: b, key: globalKey(v), code: value, storing: true}.walk(value)
	}
}

func (s scope) walk(code ast.Node) {
	called := map[ast.Node]bool{}
	ast.Inspect(code, func(n ast.Node) bool {
		s.check(n)
		switch n := n.(type) {
		case *ast.CallExpr:
			name, args := s.callee(n)
			if name == "panic" { // its message is no part of any state
				return false
			}
			called[ast.Unparen(n.Fun)], called[nameIn(n.Fun)] = true, true
			s.passToStandardInterfaces(n, args)
		case *ast.FuncLit:
			if s.storing && called[n] {
				s.running().walk(n.Body)
			}
			return !s.storing
		case *ast.Ident:
			if !s.storing || called[n] || !holdsFunc(s.typeOf(n)) {
				s.use(n)
			}
		}
		return true
	})
}

func (s scope) running() scope {
	s.storing = false
	return s
}

func (s scope) fault(at ast.Node, broken rule, what string) {
	s.flag(s.key, fault{Rule: broken, What: what, pos: at.Pos()})
}

func (s scope) use(id *ast.Ident) {
	switch used := s.TypesInfo.Uses[id].(type) {
	case *types.Func:
		if broken, ok := ruleAgainst(used); ok && !s.ordered[id] {
			s.fault(id, broken, shortName(used))
		}
		s.link(s.key, funcKey(used), id.Pos())
		s.instantiate(id, used)
	case *types.Var:
		// What a local variable holds was named in this code, or by its caller.
		local := !used.IsField() && s.code.Pos() <= used.Pos() && used.Pos() < s.code.End()
		if !local && holdsFunc(used.Type()) {
			s.link(s.key, s.valueKey(used), id.Pos())
		}
		if isGlobal(used) {
			s.useGlobal(id, used)
		}
	}
}

func (s scope) useGlobal(id *ast.Ident, v *types.Var) {
	name := v.Pkg().Name() + "." + v.Name()
	if broken, ok := ruleAgainst(v); ok {
		s.fault(id, broken, name)
		return
	}
	if s.ignored.covers(v.Pos()) || types.Identical(v.Type(), types.Universe.Lookup("error").Type()) {
		return
	}
	f := fault{Rule: globals, What: "the mutable global " + name, pos: id.Pos()}
	if !s.writeIDs[id] {
		f.Global = globalKey(v)
	}
	s.flag(s.key, f)
	s.link(s.key, globalKey(v), id.Pos())
}

// instantiate reaches the methods that a generic function may call on its type
// arguments, and its arithmetic if one of them is fixed-point.
func (s scope) instantiate(id *ast.Ident, f *types.Func) {
	params, args := f.Origin().Signature().TypeParams(), s.TypesInfo.Instances[id].TypeArgs
	if recv := f.Signature().Recv(); recv != nil {
		if named, ok := pointee(recv.Type()).(*types.Named); ok {
			params, args = named.TypeParams(), named.TypeArgs()
		}
	}
	for i := range min(params.Len(), args.Len()) {
		switch arg := args.At(i); {
		case isTypeParam(arg):
			s.link(fixedKey(s.key), fixedKey(funcKey(f)), id.Pos())
		case isFixed(arg):
			s.link(s.key, fixedKey(funcKey(f)), id.Pos())
		default:
			for _, concrete := range implementations(arg, params.At(i)) {
				s.link(s.key, funcKey(concrete), id.Pos())
			}
		}
	}
}

// passToStandardInterfaces reaches the methods of an argument that a function
// such as heap.Push calls where no summary shows it.
func (s scope) passToStandardInterfaces(call *ast.CallExpr, args []ast.Expr) {
	for i, arg := range args {
		for abstract, concrete := range implementations(s.typeOf(arg), s.paramType(call, i)) {
			if isShared(abstract) {
				s.link(s.key, funcKey(concrete), arg.Pos())
			}
		}
	}
}
