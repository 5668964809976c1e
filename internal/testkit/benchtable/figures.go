package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

func session(l *lab) []row {
	binary := l.build("./internal/testkit/bench")
	out := l.bench(binary, "Mesh(2|16)$", "1000x", 1)
	rows := []row{
		atMost("Session of 2 players: allocations a frame", l.metric(out, "Mesh2", "allocs/op"), 0),
		atMost("Session of 16 players: allocations a frame", l.metric(out, "Mesh16", "allocs/op"), 0),
	}
	var two, sixteen cost // of one direction of a link, which for two players is a peer
	_, missing := exec.LookPath("valgrind")
	if missing == nil {
		two, sixteen = l.count(binary, "Mesh2", 1000, 21_000, 2), l.count(binary, "Mesh16", 100, 600, 16*15)
	}
	for _, r := range []row{
		figure("Session of 2 players: instructions a peer and frame, with the simulated network", two.total),
		atMost("The same, less the simulated network", two.total-two.network, 5000),
		atMost("Instructions a link, less the simulated network: 16 players ÷ 2", (sixteen.total-sixteen.network)/(two.total-two.network), 2),
	} {
		if missing != nil {
			r = r.lacking("valgrind")
		}
		rows = append(rows, r)
	}
	return rows
}

func rollback(l *lab) []row {
	binary := l.build("./internal/testkit/bench")
	out := l.bench(binary, "Rollback1MiB$", "500x", 5) + l.bench(binary, "Rollback10MiB$", "60x", 3)
	// This fails unless hash checks find a desync under both sparse and delta saving.
	saved := l.run(nil, l.build("./rollback"), "-test.run=SparseOrDelta", "-test.v")
	states := func(saving string) float64 { return l.number(saved, `in states of .*\b`+saving+` (\d+\.\d+)`) }
	return []row{
		atMost("8-frame rollback of 1 MiB ÷ nine copies and a hash", l.metric(out, "Rollback1MiB", "ratio"), 1.5),
		atMost("The same for 10 MiB", l.metric(out, "Rollback10MiB", "ratio"), 1.5),
		figure("Memory of a session that saves whole states, with its desync evidence, in states of 2 MiB", states("whole")),
		under("Memory with sparse saving ÷ that", states("sparse")/states("whole"), 0.25),
		under("Memory with deltas, when 2% changes a frame, ÷ that", states("deltas")/states("whole"), 0.25),
		// Sparse saving holds one state, so the rest of its memory is what any session takes.
		under("The deltas' window alone ÷ its nine states", (states("deltas")-(states("sparse")-1))/9, 0.25),
	}
}

func scalars(l *lab) []row {
	// Alignment alone can double the time of the shortest loops, so each run has its own.
	var out string
	for layout := 1; layout <= 5; layout++ {
		out += l.bench(l.build("./fixed", fmt.Sprint("-ldflags=-randlayout=", layout)), "Scalar", "200x", 1)
	}
	var rows []row
	for _, f := range []struct {
		name  string
		limit float64
	}{{"Sin", 0.25}, {"Cos", 0.25}, {"Atan2", 0.5}, {"Exp", 0.7}, {"Log", 0.7}, {"Sqrt", 1.3}, {"Mul", 2.2}, {"Div", 2.2}} {
		rows = append(rows, atMost("`fixed` "+f.name+" ÷ `float64`", l.metric(out, "Scalar/"+f.name, "ratio"), f.limit))
	}
	decisions, inlined := l.run(nil, "go", "build", "-gcflags=-m", "./fixed"), 0
	for _, name := range []string{"Num.Mul", "Num.Div", "Sqrt"} {
		if strings.Contains(decisions, "can inline "+name+"\n") {
			inlined++
		}
	}
	return append(rows, allOf("Of Mul, Div and Sqrt, those that inline", inlined, 3))
}

func crowds(l *lab) []row {
	out := l.run(nil, l.build("./fixed"), append(benchFlags("Crowd", "1000x"), "-test.count=5", "-test.v")...)
	var rows []row
	for _, name := range []string{"MulAdd", "SquaredDists", "AppendWithin"} {
		what := "`fixed." + name + "` of 10,000 points: Go loop ÷ AVX2"
		if strings.Contains(out, "--- SKIP") {
			rows = append(rows, atLeast(what, 0, 4).lacking("AVX2"))
		} else {
			rows = append(rows, atLeast(what, l.metric(out, "Crowd/"+name, "speedup"), 4))
		}
	}
	return rows
}

func skirmish(l *lab) []row {
	out := l.bench(l.build("./examples/skirmish/rules"), "Step$", "6x", 1)
	return []row{
		figure("Step of skirmish on one core, 10,000 units: ms", l.metric(out, "Step", "small-ms")),
		figure("The same, 100,000 units: ms", l.metric(out, "Step", "big-ms")),
		atMost("100,000 units ÷ 10,000", l.metric(out, "Step", "ratio"), 15),
	}
}

func verify(l *lab) []row {
	out := l.bench(l.build("./replay"), "Verify$", "500x", 5)
	return []row{
		figure("`replay.Verify` of duel: ns a frame", l.metric(out, "Verify", "ns/op")),
		atMost("The same ÷ a bare loop of Step, AppendState and xxh3", l.metric(out, "Verify", "ratio"), 1.3),
	}
}

func verifyMany(l *lab) []row {
	tool := filepath.Join(l.dir, "replaytool.exe")
	l.run(nil, "go", "build", "-o", tool, "./cmd/replaytool")
	files := slices.Repeat([]string{"conformance/vectors/replays/skirmish.rep"}, 64)
	timed := func(flags ...string) time.Duration {
		start := time.Now()
		l.run(nil, tool, slices.Concat([]string{"verify"}, flags, files)...)
		return time.Since(start)
	}
	serial, parallel := time.Hour, time.Hour
	for range 5 {
		serial, parallel = min(serial, timed("--jobs=1")), min(parallel, timed())
	}
	r := under("`replaytool verify` of 64 files: every core ÷ `--jobs 1`", float64(parallel)/float64(serial), 1)
	if runtime.NumCPU() == 1 {
		r = r.lacking("2 cores")
	}
	return []row{r}
}
