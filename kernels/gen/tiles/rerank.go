package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowOf addresses the row of a matrix whose number is in memory. The stride is in bytes.
func rowOf(number operand.Mem, matrix string, stride reg.Register) operand.Mem {
	start := build.GP64()
	build.MOVLQZX(number, start)
	build.IMULQ(stride, start)
	build.ADDQ(paramAddress(matrix), start)
	return operand.Mem{Base: start}
}

// pairRows returns the two rows of each of the next pairs, at an offset that counts so many bytes.
func pairRows(pairs operand.Mem, count int, stride, offset reg.Register, bytes uint8) [][2]operand.Mem {
	rows := make([][2]operand.Mem, count)
	for p := range rows {
		for side, matrix := range []string{"xs", "ys"} {
			rows[p][side] = rowOf(pairs.Offset(8*p+4*side), matrix, stride).Idx(offset, bytes)
		}
	}
	return rows
}

// laterRows returns the second rows of a later group of pairs, since those rows are in no order. Near the end, it returns those of the current group.
func laterRows(pairs operand.Mem, size int, groups, stride reg.Register) (rows []operand.Mem) {
	const pairsAhead = 16
	later := operand.Mem{Base: build.GP64()}
	build.LEAQ(pairs.Offset(8*pairsAhead), later.Base)
	build.CMPQ(groups, operand.U8(pairsAhead/size))
	build.CMOVQLE(pairs.Base, later.Base)
	for p := range size {
		rows = append(rows, rowOf(later.Offset(8*p+4), "ys", stride))
	}
	return rows
}

// exact takes two pairs at a time, so that their chains of additions overlap.
func (s isa) exact() {
	build.TEXT("exact"+s.name, build.NOSPLIT, "func(xs, ys *byte, stride int, pairs *byte, count int, out *byte)")
	pairs, out, stride := pointer("pairs"), pointer("out"), param("stride")
	build.SHLQ(operand.U8(2), stride)
	one := s.vector()
	build.VCVTPS2PD(constants[1], one)
	count := param("count")
	repeat("twoPairs", count, func() {
		var lanes [2][]reg.VecVirtual
		offset := build.GP64()
		ahead := laterRows(pairs, len(lanes), count, stride)
		rows := pairRows(pairs, len(lanes), stride, offset, 1)
		for p := range rows {
			for range 64 / s.bytes() {
				lanes[p] = append(lanes[p], s.zero())
			}
		}
		build.XORQ(offset, offset)
		build.Label("eight")
		for p := range rows {
			build.PREFETCHT0(ahead[p].Idx(offset, 1))
			for part, sum := range lanes[p] {
				x, y := s.vector(), s.vector()
				build.VCVTPS2PD(rows[p][0].Offset(16*part), x)
				build.VCVTPS2PD(rows[p][1].Offset(16*part), y)
				// x*1 - y rounds as x - y does, and on AMD leaves the adders to the conversions.
				build.VFMSUB213PD(y, one, x)
				build.VMULPD(x, x, x)
				build.VADDPD(x, sum, sum)
			}
		}
		build.ADDQ(operand.U8(32), offset)
		build.CMPQ(offset, stride)
		build.JB(operand.LabelRef("eight"))
		for _, sums := range lanes {
			low, high := sums[0], s.vector()
			if s.masked() {
				build.VEXTRACTF64X4(operand.U8(1), low, high.AsY())
			} else {
				high = sums[1]
			}
			build.VADDPD(high.AsY(), low.AsY(), low.AsY())
			build.VEXTRACTF128(operand.U8(1), low.AsY(), high.AsX())
			build.VADDPD(high.AsX(), low.AsX(), low.AsX())
		}
		both := lanes[0][0].AsX()
		build.VHADDPD(lanes[1][0].AsX(), both, both)
		build.VMOVUPD(both, out)
		advance(pairs, 16)
		advance(out, 16)
	})
	finish()
}

// fourLower emits LowerSquared of four pairs of rows. rows gives their addresses, at an offset that counts floats.
func (s isa) fourLower(rows func(offset reg.Register) [][2]operand.Mem, shrink, floor reg.VecVirtual) reg.Register {
	offset, sums := build.GP64(), []reg.VecVirtual{s.zero(), s.zero(), s.zero(), s.zero()}
	pairs := rows(offset)
	step := func(width isa, as func(reg.VecVirtual) reg.Register) {
		var y reg.VecVirtual
		for p, sum := range sums {
			if p == 0 || pairs[p][1] != pairs[0][1] {
				y = width.load(pairs[p][1])
			}
			difference := width.vector()
			build.PREFETCHT1(pairs[p][0].Offset(4096)) // the first rows of the pairs mostly rise
			build.VSUBPS(pairs[p][0], y, difference)
			build.VFMADD231PS(difference, difference, as(sum))
		}
		build.ADDQ(operand.U8(width.lanes), offset)
		build.CMPQ(offset, paramAddress("dims"))
	}
	build.XORQ(offset, offset)
	if s.masked() { // An odd eight come first, since an instruction on 256 bits clears the upper half of its sum.
		build.TESTQ(operand.U32(8), paramAddress("dims"))
		build.JZ(operand.LabelRef("vector"))
		step(avx2, reg.VecVirtual.AsY)
		build.JAE(operand.LabelRef("summed"))
	}
	build.Label("vector")
	step(s, func(sum reg.VecVirtual) reg.Register { return sum })
	build.JB(operand.LabelRef("vector"))
	if s.masked() {
		build.Label("summed")
		for p, sum := range sums {
			sums[p] = build.YMM()
			build.VEXTRACTF32X8(operand.U8(1), sum, sums[p])
			build.VADDPS(sum.AsY(), sums[p], sums[p])
		}
	}
	build.VHADDPS(sums[1], sums[0], sums[0])
	build.VHADDPS(sums[3], sums[2], sums[2])
	build.VHADDPS(sums[2], sums[0], sums[0])
	total, high := sums[0].AsX(), build.XMM()
	build.VEXTRACTF128(operand.U8(1), sums[0], high)
	build.VADDPS(high, total, total)
	build.VMINPS(constants[math.MaxFloat32], total, total)
	build.VFMSUB213PS(floor.AsX(), shrink.AsX(), total)
	return total
}

func (s isa) lower() {
	build.TEXT("lower"+s.name, build.NOSPLIT,
		"func(xs, ys *byte, stride, dims int, pairs *byte, count int, shrink, floor float32, out *byte)")
	pairs, out, stride, count := pointer("pairs"), pointer("out"), param("stride"), param("count")
	shrink, floor := floatParam("shrink"), floatParam("floor")
	build.SHLQ(operand.U8(2), stride)
	repeat("fourPairs", count, func() {
		const lines = 4 // the hardware follows a longer row by itself
		for _, row := range laterRows(pairs, 4, count, stride) {
			for line := range lines {
				build.PREFETCHT0(row.Offset(64 * line))
			}
		}
		build.VMOVUPS(s.fourLower(func(offset reg.Register) [][2]operand.Mem { return pairRows(pairs, 4, stride, offset, 4) }, shrink, floor), out)
		advance(pairs, 32)
		advance(out, 16)
	})
	finish()
}

func (s isa) lowerFrom() {
	build.TEXT("lowerFrom"+s.name, build.NOSPLIT, "func(centre, rows *byte, dims, count int, shrink, floor float32, out *byte)")
	centre, next, out, dims := pointer("centre"), pointer("rows"), pointer("out"), param("dims")
	shrink, floor := floatParam("shrink"), floatParam("floor")
	repeat("fourRows", param("count"), func() {
		widened := build.YMM()
		build.VCVTPS2PD(s.fourLower(func(offset reg.Register) (pairs [][2]operand.Mem) {
			for range 4 {
				pairs = append(pairs, [2]operand.Mem{operand.Mem{Base: copyOf(next.Base)}.Idx(offset, 4), centre.Idx(offset, 4)})
				build.LEAQ(next.Idx(dims, 4), next.Base)
			}
			return pairs
		}, shrink, floor), widened)
		build.VMOVUPD(widened, out)
		advance(out, 32)
	})
	finish()
}

// countBelow serves both instruction sets: its rows are too short for width to matter.
func countBelow() {
	build.TEXT("countBelowAVX2", build.NOSPLIT, "func(values *byte, count int, limit float32) int")
	values, limit := pointer("values"), floatParam("limit")
	sums := []reg.VecVirtual{avx2.zero(), avx2.zero()}
	repeat("sixteen", param("count"), func() {
		for i, sum := range sums {
			below := build.YMM()
			build.VCMPPS(operand.U8(14), values.Offset(32*i), limit, below) // limit > value
			build.VPSUBD(below, sum, sum)
		}
		advance(values, 64)
	})
	low, high, total := sums[0].AsX(), sums[1].AsX(), build.GP64()
	build.VPADDD(sums[1], sums[0], sums[0])
	build.VEXTRACTI128(operand.U8(1), sums[0], high)
	build.VPADDD(high, low, low)
	build.VPHADDD(low, low, low)
	build.VPHADDD(low, low, low)
	build.VMOVD(low, total.As32())
	build.Store(total, build.ReturnIndex(0))
	finish()
}

// countBelowEach keeps the counts of 32 limits in registers while the values pass.
func countBelowEach() {
	build.TEXT("countBelowEachAVX2", build.NOSPLIT, "func(counts, values *byte, count int, limits *byte, runs int)")
	counts, next := pointer("counts"), pointer("limits")
	repeat("run", param("runs"), func() {
		var limits, sums [4]reg.VecVirtual
		for v := range limits {
			limits[v], sums[v] = avx2.load(next.Offset(32*v)), avx2.zero()
		}
		values := pointer("values")
		repeat("value", param("count"), func() {
			value := avx2.broadcast(values)
			for v, limit := range limits {
				below := build.YMM()
				build.VCMPPS(operand.U8(14), value, limit, below) // limit > value
				build.VPSUBD(below, sums[v], sums[v])
			}
			advance(values, 4)
		})
		for v, sum := range sums {
			build.VMOVUPS(sum, counts.Offset(32*v))
		}
		advance(next, 128)
		advance(counts, 128)
	})
	finish()
}
