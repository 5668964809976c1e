package authority_test

import (
	"crypto/ed25519"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
)

// These tests are of clients that come a second time.

var backendKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func newTicketedTable(t *testing.T, seats int) *shootout.Table {
	checker, err := ticket.NewChecker("m", backendKey.Public().(ed25519.PublicKey))
	require.NoError(t, err)
	return shootout.NewTable(t, netsim.New(1, clean), shootout.Match(seats, 0), func(cfg *serverConfig, _ *world) {
		cfg.Tickets, cfg.MaxSpectators = checker.Check, 3
	})
}

// issue signs a ticket that lasts a second, and its leeway.
func issue(t *testing.T, table *shootout.Table, pass authority.Pass) string {
	text, err := ticket.Sign(backendKey, "m", pass, table.Net.Now().Add(time.Second))
	require.NoError(t, err)
	return text
}

func bearing(text string) func(*clientConfig, *guest) {
	return func(cfg *clientConfig, _ *guest) { cfg.Ticket, cfg.Reconnect = text, time.Minute }
}

func TestOnlyARenewedTicketOutlastsTheOldOne(t *testing.T) {
	table := newTicketedTable(t, 2)
	ada, bob := authority.Pass{Identity: "ada"}, authority.Pass{Identity: "bob"}
	renewed, stale := table.Join(1, bearing(issue(t, table, ada))), table.Join(2, bearing(issue(t, table, bob)))
	table.Run(40 * second)
	assert.ErrorContains(t, renewed.SetTicket(" "), "Ticket")
	require.NoError(t, renewed.SetTicket("\ufeff"+issue(t, table, ada)+"\r\n"))
	table.Restart(table.Snapshot())
	table.Run(3 * second)
	assert.Equal(t, authority.Playing, renewed.Phase())
	assert.ErrorIs(t, stale.Err, authority.ErrTicket)
}

func TestAMatchWithTicketsIsNotResumedWithout(t *testing.T) {
	table := newTicketedTable(t, 1)
	_, err := authority.NewServer(table.Game, serverConfig{From: new(table.Snapshot())})
	assert.ErrorContains(t, err, "tickets")
}

func TestAKickTakesEveryClientOfItsIdentity(t *testing.T) {
	for ticks := range 14 { // between a second device's start and the kick
		table := newTicketedTable(t, 1)
		play, watch := issue(t, table, authority.Pass{Identity: "ada"}), issue(t, table, authority.Pass{Identity: "ada", Watch: true})
		table.Join(1, bearing(play))
		table.Join(2, bearing(watch))
		table.Join(3, bearing(watch))
		table.Run(second)
		assert.Equal(t, 1, table.Stats().Spectators, "an identity watches from one client")
		table.Join(4, bearing(play))
		table.Run(ticks)
		require.NoError(t, table.Kick(0))
		table.Run(second)
		for i, g := range table.Guests {
			assert.Error(t, g.Err, "client %d, after %d ticks", i, ticks)
		}
	}
}

func TestADeviceThatWakesDoesNotPushOutItsOwnersOther(t *testing.T) {
	for _, pass := range []authority.Pass{{Identity: "ada"}, {Identity: "ada", Watch: true}} {
		table := newTicketedTable(t, 1)
		laptop := table.Join(1, bearing(issue(t, table, pass)))
		table.Run(second)
		laptop.Frozen = true
		table.Run(10 * second)
		phone := table.Join(2, bearing(issue(t, table, pass)))
		table.Run(second)
		laptop.Frozen = false
		table.Run(3 * second)
		assert.ErrorIs(t, laptop.Err, tandem.ErrDropped)
		assert.NoError(t, phone.Err)
	}
}

func TestAnOwnerWhoHasTimedOutCanBeKicked(t *testing.T) {
	table := newTicketedTable(t, 1)
	g := table.Join(1, bearing(issue(t, table, authority.Pass{Identity: "ada"})))
	table.Run(second)
	table.Net.Partition(1)
	require.NoError(t, g.Submit(0, nil))
	table.Run(6 * second)
	assert.Equal(t, authority.Connecting, g.Phase())
	require.NoError(t, table.Kick(0))
	table.Net.Heal()
	table.Run(3 * second)
	assert.ErrorContains(t, g.Err, "kicked")
	assert.Equal(t, 1, g.Count(tandem.CommandRefused))
}

func TestOneWhoLeftComesBackAsANewcomer(t *testing.T) {
	table := shootout.NewTable(t, netsim.New(1, netsim.Link{}), shootout.Match(8, 0), nil)
	g := table.Join(1, withSecret)
	table.Run(second)
	require.NoError(t, table.Pause())
	for range 4000 { // the server runs these before it lets the client go
		require.NoError(t, g.Submit(0, nil))
	}
	table.Run(30 * second)
	require.NoError(t, table.Resume())
	g.Leave()
	table.Run(10)
	require.Zero(t, table.Count(tandem.Left))
	g.Frozen = true
	greedy := table.Join(1, func(cfg *clientConfig, g *guest) { withSecret(cfg, g); cfg.LocalPlayers = 8 })
	table.Run(second)
	assert.ErrorContains(t, greedy.Err, "players on one client")
}

func TestAResumedMatchWaitsForItsOwnPlayers(t *testing.T) {
	table := newTable(t, 4, 0, withPhases(authority.Phases{Players: 2}))
	a, b := table.Join(1, reconnecting("a")), table.Join(2, reconnecting("b"))
	table.Run(3 * second)
	a.Frozen, b.Frozen = true, true
	for range 2 {
		table.Restart(table.Snapshot())
		table.Run(second)
	}
	table.Join(3, nil)
	table.Join(4, nil)
	table.Run(2 * second)
	assert.Equal(t, authority.Waiting, table.Phase())
	a.Frozen, b.Frozen = false, false
	table.Run(3 * second)
	assert.Equal(t, authority.Playing, table.Phase())
}

func TestClientsWaitForASuspendedServerThatHadToClose(t *testing.T) {
	table := shootout.NewTable(t, netsim.New(1, netsim.Link{Delay: clean.Delay, Bandwidth: 16_000}), shootout.Match(1, 0), nil)
	g := table.Join(1, reconnecting("a"))
	table.Run(second)
	require.NoError(t, table.Send(0, make([]byte, 60_000)))
	table.Suspend()
	table.Run(second)
	require.NoError(t, table.Close())
	table.Run(2 * second)
	table.Restart(table.Snapshot())
	table.Run(2 * second)
	assert.Equal(t, authority.Playing, g.Phase(), "%v", g.Err)
}

func TestCommandsThatWaitedOnALostServerAreRefused(t *testing.T) {
	for name, lose := range map[string]func(*shootout.Table){
		"outage":  func(table *shootout.Table) { table.Net.Partition(1); table.Run(6 * second); table.Net.Heal() },
		"restart": func(table *shootout.Table) { table.Restart(table.Snapshot()) },
	} {
		table := newTable(t, 1, 0, nil)
		g := table.Join(1, reconnecting("a"))
		table.Run(second)
		require.NoError(t, g.Submit(0, nil))
		require.NoError(t, g.SubmitAt(0, table.Frame()+second/2, nil))
		require.NoError(t, g.SubmitAt(0, table.Frame()+20*second, nil))
		table.Run(second)
		require.NoError(t, table.Pause())
		require.NoError(t, g.Submit(0, nil))
		table.Run(second)
		lose(table)
		table.Run(3 * second)
		require.NoError(t, g.Err)
		assert.EqualValues(t, 2, table.World.Players[0].Commands, name)
		assert.Equal(t, 2, g.Count(tandem.CommandRefused), name)
		assert.Zero(t, table.Count(tandem.CommandRefused), "%s: the client broke no rule", name)
	}
}

func TestAClientCannotKeepAMatchLoadingByComingAgain(t *testing.T) {
	table := newTable(t, 2, 0, withPhases(authority.Phases{Load: 5 * time.Second}))
	table.Join(1, nil)
	for range 3 {
		assert.NotEqual(t, authority.Playing, table.Phase())
		g := table.Join(2, func(cfg *clientConfig, _ *guest) { cfg.Loaded = func() bool { return false } })
		table.Run(4 * second)
		g.Frozen = true
	}
	assert.Equal(t, authority.Playing, table.Phase())
}
