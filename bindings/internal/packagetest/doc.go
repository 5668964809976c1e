// Package packagetest tests the archives that bindings/package builds. See package hosttest for how to run it.
package packagetest
