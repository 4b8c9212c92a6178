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

// search adds some runs to the counts, and gives record a bit for each level of a run that is not in doubt, run by run.
type search func(runs []operand.Mem, record func(sure reg.GPVirtual))

// climber is how one instruction set climbs.
type climber struct {
	name   string
	groups []int // how many runs it takes at a time, largest first
	vector func(func(...operand.Op), ...operand.Op) reg.VecVirtual
	// ends returns the vectors that describe a ladder, given the least and the greatest level, as int32,
	// that may lie on each of the rungs from some byte on.
	ends    func(levels func(offset int) (low, high reg.VecVirtual)) []reg.VecVirtual
	prepare func(ends []reg.VecVirtual) (_ search, counts func() reg.VecVirtual)
}

// endsOf turns the rungs of a Climber's ladder into levels.
func (c climber) endsOf(row, ladders, patch operand.Mem) []reg.VecVirtual {
	place := build.GP64()
	build.MOVL(row, place.As32())
	build.SHLQ(ladderShift, place)
	return c.ends(func(offset int) (low, high reg.VecVirtual) {
		spread := func(from operand.Mem) reg.VecVirtual { return c.vector(build.VBROADCASTSS, from) }
		low = spread(patch.Offset(offsetAt))
		build.VFNMADD231PS(ladders.Idx(place, 1).Offset(offset), spread(patch.Offset(scaleAt)), low)
		high = c.vector(build.VADDPS, low, c.vector(build.VADDPS, spread(row.Offset(ownWindowAt)), spread(patch.Offset(windowAt))))
		for _, level := range []reg.VecVirtual{low, high} {
			build.VMINPS(greatestLevel, level, level)
			build.VCVTPS2DQ(level, level) // what is out of range becomes the least integer
		}
		return low, high
	})
}

// emit writes the loops over rows and runs. Each ladder is read a row early, since its levels take long to come.
func (c climber) emit() {
	build.TEXT("climb"+c.name, build.NOSPLIT, "func(levels *byte, runs int, climbers *byte, rows int, ladders, sums, patch, doubts *byte) int")
	levels, climber, ladders, patch, doubts := pointer("levels"), pointer("climbers"), pointer("ladders"), pointer("patch"), pointer("doubts")
	rows, ends := param("rows"), c.endsOf(climber, ladders, patch)
	nextRun := build.GP64()
	build.MOVQ(operand.U64(64<<32), nextRun)
	repeat("row", rows, func() {
		where, next := build.GP64(), operand.Mem{Base: build.GP64()} // a Hit's row, and above it its column
		build.MOVL(patch.Offset(columnAt), where.As32())
		build.SHLQ(operand.U8(32), where)
		build.MOVL(climber, next.Base.(reg.GPVirtual).As32())
		build.ORQ(next.Base, where)
		search, counts := c.prepare(ends)
		build.LEAQ(climber.Offset(8), next.Base)
		build.CMPQ(rows, operand.U8(1))
		build.CMOVQEQ(climber.Base, next.Base)
		for i, later := range c.endsOf(next, ladders, patch) {
			build.VMOVUPS(later, ends[i])
		}
		// Doubts come unpredictably, so each run is written and then kept or not.
		record := func(sure reg.GPVirtual) {
			after := build.GP64()
			build.LEAQ(doubts.Offset(16), after)
			build.XORQ(operand.I8(-1), sure)
			build.MOVQ(sure, doubts)
			build.MOVQ(where, doubts.Offset(8))
			build.CMOVQNE(after, doubts.Base)
			build.ADDQ(nextRun, where)
		}
		left := param("runs")
		for _, size := range c.groups {
			loop, done := fmt.Sprint("group", size), fmt.Sprint("done", size)
			build.Label(loop)
			build.CMPQ(left, operand.U8(size))
			build.JLT(operand.LabelRef(done))
			runs := make([]operand.Mem, size)
			for i := range runs {
				runs[i] = levels.Offset(128 * i)
			}
			search(runs, record)
			build.ADDQ(operand.U32(128*size), levels.Base)
			build.SUBQ(operand.U8(size), left)
			build.JMP(operand.LabelRef(loop))
			build.Label(done)
		}
		row := build.GP64()
		build.MOVL(climber, row.As32())
		addLanes(counts(), pointer("sums").Idx(row, 8))
		build.ADDQ(operand.U8(8), climber.Base)
	})
	returnCount("doubts", doubts, 4)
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

	ends := func(levels func(int) (low, high reg.VecVirtual)) []reg.VecVirtual {
		pack := func(first, second reg.VecVirtual) reg.VecVirtual {
			rungs := made(build.VPMAXSW, leastRung, made(build.VPERMQ, operand.U8(0xd8), made(build.VPACKSSDW, second, first)))
			return made(build.VPSHUFB, evenThenOdd, rungs)
		}
		firstLow, firstHigh := levels(0)
		secondLow, secondHigh := levels(32)
		return []reg.VecVirtual{pack(firstLow, secondLow), pack(firstHigh, secondHigh)}
	}
	climber{"AVX2", []int{1}, made, ends, func(ends []reg.VecVirtual) (search, func() reg.VecVirtual) {
		tables := func(rungs reg.VecVirtual) (evens, odds reg.VecVirtual) {
			return made(build.VPERMQ, operand.U8(0x88), rungs), made(build.VPERMQ, operand.U8(0xdd), rungs)
		}
		lowEvens, lowOdds := tables(ends[0])
		evens, odds := tables(ends[1])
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
			var halves [2]reg.GPVirtual
			for i := range halves {
				first := sixteen(runs[0].Offset(64 * i))
				halves[i] = build.GP64()
				build.VPMOVMSKB(made(build.VPERMQ, operand.U8(0xd8), made(build.VPACKSSWB, sixteen(runs[0].Offset(64*i+32)), first)), halves[i].As32())
			}
			build.SHLQ(operand.U8(32), halves[1])
			build.ORQ(halves[1], halves[0])
			record(halves[0])
		}, func() reg.VecVirtual { return counts }
	}}.emit()
}

// climbAVX512 searches 32 levels at once. Each halving has a table that starts at the rung that it looks ahead to.
// A search is one long chain of waits, so a group of runs takes each step together.
func climbAVX512() {
	const under, over = operand.U8(1), operand.U8(6) // predicates
	// Packing leaves four of the high ends, then four of the low ends, and so on.
	high := func(rung int) int { return rung%16/4*8 + rung%4 }
	var steps, aheads [4]operand.Mem
	for i := range steps {
		steps[i] = everyWord(fmt.Sprint("wordStep", i), 8>>i)
		aheads[i] = words(fmt.Sprint("ahead", i), func(place int) int { return high(place*min(i, 1) + 8>>i - 1) })
	}
	lowEnds, lastEnd := words("lowEnds", func(place int) int { return high(place) + 4 }), everyWord("lastEnd", high(15)+4)
	ends := func(levels func(int) (low, high reg.VecVirtual)) []reg.VecVirtual {
		low, high := levels(0)
		return []reg.VecVirtual{wide(build.VPMAXSW, leastRung, wide(build.VPACKSSDW, low, high))}
	}
	climber{"AVX512", []int{6, 2, 1}, wide, ends, func(ends []reg.VecVirtual) (search, func() reg.VecVirtual) {
		pick := func(places operand.Mem) reg.VecVirtual {
			return wide(build.VPERMW, ends[0], wide(build.VMOVUPS, places))
		}
		var tables, strides [4]reg.VecVirtual
		for i := range tables {
			tables[i], strides[i] = pick(aheads[i]), wide(build.VMOVUPS, steps[i])
		}
		lows, counts := wide(build.VPMINSW, pick(lowEnds), pick(lastEnd)), build.ZMM()
		build.VPXORD(counts, counts, counts)
		searchAll := func(runs []operand.Mem, record func(reg.GPVirtual)) {
			var halves []operand.Mem
			for _, run := range runs {
				halves = append(halves, run, run.Offset(64))
			}
			places := make([]reg.VecVirtual, len(halves))
			for step, table := range tables {
				for i, half := range halves {
					passed := build.K()
					if step == 0 {
						places[i] = build.ZMM()
						build.VPCMPW(under, half, table, passed)
						build.VMOVDQU16_Z(strides[0], passed, places[i])
						continue
					}
					build.VPCMPW(under, half, wide(build.VPERMW, table, places[i]), passed)
					build.VPADDW(strides[step], places[i], passed, places[i])
				}
			}
			for first := 0; first < len(halves); first += 2 {
				sure, mask := [2]reg.OpmaskVirtual{build.K(), build.K()}, build.GP64()
				for i, place := range places[first:][:2] {
					build.VPCMPW(over, halves[first+i], wide(build.VPERMW, lows, place), sure[i])
					build.VPADDW(place, counts, sure[i], counts)
				}
				build.KUNPCKDQ(sure[0], sure[1], sure[0])
				build.KMOVQ(sure[0], mask)
				record(mask)
			}
		}
		return searchAll, func() reg.VecVirtual {
			halves := build.YMM()
			build.VEXTRACTI64X4(operand.U8(1), counts, halves)
			build.VPADDW(counts.AsY(), halves, halves)
			return halves
		}
	}}.emit()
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
