// Command wasm is duel as a module for "replaytool --game":
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o duel-1.wasm ./examples/duel/wasm
package main

import (
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/wasmgame"
)

func init() { wasmgame.Export(rules.Name, rules.Version, rules.New) }

func main() {}
