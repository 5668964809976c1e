//go:build !js

package p2p

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/testkit/pace"
	"github.com/tandem/tandem/signal"
)

// patience bounds waits that end at once unless something is broken.
const patience = time.Minute

func TestMain(m *testing.M) {
	signalTransport.RegisterProtocol("http", &virtualServers)
	pace.Overlap(8)
	pace.CollectRarely()
	goleak.VerifyTestMain(m)
}

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// serve starts a signal server and returns the Config of a two-player room on it.
func serve(t *testing.T, config signal.Config) (Config, *signal.Server) {
	rooms, err := signal.New(config)
	require.NoError(t, err)
	address := listen(t, rooms)
	t.Cleanup(func() { _ = rooms.Close() })
	return Config{Server: address, Room: "abc", Game: "duel", Version: "1", Rate: 60, Players: 2, Timeout: patience}, rooms
}

// attempt is a Join under way.
type attempt struct {
	t      *testing.T
	cancel context.CancelFunc
	stages chan Stage
	done   chan struct{}
	conn   *Conn
	err    error
}

func begin(t *testing.T, config Config) *attempt {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	a := &attempt{t: t, cancel: cancel, stages: make(chan Stage, 100), done: make(chan struct{})}
	config.OnProgress = func(p Progress) { a.stages <- p.Stage }
	go func() {
		defer close(a.done)
		defer close(a.stages)
		a.conn, a.err = Join(ctx, config)
	}()
	t.Cleanup(func() {
		cancel()
		if <-a.done; a.conn != nil {
			_ = a.conn.Close()
		}
	})
	return a
}

func (a *attempt) reach(want Stage) *attempt {
	a.t.Helper()
	for stage := range a.stages {
		if stage == want {
			return a
		}
	}
	require.FailNow(a.t, "Join ended early", "before %v: %v", want, a.err)
	return nil
}

func (a *attempt) succeeds() *Conn {
	a.t.Helper()
	<-a.done
	require.NoError(a.t, a.err)
	return a.conn
}

func (a *attempt) fails(stage Stage, cause error) *JoinError {
	a.t.Helper()
	<-a.done
	var failure *JoinError
	require.ErrorAs(a.t, a.err, &failure)
	require.Equal(a.t, stage, failure.Stage, failure)
	require.ErrorContains(a.t, failure, stage.String())
	if cause != nil {
		require.ErrorIs(a.t, failure, cause)
	}
	return failure
}

// joinAll joins in the order given, so conns[i] is peer i.
func joinAll(t *testing.T, configs ...Config) (conns []*Conn) {
	var attempts []*attempt
	for _, config := range configs {
		attempts = append(attempts, begin(t, config).reach(StageWait))
	}
	for _, a := range attempts {
		conns = append(conns, a.succeeds())
	}
	t.Cleanup(func() { // at once, so that their waits overlap
		var closing sync.WaitGroup
		for _, conn := range conns {
			closing.Go(func() { _ = conn.Close() })
		}
		closing.Wait()
	})
	return conns
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, patience, 2*time.Millisecond)
}

// requireMesh checks that every peer hears every other, under the right name.
func requireMesh(t *testing.T, conns []*Conn) {
	t.Helper()
	heard := map[[2]tandem.PeerID]bool{}
	for deadline := time.Now().Add(patience); len(heard) < len(conns)*(len(conns)-1); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "heard only %v", heard)
		for _, c := range conns {
			for packet, ok := c.Recv(); ok; packet, ok = c.Recv() {
				require.Equal(t, []byte{byte(packet.From), byte(c.Local())}, packet.Data)
				heard[[2]tandem.PeerID{packet.From, c.Local()}] = true
			}
			for _, to := range conns {
				if to != c && !heard[[2]tandem.PeerID{c.Local(), to.Local()}] {
					require.NoError(t, c.Send(to.Local(), []byte{byte(c.Local()), byte(to.Local())}))
				}
			}
		}
	}
}

// meddle puts a proxy before the server, which replaces each signal to the client with edit's result.
func meddle(t *testing.T, config Config, edit func(rendezvous.Signal) []rendezvous.Signal) Config {
	return rewrite(t, config, func(m rendezvous.Message) (edited []rendezvous.Message) {
		if m.Signal == nil {
			return []rendezvous.Message{m}
		}
		for _, s := range edit(*m.Signal) {
			edited = append(edited, rendezvous.Message{Signal: &s})
		}
		return edited
	})
}

// rewrite is the same for every message.
func rewrite(t *testing.T, config Config, edit func(rendezvous.Message) []rendezvous.Message) Config {
	upstream := "ws://" + config.Server
	pump := func(ctx context.Context, from, to rendezvous.Socket, meddling bool) {
		defer to.Close()
		for m, err := from.Read(ctx); err == nil; m, err = from.Read(ctx) {
			if !meddling {
				_ = to.Write(ctx, m)
				continue
			}
			for _, edited := range edit(m) {
				_ = to.Write(ctx, edited)
			}
		}
	}
	config.Server = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer rendezvous.NewSocket(client).Close()
		server, _, err := websocket.Dial(r.Context(), upstream, nil)
		if err != nil {
			return
		}
		go pump(r.Context(), rendezvous.NewSocket(client), rendezvous.NewSocket(server), false)
		pump(r.Context(), rendezvous.NewSocket(server), rendezvous.NewSocket(client), true)
	}))
	return config
}

func dropAll(rendezvous.Signal) []rendezvous.Signal { return nil }

func inUse(l *link) *path { return l.active.Load() }
