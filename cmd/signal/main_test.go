//go:build !js

package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/p2p"
)

func run(ctx context.Context, out io.Writer, args ...string) error {
	cmd := command()
	cmd.SetArgs(args)
	cmd.SetOut(out)
	cmd.SetErr(io.Discard)
	return cmd.ExecuteContext(ctx)
}

func TestServesAtTheAddressItPrints(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		defer out.Close()
		ended <- run(ctx, out, "--listen", "127.0.0.1:0")
	}()
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	address := strings.TrimSpace(strings.TrimPrefix(line, "listening on ws://"))

	conn, err := p2p.Join(ctx, p2p.Config{Server: address, Room: "a", Rate: 60, Players: 1})
	require.NoError(t, err)
	defer conn.Close()
	assert.ErrorContains(t, run(ctx, io.Discard, "--listen", address), "--listen", "the port is taken")
	stop()
	assert.NoError(t, <-ended)
}

func TestFlags(t *testing.T) {
	assert.Equal(t, "127.0.0.1:8080", command().Flag("listen").DefValue)
	assert.ErrorContains(t, run(t.Context(), io.Discard, "--listen", "127.0.0.1:0", "--stun", "nonsense"), "ICE server")
	assert.ErrorContains(t, run(t.Context(), io.Discard, "--tls-key", "key.pem"), "go together")
	t.Setenv("TANDEM_SIGNAL_TRUSTED_PROXY", "10.0.0.1, nonsense")
	assert.ErrorContains(t, run(t.Context(), io.Discard), `"nonsense" is neither`)
	t.Setenv("TANDEM_SIGNAL_MAX_CLIENTS", "many")
	assert.ErrorContains(t, run(t.Context(), io.Discard), "TANDEM_SIGNAL_MAX_CLIENTS")
	assert.ErrorContains(t, run(t.Context(), io.Discard, "--max-clients=-1", "--trusted-proxy=::1"), "negative", "a flag beats its variable")
}
