// Command c is Tandem as a C library, whose manual is tandem.h:
//
//	go build -buildmode=c-shared -o libtandem.so ./bindings/c
//
// Each function of the header is one line of entry.c, which refuses a call from a callback or after a
// fork without entering Go, and one export here, which turns errors and panics into results. The
// game is called through caller.c.
//
// No pointer into Go's memory is ever stored in C's, and no value that C may have made up, such as a
// handle or a user pointer, is ever held in a Go pointer.
package main

// #cgo CFLAGS: -DTANDEM_BUILDING
import "C"

import _ "github.com/tandem/tandem/bindings/internal/process" // for entry.c

func main() {}
