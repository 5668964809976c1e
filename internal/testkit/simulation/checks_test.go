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
	steps        uint64 // of the game; a paused frame that ran on a guess may not run again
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
		for len(r.heard) > 0 && (r.heard[len(r.heard)-1].frame >= t.Frame || r.heard[len(r.heard)-1].steps >= r.Game.Steps) {
			r.heard = r.heard[:len(r.heard)-1]
		}
		for p, in := range t.Inputs {
			for _, c := range in.Commands {
				number, size := int(binary.LittleEndian.Uint32(c)), int(binary.LittleEndian.Uint32(c[4:]))
				r.heard = append(r.heard, command{t.Frame, r.Game.Steps, tandem.Player(p), number, size, len(c) == 8+size})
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

// played reports whether r has confirmed a frame in seats of its own.
func (r *run) played() bool {
	return r.role == tandem.Playing || len(r.Players()) > 0 && slices.ContainsFunc(r.Saw(tandem.Joined), func(e tandem.Event) bool {
		return e.Peer == r.ID && e.Frame >= r.seatedAt
	})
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
			// One may have missed a takeover, of which the other has yet to hear.
			if m.together(a, b) && (!m.replacesRelays || m.hub.Err != nil || m.relays(a) && m.relays(b)) {
				m.Agree(a.Peer, b.Peer)
			}
		}
	}
}

// calm mends the network, and checks that everything comes right.
func (m *match) calm() {
	m.logf("calm")
	for _, r := range m.runs {
		r.whim = nil
	}
	m.Net.Heal()
	m.Net.SetAll(rig.Trip(40, 0))
	m.Run(2*m.dropAfter + 2*time.Second)
	if m.turns != nil {
		m.Run(2 * m.turns.TimeLimit)
	}
	m.Until(time.Minute, "joiners being seated or refused", func() bool {
		return !slices.ContainsFunc(m.runs, func(r *run) bool {
			_, seated := r.seatedSince()
			return r.Err == nil && r.role == tandem.Joining && !seated
		})
	})
	for _, r := range m.runs {
		r.doomed = r.doomed && (r.Err != nil || r.leaving) // a kick dies with its kicker
	}
	for _, r := range m.live() {
		m.must(r.Resume())
	}
	m.Run(3 * time.Second)

	live, steps := m.live(), map[*run]uint64{}
	for _, r := range live {
		steps[r] = r.Game.Steps
	}
	patience, enough := time.Minute, uint64(m.Match.Rate)
	if m.turns != nil {
		patience, enough = 2*time.Minute, 3*m.turns.Steps
	}
	m.Until(patience, "play resuming", func() bool {
		return !slices.ContainsFunc(live, func(r *run) bool {
			return r.Err == nil && (r.Game.Steps < steps[r]+enough || m.turns == nil && r.Stats().WaitingCommands > 0)
		})
	})
	m.checkAgreement()
	live = m.live()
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
		if m.replacesRelays && m.chance(15) {
			m.planRelayDeath(time.Second)
		}
		m.Finish(side...)
	}
	m.Until(2*time.Minute, "everyone ending", func() bool {
		return !slices.ContainsFunc(m.Peers, func(p *rig.Peer) bool { return p.Err == nil })
	})
	for _, r := range m.runs {
		m.checkEnd(r)
	}
	m.checkEndings()
}

// checkCommands requires that a player which finished saw its own commands in order, and
// was told of all that did not run. The hashes have shown that its side saw the same.
func (m *match) checkCommands(r *run) {
	from, _ := r.seatedSince()
	accounted, submitted := r.Ending().Unplayed, 0
	for _, p := range r.Players() {
		next := 0
		for _, c := range r.heard {
			if c.player == p && c.frame >= from && c.frame < r.Confirmed() {
				if c.number < next || c.number > next && m.turns == nil || !c.whole {
					m.T.Fatalf("peer %d saw %+v, and expected number %d", r.ID, c, next)
				}
				next, accounted = c.number+1, accounted+1
			}
		}
		submitted += r.submitted[p]
	}
	if accounted += r.missedPlays; accounted != submitted {
		m.T.Fatalf("%d of peer %d's %d commands are accounted for\n%s", accounted, r.ID, submitted, m.Rig)
	}
}

func (m *match) checkEnd(r *run) {
	finished := len(r.Saw(tandem.Finished)) > 0
	seatless := len(r.Players()) == 0
	split := slices.ContainsFunc(m.runs, func(r *run) bool { return len(r.Saw(tandem.Minority)) > 0 })
	if r.role == tandem.Watching && m.Deadline > 0 && m.replacesRelays && split {
		return // it may have been shown frames that died with a relay and half of the players
	}
	switch {
	case len(r.Saw(tandem.Desync)) > 0:
		m.T.Fatalf("peer %d saw a desync\n%s", r.ID, m.Rig)
	case !finished && !r.doomed && !m.rough && r.role == tandem.Playing:
		m.T.Fatalf("peer %d was lost without cause\n%s", r.ID, m.Rig)
	case errors.Is(r.Err, tandem.ErrEnded), errors.Is(r.Err, tandem.ErrDropped), errors.Is(r.Err, rig.ErrKilled):
	case !seatless || !errors.Is(r.Err, tandem.ErrRefused) && !errors.Is(r.Err, tandem.ErrTimeout):
		m.T.Fatalf("peer %d: %v\n%s", r.ID, r.Err, m.Rig)
	}
	if finished && r.played() {
		m.checkCommands(r)
	}
	if r.Recording.Len() > 0 {
		m.Verified(r.Peer)
	}
	// A spectator gets only what every member holds, so no drop can contradict it.
	for _, other := range m.runs {
		// But one who is alone needs no relay to finish, and may close before that has its last frame.
		unheard := m.hub != nil && other.hasty && len(other.Ending().AgreedBy) == 1
		if r.role == tandem.Watching && !m.rough && !unheard && len(other.Saw(tandem.Finished)) > 0 {
			m.Agree(r.Peer, other.Peer)
		}
	}
}
