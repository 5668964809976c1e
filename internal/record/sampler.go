package record

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

const sampleEvery = 2 * time.Second

// Sampler turns running totals into a replay's network samples. The zero value is ready.
type Sampler struct {
	sampledAt    time.Duration
	stalls, sent int64 // the totals at that time
	maxRollback  int   // since then
}

// RolledBack notes a rollback, for the next sample.
func (s *Sampler) RolledBack(depth int) { s.maxRollback = max(s.maxRollback, depth) }

// Due reports whether it is time for Take.
func (s *Sampler) Due(now time.Duration) bool { return now-s.sampledAt >= sampleEvery }

// Take returns how the network did since the last sample. totals needs Delay, Stalls
// and BytesSent.
func (s *Sampler) Take(now time.Duration, f tandem.Frame, totals *tandem.Stats, worst tandem.PeerStats) replayfile.Sample {
	sample := replayfile.Sample{
		Frame: f, RoundTrip: worst.RoundTrip, Jitter: worst.Jitter, Loss: worst.Loss,
		Delay: totals.Delay, RollbackDepth: s.maxRollback, Stalls: int(totals.Stalls - s.stalls),
		BytesPerSecond: int(time.Duration(totals.BytesSent-s.sent) * time.Second / (now - s.sampledAt)),
	}
	*s = Sampler{sampledAt: now, stalls: totals.Stalls, sent: totals.BytesSent}
	return sample
}
