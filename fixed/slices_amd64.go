//go:build !purego

package fixed

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// vectorUnit says whether the functions here do anything. Each returns how many
// elements it has dealt with.
var vectorUnit = cpu.X86.HasAVX2

const lanes = 4 // Vec2s in a register

// vectorPart returns how many of n elements fill whole registers.
func vectorPart(n int) int {
	if !vectorUnit {
		return 0
	}
	return n &^ (lanes - 1)
}

func mulAddVector(dst, src []Vec2, k Num) int {
	n := vectorPart(len(src))
	if n == 0 || k == 0 {
		return n
	}
	// With dst just ahead of src, an element depends on another in its register.
	if ahead := uintptr(unsafe.Pointer(&dst[0])) - uintptr(unsafe.Pointer(&src[0])); ahead > 0 && ahead < lanes*unsafe.Sizeof(Vec2{}) {
		return 0
	}
	// From this magnitude on, a product saturates. Capping operands there keeps
	// every rounded product within 32 bits.
	saturating := min(1<<(31+fracBits)/magnitude(int64(k))+1, 1<<31)
	mulAddAVX2(dst[:n], src[:n], k, uint32(saturating))
	return n
}

func squaredDistsVector(dst []uint64, points []Vec2, center Vec2) int {
	n := vectorPart(len(points))
	if n > 0 {
		squaredDistsAVX2(dst[:n], points[:n], center)
	}
	return n
}

func appendWithinVector(dst []int, points []Vec2, center Vec2, limit uint64) ([]int, int) {
	n := vectorPart(len(points))
	for first := 0; first < n; first += 64 {
		for found := withinAVX2(points[first:min(first+64, n)], center, limit); found != 0; found &= found - 1 {
			dst = append(dst, first+bits.TrailingZeros64(found))
		}
	}
	return dst, n
}

// The assembly takes slices whose length is a positive multiple of lanes.

//go:noescape
func mulAddAVX2(dst, src []Vec2, k Num, saturating uint32)

//go:noescape
func squaredDistsAVX2(dst []uint64, points []Vec2, center Vec2)

// withinAVX2 sets a bit for each of up to 64 points whose squared distance is at most limit.
//
//go:noescape
func withinAVX2(points []Vec2, center Vec2, limit uint64) uint64
