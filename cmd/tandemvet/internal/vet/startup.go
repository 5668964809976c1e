package vet

import (
	"go/ast"
	"go/types"
)

// A startup knows which code runs only once, before any match, when writing a
// global merely fills a table.
type startup struct {
	*builder
	uses  map[types.Object][][]ast.Node // for each use of a function, the nodes around it
	known map[*ast.FuncDecl]bool
}

func (b *builder) newStartup() *startup {
	s := &startup{b, map[types.Object][][]ast.Node{}, map[*ast.FuncDecl]bool{}}
	for _, file := range b.files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			id, _ := n.(*ast.Ident)
			if f, ok := b.TypesInfo.Uses[id].(*types.Func); ok && f.Pkg() == b.Pkg {
				s.uses[f.Origin()] = append(s.uses[f.Origin()], append(stack[:len(stack):len(stack)], n))
			}
			return true
		})
	}
	return s
}

// includes reports whether the last node of path runs only at the start.
func (s *startup) includes(path []ast.Node) bool {
	stored := false
	for i := len(path) - 1; i > 0; i-- {
		switch n := path[i].(type) {
		case *ast.CallExpr:
			if name, _ := s.callee(n); name == "sync.Once.Do" { // a table filled late is still a table
				return true
			}
		case *ast.FuncLit:
			call, ok := path[i-1].(*ast.CallExpr)
			stored = stored || !ok || call.Fun != n
		case *ast.FuncDecl:
			return !stored && s.includesFunc(n)
		}
	}
	return !stored
}

func (s *startup) includesFunc(decl *ast.FuncDecl) bool {
	if answer, ok := s.known[decl]; ok || isInit(decl) {
		return answer || isInit(decl)
	}
	s.known[decl] = false // for a cycle of calls
	uses := s.uses[s.TypesInfo.Defs[decl.Name]]
	for _, path := range uses {
		if !s.isRunAtOnce(path) || !s.includes(path) {
			return false
		}
	}
	// A dependency's unused function is a hook for its tests, which nobody else can call.
	isHook := s.Module != nil && s.Module.Version != "" && decl.Recv == nil && !decl.Name.IsExported()
	s.known[decl] = len(uses) > 0 || isHook
	return s.known[decl]
}

// isRunAtOnce reports whether the function named at the end of path is called
// there, and not kept for later.
func (s *startup) isRunAtOnce(path []ast.Node) bool {
	for _, n := range path {
		if call, ok := n.(*ast.CallExpr); ok {
			if name, _ := s.callee(call); name == "sync.Once.Do" || nameIn(call.Fun) == path[len(path)-1] {
				return true
			}
		}
	}
	return false
}
