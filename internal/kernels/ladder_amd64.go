//go:build !noasm

package kernels

func ladderKernelsFor(level Level) ladderKernels {
	switch level {
	case AVX512, AVX512VNNI:
		return ladderKernels{climbAVX512, transposeAVX2, siftAVX2}
	case AVX2:
		return ladderKernels{climbAVX2, transposeAVX2, siftAVX2}
	default:
		return ladderKernels{}
	}
}

//go:noescape
func climbAVX2(levels *int16, runs int, climbers *Climber, rows int, ladders *Ladder, sums *int64, patch *Patch, doubts *Hit) int

//go:noescape
func climbAVX512(levels *int16, runs int, climbers *Climber, rows int, ladders *Ladder, sums *int64, patch *Patch, doubts *Hit) int

//go:noescape
func transposeAVX2(dst *int16, dstStride int, src *int16, srcStride, sixteens int)

//go:noescape
func siftAVX2(sums *int64, ladders *Ladder, pairs *Pair, lower *float32, count int, widening float32, unsure *Pair) int
