package stream

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/rng"
)

func TestMessagesArriveWholeOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, loss := rng.New(rapid.Uint64().Draw(t, "seed")), rapid.IntRange(0, 50).Draw(t, "loss")
		var sender Sender
		var receiver Receiver
		var estimate capacity.Estimate
		var want, got [][]byte
		var last uint64
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 40_000), 1, 10).Draw(t, "sizes") {
			head, body := []byte{byte(i)}, bytes.Repeat([]byte{byte(size), 1, 2}, size/3)
			want, last = append(want, slices.Concat(head, body)), sender.Post(Prompt, head, body)
		}
		var flying []wire.Chunk
		for now := time.Duration(0); !sender.Delivered(last); now += 10 * time.Millisecond {
			require.Less(t, now, 10*time.Minute)
			sender.Pump(now, Path{Capacity: &estimate}, func(c wire.Chunk) { flying = append(flying, c, c) })
			flying = slices.DeleteFunc(flying, func(c wire.Chunk) bool {
				if random.IntN(3) > 0 {
					return false
				}
				if random.IntN(100) >= loss {
					require.NoError(t, receiver.Accept(c))
				}
				for message, _ := receiver.Next(1 << 20); message != nil; message, _ = receiver.Next(1 << 20) {
					got = append(got, message)
				}
				return true
			})
			if ack, owed := receiver.Ack(); owed && random.IntN(100) >= loss {
				require.NoError(t, sender.Acknowledge(ack))
			}
		}
		require.Equal(t, want, got)
		require.Zero(t, sender.Queued())
	})
}

func TestAMessagePastTheLimitIsRefused(t *testing.T) {
	var receiver Receiver
	for number := range uint64(3) {
		require.NoError(t, receiver.Accept(wire.Chunk{Number: number, Data: make([]byte, 1000)}))
	}
	_, err := receiver.Next(2500)
	assert.ErrorIs(t, err, ErrRefused)
}

func TestABulkMessageHoldsUpNoOther(t *testing.T) {
	var sender Sender
	var receiver Receiver
	var estimate capacity.Estimate
	large, small := sender.Post(Bulk, nil, make([]byte, 50_000)), sender.Post(Prompt, nil, make([]byte, 500))
	var sizes []int
	for now := time.Duration(0); !sender.Delivered(large); now += 10 * time.Millisecond {
		require.Less(t, now, time.Minute)
		sender.Pump(now, Path{Capacity: &estimate}, func(c wire.Chunk) { require.NoError(t, receiver.Accept(c)) })
		for message, _ := receiver.Next(1 << 20); message != nil; message, _ = receiver.Next(1 << 20) {
			sizes = append(sizes, len(message))
		}
		ack, _ := receiver.Ack()
		require.NoError(t, sender.Acknowledge(ack))
		require.Equal(t, len(sizes) > 0, sender.Delivered(small))
	}
	assert.Equal(t, []int{500, 50_000}, sizes)
}
