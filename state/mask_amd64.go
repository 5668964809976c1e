//go:build !purego

package state

import "golang.org/x/sys/cpu"

// copyBlocks masks as many whole blocks as it can, and returns their bytes.
func copyBlocks(dst, src, mask []byte) int {
	size := len(src) &^ (maskBlock - 1)
	if size == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	copyAVX2(&dst[:size][0], &src[0], &mask[:size][0], size)
	return size
}

// cleanBlocks returns how many leading bytes of src it knows to have no stray bit.
func cleanBlocks(src, mask []byte) int {
	size := len(src) &^ (maskBlock - 1)
	if size == 0 || !cpu.X86.HasAVX2 || !cleanAVX2(&src[0], &mask[:size][0], size) {
		return 0
	}
	return size
}

//go:noescape
func copyAVX2(dst, src, mask *byte, size int)

//go:noescape
func cleanAVX2(src, mask *byte, size int) bool
