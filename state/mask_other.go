//go:build !amd64 || purego

package state

import "encoding/binary"

// copyBlocks masks as many whole blocks as src has, and returns their bytes.
func copyBlocks(dst, src, mask []byte) int {
	done := 0
	for ; done+maskBlock <= len(src); done += maskBlock {
		d, s, m := (*[maskBlock]byte)(dst[done:]), (*[maskBlock]byte)(src[done:]), (*[maskBlock]byte)(mask[done:])
		for i := 0; i <= maskBlock-16; i += 16 {
			binary.NativeEndian.PutUint64(d[i:], word(s[:], i)&word(m[:], i))
			binary.NativeEndian.PutUint64(d[i+8:], word(s[:], i+8)&word(m[:], i+8))
		}
	}
	return done
}

// cleanBlocks returns how many leading bytes of src it knows to have no stray bit.
func cleanBlocks(src, mask []byte) int {
	done := 0
	for ; done+maskBlock <= len(src); done += maskBlock {
		s, m := src[done:][:maskBlock], mask[done:][:maskBlock]
		low := word(s, 0)&^word(m, 0) | word(s, 8)&^word(m, 8) | word(s, 16)&^word(m, 16) | word(s, 24)&^word(m, 24)
		high := word(s, 32)&^word(m, 32) | word(s, 40)&^word(m, 40) | word(s, 48)&^word(m, 48) | word(s, 56)&^word(m, 56)
		if low|high != 0 {
			break
		}
	}
	return done
}
