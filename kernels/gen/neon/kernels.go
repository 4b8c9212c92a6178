package main

import (
	"fmt"

	"github.com/biogauge/biogauge/kernels/gen/internal/exp2"
)

// A tile is 6 rows of 4 vectors, in V0 to V23. The rest of the registers are scratch.
const (
	tileRows, vectors = 6, 4
	scratch           = tileRows * vectors
	bitWeights        = 31 // byte i holds 1 << i%8
)

var constants = append([]float32{exp2.Lowest, exp2.RoundingBias, 1}, exp2.Series()...)

func acc(row, vector int) int { return vectors*row + vector }

// arithmetic is the element type of a tile.
type arithmetic struct {
	name                           string
	add, max, atLeast, multiplyAdd opcode
}

var (
	floats = arithmetic{"", fadd, fmax, fcmge, fmlaLane}
	bytes  = arithmetic{"Dot", add, smax, cmge, sdotLane}
)

// sweep emits the loop over panels. R0 to R5 hold the rows, panels, depth, count,
// row terms and column terms; each accumulator starts as its row's term plus its column's.
func sweep(a arithmetic, adjust, consume func()) {
	repeat("panel", "R3", func() {
		emit("VLD1.P 64(R5), %s", four(scratch))
		for r := range tileRows {
			broadcast(scratch+4, "R4", r)
			for v := range vectors {
				a.add.three(acc(r, v), scratch+v, scratch+4)
			}
		}
		adjust()
		emit("MOVD R0, R10")
		emit("MOVD R2, R11")
		repeat("step", "R11", func() {
			emit("VLD1.P 64(R1), %s", four(scratch))
			emit("FMOVQ.P 16(R10), F%d", scratch+4)
			emit("FMOVD.P 8(R10), F%d", scratch+5)
			for r := range tileRows {
				for v := range vectors {
					a.multiplyAdd.byLane(acc(r, v), scratch+v, scratch+4+r/4, r%4)
				}
			}
		})
		consume()
	})
}

// compare leaves in R13 a bit for each of the row's accumulators that reaches its second term.
func compare(a arithmetic, row int, zeroOthers bool) {
	broadcast(scratch+4, "R4", tileRows+row)
	for v := range vectors {
		a.atLeast.three(scratch+v, acc(row, v), scratch+4)
		if zeroOthers {
			emit("VAND V%d.B16, V%d.B16, V%[2]d.B16", scratch+v, acc(row, v))
		}
	}
	emit("VUZP1 V%d.H8, V%d.H8, V%[2]d.H8", scratch+1, scratch)
	emit("VUZP1 V%d.H8, V%d.H8, V%[2]d.H8", scratch+3, scratch+2)
	emit("VUZP1 V%d.B16, V%d.B16, V%[2]d.B16", scratch+2, scratch)
	emit("VAND V%d.B16, V%d.B16, V%[2]d.B16", bitWeights, scratch)
	for range 3 {
		emit("VADDP V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", scratch)
	}
	emit("VMOV V%d.H[0], R13", scratch)
}

// Hits are written at R9, and R12 holds the panel's first column in its upper half.
func startHits(list string) {
	emit("MOVD %s, R9", list)
	emit("MOVD ZR, R12")
	emit("MOVD $0x8040201008040201, R13")
	emit("VDUP R13, V%d.D2", bitWeights)
}

func addHit(row int) {
	emit("ADD $%d, R12, R14", row)
	emit("STP (R13, R14), (R9)")
	emit("ADD $16, R9, R14")
	emit("CMP ZR, R13")
	emit("CSEL NE, R14, R9, R9")
	if row == tileRows-1 {
		emit("MOVD $%#x, R14", 4*vectors<<32)
		emit("ADD R14, R12, R12")
	}
}

func returnHits(list string, offset int) {
	emit("SUB %s, R9, R9", list)
	emit("LSR $4, R9, R9")
	emit("MOVD R9, ret+%d(FP)", offset)
	emit("RET")
}

func filter(a arithmetic) {
	function("filter"+a.name, true, "rows", "panels", "depth", "count", "rowTerms", "bases", "limits", "hits")
	startHits("R7")
	sweep(a, func() {
		emit("VLD1.P 64(R6), %s", four(scratch))
		for sum := range scratch {
			a.max.three(sum, sum, scratch+sum%vectors)
		}
	}, func() {
		for r := range tileRows {
			compare(a, r, false)
			addHit(r)
		}
	})
	returnHits("R7", 64)
}

func distances() {
	function("distances", false, "rows", "panels", "depth", "count", "rowTerms", "norms", "out", "stride")
	sweep(floats, func() {}, func() {
		emit("MOVD R6, R9")
		for r := range tileRows {
			emit("VST1 %s, (R9)", four(acc(r, 0)))
			emit("ADD R7<<2, R9, R9")
		}
		emit("ADD $64, R6, R6")
	})
	emit("RET")
}

// levels has its accumulators in V8 to V31, since a 16-bit lane can be taken from the lower registers only.
func levels() {
	const first = 8
	function("levelsShorts", false, "rows", "panels", "depth", "count", "rowTerms", "norms", "units", "out", "stride")
	repeat("panel", "R3", func() {
		for a := range scratch {
			emit("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", first+a)
		}
		emit("MOVD R0, R10")
		emit("MOVD R2, R11")
		repeat("step", "R11", func() {
			emit("FMOVQ.P 16(R10), F0")
			emit("FMOVD.P 8(R10), F1")
			emit("VLD2.P 32(R1), [V2.H8, V3.H8]")
			emit("VLD2.P 32(R1), [V4.H8, V5.H8]")
			for half := range 2 {
				for r := range tileRows {
					for v := range vectors {
						[]opcode{smlal, smlal2}[v%2].byShortLane(first+acc(r, v), 2+v&2+half, r/4, 2*(r%4)+half)
					}
				}
			}
		})
		emit("VLD1.P 64(R6), %s", four(0))
		for a := range scratch {
			scvtf.two(first+a, first+a)
			fmul.three(first+a, first+a, a%vectors)
		}
		emit("VLD1.P 64(R5), %s", four(0))
		emit("MOVD R7, R9")
		for r := range tileRows {
			broadcast(4, "R4", r)
			broadcast(5, "R4", 2*tileRows+r)
			for v := range vectors {
				fadd.three(6, v, 4)
				fmla.three(6, first+acc(r, v), 5)
				fcvtns.two(first+acc(r, v), 6)
			}
			for v := range vectors {
				[]opcode{sqxtn, sqxtn2}[v%2].two(6+v/2, first+acc(r, v))
			}
			emit("VST1 [V6.H8, V7.H8], (R9)")
			emit("ADD R8<<1, R9, R9")
		}
		emit("ADD $32, R7, R7")
	})
	emit("RET")
}

func sums(name string, apply func(x int)) {
	function(name, true, "rows", "panels", "depth", "count", "rowTerms", "norms", "rowSums", "columnSums", "hits")
	startHits("R8")
	emit("MOVD $constants<>(SB), R16")
	sweep(floats, func() {}, func() {
		for r := range tileRows {
			compare(floats, r, true)
			emit("EOR $0xffff, R13, R13")
			addHit(r)
			emit("FMOVQ %d(R6), F%d", 64*r, scratch+6)
			for v := range vectors {
				apply(acc(r, v))
				fadd.three(scratch+6, scratch+6, acc(r, v))
			}
			emit("FMOVQ F%d, %d(R6)", scratch+6, 64*r)
		}
		emit("VLD1 (R7), %s", four(scratch))
		for a := range scratch {
			fadd.three(scratch+a%vectors, scratch+a%vectors, a)
		}
		emit("VST1.P %s, 64(R7)", four(scratch))
	})
	returnHits("R8", 72)
}

// gaussian turns x into 1 - 2^-x.
func gaussian(x int) {
	const whole, constant = scratch, scratch + 1
	sum, next := scratch+2, scratch+3
	fneg.two(x, x)
	broadcast(constant, "R16", 0)
	fmax.three(x, x, constant)
	broadcast(constant, "R16", 1)
	fadd.three(whole, x, constant)
	fsub.three(constant, whole, constant)
	fsub.three(x, x, constant)
	emit("VSHL $23, V%[1]d.S4, V%[1]d.S4", whole)
	broadcast(sum, "R16", 3)
	for i := 4; i < len(constants); i++ {
		broadcast(next, "R16", i)
		fmla.three(next, sum, x)
		sum, next = next, sum
	}
	fmul.three(sum, sum, x)
	broadcast(x, "R16", 2)
	fsub.three(x, x, whole)
	fmls.three(x, whole, sum)
}

// exact takes two pairs at a time, with the eight lanes of each in four registers.
func exact() {
	function("exact", false, "xs", "ys", "stride", "pairs", "count", "out")
	emit("LSL $2, R2, R2")
	repeat("twoPairs", "R4", func() {
		for row := range 4 {
			emit("MOVWU.P 4(R3), R%d", 6+row)
			emit("MADD R2, R%d, R%[2]d, R%[2]d", row%2, 6+row)
		}
		for lanes := range 8 {
			emit("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", lanes)
		}
		emit("LSR $5, R2, R10")
		repeat("eight", "R10", func() {
			for p := range 2 {
				emit("VLD1.P 32(R%d), [V16.S4, V17.S4]", 6+2*p)
				emit("VLD1.P 32(R%d), [V18.S4, V19.S4]", 7+2*p)
				for part := range 4 {
					widen := []opcode{fcvtl, fcvtl2}[part%2]
					widen.two(20, 16+part/2)
					widen.two(21, 18+part/2)
					fsubD.three(20, 20, 21)
					fmulD.three(20, 20, 20)
					faddD.three(4*p+part, 4*p+part, 20)
				}
			}
		})
		for _, first := range []int{0, 4} {
			faddD.three(first, first, first+2)
			faddD.three(first+1, first+1, first+3)
			faddD.three(first, first, first+1)
		}
		faddpD.three(0, 0, 4)
		emit("VST1.P [V0.D2], 16(R5)")
	})
	emit("RET")
}

// lower takes four pairs at a time, with the eight lanes of each in two registers.
func lower() {
	const shrink, floor, greatest = 28, 29, 30
	fmt.Fprintf(&out, "\nTEXT ·lowerNEON(SB), NOSPLIT, $0-64\n")
	for i, param := range []string{"xs", "ys", "stride", "dims", "pairs", "count"} {
		emit("MOVD %s+%d(FP), R%d", param, 8*i, i)
	}
	emit("MOVD out+56(FP), R14")
	for i, source := range []string{"shrink+48(FP)", "floor+52(FP)", "$0x7f7fffff"} {
		emit("MOVW %s, R15", source)
		emit("VDUP R15, V%d.S4", shrink+i)
	}
	emit("LSL $2, R2, R2")
	repeat("fourPairs", "R5", func() {
		for row := range 8 {
			emit("MOVWU.P 4(R4), R%d", 6+row)
			emit("MADD R2, R%d, R%[2]d, R%[2]d", row%2, 6+row)
			emit("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", row)
		}
		emit("LSR $3, R3, R15")
		repeat("eight", "R15", func() {
			for p := range 4 {
				emit("VLD1.P 32(R%d), [V16.S4, V17.S4]", 6+2*p)
				emit("VLD1.P 32(R%d), [V18.S4, V19.S4]", 7+2*p)
				for half := range 2 {
					fsub.three(16+half, 16+half, 18+half)
					fmla.three(2*p+half, 16+half, 16+half)
				}
			}
		})
		for p := range 4 {
			fadd.three(p, 2*p, 2*p+1)
		}
		faddp.three(0, 0, 1)
		faddp.three(2, 2, 3)
		faddp.three(0, 0, 2)
		fmin.three(0, 0, greatest)
		fmul.three(0, 0, shrink)
		fsub.three(0, 0, floor)
		emit("VST1.P [V0.S4], 16(R14)")
	})
	emit("RET")
}

func peak() {
	function("peak", false, "steps")
	for v := range scratch + 1 {
		emit("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", v)
	}
	repeat("step", "R0", func() {
		for a := range scratch {
			fmlaLane.byLane(a, scratch, scratch, 0)
		}
	})
	emit("RET")
}
