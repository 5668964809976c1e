//go:build !js

package p2p

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/signal"
)

func rematchAll(t *testing.T, conns ...*Conn) {
	var all sync.WaitGroup
	for _, conn := range conns {
		all.Go(func() {
			assert.NoError(t, conn.Rematch(t.Context()))
			assert.Equal(t, []tandem.PeerID{0, 1}, conn.Match().Seats)
		})
	}
	all.Wait()
}

func TestARoomOutlivesARestartOfItsProxy(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		first, second := n.host(cone), n.host(cone)
		a, b := n.join(first, second)
		first.cut(5 * time.Second)
		second.cut(5 * time.Second)
		time.Sleep(100 * time.Millisecond)
		watcher := n.host(nil).config // which comes long before the players are back
		watcher.Role = Watching
		assert.Equal(n, a.Match(), begin(n.T, watcher).succeeds().Match())
		rematchAll(n.T, a, b)
	})
}

func TestARematchWaitsForALostSocket(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		first, second := n.host(cone), n.host(cone)
		a, b := n.join(first, second)
		second.cut(5 * time.Second)
		rematchAll(n.T, a, b)
	})
}

func TestAStageThatSucceedsAsItsTimeEndsKeepsTheServerOrFails(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		a, b := n.join(n.host(cone), n.host(cone))
		succeedLate := func(by time.Duration) error {
			return (&joiner{conn: a}).bounded(n.Context(), func(ctx context.Context) error {
				<-ctx.Done()
				time.Sleep(by)
				return nil
			})
		}
		require.NoError(n, succeedLate(leaveTimeout/2))
		time.Sleep(time.Second)
		rematchAll(n.T, a, b)
		assert.ErrorIs(n, succeedLate(2*leaveTimeout), tandem.ErrTimeout)
	})
}

func TestALostSocketWhileConnectingIsNoDeparture(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		first, second := n.host(cone), n.host(cone)
		a := begin(n.T, first.config).reach(StageWait)
		n.block(everything)
		b := begin(n.T, second.config).reach(StageConnect)
		second.cut(5 * time.Second)
		time.Sleep(6 * time.Second)
		n.block(nil)
		requireMesh(n.T, []*Conn{a.succeeds(), b.succeeds()})
	})
}

func TestTheCodeOfAMatchWhosePlayersCrashedIsSoonFree(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		first, second := n.host(nil), n.host(nil)
		a, _ := n.join(first, second)
		first.cut(time.Minute)
		second.cut(time.Minute)
		crashed := time.Now()
		again, _ := n.join(n.host(nil), n.host(nil))
		assert.NotEqual(n, a.Match().Seed, again.Match().Seed)
		assert.Less(n, time.Since(crashed), 4*time.Second)
	})
}

func TestAMatchComesBackToTheServerByItself(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		first, second := n.host(cone), n.host(cone)
		a, b := n.join(first, second)
		first.cut(11 * time.Second)
		second.cut(11 * time.Second)
		time.Sleep(5 * time.Minute)
		rematchAll(n.T, a, b)
	})
}

func TestAPeerCannotDrawSoManySignalsThatTheServerCutsThisOneOff(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		callee, caller := n.join(n.host(cone), n.host(cone))
		offer := inUse(caller.link(0)).pc.LocalDescription().SDP
		for number := 1; number < 500; number++ {
			signal := rendezvous.Signal{Peer: 0, Offer: fmt.Sprintf("%sa=tandem-path:%d\r\n", offer, number)}
			require.NoError(n, caller.server.socket.Write(n.Context(), rendezvous.Message{Signal: &signal}))
			time.Sleep(60 * time.Millisecond)
		}
		assert.Len(n, caller.Members(), 2)
		assert.True(n, callee.server.hasRoom(), "its other links can still heal")
	})
}

func TestABrowsersEmptyQueueIsNoSignOfItsPeer(t *testing.T) {
	began := time.Now()
	for queueOnly, want := range map[bool]time.Duration{false: 0, true: time.Second} {
		f := flow{queueOnly: queueOnly, alive: began}
		f.admit(began.Add(time.Second), 0, 100)
		assert.Equal(t, want, f.silence(began.Add(time.Second)))
	}
}

func TestALinkHealsAfterTheServerHasBeenGivenUp(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		mover := n.host(cone)
		a, b := n.join(mover, n.host(cone))
		s := newStream(a, b, 16)
		mover.cut(30 * time.Second)
		assert.ErrorIs(n, a.Rematch(n.Context()), ErrServerLost)
		time.Sleep(time.Minute)
		mover.moved.Store(1)
		assert.Less(n, s.freshAfter(4*time.Second), 4*time.Second)

		ctx, cancel := context.WithTimeout(n.Context(), 5*time.Second)
		defer cancel()
		assert.ErrorIs(n, b.Rematch(ctx), context.DeadlineExceeded, "a Rematch that has failed does not count")
	})
}

func TestALinkHealsAfterICEHasGivenUp(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		a, b := n.join(n.host(cone), n.host(symmetric))
		n.block(everything)
		time.Sleep(2 * time.Minute)
		n.block(nil)
		assert.Less(n, newStream(a, b, 16).freshAfter(7*time.Second), 7*time.Second)
	})
}

func TestSignalsStayWithinTheServersLimit(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		a, b := n.join(n.host(cone), n.host(cone))
		for range 2000 { // as many links that heal together would send
			inUse(a.link(1)).signal(rendezvous.Signal{Candidate: "candidate:none"})
			time.Sleep(10 * time.Millisecond)
		}
		rematchAll(n.T, a, b)
	})
}

func TestAFrozenMachineSoonLeavesItsLobby(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		frozen := n.host(nil)
		begin(n.T, frozen.config).reach(StageWait)
		frozen.die()
		time.Sleep(9 * time.Second)
		a, b := n.join(n.host(nil), n.host(nil))
		requireMesh(n.T, []*Conn{a, b})
	})
}

func TestARematchGetsItsOwnWaitForTheServer(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		first, second := n.host(cone), n.host(cone)
		a, b := n.join(first, second)
		first.cut(12 * time.Second)
		time.Sleep(11 * time.Second)
		rematchAll(n.T, a, b)
	})
}

func TestTheFirstDialIsTriedAgain(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		late, wrong := n.host(nil), n.host(nil)
		late.cut(2 * time.Second)
		begin(n.T, late.config).reach(StageWait)

		wrong.cut(time.Minute)
		began := time.Now()
		_ = begin(n.T, wrong.config).fails(StageDial, syscall.ECONNREFUSED)
		assert.Less(n, time.Since(began), 5*time.Second)
	})

	config, rooms := serve(t, signal.Config{})
	var dials atomic.Int32
	config.Server = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if dials.Add(1) <= 3 {
			http.Error(w, "draining", http.StatusServiceUnavailable)
		} else {
			rooms.ServeHTTP(w, r)
		}
	}))
	begin(t, config).reach(StageWait)
}

func TestOnlyLinksThroughTURNKeepAnAllocation(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		n.config.Players = 4
		conns := joinAll(n.T, n.host(cone).config, n.host(cone).config, n.host(cone).config, n.host(nil).config)
		assert.Len(n, n.turn.Ports(), 12)
		time.Sleep(2 * time.Second)
		assert.Empty(n, n.turn.Ports())
		requireMesh(n.T, conns)

		n.config.Players, n.config.Room = 2, "relayed"
		a, b := n.join(n.host(symmetric), n.host(symmetric))
		time.Sleep(2 * time.Minute)
		assert.NotEmpty(n, n.turn.Ports())
		assert.Zero(n, inUse(a.link(1)).number, "an idle link keeps its path")
		requireMesh(n.T, []*Conn{a, b})
		require.NoError(n, errors.Join(a.Close(), b.Close()))
		time.Sleep(time.Second)
		assert.Empty(n, n.turn.Ports())
	})
}

func TestJoinsThatAreCancelledHalfWayLeaveNoLink(t *testing.T) {
	simulate(t, 1, func(n *internet) {
		n.config.Players, n.config.StartWith = 3, 1
		host := begin(n.T, n.host(nil).config).succeeds()
		watcher := n.host(nil).config
		watcher.Role = Watching
		for after := time.Duration(0); after < 600*time.Millisecond; after += 25 * time.Millisecond {
			attempt := begin(n.T, watcher)
			time.Sleep(after)
			attempt.cancel()
			if <-attempt.done; attempt.conn != nil {
				_ = attempt.conn.Close()
			}
		}
		time.Sleep(2 * departureGrace)
		for _, l := range host.allLinks() {
			assert.True(n, l.opened(), "one that has opened may not have heard the goodbye")
		}
		time.Sleep(30 * time.Second)
		assert.Empty(n, host.allLinks())
	})
}
