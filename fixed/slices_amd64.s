//go:build !purego

#include "textflag.h"

// func mulAddAVX2(dst, src []Vec2, k Num, saturating uint32)
//
// It multiplies magnitudes, for which ties away from zero are ties up. Where the
// product is negative it complements dst before and after adding, which
// subtracts, so that only Max needs guarding.
TEXT ·mulAddAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), CX
	MOVL         k+48(FP), AX
	VMOVD        AX, X8
	VPBROADCASTD X8, Y8              // k
	VPABSD       Y8, Y9              // |k|
	MOVL         saturating+52(FP), AX
	VMOVD        AX, X10
	VPBROADCASTD X10, Y10
	VPCMPEQD     Y11, Y11, Y11
	VPSRLD       $1, Y11, Y12        // Max
	VPSRLQ       $63, Y11, Y11
	VPSLLQ       $15, Y11, Y11       // Half, in 64 bits
	XORQ         AX, AX

	PCALIGN $32

next:
	VMOVDQU  (SI)(AX*8), Y0
	VPABSD   Y0, Y1
	VPMINUD  Y10, Y1, Y1
	VPSHUFD  $0xf5, Y1, Y2
	VPMULUDQ Y9, Y1, Y1         // the Xs
	VPMULUDQ Y9, Y2, Y2         // the Ys
	VPADDQ   Y11, Y1, Y1
	VPADDQ   Y11, Y2, Y2
	VPSRLQ   $16, Y1, Y1
	VPSLLQ   $16, Y2, Y2
	VPBLENDD $0xaa, Y2, Y1, Y1  // the rounded magnitudes
	VPXOR    Y8, Y0, Y0
	VPSRAD   $31, Y0, Y0        // -1 where the product is negative
	VPSUBD   Y0, Y12, Y2
	VPMINUD  Y2, Y1, Y1         // saturated, at the magnitude of Max or Min
	VPXOR    (DI)(AX*8), Y0, Y3
	VPSUBD   Y1, Y12, Y2
	VPMINSD  Y2, Y3, Y3         // so that the sum stops at Max
	VPADDD   Y1, Y3, Y3
	VPXOR    Y0, Y3, Y3
	VMOVDQU  Y3, (DI)(AX*8)
	ADDQ     $4, AX
	CMPQ     AX, CX
	JB       next
	VZEROUPPER
	RET

// AIM repeats the center at AX in Y8, and the largest gap, 2³¹, in Y9.
#define AIM \
	VPBROADCASTQ (AX), Y8;   \
	VPCMPEQD     Y9, Y9, Y9; \
	VPSLLD       $31, Y9, Y9

// MEASURE turns the four points in Y0 into their squared distances.
#define MEASURE \
	VPMAXSD  Y8, Y0, Y1;    \
	VPMINSD  Y8, Y0, Y0;    \
	VPSUBD   Y0, Y1, Y0;    \
	VPMINUD  Y9, Y0, Y0;    \
	VPSHUFD  $0xf5, Y0, Y1; \
	VPMULUDQ Y0, Y0, Y0;    \
	VPMULUDQ Y1, Y1, Y1;    \
	VPADDQ   Y1, Y0, Y0

// func squaredDistsAVX2(dst []uint64, points []Vec2, center Vec2)
TEXT ·squaredDistsAVX2(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ points_base+24(FP), SI
	MOVQ points_len+32(FP), CX
	LEAQ center+48(FP), AX
	AIM
	XORQ AX, AX

	PCALIGN $32

next:
	VMOVDQU (SI)(AX*8), Y0
	MEASURE
	VMOVDQU Y0, (DI)(AX*8)
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      next
	VZEROUPPER
	RET

// func withinAVX2(points []Vec2, center Vec2, limit uint64) uint64
//
// It goes backwards, so that the first point ends in the lowest bit.
TEXT ·withinAVX2(SB), NOSPLIT, $0-48
	MOVQ         points_base+0(FP), SI
	MOVQ         points_len+8(FP), CX
	LEAQ         center+24(FP), AX
	AIM
	MOVQ         limit+32(FP), AX
	INCQ         AX
	VMOVQ        AX, X10
	VPBROADCASTQ X10, Y10
	XORQ         AX, AX

	PCALIGN $32

next:
	VMOVDQU   -32(SI)(CX*8), Y0
	MEASURE
	VPSUBQ    Y10, Y0, Y0 // negative within the limit
	VMOVMSKPD Y0, DX
	SHLQ      $4, AX
	ORQ       DX, AX
	SUBQ      $4, CX
	JNZ       next
	MOVQ      AX, ret+40(FP)
	VZEROUPPER
	RET
