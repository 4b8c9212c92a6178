package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// quadwords declares a vector of eight.
func quadwords(name string, value func(i int) int) operand.Mem {
	address := build.GLOBL(name, build.RODATA|build.NOPTR)
	for i := range 8 {
		build.DATA(8*i, operand.U64(value(i)))
	}
	return address
}

// These part two vectors into their even and their odd quadwords, and weave those together again.
var (
	evens, odds  = quadwords("evens", func(i int) int { return 2 * i }), quadwords("odds", func(i int) int { return 2*i + 1 })
	wovenFirst   = quadwords("wovenFirst", func(i int) int { return i/2 + i%2*8 })
	wovenSecond  = quadwords("wovenSecond", func(i int) int { return 4 + i/2 + i%2*8 })
	lastBitPlace = quadwords("lastBitPlace", func(int) int { return 63 })
)

// firstPairs takes eight hits at a time. A hit is two quadwords: its mask, and its row with its column.
// A panel is as wide as a mask here, so no bit goes on into the next row.
func firstPairs() {
	build.TEXT("firstPairsAVX512", build.NOSPLIT, "func(pairs, hits *byte, count int, rows, columns *byte) int")
	pairs, hits, count, columns, kept := pointer("pairs"), pointer("hits"), param("count"), pointer("columns"), pointer("hits")
	made := func(instruction func(...operand.Op), operands ...operand.Op) reg.VecVirtual {
		v := build.ZMM()
		instruction(append(operands, v)...)
		return v
	}
	choose := func(order operand.Mem, first, second reg.VecVirtual) reg.VecVirtual {
		v := avx512.load(order)
		build.VPERMI2Q(second, first, v)
		return v
	}
	numbered, numbers, bits, allBits := build.K(), pointer("rows"), build.GP64(), build.GP64()
	rows, minusOne := avx512.zero(), avx512.zero()
	build.KXORW(numbered, numbered, numbered)
	build.TESTQ(numbers.Base, numbers.Base)
	build.JZ(operand.LabelRef("loaded"))
	build.KXNORW(numbered, numbered, numbered)
	build.VMOVDQU(numbers, rows.AsY())
	build.Label("loaded")
	build.VPTERNLOGQ(operand.U8(0xff), minusOne, minusOne, minusOne)
	build.MOVQ(operand.I32(-1), allBits)

	build.Label("eight")
	taken, present, halves := build.GP64(), build.K(), []reg.OpmaskVirtual{build.K(), build.K()}
	build.MOVQ(operand.U32(8), taken)
	build.CMPQ(count, taken)
	build.CMOVQLT(count, taken)
	build.BZHIQ(taken, allBits, bits)
	build.KMOVB(bits.As32(), present)
	build.ADDQ(taken, taken)
	build.BZHIQ(taken, allBits, bits)
	build.KMOVW(bits.As32(), halves[0])
	build.KSHIFTRW(operand.U8(8), halves[0], halves[1])
	first, second := build.ZMM(), build.ZMM()
	build.VMOVDQU64_Z(hits, halves[0], first)
	build.VMOVDQU64_Z(hits.Offset(64), halves[1], second)
	masks, places := choose(evens, first, second), choose(odds, first, second)
	rest := made(build.VPANDQ, masks, made(build.VPADDQ, minusOne, masks))

	lowest := made(build.VPXORQ, lastBitPlace, made(build.VPLZCNTQ, made(build.VPXORQ, masks, rest)))
	column, wanted, gathered := made(build.VPADDQ, lowest, made(build.VPSRLQ, operand.U8(32), places)), build.K(), avx2.zero()
	build.KMOVB(present, wanted)
	build.VPGATHERQD(columns.Idx(column, 4), wanted, gathered)
	pair, wide := made(build.VMOVDQA64, places), build.ZMM()
	build.VPERMD(rows, places, numbered, pair)
	build.VPMOVZXDQ(gathered, wide)
	build.VPUNPCKLDQ(wide, pair, first)
	build.VPUNPCKHDQ(wide, pair, second)
	build.VPUNPCKLQDQ(second, first, pair)
	build.VMOVDQU64(pair, present, pairs)

	more := build.K()
	build.VPTESTMQ(rest, rest, more)
	build.VPCOMPRESSQ(rest, more, rest)
	build.VPCOMPRESSQ(places, more, places)
	build.VMOVDQU64(choose(wovenFirst, rest, places), halves[0], kept)
	build.VMOVDQU64(choose(wovenSecond, rest, places), halves[1], kept.Offset(64))
	build.KMOVB(more, bits.As32())
	build.POPCNTL(bits.As32(), bits.As32())
	build.SHLQ(operand.U8(4), bits)
	build.ADDQ(bits, kept.Base)
	advance(hits, 128)
	advance(pairs, 64)
	build.SUBQ(operand.U8(8), count)
	build.JG(operand.LabelRef("eight"))
	hitList{next: kept}.returnCount()
	finish()
}
