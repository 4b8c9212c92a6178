//go:build !noasm

package kernels

func rowKernelsFor(level Level) rowKernels {
	if level < AVX2 {
		return rowKernels{}
	}
	return rowKernels{
		combineRowsAVX2, subtractOuterAVX2, rotateRowsAVX2, twoLeastAVX2, sumLeastAVX2,
		scatterAVX2, largestAVX2, scatterShortsAVX2, prefetchAVX2, leastInColumnsAVX2, leastExcessAVX2, roundedRootsAVX2, decayAVX2, gatherAVX2,
	}
}
