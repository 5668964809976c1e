package authority_test

import (
	"crypto/ed25519"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/testkit/shootout"
)

func watching(cfg *clientConfig, _ *guest) { cfg.Watch = true }

func TestATicketSaysWhoPlaysWhichSeat(t *testing.T) {
	checker, err := ticket.NewChecker("final", backendKey.Public().(ed25519.PublicKey))
	require.NoError(t, err)
	var table *shootout.Table
	var asked []string
	table = newTable(t, 4, 0, func(cfg *serverConfig, _ *world) {
		cfg.Tickets, cfg.MaxSpectators = checker.Check, 1
		cfg.Admit = func(peer tandem.PeerID, _ tandem.Role) bool {
			pass, _ := table.Pass(peer)
			asked = append(asked, pass.Identity)
			return true
		}
	})
	peer := tandem.PeerID(0)
	show := func(match string, pass authority.Pass, adjust func(*clientConfig, *guest)) *guest {
		text, err := ticket.Sign(backendKey, match, pass, table.Net.Now().Add(time.Hour))
		require.NoError(t, err)
		peer++
		g := table.Join(peer, func(cfg *clientConfig, g *guest) {
			if cfg.Ticket = " " + text + "\r\n"; adjust != nil {
				adjust(cfg, g)
			}
		})
		table.Run(second)
		return g
	}
	seats := func(identity string, players ...tandem.Player) authority.Pass {
		return authority.Pass{Identity: identity, Players: players}
	}
	phone := show("final", seats("a", 2), nil)
	assert.Equal(t, []tandem.Player{2}, phone.Players())
	assert.Equal(t, []tandem.Player{1, 3}, show("final", seats("b", 3, 1), nil).Players())
	assert.ErrorIs(t, show("final", seats("c", 2), nil).Err, authority.ErrFull)
	for want, g := range map[string]*guest{
		"another match":    show("semi", seats("c", 0), nil),
		"no seat 9":        show("final", seats("c", 9), nil),
		"there is none":    show("final", seats("c", 0), func(cfg *clientConfig, _ *guest) { cfg.Ticket = "" }),
		"not for watching": show("final", seats("a", 2), watching),
	} {
		assert.ErrorIs(t, g.Err, authority.ErrTicket)
		assert.ErrorContains(t, g.Err, want)
	}

	desktop := show("final", seats("a"), withSecret)
	assert.Equal(t, []tandem.Player{2}, desktop.Players(), "the identity owns it, from any device")
	assert.ErrorIs(t, phone.Err, tandem.ErrDropped)
	assert.Equal(t, authority.Seat{Peer: peer, Identity: "a"}, table.Seats()[2])
	assert.Empty(t, desktop.Seats()[2].Identity)

	referee := show("final", authority.Pass{Identity: "r", Watch: true, Admin: true}, nil)
	require.NoError(t, referee.Kick(2))
	table.Run(second)
	assert.ErrorContains(t, show("final", seats("a", 2), nil).Err, "was kicked")
	assert.Equal(t, []string{"a", "b", "c", "a", "r"}, asked)
	table.Verify()
}

func TestSeveralPlayersShareAClient(t *testing.T) {
	table := newTable(t, 4, 0, func(cfg *serverConfig, w *world) {
		cfg.MaxLocalPlayers, cfg.View = 3, w.View
		cfg.GroupView = func(players []tandem.Player, dst []byte) []byte { return w.View(players[len(players)-1], dst) }
	})
	players := func(count int) func(*clientConfig, *guest) {
		return func(cfg *clientConfig, g *guest) {
			withSecret(cfg, g)
			cfg.Secret[0], cfg.LocalPlayers = byte(count), count
			cfg.Input = func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
				return append(append(dst, byte(p+1)), slices.Repeat([]byte{byte(f)}, 250)...)
			}
		}
	}
	couch := table.Join(1, players(3))
	table.Run(2 * second)
	pair, crowd := table.Join(2, players(2)), table.Join(3, players(4))
	before := slices.Clone(table.World.Players)
	require.NoError(t, couch.Submit(2, nil))
	table.Run(2 * second)
	assert.ErrorIs(t, pair.Err, authority.ErrFull)
	assert.ErrorContains(t, crowd.Err, "is 4, over the limit of 3")
	for p := range 3 {
		assert.EqualValues(t, (p+1)*2*second, table.World.Players[p].X-before[p].X)
	}
	assert.EqualValues(t, 1, table.World.Players[2].Commands)
	assert.Equal(t, table.World.Players[2].Card, couch.World.Players[2].Card)

	again := table.Join(4, players(3))
	table.Run(second)
	assert.Equal(t, []tandem.Player{0, 1, 2}, again.Players())
	table.Verify()
}

func TestABotYieldsItsSeatToAPersonWhoHasLoaded(t *testing.T) {
	table := newTable(t, 4, 0, func(cfg *serverConfig, _ *world) {
		cfg.Bots, cfg.Phases = 3, &authority.Phases{Players: 1}
		cfg.Input = func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, 1) }
	})
	table.Run(second)
	assert.Empty(t, table.Players(), "none plays before the match")
	first := table.Join(1, nil)
	table.Run(2 * second)
	require.Equal(t, []tandem.Player{1, 2}, table.Players())

	loaded := false
	late := table.Join(2, func(cfg *clientConfig, _ *guest) { cfg.Loaded = func() bool { return loaded } })
	late.Controls.Move = 1
	table.Run(10 * second)
	assert.Equal(t, authority.Seat{Bot: true, Loading: true}, first.Seats()[1])
	loaded = true
	table.Run(second)
	assert.Equal(t, []tandem.Player{2}, table.Players())
	assert.Equal(t, authority.Seat{Peer: 2}, first.Seats()[1])
	assert.Error(t, table.Submit(1, nil))

	require.NoError(t, late.Close())
	table.Run(6 * second)
	assert.Equal(t, []tandem.Player{1, 2}, table.Players(), "a bot stands in")
	assert.InDelta(t, int(table.Frame()), table.World.Players[1].X, 10, "the seat was played throughout")
	assert.Zero(t, table.World.Players[3].X)
	table.Verify()
}

func TestSpectatorsLearnNothingBeforeTheDelay(t *testing.T) {
	const delay = 3 * second
	table := newTable(t, 2, 50, func(cfg *serverConfig, w *world) {
		cfg.MaxSpectators, cfg.SpectatorDelay, cfg.View = 2, delay*time.Second/second, w.View
		cfg.Reveal = func(p tandem.Player, effect tandem.Effect) bool {
			return p != authority.Spectator || effect.Kind == shootout.Obeyed
		}
	})
	player, early := table.Join(1, nil), table.Join(2, watching)
	player.Controls = shootout.Controls{Move: 1, Fire: true}
	check := func(ticks int, g *guest) {
		for range ticks {
			_ = player.Submit(0, nil) // it may have no seat yet
			table.Run(1)
			newest := max(table.Frame()-delay+2, 0)
			require.LessOrEqual(t, g.Frame(), newest)
			for _, e := range g.Client.Events() {
				require.LessOrEqual(t, e.Frame, newest, "%v", e)
			}
			for _, e := range g.Client.Effects() {
				require.LessOrEqual(t, e.Frame, newest)
				require.EqualValues(t, shootout.Obeyed, e.Kind)
			}
		}
		assert.InDelta(t, int(table.Frame())-delay-12, g.Viewed(), 6)
		assert.Zero(t, g.World.Players[0].Card)
	}
	check(6*second, early)
	late := table.Join(3, watching)
	table.Join(4, nil)
	check(2*second, late)
	assert.Equal(t, []authority.Seat{{Peer: 1}, {Peer: tandem.NoPeer}}, late.Seats())
	assert.Error(t, late.Submit(0, nil))
	extra := table.Join(5, watching)
	require.NoError(t, table.SendTo(3, []byte("welcome")))
	table.Run(second)
	assert.ErrorIs(t, extra.Err, authority.ErrFull)
	assert.Equal(t, 2, table.Stats().Spectators)
	require.NoError(t, table.Expel(3))
	require.NoError(t, table.Finish())
	table.Run(delay - 10)
	assert.ErrorIs(t, player.Err, tandem.ErrEnded)
	assert.ErrorIs(t, late.Err, tandem.ErrDropped)
	assert.Len(t, late.Said, 1)
	require.NoError(t, early.Err)
	table.Run(second)
	assert.ErrorIs(t, table.Err, tandem.ErrEnded)
	assert.Equal(t, table.World.View(authority.Spectator, nil), early.Game.AppendState(nil))
	assert.Equal(t, 1, early.Count(tandem.Finished))
}

func TestAServerTakesNoSpectatorsUnlessAskedAndNoNewcomersOnceItDrains(t *testing.T) {
	table := newTable(t, 2, 0, nil)
	watcher := table.Join(1, watching)
	table.Join(2, withSecret)
	table.Run(second)
	assert.ErrorContains(t, watcher.Err, "takes no spectators")
	table.Drain()
	newcomer, owner := table.Join(3, nil), table.Join(4, withSecret)
	table.Run(second)
	assert.ErrorContains(t, newcomer.Err, "draining")
	assert.Equal(t, 1, owner.Count(tandem.Started))
}
