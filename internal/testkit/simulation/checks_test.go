package simulation

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
)

// The rig itself checks, on every Step and Update, that no confirmed frame runs again.

// command is one that a run saw in Step. Each carries its number and size.
type command struct {
	frame        tandem.Frame
	player       tandem.Player
	number, size int
	whole        bool
}

func (r *run) submit(p tandem.Player, size int) error {
	head := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(r.submitted[p])), uint32(size))
	err := r.Submit(p, append(head, make([]byte, size)...))
	if err == nil {
		r.submitted[p]++
	}
	return err
}

func (r *run) listen() {
	inner := r.Game.OnStep
	r.Game.OnStep = func(t *tandem.Tick) {
		for len(r.heard) > 0 && r.heard[len(r.heard)-1].frame >= t.Frame {
			r.heard = r.heard[:len(r.heard)-1]
		}
		for p, in := range t.Inputs {
			for _, c := range in.Commands {
				number, size := int(binary.LittleEndian.Uint32(c)), int(binary.LittleEndian.Uint32(c[4:]))
				r.heard = append(r.heard, command{t.Frame, tandem.Player(p), number, size, len(c) == 8+size})
			}
		}
		inner(t)
	}
}

// together reports whether two running players still count each other as members.
func (m *match) together(a, b *run) bool {
	linked := func(from *run, to tandem.PeerID) bool {
		return slices.ContainsFunc(from.Stats().Peers, func(p tandem.PeerStats) bool { return p.Peer == to })
	}
	if m.hub != nil {
		return linked(a, rig.RelayID) && linked(b, rig.RelayID) && !a.dropped(b) && !b.dropped(a)
	}
	return linked(a, b.ID) && linked(b, a.ID) && !a.dropped(b) && !b.dropped(a)
}

// seatedSince returns r's first frame in its seats, once it has confirmed that.
func (r *run) seatedSince() (since tandem.Frame, seated bool) {
	seated = r.role == tandem.Playing
	for _, e := range r.Log {
		// Its history may hold its own earlier runs.
		if e.Peer == r.ID && e.Kind == tandem.Joined {
			since, seated = e.Frame, len(r.Players()) > 0
		} else if e.Peer == r.ID && e.Kind == tandem.Left {
			seated = false
		}
	}
	return since, seated
}

// dropped reports whether other is not, or no longer, seated in r's history.
func (r *run) dropped(other *run) bool {
	since, seated := other.seatedSince()
	return !seated || slices.ContainsFunc(r.Saw(tandem.Left), func(e tandem.Event) bool { return e.Peer == other.ID && e.Frame >= since })
}

func (m *match) checkAgreement() {
	live := m.live()
	for i, a := range live {
		for _, b := range live[:i] {
			if m.together(a, b) {
				m.Agree(a.Peer, b.Peer)
			}
		}
	}
}

// calm mends the network, and checks that everything comes right.
func (m *match) calm() {
	m.logf("calm")
	m.Net.Heal()
	m.Net.SetAll(rig.Trip(40, 0))
	m.Run(2*m.dropAfter + 2*time.Second)
	m.Until(time.Minute, "joiners being seated or refused", func() bool {
		return !slices.ContainsFunc(m.runs, func(r *run) bool {
			_, seated := r.seatedSince()
			return r.Err == nil && r.role == tandem.Joining && !seated
		})
	})
	for _, r := range m.runs {
		r.doomed = r.doomed && r.Err != nil // a kick dies with its kicker
	}
	for _, r := range m.live() {
		m.must(r.Resume())
	}
	m.Run(3 * time.Second)

	live, steps := m.live(), map[*run]uint64{}
	for _, r := range live {
		steps[r] = r.Game.Steps
	}
	patience, enough := 10*time.Second, uint64(m.Match.Rate)
	if m.turns != nil {
		patience, enough = time.Minute, 3*m.turns.Steps
	}
	m.Until(patience, "play resuming", func() bool {
		return !slices.ContainsFunc(live, func(r *run) bool {
			return r.Game.Steps < steps[r]+enough || m.turns == nil && r.Stats().WaitingCommands > 0
		})
	})
	m.checkAgreement()
	for len(live) > 0 {
		var side []*rig.Peer
		leader := live[0]
		live = slices.DeleteFunc(live, func(r *run) bool {
			ours := r == leader || m.together(leader, r)
			if ours {
				side = append(side, r.Peer)
			}
			return ours
		})
		m.Run(time.Second)
		m.Finish(side...)
		m.checkCommands(side)
	}
	m.Until(2*time.Minute, "everyone ending", func() bool {
		return !slices.ContainsFunc(m.Peers, func(p *rig.Peer) bool { return p.Err == nil })
	})
	for _, r := range m.runs {
		m.checkEnd(r)
	}
}

// checkCommands requires that each member of a side saw all of its own commands.
// The side's hashes have shown that the others saw the same.
func (m *match) checkCommands(side []*rig.Peer) {
	for _, r := range m.runs {
		if !slices.Contains(side, r.Peer) {
			continue
		}
		from, _ := r.seatedSince()
		for _, p := range r.Players() {
			next, ran := 0, 0
			for _, c := range r.heard {
				if c.player == p && c.frame >= from {
					if c.number < next || c.number > next && m.turns == nil || !c.whole {
						m.T.Fatalf("peer %d saw %+v, and expected number %d", r.ID, c, next)
					}
					next, ran = c.number+1, ran+1
				}
			}
			// In turns, an order may also miss the time limit or the end.
			missed := len(slices.DeleteFunc(r.Saw(tandem.TurnMissed), func(e tandem.Event) bool { return e.Player != p }))
			if m.turns == nil && next != r.submitted[p] || m.turns != nil && ran+missed+1 < r.submitted[p] {
				m.T.Fatalf("%d of player %d's %d commands ran", ran, p, r.submitted[p])
			}
		}
	}
}

func (m *match) checkEnd(r *run) {
	finished := len(r.Saw(tandem.Finished)) > 0
	seatless := len(r.Players()) == 0
	switch {
	case len(r.Saw(tandem.Desync)) > 0:
		m.T.Fatalf("peer %d saw a desync\n%s", r.ID, m.Rig)
	case !finished && !r.doomed && !m.rough && r.role == tandem.Playing:
		m.T.Fatalf("peer %d was lost without cause\n%s", r.ID, m.Rig)
	case errors.Is(r.Err, tandem.ErrEnded), errors.Is(r.Err, tandem.ErrDropped), errors.Is(r.Err, rig.ErrKilled):
	case !seatless || !errors.Is(r.Err, tandem.ErrRefused) && !errors.Is(r.Err, tandem.ErrTimeout):
		m.T.Fatalf("peer %d: %v\n%s", r.ID, r.Err, m.Rig)
	}
	if r.Recording.Len() > 0 {
		m.Verified(r.Peer)
	}
	// A spectator gets only what every member holds, so no drop can contradict it.
	for _, other := range m.runs {
		if r.role == tandem.Watching && !m.rough && len(other.Saw(tandem.Finished)) > 0 {
			m.Agree(r.Peer, other.Peer)
		}
	}
}
