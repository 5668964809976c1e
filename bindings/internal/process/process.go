// Package process keeps Go's runtime at peace with the process that has loaded it. A library imports
// it, and wraps each call into Go in the functions of process.c.
package process

// #cgo windows LDFLAGS: -static
import "C"

// goAdoptThread does nothing, but its call makes the runtime set up the thread.
//
//export goAdoptThread
func goAdoptThread() {}
