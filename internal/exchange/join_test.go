package exchange_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rng"
)

// eachLayout runs a test in each mode, in a mesh and through a relay.
func eachLayout(t *testing.T, link netsim.Link, seats []tandem.PeerID, test func(*testing.T, *rig.Rig)) {
	t.Run("mesh", func(t *testing.T) { eachMode(t, link, seats, test) })
	t.Run("relay", func(t *testing.T) {
		eachMode(t, link, seats, func(t *testing.T, r *rig.Rig) {
			r.AddRelay()
			test(t, r)
		})
	})
}

func ownSecret(c *rig.Config) { rig.Secret(int(c.Transport.Local()))(c) }

var joining, watching = rig.As(tandem.Joining), rig.As(tandem.Watching)

func seated(p *rig.Peer) func() bool {
	return func() bool { return len(p.Saw(tandem.Joined)) > 0 && len(p.Players()) > 0 }
}

func TestARestartedPeerTakesItsSeatsBack(t *testing.T) {
	for name, c := range map[string]struct {
		down time.Duration
		id   tandem.PeerID
	}{"at once": {0, 0}, "after the timeout": {8 * time.Second, 0}, "from another machine": {time.Second, 9}} {
		t.Run(name, func(t *testing.T) {
			eachLayout(t, rig.Trip(80, 0.05), []tandem.PeerID{0, 1, 2, 0}, func(t *testing.T, r *rig.Rig) {
				peers := r.AddAll(ownSecret, rig.Adaptive)
				r.Reach(200, peers...)
				peers[0].Kill()
				r.Run(c.down)
				next := tandem.Frame(-1)
				back := r.Add(c.id, joining, rig.Secret(0), rig.Adaptive, func(c *rig.Config) {
					c.Input = func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
						if p == 0 {
							require.True(t, next < 0 || f == next)
							next = f + 1
						}
						return rig.Mash(p, f, dst)
					}
				})
				r.Until(4*time.Second, "rejoining", seated(back))
				assert.Equal(t, []tandem.Player{0, 3}, back.Players())
				heard := listen(peers[2], 3)
				require.NoError(t, back.Submit(3, order(1, 3000)))
				r.Run(3 * time.Second)
				assert.Equal(t, back.Saw(tandem.Joined), peers[1].Saw(tandem.Joined))
				assert.Equal(t, [][]byte{order(1, 3000)}, heard())
				r.Finish(back, peers[1], peers[2])
			})
		})
	}
}

func TestOnlyTheOwnerReclaimsASeat(t *testing.T) {
	eachLayout(t, rig.Trip(40, 0), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(ownSecret, rig.Delay(5))
		r.Reach(60, peers...)
		peers[0].Kill()
		for _, secret := range []func(*rig.Config){rig.Secret(7), func(*rig.Config) {}, rig.Secret(8)} {
			impostor := r.Add(0, joining, secret)
			r.Run(3 * time.Second)
			require.ErrorIs(t, impostor.Err, tandem.ErrRefused)
		}
		require.NoError(t, peers[1].Kick(2))
		r.Run(time.Second)
		kicked := r.Add(2, joining, ownSecret)
		r.Run(3 * time.Second)
		require.ErrorIs(t, kicked.Err, tandem.ErrRefused)

		newcomer := r.Add(5, joining, rig.Delay(5))
		r.Until(3*time.Second, "joining", seated(newcomer))
		assert.Equal(t, []tandem.Player{2}, newcomer.Players(), "the kicked player's seat, and not the one that is kept")
		r.Finish(peers[1], newcomer)
	})
}

func TestNewcomersRaceForTheLastSeat(t *testing.T) {
	eachLayout(t, rig.Trip(60, 0.05), []tandem.PeerID{0, tandem.NoPeer, 1}, func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Adaptive)
		r.Reach(60, peers...)
		hosts := func(host tandem.PeerID) func(*rig.Config) {
			return func(c *rig.Config) {
				if c.Relay == nil {
					c.Hosts = []tandem.PeerID{host}
				}
			}
		}
		winner, loser := r.Add(5, joining, hosts(0)), r.Add(6, joining, hosts(1))
		r.Run(8 * time.Second)
		if winner.Err != nil {
			winner, loser = loser, winner
		}
		assert.ErrorIs(t, loser.Err, tandem.ErrRefused)
		assert.Equal(t, winner.ID, only(t, peers[0], tandem.Joined).Peer)
		r.Finish(append(peers, winner)...)
	})
}

func TestTheGameDecidesWhoComesIn(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(40, 0), 0, tandem.NoPeer)
	host := r.Add(0, func(c *rig.Config) {
		c.MaxSpectators, c.Admit = 1, func(peer tandem.PeerID, role tandem.Role) bool { return role == tandem.Watching }
	})
	joiner, first := r.Add(5, joining), r.Add(6, watching)
	r.Run(time.Second)
	second, other := r.Add(7, watching), r.Add(8, watching, func(c *rig.Config) { c.Match.Version = "2" })
	r.Run(time.Second)
	assert.ErrorContains(t, joiner.Err, "does not admit")
	assert.ErrorContains(t, second.Err, "serves no more")
	assert.ErrorContains(t, other.Err, "version differs")
	r.Finish(host, first)
}

func TestJoiningWithALargeStateFreezesNobody(t *testing.T) {
	link := netsim.Link{Delay: 40 * ms, Jitter: 3 * ms, Bandwidth: 250_000}
	eachMode(t, link, []tandem.PeerID{0, 1, 2, tandem.NoPeer}, func(t *testing.T, r *rig.Rig) {
		noise, random := make([]byte, 1<<20), rng.New(1)
		for i := range noise {
			noise[i] = byte(random.Uint64())
		}
		r.NewGame = func() *rig.Game { return &rig.Game{Ballast: append([]byte{}, noise...)} }
		settings := func(c *rig.Config) { rig.Delay(5)(c); c.HashEvery = 10 }
		peers := r.AddAll(settings)
		r.Run(6 * time.Second)
		calls := []*rig.Calls{r.Tally(peers[0]), r.Tally(peers[1]), r.Tally(peers[2])}
		began, newcomer := r.Net.Now(), r.Add(3, joining, settings)
		r.Until(time.Minute, "joining", seated(newcomer))
		t.Logf("seated after %v", r.Net.Now().Sub(began))
		r.Run(2 * time.Second)
		assert.Zero(t, calls[0].Idle+calls[1].Idle+calls[2].Idle)
		r.Finish(append(peers, newcomer)...)
	})
}

func TestTheOddOneOutIsRepairedIfItAsks(t *testing.T) {
	eachLayout(t, rig.Trip(80, 0.05), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Adaptive, func(c *rig.Config) { c.Repair = true })
		peers[1].Corrupt(100)
		peers[0].Corrupt(900)
		r.Reach(1500, peers...)
		require.NoError(t, peers[0].Finish())
		r.End(peers...)
		for _, p := range peers {
			desyncs, repairs := p.Saw(tandem.Desync), p.Saw(tandem.Repaired)
			require.Equal(t, []int{2, 2, 2}, []int{len(desyncs), len(repairs), len(p.Saw(tandem.Evidence))}, "%v", p.Log)
			assert.Equal(t, []tandem.Frame{100, 900}, []tandem.Frame{desyncs[0].Frame, desyncs[1].Frame})
			assert.Equal(t, []tandem.PeerID{1, 0}, []tandem.PeerID{repairs[0].Peer, repairs[1].Peer})
			assert.Equal(t, peers[2].Hash(), p.Hash())
			assert.Empty(t, p.Saw(tandem.Left))
		}
		r.Verified(peers[2])
	})
}
