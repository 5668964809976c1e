package transport_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
)

func connect(t *testing.T, server transport.Conn) net.Conn {
	socket, err := net.Dial(server.Addr().Network(), server.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	return socket
}

// middlebox stands between one UDP client and its server. Each datagram is replaced
// by those that change returns, which is called for one at a time.
func middlebox(t *testing.T, server transport.Conn, change func(datagram []byte, client net.Addr, up bool) [][]byte) string {
	front, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	var running sync.WaitGroup
	var mu sync.Mutex
	pass := func(datagram []byte, client net.Addr, up bool) [][]byte {
		mu.Lock()
		defer mu.Unlock()
		return change(slices.Clone(datagram), client, up)
	}
	running.Go(func() {
		backs, buffer := map[string]net.Conn{}, make([]byte, 2048)
		for {
			n, client, err := front.ReadFrom(buffer)
			if err != nil {
				return
			}
			if backs[client.String()] == nil {
				back, err := net.Dial("udp", server.Addr().String())
				if !assert.NoError(t, err) {
					return
				}
				defer back.Close()
				backs[client.String()] = back
				running.Go(func() {
					buffer := make([]byte, 2048)
					for n, err := back.Read(buffer); err == nil; n, err = back.Read(buffer) {
						for _, datagram := range pass(buffer[:n], client, false) {
							_, _ = front.WriteTo(datagram, client)
						}
					}
				})
			}
			for _, datagram := range pass(buffer[:n], client, true) {
				_, _ = backs[client.String()].Write(datagram)
			}
		}
	})
	t.Cleanup(func() { front.Close(); running.Wait() })
	return front.LocalAddr().String()
}

func TestUDPRefusesAlteredAndRepeatedDatagrams(t *testing.T) {
	const applicationData, packets = 23, 60
	text := []byte("for the server alone ")
	server := overUDP.server(t, "0", 0)
	var records int
	client := overUDP.client(t, middlebox(t, server, func(datagram []byte, _ net.Addr, up bool) [][]byte {
		assert.NotContains(t, string(datagram), string(text))
		if !up || datagram[0] != applicationData || len(datagram) > 100 { // the greeting is longer
			return [][]byte{datagram}
		}
		records++
		altered := slices.Clone(datagram)
		altered[records%len(altered)] ^= 2
		return [][]byte{altered, datagram[:records%len(datagram)], datagram, datagram}
	}), nil)

	for i := range byte(packets) {
		want := append(slices.Clone(text), i)
		require.NoError(t, client.Send(transport.Server, want))
		var got tandem.Packet
		await(t, "the packet", func() (ok bool) { got, ok = server.Recv(); return ok })
		require.Equal(t, want, got.Data)
	}
	assert.Equal(t, transport.Server, client.Peers()[0])
}

func TestUDPConnectsThroughLossAndRedialsADeadPath(t *testing.T) {
	t.Parallel()
	server := overUDP.server(t, "0", 0)
	var dead string
	seen, cut := map[string]bool{}, make(chan struct{}, 1)
	client := overUDP.client(t, middlebox(t, server, func(datagram []byte, client net.Addr, up bool) [][]byte {
		if len(cut) > 0 {
			<-cut
			dead = client.String()
		}
		// Each message of the handshake and the greeting is lost the first time.
		shape := fmt.Sprint(datagram[0], len(datagram), up)
		if !seen[shape] || client.String() == dead {
			seen[shape] = true
			return nil
		}
		return [][]byte{datagram}
	}), nil)
	converse(t, server, client)
	cut <- struct{}{}
	converse(t, server, client)
	assert.Equal(t, []tandem.PeerID{client.Local()}, server.Peers())
}

// answerTo counts the bytes that come back, over three of the server's resends.
func answerTo(t *testing.T, server transport.Conn, datagrams ...[]byte) (in, out int) {
	socket := connect(t, server)
	for _, datagram := range datagrams {
		n, err := socket.Write(datagram)
		require.NoError(t, err)
		in += n
	}
	require.NoError(t, socket.SetReadDeadline(time.Now().Add(3*hub.ResendEvery)))
	n, _ := io.Copy(io.Discard, socket)
	return in, int(n)
}

func TestUDPAmplifiesNothing(t *testing.T) {
	t.Parallel()
	server := overUDP.server(t, "0", 0)
	var mu sync.Mutex
	var sent [][]byte
	var in, out int
	// This client returns the cookie, and is then heard no more.
	address := middlebox(t, server, func(datagram []byte, _ net.Addr, up bool) [][]byte {
		mu.Lock()
		defer mu.Unlock()
		if !up {
			out += len(datagram)
		} else if len(sent) < 2 {
			sent, in = append(sent, datagram), in+len(datagram)
		} else {
			return nil
		}
		return [][]byte{datagram}
	})
	await(t, "two hellos", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 5*hub.ResendEvery)
		defer cancel()
		_, err := overUDP.dial(ctx, address, transport.ClientConfig{Key: key})
		require.ErrorIs(t, err, tandem.ErrTimeout)
		mu.Lock()
		defer mu.Unlock()
		return len(sent) == 2
	})
	mu.Lock()
	t.Logf("a handshake left after the cookie: %d bytes in, %d out", in, out)
	assert.LessOrEqual(t, out, in)
	hello := sent[0]
	mu.Unlock()

	repeatedIn, repeatedOut := answerTo(t, server, hello)
	t.Logf("a recorded hello: %d bytes in, %d out", repeatedIn, repeatedOut)
	assert.Less(t, repeatedOut, repeatedIn)

	strangerIn, strangerOut := answerTo(t, server, bytes.Replace(hello, []byte("tandem/"), []byte("random/"), 1), hello[:20], make([]byte, 1200))
	t.Logf("a stranger: %d bytes in, %d out", strangerIn, strangerOut)
	assert.Zero(t, strangerOut)
	assert.Empty(t, server.Peers())
}

// counted tallies a socket's bytes.
type counted struct {
	net.Conn
	read, written int
}

func (c *counted) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	c.read += n
	return n, err
}

func (c *counted) Write(b []byte) (int, error) {
	c.written += len(b)
	return c.Conn.Write(b)
}

func TestTCPGivesAStrangerOnlyAnAlert(t *testing.T) {
	server := overTCP.server(t, "0", 0)
	socket := &counted{Conn: connect(t, server)}
	require.Error(t, tls.Client(socket, &tls.Config{InsecureSkipVerify: true}).Handshake())
	t.Logf("a stranger: %d bytes in, %d out", socket.written, socket.read)
	assert.Equal(t, 7, socket.read)

	_, err := overTCP.dial(t.Context(), addressOf(server), transport.ClientConfig{Key: transport.NewKey()})
	assert.ErrorIs(t, err, transport.ErrWrongKey)
}

func TestIdleSocketsAreBoundedAndLockNobodyOut(t *testing.T) {
	server := overTCP.server(t, "0", 0)
	oldest := connect(t, server)
	for range hub.MaxPending {
		connect(t, server)
	}
	converse(t, server, overTCP.client(t, addressOf(server), nil))
	require.NoError(t, oldest.SetReadDeadline(time.Now().Add(time.Second))) // before its handshake times out
	_, err := oldest.Read(make([]byte, 1))
	assert.False(t, err == nil || errors.Is(err, os.ErrDeadlineExceeded), "the oldest socket is still open: %v", err)
}
