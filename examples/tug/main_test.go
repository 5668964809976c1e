package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/replay"
)

func TestAReleasedReplayVerifies(t *testing.T) {
	file, err := os.Open("testdata/released.rep")
	require.NoError(t, err)
	defer file.Close()
	report, err := replay.Verify(file, newGame)
	require.NoError(t, err)
	require.EqualValues(t, 120, report.Frames)
	require.Equal(t, uint64(0x18f48b5afe38e337), report.FinalHash)
}
