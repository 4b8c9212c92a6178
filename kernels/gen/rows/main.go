// Command rows generates the loops along rows. Their contracts are in internal/kernels/rows.go.
// Most wait on loads and stores, so there AVX2 serves AVX-512 too.
package main

//go:generate go run . -pkg kernels -out ../../../internal/kernels/rows_amd64.s -stubs ../../../internal/kernels/rows_stubs_amd64.go

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

// isa is a vector instruction set.
type isa struct {
	name   string
	bytes  int
	vector func() reg.VecVirtual
}

var (
	avx2, avx512 = isa{"AVX2", vectorBytes, build.YMM}, isa{"AVX512", 2 * vectorBytes, build.ZMM}
	begin, apply = avx2.begin, avx2.apply
)

func main() {
	build.ConstraintExpr("!noasm")
	for _, s := range []isa{avx2, avx512} {
		s.combineRows()
		s.subtractOuter()
		s.rotateRows()
		s.leastInColumns()
	}
	addScaled()
	twoLeast()
	sumLeast()
	scatter()
	largest()
	scatterShorts()
	prefetch()
	gather()
	roots()
	decay()
	leastExcess()
	build.Generate()
}

func (s isa) begin(name, signature string) {
	build.TEXT(name+s.name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func pointer(name string) operand.Mem { return operand.Mem{Base: param(name)} }

func advance(p operand.Mem, bytes int) { build.ADDQ(operand.U8(bytes), p.Base) }

// apply returns a new vector that an instruction makes from the operands.
func (s isa) apply(instruction func(...operand.Op), operands ...operand.Op) reg.VecVirtual {
	v := s.vector()
	instruction(append(operands, v)...)
	return v
}

func zero() reg.VecVirtual {
	v := build.YMM()
	build.VXORPS(v, v, v)
	return v
}

// repeat runs body count times, counting the register down; count must be positive.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

// twoLeast keeps the two least values of each lane, folds the lanes, and then looks for the least again.
func twoLeast() {
	begin("twoLeast", "func(values *float32, vectors int, greatest float32) (best int, first, second float32)")
	values := pointer("values")
	first := apply(build.VBROADCASTSS, build.Load(build.Param("greatest"), build.XMM()))
	second := apply(build.VMOVUPS, first)
	take := func(value reg.VecVirtual) {
		build.VMINPS(second, apply(build.VMAXPS, first, value), second)
		build.VMINPS(first, value, first)
	}
	repeat("vector", param("vectors"), func() {
		take(apply(build.VMOVUPS, values))
		advance(values, vectorBytes)
	})
	for _, exchange := range []func(v reg.VecVirtual) reg.VecVirtual{
		func(v reg.VecVirtual) reg.VecVirtual { return apply(build.VPERMPD, operand.U8(0x4e), v) },
		func(v reg.VecVirtual) reg.VecVirtual { return apply(build.VPSHUFD, operand.U8(0x4e), v) },
		func(v reg.VecVirtual) reg.VecVirtual { return apply(build.VPSHUFD, operand.U8(0xb1), v) },
	} {
		build.VMINPS(exchange(second), second, second)
		take(exchange(first))
	}
	build.Store(first.AsX(), build.Return("first"))
	build.Store(second.AsX(), build.Return("second"))

	best, bits, equal := build.GP64(), build.GP64(), build.YMM()
	values = pointer("values")
	build.XORQ(best, best)
	repeat("search", param("vectors"), func() {
		build.VCMPPS(operand.U8(0), values.Idx(best, 4), first, equal)
		build.VMOVMSKPS(equal, bits.As32())
		build.TESTL(bits.As32(), bits.As32())
		build.JNZ(operand.LabelRef("found"))
		build.ADDQ(operand.U8(vectorBytes/4), best)
	})
	build.XORQ(best, best)
	build.JMP(operand.LabelRef("done"))
	build.Label("found")
	build.BSFL(bits.As32(), bits.As32())
	build.ADDQ(bits, best)
	build.Label("done")
	build.Store(best, build.Return("best"))
	finish()
}

// storeSum returns the sum of a vector's four float64: the halves first, and then the two that are left.
func storeSum(v reg.VecVirtual, name string) {
	high := build.XMM()
	build.VEXTRACTF128(operand.U8(1), v, high)
	build.VADDPD(high, v.AsX(), high)
	build.VHADDPD(high, high, high)
	build.Store(high, build.Return(name))
}

func sumLeast() {
	begin("sumLeast", "func(values, ceilings *float32, vectors int, floor float32) (sum float64, done int)")
	values, ceilings, done := pointer("values"), pointer("ceilings"), build.GP64()
	floor, low, high := apply(build.VBROADCASTSS, build.Load(build.Param("floor"), build.XMM())), zero(), zero()
	build.XORQ(done, done)
	repeat("vector", param("vectors"), func() {
		value, under, half := apply(build.VMOVUPS, values.Idx(done, 4)), build.YMM(), build.XMM()
		build.VCMPPS(operand.U8(1), floor, value, under)
		build.VTESTPS(under, under)
		build.JNZ(operand.LabelRef("stop"))
		build.VMINPS(ceilings.Idx(done, 4), value, value)
		build.VMOVUPS(value, values.Idx(done, 4))
		build.VEXTRACTF128(operand.U8(1), value, half)
		build.VADDPD(apply(build.VCVTPS2PD, value.AsX()), low, low)
		build.VADDPD(apply(build.VCVTPS2PD, half), high, high)
		build.ADDQ(operand.U8(vectorBytes/4), done)
	})
	build.Label("stop")
	storeSum(apply(build.VADDPD, low, high), "sum")
	build.Store(done, build.Return("done"))
	finish()
}

func addScaled() {
	begin("addScaled", "func(sums *float64, x *float32, fours int, factor float64)")
	sums, x := pointer("sums"), pointer("x")
	factor := apply(build.VBROADCASTSD, build.Load(build.Param("factor"), build.XMM()))
	repeat("four", param("fours"), func() {
		sum := apply(build.VCVTPS2PD, x)
		build.VFMADD213PD(sums, factor, sum)
		build.VMOVUPD(sum, sums)
		advance(x, vectorBytes/2)
		advance(sums, vectorBytes)
	})
	finish()
}

func prefetch() {
	begin("prefetch", "func(start *byte, lines int)")
	start := pointer("start")
	repeat("line", param("lines"), func() {
		build.PREFETCHT0(start)
		advance(start, 64)
	})
	build.RET()
}

// gather asks for each word long before it reads it, and into the second cache, which can wait for more lines at once.
// From 4 MB on Zen 5, that took 1.9 ns a word against 4.3.
func gather() {
	const ahead = 128
	begin("gather", "func(to, from *uint32, size int, indices *uint32, count int) (done int)")
	to, from, size, indices, count := pointer("to"), pointer("from"), param("size"), pointer("indices"), param("count")
	done, asked, index := build.GP64(), build.GP64(), build.GP64()
	build.XORQ(done, done)
	build.XORQ(asked, asked)
	ask := func() {
		build.MOVL(indices.Idx(asked, 4), index.As32())
		build.PREFETCHT1(from.Idx(index, 4))
		build.INCQ(asked)
	}
	take := func() {
		build.MOVL(indices.Idx(done, 4), index.As32())
		build.CMPQ(index, size)
		build.JAE(operand.LabelRef("end"))
		build.MOVL(from.Idx(index, 4), index.As32())
		build.MOVL(index.As32(), to.Idx(done, 4))
		build.INCQ(done)
	}
	build.Label("ask")
	ask()
	build.CMPQ(asked, count)
	build.JAE(operand.LabelRef("take"))
	build.CMPQ(asked, operand.U32(ahead))
	build.JB(operand.LabelRef("ask"))
	build.Label("both")
	ask()
	take()
	build.CMPQ(asked, count)
	build.JB(operand.LabelRef("both"))
	build.Label("take")
	take()
	build.CMPQ(done, count)
	build.JB(operand.LabelRef("take"))
	build.Label("end")
	build.Store(done, build.ReturnIndex(0))
	build.RET()
}

func roots() {
	begin("roundedRoots", "func(out *float32, squared *float64, fours int)")
	out, squared := pointer("out"), pointer("squared")
	repeat("four", param("fours"), func() {
		rounded := build.XMM()
		build.VCVTPD2PSY(apply(build.VSQRTPD, squared), rounded)
		build.VMOVUPS(rounded, out)
		advance(squared, vectorBytes)
		advance(out, vectorBytes/2)
	})
	finish()
}

func scatter() {
	begin("scatter", "func(dst *float32, stride int, x, centre *float32, fours int, scale float64) (norm float64)")
	dst, stride, x, centre, norm := pointer("dst"), param("stride"), pointer("x"), pointer("centre"), zero()
	scale := apply(build.VBROADCASTSD, build.Load(build.Param("scale"), build.XMM()))
	repeat("four", param("fours"), func() {
		value, narrow := apply(build.VCVTPS2PD, x), build.XMM()
		build.VSUBPD(apply(build.VCVTPS2PD, centre), value, value)
		build.VMULPD(scale, value, value)
		build.VCVTPD2PSY(value, narrow)
		for lane := range 4 {
			build.VEXTRACTPS(operand.U8(lane), narrow, dst)
			build.LEAQ(dst.Idx(stride, 4), dst.Base)
		}
		build.VCVTPS2PD(narrow, value)
		build.VFMADD231PD(value, value, norm) // the square of a float32 is exact, so fusing changes nothing
		advance(x, 16)
		advance(centre, 16)
	})
	storeSum(norm, "norm")
	finish()
}

func largest() {
	begin("largest", "func(x *float32, eights int) (size float32)")
	x, greatest := pointer("x"), zero()
	repeat("eight", param("eights"), func() {
		// Without their signs, floats have the order of their bits.
		build.VPMAXUD(apply(build.VPSLLD, operand.U8(1), apply(build.VMOVUPS, x)), greatest, greatest)
		advance(x, vectorBytes)
	})
	low, high := greatest.AsX(), build.XMM()
	build.VEXTRACTI128(operand.U8(1), greatest, high)
	build.VPMAXUD(high, low, low)
	for _, order := range []operand.U8{0x4e, 0xb1} {
		build.VPSHUFD(order, low, high)
		build.VPMAXUD(high, low, low)
	}
	build.VPSRLD(operand.U8(1), low, low)
	build.Store(low, build.Return("size"))
	finish()
}

func scatterShorts() {
	begin("scatterShorts", "func(dst *int32, stride int, x *float32, eights int, perUnit float32)")
	dst, stride, x := pointer("dst"), param("stride"), pointer("x")
	perUnit := apply(build.VBROADCASTSS, build.Load(build.Param("perUnit"), build.XMM()))
	repeat("eight", param("eights"), func() {
		whole, words := apply(build.VCVTPS2DQ, apply(build.VMULPS, x, perUnit)), build.XMM()
		build.VEXTRACTI128(operand.U8(1), whole, words)
		build.VPACKSSDW(words, whole.AsX(), words)
		for lane := range 4 {
			build.VPEXTRD(operand.U8(lane), words, dst)
			build.LEAQ(dst.Idx(stride, 4), dst.Base)
		}
		advance(x, vectorBytes)
	})
	finish()
}
