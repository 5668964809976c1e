package authority_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
)

func TestAKilledServerLeavesSamplesOfItsClientsLinks(t *testing.T) {
	table := shootout.NewTable(t, netsim.New(1, netsim.Link{Delay: 50 * time.Millisecond}), shootout.Match(2, 0), nil)
	soFar := func() replay.Info {
		info, err := replay.Inspect(bytes.NewReader(table.Replay.Bytes()))
		require.ErrorIs(t, err, replay.ErrIncomplete)
		return info
	}
	table.Run(5 * 60)
	assert.Zero(t, soFar().NetworkSamples, "there is no link yet")

	table.Join(1, nil)
	table.Run(5 * 60)
	info := soFar()
	assert.EqualValues(t, 3, info.NetworkSamples)
	assert.InDelta(t, 100, info.RoundTrip.Milliseconds(), 20, "no sample is from before the link was measured")
}
