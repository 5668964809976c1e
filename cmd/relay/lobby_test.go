//go:build !js

package main

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/signal"
)

func TestALobbyKeepsItsRelayThroughAFailedRoundAndANewSetup(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	relay := launchImpatient(t, 1500*time.Millisecond, "--offer", "1", server, "a")
	club := newClub(t, server)
	friends, strangers := club.open(p2p.Config{Room: "a", Setup: []byte("dojo")}), club.search("")
	club.reach(p2p.PhaseLobby, club.guests)
	friends[1].broken, strangers[1].broken = true, true
	for _, g := range club.guests {
		g.SetReady(true)
		g.Update(time.Now())
	}
	// A relay passes over a round that all have given up, so nobody looks until it has seen this one.
	require.Eventually(t, func() bool { return len(relay.said("relaying")) == 2 }, patience, 4*time.Millisecond)
	for _, both := range []couple{friends, strangers} {
		club.untilSaid(relay, both[0].Room()+`": the match failed`)
		club.reach(p2p.PhaseResults, both)
		both[1].broken = false
		club.begin(both)
		club.finish(both)
	}
	assert.Equal(t, "dojo", string(friends[1].match.Setup))

	owner := slices.IndexFunc(friends, func(g *guest) bool { return g.SetSetup([]byte("harbour")) == nil })
	require.GreaterOrEqual(t, owner, 0)
	club.until("the new setup", func() bool { return string(friends[1-owner].Setup()) == "harbour" })
	club.begin(friends)
	assert.Equal(t, "harbour", string(friends[1].match.Setup))
	assert.Empty(t, relay.said("error"))
}

func TestWithoutALobbyAFailedMatchEndsTheRoom(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	relay := launchImpatient(t, time.Millisecond, server, "a")
	conn, err := p2p.Join(t.Context(), p2p.Config{Server: server, Room: "a", Rate: 60, Players: 1, Relayed: true})
	require.NoError(t, err)
	defer conn.Close()
	relay.exitsWith(1)
	assert.Len(t, relay.said("no answer from peer"), 1)
}
