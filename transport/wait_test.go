package transport_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/transport"
)

func TestWaitEndsWithAPacketATimeoutOrClose(t *testing.T) {
	t.Parallel()
	eachKind(t, func(t *testing.T, k kind) {
		const waiters = 3
		server := k.server(t, k.freeAddress(), 0)
		client := k.client(t, addressOf(server), nil)
		for _, timeout := range []time.Duration{math.MinInt64, 0, 1, time.Millisecond} {
			assert.False(t, transport.Wait(server, timeout))
		}
		expectAll := func(want bool, after func() error) {
			results := make(chan bool)
			for range waiters {
				go func() { results <- transport.Wait(server, math.MaxInt64) }()
			}
			assert.False(t, transport.Wait(server, 5*time.Millisecond), "beside longer waits")
			require.NoError(t, after())
			for range waiters {
				assert.Equal(t, want, <-results)
			}
		}
		expectAll(true, func() error { return client.Send(transport.Server, []byte("up")) })
		assert.True(t, transport.Wait(server, 0))
		packet, _ := server.Recv()
		assert.Equal(t, "up", string(packet.Data))
		expectAll(false, server.Close)
	})
}

func TestWaitOnAWrapperThatDoesNotPassItOnOnlySleeps(t *testing.T) {
	assert.False(t, transport.Wait(struct{ transport.Conn }{}, time.Millisecond))
}
