package simulation

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	seeds     = flag.Uint64("seeds", defaultSeeds(), "how many seeds to run")
	keepGoing = flag.Bool("all", false, "go on after a seed has failed")
	first     = flag.Uint64("seed", 0, "the first seed")
)

// defaultSeeds leaves most of the seeds to CI, since they keep every core busy.
func defaultSeeds() uint64 {
	if os.Getenv("CI") == "true" {
		return 200
	}
	return 50
}

// journal is the rig's T for one seed. It keeps the story for a failure.
type journal struct {
	lines []string

	*transcript // nil unless a fingerprint is taken
	recordings  []*bytes.Buffer
}

type failure string

func (*journal) Helper() {}

func (j *journal) Logf(format string, args ...any) {
	j.lines = append(j.lines, fmt.Sprintf(format, args...))
}

func (*journal) Fatalf(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }

// eachSeed plays the seeds on all cores, and stops at the first failures.
func eachSeed(t *testing.T, play func(*journal, uint64)) {
	count := *seeds
	if testing.Short() {
		count = min(count, 20)
	}
	var next atomic.Uint64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := next.Add(1) - 1; n < count && (*keepGoing || !t.Failed()); n = next.Add(1) - 1 {
				playSeed(t, *first+n, play)
			}
		})
	}
	workers.Wait()
}

func playSeed(t *testing.T, seed uint64, play func(*journal, uint64)) {
	var story journal
	defer func() {
		cause := recover()
		if _, expected := cause.(failure); cause != nil && !expected {
			cause = fmt.Sprintf("panic: %v\n%s", cause, debug.Stack())
		}
		if cause != nil {
			t.Errorf("seed %d failed; repeat it with\n\tgo test ./internal/testkit/simulation -run '^%s$' -seed %d -seeds 1\n%s\n%v",
				seed, t.Name(), seed, strings.Join(story.lines, "\n"), cause)
		}
	}()
	play(&story, seed)
}

func TestMatches(t *testing.T) {
	eachSeed(t, func(j *journal, seed uint64) { newMatch(j, seed, "rollback", "lockstep").play() })
}

// Each of these seeds once found a fault that the first few hundred do not.
func TestPastFindings(t *testing.T) {
	playSeed(t, 14060, playTrouble)
	playSeed(t, 26558, playTrouble)
	for _, seed := range []uint64{74, 3319, 7563, 9925, 32254, 35819, 57904, 66633} {
		playSeed(t, seed, playRelays)
	}
	playSeed(t, 43611, func(j *journal, seed uint64) { newHosted(j, seed).play() })
	playSeed(t, 13247, func(j *journal, seed uint64) { newMatch(j, seed, "turn").play() })
	for _, seed := range []uint64{4277, 11884, 22594} {
		playSeed(t, seed, func(j *journal, seed uint64) { newMatch(j, seed, "rollback", "lockstep").play() })
	}
}

func TestTurns(t *testing.T) {
	eachSeed(t, func(j *journal, seed uint64) { newMatch(j, seed, "turn").play() })
}
