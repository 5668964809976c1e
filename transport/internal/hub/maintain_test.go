package hub

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/bubble"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/keyring"
)

// wire is a network in memory, which outlasts its servers.
type wire struct {
	name     string
	listener atomic.Pointer[wireListener]
	refusing atomic.Bool // no handshake succeeds
	dropping atomic.Bool // no message arrives
	links    atomic.Int32
}

type wireListener struct {
	calls  chan Link
	closed chan struct{}
}

type wireLink struct {
	*Stream
	wire *wire
}

func (w *wire) Address(text string) (string, error) { return text, nil }

func (w *wire) Dial(context.Context, string, keyring.Ring) (Link, error) {
	if l := w.listener.Load(); l != nil && !w.refusing.Load() {
		near, far := net.Pipe()
		select {
		case l.calls <- wireLink{pipeEnd(far), w}:
			w.links.Add(1)
			return wireLink{pipeEnd(near), w}, nil
		case <-l.closed:
		}
	}
	return nil, errors.New("refused")
}

func (l *wireListener) Addr() net.Addr { return Addr{} }
func (l *wireListener) Close() error   { close(l.closed); return nil }

func (l *wireListener) Accept() (Link, error) {
	select {
	case link := <-l.calls:
		return link, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l wireLink) RemoteAddr() net.Addr { return Addr{Kind: l.wire.name} }

func (l wireLink) Write(message []byte) error {
	if l.wire.dropping.Load() {
		return nil
	}
	return l.Stream.Write(message)
}

func serveOn(t *testing.T, wires ...*wire) transport.Conn {
	server, err := Serve(transport.ServerConfig{Key: transport.Key(keys.Text)}, func(keyring.Ring) (all []Listener, _ error) {
		for _, w := range wires {
			w.listener.Store(&wireListener{make(chan Link), make(chan struct{})})
			all = append(all, w.listener.Load())
		}
		return all, nil
	})
	require.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	return server
}

func dialOn(t *testing.T, preferred, fallback Dialer, secret string) transport.Conn {
	client, err := DialEither(t.Context(), preferred, fallback, "", transport.ClientConfig{Key: transport.Key(keys.Text), Secret: []byte(secret)})
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func TestAfterARestartOnlyTheSameSecretStopsAClient(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		const secret = "sixteen bytes ok"
		slow, quick := new(wire), new(wire)
		server := serveOn(t, slow)
		displaced, duplicated, lucky := dialOn(t, slow, nil, ""), dialOn(t, slow, nil, secret), dialOn(t, slow, nil, "")
		slow.refusing.Store(true)
		server.Close()
		server = serveOn(t, slow, quick)
		twin := dialOn(t, quick, nil, secret)
		require.Equal(t, displaced.Local(), twin.Local())
		slow.refusing.Store(false)
		time.Sleep(time.Second)

		assert.ErrorIs(t, duplicated.Status(transport.Server), transport.ErrReplaced)
		assert.Equal(t, tandem.PeerID(3), lucky.Local())
		assert.Equal(t, tandem.PeerID(2), displaced.Local())
		assert.Equal(t, []tandem.PeerID{1, 2, 3}, server.Peers())

		server.Close()
		twin.Close()
		server = serveOn(t, slow)
		time.Sleep(time.Second)
		assert.Equal(t, []tandem.PeerID{2, 3}, server.Peers(), "the new id lasts like any other")
	})
}

func TestAShortOutageCostsNoLink(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		w := new(wire)
		serveOn(t, w)
		client := dialOn(t, w, nil, "")
		w.refusing.Store(true)
		w.dropping.Store(true)
		time.Sleep(2*time.Second - time.Millisecond)
		w.dropping.Store(false)
		time.Sleep(100 * time.Millisecond)
		w.refusing.Store(false)
		time.Sleep(time.Minute)
		assert.NoError(t, client.Status(transport.Server))
		assert.EqualValues(t, 1, w.links.Load())
	})
}

func TestAClientReturnsToThePreferredNetwork(t *testing.T) {
	for name, fault := range map[string]func(*wire) *atomic.Bool{
		"blocked":               func(w *wire) *atomic.Bool { return &w.refusing },
		"blocked after a while": func(w *wire) *atomic.Bool { return &w.dropping },
	} {
		bubble.Test(t, func(t *testing.T) {
			first, second := &wire{name: "first"}, &wire{name: "second"}
			server := serveOn(t, first, second)
			fault(first).Store(true)
			start := time.Now()
			client := dialOn(t, first, second, "")
			assert.Less(t, time.Since(start), 1500*time.Millisecond, name)
			time.Sleep(2 * minProbeAfter)
			assert.Equal(t, "second", transport.Network(client, transport.Server), name)

			fault(first).Store(false)
			time.Sleep(2 * minProbeAfter)
			assert.Equal(t, "first", transport.Network(client, transport.Server), name)
			assert.Equal(t, "first", transport.Network(server, 1), name)
		})
	}
}

func TestARestartLeavesNoClientOnTheFallback(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		first, second := &wire{name: "first"}, &wire{name: "second"}
		server := serveOn(t, first, second)
		client := dialOn(t, first, second, "")
		assert.Zero(t, second.links.Load())
		for outage := time.Duration(0); outage < 3*time.Second; outage += 70 * time.Millisecond {
			server.Close()
			time.Sleep(outage)
			server = serveOn(t, first, second)
			time.Sleep(maxBackoff + time.Millisecond)
			assert.Equal(t, "first", transport.Network(client, transport.Server), outage)
		}
	})
}
