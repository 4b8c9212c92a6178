package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileRows = 6
	atLeast  = operand.U8(13) // the float predicate "greater or equal"
)

// arithmetic is the element type of a tile.
type arithmetic struct {
	name                  string
	add, max, multiplyAdd func(...operand.Op)
	// list adds to the hits the accumulators that reach the floors of their rows.
	list func(t tile, floors operand.Mem, hits hitList)
	// halved says that an accumulator's lane is two 16-bit sums, which start from a panel's first step.
	halved bool
	// rounded says that the sums are integers, in units that each row and column has.
	rounded bool
}

func (s isa) floats() arithmetic {
	list := func(t tile, floors operand.Mem, hits hitList) {
		for r, row := range t {
			hits.add(r, s.bitmask(row, s.broadcast(floors.Offset(4*r)), nil))
		}
	}
	return arithmetic{s.name, build.VADDPS, build.VMAXPS, build.VFMADD231PS, list, false, false}
}

// listIntegers is for AVX-512 alone. It packs the signs of a row's differences into one vector,
// since on Zen 5 four comparisons and the joining of their masks made the tile a sixth slower.
func listIntegers(t tile, floors operand.Mem, hits hitList) {
	for r, row := range t {
		floor := avx512.broadcast(floors.Offset(4 * r))
		for _, acc := range row {
			build.VPSUBD(floor, acc, acc)
		}
	}
	const allThree = operand.U8(0x80)
	signs, rest, short := build.ZMM(), slices.Concat(t[:]...), build.K()
	build.VPANDD(rest[0], rest[1], signs)
	for two := range slices.Chunk(rest[2:], 2) {
		build.VPTERNLOGD(allThree, two[0], two[1], signs)
	}
	build.VPMOVD2M(signs, short)
	build.KORTESTW(short, short)
	build.JCS(operand.LabelRef("listed")) // most tiles have no hit
	order := avx512.load(unpackedOrder)
	for r, row := range t {
		mask, bits := build.K(), build.GP64()
		build.VPACKSSDW(row[1], row[0], row[0])
		build.VPACKSSDW(row[3], row[2], row[2])
		build.VPACKSSWB(row[2], row[0], row[0])
		build.VPERMD(row[0], order, row[0])
		build.VPMOVB2M(row[0], mask)
		build.KMOVQ(mask, bits)
		build.NOTQ(bits)
		hits.add(r, bits)
	}
	build.Label("listed")
}

var vnni = arithmetic{"VNNI", build.VPADDD, build.VPMAXSD, build.VPDPBUSD, listIntegers, false, false}

// halves stands in for VNNI with two instructions, where widening every product would take three.
func (s isa) halves() arithmetic {
	multiplyAdd := func(ops ...operand.Op) {
		products := s.vector()
		build.VPMADDUBSW(ops[0], ops[1], products)
		build.VPADDW(products, ops[2], ops[2])
	}
	return arithmetic{"Halves" + s.name, build.VPADDD, build.VPMAXSD, multiplyAdd, listIntegers, true, false}
}

var shortsVNNI = arithmetic{name: "ShortsVNNI", multiplyAdd: build.VPDPWSSD, rounded: true}

// shorts multiplies two 16-bit integers in each lane. At 512 bits that is no quicker than floats.
func (s isa) shorts() arithmetic {
	multiplyAdd := func(ops ...operand.Op) {
		products := s.vector()
		build.VPMADDWD(ops[0], ops[1], products)
		build.VPADDD(products, ops[2], ops[2])
	}
	return arithmetic{name: "Shorts" + s.name, multiplyAdd: multiplyAdd, rounded: true}
}

// tile is the accumulators of tileRows rows against one panel.
type tile [tileRows][]reg.VecVirtual

// sweep emits the loop over panels that every tile kernel shares: start sets the
// accumulators, the dot products are added to them, and consume takes them.
// Halved accumulators do not use start.
func (s isa) sweep(a arithmetic, start func(row, vector int) reg.VecVirtual, consume func(tile)) {
	panel := pointer("panels")
	repeat("panel", param("count"), func() {
		var t tile
		for v := range s.vectors {
			for r := range t {
				if a.halved {
					t[r] = append(t[r], s.load(panel.Offset(v*s.bytes())))
				} else {
					t[r] = append(t[r], start(r, v))
				}
			}
		}
		rows, depth := pointer("rows"), param("depth")
		skip := func(count int) {
			advance(rows, 4*tileRows*count)
			advance(panel, 4*s.width()*count)
		}
		steps := func(count int) {
			for step := range count {
				columns := make([]reg.VecVirtual, s.vectors)
				for v := range columns {
					columns[v] = s.load(panel.Offset(4*s.width()*step + v*s.bytes()))
				}
				for r := range t {
					x := s.broadcast(rows.Offset(4 * (tileRows*step + r)))
					for v, column := range columns {
						a.multiplyAdd(column, x, t[r][v])
					}
				}
			}
			skip(count)
		}
		if a.halved {
			skip(1)
			build.DECQ(depth)
		}
		build.SHRQ(operand.U8(1), depth)
		build.JCC(operand.LabelRef("even"))
		steps(1)
		build.TESTQ(depth, depth)
		build.JZ(operand.LabelRef("summed"))
		build.Label("even")
		repeat("twoSteps", depth, func() { steps(2) })
		build.Label("summed")
		consume(t)
	})
}

// bitmask compares a row's float accumulators with floor, and returns one bit for each
// that reaches it. each, if set, gets every vector's own mask.
func (s isa) bitmask(row []reg.VecVirtual, floor reg.VecVirtual, each func(acc reg.VecVirtual, mask reg.Register)) reg.GPVirtual {
	bits := build.GP64()
	masks := make([]reg.Register, len(row))
	for v, acc := range row {
		if masks[v] = s.vector(); s.masked() {
			masks[v] = build.K()
		}
		build.VCMPPS(atLeast, floor, acc, masks[v])
		if each != nil {
			each(acc, masks[v])
		}
	}
	if s.masked() {
		build.KUNPCKWD(masks[0], masks[1], masks[0])
		build.KUNPCKWD(masks[2], masks[3], masks[2])
		build.KUNPCKDQ(masks[0], masks[2], masks[0])
		build.KMOVQ(masks[0], bits)
		return bits
	}
	high := build.GP64()
	build.VMOVMSKPS(masks[0], bits.As32())
	build.VMOVMSKPS(masks[1], high.As32())
	build.SHLQ(operand.U8(s.lanes), high)
	build.ORQ(high, bits)
	return bits
}

// hitList appends Hit values without branching, since hits come unpredictably.
type hitList struct {
	next   operand.Mem
	column reg.GPVirtual
}

func newHitList() hitList {
	list := hitList{pointer("hits"), build.GP64()}
	build.XORQ(list.column, list.column)
	return list
}

func (h hitList) add(row int, bits reg.Register) {
	build.MOVQ(bits, h.next)
	build.MOVL(operand.U32(row), h.next.Offset(8))
	build.MOVL(h.column.As32(), h.next.Offset(12))
	after := build.GP64()
	build.LEAQ(h.next.Offset(16), after)
	build.TESTQ(bits, bits)
	build.CMOVQNE(after, h.next.Base)
}

func (h hitList) nextPanel(width int) { build.ADDQ(operand.U32(width), h.column) }

func (h hitList) returnCount() {
	build.SUBQ(param("hits"), h.next.Base)
	build.SHRQ(operand.U8(4), h.next.Base)
	build.Store(h.next.Base, build.ReturnIndex(0))
}

func (s isa) filter(a arithmetic) {
	build.TEXT("filter"+a.name, build.NOSPLIT,
		"func(rows, panels *byte, depth, count int, rowTerms, bases, limits, hits *byte) int")
	rowTerms, bases, limits, hits := pointer("rowTerms"), pointer("bases"), pointer("limits"), newHitList()
	var base, limit reg.VecVirtual
	s.sweep(a, func(r, v int) reg.VecVirtual {
		if r == 0 {
			base, limit = s.load(bases.Offset(v*s.bytes())), s.load(limits.Offset(v*s.bytes()))
		}
		acc := s.broadcast(rowTerms.Offset(4 * r))
		a.add(base, acc, acc)
		a.max(limit, acc, acc)
		return acc
	}, func(t tile) {
		for r, row := range t {
			if a.halved {
				s.joinHalves(row, s.broadcast(rowTerms.Offset(4*r)), bases, limits)
			}
		}
		a.list(t, rowTerms.Offset(4*tileRows), hits)
		hits.nextPanel(s.width())
		advance(bases, 4*s.width())
		advance(limits, 4*s.width())
	})
	hits.returnCount()
	finish()
}

// joinHalves widens a row's sums, and adds the terms that the other filters start from.
func (s isa) joinHalves(row []reg.VecVirtual, rowTerm reg.VecVirtual, bases, limits operand.Mem) {
	for v, acc := range row {
		terms := s.vector()
		build.VPADDD(bases.Offset(v*s.bytes()), rowTerm, terms)
		build.VPMAXSD(limits.Offset(v*s.bytes()), terms, terms)
		build.VPMADDWD(constants[twoOnes], acc, acc)
		build.VPADDD(terms, acc, acc)
	}
}

// fromNorms starts each accumulator at the sum of its row's and its column's term.
func (s isa) fromNorms(rowTerms, norms operand.Mem) func(r, v int) reg.VecVirtual {
	var norm reg.VecVirtual
	return func(r, v int) reg.VecVirtual {
		if r == 0 {
			norm = s.load(norms.Offset(v * s.bytes()))
		}
		acc := s.broadcast(rowTerms.Offset(4 * r))
		build.VADDPS(norm, acc, acc)
		return acc
	}
}

func (s isa) distances() {
	build.TEXT("distances"+s.name, build.NOSPLIT,
		"func(rows, panels *byte, depth, count int, rowTerms, norms, out *byte, stride int)")
	norms, out, stride := pointer("norms"), pointer("out"), param("stride")
	s.sweep(s.floats(), s.fromNorms(pointer("rowTerms"), norms), func(t tile) {
		line := operand.Mem{Base: copyOf(out.Base)}
		for _, row := range t {
			for v, acc := range row {
				build.VMOVUPS(acc, line.Offset(v*s.bytes()))
			}
			build.LEAQ(line.Idx(stride, 4), line.Base)
		}
		advance(out, 4*s.width())
		advance(norms, 4*s.width())
	})
	finish()
}

// unround turns a row's integer products into d², given the address of its first term.
func (s isa) unround(row []reg.VecVirtual, terms, norms, units operand.Mem) {
	norm, unit := s.broadcast(terms), s.broadcast(terms.Offset(4*2*tileRows))
	for v, acc := range row {
		both := s.vector()
		build.VADDPS(norms.Offset(v*s.bytes()), norm, both)
		build.VCVTDQ2PS(acc, acc)
		build.VMULPS(units.Offset(v*s.bytes()), acc, acc)
		build.VFMADD213PS(both, unit, acc)
	}
}

func (s isa) levels(a arithmetic) {
	build.TEXT("levels"+a.name, build.NOSPLIT, "func(rows, panels *byte, depth, count int, rowTerms, norms, units, out *byte, stride int)")
	rowTerms, norms, units, out, stride := pointer("rowTerms"), pointer("norms"), pointer("units"), pointer("out"), param("stride")
	s.sweep(a, func(int, int) reg.VecVirtual { return s.zero() }, func(t tile) {
		line := operand.Mem{Base: copyOf(out.Base)}
		for r, row := range t {
			s.unround(row, rowTerms.Offset(4*r), norms, units)
			for v := 0; v < len(row); v += 2 {
				build.VCVTPS2DQ(row[v], row[v]) // what is out of range becomes the least integer
				build.VCVTPS2DQ(row[v+1], row[v+1])
				build.VPACKSSDW(row[v+1], row[v], row[v])
				if s.masked() {
					build.VPERMQ(row[v], s.load(quartersInOrder), row[v])
				} else {
					build.VPERMQ(operand.U8(0xd8), row[v], row[v])
				}
				build.VMOVUPS(row[v], line.Offset(v/2*s.bytes()))
			}
			build.LEAQ(line.Idx(stride, 2), line.Base)
		}
		advance(out, 2*s.width())
		advance(norms, 4*s.width())
		advance(units, 4*s.width())
	})
	finish()
}

// sums emits a kernel that adds up apply(d²) by row and by column. apply works in
// place, gives 0 in the lanes that its mask, if it has one, leaves out, and returns what its results are yet to be multiplied by.
func (s isa) sums(name string, a arithmetic, apply func(acc reg.VecVirtual, keep reg.Register) float32) {
	columnTerms := "norms"
	if a.rounded {
		columnTerms = "norms, units"
	}
	build.TEXT(name+a.name, build.NOSPLIT,
		"func(rows, panels *byte, depth, count int, rowTerms, "+columnTerms+", rowSums, columnSums, hits *byte) int")
	rowTerms, norms, hits := pointer("rowTerms"), pointer("norms"), newHitList()
	rowSums, columnSums := pointer("rowSums"), pointer("columnSums")
	start, units := s.fromNorms(rowTerms, norms), operand.Mem{}
	if a.rounded {
		start, units = func(int, int) reg.VecVirtual { return s.zero() }, pointer("units")
	}
	var factor float32
	var rare []func()
	accumulate := func(v reg.VecVirtual, sum operand.Mem) {
		if factor != 1 {
			build.VFMADD213PS(sum, s.load(constants[factor]), v)
		} else {
			build.VADDPS(sum, v, v)
		}
		build.VMOVUPS(v, sum)
	}
	s.sweep(a, start, func(t tile) {
		for r, row := range t {
			if a.rounded {
				s.unround(row, rowTerms.Offset(4*r), norms, units)
			}
			// Few rows have a hit, and the others need no masks.
			near, done := fmt.Sprint("near", r), fmt.Sprint("applied", r)
			floor := s.broadcast(rowTerms.Offset(4 * (tileRows + r)))
			s.jumpIfUnder(row, floor, near)
			for _, acc := range row {
				factor = apply(acc, nil)
			}
			build.Label(done)
			rare = append(rare, func() {
				build.Label(near)
				hits.add(r, s.applyToRest(row, floor, apply))
				build.JMP(operand.LabelRef(done))
			})
			sum := s.vector()
			build.VADDPS(row[0], row[1], sum)
			for _, acc := range row[2:] {
				build.VADDPS(acc, sum, sum)
			}
			accumulate(sum, rowSums.Offset(64*r))
			for v := 0; r > 0 && v < len(row); v++ {
				build.VADDPS(row[v], t[0][v], t[0][v])
			}
		}
		for v, sum := range t[0] {
			accumulate(sum, columnSums.Offset(v*s.bytes()))
		}
		hits.nextPanel(s.width())
		advance(norms, 4*s.width())
		advance(columnSums, 4*s.width())
		if a.rounded {
			advance(units, 4*s.width())
		}
	})
	hits.returnCount()
	finish()
	for _, emit := range rare {
		emit()
	}
}

// jumpIfUnder jumps if any of a row's float accumulators is under floor.
func (s isa) jumpIfUnder(row []reg.VecVirtual, floor reg.VecVirtual, label string) {
	const under = operand.U8(1) // a predicate
	least := s.vector()
	build.VMINPS(row[0], row[1], least)
	for _, acc := range row[2:] {
		build.VMINPS(acc, least, least)
	}
	if mask := build.K(); s.masked() {
		build.VCMPPS(under, floor, least, mask)
		build.KORTESTW(mask, mask)
	} else {
		build.VCMPPS(under, floor, least, least)
		build.VTESTPS(least, least)
	}
	build.JNZ(operand.LabelRef(label))
}

// applyToRest sets a row's accumulators that are under floor to 0 and returns a bit for each. It applies the function to the rest.
func (s isa) applyToRest(row []reg.VecVirtual, floor reg.VecVirtual, apply func(acc reg.VecVirtual, keep reg.Register) float32) reg.GPVirtual {
	if s.masked() {
		bits := s.bitmask(row, floor, func(acc reg.VecVirtual, keep reg.Register) { apply(acc, keep) })
		build.NOTQ(bits)
		return bits
	}
	bits := s.bitmask(row, floor, func(acc reg.VecVirtual, keep reg.Register) { build.VANDPS(keep, acc, acc) })
	build.XORQ(operand.U32(1<<s.width()-1), bits)
	for _, acc := range row {
		apply(acc, nil) // after the masks, whose registers it needs
	}
	return bits
}

// peak emits the tile's multiply-adds with no loads, as the yardstick of the benchmarks.
func (s isa) peak(a arithmetic) {
	build.TEXT("peak"+a.name, build.NOSPLIT, "func(steps int)")
	x, y, accs := s.zero(), s.zero(), make([]reg.VecVirtual, tileRows*s.vectors)
	for i := range accs {
		accs[i] = s.zero()
	}
	repeat("step", param("steps"), func() {
		for _, acc := range accs {
			a.multiplyAdd(x, y, acc)
		}
	})
	finish()
}
