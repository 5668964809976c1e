//go:build !js

package multi_test

import (
	"errors"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
)

func TestAllWaysShareTheIDsAndTheLimit(t *testing.T) {
	t.Parallel()
	server, at := serveAll(t, len(ways))
	for i, w := range ways {
		client := w.join(t, at, nil)
		assert.Equal(t, tandem.PeerID(i+1), client.Local())
		converse(t, server, client)
		assert.Equal(t, w.network, transport.Network(client, transport.Server))
		assert.Equal(t, w.network, transport.Network(server, client.Local()))
		for from, to := range map[transport.Conn]transport.Conn{server: client, client: server} {
			require.NoError(t, from.Send(to.Local(), []byte("wake up")))
			assert.True(t, transport.Wait(to, patience), w.name)
			to.Recv()
		}
	}
	assert.Empty(t, transport.Network(server, 99))
	for _, w := range ways {
		_, err := w.try(t.Context(), at, transport.ClientConfig{Key: clientKey})
		assert.ErrorIs(t, err, transport.ErrFull, w.name)
	}
}

func TestASecretHasOneIDOnEveryWay(t *testing.T) {
	t.Parallel()
	server, at := serveAll(t, 1)
	older := byEither.join(t, at, secret)
	for _, w := range ways {
		newer := w.join(t, at, secret)
		assert.Equal(t, tandem.PeerID(1), newer.Local())
		await(t, "the older's end", func() bool { return errors.Is(older.Status(transport.Server), transport.ErrReplaced) })
		converse(t, server, newer)
		older = newer
	}
}

func TestAWrongKeyIsNamed(t *testing.T) {
	t.Parallel()
	server, at := serveAll(t, 0)
	for _, w := range []way{byTCP, byRTC, byEither} {
		_, err := w.try(t.Context(), at, transport.ClientConfig{Key: transport.NewKey()})
		assert.ErrorIs(t, err, transport.ErrWrongKey, w.name)
	}
	assert.Empty(t, server.Peers())
}

func TestConformanceOverWebRTC(t *testing.T) {
	t.Parallel()
	conformance.CheckTransport(t, func(t *testing.T) conformance.Mesh {
		server, at := serveAll(t, 0)
		return conformance.Mesh{Transports: []tandem.Transport{server, byRTC.join(t, at, nil)}}
	})
}

func TestAddressesMayBeTypedLoosely(t *testing.T) {
	t.Parallel()
	server, at := serve(t, " :0\r\n", multi.Config{WebRTC: &multi.WebRTC{PublicIP: " 127.0.0.1\n"}})
	assert.Regexp(t, `^127\.0\.0\.1:`, server.WebRTCAddr().String())
	loose := site{strings.Replace(at.address, "127.0.0.1", " LocalHost", 1) + "\n", " " + strings.ToUpper(at.url) + "\r\n"}
	converse(t, server, byEither.join(t, loose, nil))
	converse(t, server, byRTC.join(t, loose, nil))
}

func TestBadSettingsNameTheirCauseAndKeepNoPort(t *testing.T) {
	closed, at := serveAll(t, 0)
	closed.Close()
	with := func(w multi.WebRTC) multi.Config { return multi.Config{Key: key, WebRTC: &w} }
	for want, cfg := range map[string]multi.Config{
		"for clients only":    {Key: clientKey},
		"MaxClients":          {Key: key, MaxClients: -1},
		"the WebRTC port":     with(multi.WebRTC{Port: 70000}),
		"one of its own":      with(multi.WebRTC{Port: closed.Addr().(*net.UDPAddr).Port}),
		"not the IP address":  with(multi.WebRTC{PublicIP: "game.example"}),
		"listens on loopback": with(multi.WebRTC{PublicIP: "192.0.2.1"}),
		"use 127.0.0.1":       with(multi.WebRTC{PublicIP: "::1"}),
		"without a path":      with(multi.WebRTC{Origins: []string{"https://example.com/game"}}),
	} {
		_, err := multi.Listen(at.address, cfg)
		assert.ErrorContains(t, err, want)
	}
	_, err := multi.Listen("localhost", multi.Config{Key: key})
	assert.ErrorContains(t, err, "HOST:PORT")

	taken, err := net.Listen("tcp", at.address)
	require.NoError(t, err)
	_, err = multi.Listen(at.address, multi.Config{Key: key})
	assert.ErrorContains(t, err, "listen tcp")
	taken.Close()

	server, at := serve(t, strconv.Itoa(closed.Addr().(*net.UDPAddr).Port), multi.Config{})
	assert.Nil(t, server.WebRTCAddr())
	_, err = byRTC.try(t.Context(), at, transport.ClientConfig{Key: key})
	assert.ErrorIs(t, err, tandem.ErrRefused)
	assert.ErrorContains(t, err, "does not take WebRTC")
}
