package vet

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// registryUses is what a package does with a command registry.
type registryUses struct {
	registered  bool
	escapes     bool     // to somewhere that may dispatch it unseen
	dispatchers []string // keys of functions
}

// findUndispatched finds the registries whose commands no Step can run. It judges
// only those that other packages cannot name, since an importer is out of sight.
func (b *builder) findUndispatched(g *graph) {
	for _, initializer := range b.TypesInfo.InitOrder {
		v := initializer.Lhs[0]
		if name, _ := b.callee(initializer.Rhs); name != commandPath+".NewRegistry" || b.isImportable(v) {
			continue
		}
		if uses := b.usesOfRegistry(v); uses.registered && !uses.escapes && !b.mayRun(g, uses.dispatchers) {
			b.flagLocal(v.Pos(), undispatched, fmt.Sprintf(
				"the commands registered in %s never run; call %[1]s.Dispatch(world, tick) from Step", v.Name()))
		}
	}
}

func (b *builder) isImportable(o types.Object) bool { return o.Exported() && b.Pkg.Name() != "main" }

func (b *builder) usesOfRegistry(v *types.Var) (uses registryUses) {
	for _, file := range b.files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if id, ok := n.(*ast.Ident); !ok || b.TypesInfo.Uses[id] != v {
				return true
			}
			parent, _ := stack[len(stack)-1].(ast.Expr)
			callee, _ := b.callee(parent)
			method, _ := parent.(*ast.SelectorExpr)
			function, _ := stack[1].(*ast.FuncDecl)
			call, _ := stack[len(stack)-2].(*ast.CallExpr)
			callsMethod := method != nil && call != nil && call.Fun == parent
			inNamedFunc := function != nil && !slices.ContainsFunc(stack, isFuncLit)
			switch {
			case callee == commandPath+".Register":
				uses.registered = true
			case method != nil && method.Sel.Name == "Format":
			case callsMethod && inNamedFunc:
				uses.dispatchers = append(uses.dispatchers, b.declKey(function))
			default:
				uses.escapes = true
			}
			return true
		})
	}
	return uses
}

func isFuncLit(n ast.Node) bool { return is[*ast.FuncLit](n) }

func (b *builder) declKey(decl *ast.FuncDecl) string {
	return funcKey(b.TypesInfo.Defs[decl.Name].(*types.Func))
}

// mayRun reports whether a game, here or in an importer, may reach one of functions:
// from an entry point, an exported function, or a place that keeps a function.
func (b *builder) mayRun(g *graph, functions []string) bool {
	private := map[string]bool{}
	for _, file := range b.files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && !b.isImportable(b.TypesInfo.Defs[decl.Name]) {
				private[b.declKey(decl)] = true
			}
		}
	}
	isWanted := func(at *step) bool { return slices.Contains(functions, at.Key) }
	return len(functions) > 0 && slices.ContainsFunc(b.Nodes, func(n *node) bool {
		return !private[n.Key] && slices.ContainsFunc(g.search(nil, n.Key, nil), isWanted)
	})
}
