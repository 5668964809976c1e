//go:build linux

package shm

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

// mappedRing is outside Go's heap, where the race detector would object to the reads that take discards.
func mappedRing(t testing.TB) *ring {
	file, err := newMemoryFile()
	require.NoError(t, err)
	defer closeAll(file)
	m, err := mapMemory(file)
	require.NoError(t, err)
	t.Cleanup(m.unmap)
	return &m.toDialler
}

func bytesOf(r *ring) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(r)), unsafe.Sizeof(*r)) }

func TestTheLayoutIsThatOfItsVersion(t *testing.T) {
	got := []uintptr{layoutVersion, memorySize, unsafe.Offsetof(ring{}.asleep), unsafe.Offsetof(ring{}.slots), unsafe.Offsetof(slot{}.data)}
	assert.Equal(t, []uintptr{1, 590_080, 64, 128, 16}, got)
}

func TestAFullRingKeepsTheNewestAsItsNumbersWrap(t *testing.T) {
	const first, count = math.MaxUint32 - 900, 1000
	shared := mappedRing(t)
	w, r, buffer := writer{shared, first}, reader{shared, first}, new([tandem.MaxPacket]byte)
	for number := range uint32(count) {
		w.put(numbered(number), 0)
	}
	for want := uint32(count - ringSlots); want < count; want++ {
		packet, _, ok := r.take(buffer, 0)
		require.True(t, ok)
		require.Equal(t, want, numberOf(t, packet))
	}
	assert.True(t, r.caughtUp())
}

func TestAWriterThatLapsItsReaderTearsNoPacket(t *testing.T) {
	shared := mappedRing(t)
	var packets [2][tandem.MaxPacket]byte
	for i := range packets[1] {
		packets[1][i] = 0xff
	}
	var stop atomic.Bool
	var writing sync.WaitGroup
	defer writing.Wait()
	defer stop.Store(true)
	writing.Go(func() {
		for w := (writer{ring: shared}); !stop.Load(); {
			w.put(packets[w.next/ringSlots%2][:], 0)
		}
	})
	r, buffer := reader{ring: shared}, new([tandem.MaxPacket]byte)
	for taken := 0; taken < 200_000; {
		r.next -= ringSlots // to the slot that is about to be overwritten
		if _, _, ok := r.take(buffer, 0); !ok {
			runtime.Gosched()
		} else if taken++; *buffer != packets[(r.next-1)/ringSlots%2] {
			t.Fatalf("packet %d is torn", r.next-1)
		}
	}
}

// FuzzReader scribbles on a ring that is in use. Its reader must run dry within one lap,
// and hear an honest writer afterwards.
func FuzzReader(f *testing.F) {
	const firstSlot = uint32(unsafe.Offsetof(ring{}.slots))
	f.Add(uint16(3), uint32(0), []byte{0xff, 0xff, 0xff, 0x7f})            // a count far ahead
	f.Add(uint16(300), uint32(0), []byte{1, 0, 0, 0})                      // a count that went back
	f.Add(uint16(3), firstSlot, []byte{0, 0, 0, 0})                        // a write that stopped half-way
	f.Add(uint16(3), firstSlot+4, []byte{0x4d, 0x04, 0, 0})                // one byte too many
	f.Add(uint16(3), firstSlot+4, []byte{0xff, 0xff, 0xff, 0xff, 0, 0, 1}) // a size that is negative as an int32
	shared := mappedRing(f)
	f.Fuzz(func(t *testing.T, sent uint16, offset uint32, scribble []byte) {
		raw := bytesOf(shared)
		clear(raw)
		w, r, buffer := writer{ring: shared}, reader{ring: shared}, new([tandem.MaxPacket]byte)
		for range sent % (3 * ringSlots) {
			w.put([]byte("before"), 0)
		}
		copy(raw[offset%uint32(len(raw)):], scribble)
		drain := func() (last string) {
			for taken := 0; !r.caughtUp(); taken++ {
				require.Less(t, taken, ringSlots)
				if packet, _, ok := r.take(buffer, 0); ok {
					last = string(packet)
				}
			}
			return last
		}
		drain()
		w.put([]byte("which a reader that was sent one ahead may miss"), 0)
		drain()
		w.put([]byte("after"), 0)
		require.Equal(t, "after", drain())
	})
}
