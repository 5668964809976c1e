//go:build !js

package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/testkit/natstest"
	"github.com/tandem/tandem/p2p"
)

var (
	soak        = flag.Duration("soak", 0, "run TestSoak for this long")
	soakClients = flag.Int("soak-clients", 500, "with so many clients")
)

const (
	asProxy      = "TANDEM_TEST_AS_PROXY"
	killInterval = 20 * time.Second
	downtime     = 3 * time.Second
	impatient    = "impatient"
)

// balance is a load balancer's process: it gives each connection to a random instance that answers.
func balance(address string, instances []string) {
	listener, err := net.Listen("tcp", address)
	for err == nil {
		var client net.Conn
		if client, err = listener.Accept(); err == nil {
			go forward(client, instances)
		}
	}
	log.Fatal(err)
}

func forward(client net.Conn, instances []string) {
	defer client.Close()
	for _, i := range rand.Perm(len(instances)) {
		if server, err := net.Dial("tcp", instances[i]); err == nil {
			go func() {
				defer server.Close()
				_, _ = io.Copy(server, client)
			}()
			_, _ = io.Copy(client, server)
			return
		}
	}
}

// service is two instances with TURN, behind a proxy, on three NATS nodes.
type service struct {
	t         *testing.T
	nats      *natstest.Cluster
	addresses [3]string // the proxy's, and the instances'
	instances [2]instance
	proxy     *exec.Cmd
}

func startService(t *testing.T) *service {
	s := &service{t: t, nats: natstest.Start(t, 3)}
	for i := range s.addresses {
		s.addresses[i] = fmt.Sprint("127.0.0.1:", natstest.FreePort(t))
	}
	for i := range s.instances {
		s.startInstance(i)
		s.instances[i].awaitReadiness(http.StatusOK)
	}
	s.startProxy()
	return s
}

func (s *service) startInstance(i int) {
	s.instances[i] = launch(s.t, "--listen", s.addresses[1+i], "--nats", s.nats.URL(),
		"--turn-listen", s.addresses[1+i], "--turn-allow", "127.0.0.1", "--turn-max-per-user", "4096")
}

func (s *service) startProxy() {
	proxy := exec.CommandContext(s.t.Context(), os.Args[0], s.addresses[:]...)
	proxy.Env, proxy.Stderr = append(os.Environ(), asProxy+"=1"), os.Stderr
	require.NoError(s.t, proxy.Start())
	s.t.Cleanup(func() { _ = proxy.Wait() })
	s.proxy = proxy
}

// kill takes the parts in turn, and starts each again after the downtime.
func (s *service) kill(turn int) {
	switch i := turn / 3; turn % 3 {
	case 0:
		require.NoError(s.t, s.instances[i%2].Process.Kill())
		time.Sleep(downtime)
		s.startInstance(i % 2)
	case 1:
		s.nats.Kill(i % 3)
		time.Sleep(downtime)
		s.nats.Restart(i % 3)
	case 2:
		require.NoError(s.t, s.proxy.Process.Kill())
		time.Sleep(downtime)
		s.startProxy()
	}
}

// occupiedRooms lists those in the bucket that have a member.
func occupiedRooms(t *testing.T, js jetstream.JetStream) (rooms []room.Room) {
	kv, err := js.KeyValue(t.Context(), "tandem-signal")
	require.NoError(t, err)
	values, err := kv.Watch(t.Context(), "room.*")
	require.NoError(t, err)
	defer func() { _ = values.Stop() }()
	for value := <-values.Updates(); value != nil; value = <-values.Updates() {
		var r room.Room
		require.NoError(t, json.Unmarshal(value.Value(), &r))
		if len(r.Members) > 0 {
			rooms = append(rooms, r)
		}
	}
	return rooms
}

// tally is what the clients have seen.
type tally struct {
	searching, matches, cancelled, rematches, lostRematches atomic.Int64
	mu                                                      sync.Mutex
	waits                                                   []time.Duration
}

// search queues once, and plays for a while. One search in ten is cancelled, and one in ten goes through TURN.
func (n *tally) search(ctx context.Context, t *testing.T, server string) {
	config := p2p.Config{Server: server, Quick: &p2p.Quick{}, Rate: 60, Players: 2, HideAddress: rand.N(10) == 0}
	if rand.N(10) == 0 {
		config.Name = impatient
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, rand.N(time.Second))
		defer cancel()
	}
	began := time.Now()
	n.searching.Add(1)
	conn, err := p2p.Join(ctx, config)
	n.searching.Add(-1)
	if err != nil {
		n.cancelled.Add(1)
		assert.Error(t, ctx.Err(), "a search ended by itself: %v", err)
		return
	}
	defer conn.Close()
	waited := time.Since(began)
	if !n.play(conn) {
		// Only one that was cancelled may have left just as the link opened.
		assert.Equal(t, impatient, conn.Profiles()[1-conn.Local()].Name, "nothing came from the partner in %s", conn.Room())
		return
	}
	n.mu.Lock()
	n.waits = append(n.waits, waited)
	n.mu.Unlock()
	n.matches.Add(1)
	if conn.Match().Seed%4 == 0 {
		again, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		n.rematches.Add(1)
		asked := time.Now()
		if err := conn.Rematch(again); err != nil || slices.Contains(conn.Match().Seats, tandem.NoPeer) {
			n.lostRematches.Add(1)
			t.Logf("a rematch in %s failed after %v, with seats %v: %v", conn.Room(), time.Since(asked), conn.Match().Seats, err)
		}
		time.Sleep(time.Second)
	}
}

// play exchanges packets for 5 to 15 s from the first that comes, and reports whether one did.
// A kill may break a link just as it opens, and then it must heal.
func (*tally) play(conn *p2p.Conn) (heard bool) {
	const interval = 500 * time.Millisecond
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); {
		_ = conn.Send(1-conn.Local(), []byte("input"))
		time.Sleep(interval)
		for _, ok := conn.Recv(); ok; _, ok = conn.Recv() {
			if !heard {
				heard, end = true, time.Now().Add(time.Duration(9+conn.Match().Seed/4%20)*interval)
			}
		}
	}
	return heard
}

func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("takes minutes; set -soak")
	}
	s := startService(t)
	js := s.nats.JetStream()
	idle := s.instances[0].metric("go_goroutines")
	before := goleak.IgnoreCurrent()

	var n tally
	var clients sync.WaitGroup
	var playing atomic.Int64
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	end := time.Now().Add(*soak)
	for range *soakClients {
		playing.Add(1)
		clients.Go(func() {
			defer playing.Add(-1)
			for time.Sleep(rand.N(10 * time.Second)); time.Now().Before(end); {
				n.search(ctx, t, s.addresses[0])
			}
		})
	}
	for turn := 0; time.Until(end) > killInterval-downtime; turn++ {
		time.Sleep(killInterval - downtime)
		s.kill(turn)
	}
	// The last of an odd number has nobody left to meet.
	assert.Eventually(t, func() bool { return playing.Load() <= 1 && playing.Load() == n.searching.Load() }, patience, 100*time.Millisecond)
	cancel()
	clients.Wait()
	slices.Sort(n.waits)
	require.NotEmpty(t, n.waits)
	t.Logf("%d searches connected, in a median of %v and at most %v; %d were cancelled; %d of %d rematches failed",
		n.matches.Load(), n.waits[len(n.waits)/2], n.waits[len(n.waits)-1], n.cancelled.Load(), n.lostRematches.Load(), n.rematches.Load())

	for _, i := range s.instances {
		for _, gauge := range []string{"clients", "members", "queued", "turn_allocations"} {
			i.awaitMetric(gauge, 0)
		}
		assert.Eventually(t, func() bool { return i.metric("go_goroutines") <= idle+2 }, patience, time.Second, "goroutines")
	}
	for deadline := time.Now().Add(time.Minute); len(occupiedRooms(t, js)) > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Second)
	}
	assert.Empty(t, occupiedRooms(t, js), "ghosts")
	http.DefaultClient.CloseIdleConnections()
	js.Conn().Close()
	goleak.VerifyNone(t, before, goleak.IgnoreAnyFunction("os/exec.(*Cmd).watchCtx"))
}
