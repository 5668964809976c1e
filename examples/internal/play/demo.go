//go:build !js

package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/examples/internal/loopback"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/signal"
)

const (
	defaultDeadline = 50 * time.Millisecond
	maxDeadline     = 10 * time.Second // as in package relay
)

// DemoSettings are the flags that only a demo takes, since it runs the relay too.
type DemoSettings struct {
	Deadline time.Duration // the relay's; any but 0 implies a relay
	Compare  bool          // play without and with the deadline, beside a bad link
}

// AddFlags binds d to flags of command.
func (d *DemoSettings) AddFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Var((*durationFlag)(&d.Deadline), "deadline", "play through a relay that waits only `TIME` for a late input, such as 50ms")
	flags.BoolVar(&d.Compare, "compare", false, "show what one bad link does to a match without and with a deadline; by default --hiccup 400ms --deadline 50ms")
	// A 0 that was typed must not turn into the default of --compare.
	command.PreRunE = func(*cobra.Command, []string) error {
		for _, flag := range [...][2]string{{"deadline", "a deadline"}, {"hiccup", "a bad link"}} {
			if value, _ := flags.GetDuration(flag[0]); d.Compare && flags.Changed(flag[0]) && value == 0 {
				return fmt.Errorf("--compare needs %s, but --%s is 0", flag[1], flag[0])
			}
		}
		return nil
	}
}

// Demo fills a room with copies of p, which must be a bot without a view. They
// meet at a signal server in this process and play over WebRTC on loopback. One
// records. Demo fails unless all end alike and the recording verifies.
func (p Peer) Demo(ctx context.Context, out io.Writer, demo DemoSettings) error {
	if demo.Deadline < 0 || demo.Deadline > maxDeadline {
		return fmt.Errorf("--deadline is %v, outside the limits of 0 to %v", demo.Deadline, maxDeadline)
	}
	if p.Output == "" {
		return errors.New("the demo needs a file to record to: -o is empty")
	}
	if err := p.check(); err != nil {
		return err
	}
	address, stop, err := loopback.Signal(signal.Config{})
	if err != nil {
		return fmt.Errorf("starting the signal server: %w", err)
	}
	defer stop()
	p.Room.Server, p.Room.Room = address, "demo"
	p.inDemo, p.Relayed = true, p.Relayed || demo.Compare || demo.Deadline > 0
	if demo.Compare {
		return p.compare(ctx, out, cmp.Or(demo.Deadline, defaultDeadline))
	}
	fmt.Fprintf(out, "%d bots play %s over WebRTC, introduced by %s\n", p.Room.Players, p.Room.Game, address)

	results, err := p.playAll(ctx, demo.Deadline)
	if err != nil {
		return err
	}
	recorder := results[0]
	slices.SortFunc(results, func(a, b result) int { return int(a.peer) - int(b.peer) })
	printFigures(out, results...)
	// Interrupted peers leave on frames of their own.
	if ctx.Err() == nil {
		if err := agree(results); err != nil {
			return err
		}
		fmt.Fprintf(out, "all peers agree: %s\n", recorder.ending())
	}
	return p.verify(out, recorder)
}

// playAll returns the recorder's result first. The deadline is the relay's, if there is one.
func (p Peer) playAll(ctx context.Context, deadline time.Duration) (_ []result, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if p.Relayed {
		// The relay outlasts an interrupt, since the bots leave through it.
		relaying, stop := context.WithCancel(context.WithoutCancel(ctx))
		failed := make(chan error)
		go func() {
			err := p.Relay(relaying, deadline)
			if err != nil {
				cancel()
			}
			failed <- err
		}()
		defer func() { stop(); err = cmp.Or(<-failed, err) }()
	}
	results, errs := make([]result, p.Room.Players), make([]error, p.Room.Players)
	var bots sync.WaitGroup
	for i := range results {
		bot := p
		if i > 0 {
			bot.Output = ""
		}
		bots.Go(func() {
			results[i], errs[i] = bot.play(ctx, io.Discard)
			if errs[i] != nil {
				cancel() // or the others might wait for this one for ever
			}
		})
	}
	bots.Wait()
	return results, errors.Join(errs...)
}

func agree(results []result) error {
	first := results[0]
	for _, r := range results {
		if r.frames != first.frames || r.hash != first.hash {
			return fmt.Errorf("peer %d ended with %s, but peer %d with %s", first.peer, first.ending(), r.peer, r.ending())
		}
	}
	return nil
}

// verify plays the recording again, and holds it to what was played live.
func (p Peer) verify(out io.Writer, live result) error {
	file, err := os.Open(p.Output)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	report, err := replay.Verify(file, p.NewGame)
	if err != nil {
		return fmt.Errorf("%s: %w", p.Output, err)
	}
	if replayed := (result{frames: report.Frames, hash: report.FinalHash}); replayed.ending() != live.ending() {
		return fmt.Errorf("%s ends with %s, but the match with %s", p.Output, replayed.ending(), live.ending())
	}
	fmt.Fprintf(out, "%s: %d bytes, %d frames re-simulated and verified: OK\n", p.Output, info.Size(), report.Frames)
	return nil
}
