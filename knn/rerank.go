package knn

import (
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
)

const (
	// rerankBatch is how many surviving pairs are given their true distance at a time.
	rerankBatch = 256
	// leastScreenDims is the width from which a second, quick distance saves more true ones than it costs.
	leastScreenDims = 96
)

// reranker decides on the pairs that the tiles let through.
type reranker struct {
	pairs      []kernels.Pair // a row and a column of the pass
	lower      [rerankBatch]float32
	squared    [rerankBatch]float64
	candidates [rerankBatch]kernels.Candidate
}

// rerank passes on the pairs collected.
func (w *worker) rerank(p *pass, rough bool) {
	if p.a.block == p.b.block { // No row is paired with itself, and a triangular pass takes each pair once.
		kept := 0
		for _, pair := range w.pairs {
			w.pairs[kept] = pair
			if kept += below(uint64(pair.X), uint64(pair.Y)); !p.triangular() {
				kept += below(uint64(pair.Y), uint64(pair.X))
			}
		}
		w.pairs = w.pairs[:kept]
	}
	for pairs := range slices.Chunk(w.pairs, rerankBatch) {
		w.take(p, pairs, rough)
	}
	w.pairs = w.pairs[:0]
}

// screen drops, in place, the pairs that views a and b put further apart than their bounds times widening.
func (r *reranker) screen(set *kernels.Set, p *pass, a, b *view, widening float64, pairs []kernels.Pair) []kernels.Pair {
	lower := r.lower[:len(pairs)]
	set.LowerSquared(a.coords, b.coords, len(a.centre), len(a.centre), pairs, lower)
	rowRadii, columnRadii, kept := p.a.bounds.radii, []float64(nil), 0
	if p.bothWays {
		columnRadii = p.b.bounds.radii
	}
	for i, pair := range pairs {
		// As bits, radii and distances compare without a branch, which here would be a coin toss.
		bits := math.Float64bits(rowRadii[pair.X])
		if columnRadii != nil {
			bits = max(bits, math.Float64bits(columnRadii[pair.Y]))
		}
		radius := math.Float64frombits(bits)
		pairs[kept] = pair
		kept += int(math.Float64bits(float64(lower[i])-radius*radius*widening) >> 63)
	}
	return pairs[:kept]
}

// decide gives the pairs their true distance, and the lists those that are within their limits. It overwrites the pairs.
func (w *worker) decide(p *pass, pairs []kernels.Pair, rough bool) {
	a, b := p.a.block, p.b.block
	if rough && w.dims >= leastScreenDims {
		pairs = w.screen(w.set, p, a.longest(), b.longest(), 1, pairs)
	}
	distances := w.measureExactly(a, b, pairs, w.squared[:], w.lower[:])
	a.lists.add(kernels.Within(w.candidates[:], pairs, kernels.SideX, distances, a.bounds.limits, b.rows))
	if p.bothWays {
		b.lists.add(kernels.Within(w.candidates[:], pairs, kernels.SideY, distances, b.bounds.limits, a.rows))
	}
}

// measureExactly returns the distances that rank the pairs. The buffers must be as long as the pairs.
func (s *searcher) measureExactly(a, b *block, pairs []kernels.Pair, squared []float64, distances []float32) []float32 {
	squared, distances = squared[:len(pairs)], distances[:len(pairs)]
	if s.set.Exact(a.points, b.points, s.stride, pairs, squared); s.distance == Euclidean {
		s.set.Roots(distances, squared)
		return distances
	}
	for i := range squared {
		distances[i] = s.distance.reported(squared[i])
	}
	return distances
}

// below is 1 if key < limit, else 0. Keys leave the top bit clear.
func below(key, limit uint64) int { return int((key - limit) >> 63) }
