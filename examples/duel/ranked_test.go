//go:build !js

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRanked(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	command := rankedCommand()
	command.SetArgs([]string{"--stay=false"})
	command.SetOut(&out)
	require.NoError(t, command.ExecuteContext(t.Context()))
	for _, line := range []string{"re-simulated the relay's recording", "win   rating 1662", "loss  rating 1338", "leaderboard: http://127.0.0.1:"} {
		assert.Contains(t, out.String(), line)
	}
	assert.NotContains(t, out.String(), "without a sandbox")
}
