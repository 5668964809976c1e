// Package vet is the analyzer behind tandemvet.
//
// Each package is reduced to a summary: a graph of what uses what, and the
// faults in each function. Summaries travel to importers as facts. A package then
// reports what is both reachable from a game and its own to edit.
package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
)

// Analyzer finds nondeterminism in code that a game's Step can reach.
var Analyzer = &analysis.Analyzer{
	Name: "tandemvet",
	Doc: `report code that can desync a Tandem game

It checks what Step, Over, AppendState, LoadState and command handlers can reach,
for floats, map order, the clock, global randomness, goroutines, mutable globals,
unstable sorts, the machine's environment, and * or / between two fixed.Num or
fixed.Wide. Floats are allowed where every game is a state.FloatGame or has the
method Inexact.

In all code, it finds a bare constant used as a fixed-point number, a conversion
that skips the scale, such as fixed.Num(n) or int(x), a squared length in a
fixed.Num, and a command registry that is never dispatched.

The comment "//tandemvet:ignore reason" silences the line that it ends or precedes.`,
	FactTypes: []analysis.Fact{new(program)},
	Run:       run,
}

const (
	tandemPath  = "github.com/tandem/tandem"
	fixedPath   = tandemPath + "/fixed"
	navPath     = tandemPath + "/nav"
	rngPath     = tandemPath + "/rng"
	statePath   = tandemPath + "/state"
	commandPath = tandemPath + "/command"
	entityPath  = tandemPath + "/entity"
)

// sdk matches Tandem's own packages. What a game calls in them is deterministic by
// their tests, whatever they use inside, and the rest is no part of a game.
var sdk = regexp.MustCompile(`^` + regexp.QuoteMeta(tandemPath) + `($|/(fixed|rng|state|command|entity|geom|nav|turn|authority|` +
	`internal|session|rollback|lockstep|relay|inputbuf|replay|replaytool|p2p|signal|netsim|wasmgame)($|/)|/conformance$)`)

// A program holds the summaries of a package and of all below it, because go vet
// hands over the package facts of direct imports only.
type program struct{ Packages []*summary }

func (*program) AFact() {}

type summary struct {
	Path    string
	Nodes   []*node
	Writes  []write  // of package-level variables, after initialization
	Mutated []string // keys of the parameters that their function writes through
	Games   []game
	Derived []string // types declared from a fixed-point type
}

// A node is one package's share of a function, or of a place that can hold one:
// a variable, field, parameter, result or interface method. Nodes with the same
// key are reached together.
type node struct {
	Key    string
	Name   string // for call paths; empty if it would only clutter them
	Edges  []edge
	Faults []fault
}

// rootKey is the key from which all of a game's entry points hang.
const rootKey = "root"

type edge struct {
	To  string
	pos token.Pos
}

type fault struct {
	Rule   rule
	What   string
	Where  string
	Global string // if set, it is a fault only if this variable is ever written
	pos    token.Pos
}

type write struct {
	Global, Where string
	pos           token.Pos
}

// A builder makes the summary of one package.
type builder struct {
	*analysis.Pass
	summary
	files    []*ast.File
	ignored  ignores
	nodes    map[string]*node
	linked   map[[2]string]bool
	ordered  map[ast.Node]bool   // walks over a map whose result is sorted at once
	writeIDs map[*ast.Ident]bool // uses of globals that write them
	local    []fault             // reported whether or not a game reaches them
	derived  []string            // summary.Derived, of this package and all below it
	flow     func() *flow        // built on demand, since most packages have no fixed-point numbers
}

func run(pass *analysis.Pass) (any, error) {
	if isStandard(pass) || sdk.MatchString(pass.Pkg.Path()) {
		return nil, nil
	}
	b := &builder{
		Pass:     pass,
		summary:  summary{Path: pass.Pkg.Path()},
		nodes:    map[string]*node{},
		linked:   map[[2]string]bool{},
		ordered:  map[ast.Node]bool{},
		writeIDs: map[*ast.Ident]bool{},
	}
	for _, file := range pass.Files {
		if !strings.HasSuffix(pass.Fset.File(file.Pos()).Name(), "_test.go") {
			b.files = append(b.files, file)
		}
	}
	below := importedSummaries(pass)
	b.ignored = readIgnores(pass, b.files)
	b.flow = sync.OnceValue(b.newFlow)
	b.findDerived(below)
	b.findWrites(below)
	for _, file := range b.files {
		b.findSortedWalks(file)
		b.declare(file)
		b.bindValues(file)
		b.findRawConstants(file)
		b.findRawConversions(file)
		b.findSquaredLengths(file)
	}
	b.findGames()
	b.findMadeGames()

	own := b.summary // a copy, so that the fact does not keep the syntax alive
	all := append([]*summary{&own}, below...)
	g := join(all)
	b.findUndispatched(g)
	b.report(g, &own)
	pass.ExportPackageFact(&program{all})
	return nil, nil
}

func isStandard(pass *analysis.Pass) bool {
	inModule := pass.Module != nil && pass.Module.Path != "" && pass.Module.Path != "std"
	first, _, _ := strings.Cut(pass.Pkg.Path(), "/")
	return !inModule && !strings.Contains(first, ".") && first != "command-line-arguments"
}

func importedSummaries(pass *analysis.Pass) []*summary {
	byPath := map[string]*summary{}
	for _, imported := range pass.Pkg.Imports() {
		var fact program
		if pass.ImportPackageFact(imported, &fact) {
			for _, s := range fact.Packages {
				byPath[s.Path] = s
			}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b *summary) int { return strings.Compare(a.Path, b.Path) })
}

func (b *builder) node(key string) *node {
	n := b.nodes[key]
	if n == nil {
		n = &node{Key: key}
		b.nodes[key] = n
		b.Nodes = append(b.Nodes, n)
	}
	return n
}

// link records that reaching from reaches to, because of the code at pos.
func (b *builder) link(from, to string, pos token.Pos) {
	// A comment vouches for a call into another package, where the user may be
	// unable to put one. This package's functions answer for themselves.
	if b.ignored.covers(pos) {
		to = ownOnly + to
	}
	if id := [2]string{from, to + b.where(pos)}; !b.linked[id] {
		b.linked[id] = true
		n := b.node(from)
		n.Edges = append(n.Edges, edge{to, pos})
	}
}

// ownOnly starts the target of an edge that leads only to nodes of its own package.
const ownOnly = "!"

func (b *builder) flag(key string, f fault) {
	if !b.ignored.covers(f.pos) {
		f.Where = b.where(f.pos)
		n := b.node(key)
		n.Faults = append(n.Faults, f)
	}
}

func (b *builder) flagLocal(pos token.Pos, broken rule, message string) {
	if !b.ignored.covers(pos) {
		b.local = append(b.local, fault{Rule: broken, What: message, pos: pos})
	}
}

// findGames roots the methods that a session calls on each type with a Step.
func (b *builder) findGames() {
	for _, file := range b.files {
		for n := range ast.Preorder(file) {
			spec, ok := n.(*ast.TypeSpec)
			if !ok || spec.Assign.IsValid() {
				continue
			}
			game := b.TypesInfo.Defs[spec.Name].Type()
			if !isStep(b.method(game, "Step")) {
				continue
			}
			b.noteGame(game, declared)
			for _, name := range []string{"Step", "Over", "AppendState", "LoadState"} {
				if m := b.method(game, name); m != nil && !isAbstract(m) {
					b.link(rootKey, funcKey(m), spec.Pos())
				}
			}
		}
	}
}

func (b *builder) method(t types.Type, name string) *types.Func { return methodOf(t, b.Pkg, name) }

func isStep(m *types.Func) bool {
	if m == nil || m.Signature().Params().Len() != 1 {
		return false
	}
	tick, ok := types.Unalias(m.Signature().Params().At(0).Type()).(*types.Pointer)
	return ok && isNamed(tick.Elem(), tandemPath, "Tick")
}
