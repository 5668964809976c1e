package vet

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// A graph joins the summaries of a package and of all below it.
type graph struct {
	nodes   map[string][]*node
	owner   map[*node]*summary
	written map[string]string // a global's key, to the place of one write
	inexact bool              // every game may use floats
}

// A step is a node, with the way by which a search came to it.
type step struct {
	*node
	from *step
}

func join(all []*summary) *graph {
	g := &graph{map[string][]*node{}, map[*node]*summary{}, map[string]string{}, allInexact(all)}
	for _, s := range all {
		for _, n := range s.Nodes {
			g.nodes[n.Key] = append(g.nodes[n.Key], n)
			g.owner[n] = s
		}
		for _, w := range s.Writes {
			g.written[w.Global] = cmp.Or(g.written[w.Global], w.Where)
		}
	}
	return g
}

// search gives what key reaches without entering the package avoid, nearest first.
func (g *graph) search(from *step, key string, avoid *summary) (found []*step) {
	seen := map[*node]bool{}
	follow := func(from *step, key string) {
		key, restricted := strings.CutPrefix(key, ownOnly)
		for _, n := range g.nodes[key] {
			if !seen[n] && g.owner[n] != avoid && (!restricted || g.owner[n] == g.owner[from.node]) {
				seen[n] = true
				found = append(found, &step{n, from})
			}
		}
	}
	follow(from, key)
	for i := 0; i < len(found); i++ {
		for _, e := range found[i].Edges {
			follow(found[i], e.To)
		}
	}
	return found
}

// describe words a fault, and reports whether it is one.
func (g *graph) describe(f fault) (string, bool) {
	if f.Rule == floats && g.inexact {
		return "", false
	}
	if f.Global == "" {
		return f.What + " " + advice[f.Rule], true
	}
	where, ok := g.written[f.Global]
	return fmt.Sprintf("%s, written at %s, %s", f.What, where, advice[f.Rule]), ok
}

func (s *step) path() string {
	var names []string
	for ; s != nil; s = s.from {
		if s.Name != "" {
			names = append(names, s.Name)
		}
	}
	slices.Reverse(names)
	return cmp.Or(strings.Join(names, " -> "), "a command handler")
}

// report puts each finding on a line of this package, whose summary is own:
// the fault itself, or else the use that leads to it, or else the write that
// makes another package's global mutable. A line gets one finding for each rule.
func (b *builder) report(g *graph, own *summary) {
	type line struct {
		file   *token.File
		number int
		rule   rule
	}
	seen := map[line]bool{}
	var findings []analysis.Diagnostic
	once := func(pos token.Pos, broken rule, message string) {
		if here := (line{b.Fset.File(pos), b.Fset.Position(pos).Line, broken}); !seen[here] {
			seen[here] = true
			findings = append(findings, analysis.Diagnostic{Pos: pos, Message: message})
		}
	}
	for _, f := range b.local {
		once(f.pos, f.Rule, f.What)
	}
	add := func(pos token.Pos, f fault, at *step) {
		text, isFault := g.describe(f)
		if !isFault {
			return
		}
		trail := at.path()
		if owner := g.owner[at.node]; owner != own {
			trail += ", at " + owner.Path + "/" + f.Where
		}
		once(pos, f.Rule, fmt.Sprintf("%s (in %s)", text, trail))
	}

	reported := map[string]bool{} // globals
	var elsewhere []*step
	for _, at := range g.search(nil, rootKey, nil) {
		if g.owner[at.node] != own {
			elsewhere = append(elsewhere, at)
			continue
		}
		for _, f := range at.Faults {
			add(f.pos, f, at)
			reported[f.Global] = true
		}
		for _, e := range at.Edges {
			for _, beyond := range g.search(at, e.To, own) {
				for _, f := range beyond.Faults {
					add(e.pos, f, beyond)
					reported[f.Global] = true
				}
			}
		}
	}
	for _, at := range elsewhere {
		for _, f := range at.Faults {
			for _, w := range own.Writes {
				if w.Global == f.Global && !reported[f.Global] {
					add(w.pos, f, at)
				}
			}
		}
	}

	slices.SortStableFunc(findings, func(a, b analysis.Diagnostic) int { return cmp.Compare(a.Pos, b.Pos) })
	for _, finding := range findings {
		b.Report(finding)
	}
}
