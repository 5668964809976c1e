// Command ggpo is a library that stands in for GGPO, whose manual is ggponet.h and docs/ggpo.md:
//
//	go build -buildmode=c-shared -o libggpo.so ./bindings/ggpo
//
// It only carries calls across the border. Package standin has the sessions.
package main

// #cgo CFLAGS: -DGGPO_SDK_EXPORT
import "C"

import _ "github.com/tandem/tandem/bindings/internal/process" // for entry.c

func main() {}
