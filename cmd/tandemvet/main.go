// Tandemvet reports code that a game's Step can reach and that may give
// different results on different machines.
//
//	tandemvet [-tags list] ./...
//	go vet -vettool=$(which tandemvet) ./...
//
// The comment "//tandemvet:ignore reason" silences a line. See [the tandemvet guide].
//
// [the tandemvet guide]: https://github.com/tandem/tandem/blob/main/docs/tandemvet.md
package main

import (
	"flag"
	"fmt"
	"os"

	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/tandem/tandem/cmd/tandemvet/internal/vet"
)

func main() {
	if err := exportTags(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "tandemvet:", err)
		os.Exit(1)
	}
	flag.CommandLine.SetOutput(tagsHelp{os.Stderr})
	singlechecker.Main(vet.Analyzer)
}
