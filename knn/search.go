package knn

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
)

func search(ctx context.Context, _ *kernels.Set, points []float32, dims, k int, opts Options) (*Graph, error) {
	n := len(points) / dims
	queries := opts.Queries
	if queries == nil {
		for i := range n {
			queries = append(queries, int32(i))
		}
	}
	if opts.Distance == Cosine {
		points = slices.Clone(points)
		for row := range slices.Chunk(points, dims) {
			norm := math.Sqrt(kernels.Squared(row, make([]float32, dims)))
			for d := range row {
				row[d] = float32(float64(row[d]) / norm)
			}
		}
	}
	graph := &Graph{k, make([]int32, len(queries)*k), make([]float32, len(queries)*k)}
	meter := parallel.NewMeter(int64(len(queries)), opts.Progress)
	return graph, parallel.For(ctx, opts.Threads, len(queries), func(_, q int) error {
		i := int(queries[q])
		keys, limit := make([]uint64, 0, 2*k), uint64(math.MaxUint64)
		for j := range n {
			d := kernels.Squared(points[i*dims:(i+1)*dims], points[j*dims:(j+1)*dims])
			if opts.Distance == Cosine {
				d /= 2
			} else {
				d = math.Sqrt(d)
			}
			if key := uint64(math.Float32bits(float32(d)))<<32 | uint64(j); j != i && key < limit {
				if keys = append(keys, key); len(keys) == 2*k {
					slices.Sort(keys)
					keys, limit = keys[:k], keys[k]
				}
			}
		}
		slices.Sort(keys)
		indices, distances := graph.Row(q)
		indices[0] = int32(i)
		for c, key := range keys[:k-1] {
			indices[c+1], distances[c+1] = int32(uint32(key)), math.Float32frombits(uint32(key>>32))
		}
		meter.Add(1)
		return nil
	})
}
