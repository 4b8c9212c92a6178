package figure

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	sampleCells   = 4000
	quantileSteps = 200
	// quantileCells bounds the sort behind a Distribution, far above what a drawing can show.
	quantileCells = 50_000
	// curveStep is the least move that a thinned curve keeps: about a pixel.
	curveStep = 1.0 / 400
	// curvePoints bounds a curve that zigzags.
	curvePoints = 1500
)

// SampleRows picks the cells of a Scatter: the same ones for every embedding, in random order,
// so that no group is drawn on top of the others.
func SampleRows(cells int, seed uint64) []int {
	return sample(cells, sampleCells, seed)
}

func sample(cells, most int, seed uint64) []int {
	rows := rand.New(rand.NewPCG(seed, 0)).Perm(cells)
	return slices.Clone(rows[:min(cells, most)])
}

// Pick returns the values at the given rows.
func Pick[T any](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// Distribution summarises one per-cell score of one embedding.
type Distribution struct {
	Subject, Name string
	// Quantiles run in equal steps from the least value to the greatest. They are empty if no cell has a value.
	Quantiles []float64
}

// NewDistribution summarises per-cell values, leaving out NaN.
func NewDistribution[T float32 | float64](subject, name string, values []T) Distribution {
	if len(values) > quantileCells {
		values = Pick(values, sample(len(values), quantileCells, 0))
	}
	sorted := slices.DeleteFunc(slices.Clone(values), func(x T) bool { return math.IsNaN(float64(x)) })
	slices.Sort(sorted)
	distribution := Distribution{Subject: subject, Name: name}
	for step := 0; step <= quantileSteps && len(sorted) > 0; step++ {
		distribution.Quantiles = append(distribution.Quantiles, float64(sorted[step*(len(sorted)-1)/quantileSteps]))
	}
	return distribution
}

// Thin returns a curve in the unit square without the points that are too close to see apart.
// It keeps both ends.
func Thin(curve []Point) []Point {
	for step := curveStep; ; step *= 2 {
		var kept []Point
		for i, point := range curve {
			if i == 0 || i == len(curve)-1 || apart(kept[len(kept)-1], point) >= step {
				kept = append(kept, point)
			}
		}
		if len(kept) <= curvePoints {
			return kept
		}
	}
}

func apart(a, b Point) float64 { return math.Abs(a.X-b.X) + math.Abs(a.Y-b.Y) }
