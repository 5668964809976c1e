//go:build !js

package play

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/examples/internal/typed"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/netsim"
)

// maxLag is well within the silence after which a peer is dropped.
const maxLag = 2 * time.Second

// Settings are the flags that every example's join and demo take.
type Settings struct {
	Output string         // where to record; empty for nowhere
	Frames int64          // after which to finish the match; 0 for no limit
	Mode   Mode           // for Start to use
	Delay  inputbuf.Delay // likewise
	Lag    time.Duration  // added to all that arrives
	// Hiccup is how long the link is dead in each hiccupPeriod. In a demo only the last seat's is.
	Hiccup  time.Duration
	Relayed bool // the room has a relay
}

// AddFlags binds s to flags of command, with its present values as the defaults.
func (s *Settings) AddFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&s.Output, "output", "o", s.Output, "record the match to `FILE`")
	flags.Int64Var(&s.Frames, "frames", s.Frames, "finish the match for everyone once `N` frames have run; 0 is no limit")
	flags.Var(&s.Mode, "mode", "rollback or lockstep; all players must give the same")
	flags.Var((*delayFlag)(&s.Delay), "delay", "input delay in `FRAMES`, or auto to follow the link")
	flags.Var((*durationFlag)(&s.Lag), "lag", "hold back all that a peer receives by `TIME`, such as 150ms")
	flags.Var((*durationFlag)(&s.Hiccup), "hiccup", "cut the link for `TIME` in every 2s, such as 400ms; in a demo, only the last player's")
	flags.BoolVar(&s.Relayed, "relayed", s.Relayed, "play through a relay; all players must give it, or none")
}

func (s Settings) check() error {
	switch {
	case s.Frames < 0:
		return fmt.Errorf("--frames is %d, and cannot be negative", s.Frames)
	case s.Lag < 0 || s.Lag > maxLag:
		return fmt.Errorf("--lag is %v, outside the limits of 0 to %v", s.Lag, maxLag)
	case s.Hiccup < 0 || s.Hiccup > maxHiccup:
		return fmt.Errorf("--hiccup is %v, outside the limits of 0 to %v", s.Hiccup, maxHiccup)
	case s.Output != "":
		return checkWritable(s.Output)
	}
	return nil
}

func (s Settings) link() netsim.Link { return netsim.Link{Delay: s.Lag} }

// checkWritable finds a bad path before anyone waits for this peer, and leaves
// an earlier recording whole in case no match comes about.
func checkWritable(path string) error {
	_, statErr := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("cannot record: %w", err)
	}
	if errors.Is(statErr, fs.ErrNotExist) {
		defer os.Remove(path)
	}
	return file.Close()
}

// durationFlag also takes a bare number of milliseconds, and a unit in any case.
type durationFlag time.Duration

func (*durationFlag) Type() string { return "duration" }

func (d *durationFlag) String() string {
	if *d == 0 {
		return "0" // which the help does not list as a default
	}
	return time.Duration(*d).String()
}

func (d *durationFlag) Set(text string) error {
	duration, err := typed.Duration(text)
	*d = durationFlag(duration)
	return err
}

type delayFlag inputbuf.Delay

func (*delayFlag) Type() string { return "frames" }

func (d *delayFlag) String() string {
	if minDelay, maxDelay := inputbuf.Delay(*d).Bounds(); minDelay == maxDelay {
		return strconv.Itoa(minDelay)
	}
	return "auto"
}

func (d *delayFlag) Set(text string) error {
	if text = strings.TrimSpace(text); strings.EqualFold(text, "auto") {
		*d = delayFlag{}
		return nil
	}
	frames, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("want a whole number of frames, or auto")
	}
	*d = delayFlag(inputbuf.Fixed(frames))
	return inputbuf.Delay(*d).Validate()
}
