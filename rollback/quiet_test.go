package rollback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
)

func holdStill(c *rig.Config) {
	c.Input = func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, 1) }
}

func TestPacketsAreLeftOutOnlyForAPeerThatCanDoWithout(t *testing.T) {
	guess := func(_ tandem.Player, last []byte, _ int, dst []byte) []byte { return append(dst, last...) }
	for name, c := range map[string]struct {
		link    netsim.Link
		players int
		setUp   func(*rig.Rig)
		tweak   func(*rig.Config)
		packets float64 // a second, on each of the first peer's links
	}{
		"a short way":         {link: rig.Trip(20, 0), packets: 20},
		"a longer, lossy one": {link: rig.Trip(100, 0.04), packets: 30},
		"a tight window":      {link: rig.Trip(260, 0), packets: 60},
		"a small window":      {link: rig.Trip(40, 0), tweak: func(c *rig.Config) { c.Window = 2 }, packets: 60},
		"much loss":           {link: rig.Trip(20, 0.15), packets: 60},
		"its own predictor":   {link: rig.Trip(20, 0), tweak: func(c *rig.Config) { c.Predict = guess }, packets: 60},
		"short timeouts":      {link: rig.Trip(20, 0), tweak: func(c *rig.Config) { c.InterruptAfter = 100 * time.Millisecond }, packets: 60},
		"lockstep":            {link: rig.Trip(20, 0), setUp: func(r *rig.Rig) { r.Mode = rig.Lockstep }, packets: 60},
		"a mesh":              {link: rig.Trip(20, 0.01), players: 4, packets: 30},
		"a relay":             {link: rig.Trip(20, 0), players: 4, setUp: func(r *rig.Rig) { r.AddRelay() }, packets: 20},
		"one that keeps time": {link: rig.Trip(20, 0), setUp: func(r *rig.Rig) { r.Deadline = 50 * time.Millisecond; r.AddRelay() }, packets: 60},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t, 1, c.link, rig.Seats(max(c.players, 2))...)
			if c.setUp != nil {
				c.setUp(r)
			}
			tweaks := []func(*rig.Config){holdStill}
			if c.tweak != nil {
				tweaks = append(tweaks, c.tweak)
			}
			p := r.AddAll(tweaks...)[0]
			r.Run(10 * time.Second)
			before, detours := p.Stats(), 0
			p.After = func() {
				for _, link := range p.Stats().Peers {
					if link.Detoured {
						detours++
					}
				}
			}
			r.Run(time.Minute)
			after := p.Stats()
			assert.InDelta(t, c.packets, float64(after.PacketsSent-before.PacketsSent)/60/float64(len(after.Peers)), 1.5)
			assert.Equal(t, before.Stalls, after.Stalls)
			assert.Zero(t, detours)
			assert.Empty(t, p.Saw(tandem.Interrupted))
		})
	}
}
