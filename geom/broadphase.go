package geom

import (
	"math/bits"
	"slices"

	"github.com/tandem/tandem/fixed"
)

// Pair is two indices of the bounds given to [BroadPhase.Build], with A < B.
type Pair struct{ A, B int32 }

// BroadPhase finds which of many bounds touch, whatever their sizes. It has nothing to tune, and
// its results depend only on the last Build, so a Step that builds it can leave it out of the state
// with the tag `state:"-"`. The zero value is empty.
type BroadPhase struct {
	// A binary tree whose leaves are the bounds, in the order of a Hilbert curve through their
	// middles. Node i has the children 2i and 2i+1, and the leaves are the second half.
	nodes   []Rect
	indices []int32 // of the leaves, without those that only fill the tree

	keys, spare []uint64 `state:"-"`
	batches     []Pair   `state:"-"` // of nodes, for each level of a search
}

// Build replaces the contents with a copy of bounds, in linear time.
func (p *BroadPhase) Build(bounds []Rect) {
	middles := nowhere()
	for _, r := range bounds {
		if !r.empty() {
			middles = middles.union(Rect{r.middle(), r.middle()})
		}
	}
	indexBits := bits.Len(uint(len(bounds)))
	extentBits := bits.Len32(max(uint32(middles.Max.X-middles.Min.X), uint32(middles.Max.Y-middles.Min.Y)))
	axisBits := min(maxAxisBits, (64-indexBits)/2) &^ 1
	shift := max(extentBits-axisBits, 0)
	p.keys = p.keys[:0]
	for i, r := range bounds {
		if !r.empty() {
			at := r.middle()
			p.keys = append(p.keys, hilbert(uint32(at.X-middles.Min.X)>>shift, uint32(at.Y-middles.Min.Y)>>shift, axisBits)<<indexBits|uint64(i))
		}
	}
	p.sortKeys(indexBits, indexBits+2*axisBits)

	leaves := 1 << bits.Len(uint(max(len(p.keys), 1)-1))
	p.nodes, p.indices = resize(p.nodes, 2*leaves), resize(p.indices, len(p.keys))
	for i, key := range p.keys {
		p.indices[i] = int32(key & (1<<indexBits - 1))
		p.nodes[leaves+i] = bounds[p.indices[i]]
	}
	for i := leaves + len(p.keys); i < 2*leaves; i++ {
		p.nodes[i] = nowhere()
	}
	for i := leaves - 1; i > 0; i-- {
		p.nodes[i] = p.nodes[2*i].union(p.nodes[2*i+1])
	}
}

func (r Rect) middle() fixed.Vec2 {
	return fixed.Vec2{X: r.Min.X>>1 + r.Max.X>>1, Y: r.Min.Y>>1 + r.Max.Y>>1}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// AppendTouching appends the indices of the bounds that touch area, in ascending order. For a sweep
// or a ray, ask for its [Rect.Swept]. It only reads, so many may run at once.
func (p *BroadPhase) AppendTouching(dst []int, area Rect) []int {
	start, leaves := len(dst), len(p.nodes)/2
	for node := uint(1); node < uint(len(p.nodes)); {
		if p.nodes[node].Touches(area) {
			leaf := int(node) - leaves
			if leaf < 0 {
				node *= 2
				continue
			}
			if leaf < len(p.indices) {
				dst = append(dst, int(p.indices[leaf]))
			}
		}
		// On to the next sibling, of this node or of an ancestor.
		if node = (node + 1) >> bits.TrailingZeros(node+1); node == 1 {
			break
		}
	}
	slices.Sort(dst[start:])
	return dst
}

// AppendPairs appends every two bounds that touch, ordered by A and then by B. A pile of n makes
// n²/2 pairs, so if there are more than limit it stops early, appends none, and reports false.
func (p *BroadPhase) AppendPairs(dst []Pair, limit int) (pairs []Pair, ok bool) {
	leaves := len(p.nodes) / 2
	if bits.OnesCount(uint(len(p.nodes))) != 1 || len(p.indices) > leaves {
		return dst, true // never built, or forged
	}
	levels := bits.Len(uint(leaves))
	p.keys, p.batches = p.keys[:0], resize(p.batches, levels*4*batchSize)
	s := pairSearch{BroadPhase: p, limit: max(limit, 0)}
	for _, index := range p.indices {
		s.indexBits = max(s.indexBits, bits.Len32(uint32(index)))
	}
	// Any two leaves lie under exactly one pair of siblings.
	for level := 1; level < levels; level++ {
		siblings, n := p.batches[:batchSize], 0
		for node, end := int32(1)<<level, int32(2)<<level; node < end; node += 2 {
			siblings[n] = Pair{node, node + 1}
			if n += touching(&p.nodes[node], &p.nodes[node+1]); n == batchSize || node+2 == end {
				s.descend(siblings[:n], level)
				n = 0
			}
		}
	}
	if len(p.keys) > s.limit {
		return dst, false
	}
	p.sortKeys(0, 2*s.indexBits)
	for _, key := range p.keys {
		dst = append(dst, Pair{int32(key >> s.indexBits), int32(key & (1<<s.indexBits - 1))})
	}
	return dst, true
}

// batchSize is how many pairs of nodes are split at a time. Batches let the loop run without a
// branch that depends on the bounds, and keep its memory fixed.
const batchSize = 128

type pairSearch struct {
	*BroadPhase
	limit, indexBits int
}

// descend adds to keys the touching leaves under pairs of nodes, all of one level.
func (s *pairSearch) descend(pairs []Pair, level int) {
	nodes := s.nodes
	if leaves := int32(len(nodes) / 2); 1<<level == leaves {
		for _, pair := range pairs {
			if a, b := pair.A-leaves, pair.B-leaves; int(b) < len(s.indices) {
				first, second := uint32(s.indices[a]), uint32(s.indices[b])
				s.keys = append(s.keys, uint64(min(first, second))<<s.indexBits|uint64(max(first, second)))
			} else {
				s.limit-- // only a forged tree has bounds here, and they must not come free
			}
		}
		return
	}
	for ; len(pairs) > 0 && len(s.keys) <= s.limit; pairs = pairs[min(batchSize, len(pairs)):] {
		children, n := s.batches[level*4*batchSize:][:4*batchSize], 0
		for _, pair := range pairs[:min(batchSize, len(pairs))] {
			a, b := 2*pair.A, 2*pair.B
			under, over := nodes[a:a+2], nodes[b:b+2]
			children[n] = Pair{a, b}
			n += touching(&under[0], &over[0])
			children[n] = Pair{a, b + 1}
			n += touching(&under[0], &over[1])
			children[n] = Pair{a + 1, b}
			n += touching(&under[1], &over[0])
			children[n] = Pair{a + 1, b + 1}
			n += touching(&under[1], &over[1])
		}
		s.descend(children[:n], level+1)
	}
}

// touching is [Rect.Touches] as 0 or 1, without a branch.
func touching(a, b *Rect) int {
	width := int64(min(a.Max.X, b.Max.X)) - int64(max(a.Min.X, b.Min.X))
	height := int64(min(a.Max.Y, b.Max.Y)) - int64(max(a.Min.Y, b.Min.Y))
	return int((width|height)>>63) + 1
}
