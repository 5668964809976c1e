package inbox

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

// run follows a script, and then empties the inbox. A step such as "a1" pushes that
// text from peer a, "+a" registers a, "-a" removes it, and "." pops.
func run(t *testing.T, in *Inbox, script string) (popped string, dropped int) {
	var got []string
	pop := func() bool {
		packet, ok := in.Pop()
		if ok {
			require.Equal(t, tandem.PeerID(packet.Data[0]), packet.From)
			got = append(got, string(packet.Data))
		}
		return ok
	}
	for step := range strings.FieldsSeq(script) {
		switch step[0] {
		case '+':
			in.Register(tandem.PeerID(step[1]))
		case '-':
			in.Remove(tandem.PeerID(step[1]))
		case '.':
			require.True(t, pop())
		default:
			if in.Push(tandem.Packet{From: tandem.PeerID(step[0]), Data: []byte(step)}) {
				dropped++
			}
		}
	}
	for pop() {
	}
	return strings.Join(got, " "), dropped
}

func TestOrderAndDrops(t *testing.T) {
	for _, c := range []struct {
		name, script, want string
		dropped            int
	}{
		{"empty", "+a", "", 0},
		{"senders take turns", "a1 a2 a3 b1 b2 c1", "a1 b1 c1 a2 b2 a3", 0},
		{"a flood drops only its own oldest", "b1 a1 a2 a3 a4 a5 b2", "b1 a3 b2 a4 a5", 2},
		{"a queue wraps round", "a1 a2 a3 . a4 . a5 a6", "a1 a2 a4 a5 a6", 1},
		{"a new sender goes to the back", "a1 a2 b1 b2 . c1", "a1 b1 a2 c1 b2", 0},
		{"so does one whose queue was empty", "a1 b1 b2 c1 . . a2", "a1 b1 c1 b2 a2", 0},
		{"one sender too many is dropped", "a1 b1 c1 d1 a2", "a1 b1 c1 a2", 1},
		{"an emptied queue makes room for a sender", "a1 b1 c1 . d1", "a1 b1 c1 d1", 0},
		{"registered senders have fixed turns", "+a +b +c c1 b1 a1", "a1 b1 c1", 0},
		{"and keep them while empty", "+a +b +c a1 . a2 c1 b1", "a1 b1 c1 a2", 0},
		{"removing discards what waits", "+a +b a1 b1 -a -c", "b1", 0},
		{"registering again starts afresh", "+a +b a1 +a a2 b1", "b1 a2", 0},
		{"a sender may come after the last turn was removed", "+a +b b1 . -a -b c1", "b1 c1", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, copying := range []bool{false, true} {
				popped, dropped := run(t, New(Config{MaxPackets: 3, MaxSenders: 3, Copy: copying}), c.script)
				assert.Equal(t, c.want, popped, "Copy: %t", copying)
				assert.Equal(t, c.dropped, dropped, "Copy: %t", copying)
			}
		})
	}
}

func TestWaitingCountsOneSender(t *testing.T) {
	in := New(Config{MaxPackets: 2, MaxSenders: 2})
	for _, from := range []tandem.PeerID{0, 0, 0, 1} {
		in.Push(tandem.Packet{From: from})
	}
	assert.Equal(t, []int{2, 1, 0}, []int{in.Waiting(0), in.Waiting(1), in.Waiting(2)})
}

func TestACopyOutlastsTheCallersBufferAndLaterPushes(t *testing.T) {
	in := New(Config{MaxPackets: 1, MaxSenders: 1, Copy: true})
	buffer, at := []byte("old"), time.Unix(7, 0)
	in.Push(tandem.Packet{From: 1, Data: buffer, At: at})
	copy(buffer, "new")
	packet, _ := in.Pop()
	in.Push(tandem.Packet{From: 1, Data: buffer})
	assert.Equal(t, tandem.Packet{From: 1, Data: []byte("old"), At: at}, packet)
}

func TestWithoutCopyDataOutlastsLaterPops(t *testing.T) {
	in := New(Config{MaxPackets: 1, MaxSenders: 1})
	in.Push(tandem.Packet{Data: []byte("old")})
	packet, _ := in.Pop()
	in.Push(tandem.Packet{Data: []byte("new")})
	in.Pop()
	assert.Equal(t, "old", string(packet.Data))
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	for _, copying := range []bool{false, true} {
		in, data := New(Config{MaxPackets: 4, MaxSenders: 3, Copy: copying}), make([]byte, 100)
		in.Register(0)
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			for i := range tandem.PeerID(20) {
				in.Push(tandem.Packet{From: i % 4, Data: data})
			}
			for ok := true; ok; {
				_, ok = in.Pop()
			}
		}), "Copy: %t", copying)
	}
}

func TestAQueueKeepsCopiesOfTheNewest(t *testing.T) {
	q, buffer := NewQueue(2), []byte{0}
	for i := range byte(3) {
		buffer[0] = i
		q.Push(buffer, time.Unix(int64(i), 0))
	}
	for _, want := range []byte{1, 2} {
		data, at := q.Pop([]byte{9})
		assert.Equal(t, []byte{9, want}, data)
		assert.Equal(t, time.Unix(int64(want), 0), at)
	}
	assert.Zero(t, q.Len())
}
