//go:build !js

package p2p

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// relayedRoom is two players and a spectator behind NATs, and their relay.
type relayedRoom struct {
	*internet
	players      []*host
	guests       []*Conn // the players', then the spectator's
	relayMachine *host
	relay        *Conn
}

func (n *internet) relayedRoom() *relayedRoom {
	n.config.Relayed = true
	r := &relayedRoom{internet: n, players: []*host{n.host(cone), n.host(cone)}, relayMachine: n.host(nil)}
	watcher := n.host(cone)
	r.relayMachine.config.Role, watcher.config.Role = Relaying, Watching
	conns := joinAll(n.T, r.relayMachine.config, watcher.config, r.players[0].config, r.players[1].config)
	r.relay, r.guests = conns[0], []*Conn{conns[2], conns[3], conns[1]}
	r.talk(r.relay, "first")
	return r
}

func (r *relayedRoom) standby() *attempt {
	config := r.host(nil).config
	config.Role = Relaying
	return begin(r.T, config).reach(StageWait)
}

// send has each guest send the relay a packet a frame, as a session does, until done.
func (r *relayedRoom) send(done func() bool) {
	r.Helper()
	for began := time.Now(); !done(); time.Sleep(time.Second / 60) {
		require.Less(r, time.Since(began), patience)
		for _, guest := range r.guests {
			_ = guest.Send(r.relay.Local(), []byte("input"))
		}
	}
}

func (r *relayedRoom) sendFor(d time.Duration) {
	end := time.Now().Add(d)
	r.send(func() bool { return time.Now().After(end) })
}

// talk returns once relay has answered every guest with word, under the first relay's id.
func (r *relayedRoom) talk(relay *Conn, word string) {
	r.Helper()
	answered := map[*Conn]bool{}
	r.send(func() bool {
		for packet, ok := relay.Recv(); ok; packet, ok = relay.Recv() {
			_ = relay.Send(packet.From, []byte(word))
		}
		for _, guest := range r.guests {
			for packet, ok := guest.Recv(); ok; packet, ok = guest.Recv() {
				if packet.From == r.relay.Local() && string(packet.Data) == word {
					answered[guest] = true
				}
			}
		}
		return len(answered) == len(r.guests)
	})
}

func (r *relayedRoom) awaitTakeover(standby *attempt) *Conn {
	r.Helper()
	r.send(standby.ended)
	heir := standby.succeeds()
	r.talk(heir, "second")
	return heir
}

func (a *attempt) ended() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// Of the players' 5 s, this leaves the sessions at least 2 s on a round trip of 100 ms.
func TestAStandbyTakesOverInTime(t *testing.T) {
	vanish := func(r *relayedRoom) { r.relayMachine.die() }
	crash := func(r *relayedRoom) {
		r.relayMachine.cut(time.Hour)
		r.relayMachine.die()
	}
	for name, c := range map[string]struct {
		end           func(*relayedRoom)
		comesAt, done time.Duration
	}{
		"from one that leaves":           {end: func(r *relayedRoom) { go r.relay.Close() }, done: time.Second},
		"from one that crashes":          {end: crash, done: 2 * time.Second},
		"from one that vanishes":         {end: vanish, done: 3 * time.Second},
		"started after a crash":          {end: crash, comesAt: 1500 * time.Millisecond, done: 2500 * time.Millisecond},
		"started after one has vanished": {end: vanish, comesAt: 1500 * time.Millisecond, done: 3 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 1, func(n *internet) {
				r := n.relayedRoom()
				var standby *attempt
				if c.comesAt == 0 {
					standby = r.standby()
				}
				ended := time.Now()
				c.end(r)
				if r.sendFor(c.comesAt); standby == nil {
					standby = r.standby()
				}
				heir := r.awaitTakeover(standby)
				n.Log(time.Since(ended))
				assert.Less(n, time.Since(ended), c.done)

				options, want := heir.Options(), r.relay.Options()
				options.Nonce, options.Venue = want.Nonce, want.Venue
				assert.Equal(n, want, options)
				assert.Equal(n, r.relay.Match(), heir.Match())
			})
		})
	}
}

func TestAHealthyRelayKeepsItsPlace(t *testing.T) {
	for name, trouble := range map[string]func(*relayedRoom){
		"beside a standby":               func(*relayedRoom) {},
		"without the server":             func(r *relayedRoom) { r.relayMachine.cut(time.Hour) },
		"with one of two players gone":   func(r *relayedRoom) { r.players[0].die(); r.guests = r.guests[1:] },
		"through a hiccup of 700 ms":     func(r *relayedRoom) { r.block(everything); r.sendFor(700 * time.Millisecond); r.block(nil) },
		"through a restart of its proxy": func(r *relayedRoom) { r.relayMachine.cut(time.Second); r.players[0].cut(time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 1, func(n *internet) {
				r := n.relayedRoom()
				standby := r.standby()
				trouble(r)
				r.sendFor(3 * time.Second)
				if !testing.Short() {
					r.sendFor(14 * time.Second) // past the server's grace
				}
				r.talk(r.relay, "still the first")
				assert.False(n, standby.ended())
			})
		})
	}
}

func TestADeposedRelayThatComesBackReachesNobody(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		r := n.relayedRoom()
		standby := r.standby()
		r.relayMachine.cut(4 * time.Second)
		n.block(func(from *host, _ string) bool { return from == r.relayMachine })
		heir := r.awaitTakeover(standby)
		n.block(nil)
		assert.ErrorIs(n, r.relay.Rematch(n.Context()), ErrReplaced)
		assert.Empty(n, linked(r.relay))
		r.talk(heir, "still the second")
	})
}

func TestAStandbyFollowsRematchesAndEndsWithTheRoom(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		r := n.relayedRoom()
		next, last := r.standby(), r.standby()
		first := r.relay.Match()
		var players sync.WaitGroup
		for _, player := range r.guests[:2] {
			players.Go(func() { assert.NoError(n, player.Rematch(n.Context())) })
		}
		players.Wait()
		require.NoError(n, r.relay.Close())
		heir := r.awaitTakeover(next)
		assert.Equal(n, r.guests[0].Match(), heir.Match())
		assert.NotEqual(n, first.Seed, heir.Match().Seed)

		for _, guest := range r.guests {
			require.NoError(n, guest.Close())
		}
		_ = last.fails(StageWait, ErrRoomClosed)
	})
}

func TestAStandbyOutlastsALongLossOfTheServer(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		r := n.relayedRoom()
		machine := n.host(nil)
		machine.config.Role = Relaying
		standby := begin(n.T, machine.config).reach(StageWait)
		machine.cut(20 * time.Second)
		time.Sleep(25 * time.Second)
		require.NoError(n, r.relay.Close())
		r.awaitTakeover(standby)
	})
}

func TestAMatchStartsOnAStandbyIfItsRelayFrozeWhileWaiting(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		n.config.Relayed = true
		frozen, spare := n.host(nil), n.host(nil)
		frozen.config.Role, spare.config.Role = Relaying, Relaying
		begin(n.T, frozen.config).reach(StageWait)
		standby := begin(n.T, spare.config).reach(StageWait)
		frozen.die()
		a, _ := n.join(n.host(cone), n.host(cone))
		assert.Equal(n, a.Match(), standby.succeeds().Match())
	})
}

func TestARoomThatClosesDuringATakeoverSaysSo(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		r := n.relayedRoom()
		standby := r.standby()
		n.block(everything)
		require.NoError(n, r.relay.Close())
		standby.reach(StageConnect)
		for _, guest := range slices.Backward(r.guests) {
			require.NoError(n, guest.Close())
		}
		_ = standby.fails(StageConnect, ErrRoomClosed)
	})
}
