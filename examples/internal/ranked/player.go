//go:build !js

package ranked

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem/ladder"
)

// Play enters a match with a seat, and returns when that is over.
type Play func(context.Context, *ladder.Seat) error

// Queue takes a signed-in player from a mode's queue to a result, and accepts every proposal. If a
// match is void the ladder queues its players again, and so this goes on. The end of ctx leaves the queue.
func Queue(ctx context.Context, client *ladder.Client, request ladder.Request, play Play, log io.Writer) (ladder.Match, error) {
	search := client.Search(request)
	defer search.Close()
	var (
		last   ladder.Ticket
		played string // the match
		giveUp <-chan time.Time
	)
	for frames := time.Tick(time.Second / 60); ; {
		ticket, err := search.Poll()
		if ticket.State != last.State && ticket.State != ladder.Ended {
			fmt.Fprintln(log, ticket.State, ticket.Reason)
		}
		switch last = ticket; {
		case err != nil:
			return ladder.Match{}, err
		case ticket.State == ladder.Ended && ticket.Result != nil:
			return *ticket.Result, nil
		case ticket.State == ladder.Ended:
			return ladder.Match{}, fmt.Errorf("the search has ended: %s", ticket.Reason)
		case ctx.Err() != nil && giveUp == nil:
			search.Leave()
			giveUp = time.After(time.Second)
		case ctx.Err() != nil:
		case ticket.State == ladder.Proposed:
			search.Accept()
		case ticket.State == ladder.Playing && ticket.Seat.Match != played:
			if err := playWhileSeated(ctx, search, ticket.Seat, play); err == nil {
				played = ticket.Seat.Match
			} else { // the match waits a while for a player who was dropped
				fmt.Fprintln(log, "lost the match's server:", err)
				time.Sleep(time.Second)
			}
		}
		select {
		case <-frames:
		case <-giveUp:
			return ladder.Match{}, ctx.Err()
		}
	}
}

// playWhileSeated also stops when the ladder has ended the match, as after a forfeit. A session through a relay would go on alone.
func playWhileSeated(ctx context.Context, search *ladder.Search, seat *ladder.Seat, play Play) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for ticks := time.Tick(time.Second / 4); ctx.Err() == nil; <-ticks {
			if ticket, err := search.Poll(); err == nil && (ticket.Seat == nil || ticket.Seat.Match != seat.Match) {
				stop()
			}
		}
	}()
	return play(ctx, seat)
}

// Describe is a player's line of a result.
func Describe(p ladder.Entrant, rated bool) string {
	line := fmt.Sprintf("seat %d  %-8s %-4s", p.Seat, cmp.Or(p.Name, "guest"), p.Outcome)
	if rated {
		line += fmt.Sprintf("  rating %d (%+d)", p.Rating+p.Change, p.Change)
	}
	return line
}
