package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strconv"
)

// Keys name things alike in every package, whether seen in source or imported.

func funcKey(f *types.Func) string { return f.Origin().FullName() }

// paramKey numbers a receiver -1.
func paramKey(f *types.Func, index int) string { return funcKey(f) + "#" + strconv.Itoa(index) }

func resultKey(f *types.Func) string { return funcKey(f) + "#result" }

// fixedKey holds what is wrong with a generic function if it is given a fixed-point type.
func fixedKey(function string) string { return function + "#fixed" }

func globalKey(v *types.Var) string { return v.Pkg().Path() + "." + v.Name() }

// valueKey holds the functions stored in v.
func (b *builder) valueKey(v *types.Var) string {
	if isGlobal(v) {
		return globalKey(v) + "#value"
	}
	return pathOf(v) + "." + v.Name() + "@" + b.where(v.Origin().Pos())
}

func (b *builder) where(pos token.Pos) string {
	p := b.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(p.Filename), p.Line)
}

// shortName gives "rules.World.Step" or "time.Now".
func shortName(f *types.Func) string {
	if f.Pkg() == nil {
		return f.Name()
	}
	return f.Pkg().Name() + "." + localName(f)
}

// localName gives "World.Step" or "Now".
func localName(f *types.Func) string {
	if recv := f.Signature().Recv(); recv != nil {
		if named, ok := pointee(recv.Type()).(*types.Named); ok {
			return named.Obj().Name() + "." + f.Name()
		}
	}
	return f.Name()
}

func pathOf(o types.Object) string {
	if o.Pkg() == nil {
		return ""
	}
	return o.Pkg().Path()
}

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

func isAbstract(f *types.Func) bool {
	recv := f.Signature().Recv()
	return recv != nil && types.IsInterface(recv.Type())
}

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && pathOf(named.Obj()) == path
}

func isTypeParam(t types.Type) bool { return is[*types.TypeParam](types.Unalias(t)) }

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func hasInfo(t types.Type, info types.BasicInfo) bool {
	basic, ok := underlying(t).(*types.Basic)
	return ok && basic.Info()&info != 0
}

func pointee(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}

// underlying also sees through a type parameter that has one term, such as ~map[K]V.
func underlying(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if constraint, ok := t.Underlying().(*types.Interface); ok && !constraint.IsMethodSet() {
		for embedded := range constraint.EmbeddedTypes() {
			if union, ok := embedded.(*types.Union); ok && union.Len() == 1 {
				return union.Term(0).Type().Underlying()
			}
		}
	}
	return t.Underlying()
}

// holdsFunc reports whether t is a function or a container of them. Structs are
// not: each of their fields is followed by itself.
func holdsFunc(t types.Type) bool {
	const maxDepth = 8 // a type can contain itself
	for range maxDepth {
		switch u := underlying(t).(type) {
		case *types.Signature:
			return true
		case interface{ Elem() types.Type }:
			t = u.Elem()
		default:
			return false
		}
	}
	return false
}

func methodOf(t types.Type, from *types.Package, name string) *types.Func {
	found, _, _ := types.LookupFieldOrMethod(t, true, from, name)
	f, _ := found.(*types.Func)
	return f
}

// nameIn returns the identifier that says what e is: f in f, x.f, f[T] and (f).
func nameIn(e ast.Expr) *ast.Ident {
	switch e := e.(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.ParenExpr:
		return nameIn(e.X)
	case *ast.StarExpr:
		return nameIn(e.X)
	case *ast.IndexExpr:
		return nameIn(e.X)
	case *ast.IndexListExpr:
		return nameIn(e.X)
	case *ast.SliceExpr:
		return nameIn(e.X)
	}
	return nil
}

func (b *builder) object(e ast.Expr) types.Object { return b.TypesInfo.ObjectOf(nameIn(e)) }

func (b *builder) typeOf(e ast.Expr) types.Type { return b.TypesInfo.TypeOf(e) }

// callee gives "slices.Sort" or "append" for a call of that function, and else "".
func (b *builder) callee(e ast.Expr) (name string, args []ast.Expr) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		switch f := b.object(call.Fun).(type) {
		case *types.Builtin:
			return f.Name(), call.Args
		case *types.Func:
			return pathOf(f) + "." + localName(f), call.Args
		}
	}
	return "", nil
}
