package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/rollback"
)

// overlay remembers what is too brief to read as it happens.
type overlay struct {
	depths [110]int                    // of the rollback in each of the last Updates
	lateAt [rules.MaxPlayers]time.Time // when each player last held up a frame
}

func (o *overlay) update(now time.Time, s *rollback.Session) {
	copy(o.depths[:], o.depths[1:])
	o.depths[len(o.depths)-1] = s.Stats().RollbackDepth
	for _, p := range s.WaitingFor() {
		o.lateAt[p] = now
	}
}

func (m *match) drawOverlay(c *canvas) {
	stats, seats := m.Stats(), m.Seats()
	peers := slices.DeleteFunc(slices.Clone(stats.Peers), func(peer tandem.PeerStats) bool { return !slices.Contains(seats, peer.Peer) })
	corner := point{-width/2 + 8, 8}
	c.box(faded(dusk, 0.85), 6, corner, 240, 76+16*float64(len(peers)))
	c.left(white, 11, corner.plus(10, 7), fmt.Sprintf("delay %d   rollback %d   speed %.0f%%\n%d rollbacks   %d stalls",
		stats.Delay, slices.Max(m.overlay.depths[:]), 100*stats.Speed, stats.Rollbacks, stats.Stalls))
	for i, depth := range m.overlay.depths {
		if bar := 24 * float64(depth) / rollbackWindow; depth > 0 {
			c.box(grey, 0, corner.plus(10+2*float64(i), 65-bar), 0.5, bar)
		}
	}
	c.box(rock, 0, corner.plus(10, 66), 220, 0.5)
	for i, peer := range peers {
		p, row := slices.Index(seats, peer.Peer), corner.plus(10, 71+16*float64(i))
		c.left(m.looks[p].ink, 11, row, m.looks[p].name)
		c.left(white, 11, row.plus(82, 0), fmt.Sprintf("%d ms   %.1f%% loss", peer.RoundTrip.Milliseconds(), 100*peer.Loss))
		if m.updatedAt.Sub(m.overlay.lateAt[p]) < time.Second/2 {
			c.left(alarm, 11, row.plus(200, 0), "late")
		}
	}
}
