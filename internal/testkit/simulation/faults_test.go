package simulation

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
)

func (m *match) disturb() {
	live := m.live()
	if len(live) == 0 {
		return
	}
	a, b := pick(m, live...), pick(m, live...)
	hosts := []tandem.PeerID(nil)
	for i := 0; i < len(live) && m.hub == nil; i++ {
		hosts = append(hosts, live[i].ID)
	}
	switch m.dice.IntN(16) {
	case 0, 1:
		if len(live) > 1 {
			m.crash(a, live)
		}
	case 2, 3:
		if i := slices.IndexFunc(m.runs, func(r *run) bool { return r.Err != nil && !r.replaced && !r.finished && r.role != tandem.Watching }); i >= 0 {
			old := m.runs[i]
			old.replaced = true
			m.logf("peer %d restarts", old.ID)
			m.start(old.ID, tandem.Joining, old.secret, hosts)
		}
	case 4:
		role := pick(m, tandem.Joining, tandem.Watching)
		m.nextID++
		m.logf("peer %d arrives in role %d", m.nextID, role)
		m.start(m.nextID, role, int(m.nextID), hosts)
	case 5:
		m.outage(a, live)
	case 6:
		link := m.drawLink()
		from, to := a.ID, b.ID
		if m.replacesRelays {
			*pick(m, &from, &to) = rig.RelayID
		}
		m.logf("the link from %d to %d becomes %+v", from, to, link)
		m.Net.SetLink(from, to, link)
	case 7:
		if a != b && len(live) > 2 {
			m.logf("the link from %d to %d breaks", a.ID, b.ID)
			m.Net.Cut(a.ID, b.ID)
			m.rough = true // the third may go
		}
	case 8:
		m.logf("peer %d pauses or resumes", a.ID)
		m.must(pick(m, a.Pause, a.Resume)())
	case 9:
		if a != b {
			m.dismiss(a, b)
		}
	case 10:
		m.stutter(a)
	case 11:
		m.absence(a, live)
	case 12:
		if m.hub == nil && a != b && m.chance(30) {
			m.splitAmidJoins(a, b)
		}
	default:
		for i := m.dice.IntN(5); i >= 0 && m.turns == nil; i-- {
			m.must(a.submit(pick(m, a.Players()...), pick(m, 0, 10, 200, 2500, 20_000)))
		}
	}
}

// crash kills a peer, often after its last packets have reached only some.
func (m *match) crash(victim *run, live []*run) {
	m.logf("peer %d crashes", victim.ID)
	for _, other := range live {
		if m.chance(40) {
			m.Net.Cut(victim.ID, other.ID)
		}
	}
	m.Run(m.upTo(150 * ms))
	victim.doomed = true
	if victim.Err == nil {
		victim.Kill()
	}
	m.Net.Heal()
	if m.chance(30) { // so that the next fault meets the drop being settled
		m.Run(m.dropAfter - 200*ms + m.upTo(600*ms))
	}
}

// plantWhim has a player finish or close in the middle of whatever comes next.
func (m *match) plantWhim() {
	live := m.live()
	if len(live) == 0 {
		return
	}
	r := pick(m, live...)
	r.whimAt = m.Net.Now().Add(m.upTo(pick(m, 100*ms, 300*ms, time.Second, m.dropAfter+time.Second)))
	if m.ending = true; m.chance(70) {
		r.whim = func() { m.logf("peer %d finishes", r.ID); m.must(r.Finish()) }
	} else {
		r.whim = func() { m.logf("peer %d closes", r.ID); r.doomed = true; m.must(r.Close()) }
	}
}

// splitAmidJoins parts two hosts while each is taking in a newcomer.
func (m *match) splitAmidJoins(a, b *run) {
	m.nextID += 2
	m.logf("peers %d and %d join through %d and %d, which are then split", m.nextID-1, m.nextID, a.ID, b.ID)
	m.start(m.nextID-1, tandem.Joining, int(m.nextID-1), []tandem.PeerID{a.ID})
	m.start(m.nextID, tandem.Joining, int(m.nextID), []tandem.PeerID{b.ID})
	m.Run(m.upTo(time.Second))
	m.rough = true
	m.Net.Partition(a.ID, m.nextID-1)
	m.Run(2 * m.dropAfter)
	m.Net.Heal()
}

// stutter freezes a peer several times in a row.
func (m *match) stutter(r *run) {
	m.logf("peer %d stutters", r.ID)
	for range 2 + m.dice.IntN(3) {
		r.Frozen = true
		m.Run(m.upTo(600 * ms))
		r.Frozen = false
		m.Run(r.Period * 3 / 2)
	}
	m.Run(300 * ms)
}

// absence cuts a peer off for as long as a turn's time protects it, which must cost nobody a seat.
func (m *match) absence(a *run, live []*run) {
	if m.turns == nil || m.turns.TimeLimit == 0 {
		return
	}
	const margin = 2 * time.Second // for the last packet before, and the first after
	left := m.turns.TimeLimit
	for _, r := range m.runs {
		if own, limited := r.Game.Turns.TimeLeft(); r.Err == nil && r.role != tandem.Watching {
			if left = min(left, own); !limited || own == 0 {
				return // the turn may be in overtime already
			}
		}
	}
	m.cutOff(a, live, left+m.dropAfter-margin)
}

func (m *match) outage(a *run, live []*run) {
	length := pick(m, m.upTo(time.Second), m.upTo(time.Second), m.dropAfter-300*ms+m.upTo(time.Second), 2*m.dropAfter)
	m.rough = m.rough || length > time.Second
	m.cutOff(a, live, length)
}

func (m *match) cutOff(a *run, live []*run, length time.Duration) {
	switch side := []tandem.PeerID{a.ID}; m.dice.IntN(3) {
	case 0:
		m.logf("peer %d freezes for %v", a.ID, length)
		a.Frozen = true
	case 1:
		m.logf("peer %d is deaf for %v", a.ID, length)
		for _, p := range m.Peers {
			m.Net.Cut(p.ID, a.ID)
		}
	default:
		for _, other := range live {
			if other != a && m.chance(35) {
				side = append(side, other.ID)
			}
		}
		m.logf("peers %v are split off for %v", side, length)
		m.Net.Partition(side...)
	}
	m.Run(length)
	a.Frozen = false
	m.Net.Heal()
	m.Run(300 * ms)
}

func (m *match) dismiss(by, gone *run) {
	gone.doomed = true
	switch m.dice.IntN(3) {
	case 0:
		m.logf("peer %d leaves", gone.ID)
		gone.leaving = true
		gone.Leave()
	case 1:
		m.logf("peer %d closes", gone.ID)
		m.must(gone.Close())
	default:
		m.logf("peer %d kicks peer %d", by.ID, gone.ID)
		m.kicked = true
		gone.doomed = by.Kick(gone.Players()[0]) == nil // they may be on different sides
		m.rough = true                                  // or by may not know yet who has that seat
	}
}
