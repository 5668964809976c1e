package vet

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// A game is one thing that a package shows about the types that share a Step.
type game struct {
	Step      string // its key
	Exactness exactness
}

// Of all that is shown about one Step, the greatest exactness holds.
type exactness uint8

const (
	declared exactness = iota // and so taken to be exact
	inexact                   // has the method Inexact, or is given to state.FloatGame
	exact                     // is given to state.Game, and has no such method
)

func (b *builder) noteGame(world types.Type, shown exactness) {
	step := b.method(world, "Step")
	if !isStep(step) || isAbstract(step) {
		return
	}
	if marker := b.method(world, "Inexact"); marker != nil && marker.Signature().Params().Len()+marker.Signature().Results().Len() == 0 {
		shown = inexact
	}
	b.Games = append(b.Games, game{funcKey(step), shown})
}

// findMadeGames notes each world that is given to package state.
func (b *builder) findMadeGames() {
	for _, file := range b.files {
		for n := range ast.Preorder(file) {
			call, ok := n.(*ast.CallExpr)
			if !ok || len(call.Args) != 1 {
				continue
			}
			maker := typeutil.StaticCallee(b.TypesInfo, call)
			if maker == nil || pathOf(maker) != statePath {
				continue
			}
			switch world := pointee(b.TypesInfo.TypeOf(call.Args[0])); maker.Name() {
			case "FloatGame":
				b.noteGame(world, inexact)
			case "Game":
				b.noteGame(world, exact)
			}
		}
	}
}

// allInexact reports whether there are games, and none that must do without floats.
// Games can share code and command handlers, so one exact game keeps the rule for all.
func allInexact(all []*summary) bool {
	steps := map[string]exactness{}
	for _, s := range all {
		for _, g := range s.Games {
			steps[g.Step] = max(steps[g.Step], g.Exactness)
		}
	}
	for _, shown := range steps {
		if shown != inexact {
			return false
		}
	}
	return len(steps) > 0
}
