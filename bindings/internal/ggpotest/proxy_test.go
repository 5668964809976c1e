//go:build hosts

package ggpotest

import (
	"bytes"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func listen(t *testing.T) *net.UDPConn {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	return socket
}

var ports sync.Map

// freePort returns one that no other test has been given.
func freePort(t *testing.T) int {
	for {
		// Below the range from which the system deals ports to the proxies.
		port := 20000 + rand.IntN(10000)
		if _, given := ports.LoadOrStore(port, true); given {
			continue
		}
		if socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}); err == nil {
			require.NoError(t, socket.Close())
			return port
		}
	}
}

// internet stands between machines: 100 ms round trip, and 5% loss each way.
type internet struct {
	t              *testing.T
	bytes, packets atomic.Int64
	sawHandshake   atomic.Bool // of DTLS
}

// between returns the address at which each of two ports reaches the other, and from which it is answered.
func (n *internet) between(a, b int) (aToB, bToA string) {
	nearA, nearB := listen(n.t), listen(n.t)
	go n.carry(nearA, nearB, b)
	go n.carry(nearB, nearA, a)
	n.t.Cleanup(func() {
		nearA.Close()
		nearB.Close()
	})
	return nearA.LocalAddr().String(), nearB.LocalAddr().String()
}

func (n *internet) carry(in, out *net.UDPConn, port int) {
	to := &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}
	for buffer := make([]byte, 2048); ; {
		size, _, err := in.ReadFromUDP(buffer)
		if err != nil {
			return
		}
		datagram := bytes.Clone(buffer[:size])
		n.bytes.Add(int64(size))
		n.packets.Add(1)
		if bytes.HasPrefix(datagram, []byte{22, 0xfe}) {
			n.sawHandshake.Store(true)
		}
		if rand.Float64() >= 0.05 {
			time.AfterFunc(50*time.Millisecond, func() { _, _ = out.WriteToUDP(datagram, to) })
		}
	}
}

// table returns each player's arguments after the frames, and those of a spectator of the last.
func (n *internet) table(players int) (args [][]string, spectator []string) {
	ports := make([]int, players)
	for p := range ports {
		ports[p] = freePort(n.t)
		args = append(args, make([]string, 1+players))
		args[p][0], args[p][1+p] = strconv.Itoa(ports[p]), "local"
		for q := range p {
			args[p][1+q], args[q][1+p] = n.between(ports[p], ports[q])
		}
	}
	port := freePort(n.t)
	toSpectator, toHost := n.between(ports[players-1], port)
	args[players-1] = append(args[players-1], "+"+toSpectator)
	return args, []string{strconv.Itoa(port), "watch", strconv.Itoa(players), toHost}
}
