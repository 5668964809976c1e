package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

type rule uint8

const (
	floats rule = iota
	mapOrder
	clock
	randomness
	goroutines
	globals
	unstableSort
	fixedOperator
	machine

	// These hold in all code, and word their own advice.
	rawConstant
	rawConversion
	squaredLength
	undispatched
)

// advice follows the name of what was found.
var advice = [...]string{
	floats:        "can differ between CPUs; compute with fixed.Num, and give fixed.FromFloat only constants",
	mapOrder:      "has a random order; range over slices.Sorted(maps.Keys(m)), or keep a state.Map or a slice",
	clock:         "depends on the clock; count frames with Tick.Frame",
	randomness:    "draws differently on each machine; keep an rng.Rand in the state, made by rng.New(match.Seed)",
	goroutines:    "depends on the scheduler; do the work in order, or spread a loop with entity.Workers",
	globals:       "is not saved or rolled back; make it a field of the game's state",
	unstableSort:  "may order equal elements differently between Go releases; use slices.SortStableFunc",
	fixedOperator: "ignores the scale; write a.Mul(b) or a.Div(b)",
	machine:       "differs between machines; read it before the match and share it in Match.Setup",
}

// banned lists functions and methods by package.
var banned = []struct {
	rule  rule
	path  string
	names []string
}{
	{clock, "time", []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTicker", "NewTimer"}},
	{clock, "context", []string{"WithTimeout", "WithTimeoutCause", "WithDeadline", "WithDeadlineCause"}},
	{mapOrder, "maps", []string{"All", "Keys", "Values"}},
	{mapOrder, "golang.org/x/exp/maps", []string{"Keys", "Values"}},
	{mapOrder, "reflect", []string{"Value.MapKeys", "Value.MapRange"}},
	{mapOrder, "sync", []string{"Map.Range"}},
	{randomness, "hash/maphash", []string{"MakeSeed"}},
	{goroutines, "sync", []string{"WaitGroup.Go"}},
	{unstableSort, "sort", []string{"Slice", "Sort"}},
	{unstableSort, "slices", []string{"SortFunc", "SortedFunc"}},
	{machine, "os", []string{"Args", "Getenv", "LookupEnv", "Environ", "ExpandEnv", "Getpid", "Getwd", "Hostname", "Open", "OpenFile", "ReadDir", "ReadFile", "Stat"}},
	{machine, "runtime", []string{"NumCPU", "NumGoroutine", "GOMAXPROCS", "ReadMemStats"}},
}

// ruleAgainst gives the rule that any use of a function or a global breaks.
func ruleAgainst(o types.Object) (rule, bool) {
	path, name := pathOf(o), o.Name()
	if f, ok := o.(*types.Func); ok {
		name = localName(f)
	}
	switch path {
	case "crypto/rand":
		return randomness, true
	case "math/rand", "math/rand/v2":
		return randomness, !strings.HasPrefix(name, "New") && !strings.Contains(name, ".")
	}
	for _, ban := range banned {
		if ban.path == path && slices.Contains(ban.names, name) {
			return ban.rule, true
		}
	}
	return 0, false
}

// check applies the rules that are about syntax and types to one node.
func (s scope) check(n ast.Node) {
	switch n := n.(type) {
	case *ast.GoStmt:
		s.fault(n, goroutines, "a go statement")
	case *ast.SelectStmt:
		s.fault(n, goroutines, "select")
	case *ast.RangeStmt:
		seesOrder := !isBlank(n.Key) || !isBlank(n.Value)
		if is[*types.Map](underlying(s.typeOf(n.X))) && seesOrder && !s.ordered[n] {
			s.fault(n, mapOrder, "ranging over a map")
		}
	case *ast.BinaryExpr:
		s.checkOperator(n.Op, n.X, n.Y)
	case *ast.AssignStmt:
		s.checkOperator(n.Tok, n.Lhs[0], n.Rhs[0])
	case *ast.SelectorExpr:
		field, ok := s.object(n.X).(*types.Var)
		if ok && field.IsField() && isNamed(pointee(field.Type()), "math/rand", "Rand") {
			s.fault(n, randomness, "a math/rand.Rand, which cannot be rolled back,")
		}
	case *ast.CallExpr:
		if name, args := s.callee(n); name == fixedPath+".FromFloat" && s.isComputedFloat(args[0]) {
			s.fault(n, floats, "fixed.FromFloat of a variable")
		}
	}
	if e, ok := n.(ast.Expr); ok && s.isComputedFloat(e) {
		s.fault(n, floats, "floating point")
	}
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

func (b *builder) isComputedFloat(e ast.Expr) bool {
	found := b.TypesInfo.Types[e]
	return found.IsValue() && found.Value == nil && hasInfo(found.Type, types.IsFloat|types.IsComplex)
}

func (s scope) checkOperator(op token.Token, x, y ast.Expr) {
	switch op {
	case token.MUL, token.QUO, token.MUL_ASSIGN, token.QUO_ASSIGN:
	default:
		return
	}
	t := s.typeOf(x)
	if !isFixed(t) && !isTypeParam(t) || s.isCount(x) || s.isCount(y) || op == token.QUO && s.flow().becomesInteger(x) {
		return
	}
	operands := num.name + " or " + wide.name
	if isTypeParam(t) {
		s.key = fixedKey(s.key)
	} else {
		operands = numberOf(t).name
	}
	s.fault(x, fixedOperator, op.String()+" between two "+operands)
}

// becomesInteger reports whether a quotient is used as in int(x / cell), where it is right.
func (f *flow) becomesInteger(dividend ast.Expr) bool {
	conversion, _ := f.around(f.parent[dividend]).(*ast.CallExpr)
	return conversion != nil && f.converted(conversion) != nil &&
		f.isPlain(f.typeOf(conversion)) && hasInfo(f.typeOf(conversion), types.IsInteger)
}

// findSortedWalks notes the walks over a map whose order cannot be seen.
func (b *builder) findSortedWalks(file *ast.File) {
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.CallExpr:
			switch name, args := b.callee(n); name {
			case "slices.Sorted", "maps.Collect", "maps.Insert":
				b.markOrdered(args[len(args)-1])
			}
		case *ast.BlockStmt:
			b.findCollectThenSort(n.List)
		case *ast.CaseClause:
			b.findCollectThenSort(n.Body)
		}
	}
}

func (b *builder) markOrdered(walk ast.Expr) {
	if call, ok := ast.Unparen(walk).(*ast.CallExpr); ok {
		b.ordered[nameIn(call.Fun)] = true
	}
}

// findCollectThenSort finds a statement that only fills a slice from a map, and
// is followed by one that sorts the slice by its values.
func (b *builder) findCollectThenSort(list []ast.Stmt) {
	for i := 1; i < len(list); i++ {
		sort, ok := list[i].(*ast.ExprStmt)
		if !ok {
			continue
		}
		name, sorted := b.callee(sort.X)
		if name != "slices.Sort" && name != "sort.Ints" && name != "sort.Strings" {
			continue
		}
		collect := list[i-1]
		loop, _ := collect.(*ast.RangeStmt)
		if loop != nil && len(loop.Body.List) == 1 {
			collect = loop.Body.List[0]
		}
		assign, ok := collect.(*ast.AssignStmt)
		if !ok || types.ExprString(assign.Lhs[0]) != types.ExprString(sorted[0]) {
			continue
		}
		switch name, args := b.callee(assign.Rhs[0]); {
		case loop != nil:
			b.ordered[loop] = name == "append" && len(args) == 2 && is[*ast.Ident](args[1])
		case name == "slices.Collect", name == "slices.AppendSeq":
			b.markOrdered(args[len(args)-1])
		}
	}
}
