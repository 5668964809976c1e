//go:build !js

package p2p

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pion/transport/v5/vnet"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/signal"
)

var nats = map[string]*vnet.NATType{"open": nil, "cone": cone, "symmetric": symmetric}

func throughTURN(t require.TestingT, c *Conn) bool {
	path, err := inUse(c.allLinks()[0]).pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair()
	require.NoError(t, err)
	return path.Local.Address == turnIP || path.Remote.Address == turnIP
}

func direct(_ *host, to string) bool { return !strings.HasPrefix(to, turnIP+":") }

func TestEveryPairOfNATsFinishesAMatch(t *testing.T) {
	for first, natA := range nats {
		for second, natB := range nats {
			t.Run(first+" "+second, func(t *testing.T) {
				simulate(t, 1, func(n *internet) {
					began := time.Now()
					a, b := n.join(n.host(natA), n.host(natB))
					n.Log("connected in", time.Since(began))
					must := natA != nil && natB != nil && (natA == symmetric || natB == symmetric)
					assert.Equal(n, must, throughTURN(n, a))
					table := sit(n.T, a, b)
					table.play(180)
					table.finish()
				})
			})
		}
	}
}

func TestASilentSTUNServerHoldsUpNeitherJoinNorClose(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		n.block(func(from *host, to string) bool { return !direct(from, to) })
		began := time.Now()
		a, b := n.join(n.host(nil), n.host(nil))
		assert.Less(n, time.Since(began), 2*time.Second)
		requireMesh(n.T, []*Conn{a, b})
		requirePromptClose(n.T, a)
	})
}

func TestWithNoDirectPathTURNIsUsed(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		n.block(direct)
		a, b := n.join(n.host(cone), n.host(cone))
		assert.True(n, throughTURN(n, a))
		requireMesh(n.T, []*Conn{a, b})
	})
}

func TestWithNoUsableCandidateJoinNamesTheStage(t *testing.T) {
	for name, spoil := range map[string]func(*internet, *Config){
		"nothing passes": func(n *internet, _ *Config) { n.block(everything) },
		"no interface": func(n *internet, c *Config) {
			tune := c.tune
			c.tune = func(s *settings) {
				tune(s)
				s.SetInterfaceFilter(func(string) bool { return false })
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, 1, func(n *internet) {
				n.serveSignal(nil)
				n.config.Timeout = 5 * time.Second
				a, b := n.host(nil).config, n.host(nil).config
				spoil(n, &a)
				spoil(n, &b)
				began := time.Now()
				for _, attempt := range []*attempt{begin(n.T, a), begin(n.T, b)} {
					assert.ErrorContains(n, attempt.fails(StageConnect, tandem.ErrTimeout), "ICE found no path")
				}
				assert.Less(n, time.Since(began), 6*time.Second)
			})
		})
	}
}

func TestAHiddenPeerShowsOnlyTheTURNServer(t *testing.T) {
	for name, nat := range nats {
		t.Run(name, func(t *testing.T) {
			simulate(t, 1, func(n *internet) {
				hidden := n.host(nat)
				hidden.config.HideAddress = true
				n.block(func(from *host, to string) bool {
					assert.False(n, from == hidden && direct(from, to), "it sent to %s", to)
					return false
				})
				a, b := n.join(hidden, n.host(symmetric))
				requireMesh(n.T, []*Conn{a, b})
				told := inUse(b.link(0)).pc.RemoteDescription().SDP
				for _, stats := range inUse(b.link(0)).pc.GetStats() {
					if c, ok := stats.(webrtc.ICECandidateStats); ok && c.Type == webrtc.StatsTypeRemoteCandidate {
						told += " " + c.IP
					}
				}
				assert.Contains(n, told, turnIP)
				assert.NotRegexp(n, `1\.0\.1\.1|192\.168\.1\.2`, told)
			})
		})
	}
	assert.Equal(t, "1.0.0.1 9 typ relay raddr 0.0.0.0 rport 0", hideRelatedAddress("1.0.0.1 9 typ relay raddr 2600::1 rport 5000"))
}

func TestHidingNeedsATURNServer(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		n.serveSignal([]signal.ICEServer{{URLs: []string{"stun:" + turnIP}}})
		n.config.HideAddress = true
		for _, attempt := range []*attempt{begin(n.T, n.host(nil).config), begin(n.T, n.host(nil).config)} {
			<-attempt.done
			assert.ErrorContains(n, attempt.err, "needs a TURN server")
		}
	})
}

func TestAChangedAddressHeals(t *testing.T) {
	const limit = 4 * time.Second // a session drops a peer after 5 s
	for name, nat := range nats {
		for mover := range 2 {
			for _, hide := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s peer %d hidden %v", name, mover, hide), func(t *testing.T) {
					simulate(t, 1, func(n *internet) {
						hosts := []*host{n.host(nat), n.host(nat)}
						hosts[mover].config.HideAddress = hide
						a, b := n.join(hosts[0], hosts[1])
						s := newStream(a, b, 16)
						hosts[mover].moved.Store(1)
						wait := s.freshAfter(limit)
						n.Log("healed in", wait)
						assert.Greater(n, wait, time.Second, "the old path must be dead")
						assert.Less(n, wait, limit)
					})
				})
			}
		}
	}
}

func TestALongOutageHealsWithOrWithoutTheServer(t *testing.T) {
	const limit = 200 * time.Millisecond
	for _, server := range []bool{false, true} {
		t.Run(fmt.Sprint("server ", server), func(t *testing.T) {
			simulate(t, 1, func(n *internet) {
				a, b := n.join(n.host(cone), n.host(cone))
				s := newStream(a, b, 16)
				if !server {
					require.NoError(n, n.rooms.Close())
				}
				n.block(everything)
				s.run(15 * time.Second)
				n.block(nil)
				wait := s.freshAfter(limit)
				n.Log("healed in", wait)
				assert.Less(n, wait, limit)
			})
		})
	}
}

func requirePromptClose(t *testing.T, c *Conn) {
	began := time.Now()
	require.NoError(t, c.Close())
	require.NoError(t, c.Close())
	require.Less(t, time.Since(began), time.Second)
}

// The steps fall in gathering, ICE's checks, the DTLS handshake and the open link.
func TestGivingUpAtAnyMomentOfJoinIsPromptAndLeaksNothing(t *testing.T) {
	for after := time.Duration(0); after < 1500*time.Millisecond; after += 70 * time.Millisecond {
		simulate(t, 1, func(n *internet) {
			other, quitter := begin(n.T, n.host(symmetric).config).reach(StageWait), begin(n.T, n.host(cone).config)
			time.Sleep(after)
			began := time.Now()
			quitter.cancel()
			if <-quitter.done; quitter.err == nil {
				requirePromptClose(n.T, quitter.conn)
			} else {
				assert.ErrorIs(n, quitter.err, context.Canceled)
			}
			assert.Less(n, time.Since(began), time.Second, "after %v", after)
			time.Sleep(time.Second)
			other.cancel()
		})
	}
}

func TestCloseWhileALinkHealsIsPromptAndLeaksNothing(t *testing.T) {
	for after := time.Second; after < 3*time.Second; after += 300 * time.Millisecond {
		simulate(t, 1, func(n *internet) {
			mover := n.host(cone)
			a, _ := n.join(mover, n.host(cone))
			mover.moved.Store(1)
			time.Sleep(after)
			requirePromptClose(n.T, a)
		})
	}
}
