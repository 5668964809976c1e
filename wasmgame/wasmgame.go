// Package wasmgame exports a game as a WebAssembly module, so that a replaytool
// which was not built with the game can run it. This is a whole program:
//
//	package main
//
//	func init() { wasmgame.Export("pong", "1", pong.New) }
//
//	func main() {}
//
// Build it and use it like this:
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o pong-1.wasm .
//	replaytool verify --game pong-1.wasm match.rep
//
// See [the replaytool guide] for the limits under which the module runs.
//
// [the replaytool guide]: https://github.com/tandem/tandem/blob/main/docs/replaytool.md
package wasmgame

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall/abi"
)

var guest abi.Guest

// Export offers the game for matches with exactly this Game and Version. Call it
// from an init function, because a module's main never runs. Several calls offer
// several games or versions; of two alike, the first counts.
//
// The game's field names and command texts go with it, if it is a
// [tandem.Inspector] or a [tandem.CommandFormatter]. Outside wasip1, Export has
// no effect, so it may stand in a program that is also built for other systems.
func Export(name, version string, newGame func(tandem.Match) (tandem.Game, error)) {
	guest.Offer(name, version, newGame)
}
