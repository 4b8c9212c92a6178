// Command areas generates the amd64 kernels behind AddAreas, whose contract is in internal/kernels/areas.go.
package main

//go:generate go run . -out ../../../internal/kernels/areas_amd64.s -stubs ../../../internal/kernels/areas_stubs_amd64.go -pkg kernels

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes, laneBits = 64, 6
	moveBits        = 3
	movesAhead      = 64
)

// The kinds of kernels.Move, after the negative.
const (
	lonePositive = iota + 1
	tiedPositive
	openTie
)

// The fields of kernels.Areas, in order.
const (
	positivesField = iota
	negativesField
	precisionField
	misorderedField
	tiedField
	aboveField
)

// generator holds the registers that last through the kernel.
type generator struct {
	vector            func() reg.VecVirtual
	vectorLanes       int
	sums, counts, row reg.Register
	negatives         []reg.VecVirtual
	ones, halves      reg.VecVirtual
}

func main() {
	build.ConstraintExpr("!noasm")
	generator{vector: build.YMM, vectorLanes: 8}.addAreas("AVX2")
	generator{vector: build.ZMM, vectorLanes: 16}.addAreas("AVX512")
	build.Generate()
}

func (g generator) addAreas(level string) {
	build.TEXT("addAreas"+level, build.NOSPLIT, "func(sums *int32, counts *uint8, moves *uint32, count int)")
	build.Pragma("noescape")
	g.sums, g.counts, g.row = build.Load(build.Param("sums"), build.GP64()), build.Load(build.Param("counts"), build.GP64()), build.GP64()
	g.ones, g.halves = g.broadcast(1), g.broadcast(math.Float32bits(0.5))
	vectors := lanes / g.vectorLanes
	moves, count := build.Load(build.Param("moves"), build.GP64()), build.Load(build.Param("count"), build.GP64())
	for v := range vectors {
		g.negatives = append(g.negatives, g.vector())
		build.VMOVUPS(g.field(negativesField, v), g.negatives[v])
	}
	kind := build.GP64()
	branch := func(label string, emit func(v int)) {
		build.Label(label)
		for v := range vectors {
			emit(v)
		}
		build.DECQ(count)
		build.JNZ(operand.LabelRef("next"))
		build.JMP(operand.LabelRef("done"))
	}

	build.Label("next")
	g.findRow(operand.Mem{Base: moves, Disp: 4 * movesAhead}, kind)
	build.PREFETCHT0(operand.Mem{Base: g.counts, Index: g.row, Scale: 1})
	g.findRow(operand.Mem{Base: moves}, kind)
	build.ADDQ(operand.U8(4), moves)
	build.ANDQ(operand.U8(1<<moveBits-1), kind)
	build.JNZ(operand.LabelRef("other"))
	branch("negative", func(v int) { build.VPADDD(g.weights(v), g.negatives[v], g.negatives[v]) })

	build.Label("other")
	build.CMPQ(kind, operand.U8(lonePositive))
	build.JNE(operand.LabelRef("tie"))
	branch("lone", func(v int) { g.addPositives(v, g.weights(v), g.toFloat(g.negatives[v])) })

	build.Label("tie")
	build.CMPQ(kind, operand.U8(openTie))
	build.JE(operand.LabelRef("open"))
	build.JA(operand.LabelRef("close"))
	branch("tied", func(v int) {
		weights := g.weights(v)
		build.VPADDD(g.field(tiedField, v), weights, weights)
		build.VMOVUPS(weights, g.field(tiedField, v))
	})
	branch("open", func(v int) {
		zero := g.vector()
		build.VXORPS(g.ones, g.ones, zero)
		build.VMOVUPS(zero, g.field(tiedField, v))
		build.VMOVUPS(g.negatives[v], g.field(aboveField, v))
	})
	branch("close", func(v int) {
		weights, twice := g.vector(), g.vector()
		build.VMOVUPS(g.field(tiedField, v), weights)
		build.VPADDD(g.field(aboveField, v), g.negatives[v], twice)
		above := g.toFloat(twice)
		build.VMULPS(g.halves, above, above)
		g.addPositives(v, weights, above)
	})

	build.Label("done")
	for v := range vectors {
		build.VMOVUPS(g.negatives[v], g.field(negativesField, v))
	}
	build.VZEROUPPER()
	build.RET()
}

func (g generator) field(field, v int) operand.Mem {
	return operand.Mem{Base: g.sums, Disp: 4 * (field*lanes + v*g.vectorLanes)}
}

// findRow loads a move into whole, and the offset of its row's counts into g.row.
func (g generator) findRow(move operand.Mem, whole reg.GPVirtual) {
	build.MOVL(move, whole.As32())
	build.MOVQ(whole, g.row)
	build.SHRQ(operand.U8(moveBits), g.row)
	build.SHLQ(operand.U8(laneBits), g.row)
}

func (g generator) weights(v int) reg.VecVirtual {
	weights := g.vector()
	build.VPMOVZXBD(operand.Mem{Base: g.counts, Index: g.row, Scale: 1, Disp: v * g.vectorLanes}, weights)
	return weights
}

// addPositives follows the method of that name in package kernels, operation for operation.
func (g generator) addPositives(v int, weights, negativesAbove reg.VecVirtual) {
	positives, called := g.vector(), g.vector()
	build.VPADDD(g.field(positivesField, v), weights, positives)
	build.VMOVUPS(positives, g.field(positivesField, v))
	build.VPADDD(positives, g.negatives[v], called)
	build.VPMAXSD(g.ones, called, called)
	precision, scale := g.toFloat(positives), g.toFloat(weights)
	build.VDIVPS(g.toFloat(called), precision, precision)
	for i, term := range []reg.VecVirtual{precision, negativesAbove} {
		sum := g.field(precisionField+i, v)
		build.VMULPS(scale, term, term)
		build.VADDPS(sum, term, term)
		build.VMOVUPS(term, sum)
	}
}

func (g generator) toFloat(integers reg.VecVirtual) reg.VecVirtual {
	floats := g.vector()
	build.VCVTDQ2PS(integers, floats)
	return floats
}

func (g generator) broadcast(bits uint32) reg.VecVirtual {
	scalar, vector := build.GP32(), g.vector()
	build.MOVL(operand.U32(bits), scalar)
	build.VMOVD(scalar, vector.AsX())
	build.VPBROADCASTD(vector.AsX(), vector)
	return vector
}
