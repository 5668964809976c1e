//go:build !js && !wasip1

// Package natstest runs real NATS servers, each in a process that a test can kill.
package natstest

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

const (
	argumentsVariable = "TANDEM_TEST_AS_NATS"
	patience          = time.Minute
)

// ServeIfAsked must come first in TestMain. In a process that [Start] made, it never returns.
func ServeIfAsked() {
	var args []string
	if json.Unmarshal([]byte(os.Getenv(argumentsVariable)), &args) != nil {
		return
	}
	options, err := natsserver.ConfigureOptions(flag.NewFlagSet("nats", flag.ExitOnError), args, nil, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	server, err := natsserver.NewServer(options)
	if err != nil {
		log.Fatal(err)
	}
	server.Start()
	_, _ = io.Copy(io.Discard, os.Stdin) // which ends with the test's process, however that dies
	os.Exit(0)
}

// Cluster is one server with JetStream, or several that are joined.
type Cluster struct {
	t     *testing.T
	nodes []*node
}

type node struct {
	port, routePort int
	directory       string
	process         *exec.Cmd
}

// Start returns once JetStream has placed a replica on each node. For a second it may yet refuse another.
func Start(t *testing.T, nodes int) *Cluster {
	c := &Cluster{t: t}
	for range nodes {
		c.nodes = append(c.nodes, &node{port: FreePort(t), routePort: FreePort(t), directory: t.TempDir()})
	}
	for i := range nodes {
		t.Cleanup(func() { c.Kill(i) })
		c.Restart(i)
	}
	js, trial := c.JetStream(), jetstream.StreamConfig{Name: "trial", Replicas: nodes, Storage: jetstream.MemoryStorage}
	defer js.Conn().Close()
	require.Eventually(t, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := js.CreateStream(ctx, trial)
		return err == nil && js.DeleteStream(ctx, trial.Name) == nil
	}, patience, 100*time.Millisecond)
	return c
}

// FreePort returns a loopback port for a server that must come back on the same one. It is
// below those that the system hands out, so no other socket takes it meanwhile.
func FreePort(t *testing.T) int {
	for range 100 {
		port := 10_000 + rand.N(20_000)
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}

// URL lists every node.
func (c *Cluster) URL() string { return c.list(func(n *node) int { return n.port }) }

func (c *Cluster) list(port func(*node) int) string {
	var urls []string
	for _, n := range c.nodes {
		urls = append(urls, fmt.Sprint("nats://127.0.0.1:", port(n)))
	}
	return strings.Join(urls, ",")
}

// Index returns the node that has this server name.
func (c *Cluster) Index(name string) int {
	i, err := strconv.Atoi(strings.TrimPrefix(name, "node"))
	require.NoError(c.t, err)
	return i
}

// JetStream returns a client that ends with the test.
func (c *Cluster) JetStream() jetstream.JetStream {
	conn, err := nats.Connect(c.URL(), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))
	require.NoError(c.t, err)
	c.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(c.t, err)
	return js
}

// Kill ends a node without notice.
func (c *Cluster) Kill(i int) {
	if n := c.nodes[i]; n.process != nil {
		_, _ = n.process.Process.Kill(), n.process.Wait()
		n.process = nil
	}
}

// Wipe takes the disk of a node that has been killed.
func (c *Cluster) Wipe(i int) { c.nodes[i].directory = c.t.TempDir() }

// Restart starts a node that has been killed, and does not wait for it.
func (c *Cluster) Restart(i int) {
	n := c.nodes[i]
	args := []string{"-js", "-sd", n.directory, "-a", "127.0.0.1", "-p", fmt.Sprint(n.port), "-n", fmt.Sprint("node", i)}
	if len(c.nodes) > 1 {
		args = append(args, "-cluster_name", "test", "-cluster", fmt.Sprint("nats://127.0.0.1:", n.routePort),
			"-routes", c.list(func(n *node) int { return n.routePort }))
	}
	encoded, err := json.Marshal(args)
	require.NoError(c.t, err)
	n.process = exec.Command(os.Args[0])
	n.process.Env, n.process.Stderr = append(os.Environ(), argumentsVariable+"="+string(encoded)), os.Stderr
	_, err = n.process.StdinPipe()
	require.NoError(c.t, err)
	require.NoError(c.t, n.process.Start())
}
