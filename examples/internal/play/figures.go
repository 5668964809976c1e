//go:build !js

package play

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tandem/tandem"
)

// result is how a match went for one peer.
type result struct {
	recording string
	peer      tandem.PeerID
	frames    tandem.Frame // confirmed
	hash      uint64       // of the state after them
	stats     tandem.Stats
	elapsed   time.Duration
	outcome   string
	names     names

	seats        []tandem.Player
	badLink      bool  // it had hiccups
	longestStall int64 // in frames
}

func (r result) ending() string { return fmt.Sprintf("last frame %d, hash %016x", r.frames-1, r.hash) }

// printFigures writes a table with a row for each peer, and then the outcome.
func printFigures(out io.Writer, results ...result) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "peer\tping\tjitter\tloss\tdelay\trollbacks\tdepth\tstalls\tpkts/s\tbytes/s\t")
	for _, r := range results {
		link, seconds := worstLink(r.stats), r.elapsed.Seconds()
		fmt.Fprintf(table, "%d\t%.1fms\t%.1fms\t%.1f%%\t%d\t%d\t%d\t%d\t%.1f\t%.0f\t\n",
			r.peer, link.RoundTrip.Seconds()*1000, link.Jitter.Seconds()*1000, link.Loss*100,
			r.stats.Delay, r.stats.Rollbacks, r.stats.MaxRollbackDepth, r.stats.Stalls,
			float64(r.stats.PacketsSent)/seconds, float64(r.stats.BytesSent)/seconds)
	}
	_ = table.Flush() // as with every other line, a closed output is no reason to fail
	if standIns := results[0].stats.StandIns; standIns != nil {
		fmt.Fprintf(out, "stand-ins for late input: %s\n", listStandIns(standIns, results[0].names))
	}
	if outcome := results[0].outcome; outcome != "" {
		fmt.Fprintln(out, outcome)
	}
}

func listStandIns(counts []int64, names names) string {
	var late []string
	for p, count := range counts {
		if count > 0 {
			late = append(late, fmt.Sprintf("%d for %s", count, names.of(tandem.Player(p))))
		}
	}
	return cmp.Or(strings.Join(late, ", "), "none")
}

// Status is the network's condition in one line, for a [View].
func Status(stats tandem.Stats) string {
	link := worstLink(stats)
	return fmt.Sprintf("ping %d ms  loss %.0f%%  delay %d  rollbacks %d  stalls %d",
		link.RoundTrip.Milliseconds(), link.Loss*100, stats.Delay, stats.Rollbacks, stats.Stalls)
}

// worstLink is the highest of each figure over all links.
func worstLink(stats tandem.Stats) (worst tandem.PeerStats) {
	for _, link := range stats.Peers {
		worst.RoundTrip = max(worst.RoundTrip, link.RoundTrip)
		worst.Jitter = max(worst.Jitter, link.Jitter)
		worst.Loss = max(worst.Loss, link.Loss)
	}
	return worst
}
