package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The places of the fields of a Patch, and of a Climber's window.
const scaleAt, offsetAt, windowAt, columnAt, ownWindowAt = 0, 4, 8, 12, 4

var greatestLevel, leastRung = everyFloat("greatestLevel", math.MaxInt16), everyWord("leastRung", math.MinInt16+1)

// search adds some runs to the counts, and gives record a bit for each level of a run that is in doubt, run by run.
type search func(runs []operand.Mem, record func(mask reg.GPVirtual))

// bounds gives the least and the greatest level that may lie on each of some rungs, as int32.
type bounds func(vector func(func(...operand.Op), ...operand.Op) reg.VecVirtual, offset int) (low, high reg.VecVirtual)

// climb emits the loops over rows and runs, which it takes in groups of the given sizes, largest first. prepare takes in a ladder.
func climb(name string, groups []int, prepare func(bounds) (_ search, counts func() reg.VecVirtual)) {
	build.TEXT("climb"+name, build.NOSPLIT, "func(levels *byte, runs int, climbers *byte, rows int, ladders, sums, patch, doubts *byte) int")
	levels, climber, ladders, sums, patch, doubts := pointer("levels"), pointer("climbers"), pointer("ladders"), pointer("sums"), pointer("patch"), pointer("doubts")
	repeat("row", param("rows"), func() {
		where, place := build.GP64(), build.GP64() // a Doubt's row, and above it its column
		build.MOVL(climber, place.As32())
		build.MOVL(patch.Offset(columnAt), where.As32())
		build.SHLL(operand.U8(16), where.As32())
		build.ORL(place.As32(), where.As32())
		build.SHLQ(ladderShift, place)
		search, counts := prepare(func(vector func(func(...operand.Op), ...operand.Op) reg.VecVirtual, offset int) (low, high reg.VecVirtual) {
			spread := func(from operand.Mem) reg.VecVirtual { return vector(build.VBROADCASTSS, from) }
			low = spread(patch.Offset(offsetAt))
			build.VFNMADD231PS(ladders.Idx(place, 1).Offset(offset), spread(patch.Offset(scaleAt)), low)
			high = vector(build.VADDPS, low, vector(build.VADDPS, spread(climber.Offset(ownWindowAt)), spread(patch.Offset(windowAt))))
			for _, level := range []reg.VecVirtual{low, high} {
				build.VMINPS(greatestLevel, level, level)
				build.VCVTPS2DQ(level, level) // what is out of range becomes the least integer
			}
			return low, high
		})
		// Doubts come unpredictably, so each run is written and then kept or not.
		record := func(mask reg.GPVirtual) {
			after := build.GP64()
			build.MOVL(mask, doubts)
			build.MOVL(where.As32(), doubts.Offset(4))
			build.LEAQ(doubts.Offset(8), after)
			build.TESTL(mask, mask)
			build.CMOVQNE(after, doubts.Base)
			build.ADDL(operand.U32(32<<16), where.As32())
		}
		left := param("runs")
		for _, size := range groups {
			loop, done := fmt.Sprint("group", size), fmt.Sprint("done", size)
			build.Label(loop)
			build.CMPQ(left, operand.U8(size))
			build.JLT(operand.LabelRef(done))
			runs := make([]operand.Mem, size)
			for i := range runs {
				runs[i] = levels.Offset(64 * i)
			}
			search(runs, record)
			build.ADDQ(operand.U32(64*size), levels.Base)
			build.SUBQ(operand.U8(size), left)
			build.JMP(operand.LabelRef(loop))
			build.Label(done)
		}
		row := build.GP64()
		build.MOVL(climber, row.As32())
		addLanes(counts(), sums.Idx(row, 8))
		build.ADDQ(operand.U8(8), climber.Base)
	})
	returnCount("doubts", doubts)
}

// climbAVX2 searches 16 levels at once among the rungs, by halving. The rungs at even places fill one table of
// VPSHUFB and those at odd places another, and a lane's place is the pair of byte numbers that picks its rung.
func climbAVX2() {
	var steps [3]operand.Mem
	for i := range steps {
		steps[i] = everyWord(fmt.Sprint("step", i), 0x0101*(8>>i))
	}
	firstPlace, lowBytes := everyWord("firstPlace", 0x0100), everyWord("lowBytes", 0x00ff)
	evenThenOdd := words("evenThenOdd", func(i int) int { return 0x0100 + 0x0202*(i%4*2+i%8/4) })
	fourth, eighth := everyWord("fourth", 0x0706), everyWord("eighth", 0x0f0e)

	climb("AVX2", []int{1}, func(of bounds) (search, func() reg.VecVirtual) {
		tables := func(first, second reg.VecVirtual) (evens, odds reg.VecVirtual) {
			rungs := made(build.VPMAXSW, leastRung, made(build.VPERMQ, operand.U8(0xd8), made(build.VPACKSSDW, second, first)))
			build.VPSHUFB(evenThenOdd, rungs, rungs)
			return made(build.VPERMQ, operand.U8(0x88), rungs), made(build.VPERMQ, operand.U8(0xdd), rungs)
		}
		firstLow, firstHigh := of(made, 0)
		secondLow, secondHigh := of(made, 32)
		evens, odds := tables(firstHigh, secondHigh)
		lowEvens, lowOdds := tables(firstLow, secondLow)
		last := made(build.VPSHUFB, eighth, lowOdds)
		build.VPMINSW(last, lowEvens, lowEvens)
		build.VPMINSW(last, lowOdds, lowOdds)
		middle, second, counts := made(build.VPSHUFB, fourth, odds), build.YMM(), build.YMM()
		build.VPSRLDQ(operand.U8(2), odds, second)
		build.VPXOR(counts, counts, counts)

		sixteen := func(from operand.Mem) (sure reg.VecVirtual) {
			level := made(build.VMOVUPS, from)
			place := made(or, firstPlace, made(and, steps[0], made(build.VPCMPGTW, middle, level)))
			passes := func(table reg.VecVirtual) reg.VecVirtual {
				return made(build.VPCMPGTW, made(build.VPSHUFB, place, table), level)
			}
			for i, table := range []reg.VecVirtual{second, odds} {
				build.VPOR(made(and, steps[i+1], passes(table)), place, place)
			}
			// The low ends rise, so a level under that of the even rung is under that of the odd one too.
			passed, underEven := passes(evens), made(build.VPCMPGTW, level, made(build.VPSHUFB, place, lowEvens))
			underOdd := made(build.VPCMPGTW, level, made(build.VPSHUFB, place, lowOdds))
			sure = made(or, underEven, made(and, passed, underOdd))
			build.VPADDW(made(and, sure, made(build.VPSUBW, passed, made(and, lowBytes, place))), counts, counts)
			return sure
		}
		return func(runs []operand.Mem, record func(reg.GPVirtual)) {
			low, mask := sixteen(runs[0]), build.GP32()
			build.VPACKSSWB(sixteen(runs[0].Offset(32)), low, low)
			build.VPMOVMSKB(made(build.VPERMQ, operand.U8(0xd8), low), mask)
			build.NOTL(mask)
			record(mask)
		}, func() reg.VecVirtual { return counts }
	})
}

// climbAVX512 searches a whole run at once. Each halving has a table that starts at the rung that it looks ahead to.
// A search is one long chain of waits, so a group of runs takes each step together.
func climbAVX512() {
	const under = operand.U8(1) // a predicate
	// Packing leaves four of the high ends, then four of the low ends, and so on.
	high := func(rung int) int { return rung%16/4*8 + rung%4 }
	var steps, aheads [4]operand.Mem
	for i := range steps {
		steps[i] = everyWord(fmt.Sprint("wordStep", i), 8>>i)
		aheads[i] = words(fmt.Sprint("ahead", i), func(place int) int { return high(place*min(i, 1) + 8>>i - 1) })
	}
	lowEnds, lastEnd := words("lowEnds", func(place int) int { return high(place) + 4 }), everyWord("lastEnd", high(15)+4)
	climb("AVX512", []int{12, 4, 1}, func(of bounds) (search, func() reg.VecVirtual) {
		low, high := of(wide, 0)
		ends := wide(build.VPMAXSW, leastRung, wide(build.VPACKSSDW, low, high))
		pick := func(places operand.Mem) reg.VecVirtual { return wide(build.VPERMW, ends, wide(build.VMOVUPS, places)) }
		var tables [4]reg.VecVirtual
		for i := range tables {
			tables[i] = pick(aheads[i])
		}
		lows, counts := wide(build.VPMINSW, pick(lowEnds), pick(lastEnd)), build.ZMM()
		build.VPXORD(counts, counts, counts)
		searchAll := func(runs []operand.Mem, record func(reg.GPVirtual)) {
			levels, places := make([]reg.VecVirtual, len(runs)), make([]reg.VecVirtual, len(runs))
			for step, table := range tables {
				stride := wide(build.VMOVUPS, steps[step])
				for i, run := range runs {
					passed := build.K()
					if step == 0 {
						levels[i], places[i] = wide(build.VMOVUPS, run), build.ZMM()
						build.VPCMPW(under, levels[i], table, passed)
						build.VMOVDQU16_Z(stride, passed, places[i])
						continue
					}
					build.VPCMPW(under, levels[i], wide(build.VPERMW, table, places[i]), passed)
					build.VPADDW(stride, places[i], passed, places[i])
				}
			}
			for i, level := range levels {
				sure, mask := build.K(), build.GP32()
				build.VPCMPW(under, wide(build.VPERMW, lows, places[i]), level, sure)
				build.VPADDW(places[i], counts, sure, counts)
				build.KMOVD(sure, mask)
				build.NOTL(mask)
				record(mask)
			}
		}
		return searchAll, func() reg.VecVirtual {
			halves := build.YMM()
			build.VEXTRACTI64X4(operand.U8(1), counts, halves)
			build.VPADDW(counts.AsY(), halves, halves)
			return halves
		}
	})
}

// avo gives these two a fixed number of operands, which made cannot take.
func and(ops ...operand.Op) { build.VPAND(ops[0], ops[1], ops[2]) }
func or(ops ...operand.Op)  { build.VPOR(ops[0], ops[1], ops[2]) }

// addLanes adds the 16 counts, which are under 2^15, to the int64 at total.
func addLanes(counts reg.VecVirtual, total operand.Mem) {
	minusOnes, sum := build.YMM(), build.GP64()
	build.VPCMPEQW(counts, counts, minusOnes)
	build.VPMADDWD(minusOnes, counts, counts)
	low, high := counts.AsX(), build.XMM()
	build.VEXTRACTI128(operand.U8(1), counts, high)
	for _, order := range []operand.U8{0x4e, 0xb1} {
		build.VPADDD(high, low, low)
		build.VPSHUFD(order, low, high)
	}
	build.VPADDD(high, low, low)
	build.VMOVD(low, sum.As32())
	build.NEGL(sum.As32())
	build.ADDQ(sum, total)
}
