//go:build !noasm

package pairs

import "github.com/biogauge/biogauge/internal/kernels"

// assemblyKernel counts for whole batches of rows. What it counts in the tree it returns; what it
// counts by comparing a batch with the points inserted on the way, it leaves in lanes.
type assemblyKernel func(words *uint64, fine, coarse *uint16, upper *uint32, steps *uint16, points, block *uint32,
	batches, inserted int, lanes *[2][16]uint32) (belowLow, belowHigh uint64)

type vectorKernel struct {
	batchRows int
	byDepth   [5]assemblyKernel
}

var (
	avx512 = vectorKernel{16, [5]assemblyKernel{1: countAVX512Depth1, 2: countAVX512Depth2, 4: countAVX512Depth4}}
	avx2   = vectorKernel{8, [5]assemblyKernel{1: countAVX2Depth1, 2: countAVX2Depth2, 4: countAVX2Depth4}}
)

func kernelFor(level kernels.Level) countKernel {
	switch level {
	case kernels.AVX512:
		return avx512.count
	case kernels.AVX2:
		return avx2.count
	default:
		return countPortable
	}
}

func (k *vectorKernel) count(t *tree, points []uint32, b *block, rows int) (sums dominance) {
	lastLimit := b.xLows[rows-1]
	for ; rows%k.batchRows != 0; rows++ { // nothing lies below an empty span
		b.xLows[rows], b.yLows[rows], b.yHighs[rows] = lastLimit, 0, 0
	}
	sums.belowLow, sums.belowHigh = k.byDepth[t.depth](&t.words[0], &t.fine[0], &t.coarse[0], &t.upper[0],
		&steps.narrow[0][0], &points[0], &b.xLows[0], rows/k.batchRows, t.inserted, &b.lanes)
	t.inserted = int(lastLimit)
	for lane := range k.batchRows {
		sums.add(dominance{uint64(b.lanes[0][lane]), uint64(b.lanes[1][lane])})
	}
	return sums
}
