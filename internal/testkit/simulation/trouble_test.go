package simulation

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
)

// A troubled match has faults after which peers need not agree: desyncs, other terms,
// refusals, a relay that dies. Nothing may panic, and every session must still end.
func TestTrouble(t *testing.T) { eachSeed(t, playTrouble) }

func playTrouble(j *journal, seed uint64) {
	m := newTable(j, seed, "rollback", "lockstep", "turn")
	m.tweak = m.troubleOptions()
	m.troubled = true
	m.gather()
	if m.chance(25) {
		m.troubleTheStart()
	}
	m.Run(m.upTo(pick(m, time.Second, 3*time.Second, 8*time.Second)))
	for range 1 + m.dice.IntN(8) {
		m.trouble()
		m.Run(m.upTo(pick(m, 100*ms, time.Second, 5*time.Second)))
	}

	m.logf("everyone goes")
	m.Net.Heal()
	for _, r := range m.runs {
		if m.chance(30) {
			m.printf("%v", r.Finish())
			m.Run(m.upTo(time.Second))
		}
		r.doomed = true
		r.Leave()
	}
	m.Until(2*time.Minute, "everyone ending", func() bool {
		return !slices.ContainsFunc(m.Peers, func(p *rig.Peer) bool { return p.Err == nil })
	})
	m.checkEndings()
}

// troubleOptions picks the options that a calm match never has.
func (m *match) troubleOptions() func(*rig.Config) {
	repair, spectators, delay := m.chance(60), pick(m, 0, 0, 0, 1, -1), pick(m, 0, 0, 0, 2*time.Second)
	var from *tandem.Snapshot
	if m.chance(10) {
		saved := m.NewGame()
		saved.Mix = m.dice.Uint64()
		from = &tandem.Snapshot{Match: m.Match, Frame: 1000, State: saved.AppendState(nil)}
	}
	return func(c *rig.Config) {
		c.Repair, c.MaxSpectators, c.SpectatorDelay, c.From = repair, spectators, delay, from
		c.ConnectTimeout, c.LocalPlayers = 4*time.Second, pick(m, 0, 0, 0, 2)
		c.Admit = func(peer tandem.PeerID, _ tandem.Role) bool { return peer%4 != 3 }
		if m.chance(3) {
			c.Record = &fullDisk{room: m.dice.IntN(2000)}
		}
	}
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(data []byte) (int, error) {
	d.room -= len(data)
	if d.room < 0 {
		return 0, errors.New("the disk is full")
	}
	return len(data), nil
}

// troubleTheStart restarts a player around the handshake, perhaps with other terms.
func (m *match) troubleTheStart() {
	old := m.runs[m.dice.IntN(2)]
	m.logf("peer %d restarts before the match is under way", old.ID)
	old.Kill()
	m.Run(m.upTo(500 * ms))
	if m.chance(85) {
		m.startOdd(old.ID, tandem.Playing, old.secret, nil, 50)
	}
}

// startOdd starts a session that, with the given chance, differs in one of its terms.
func (m *match) startOdd(id tandem.PeerID, role tandem.Role, secret int, hosts []tandem.PeerID, percent int) {
	usual, differs := m.tweak, m.chance(percent)
	m.tweak = func(c *rig.Config) {
		usual(c)
		if differs {
			pick(m, func() { c.Match.Seed++ }, func() { c.HashEvery++ }, func() { c.Match.Setup = []byte{1} })()
		}
	}
	m.start(id, role, secret, hosts)
	m.tweak = usual
}

func (m *match) trouble() {
	running := slices.DeleteFunc(slices.Clone(m.runs), func(r *run) bool { return r.Err != nil })
	if len(running) == 0 {
		return
	}
	a, b := pick(m, running...), pick(m, running...)
	switch m.dice.IntN(13) {
	case 12:
		m.logf("peer %d's game will be over before the others'", a.ID)
		a.Game.OverAfter = a.Game.Steps + 30
		m.broken = append(m.broken, -1, -1) // there is no one frame to find
	case 0, 1, 2:
		m.corrupt(a)
	case 3:
		m.nextID++
		m.logf("peer %d arrives", m.nextID)
		hosts := pick(m, nil, nil, []tandem.PeerID{a.ID, b.ID})
		m.startOdd(m.nextID, pick(m, tandem.Joining, tandem.Watching, tandem.Watching), pick(m, a.secret, int(m.nextID)), hosts, 20)
	case 4:
		m.logf("peer %d restarts in any role", a.ID)
		a.Kill()
		m.startOdd(a.ID, pick(m, tandem.Joining, tandem.Watching, a.role), pick(m, a.secret, a.secret, b.secret), nil, 10)
	case 5:
		m.troubleTheRelay()
	case 6:
		m.printf("%v", a.SetDelay(pick(m, inputbuf.Delay{}, inputbuf.Fixed(m.dice.IntN(12)))))
	case 7:
		m.logf("peer %d's machine is slow", a.ID)
		a.Game.OnStep = slowed(a.Game.OnStep, func() { m.Busy(a.Peer, 2*a.Period) })
		a.Period = a.Period * 3 / 2
	case 8:
		player := tandem.Player(m.dice.IntN(len(m.Match.Seats)+2) - 1)
		m.kicked = true
		m.printf("%v %v", a.Kick(player), b.Submit(player, make([]byte, pick(m, 8, tandem.MaxCommand+1))))
	default:
		m.disturb()
	}
}

func slowed(step func(*tandem.Tick), wait func()) func(*tandem.Tick) {
	return func(t *tandem.Tick) {
		wait()
		step(t)
	}
}

// corrupt makes a run's game go wrong whenever it runs a frame that is soon to come.
func (m *match) corrupt(r *run) {
	inner, from, bad := r.Game.OnStep, r.Frame()+tandem.Frame(m.dice.IntN(20)), tandem.Frame(-1)
	m.logf("peer %d goes wrong from frame %d", r.ID, from)
	r.Game.OnStep = func(t *tandem.Tick) {
		if bad < 0 && t.Frame >= from {
			bad = t.Frame
		}
		if t.Frame == bad && !slices.Contains(m.broken, bad) {
			m.broken = append(m.broken, bad)
		}
		if t.Frame == bad {
			r.Game.Mix ^= 1 << 16
		}
		inner(t)
	}
}

func (m *match) troubleTheRelay() {
	if m.hub == nil || m.hub.Err != nil {
		return
	}
	switch m.dice.IntN(4) {
	case 0:
		m.logf("the relay crashes")
		m.hub.Kill()
	case 1:
		m.logf("the relay closes")
		m.must(m.relay.Close())
	default:
		m.printf("%v", m.relay.Kick(tandem.Player(m.dice.IntN(len(m.Match.Seats)))))
	}
}
