// Package conformance tests that a game or a transport keeps Tandem's contract.
// Each takes one call in an ordinary Go test:
//
//	func TestConformance(t *testing.T) {
//		conformance.CheckGame(t, conformance.GameConfig{Match: match, New: pong.New})
//	}
//
// [CheckGame] finds what would desync a match, and names the frame and the field.
// [CheckTransport] holds a [tandem.Transport] to each of its promises.
// See [the testing guide] for both, and for how to read a failure.
//
// [the testing guide]: https://github.com/tandem/tandem/blob/main/docs/testing.md
package conformance
