//go:build !noasm

package kernels

import "github.com/klauspost/cpuid/v2"

func vectorSets() []*Set {
	var sets []*Set
	if !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.BMI1, cpuid.BMI2, cpuid.POPCNT) {
		return nil
	}
	if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL) {
		if cpuid.CPU.Supports(cpuid.AVX512VNNI) {
			sets = append(sets, &Set{Name: "avx512vnni", Level: AVX512})
		}
		sets = append(sets, &Set{Name: "avx512", Level: AVX512})
	}
	return append(sets, &Set{Name: "avx2", Level: AVX2})
}
