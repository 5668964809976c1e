package delta

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const nobody = 1 << 30

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // cannot fail
	return data
}

// worst returns the largest of several deltas in a row, and the last state's size.
func worst(t *testing.T, s *scene, change func()) (size, state int) {
	base := s.save()
	for range 4 {
		change()
		target := s.save()
		size, base = max(size, roundTrip(t, base, target)), target
	}
	return size, len(base)
}

func TestSpawnsAndRemovalsCostWhatTheyChange(t *testing.T) {
	// An entity has 52 bytes, or about 86 with cargo. A removal moves another, and frees a slot.
	for kind, each := range map[worldKind]int{plain: 60, sparse: 65, laden: 100} {
		for _, c := range []struct{ entities, spawns, removals int }{
			{1000, 1, 0}, {1000, 0, 1}, {1000, 1, 1}, {1000, 5, 3}, {1000, 100, 0}, {1000, 0, 30}, {10_000, 1, 0}, {10_000, 100, 50},
		} {
			for _, oneIn := range []int{nobody, 50, 1} {
				name := fmt.Sprintf("%s, %+v, 1 in %d moving", kind, c, oneIn)
				still, busy := newScene(t, kind, c.entities), newScene(t, kind, c.entities)
				moving, _ := worst(t, still, func() { still.move(oneIn) })
				size, state := worst(t, busy, func() { busy.move(oneIn); busy.remove(c.removals); busy.spawn(c.spawns) })
				t.Logf("%s: %d of %d bytes, and %d for moving alone", name, size, state, moving)
				slack := 100
				if oneIn == 1 { // searches are rarer when much changes
					slack = moving / 5
				}
				assert.Less(t, size, moving*max(c.entities, busy.Bodies.Len())/c.entities+slack+each*(c.spawns+c.removals), name)
			}
		}
	}
}

func TestEntitiesThatChangeSizeCostAFewBytesEach(t *testing.T) {
	for _, entities := range []int{1000, 10_000} {
		for _, oneIn := range []int{50, 10, 1} {
			s := newScene(t, laden, entities)
			size, state := worst(t, s, func() { s.resize(oneIn); s.spawn(1) })
			t.Logf("1 in %d of %d: %d of %d bytes", oneIn, entities, size, state)
			assert.Less(t, size, 200+17*entities/oneIn, "1 in %d of %d", oneIn, entities)
		}
	}
}

func TestBlocksAreFoundWhereverTheyWent(t *testing.T) {
	for _, size := range []int{10_000, 4 << 20} {
		base := noise(0, size)
		a, b := size/3, 2*size/3
		for name, target := range map[string][]byte{
			"grown":   slices.Insert(slices.Clone(base), a, 1, 2, 3),
			"cut":     slices.Concat(base[:a/2], base[a:b], base[b+a/2:]),
			"swapped": slices.Concat(base[b:], base[a:b], base[:a]),
		} {
			assert.Less(t, roundTrip(t, base, target), 32, "%s, of %d bytes", name, size)
		}
	}
}

func TestATargetMayBeManyTimesItsBase(t *testing.T) {
	require.Less(t, roundTrip(t, make([]byte, 1000), make([]byte, 1<<20)), 1<<20)
}

type pair struct {
	name         string
	base, target []byte
}

func pairs(t testing.TB) (all []pair) {
	add := func(name string, kind worldKind, entities int, change func(*scene)) {
		s := newScene(t, kind, entities)
		base := s.save()
		change(s)
		all = append(all, pair{name, base, s.save()})
	}
	for _, entities := range []int{4, 1000, 10_000} {
		add(fmt.Sprint("2% of ", entities), plain, entities, func(s *scene) { s.move(50) })
		add(fmt.Sprint("2% and a spawn of ", entities), plain, entities, func(s *scene) { s.move(50); s.spawn(1) })
	}
	add("2% of mostly zero", sparse, 1000, func(s *scene) { s.move(50) })
	add("all", plain, 1000, func(s *scene) { s.move(1) })
	add("all and 100 spawns", plain, 1000, func(s *scene) { s.move(1); s.spawn(100) })
	add("all resized", laden, 1000, func(s *scene) { s.resize(1) })
	few := func(data []byte) []byte {
		for i := range data {
			data[i] &= 3
		}
		return data
	}
	return append(all, pair{"noise", noise(1, 64<<10), noise(2, 64<<10)}, pair{"noise of 4 values", few(noise(1, 64<<10)), few(noise(2, 64<<10))})
}

func TestNothingIsAllocated(t *testing.T) {
	for _, p := range pairs(t) {
		changes, target := Append(nil, p.base, p.target), make([]byte, len(p.target))
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			changes = Append(changes[:0], p.base, p.target)
			target, _ = AppendTarget(target[:0], p.base, changes, len(p.target))
		}), p.name)
		assert.Equal(t, p.target, target, p.name)
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, p := range pairs(b) {
		b.Run(p.name, func(b *testing.B) {
			var changes []byte
			b.SetBytes(int64(len(p.target)))
			for b.Loop() {
				changes = Append(changes[:0], p.base, p.target)
			}
			b.ReportMetric(float64(len(changes)), "bytes")
		})
	}
}
