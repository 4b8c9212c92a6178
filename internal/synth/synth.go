// Package synth makes seeded point clouds for tests and benchmarks.
package synth

import (
	"math"
	"math/rand/v2"
)

// Cells is a cloud of points, each with a label and a batch.
type Cells struct {
	Points          []float32 // row-major
	Dims            int
	Labels, Batches []int32
}

// Cloud draws n cells from as many Gaussian clusters as there are labels.
// Each cluster is stretched along a few directions, and each batch is shifted a little.
func Cloud(seed uint64, n, dims, labels, batches int) Cells {
	const stretches = 4
	rng := rand.New(rand.NewPCG(seed, 0))
	centres := directions(rng, labels, dims, 12)
	axes := directions(rng, labels*stretches, dims, 3)
	shifts := directions(rng, batches, dims, 1)
	cells := Cells{make([]float32, n*dims), dims, make([]int32, n), make([]int32, n)}
	for i := range n {
		label, batch := rng.IntN(labels), rng.IntN(batches)
		cells.Labels[i], cells.Batches[i] = int32(label), int32(batch)
		var activity [stretches]float64
		for s := range activity {
			activity[s] = rng.NormFloat64()
		}
		for d := range dims {
			x := centres[label][d] + shifts[batch][d] + rng.NormFloat64()
			for s, a := range activity {
				x += float64(a * axes[label*stretches+s][d]) // the conversion keeps arm64 from fusing
			}
			cells.Points[i*dims+d] = float32(x)
		}
	}
	return cells
}

// directions returns random vectors of about the given length.
func directions(rng *rand.Rand, count, dims int, length float64) [][]float64 {
	vectors := make([][]float64, count)
	for i := range vectors {
		vectors[i] = make([]float64, dims)
		for d := range dims {
			vectors[i][d] = rng.NormFloat64() * length / math.Sqrt(float64(dims))
		}
	}
	return vectors
}
