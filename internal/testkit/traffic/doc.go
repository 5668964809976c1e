// Package traffic holds, in its tests, the benchmark of what a peer puts on the wire
// over real WebRTC, as the kernel counts it. Each case plays for 160 seconds:
//
//	go test ./internal/testkit/traffic -run '^$' -bench Wire
package traffic
