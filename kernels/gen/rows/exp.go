package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const (
	// ln2High has 40 bits, so that its product with an exponent is exact.
	ln2High = 0x1.62e42fefa3p-1
	// The remainder is halved so often before its series, of so many terms, is summed.
	halvings, seriesTerms = 4, 8
	leastExponent         = -700
	// exponentBias leaves a whole number in the low bits, with the bias of a float64's exponent.
	exponentBias = 0x1.8p52 + 1023
)

var doubles = map[float64]operand.Mem{}

// double returns a vector of one value. Declaring data ends the current function in avo, so each is first asked for outside one.
func double(value float64) operand.Mem {
	if _, declared := doubles[value]; !declared {
		doubles[value] = build.GLOBL(fmt.Sprint("double", len(doubles)), build.RODATA|build.NOPTR)
		for offset := 0; offset < vectorBytes; offset += 8 {
			build.DATA(offset, operand.U64(math.Float64bits(value)))
		}
	}
	return doubles[value]
}

// decay follows Shibata (2010), "Efficient evaluation methods of elementary functions suitable for SIMD computation".
// So does math.Exp on amd64. Another method would round otherwise, and the eigenvectors of a graph follow the last bits of its weights.
func decay() {
	floor, log2e, bias := double(leastExponent), double(math.Log2E), double(exponentBias)
	high, low, shrink, one, two := double(ln2High), double(math.Ln2-ln2High), double(1.0/(1<<halvings)), double(1), double(2)
	series, factorial := make([]operand.Mem, seriesTerms), 1.0
	for n := 1; n <= seriesTerms; n++ {
		factorial *= float64(n)
		series[seriesTerms-n] = double(1 / factorial)
	}
	begin("decay", "func(out, gaps *float64, fours int, rate float64)")
	out, gaps := pointer("out"), pointer("gaps")
	rate := apply(build.VSUBPD, apply(build.VBROADCASTSD, build.Load(build.Param("rate"), build.XMM())), zero())
	repeat("four", param("fours"), func() {
		x := apply(build.VMAXPD, apply(build.VMULPD, gaps, rate), apply(build.VMOVUPD, floor)) // in this order, a NaN passes
		biased := apply(build.VADDPD, bias, apply(build.VMULPD, log2e, x))
		whole := apply(build.VSUBPD, bias, biased)
		build.VFNMADD231PD(high, whole, x)
		build.VFNMADD231PD(low, whole, x)
		build.VMULPD(shrink, x, x)
		factor := apply(build.VMOVUPD, series[0])
		for _, coefficient := range series[1:] {
			build.VFMADD213PD(coefficient, x, factor)
		}
		// If y is exp(x) - 1, then y (y + 2) is exp(2x) - 1.
		for range halvings {
			build.VMULPD(factor, x, x)
			build.VADDPD(two, x, factor)
		}
		build.VFMADD213PD(one, factor, x)
		build.VMOVUPD(apply(build.VMULPD, apply(build.VPSLLQ, operand.U8(52), biased), x), out)
		advance(gaps, vectorBytes)
		advance(out, vectorBytes)
	})
	finish()
}
