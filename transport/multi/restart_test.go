//go:build !js

package multi_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
)

const childVariable = "TANDEM_TEST_MULTI_CHILD"

// runChild is a server that returns each packet with its sender's id, until it is killed.
// Its arguments, which it prints, are its address, HTTP address and WebRTC port; then its key.
func runChild(args []string) {
	port, _ := strconv.Atoi(args[2])
	server, err := multi.Listen(args[0], multi.Config{Key: transport.Key(args[3]), WebRTC: &multi.WebRTC{Port: port, Origins: []string{"localhost:*"}}})
	if err != nil {
		panic(err)
	}
	web, err := net.Listen("tcp", args[1])
	if err != nil {
		panic(err)
	}
	go func() { panic(http.Serve(web, server)) }()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	fmt.Println(server.Addr(), web.Addr(), server.WebRTCAddr().(*net.UDPAddr).Port)
	for range time.Tick(poll) {
		for packet, ok := server.Recv(); ok; packet, ok = server.Recv() {
			_ = server.Send(packet.From, fmt.Appendf(nil, "%s from %d", packet.Data, packet.From))
		}
	}
}

// process is a server in a process of its own.
type process struct {
	site
	addresses []string
	kill      func()
}

func startProcess(t *testing.T) *process {
	p := &process{addresses: []string{"0", "127.0.0.1:0", "0"}}
	p.start(t)
	return p
}

// start returns once the server listens, at the addresses that it had before.
func (p *process) start(t *testing.T) {
	child := exec.Command(os.Args[0], append(p.addresses, string(key))...)
	child.Env, child.Stderr = append(os.Environ(), childVariable+"=1"), os.Stderr
	_, err := child.StdinPipe()
	require.NoError(t, err)
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	p.kill = func() { _, _ = child.Process.Kill(), child.Wait() }
	t.Cleanup(p.kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	p.addresses = strings.Fields(line)
	p.site = site{p.addresses[0], "http://" + p.addresses[1]}
}

// echoed reports whether the process has returned text, and knows the client by its Local.
func echoed(client transport.Conn, text string) bool {
	_ = client.Send(transport.Server, []byte(text))
	for packet, ok := client.Recv(); ok; packet, ok = client.Recv() {
		if string(packet.Data) == fmt.Sprint(text, " from ", uint16(client.Local())) {
			return true
		}
	}
	return false
}

func TestAKilledServerGetsAllItsClientsBack(t *testing.T) {
	t.Parallel()
	server := startProcess(t)
	var clients []transport.Conn
	for _, w := range ways {
		clients = append(clients, w.join(t, server.site, nil))
	}
	for _, outage := range []string{"short", "long"} {
		server.kill()
		for _, client := range clients {
			await(t, "the link's end", func() bool { return outage == "short" || client.Status(transport.Server) != nil })
		}
		server.start(t)
		start := time.Now()
		for i, client := range clients {
			await(t, ways[i].name, func() bool { return echoed(client, outage) })
			assert.Equal(t, tandem.PeerID(i+1), client.Local())
			assert.Equal(t, ways[i].network, transport.Network(client, transport.Server))
		}
		t.Logf("after a %s outage, all were back in %v", outage, time.Since(start))
		assert.Less(t, time.Since(start), 3*time.Second)
	}
}
