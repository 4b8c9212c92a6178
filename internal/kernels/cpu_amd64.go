//go:build !noasm

package kernels

import "github.com/klauspost/cpuid/v2"

func vectorSets() []*Set {
	if !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.BMI1, cpuid.BMI2, cpuid.LZCNT, cpuid.POPCNT) {
		return nil
	}
	sets := []*Set{newSet("avx512vnni", AVX512VNNI), newSet("avx512", AVX512), newSet("avx2", AVX2)}
	switch {
	case !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512CD, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL):
		return sets[2:]
	case !cpuid.CPU.Supports(cpuid.AVX512VNNI):
		return sets[1:]
	}
	return sets
}
