// Package pace shortens a package's tests on a machine with few cores. Call it from TestMain.
package pace

import (
	"flag"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
)

// Overlap lets at least n parallel tests run at once, unless -parallel is given.
// The default is one a core, which leaves the cores idle if the tests mostly wait.
func Overlap(n int) {
	if given("test.parallel") {
		return
	}
	if err := flag.Set("test.parallel", strconv.Itoa(max(n, runtime.GOMAXPROCS(0)))); err != nil {
		panic(err)
	}
}

// CollectRarely trades memory for time, unless GOGC is set or benchmarks are run. Matches
// in virtual time make much garbage on a small heap, so the collector would hardly rest.
func CollectRarely() {
	if os.Getenv("GOGC") == "" && !given("test.bench") {
		debug.SetGCPercent(400)
	}
}

func given(name string) (found bool) {
	if !flag.Parsed() {
		flag.Parse()
	}
	flag.Visit(func(f *flag.Flag) { found = found || f.Name == name })
	return found
}
