package wasmgame_test

import (
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/wasmgame"
)

func ExampleExport() {
	// In the init function of a main package:
	wasmgame.Export(rules.Name, rules.Version, rules.New)
	// Output:
}
