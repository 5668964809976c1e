package rig

import (
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

// Modes are those that run in real time, by name.
var Modes = map[string]Mode{"rollback": rollback.New, "lockstep": Lockstep}

// Lockstep is a [Mode].
func Lockstep(game tandem.Game, c Config) (*session.Session, error) {
	return lockstep.New(game, lockstep.Config{Match: c.Match, Transport: c.Transport, Input: c.Input, Delay: c.Delay, Record: c.Record, Options: c.Options})
}

// Delay is a tweak that fixes the delay.
func Delay(frames int) func(*Config) { return func(c *Config) { c.Delay = inputbuf.Fixed(frames) } }

// Adaptive is a tweak that lets the delay adapt.
func Adaptive(c *Config) { c.Delay = inputbuf.Delay{} }

// Secret is a tweak that gives a peer a secret, which is the same for the same name.
func Secret(name int) func(*Config) {
	return func(c *Config) { c.Secret = fmt.Appendf(nil, "the secret of %016d", name) }
}

// As is a tweak that sets the role, and the hosts if any are given.
func As(role tandem.Role, hosts ...tandem.PeerID) func(*Config) {
	return func(c *Config) { c.Role, c.Hosts = role, hosts }
}

// RelayID is the peer on which AddRelay runs.
const RelayID tandem.PeerID = 1000

// AddRelay starts a relay, through which the peers that are added later play.
func (r *Rig) AddRelay(tweaks ...func(*Config)) (*Peer, *relay.Relay) {
	r.T.Helper()
	cfg := Config{Match: r.Match, Transport: r.Net.Endpoint(RelayID)}
	for _, tweak := range tweaks {
		tweak(&cfg)
	}
	hub, err := relay.New(relay.Config{Match: cfg.Match, Transport: cfg.Transport, Deadline: r.Deadline, Record: cfg.Record, Options: cfg.Options})
	if err != nil {
		r.T.Fatalf("relay: %v", err)
	}
	r.relay = new(RelayID)
	return r.AddLoop(RelayID, hub.Update), hub
}

// Calls tallies a peer's Updates.
type Calls struct {
	Count, Frames, MaxFrames int
	Idle, LongestIdle        int           // calls that ran no frame: in all, and in a row
	LongestGap               time.Duration // between two frames
	Depth                    int           // sum of the frames run ahead of the confirmed ones
}

// Tally starts counting. It replaces the peer's After.
func (r *Rig) Tally(p *Peer) *Calls {
	c, last, lastAt, idle := &Calls{}, p.Frame(), r.Net.Now(), 0
	p.After = func() {
		ran := int(p.Frame() - last)
		if last = p.Frame(); ran > 0 {
			c.LongestGap, lastAt, idle = max(c.LongestGap, r.Net.Now().Sub(lastAt)), r.Net.Now(), 0
		} else {
			c.Idle, idle = c.Idle+1, idle+1
		}
		c.Count, c.Frames, c.MaxFrames = c.Count+1, c.Frames+ran, max(c.MaxFrames, ran)
		c.LongestIdle, c.Depth = max(c.LongestIdle, idle), c.Depth+int(p.Frame()-p.Confirmed())
	}
	return c
}

// MeanDepth is how far the peer ran on guesses, on average.
func (c *Calls) MeanDepth() float64 { return float64(c.Depth) / float64(c.Count) }
