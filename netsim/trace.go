package netsim

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem/internal/csvtable"
)

// Trace is a recording of a link's delays and losses, played in a loop. It never
// changes, so any number of links and goroutines may share one. The zero Trace
// adds nothing.
type Trace struct {
	sent     []time.Duration // ascending, from 0
	delays   []time.Duration
	duration time.Duration
}

const lost time.Duration = -1

// ReadTrace reads CSV of up to 64 MiB with the columns sent_ms and delay_ms, in
// order of sent_ms. A delay is one way, or the word "lost". An error names the
// line and the value.
func ReadTrace(r io.Reader) (*Trace, error) {
	t := new(Trace)
	if err := csvtable.Read(r, []string{"sent_ms", "delay_ms"}, t.addRow); err != nil {
		return nil, fmt.Errorf("link trace: %w", err)
	}
	origin := t.sent[0]
	for i := range t.sent {
		t.sent[i] -= origin
	}
	if gaps := len(t.sent) - 1; gaps > 0 {
		t.duration = t.sent[gaps] + t.sent[gaps]/time.Duration(gaps)
	}
	return t, nil
}

func (t *Trace) addRow(row csvtable.Row) error {
	sent, err := row.Milliseconds("sent_ms")
	if err != nil {
		return err
	}
	if len(t.sent) > 0 && sent < t.sent[len(t.sent)-1] {
		return row.Refuse("sent_ms", "a time no earlier than the row above")
	}
	delay := lost
	if !strings.EqualFold(row.Text("delay_ms"), "lost") {
		if delay, err = row.Milliseconds("delay_ms"); err != nil || delay > maxDelay {
			return row.Refuse("delay_ms", `"lost" or up to an hour of milliseconds, such as 17.5`)
		}
	}
	t.sent, t.delays = append(t.sent, sent), append(t.delays, delay)
	return nil
}

// Duration is the length of one loop: from the first row to the last, which
// lasts as long as the mean row.
func (t *Trace) Duration() time.Duration { return t.duration }

// At returns the delay of a packet sent at the given time since the first row,
// or false if it is lost. The packet takes the last row at or before that time.
func (t *Trace) At(sent time.Duration) (delay time.Duration, ok bool) {
	if len(t.sent) == 0 {
		return 0, true
	}
	sent = max(sent, 0) % max(t.duration, 1)
	next, _ := slices.BinarySearch(t.sent, sent+1)
	delay = t.delays[next-1]
	return max(delay, 0), delay != lost
}
