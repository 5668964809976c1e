package simulation

import (
	"slices"
	"testing"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
)

// One of three or more players goes wrong among milder faults, and is repaired. All must
// end alike, whoever came meanwhile included.
func TestRepairs(t *testing.T) { eachSeed(t, playRepair) }

func playRepair(j *journal, seed uint64) {
	m := newTable(j, seed, "rollback", "lockstep", "turn")
	for m.machines < 3 {
		m.Match.Seats = append(m.Match.Seats, tandem.PeerID(m.machines), tandem.NoPeer)
		m.machines++
	}
	m.tweak = func(c *rig.Config) { c.Repair = true }
	m.gather()
	first := m.live()
	for _, r := range first {
		m.Reach(1, r.Peer)
	}
	odd := pick(m, first...)
	m.corrupt(odd)
	for range 1 + m.dice.IntN(4) {
		switch a := pick(m, first...); m.dice.IntN(4) {
		case 0:
			m.cutOff(a, first, m.upTo(time.Second))
		case 1:
			m.stutter(a)
		default:
			m.nextID++
			m.logf("peer %d arrives", m.nextID)
			m.start(m.nextID, pick(m, tandem.Joining, tandem.Watching), int(m.nextID), nil)
		}
		m.Run(m.upTo(pick(m, 200*ms, 2*time.Second)))
	}
	m.Until(5*time.Minute, "the repair", func() bool {
		return !slices.ContainsFunc(first, func(r *run) bool { return len(r.Saw(tandem.Repaired)) == 0 })
	})
	m.Run(2 * time.Second)
	m.must(odd.Finish())
	m.Until(2*time.Minute, "everyone ending", func() bool {
		return !slices.ContainsFunc(m.Peers, func(p *rig.Peer) bool { return p.Err == nil })
	})
	for _, r := range m.runs {
		finished := len(r.Saw(tandem.Finished)) > 0
		wrong := r.Hash() != odd.Hash() || r.played() && r.Ending().Kind != tandem.Agreed
		if finished && wrong || !finished && r.role == tandem.Playing {
			m.T.Fatalf("peer %d ends with %+v, and peer %d with %+v\n%s", r.ID, r.Ending(), odd.ID, odd.Ending(), m.Rig)
		}
	}
	m.checkEndings()
}
