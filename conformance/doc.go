// Package conformance tests that a game or a transport keeps Tandem's contract.
// Each takes one call in an ordinary Go test:
//
//	func TestConformance(t *testing.T) {
//		conformance.CheckGame(t, conformance.GameConfig{Match: match, New: pong.New})
//	}
//
// [CheckGame] finds what would desync a match, and names the frame and the field.
// [CheckTransport] holds a [tandem.Transport] to each of its promises.
// docs/testing.md describes both, and how to read a failure.
package conformance
