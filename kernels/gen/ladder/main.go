// Command ladder generates the amd64 kernels that count ranks. Their contracts
// are on the portable versions in package kernels.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../../internal/kernels/ladder_amd64.s

// Float predicates.
const atLeast, above = operand.U8(13), operand.U8(14)

// ladderShift turns a row into the place of its Ladder.
const ladderShift = operand.U8(6)

func main() {
	build.ConstraintExpr("!noasm")
	climbAVX2()
	climbAVX512()
	transpose()
	sift()
	build.Generate()
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func pointer(name string) operand.Mem { return operand.Mem{Base: param(name)} }

// repeat runs body count times, counting the register down; count must be positive.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

// words declares a vector of 32 words.
func words(name string, word func(i int) int) operand.Mem {
	address := build.GLOBL(name, build.RODATA|build.NOPTR)
	for i := 0; i < 32; i += 4 {
		var four uint64
		for j := range 4 {
			four |= uint64(uint16(word(i+j))) << (16 * j)
		}
		build.DATA(2*i, operand.U64(four))
	}
	return address
}

func everyWord(name string, word int) operand.Mem { return words(name, func(int) int { return word }) }

func everyFloat(name string, value float32) operand.Mem {
	return words(name, func(i int) int { return int(math.Float32bits(value) >> (i % 2 * 16)) })
}

// made returns a new vector, which the instruction writes from the operands.
func made(instruction func(...operand.Op), operands ...operand.Op) reg.VecVirtual {
	v := build.YMM()
	instruction(append(operands, v)...)
	return v
}

// wide is made for 512 bits.
func wide(instruction func(...operand.Op), operands ...operand.Op) reg.VecVirtual {
	v := build.ZMM()
	instruction(append(operands, v)...)
	return v
}

// returnCount returns the number of items, each of 2^shift bytes, from a parameter up to end.
func returnCount(list string, end operand.Mem, shift operand.U8) {
	build.SUBQ(param(list), end.Base)
	build.SHRQ(shift, end.Base)
	build.Store(end.Base, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}

// transpose loads eight columns of rows i and i+8 into the halves of a vector, so that no shuffle crosses halves.
func transpose() {
	build.TEXT("transposeAVX2", build.NOSPLIT, "func(dst *byte, dstStride int, src *byte, srcStride, sixteens int)")
	dst, dstStride, src, srcStride := pointer("dst"), param("dstStride"), pointer("src"), param("srcStride")
	eightRows := build.GP64()
	build.MOVQ(srcStride, eightRows)
	build.SHLQ(operand.U8(4), eightRows)
	repeat("sixteen", param("sixteens"), func() {
		out := operand.Mem{Base: build.GP64()}
		build.MOVQ(dst.Base, out.Base)
		for offset := 0; offset < 64; offset += 16 {
			var vectors [8]reg.VecVirtual
			row := operand.Mem{Base: build.GP64()}
			build.LEAQ(src.Offset(offset), row.Base)
			for i := range vectors {
				vectors[i] = build.YMM()
				build.VBROADCASTI128(row, vectors[i])
				build.VINSERTI128(operand.U8(1), row.Idx(eightRows, 1), vectors[i], vectors[i])
				build.LEAQ(row.Idx(srcStride, 2), row.Base)
			}
			for range 3 { // Three perfect shuffles exchange the bits that number rows and columns.
				before := vectors
				for i := range 4 {
					vectors[2*i], vectors[2*i+1] = made(build.VPUNPCKLWD, before[i+4], before[i]), made(build.VPUNPCKHWD, before[i+4], before[i])
				}
			}
			for _, column := range vectors {
				build.VMOVUPS(column, out)
				build.LEAQ(out.Idx(dstStride, 2), out.Base)
			}
		}
		build.LEAQ(src.Idx(eightRows, 2), src.Base)
		build.ADDQ(operand.U32(32), dst.Base)
	})
	build.VZEROUPPER()
	build.RET()
}

func sift() {
	// These are siftNarrowing and siftFloor of package kernels.
	narrowing, floor := everyFloat("narrowing", 1-0x1p-20), everyFloat("floor", 0x1p-99)
	build.TEXT("siftAVX2", build.NOSPLIT, "func(sums, ladders, pairs, lower *byte, count int, widening float32, unsure *byte) int")
	sums, ladders, pairs, lower, unsure := pointer("sums"), pointer("ladders"), pointer("pairs"), pointer("lower"), pointer("unsure")
	widening := made(build.VBROADCASTSS, build.Load(build.Param("widening"), build.XMM()))
	count := param("count")
	repeat("pair", count, func() {
		const ahead = 24 // the rows come in no order
		later, laterRow := operand.Mem{Base: build.GP64()}, build.GP64()
		build.LEAQ(pairs.Offset(8*ahead), later.Base)
		build.CMPQ(count, operand.U8(ahead))
		build.CMOVQLE(pairs.Base, later.Base)
		build.MOVL(later, laterRow.As32())
		build.PREFETCHT0(sums.Idx(laterRow, 8))
		build.SHLQ(ladderShift, laterRow)
		build.PREFETCHT0(ladders.Idx(laterRow, 1))
		pair, row, offset := build.GP64(), build.GP64(), build.GP64()
		build.MOVQ(pairs, pair)
		build.MOVL(pair.As32(), row.As32())
		build.MOVQ(row, offset)
		build.SHLQ(ladderShift, offset)
		value := made(build.VBROADCASTSS, lower)
		low, high := made(build.VMULPS, narrowing, value), made(build.VADDPS, floor, made(build.VMULPS, widening, value))
		first, second := made(build.VMOVUPS, ladders.Idx(offset, 1)), made(build.VMOVUPS, ladders.Idx(offset, 1).Offset(32))
		compare := func(predicate operand.U8, to reg.VecVirtual) reg.VecVirtual {
			return made(build.VPACKSSDW, made(build.VCMPPS, predicate, to, second), made(build.VCMPPS, predicate, to, first))
		}
		// Bytes 0 and 2 of the mask mark the rungs that are surely further, and bytes 1 and 3 those that may be. Bit 23 is for the last number.
		surely, maybe := build.GP64(), build.GP64()
		build.VPMOVMSKB(made(build.VPACKSSWB, compare(atLeast, low), compare(above, high)), surely.As32())
		build.RORXL(operand.U8(8), surely.As32(), maybe.As32())
		build.ANDL(operand.U32(0x007f00ff), surely.As32()) // the last number is no rung
		build.ANDL(operand.U32(0x00ff00ff), maybe.As32())
		// Few pairs stay in doubt. A branch also spares the load of a sum from waiting to learn where they are stored.
		build.CMPL(surely.As32(), maybe.As32())
		build.JEQ(operand.LabelRef("sure"))
		build.MOVQ(pair, unsure)
		build.ADDQ(operand.U8(8), unsure.Base)
		build.XORQ(surely, surely)
		build.Label("sure")
		build.POPCNTQ(surely, surely)
		build.ADDQ(surely, sums.Idx(row, 8))
		build.ADDQ(operand.U8(8), pairs.Base)
		build.ADDQ(operand.U8(4), lower.Base)
	})
	returnCount("unsure", unsure, 3)
}
