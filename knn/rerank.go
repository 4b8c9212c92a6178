package knn

import (
	"math/bits"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
)

// rerankBatch is how many surviving pairs are given their true distance at a time.
const rerankBatch = 256

// reranker decides on the pairs that the tiles let through.
type reranker struct {
	pairs               []kernels.Pair // a row and a column of the pass
	squared             [rerankBatch]float64
	forRows, forColumns [rerankBatch]candidate
}

// collect lists the pairs that hits mark. The tile's rows are group, and its columns those given.
func (r *reranker) collect(hits []kernels.Hit, group, columns []int32) {
	pairs := r.pairs
	for _, hit := range hits {
		row, panel := group[hit.Row], columns[hit.Column:]
		for mask := hit.Mask; mask != 0; mask &= mask - 1 {
			pairs = append(pairs, kernels.Pair{X: row, Y: panel[bits.TrailingZeros64(mask)]})
		}
	}
	r.pairs = pairs
}

func (r *reranker) rerank(s *searcher, p *pass) {
	a, b := p.a.block, p.b.block
	if a == b {
		r.pairs = slices.DeleteFunc(r.pairs, func(pair kernels.Pair) bool { return pair.X == pair.Y })
	}
	for pairs := range slices.Chunk(r.pairs, rerankBatch) {
		s.set.Exact(a.points, b.points, s.stride, pairs, r.squared[:])
		// Each candidate is written and then kept or not, since a branch here would be a coin toss.
		rows, columns := 0, 0
		for i, pair := range pairs {
			distance := s.distance.reported(r.squared[i])
			key := kernels.Key(distance, b.rows[pair.Y])
			r.forRows[rows] = candidate{key, pair.X}
			rows += below(key, a.lists.limits[pair.X])
			if p.bothWays {
				key = kernels.Key(distance, a.rows[pair.X])
				r.forColumns[columns] = candidate{key, pair.Y}
				columns += below(key, b.lists.limits[pair.Y])
			}
		}
		a.lists.add(r.forRows[:rows])
		b.lists.add(r.forColumns[:columns])
	}
	r.pairs = r.pairs[:0]
}

// below is 1 if key < limit, else 0. Keys leave the top bit clear.
func below(key, limit uint64) int { return int((key - limit) >> 63) }
