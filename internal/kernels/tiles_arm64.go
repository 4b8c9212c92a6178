//go:build !noasm

package kernels

func tileKernelsFor(level Level) tileKernels {
	if level != NEON {
		return portableTiles
	}
	return tileKernels{
		Width: 16, LowerCost: 2,
		filter: filterNEON, distances: distancesNEON, levels: levelsShortsNEON, roots: rootsNEON, gaussians: gaussiansNEON,
		exact: exactNEON, lower: lowerNEON, peak: peakNEON,
	}
}

// addDotProduct gives the NEON tiles an 8-bit filter, for a CPU with the dot-product instructions.
func (t *tileKernels) addDotProduct() {
	t.filterBytes, t.byteForm, t.LowerCost = filterDotNEON, signedRows, 10
}

//go:noescape
func filterDotNEON(rows, panels *int32, depth, count int, rowTerms, bases, limits *int32, hits *Hit) int

//go:noescape
func lowerNEON(xs, ys *float32, stride, dims int, pairs *Pair, count int, shrink, floor float32, out *float32)

//go:noescape
func filterNEON(rows, panels *float32, depth, count int, rowTerms, bases, limits *float32, hits *Hit) int

//go:noescape
func distancesNEON(rows, panels *float32, depth, count int, rowTerms, norms, out *float32, stride int)

//go:noescape
func levelsShortsNEON(rows, panels *int32, depth, count int, rowTerms, norms, units *float32, out *int16, stride int)

//go:noescape
func rootsNEON(rows, panels *float32, depth, count int, rowTerms, norms, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func gaussiansNEON(rows, panels *float32, depth, count int, rowTerms, norms, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func exactNEON(xs, ys *float32, stride int, pairs *Pair, count int, out *float64)

func peakNEON(steps int)
