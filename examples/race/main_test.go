package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/state"
)

func TestAReleasedReplayVerifies(t *testing.T) {
	file, err := os.Open("testdata/released.rep")
	require.NoError(t, err)
	defer file.Close()
	report, err := replay.Verify(file, func(tandem.Match) (tandem.Game, error) { return state.Game(&Race{}) })
	require.NoError(t, err)
	require.EqualValues(t, 96, report.Frames)
	require.Equal(t, uint64(0x8c4659c43cf97fd5), report.FinalHash)
}
