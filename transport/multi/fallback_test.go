//go:build !js

package multi_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
)

// dropAfter is the silence after which package authority gives a client up.
const dropAfter = 5 * time.Second

// firewall passes TCP to a server, and UDP in the directions that are not blocked.
type firewall struct {
	site
	udp                    net.PacketConn
	blockedUp, blockedDown atomic.Bool
	stall                  atomic.Int64 // for how long the first hello, and its copies, are held
	running                sync.WaitGroup
}

func newFirewall(t *testing.T, server string) *firewall {
	f := new(firewall)
	var tcp net.Listener
	await(t, "a port for both", func() bool {
		var err error
		f.udp, err = net.ListenPacket("udp", "127.0.0.1:0")
		require.NoError(t, err)
		f.address = f.udp.LocalAddr().String()
		if tcp, err = net.Listen("tcp", f.address); err != nil {
			f.udp.Close()
		}
		return err == nil
	})
	f.running.Go(func() { f.passDatagrams(server) })
	f.running.Go(func() { f.passStreams(tcp, server) })
	t.Cleanup(func() { tcp.Close(); f.udp.Close(); f.running.Wait() })
	return f
}

func (f *firewall) passStreams(listener net.Listener, server string) {
	for front, err := listener.Accept(); err == nil; front, err = listener.Accept() {
		back, err := net.Dial("tcp", server)
		if err != nil {
			front.Close()
			continue
		}
		f.running.Go(func() { _, _ = io.Copy(back, front); back.Close() })
		f.running.Go(func() { _, _ = io.Copy(front, back); front.Close() })
	}
}

func (f *firewall) passDatagrams(server string) {
	backs, buffer := map[string]net.Conn{}, make([]byte, 2048)
	var stalled net.Conn
	for {
		n, client, err := f.udp.ReadFrom(buffer)
		if err != nil {
			return
		}
		back := backs[client.String()]
		if back == nil {
			if back, err = net.Dial("udp", server); err != nil {
				continue
			}
			defer back.Close()
			backs[client.String()] = back
			f.running.Go(func() {
				buffer := make([]byte, 2048)
				for n, err := back.Read(buffer); err == nil; n, err = back.Read(buffer) {
					if !f.blockedDown.Load() {
						_, _ = f.udp.WriteTo(buffer[:n], client)
					}
				}
			})
		}
		const applicationData, withConnectionID = 23, 25 // of DTLS
		if stall := time.Duration(f.stall.Load()); stall > 0 && (buffer[0] == applicationData || buffer[0] == withConnectionID) && (stalled == nil || stalled == back) {
			late := bytes.Clone(buffer[:n])
			stalled = back
			f.running.Go(func() { time.Sleep(stall); _, _ = back.Write(late) })
		} else if !f.blockedUp.Load() {
			_, _ = back.Write(buffer[:n])
		}
	}
}

var blocks = map[string]func(*firewall){
	"dropped":      func(f *firewall) { f.blockedUp.Store(true); f.blockedDown.Store(true) },
	"dropped up":   func(f *firewall) { f.blockedUp.Store(true) },
	"dropped down": func(f *firewall) { f.blockedDown.Store(true) },
	"refused":      func(f *firewall) { f.udp.Close() },
}

// eachBlock runs its cases at once, however few the cores are: they only wait.
func eachBlock(t *testing.T, test func(t *testing.T, server *multi.Server, at site, block func())) {
	var all sync.WaitGroup
	defer all.Wait()
	for name, block := range blocks {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				server, at := serve(t, "0", multi.Config{MaxClients: 1})
				f := newFirewall(t, at.address)
				test(t, server, f.site, func() { block(f) })
			})
		})
	}
}

func TestAClientOutlivesItsOwnLateHello(t *testing.T) {
	t.Parallel()
	server, at := serve(t, "0", multi.Config{})
	f := newFirewall(t, at.address)
	f.stall.Store(int64(2 * time.Second))
	client := byEither.join(t, f.site, nil)
	await(t, "the late hello to take the link", func() bool { return server.Network(client.Local()) == "udp" })
	converse(t, client, server)
}

func TestAClientFallsBackWhereUDPIsBlocked(t *testing.T) {
	t.Parallel()
	eachBlock(t, func(t *testing.T, server *multi.Server, at site, block func()) {
		block()
		start := time.Now()
		client := byEither.join(t, at, nil)
		t.Log("connected after", time.Since(start))
		assert.Less(t, time.Since(start), 3*time.Second)
		assert.Equal(t, "tcp", transport.Network(client, transport.Server))
		converse(t, server, client)
		_, err := byEither.try(t.Context(), at, transport.ClientConfig{Key: clientKey})
		assert.ErrorIs(t, err, transport.ErrFull)
	})
}

func TestAClientFallsBackInMidMatch(t *testing.T) {
	t.Parallel()
	eachBlock(t, func(t *testing.T, server *multi.Server, at site, block func()) {
		client := byEither.join(t, at, nil)
		converse(t, server, client)
		require.Equal(t, "udp", server.Network(1))
		block()
		start := time.Now()
		converse(t, server, client)
		t.Log("heard again after", time.Since(start))
		assert.Less(t, time.Since(start), dropAfter)
		assert.Equal(t, tandem.PeerID(1), client.Local())
		assert.Equal(t, "tcp", server.Network(1))
	})
}

func TestAFailedDialNamesBothNetworks(t *testing.T) {
	t.Parallel()
	server, at := serve(t, "0", multi.Config{})
	f := newFirewall(t, at.address)
	blocks["dropped"](f)
	server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := byEither.try(ctx, f.site, transport.ClientConfig{Key: clientKey})
	assert.ErrorIs(t, err, tandem.ErrTimeout)
	assert.ErrorContains(t, err, "key is different; and on falling back: ")
}
