//go:build !js

package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/tandem/tandem"
)

const defaultHiccup = 400 * time.Millisecond

// compare plays one match twice, through a relay that waits and one that keeps time. The two run
// side by side, so that a busy machine slows both alike. The second is recorded.
func (p Peer) compare(ctx context.Context, out io.Writer, deadline time.Duration) error {
	p.Hiccup, p.seed = cmp.Or(p.Hiccup, defaultHiccup), new(rand.Uint64())
	fmt.Fprintf(out, "%d bots play the same match of %s twice, through a relay, over WebRTC on loopback.\n", p.Room.Players, p.Room.Game)
	fmt.Fprintf(out, "Player %d's link goes dead for %v in every %v.\n\n", p.Room.Players-1, p.Hiccup, hiccupPeriod)

	waiting := p
	waiting.Room.Room, waiting.Output = "waiting", ""
	var without, with []result
	var withoutErr, withErr error
	both, cancel := context.WithCancel(ctx)
	defer cancel()
	var matches sync.WaitGroup
	matches.Go(func() { without, withoutErr = waiting.playAll(both, 0) })
	if with, withErr = p.playAll(both, deadline); withErr != nil {
		cancel()
	}
	matches.Wait()
	if ctx.Err() != nil {
		return errors.New("interrupted, so there is nothing to compare")
	}
	if err := cmp.Or(withErr, withoutErr); err != nil {
		return err
	}
	if err := errors.Join(agree(without), agree(with)); err != nil {
		return err
	}
	p.printComparison(out, deadline, without, with)
	fmt.Fprintf(out, "\nall peers agree in both matches; with the deadline: %s\n", with[0].ending())
	return p.verify(out, with[0])
}

// suffering is the worst that any of some players had of each trouble.
type suffering struct {
	frozen, longest, delay time.Duration
	standIns               int64
}

func (p Peer) suffering(results []result, badLink bool) (worst suffering) {
	frame := time.Second / time.Duration(p.Room.Rate)
	for _, r := range results {
		if r.badLink != badLink {
			continue
		}
		worst.frozen = max(worst.frozen, time.Duration(r.stats.Stalls)*frame)
		worst.longest = max(worst.longest, time.Duration(r.longestStall)*frame)
		worst.delay = max(worst.delay, time.Duration(r.stats.Delay)*frame)
		for seat, count := range r.stats.StandIns {
			if slices.Contains(r.seats, tandem.Player(seat)) {
				worst.standIns = max(worst.standIns, count)
			}
		}
	}
	return worst
}

func (p Peer) printComparison(out io.Writer, deadline time.Duration, without, with []result) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	section := func(title string, badLink bool) {
		a, b := p.suffering(without, badLink), p.suffering(with, badLink)
		times := func(name string, a, b time.Duration) {
			fmt.Fprintf(table, "  %s\t%d ms\t%d ms\n", name, a.Round(time.Millisecond).Milliseconds(), b.Round(time.Millisecond).Milliseconds())
		}
		fmt.Fprintf(table, "%s\tno deadline\tdeadline %v\n", title, deadline)
		times("frozen in all", a.frozen, b.frozen)
		times("longest freeze", a.longest, b.longest)
		times("input delay at the end", a.delay, b.delay)
		fmt.Fprintf(table, "  frames played by a stand-in\t%d\t%d\n", a.standIns, b.standIns)
	}
	if p.Room.Players > 2 {
		section(fmt.Sprintf("the worst of %d healthy players", p.Room.Players-1), false)
	} else {
		section("the healthy player", false)
	}
	section("the player on the bad link", true)
	_ = table.Flush()
}
