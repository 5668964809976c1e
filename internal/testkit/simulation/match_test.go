package simulation

import (
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/rollback"
)

const ms = time.Millisecond

// match is one seed's story.
type match struct {
	*rig.Rig
	*transcript
	story     *journal
	dice      rng.Rand
	link      netsim.Link
	hub       *rig.Peer
	relay     *relay.Relay
	machines  int
	tweak     func(*rig.Config) // for every session, last
	turns     *rig.Turns
	runs      []*run
	dropAfter time.Duration
	hashEvery int
	nextID    tandem.PeerID
	// rough means that a fault came near the timeout, so that anyone may have been dropped.
	rough bool
	// troubled means that peers need not agree, and that calls may be refused.
	troubled bool
}

// run is one session, with what the checks need to know of it.
type run struct {
	*rig.Peer
	role      tandem.Role
	secret    int
	doomed    bool // the story removed it
	replaced  bool
	submitted map[tandem.Player]int
	heard     []command // confirmed or not, in frame order
}

func pick[T any](m *match, options ...T) T { return options[m.dice.IntN(len(options))] }

func (m *match) chance(percent int) bool { return m.dice.IntN(100) < percent }

func (m *match) upTo(d time.Duration) time.Duration { return time.Duration(m.dice.Uint64N(uint64(d))) }

func (m *match) logf(format string, args ...any) {
	m.T.Logf("%s "+format, append([]any{m.Net.Now().Format("04:05.000")}, args...)...)
}

func (m *match) drawLink() netsim.Link {
	return netsim.Link{
		Delay: m.upTo(pick(m, 20*ms, 60*ms, 120*ms)), Jitter: pick(m, 0, 5*ms, 30*ms), Loss: pick(m, 0, 0.02, 0.1, 0.25),
		Burst: pick(m, 0, 0, 2.0), Duplicate: pick(m, 0, 0.1), Reorder: pick(m, 0, 0.1),
	}
}

func newMatch(j *journal, seed uint64, modes ...string) *match {
	m := newTable(j, seed, modes...)
	m.gather()
	return m
}

// newTable picks a match, and starts nobody.
func newTable(j *journal, seed uint64, modes ...string) *match {
	m := &match{transcript: j.transcript, story: j, dice: rng.Stream(seed, 1), nextID: 100, tweak: func(*rig.Config) {}}
	m.machines = pick(m, 2, 2, 3, 3, 3, 4, 4, 5, 7)
	seats := rig.Seats(m.machines)
	for range pick(m, 0, 0, 1, 2) {
		seats = slices.Insert(seats, m.dice.IntN(len(seats)+1), pick(m, tandem.NoPeer, tandem.PeerID(m.dice.IntN(m.machines))))
	}
	mode := pick(m, modes...)
	m.link = m.drawLink()
	m.Rig = rig.New(j, seed, m.link, seats...)
	m.Mode, m.Match.Rate = rig.Modes[mode], pick(m, 10, 20, 30, 60, 60)
	if mode == "turn" {
		m.turns = &rig.Turns{Alternating: m.chance(50), Steps: pick[uint64](m, 1, 1, 15), TimeLimit: pick(m, 0, 400*ms, 2*time.Second)}
		m.Mode = m.turns.Mode
		m.logf("turns %+v", *m.turns)
	}
	m.dropAfter, m.hashEvery = pick(m, 3*time.Second, 5*time.Second), pick(m, 1, 1, 7)
	m.Slack = tandem.Frame(m.hashEvery)
	ballast := pick(m, 0, 0, 3000)
	m.NewGame = func() *rig.Game { return &rig.Game{Ballast: make([]byte, ballast)} }
	m.logf("%s at %d Hz, seats %v, drop after %v, link %+v", mode, m.Match.Rate, seats, m.dropAfter, m.link)
	return m
}

// gather starts the first players, and perhaps a relay and a spectator.
func (m *match) gather() {
	if m.chance(25) {
		m.logf("through a relay")
		m.hub, m.relay = m.AddRelay(func(c *rig.Config) { c.DropAfter, c.Transport = m.dropAfter, m.tap(c.Transport) })
		m.watchRelay(m.hub, m.relay)
	}
	for id := range tandem.PeerID(m.machines) {
		m.start(id, tandem.Playing, int(id), nil)
		m.Run(m.upTo(200 * ms))
	}
	if m.chance(35) {
		m.start(m.nextID, tandem.Watching, 0, nil)
	}
}

func (m *match) start(id tandem.PeerID, role tandem.Role, secret int, hosts []tandem.PeerID) *run {
	r := &run{role: role, secret: secret, submitted: map[tandem.Player]int{}}
	r.Peer = m.Add(id, rig.As(role, hosts...), rig.Secret(secret), func(c *rig.Config) {
		c.Delay = pick(m, inputbuf.Delay{}, inputbuf.Delay{}, inputbuf.Fixed(m.dice.IntN(8)))
		c.Saving = pick(m, rollback.SaveWhole, rollback.SaveWhole, rollback.SaveSparse, rollback.SaveDeltas)
		c.Window, c.DropAfter, c.HashEvery = pick(m, 0, 0, 1, 3, 20), m.dropAfter+m.upTo(400*ms), m.hashEvery
		c.Transport = m.tap(c.Transport)
	}, m.tweak)
	m.watchSession(r.Peer)
	m.story.recordings = append(m.story.recordings, &r.Recording)
	r.Period = pick(m, r.Period, r.Period, r.Period*11/10, time.Second/60)
	r.Jitter, r.Drift = m.upTo(r.Period/3), float64(m.dice.IntN(41)-20)/10_000
	r.listen()
	if m.turns != nil {
		r.After = func() { m.think(r) }
	}
	m.runs = append(m.runs, r)
	return r
}

// live lists the running sessions that have seats.
func (m *match) live() []*run {
	return slices.DeleteFunc(slices.Clone(m.runs), func(r *run) bool { return r.Err != nil || r.doomed || len(r.Players()) == 0 })
}

func (m *match) play() {
	for _, r := range m.live() {
		m.Reach(1, r.Peer)
	}
	for range 2 + m.dice.IntN(10) {
		m.disturb()
		m.Run(m.upTo(pick(m, 50*ms, 500*ms, 2*time.Second)))
		m.checkAgreement()
	}
	m.calm()
}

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
	switch m.dice.IntN(13) {
	case 0, 1:
		if len(live) > 1 {
			m.crash(a, live)
		}
	case 2, 3:
		if i := slices.IndexFunc(m.runs, func(r *run) bool { return r.Err != nil && !r.replaced && r.role != tandem.Watching }); i >= 0 {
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
		m.logf("the link from %d to %d becomes %+v", a.ID, b.ID, link)
		m.Net.SetLink(a.ID, b.ID, link)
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
	default:
		for i := m.dice.IntN(5); i >= 0 && m.turns == nil; i-- {
			m.must(a.submit(pick(m, a.Players()...), pick(m, 0, 10, 200, 2500, 20_000)))
		}
	}
}

// think gives a run's orders some time after they are asked for.
func (m *match) think(r *run) {
	for _, p := range r.Players() {
		if r.Game.Turns.ToMove(p) && m.upTo(700*ms) < r.Period {
			if err := r.submit(p, pick(m, 0, 10, 200, 2500)); !errors.Is(err, tandem.ErrEnded) && r.Err == nil {
				m.must(err)
			}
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

func (m *match) outage(a *run, live []*run) {
	length := pick(m, m.upTo(time.Second), m.upTo(time.Second), m.dropAfter-300*ms+m.upTo(time.Second), 2*m.dropAfter)
	m.rough = m.rough || length > time.Second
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
		gone.Leave()
	case 1:
		m.logf("peer %d closes", gone.ID)
		m.must(gone.Close())
	default:
		m.logf("peer %d kicks peer %d", by.ID, gone.ID)
		gone.doomed = by.Kick(gone.Players()[0]) == nil // they may be on different sides
		m.rough = true                                  // or by may not know yet who has that seat
	}
}

func (m *match) must(err error) {
	if m.troubled {
		m.printf("%v", err)
	} else if err != nil {
		m.T.Fatalf("%v\n%s", err, m.Rig)
	}
}
