package pool

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/call"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// stuckAfter is when a game's loop counts as hung. Its clients have given up by then.
const stuckAfter = 10 * time.Second

// maxTape is a variable only so that a test need not take long to reach it.
var maxTape = call.MaxRecording

// job is one match that a member has been given.
type job struct {
	id         string
	membership poolwire.Membership
	roster     poolwire.Roster
	keys       []ed25519.PublicKey
	arrival    time.Duration // how long it waits for its players
	cancel     context.CancelFunc
	changed    chan<- struct{}

	mu      sync.Mutex
	ready   bool
	present []string
	pulse   time.Time // of the game's loop, while that runs
}

// show says that players may come, and who is there.
func (j *job) show(present []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.ready || !slices.Equal(present, j.present) {
		j.ready, j.present = true, slices.Clone(present)
		wait.Nudge(j.changed)
	}
}

func (j *job) beat(now time.Time) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.pulse = now
}

func (j *job) rest() { j.beat(time.Time{}) }

func (j *job) status() (_ poolwire.Running, stuck bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return poolwire.Running{ID: j.id, Ready: j.ready, Present: j.present}, !j.pulse.IsZero() && time.Since(j.pulse) > stuckAfter
}

// outcome is what the ladder is told of a match. Either part may be nil.
type outcome struct {
	report    *poolwire.Report
	recording []byte
	fault     url.Values // a relay's own, if it had one
	cause     error
}

// failed takes words that players will see.
func failed(why string) outcome { return outcome{report: &poolwire.Report{Failure: why}} }

// because adds what only the log may have, such as a private address.
func (o outcome) because(err error) outcome {
	o.cause = err
	return o
}

// unattended names those of the roster who were not there when the wait ended.
func (j *job) unattended(came []string) outcome {
	o := failed("nobody came")
	for _, p := range j.roster.Players {
		if slices.Contains(came, p.ID) {
			o.report.Failure, o.report.Blameless = "not all players came", true
		} else {
			o.report.Absent = append(o.report.Absent, p.Seat)
		}
	}
	return o
}

// tape is a recording in memory, which fails at the size that the ladder would refuse.
type tape struct {
	data []byte
	full bool
}

func (t *tape) Write(more []byte) (int, error) {
	if t.full || len(t.data)+len(more) >= maxTape {
		t.full = true
		return 0, fmt.Errorf("a ladder takes recordings of under %d MiB", call.MaxRecording>>20)
	}
	t.data = append(t.data, more...)
	return len(more), nil
}
