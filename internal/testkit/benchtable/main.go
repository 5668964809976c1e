// Command benchtable runs the benchmarks that have a target, and prints each
// figure beside its target as Markdown. Run it in the module's root:
//
//	go run ./internal/testkit/benchtable
//
// Counts of instructions need valgrind. The exit status is 1 if a measurement
// fails, but not if a target is missed.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"

	"github.com/tandem/tandem/internal/testkit/traces"
)

type section struct {
	name    string
	measure func(*lab) []row
}

var sections = []section{
	{"session", session}, {"rollback", rollback}, {"fixed", scalars}, {"fixed", crowds},
	{"skirmish", skirmish}, {"replay", verify}, {"replay", verifyMany},
}

func main() {
	only := flag.String("only", "", "measure only the sections that match this `regexp`: session, rollback, fixed, skirmish, replay")
	flag.Parse()
	if err := run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "benchtable:", err)
		os.Exit(1)
	}
}

func run(only string) error {
	wanted, err := regexp.Compile("(?i)" + only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	chosen := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !wanted.MatchString(s.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("no section matches %q", only)
	}
	if _, err := os.Stat("internal/testkit/benchtable"); err != nil {
		return fmt.Errorf("run it in the module's root: %w", err)
	}
	dir, err := os.MkdirTemp("", "benchtable")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	l := &lab{dir: dir}
	fmt.Print(tableHead)
	for _, s := range chosen {
		rows := s.measure(l)
		if l.err != nil {
			return l.err
		}
		for _, r := range rows {
			fmt.Println(r)
		}
	}
	input := "made-up input"
	if traces.Real() {
		input = "recorded input"
	}
	machine := fmt.Sprintf("%d cores", runtime.NumCPU())
	if l.cpu != "" {
		machine += " of " + l.cpu
	}
	fmt.Printf("\nMeasured on %s, %s/%s, %s, with %s.\n", machine, runtime.GOOS, runtime.GOARCH, runtime.Version(), input)
	return nil
}
