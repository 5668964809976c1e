// Command replaytool checks and describes recordings of Tandem matches. It can
// re-simulate the example games, and any that package wasmgame exported;
// package replaytool builds it around others.
package main

import (
	arena "github.com/tandem/tandem/examples/arena/rules"
	duel "github.com/tandem/tandem/examples/duel/rules"
	skirmish "github.com/tandem/tandem/examples/skirmish/rules"
	"github.com/tandem/tandem/replaytool"
)

func main() {
	replaytool.Main(
		replaytool.Game{Name: arena.Name, Version: arena.Version, New: arena.New},
		replaytool.Game{Name: duel.Name, Version: duel.Version, New: duel.New},
		replaytool.Game{Name: duel.Name, Version: duel.LatestVersion, New: duel.New},
		replaytool.Game{Name: skirmish.Name, Version: skirmish.Version, New: skirmish.New},
	)
}
