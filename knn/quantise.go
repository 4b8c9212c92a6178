package knn

import (
	"math"

	"github.com/biogauge/biogauge/internal/kernels"
)

const (
	// maxByteDims keeps the 8-bit tile's sums well inside an int32.
	maxByteDims = 1 << 14
	// maxHalfLength is the root of the greatest int16: no two vectors this long have a greater product.
	maxHalfLength = 181
)

// quantised is a block's residuals in 8 bits.
type quantised struct {
	panels kernels.Panels[int32]
	step   float64   // the value of one unit
	bias   []int32   // what adding 128 to the other side adds to each product; nil where the panels undo it
	errors []float64 // each row's squared rounding error
	noise  float64   // their root mean
}

func (s *searcher) quantise(b *block) *quantised {
	const rounder = 0x1.8p52
	q := &quantised{step: s.byteStep(b), errors: make([]float64, len(b.rows))}
	words, first := (s.dims+3)/4, 0
	if s.set.HalfSums {
		first = 1
	} else {
		q.bias = make([]int32, len(b.rows))
	}
	q.panels.Reset(s.set, len(b.rows), first+words)
	perUnit := 1 / q.step
	for i := range b.rows {
		var sums [2]int32
		column, point, squared := q.panels.Column(i), b.points[i*s.stride:], 0.0
		for w := range words {
			x, centre, word := (*[4]float32)(point[4*w:]), (*[4]float32)(b.centre[4*w:]), int32(0)
			for d := range x {
				residual := float64(x[d]) - float64(centre[d])
				shifted := residual*perUnit + rounder // the nearest whole number is now in the low bits
				level, miss := int32(math.Float64bits(shifted)), residual-(shifted-rounder)*q.step
				word |= int32(uint8(level)) << (8 * d)
				sums[d/2], squared = sums[d/2]+level, squared+miss*miss
			}
			column[(first+w)*q.panels.Width] = word
		}
		if s.set.HalfSums {
			column[0] = -128*sums[1]<<16 | int32(uint16(-128*sums[0]))
		} else {
			q.bias[i] = 128 * (sums[0] + sums[1])
		}
		q.errors[i], q.noise = squared, q.noise+squared
	}
	q.noise = max(math.Sqrt(q.noise/float64(len(b.rows))), q.step/1000)
	return q
}

// load writes a row as a row of the tile, whose bytes are unsigned.
func (q *quantised) load(dst []int32, row int) {
	const plus128 = -0x7f7f7f80 // flips the top bit of each byte
	column := q.panels.Column(row)
	for d := range q.panels.Depth {
		dst[d*kernels.TileRows] = column[d*q.panels.Width] ^ plus128
	}
}

// byteStep is the finest unit at which nothing overflows in the 8-bit tile.
func (s *searcher) byteStep(b *block) float64 {
	// Each is kept as bits, which order magnitudes without a branch.
	var coordinate, couple, half uint64
	for i := range b.rows {
		var halves [2]float64
		point := b.points[i*s.stride:]
		for d := 0; d < s.dims; d += 2 {
			x := math.Abs(float64(point[d]) - float64(b.centre[d]))
			y := math.Abs(float64(point[d+1]) - float64(b.centre[d+1]))
			coordinate = max(coordinate, math.Float64bits(x), math.Float64bits(y))
			couple = max(couple, math.Float64bits(x+y))
			halves[d/2&1] += x*x + y*y
		}
		half = max(half, math.Float64bits(halves[0]), math.Float64bits(halves[1]))
	}
	if !s.set.HalfSums {
		return math.Float64frombits(coordinate) / 127
	}
	// Once rounded, a couple adds up to at most 128, and 255 times that is an int16.
	// Rounding lengthens a half, of at most dims/2+1 coordinates, by half a unit in each.
	lengthening := math.Sqrt(float64(s.dims/2+1)) / 2
	return max(math.Float64frombits(couple)/127, math.Sqrt(math.Float64frombits(half))/(maxHalfLength-lengthening))
}
