package knn

import (
	"math"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
)

// maxByteDims keeps the 8-bit tile's sums well inside an int32.
const maxByteDims = 1 << 14

// block is a compact group of rows. A row's residual is its difference from the centre.
type block struct {
	rows   []int32   // row numbers in the input
	points []float32 // their coordinates, padded for kernels.Exact
	centre []float32
	own    []float64 // each residual's squared length
	radius float64   // the longest residual
	spread float64   // the root mean square of their lengths
	floats kernels.Panels[float32]
	bytes  *quantised // nil where the kernels or the data do not allow it
	lists  *lists     // nil where the rows are not queries
}

// quantised is a block's residuals in 8 bits.
type quantised struct {
	panels kernels.Panels[int32]
	step   float64   // the value of one unit
	bias   []int32   // what adding 128 to the other side adds to each product
	errors []float64 // each row's squared rounding error
	noise  float64   // their root mean
}

func (s *searcher) newBlock(points matrix.Matrix, rows []int32, memory []float32) *block {
	b := &block{rows: rows, points: memory, centre: make([]float32, s.stride)}
	for i, row := range rows {
		copy(b.points[i*s.stride:], points.Row(row))
	}
	copy(b.centre, points.Mean(rows))
	b.own = make([]float64, len(rows))
	s.set.SquaredFrom(b.centre, b.points, b.own)
	for _, own := range b.own {
		b.radius, b.spread = max(b.radius, own), b.spread+own
	}
	b.radius, b.spread = math.Sqrt(b.radius), math.Sqrt(b.spread/float64(len(rows)))
	if s.set.HasBytes() && b.radius > 0 && s.dims <= maxByteDims {
		b.bytes = s.quantise(b)
	}
	return b
}

func (s *searcher) point(b *block, i int) []float32 { return b.points[i*s.stride:][:s.dims] }

// floatScale is the power of two by which the block's float panels are scaled, so that no unit over- or underflows.
func (b *block) floatScale() float64 { return kernels.ScaleTo(b.radius, 20) }

func (s *searcher) packFloats(panels *kernels.Panels[float32], b *block, count int) {
	panels.Reset(s.set, count, s.dims)
	scale := b.floatScale()
	for j := range count {
		kernels.Scatter(panels.Column(j), panels.Width, s.point(b, j), b.centre, scale)
	}
}

func (s *searcher) quantise(b *block) *quantised {
	const sign, rounder = 1 << 63, 0x1.8p52
	var largest uint64 // as bits, which order magnitudes
	for i := range b.rows {
		for d, x := range s.point(b, i) {
			largest = max(largest, math.Float64bits(float64(x)-float64(b.centre[d]))&^sign)
		}
	}
	q := &quantised{step: math.Float64frombits(largest) / 127, bias: make([]int32, len(b.rows)), errors: make([]float64, len(b.rows))}
	q.panels.Reset(s.set, len(b.rows), (s.dims+3)/4)
	perUnit := 1 / q.step
	for i := range b.rows {
		column, sum, squared := q.panels.Column(i), int32(0), 0.0
		for d, x := range s.point(b, i) {
			residual := float64(x) - float64(b.centre[d])
			shifted := residual*perUnit + rounder // the nearest whole number is now in the low bits
			level, miss := int32(math.Float64bits(shifted)), residual-(shifted-rounder)*q.step
			column[d/4*q.panels.Width] |= int32(uint8(level)) << (d & 3 * 8)
			sum, squared = sum+level, squared+miss*miss
		}
		q.bias[i], q.errors[i], q.noise = 128*sum, squared, q.noise+squared
	}
	q.noise = max(math.Sqrt(q.noise/float64(len(b.rows))), q.step/1000)
	return q
}
