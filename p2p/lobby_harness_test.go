//go:build !js

package p2p

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

// evening polls some Lobbies and their relays sixty times a virtual second.
type evening struct {
	*internet
	guests []*guest
	relays []*relayProcess
	frames uint64 // that a match lasts
}

// guest is a game on a Lobby.
type guest struct {
	*Lobby
	*host
	name    string
	phase   Phase
	heard   []string
	matches []*guestMatch
}

type guestMatch struct {
	*session.Session
	conn   *Conn
	match  tandem.Match
	record bytes.Buffer
}

func spendEvening(t *testing.T, test func(*evening)) {
	t.Parallel()
	simulate(t, 1, func(n *internet) { test(&evening{internet: n, frames: 90}) })
}

func quickly(c *Config)  { c.Room, c.Quick = "", &Quick{} }
func watching(c *Config) { c.Role = Watching }

func (e *evening) open(name string, tweaks ...func(*Config)) *guest {
	g := &guest{name: name, host: e.host(cone)}
	g.config.Name, g.config.Roster = name, true
	for _, tweak := range tweaks {
		tweak(&g.config)
	}
	g.Lobby = OpenLobby(g.config, func(conn *Conn) (_ Session, err error) {
		m := &guestMatch{conn: conn, match: conn.Match()}
		g.matches = append(g.matches, m)
		m.Session, err = rollback.New(&rig.Game{OverAfter: e.frames}, rollback.Config{
			Match: m.match, Transport: conn, Options: conn.Options(), Input: rig.Mash, Record: &m.record,
		})
		return m.Session, err
	})
	e.Cleanup(func() { _ = g.Close() })
	e.guests = append(e.guests, g)
	return g
}

// enter opens a Lobby and waits until it is in its room.
func (e *evening) enter(name string, tweaks ...func(*Config)) *guest {
	e.Helper()
	g := e.open(name, tweaks...)
	e.reach(PhaseLobby, g)
	e.settle()
	return g
}

// relayProcess serves one room, as package relay's users do.
type relayProcess struct {
	joining *Pending
	conn    *Conn
	relay   *relay.Relay
	next    chan error
}

func (e *evening) addRelay(tweaks ...func(*Config)) *relayProcess {
	config := e.host(nil).config
	config.Role = Relaying
	for _, tweak := range tweaks {
		tweak(&config)
	}
	r := &relayProcess{joining: Begin(e.Context(), config), next: make(chan error, 1)}
	e.relays = append(e.relays, r)
	e.Cleanup(func() {
		if r.joining.Cancel(); r.conn != nil {
			_ = r.conn.Close()
		}
	})
	return r
}

func (r *relayProcess) update(e *evening) {
	if r.conn == nil {
		if r.conn, _ = r.joining.Poll(); r.conn != nil {
			r.next <- nil
		}
	}
	select {
	case err := <-r.next:
		if r.relay = nil; err == nil {
			r.relay, err = relay.New(relay.Config{Match: r.conn.Match(), Transport: r.conn, Options: r.conn.Options()})
			require.NoError(e, err)
			go func() { r.next <- r.conn.Rematch(e.Context()) }()
		}
	default:
	}
	if r.relay != nil {
		_ = r.relay.Update(time.Now())
	}
}

func (e *evening) tick() {
	time.Sleep(time.Second / 60)
	for _, r := range e.relays {
		r.update(e)
	}
	for _, g := range e.guests {
		g.phase = g.Update(time.Now())
		for _, m := range g.Messages() {
			g.heard = append(g.heard, m.Name+": "+m.Text)
		}
	}
}

func (e *evening) pass(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		e.tick()
	}
}

// settle gives every change the time to reach everyone.
func (e *evening) settle() { e.pass(300 * time.Millisecond) }

func (e *evening) until(what string, done func() bool) {
	e.Helper()
	for end := time.Now().Add(20 * time.Second); !done(); e.tick() {
		if time.Now().After(end) {
			for _, g := range e.guests {
				e.Log(g.name, g.phase, g.Err(), g.Progress().Stage)
			}
			require.FailNow(e, "never happened", what)
		}
	}
}

func (e *evening) reach(phase Phase, guests ...*guest) {
	e.Helper()
	e.until(phase.String(), func() bool { return !slices.ContainsFunc(guests, func(g *guest) bool { return g.phase != phase }) })
}

// start gets some players ready, and waits until they play.
func (e *evening) start(players ...*guest) {
	e.Helper()
	for _, g := range players {
		g.SetReady(true)
	}
	e.until("the first frames", func() bool {
		return !slices.ContainsFunc(players, func(g *guest) bool { return g.phase != PhasePlay || g.last().Confirmed() == 0 })
	})
}

// finish waits for the end of a match, on which all must agree.
func (e *evening) finish(guests ...*guest) {
	e.Helper()
	e.reach(PhaseResults, guests...)
	for _, g := range guests {
		require.NoError(e, g.Err(), g.name)
		assert.Equal(e, guests[0].last().Hash(), g.last().Hash(), g.name)
		_, err := replay.Verify(bytes.NewReader(g.last().record.Bytes()), func(tandem.Match) (tandem.Game, error) { return new(rig.Game), nil })
		assert.NoError(e, err, g.name)
	}
	e.settle()
}

func (g *guest) last() *guestMatch { return g.matches[len(g.matches)-1] }

// sees returns the member of that name, or the zero one.
func (g *guest) sees(other *guest) Member {
	for _, m := range g.Members() {
		if m.Name == other.name {
			return m
		}
	}
	return Member{}
}
