// Package simulation holds the whole-match simulation, in its tests. One seed
// picks a match and all that goes wrong in it; a calm phase follows, after which
// play must have resumed and every replay must verify.
//
//	go test ./internal/testkit/simulation -seeds 20000
//
// A seed's fingerprint hashes every packet sent, every event and every replay byte,
// in each mode. To show that a refactor changes no behaviour, write them before
// and after, and compare the files:
//
//	go test ./internal/testkit/simulation -run TestFingerprints -seeds 2000 -fingerprints /tmp/before
package simulation
