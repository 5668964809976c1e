package simulation

import (
	"flag"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
)

var soak = flag.Duration("soak", 24*time.Minute, "how long the long match lasts, in virtual time")

// Throughout the match, orders are given, a player restarts and spectators come and go.
func TestALongMatchHasFlatMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
	const parts = 8
	r := rig.New(t, 1, rig.Trip(100, 0.05), 0, 1, 2)
	r.Bare = true
	peers := r.AddAll(func(c *rig.Config) { rig.Secret(int(c.Transport.Local()))(c) })
	var heaps []uint64
	for range parts {
		for range *soak / parts / time.Minute {
			spectator := r.Add(9, rig.As(tandem.Watching))
			for second := range 50 {
				require.NoError(t, peers[second%2].Submit(tandem.Player(second%2), make([]byte, 40*second)))
				r.Run(time.Second)
			}
			require.NoError(t, spectator.Err)
			spectator.Kill()
			peers[2].Kill()
			peers[2] = r.Add(2, rig.As(tandem.Joining), rig.Secret(2))
			r.Run(10 * time.Second)
			require.Equal(t, []tandem.Player{2}, peers[2].Players())
			r.Peers = append([]*rig.Peer{}, peers...)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		heaps = append(heaps, stats.HeapAlloc>>10)
	}
	t.Logf("%d frames; live heap in KiB: %v", peers[0].Confirmed(), heaps)
	require.Greater(t, peers[0].Confirmed(), tandem.Frame(soak.Seconds()*60*0.98))
	require.Less(t, heaps[parts-1], heaps[1]+64)
}
