//go:build linux

package shm

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
)

// BenchmarkRoundTrip has another process echo 256 bytes. An iteration is a batch of round
// trips over shm and then one over ipc, so that both meet the same load. Only one echoing
// process lives at a time, since one that polls takes a core.
func BenchmarkRoundTrip(b *testing.B) {
	for _, manner := range []string{"waiting", "polling"} {
		b.Run(manner, func(b *testing.B) {
			var overSHM, overIPC time.Duration
			for b.Loop() {
				overSHM += meanRoundTrip(b, Listen, "shm", manner)
				overIPC += meanRoundTrip(b, ipc.Listen, "ipc", manner)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(overSHM)/float64(b.N), "shm-ns/trip")
			b.ReportMetric(float64(overIPC)/float64(b.N), "ipc-ns/trip")
			b.ReportMetric(float64(overSHM)/float64(overIPC), "shm/ipc")
		})
	}
}

func meanRoundTrip(b *testing.B, listen func(string, transport.ServerConfig) (transport.Conn, error), network, manner string) time.Duration {
	const batch = 200 * time.Millisecond
	name := freeName()
	server, err := listen(name, transport.ServerConfig{})
	require.NoError(b, err)
	defer server.Close()
	kill := startChild(b, network+" "+manner, name)
	defer kill()
	client, packet := receive(b, server).From, make([]byte, 256)
	start, trips := time.Now(), time.Duration(0)
	for ; time.Since(start) < batch; trips++ {
		if err := server.Send(client, packet); err != nil {
			b.Fatal(err)
		}
		next(server, manner == "polling")
	}
	return time.Since(start) / trips
}
