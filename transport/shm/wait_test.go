//go:build linux

package shm

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
)

// watchSleeps counts c's sleeps from now on. Before the first it calls act, which so comes
// at the worst moment: after Wait's last look. A sleep that nothing ends fails the test.
func watchSleeps(t *testing.T, c *conn, act func()) (count *int) {
	_, _ = unix.EpollWait(c.sleeper.epoll, c.sleeper.events[:], 0) // past the interruptions of links that have come
	count = new(int)
	c.sleep = func(timeout time.Duration) []tandem.PeerID {
		if *count++; *count == 1 {
			act()
		}
		start := time.Now()
		defer func() { assert.Less(t, time.Since(start), patience/2, "a wake-up was lost") }()
		return c.sleeper.sleep(timeout)
	}
	return count
}

// signals allows for the runtime's, each of which ends a sleep early.
const signals = 2

func TestAnIdleWaitSleepsOnce(t *testing.T) {
	server, client := pair(t)
	// A bell whose other end has shut stays readable for ever.
	require.NoError(t, unix.Shutdown(int(laneOf(client, transport.Server).bell), unix.SHUT_RDWR))
	sleeps := watchSleeps(t, server, func() {})
	assert.False(t, server.Wait(50*time.Millisecond))
	assert.LessOrEqual(t, *sleeps, 1+signals)
}

func TestAnyOfManyClientsWakesTheServer(t *testing.T) {
	name := freeName()
	server := listen(t, name)
	var clients []*conn
	for range 40 {
		clients = append(clients, dial(t, name))
	}
	for _, client := range clients {
		sleeps := watchSleeps(t, server, func() { require.NoError(t, client.Send(transport.Server, nil)) })
		require.Equal(t, client.Local(), receive(t, server).From)
		require.LessOrEqual(t, *sleeps, 1+signals)
	}
}

func TestABellNeverFillsUp(t *testing.T) {
	server, client := pair(t)
	for range 2000 {
		watchSleeps(t, server, func() { require.NoError(t, client.Send(transport.Server, nil)) })
		receive(t, server)
	}
}

func TestAClientThatComesDuringAWaitEndsIt(t *testing.T) {
	name := freeName()
	server := listen(t, name)
	watchSleeps(t, server, func() { require.NoError(t, dial(t, name).Send(transport.Server, nil)) })
	receive(t, server)
}

func TestAPeerThatDiesBeforeItRingsEndsAWait(t *testing.T) {
	server, client := pair(t)
	watchSleeps(t, server, func() {
		laneOf(client, transport.Server).out.put([]byte("last"), time.Now().UnixNano())
		client.Close()
		awaitLink(t, server, 1, false)
	})
	assert.Equal(t, "last", string(receive(t, server).Data))
}

func TestOnlyASleeperIsRungAndOnlyOnce(t *testing.T) {
	server, client := pair(t)
	rungByBurst := func() int {
		for range 10 {
			require.NoError(t, client.Send(transport.Server, nil))
		}
		bytes, err := unix.IoctlGetInt(int(laneOf(server, 1).bell), unix.SIOCINQ)
		require.NoError(t, err)
		return bytes
	}
	require.False(t, server.Wait(time.Millisecond))
	assert.Zero(t, rungByBurst())
	server.askToBeWoken()
	assert.Equal(t, 1, rungByBurst())
}

func TestWaitLeavesTheLastPacketsDataAlone(t *testing.T) {
	server, client := pair(t)
	require.NoError(t, client.Send(transport.Server, []byte("first")))
	require.NoError(t, client.Send(transport.Server, []byte("other")))
	held := receive(t, server)
	require.True(t, server.Wait(0))
	assert.Equal(t, "first", string(held.Data))
}

func TestNoWakeUpIsLostBetweenProcesses(t *testing.T) {
	name := freeName()
	server := listen(t, name)
	startChild(t, "client", name)
	watchSleeps(t, server, func() {})
	for range 3000 {
		require.NoError(t, server.Send(receive(t, server).From, nil))
	}
}

func TestCloseMayRaceWithEverything(t *testing.T) {
	for range 10 {
		server, client := pair(t)
		var started, running sync.WaitGroup
		for _, ends := range [][2]*conn{{server, client}, {client, server}, {server, client}, {client, server}} {
			c, to := ends[0], ends[1].Local()
			started.Add(1)
			running.Go(func() {
				started.Done()
				for c.Send(to, []byte("racing")) == nil && c.Wait(patience) {
					c.Recv()
				}
			})
		}
		started.Wait()
		running.Go(func() { server.Close() })
		running.Go(func() { client.Close() })
		running.Wait()
	}
}
