package knn

import (
	"math"

	"github.com/biogauge/biogauge/internal/order"
)

// closed is the radius of a row that wants no candidates. Any limit gives a greater one.
const closed = 0

// bounds says how far each row of a block looks.
type bounds struct {
	limits  []uint64  // a candidate's key must be under this
	radii   []float64 // and so its Euclidean distance, in any view
	typical float64   // the median bound
}

func newBounds(rows int) bounds {
	return bounds{make([]uint64, rows), make([]float64, rows), math.Inf(1)}
}

// bound is a squared distance beyond which a row takes nothing.
func (b *bounds) bound(i int32) float64 { return b.radii[i] * b.radii[i] }

func (b *bounds) updateTypical() {
	sample := make([]float64, min(len(b.radii), 31))
	for i := range sample {
		sample[i] = b.bound(int32(i * len(b.radii) / len(sample)))
	}
	b.typical = order.Median(sample)
}
