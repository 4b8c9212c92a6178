package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/biogauge/biogauge/kernels/gen/internal/exp2"
)

// exp2 splits 2^x, for x <= 0, into whole * (1 + x). It overwrites x and returns whole.
func (s isa) exp2(x reg.VecVirtual) reg.VecVirtual {
	whole, rounded := s.vector(), s.vector()
	build.VMAXPS(constants[exp2.Lowest], x, x)
	build.VADDPS(constants[exp2.RoundingBias], x, whole)
	build.VSUBPS(constants[exp2.RoundingBias], whole, rounded)
	build.VSUBPS(rounded, x, x)
	build.VPSLLD(operand.U8(23), whole, whole)
	series := exp2.Series()
	sum := s.load(constants[series[0]])
	for _, coefficient := range series[1:] {
		build.VFMADD213PS(constants[coefficient], x, sum)
	}
	build.VMULPS(sum, x, x)
	return whole
}

// root takes square roots. On 512 bits the divider is slower than an estimate and one
// Newton step, whose halving is left until the roots have been summed.
func (s isa) root(x reg.VecVirtual, keep reg.Register) (factor float32) {
	if !s.masked() {
		build.VSQRTPS(x, x)
		return 1
	}
	step := s.vector()
	if keep != nil {
		build.VRSQRT14PS_Z(x, keep, step)
	} else {
		build.VRSQRT14PS(x, step)
	}
	build.VMULPS(step, x, x)
	build.VFNMADD213PS(constants[3], x, step)
	build.VMULPS(step, x, x)
	return 0.5
}

// gaussian gives 1 - 2^-x.
func (s isa) gaussian(x reg.VecVirtual, keep reg.Register) (factor float32) {
	if zero := s.zero(); keep != nil {
		build.VSUBPS_Z(x, zero, keep, x)
	} else {
		build.VSUBPS(x, zero, x)
	}
	whole := s.exp2(x)
	rest := s.load(constants[1])
	build.VSUBPS(whole, rest, rest)
	build.VFNMADD213PS(rest, whole, x)
	return 1
}

func (s isa) softmin() {
	build.TEXT("softmin"+s.name, build.NOSPLIT,
		"func(gaps, weights *byte, count int, rate float32) (sum, first, second float32)")
	gaps, weights, count := pointer("gaps"), pointer("weights"), param("count")
	rate := s.zero()
	build.VSUBPS(s.broadcast(paramAddress("rate")), rate, rate)
	sums := []reg.VecVirtual{s.zero(), s.zero(), s.zero()}
	repeat("sixteen", count, func() {
		for offset := 0; offset < 64; offset += s.bytes() {
			exponent, weight := s.vector(), s.vector()
			build.VMULPS(gaps.Offset(offset), rate, exponent)
			build.VMAXPS(constants[exp2.Lowest], exponent, exponent)
			build.VMOVUPS(exponent, weight)
			whole := s.exp2(weight)
			build.VFMADD213PS(whole, whole, weight)
			build.VMOVUPS(weight, weights.Offset(offset))
			build.VADDPS(weight, sums[0], sums[0])
			build.VMULPS(exponent, weight, weight)
			build.VSUBPS(weight, sums[1], sums[1])
			build.VFMADD231PS(exponent, weight, sums[2])
		}
		advance(gaps, 64)
		advance(weights, 64)
	})
	for i, sum := range sums {
		half := s.vector()
		if s.masked() {
			build.VEXTRACTF32X8(operand.U8(1), sum, half.AsY())
			build.VADDPS(half.AsY(), sum.AsY(), sum.AsY())
		}
		build.VEXTRACTF128(operand.U8(1), sum.AsY(), half.AsX())
		build.VADDPS(half.AsX(), sum.AsX(), sum.AsX())
		build.VHADDPS(sum.AsX(), sum.AsX(), sum.AsX())
		build.VHADDPS(sum.AsX(), sum.AsX(), sum.AsX())
		build.Store(sum.AsX(), build.ReturnIndex(i))
	}
	finish()
}
