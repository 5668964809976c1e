package state

import (
	"testing"
	"time"
	"unsafe"
)

// BenchmarkMebibyte reports saving and loading as multiples of a plain copy of
// the same memory, timed in the same loop. It compares the fastest round of
// each, which other work on the machine disturbs least.
func BenchmarkMebibyte(b *testing.B) {
	type dense struct{ X, Y, VX, VY int32 }
	type padded struct {
		X, Y   int32
		Alive  bool
		Health int16
		Team   uint8
	}
	type cached struct {
		X, Y, Z int32
		Glow    float32 `state:"-"`
	}
	b.Run("integers", againstCopy[struct{ Units [1 << 16]dense }])
	b.Run("floats", againstCopy[struct {
		Units [1 << 16]struct{ X, Y, VX, VY float32 }
	}])
	b.Run("bools and padding", againstCopy[struct{ Units [1 << 16]padded }])
	b.Run("field left out", againstCopy[struct{ Units [1 << 16]cached }])
}

func againstCopy[T any](b *testing.B) {
	codec, value := floatCodecOf[T](b), new(T)
	encoded := codec.Append(nil, value)
	raw := memory(unsafe.Pointer(value), int(unsafe.Sizeof(*value)))
	buffer := make([]byte, len(raw))
	copying, appending, loading := time.Hour, time.Hour, time.Hour
	for b.Loop() {
		copying = min(copying, timeWarm(func() { copy(buffer, raw) }))
		appending = min(appending, timeWarm(func() { encoded = codec.Append(buffer[:0], value) }))
		loading = min(loading, timeWarm(func() {
			if err := codec.Load(value, encoded); err != nil {
				b.Fatal(err)
			}
		}))
	}
	b.ReportMetric(float64(appending)/float64(copying), "append/copy")
	b.ReportMetric(float64(loading)/float64(copying), "load/copy")
}

// timeWarm times a second call, so that no contender warms the cache for the next.
func timeWarm(f func()) time.Duration {
	f()
	start := time.Now()
	f()
	return time.Since(start)
}
