//go:build !noasm

package kernels

//go:noescape
func filterAVX512(rows, panels *float32, depth, count int, rowTerms, bases, limits *float32, hits *Hit) int

//go:noescape
func distancesAVX512(rows, panels *float32, depth, count int, rowTerms, norms, out *float32, stride int)

//go:noescape
func rootsAVX512(rows, panels *float32, depth, count int, rowTerms, norms, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func gaussiansAVX512(rows, panels *float32, depth, count int, rowTerms, norms, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func exactAVX512(xs, ys *float32, stride int, pairs *Pair, count int, out *float64)

//go:noescape
func softminAVX512(gaps, weights *float32, count int, rate float32) (sum, first, second float32)

func peakAVX512(steps int)

//go:noescape
func filterAVX2(rows, panels *float32, depth, count int, rowTerms, bases, limits *float32, hits *Hit) int

//go:noescape
func distancesAVX2(rows, panels *float32, depth, count int, rowTerms, norms, out *float32, stride int)

//go:noescape
func rootsAVX2(rows, panels *float32, depth, count int, rowTerms, norms, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func gaussiansAVX2(rows, panels *float32, depth, count int, rowTerms, norms, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func exactAVX2(xs, ys *float32, stride int, pairs *Pair, count int, out *float64)

//go:noescape
func softminAVX2(gaps, weights *float32, count int, rate float32) (sum, first, second float32)

func peakAVX2(steps int)

//go:noescape
func filterVNNI(rows, panels *int32, depth, count int, rowTerms, bases, limits *int32, hits *Hit) int

func peakVNNI(steps int)

//go:noescape
func filterHalvesAVX512(rows, panels *int32, depth, count int, rowTerms, bases, limits *int32, hits *Hit) int

func peakHalvesAVX512(steps int)

//go:noescape
func filterHalvesAVX2(rows, panels *int32, depth, count int, rowTerms, bases, limits *int32, hits *Hit) int

func peakHalvesAVX2(steps int)

//go:noescape
func countBelowAVX2(values *float32, count int, limit float32) int

//go:noescape
func merge32AVX512(distances *float32, indices *int32, keys *uint64, present *byte)

//go:noescape
func merge64AVX512(distances *float32, indices *int32, keys *uint64, present *byte)

//go:noescape
func merge128AVX512(distances *float32, indices *int32, keys *uint64, present *byte)

//go:noescape
func mergeRuns8AVX2(distances *float32, indices *int32, size int, keys *uint64)

//go:noescape
func mergeRuns16AVX2(distances *float32, indices *int32, size int, keys *uint64)

//go:noescape
func mergeRuns32AVX2(distances *float32, indices *int32, size int, keys *uint64)

//go:noescape
func lowerAVX2(xs, ys *float32, stride, dims int, pairs *Pair, count int, shrink, floor float32, out *float32)

//go:noescape
func lowerAVX512(xs, ys *float32, stride, dims int, pairs *Pair, count int, shrink, floor float32, out *float32)

//go:noescape
func extentsAVX2(points, centre *float32, vectors, count int, scale float32, out *[3][8]float32)

//go:noescape
func roundRowsAVX2(points, centre *float32, vectors, count int, scale float32, words *int32, totals *rowTotals)

//go:noescape
func rootsShortsAVX2(rows, panels *int32, depth, count int, rowTerms, norms, units, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func gaussiansShortsAVX2(rows, panels *int32, depth, count int, rowTerms, norms, units, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func rootsShortsVNNI(rows, panels *int32, depth, count int, rowTerms, norms, units, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func gaussiansShortsVNNI(rows, panels *int32, depth, count int, rowTerms, norms, units, rowSums, columnSums *float32, hits *Hit) int

//go:noescape
func levelsShortsAVX2(rows, panels *int32, depth, count int, rowTerms, norms, units *float32, out *int16, stride int)

//go:noescape
func levelsShortsAVX512(rows, panels *int32, depth, count int, rowTerms, norms, units *float32, out *int16, stride int)

//go:noescape
func levelsShortsVNNI(rows, panels *int32, depth, count int, rowTerms, norms, units *float32, out *int16, stride int)

//go:noescape
func lowerFromAVX2(centre, rows *float32, dims, count int, shrink, floor float32, out *float64)

//go:noescape
func lowerFromAVX512(centre, rows *float32, dims, count int, shrink, floor float32, out *float64)

//go:noescape
func firstPairsAVX512(pairs *Pair, hits *Hit, count int, rows *TileNumbers, columns *int32) int

//go:noescape
func countBelowEachAVX2(counts *int32, values *float32, count int, limits *float32, runs int)
