//go:build !js

package host_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/host"
	"github.com/tandem/tandem/state"
	"github.com/tandem/tandem/transport"
)

// countdown is over after six frames.
type countdown struct{ Frames int32 }

func (c *countdown) Step(*tandem.Tick) { c.Frames++ }
func (c *countdown) Over() bool        { return c.Frames == 6 }

// A program that embeds a server, and hands the result to its backend.
func Example() {
	h, err := host.Listen(host.Config{
		New: func(tandem.Match) (tandem.Game, error) { return state.Game(&countdown{}) },
		Server: authority.ServerConfig{
			Match: tandem.Match{Game: "countdown", Version: "1", Rate: 60, Seats: []tandem.PeerID{tandem.NoPeer, tandem.NoPeer}},
		},
		Over:   func(r host.Result) { fmt.Println("over after", r.Frames, "frames") },
		Listen: "127.0.0.1:0", // h.Addrs() has the port
		Key:    transport.NewKey(),
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := h.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: over after 6 frames
}
