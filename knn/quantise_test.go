package knn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
)

// Rows along one line reach the greatest products that a block's step allows.
func TestByteTileDoesNotOverflow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, dims := range []int{1, 2, 3, 5, 12, 50, 333} {
		for _, share := range []float64{0, 0.3, 1} {
			line := make([]float32, dims)
			for d := range line {
				if d == 0 || rng.Float64() < share {
					line[d] = float32(math.Copysign(1+rng.Float64()/10, rng.NormFloat64()))
				}
			}
			points := matrix.Matrix{Dims: dims}
			for _, along := range []float32{-1, -0.99, -0.5, 0.5, 0.99, 1} {
				for _, x := range line {
					points.Values = append(points.Values, along*x)
				}
			}
			for _, set := range kernels.All() {
				if set.HasBytes() {
					checkByteProducts(t, set, points)
				}
			}
		}
	}
}

// checkByteProducts finds that the tile passes each pair of kernels.TileRows rows at its true product, and not one above.
func checkByteProducts(t *testing.T, set *kernels.Set, points matrix.Matrix) {
	s := &searcher{set: set, dims: points.Dims, stride: kernels.Stride(points.Dims)}
	b := s.newBlock(points, matrix.Sequence(0, points.Len()), make([]float32, points.Len()*s.stride))
	q, rows := b.bytes, s.newWorker().bytes.rows
	level := func(i, d int) int32 {
		return int32(math.RoundToEven((float64(s.point(b, i)[d]) - float64(b.centre[d])) * (1 / q.step)))
	}
	terms := make([]int32, q.panels.Len())
	for j, bias := range q.bias {
		terms[j] = -bias
	}
	for j := range b.rows {
		for above := range int32(2) {
			for i := range b.rows {
				q.load(rows.Words[i:], i)
				rows.Terms[1][i] = above
				for d := range s.dims {
					rows.Terms[1][i] += level(i, d) * level(j, d)
				}
			}
			passed := 0
			for _, hit := range set.FilterBytes(rows, q.panels, terms, terms, make([]kernels.Hit, kernels.TileRows)) {
				passed += int(hit.Mask >> j & 1)
			}
			if want := len(b.rows) * int(1-above); passed != want {
				t.Fatalf("%s, %d dimensions, column %d: %d rows reach their product plus %d, want %d", set.Name, s.dims, j, passed, above, want)
			}
		}
	}
}
