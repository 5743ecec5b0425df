//go:build !purego

#include "textflag.h"

// Y0 to Y11 accumulate, two registers for each of six rows. Y12 and Y13 hold
// one component of the sixteen queries.

#define ROW(address, scratch, low, high) \
	VBROADCASTSS address, scratch   \
	VFMADD231PS  Y12, scratch, low  \
	VFMADD231PS  Y13, scratch, high

// STEP adds the products of the component i places ahead.
#define STEP(i) \
	VMOVUPS (64*i)(DI), Y12               \
	VMOVUPS (64*i+32)(DI), Y13            \
	ROW((4*i)(SI), Y14, Y0, Y1)           \
	ROW((4*i)(SI)(DX*1), Y15, Y2, Y3)     \
	ROW((4*i)(SI)(DX*2), Y14, Y4, Y5)     \
	ROW((4*i)(BX), Y15, Y6, Y7)           \
	ROW((4*i)(BX)(DX*1), Y14, Y8, Y9)     \
	ROW((4*i)(BX)(DX*2), Y15, Y10, Y11)

#define ADVANCE(n) \
	ADDQ $(4*n), SI  \
	ADDQ $(4*n), BX  \
	ADDQ $(64*n), DI \
	SUBQ $n, CX

#define CLEAR(low, high) \
	VXORPS low, low, low \
	VXORPS high, high, high

#define HIGHEST(low, high) \
	VMAXPS low, Y14, Y14 \
	VMAXPS high, Y15, Y15

#define STORE(row, low, high) \
	VMOVUPS low, (64*row)(AX) \
	VMOVUPS high, (64*row+32)(AX)

#define AT_LEAST $13

// func tile(rows, panel *float32, dim int, floors *[16]float32, estimates *[6][16]float32) bool
TEXT ·tile(SB), NOSPLIT, $0-41
	MOVQ rows+0(FP), SI
	MOVQ panel+8(FP), DI
	MOVQ dim+16(FP), CX
	LEAQ (CX*4), DX     // bytes in a row
	LEAQ (SI)(DX*2), BX
	ADDQ DX, BX         // the fourth row
	LEAQ (BX)(DX*2), R8
	ADDQ DX, R8         // the next tile's rows
	CLEAR(Y0, Y1)
	CLEAR(Y2, Y3)
	CLEAR(Y4, Y5)
	CLEAR(Y6, Y7)
	CLEAR(Y8, Y9)
	CLEAR(Y10, Y11)
	CMPQ CX, $4
	JLT  ones

fours:
	PREFETCHT1 (R8)
	PREFETCHT1 64(R8)
	ADDQ $96, R8
	STEP(0)
	STEP(1)
	STEP(2)
	STEP(3)
	ADVANCE(4)
	CMPQ CX, $4
	JGE  fours

ones:
	TESTQ CX, CX
	JZ    compare
	STEP(0)
	ADVANCE(1)
	JMP   ones

compare:
	VMAXPS Y0, Y2, Y14
	VMAXPS Y1, Y3, Y15
	HIGHEST(Y4, Y5)
	HIGHEST(Y6, Y7)
	HIGHEST(Y8, Y9)
	HIGHEST(Y10, Y11)
	MOVQ   floors+24(FP), AX
	VCMPPS AT_LEAST, (AX), Y14, Y14
	VCMPPS AT_LEAST, 32(AX), Y15, Y15
	VORPS  Y14, Y15, Y14
	VPTEST Y14, Y14
	SETNE  ret+40(FP)
	JEQ    done

	MOVQ estimates+32(FP), AX
	STORE(0, Y0, Y1)
	STORE(1, Y2, Y3)
	STORE(2, Y4, Y5)
	STORE(3, Y6, Y7)
	STORE(4, Y8, Y9)
	STORE(5, Y10, Y11)

done:
	VZEROUPPER
	RET
