package kernels

// tileKernels is the part of a Set that works on distances. A kernel that is nil has only its portable version.
type tileKernels struct {
	// Width is the number of columns in a panel.
	Width int
	// LowerCost is about how many pairs the fastest filter takes in the time that LowerSquared takes for one.
	LowerCost int

	byteForm byteForm

	filter           filterKernel[float32]
	filterBytes      filterKernel[int32]
	distances        func(rows, panels *float32, depth, count int, rowTerms, norms, out *float32, stride int)
	levels           func(rows, panels *int32, depth, count int, rowTerms, norms, units *float32, out *int16, stride int)
	roots, gaussians sumKernel
	shortSums        [2]shortSumKernel // by Function
	exact            func(xs, ys *float32, stride int, pairs *Pair, count int, out *float64)
	lower            func(xs, ys *float32, stride, dims int, pairs *Pair, count int, shrink, floor float32, out *float32)
	lowerFrom        func(centre, rows *float32, dims, count int, shrink, floor float32, out *float64)
	extents          func(points, centre *float32, vectors, count int, scale float32, out *[3][8]float32)
	roundRows        func(points, centre *float32, vectors, count int, scale float32, words *int32, totals *rowTotals)
	softmin          func(gaps, weights *float32, count int, rate float32) (sum, first, second float32)
	countBelow       func(values *float32, count int, limit float32) int
	countBelowEach   func(counts *int32, values *float32, count int, limits *float32, runs int)
	firstPairs       func(pairs *Pair, hits *Hit, count int, rows *TileNumbers, columns *int32) (left int)
	merge            func(distances []float32, indices []int32, keys []uint64) bool
	peak, peakBytes  func(steps int)
}

type filterKernel[T Word] func(rows, panels *T, depth, count int, rowTerms, bases, limits *T, hits *Hit) int

type sumKernel func(rows, panels *float32, depth, count int, rowTerms, norms, rowSums, columnSums *float32, hits *Hit) int

type shortSumKernel func(rows, panels *int32, depth, count int, rowTerms, norms, units, rowSums, columnSums *float32, hits *Hit) int

var portableTiles = tileKernels{Width: 8, LowerCost: 3}
