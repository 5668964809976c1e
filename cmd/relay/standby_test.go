//go:build unix

package main

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/natstest"
	"github.com/tandem/tandem/signal"
)

func (p *process) send(s syscall.Signal) { require.NoError(p.t, p.Process.Signal(s)) }

// pair starts a relay at the first server, and then a standby at the last.
func pair(t *testing.T, servers ...string) (first, second *process) {
	first = launch(t, servers[0], "a").await("0 players")
	return first, launch(t, servers[len(servers)-1], "a").await("standing by")
}

// outlive ends the relay in mid-match, and plays on through heir.
func (tb *table) outlive(relay *process, how syscall.Signal, heir *process) {
	tb.t.Helper()
	tb.play()
	relay.send(how)
	began := time.Now()
	tb.untilSaid(heir, "taking over")
	tb.play()
	tb.t.Logf("20 frames were confirmed %v after the relay was %v", time.Since(began), how)
}

func TestAMatchOutlivesAKilledRelayAcrossInstances(t *testing.T) {
	t.Parallel()
	shared := signal.Config{NATS: natstest.Start(t, 1).URL()}
	a, _ := serveRooms(t, shared)
	b, _ := serveRooms(t, shared)
	first, second := pair(t, a, b)
	table := sit(t, "a", a, b)
	table.outlive(first, syscall.SIGKILL, second)
	table.finish()
	table.leave()
	second.exitsWith(0)
}

func TestAMatchOutlivesARelayThatIsReplacedOnlyAfterItsDeath(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	first := launch(t, "--deadline", "50ms", server, "a")
	table := sit(t, "a", server)
	table.play()
	first.send(syscall.SIGKILL)
	died := time.Now()
	table.until("the gap", func() bool { return time.Since(died) > 1500*time.Millisecond })
	table.untilSaid(launch(t, "--deadline", "50ms", server, "a"), "taking over")
	table.play()
	t.Logf("20 frames were confirmed %v after the death", time.Since(died))
	table.finish()
}

func TestAFrozenRelayIsReplacedAndComesBackAsTheStandby(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	first, second := pair(t, server)
	table := sit(t, "a", server)
	table.outlive(first, syscall.SIGSTOP, second)
	first.send(syscall.SIGCONT)
	table.untilSaid(first, "standing by")

	table.outlive(second, syscall.SIGTERM, first)
	second.exitsWith(0)
	assert.Len(t, second.said("handing over"), 1)
	table.finish()
}

func TestAStandbyThatTakesOverBetweenMatchesServesTheNext(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	first, second := pair(t, server)
	third := launch(t, server, "a").await("standing by")
	table := sit(t, "a", server)
	table.play()
	table.finish()
	first.send(syscall.SIGTERM)
	second.await("relaying")
	table.rematch()
	table.play()
	table.finish()
	table.leave()
	for _, relay := range []*process{first, second, third} {
		relay.exitsWith(0)
	}
	assert.Empty(t, third.said("taking over"))
}

func TestALoneRelayCanBeRestarted(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	relay := launch(t, server, "a")
	table := sit(t, "a", server)
	table.play()
	relay.send(syscall.SIGTERM)
	table.untilSaid(relay, "handing over")
	relay.exitsWith(0)
	table.untilSaid(launch(t, "--deadline", "50ms", server, "a"), "keeping no time")
	table.play()
	table.finish()
}

func TestAMatchOutlivesARestartOfTheSignalServer(t *testing.T) {
	t.Parallel()
	door := serveByProxy(t)
	first, second := pair(t, door.URL)
	table := sit(t, "a", door.URL)
	table.play()

	door.restart(signal.Config{})
	table.until("the standby finding its room gone", func() bool { return closed(second.exited) })
	table.play()
	table.finish()
	first.exitsWith(0)
	second.exitsWith(0)
}
