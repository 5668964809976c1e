package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// cost is a number of instructions, and how many of them were the simulated network's.
type cost struct{ total, network float64 }

// networkCall matches a call into the network in a callgrind profile, and its inclusive cost.
var networkCall = regexp.MustCompile(`(?m)^cfn=.*/netsim\.\(\*\w+\)\.(?:Send|Recv|Advance)\ncalls=.*\n\S+ (\d+)$`)

// count returns the cost of each of the units in a benchmark's operation. The
// difference between two lengths leaves out all that a run does only once.
func (l *lab) count(binary, benchmark string, short, long, units int) cost {
	a, b := l.callgrind(binary, benchmark, short), l.callgrind(binary, benchmark, long)
	n := float64((long - short) * units)
	return cost{(b.total - a.total) / n, (b.network - a.network) / n}
}

func (l *lab) callgrind(binary, benchmark string, operations int) cost {
	path := filepath.Join(l.dir, "callgrind.out")
	// Signals upset valgrind, and the collector and other threads would be counted.
	quiet := []string{"GODEBUG=asyncpreemptoff=1", "GOGC=off", "GOMAXPROCS=1"}
	args := []string{"--tool=callgrind", "--compress-strings=no", "--callgrind-out-file=" + path, binary}
	l.run(quiet, "valgrind", append(args, benchFlags("^Benchmark"+benchmark+"$", fmt.Sprint(operations, "x"))...)...)
	profile, err := os.ReadFile(path)
	if err != nil {
		l.fail(err)
	}
	return l.readProfile(string(profile))
}

func (l *lab) readProfile(profile string) cost {
	c := cost{total: l.number(profile, `^summary: (\d+)`)}
	for _, call := range networkCall.FindAllStringSubmatch(profile, -1) {
		instructions, _ := strconv.ParseFloat(call[1], 64) // digits always parse
		c.network += instructions
	}
	if c.network == 0 {
		l.fail(fmt.Errorf("the profile has no call that matches %s", networkCall))
	}
	return c
}
