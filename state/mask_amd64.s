//go:build !purego

#include "textflag.h"

// In both functions size is a positive multiple of 64.

// func copyAVX2(dst, src, mask *byte, size int)
TEXT ·copyAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ mask+16(FP), DX
	MOVQ size+24(FP), CX
	XORQ AX, AX

loop:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 32(SI)(AX*1), Y1
	VPAND   (DX)(AX*1), Y0, Y0
	VPAND   32(DX)(AX*1), Y1, Y1
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDQ    $64, AX
	CMPQ    AX, CX
	JB      loop
	VZEROUPPER
	RET

// func cleanAVX2(src, mask *byte, size int) bool
TEXT ·cleanAVX2(SB), NOSPLIT, $0-25
	MOVQ  src+0(FP), SI
	MOVQ  mask+8(FP), DX
	MOVQ  size+16(FP), CX
	XORQ  AX, AX
	VPXOR Y2, Y2, Y2

loop:
	VMOVDQU (DX)(AX*1), Y0
	VMOVDQU 32(DX)(AX*1), Y1
	VPANDN  (SI)(AX*1), Y0, Y0
	VPANDN  32(SI)(AX*1), Y1, Y1
	VPOR    Y0, Y1, Y0
	VPOR    Y0, Y2, Y2
	ADDQ    $64, AX
	CMPQ    AX, CX
	JB      loop
	VPTEST  Y2, Y2
	SETEQ   ret+24(FP)
	VZEROUPPER
	RET
