package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// lab builds and runs programs. After its first failure it runs nothing and
// yields zeros, so a caller checks err once.
type lab struct {
	dir string // for binaries and profiles
	cpu string // as the benchmarks name it
	err error
}

func (l *lab) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

// run returns all that a program prints.
func (l *lab) run(env []string, program string, args ...string) string {
	if l.err != nil {
		return ""
	}
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		l.fail(fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, out))
	}
	return string(out)
}

// build compiles a package's tests, in place of the last that were built.
func (l *lab) build(pkg string, flags ...string) string {
	binary := filepath.Join(l.dir, filepath.Base(pkg)+".test.exe")
	l.run(nil, "go", slices.Concat([]string{"test", "-c", "-o", binary}, flags, []string{pkg})...)
	return binary
}

func benchFlags(pattern, length string) []string {
	return []string{"-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + length}
}

// bench runs some benchmarks several times, and returns what they print.
func (l *lab) bench(binary, pattern, length string, times int) string {
	out := l.run(nil, binary, append(benchFlags(pattern, length), fmt.Sprint("-test.count=", times))...)
	if cpu := regexp.MustCompile(`(?m)^cpu: (.*\S)`).FindStringSubmatch(out); cpu != nil {
		l.cpu = cpu[1]
	}
	return out
}

// metric returns the median of what a benchmark has reported in some unit.
func (l *lab) metric(out, benchmark, unit string) float64 {
	return l.number(out, `^Benchmark`+regexp.QuoteMeta(benchmark)+`(?:-\d+)?\s.*\s(\S+) `+regexp.QuoteMeta(unit)+`(?:\s|$)`)
}

// number returns the median of the numbers that a pattern's group matches.
func (l *lab) number(text, pattern string) float64 {
	var values []float64
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1) {
		value, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			l.fail(err)
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		l.fail(fmt.Errorf("nothing matches %s in:\n%.2000s", pattern, strings.TrimSpace(text)))
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}
