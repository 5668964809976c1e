//go:build !js

package main

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
)

// gathering polls some lobbies on the test's goroutine.
type gathering struct {
	t      *testing.T
	guests []*guest
}

// guest is a game whose matches last until it is told that they are over.
type guest struct {
	*p2p.Lobby
	heard   []string
	matches []tandem.Match
	playing bool
}

type stubSession struct{ *guest }

func (s stubSession) Update(time.Time) error {
	if s.playing {
		return nil
	}
	return tandem.ErrEnded
}

func (stubSession) Close() error { return nil }

func gather(t *testing.T) *gathering {
	all := &gathering{t: t}
	t.Cleanup(func() {
		var closing sync.WaitGroup
		for _, g := range all.guests {
			closing.Go(func() { _ = g.Close() })
		}
		closing.Wait()
	})
	return all
}

// enter returns a guest once it is in the room.
func (all *gathering) enter(name, servers string) *guest {
	g := &guest{}
	config := p2p.Config{Server: servers, Room: "lobby", Name: name, Rate: 60, Players: 2, Timeout: patience, Reconnect: patience}
	g.Lobby = p2p.OpenLobby(config, func(conn *p2p.Conn) (p2p.Session, error) {
		g.matches, g.playing = append(g.matches, conn.Match()), true
		return stubSession{g}, nil
	})
	all.guests = append(all.guests, g)
	all.until(name+" entering", func(g *guest) bool { return len(g.Members()) == len(all.guests) })
	return g
}

// until polls until a condition holds for every guest.
func (all *gathering) until(what string, met func(*guest) bool) {
	all.t.Helper()
	for deadline := time.Now().Add(patience); slices.ContainsFunc(all.guests, func(g *guest) bool { return !met(g) }); time.Sleep(2 * time.Millisecond) {
		require.True(all.t, time.Now().Before(deadline), what)
		for _, g := range all.guests {
			g.Update(time.Now())
			require.NoError(all.t, g.Err(), what)
			for _, m := range g.Messages() {
				g.heard = append(g.heard, m.Name+m.Text)
			}
		}
	}
}

func TestALobbySpansInstancesAndOutlivesOne(t *testing.T) {
	a, b := cluster(t)
	all := gather(t)
	ann, bo := all.enter("ann", a.url+","+b.url), all.enter("bo", b.url)
	a.awaitMetric("members", 1)
	said := map[string][]string{}
	chat := func() {
		for range 2 {
			for name, g := range map[string]*guest{"ann": ann, "bo": bo} {
				text := fmt.Sprint(len(said[name]))
				require.NoError(t, g.Say(text))
				said[name] = append(said[name], name+text)
			}
		}
	}
	play := func(round int, setup string) {
		all.until("the setup", func(g *guest) bool { return string(g.Setup()) == setup })
		ann.SetReady(true)
		all.until("ann getting ready", func(g *guest) bool {
			return slices.ContainsFunc(g.Members(), func(m p2p.Member) bool { return m.Owner && m.Ready && m.Name == "ann" })
		})
		require.Len(t, bo.matches, round-1)
		bo.SetReady(true)
		all.until("the match", func(g *guest) bool { return len(g.matches) == round })
		assert.Equal(t, ann.matches, bo.matches)
		assert.Equal(t, setup, string(bo.matches[round-1].Setup))
		ann.playing, bo.playing = false, false
	}
	chat()
	require.NoError(t, ann.SetSetup([]byte("dojo")))
	play(1, "dojo")

	chat() // which the instance may or may not have stored when it dies
	require.NoError(t, a.Process.Kill())
	chat()
	require.NoError(t, ann.SetSetup([]byte("harbour")))
	play(2, "harbour")

	require.NoError(t, ann.Say("bye"))
	said["ann"] = append(said["ann"], "annbye")
	all.until("the last word", func(g *guest) bool { return slices.Contains(g.heard, "annbye") })
	assert.Equal(t, ann.heard, bo.heard)
	for name, lines := range said {
		assert.Equal(t, lines, slices.DeleteFunc(slices.Clone(ann.heard), func(line string) bool { return line[0] != name[0] }))
	}
}

func TestAPartyAndARelayMeetAcrossInstances(t *testing.T) {
	a, b := cluster(t)
	search := func(at instance, quick p2p.Quick) *p2p.Pending {
		return beginWith(t, p2p.Config{Server: at.url, Quick: &quick, Players: 4, Relayed: true, Regions: []string{"eu"}})
	}
	offer := func(region string) *p2p.Pending {
		return beginWith(t, p2p.Config{Server: a.url, Role: p2p.Relaying, Quick: &p2p.Quick{}, Regions: []string{region}})
	}
	alone, friends := p2p.Quick{Teams: 2}, p2p.Quick{Teams: 2, Party: "us two", PartySeats: 2}
	far := offer("us")
	joining := []*p2p.Pending{search(b, friends), search(b, alone), search(b, alone), search(a, friends)}
	require.Eventually(t, func() bool {
		p := joining[0].Progress()
		return p.Waiting == 4 && p.Party == 2
	}, patience, 5*time.Millisecond, "each instance counts the other's")

	relay := connected(t, offer("eu"))
	var teams []int
	for _, player := range joining {
		conn := connected(t, player)
		requirePair(t, conn, relay)
		teams = append(teams, slices.Index(conn.Match().Seats, conn.Local())/2)
	}
	assert.Equal(t, []int{teams[0], 1 - teams[0], 1 - teams[0], teams[0]}, teams)
	assert.Empty(t, far.Progress().Members)
}

func TestARelayAtOneInstanceServesPlayersAtAnother(t *testing.T) {
	a, b := cluster(t)
	offer := beginWith(t, p2p.Config{Server: a.url, Role: p2p.Relaying, Quick: &p2p.Quick{}})
	a.awaitMetric("relays_offered", 1)
	player := beginWith(t, p2p.Config{Server: b.url, Quick: &p2p.Quick{}, Players: 1, Relayed: true})
	requirePair(t, connected(t, player), connected(t, offer))
	a.awaitMetric("relays_offered", 0)
}
