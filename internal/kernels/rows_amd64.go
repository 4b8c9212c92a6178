//go:build !noasm

package kernels

func rowKernelsFor(level Level) rowKernels {
	if level < AVX2 {
		return rowKernels{}
	}
	k := rowKernels{
		combineRowsAVX2, subtractOuterAVX2, rotateRowsAVX2, addScaledAVX2, twoLeastAVX2, sumLeastAVX2,
		scatterAVX2, largestAVX2, scatterShortsAVX2, prefetchAVX2, leastInColumnsAVX2, leastExcessAVX2, roundedRootsAVX2, decayAVX2, gatherAVX2,
	}
	if level >= AVX512 {
		k.combineRows, k.subtractOuter, k.rotateRows, k.leastInColumns = combineRowsAVX512, subtractOuterAVX512, rotateRowsAVX512, leastInColumnsAVX512
	}
	return k
}
