package synth

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Hardship changes a cloud into a kind of input that trips fast paths.
type Hardship struct {
	Name  string
	Apply func(points []float32, dims int)
}

// Hardships lists them all.
var Hardships = []Hardship{
	{"plain", func([]float32, int) {}},
	{"large offset", inRows(1, func(x float32, _ int) float32 { return x + 1e6 })},
	{"tiny units", inRows(1, func(x float32, _ int) float32 { return x * 1e-30 })},
	{"subnormal units", inRows(1, func(x float32, _ int) float32 { return x * 1e-43 })},
	{"huge units", inRows(1, func(x float32, _ int) float32 { return x * 1e30 })},
	{"distances past float32", inRows(1, func(x float32, _ int) float32 { return float32(math.Tanh(float64(x))) * 3e38 })},
	{"lattice", inRows(1, func(x float32, _ int) float32 { return float32(math.Round(float64(x) / 3)) })},
	{"all equal", inRows(1, func(float32, int) float32 { return 0.1 })},
	{"a few equal", inRows(200, func(_ float32, d int) float32 { return float32(d%3) + 0.1 })},
	{"half equal", inRows(2, func(_ float32, d int) float32 { return float32(d%3) + 0.1 })},
	{"half nearly equal", inRows(2, func(x float32, _ int) float32 { return 1 + x*1e-7 })},
	{"one far outlier", inRows(math.MaxInt32, func(x float32, _ int) float32 { return x * 1e25 })},
	{"many outliers", inRows(40, func(x float32, _ int) float32 { return x * 300 })},
	{"two far clouds", inRows(2, func(x float32, _ int) float32 { return x + 1e5 })},
	{"two scales", inRows(2, func(x float32, _ int) float32 { return x * 1e-20 })},
}

// inRows changes the first row, and about one in every so many others.
func inRows(every int, change func(x float32, d int) float32) func([]float32, int) {
	return func(points []float32, dims int) {
		rng, first := rand.New(rand.NewPCG(1, 2)), true
		for row := range slices.Chunk(points, dims) {
			if first || rng.IntN(every) == 0 {
				for d, x := range row {
					row[d] = change(x, d)
				}
			}
			first = false
		}
	}
}
