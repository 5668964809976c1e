package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
)

// A writeFinder tells tables from mutable globals. It follows references through
// local variables and into the parameters that functions write through.
type writeFinder struct {
	*builder
	params  map[*types.Var]string     // to their keys
	aliases map[*types.Var]*ast.Ident // a local, to the global or parameter that it points into
	mutated map[string]bool           // keys of parameters
	own     map[string]bool           // those of them that are this package's
	startup *startup
	path    []ast.Node // down to the node in hand
}

func (b *builder) findWrites(below []*summary) {
	w := &writeFinder{
		builder: b,
		startup: b.newStartup(),
		params:  map[*types.Var]string{},
		aliases: map[*types.Var]*ast.Ident{},
		mutated: map[string]bool{},
		own:     map[string]bool{},
	}
	for _, s := range below {
		for _, key := range s.Mutated {
			w.mutated[key] = true
		}
	}
	for known := -1; known != len(w.own); {
		known, b.Writes = len(w.own), nil
		for _, file := range b.files {
			ast.PreorderStack(file, nil, w.visit)
		}
	}
	b.Mutated = slices.Sorted(maps.Keys(w.own))
}

func (w *writeFinder) visit(n ast.Node, stack []ast.Node) bool {
	w.path = stack
	switch n := n.(type) {
	case *ast.FuncDecl:
		if f, ok := w.TypesInfo.Defs[n.Name].(*types.Func); ok {
			w.params[f.Signature().Recv()] = paramKey(f, -1)
			for i := range f.Signature().Params().Len() {
				w.params[f.Signature().Params().At(i)] = paramKey(f, i)
			}
		}
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			w.write(target, false)
			w.alias(target, n.Rhs[min(i, len(n.Rhs)-1)])
		}
	case *ast.ValueSpec:
		for i, value := range n.Values {
			w.alias(n.Names[i], value)
		}
	case *ast.RangeStmt:
		w.alias(n.Value, n.X)
	case *ast.IncDecStmt:
		w.write(n.X, false)
	case *ast.CallExpr:
		w.visitCall(n)
	}
	return true
}

// Packages without a summary are known by name.
var (
	writesFirstArgument = regexp.MustCompile(`^(clear|copy|delete|slices\.(Sort(Func|StableFunc)?|Reverse|Delete\w*|Insert)|` +
		`sort\.(Ints|Strings|Slice|SliceStable|Sort|Stable)|maps\.(Copy|Insert|DeleteFunc)|flag\.\w*Var|` +
		`container/heap\.\w+|sync/atomic\.(Add|And|Or|Store|Swap|CompareAndSwap)\w+)$`)
	writesReceiver = regexp.MustCompile(`^(math/rand(/v2)?\.\w+\.\w+|sync/atomic\.\w+\.(Add|And|Or|Store|Swap|CompareAndSwap)|` +
		`sync\.Map\.(\w*Store|\w*Delete|\w*Swap|Clear)|(bytes\.Buffer|strings\.Builder)\.(Write\w*|Reset)|` +
		`container/list\.List\.(Push|Insert|Move|Remove|Init)\w*|` +
		regexp.QuoteMeta(rngPath) + `\.Rand\.([^AM]\w+)|` + // all but AppendBinary and MarshalBinary
		regexp.QuoteMeta(entityPath) + `\.\w+\.(Create|Destroy|Set|Remove|Build))$`)
)

func (w *writeFinder) visitCall(call *ast.CallExpr) {
	name, args := w.callee(call)
	switch {
	case len(args) > 0 && writesFirstArgument.MatchString(name),
		name == "append" && is[*ast.SliceExpr](args[0]):
		w.write(args[0], true)
	case name == "encoding/json.Unmarshal":
		w.write(args[len(args)-1], true)
	}
	f, ok := w.object(call.Fun).(*types.Func)
	if !ok {
		return
	}
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && (w.mutated[paramKey(f, -1)] || writesReceiver.MatchString(name)) {
		byAddress := is[*types.Pointer](f.Signature().Recv().Type()) && !isReference(w.typeOf(selector.X))
		w.write(selector.X, !byAddress)
	}
	for i, arg := range args {
		if w.mutated[paramKey(f, i)] {
			w.write(arg, true)
		}
	}
}

func isReference(t types.Type) bool {
	switch underlying(t).(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return false
}

func (w *writeFinder) alias(target, value ast.Expr) {
	id, _ := target.(*ast.Ident)
	if v, ok := w.TypesInfo.ObjectOf(id).(*types.Var); ok && !isGlobal(v) && isReference(v.Type()) {
		if owner := w.owner(value, true); owner != nil {
			w.aliases[v] = owner
		}
	}
}

// owner gives the global or parameter whose memory e is or, if through is set,
// points into. A parameter's own copy of a value belongs to nobody.
func (w *writeFinder) owner(e ast.Expr, through bool) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := w.TypesInfo.Uses[e].(*types.Var)
		if ok && (isGlobal(v) || through && w.params[v] != "") {
			return e
		}
		if through {
			return w.aliases[v]
		}
	case *ast.SelectorExpr:
		if w.TypesInfo.Selections[e] == nil {
			return w.owner(e.Sel, through)
		}
		return w.owner(e.X, through || isReference(w.typeOf(e.X)))
	case *ast.IndexExpr:
		return w.owner(e.X, through || isReference(w.typeOf(e.X)))
	case *ast.SliceExpr:
		return w.owner(e.X, isReference(w.typeOf(e.X)))
	case *ast.StarExpr:
		return w.owner(e.X, true)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return w.owner(e.X, false)
		}
	}
	return nil
}

func (w *writeFinder) write(e ast.Expr, through bool) {
	id := w.owner(e, through)
	v, ok := w.TypesInfo.Uses[id].(*types.Var)
	switch {
	case !ok || w.ignored.covers(e.Pos()) || isGlobal(v) && w.ignored.covers(v.Pos()):
	case !isGlobal(v):
		w.mutated[w.params[v]], w.own[w.params[v]] = true, true
	case !w.startup.includes(w.path):
		w.writeIDs[id] = true
		w.Writes = append(w.Writes, write{globalKey(v), w.where(e.Pos()), e.Pos()})
	}
}
