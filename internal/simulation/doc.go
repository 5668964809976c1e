// Package simulation holds the whole-match simulation, in its tests. One seed
// picks a match and all that goes wrong in it; a calm phase follows, after which
// play must have resumed and every replay must verify.
//
//	go test ./internal/simulation -seeds 20000
package simulation
