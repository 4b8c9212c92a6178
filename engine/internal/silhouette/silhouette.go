// Package silhouette computes the exact silhouette width of every cell (Rousseeuw 1987).
package silhouette

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
)

// Options tune the computation. The zero value is the default.
type Options struct {
	Threads  int
	Kernel   string
	Progress func(done, total int64)
}

// ErrOneLabel is returned where no cell has another label to compare with.
var ErrOneLabel = errors.New("the silhouette needs at least two labels")

// Partial is one shard's part of the work. Every field has one entry per cell.
type Partial struct {
	// Own is this shard's part of the summed distance to the cell's own label, in fixed point.
	Own []int64
	// Unit turns the whole of Own into a mean distance; it is 0 for a cell alone in its label.
	Unit []float64
	// Nearest is the least mean distance to another label that this shard met, or +Inf.
	Nearest []float64
}

// Merge adds another shard's part to p.
func (p *Partial) Merge(other *Partial) {
	for i := range p.Own {
		p.Own[i] += other.Own[i]
		p.Nearest[i] = min(p.Nearest[i], other.Nearest[i])
	}
}

// Widths returns (b-a)/max(a,b) for each cell, once every shard has been merged.
// It is 0 for a cell alone in its label, and where a = b = 0.
func (p *Partial) Widths() []float64 {
	widths := make([]float64, len(p.Own))
	for i := range widths {
		a, b := float64(p.Own[i])*p.Unit[i], p.Nearest[i]
		if p.Unit[i] > 0 && a != b {
			widths[i] = (b - a) / max(a, b)
		}
	}
	return widths
}

// Widths returns the silhouette width of each row of points. Labels are codes from 0, and may have gaps.
func Widths(ctx context.Context, points []float32, dims int, labels []int32, opts Options) ([]float64, error) {
	whole, err := Share(ctx, points, dims, labels, 0, 1, opts)
	if err != nil {
		return nil, err
	}
	return whole.Widths(), nil
}

// Share does one of several equal parts of the work; shard counts from 0.
// Merged, the parts give exactly what Widths gives on the same kernel.
func Share(ctx context.Context, points []float32, dims int, labels []int32, shard, shards int, opts Options) (*Partial, error) {
	n := len(labels)
	if n == 0 || slices.Min(labels) == slices.Max(labels) {
		return nil, ErrOneLabel
	}
	sizes := make([]float64, slices.Max(labels)+1)
	for _, label := range labels {
		sizes[label]++
	}
	part := &Partial{make([]int64, n), make([]float64, n), make([]float64, n)}
	return part, parallel.For(ctx, opts.Threads, n, func(_, i int) error {
		part.Nearest[i] = math.Inf(1)
		if sizes[labels[i]] > 1 {
			part.Unit[i] = 0x1p-30 / (sizes[labels[i]] - 1)
		}
		if i%shards != shard {
			return nil
		}
		sums := make([]float64, len(sizes))
		for j, label := range labels {
			sums[label] += math.Sqrt(kernels.Squared(points[i*dims:(i+1)*dims], points[j*dims:(j+1)*dims]))
		}
		part.Own[i] = int64(sums[labels[i]] * 0x1p30)
		for label, size := range sizes {
			if size > 0 && int32(label) != labels[i] {
				part.Nearest[i] = min(part.Nearest[i], sums[label]/size)
			}
		}
		return nil
	})
}
