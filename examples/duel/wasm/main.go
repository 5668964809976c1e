// Command wasm is duel as a module for "replaytool --game":
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o duel-2.wasm ./examples/duel/wasm
package main

import (
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/wasmgame"
)

func init() {
	for _, version := range rules.Versions() {
		wasmgame.Export(rules.Name, version, rules.New)
	}
}

func main() {}
