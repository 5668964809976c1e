// Package bench holds the benchmarks of sessions, in its tests.
package bench
