// Package mmd computes the maximum mean discrepancy between batches (Gretton 2012).
package mmd

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
)

// Options tune the computation. The zero value is the default.
type Options struct {
	// Bandwidth is h in the kernel exp(-d²/h); zero means the mean of d² over all ordered pairs.
	Bandwidth float64
	Threads   int
	Kernel    string
	Progress  func(done, total int64)
}

// Pair is the root of the unbiased MMD², floored at 0, between batches A < B.
type Pair struct {
	A, B  int32
	Value float64
}

// Pairs returns every pair of batches that have two cells or more, in order.
// Batches are codes from 0, and may have gaps.
func Pairs(ctx context.Context, points []float32, dims int, batches []int32, opts Options) ([]Pair, error) {
	n, count := len(batches), int(slices.Max(batches))+1
	squared := func(i, j int) float64 { return kernels.Squared(points[i*dims:(i+1)*dims], points[j*dims:(j+1)*dims]) }
	h := opts.Bandwidth
	for i := 0; i < n && opts.Bandwidth == 0; i++ {
		for j := range i {
			h += 2 * squared(i, j) / float64(n*n)
		}
	}
	sums, sizes := make([]float64, count*count), make([]float64, count)
	for i, a := range batches {
		sizes[a]++
		for j, b := range batches[:i] {
			sums[int(min(a, b))*count+int(max(a, b))] += math.Exp(-squared(i, j) / max(h, 1e-300))
		}
	}
	own := func(a int) float64 { return 2 * sums[a*count+a] / (sizes[a] * (sizes[a] - 1)) }
	var pairs []Pair
	for a := range count {
		for b := a + 1; b < count; b++ {
			if sizes[a] > 1 && sizes[b] > 1 {
				pairs = append(pairs, Pair{int32(a), int32(b), math.Sqrt(max(0, own(a)+own(b)-2*sums[a*count+b]/(sizes[a]*sizes[b])))})
			}
		}
	}
	return pairs, ctx.Err()
}
