package kernels

import (
	"math"
	"slices"
)

// byteForm is the arithmetic of a set's 8-bit tile. In all, a word holds four steps, and the panels' bytes are signed.
type byteForm int

const (
	// signedRows sums the products of signed bytes in wrapping int32 arithmetic.
	signedRows byteForm = iota
	// unsignedRows is the same with unsigned bytes in the rows.
	unsignedRows
	// halfSums also has unsigned rows. The low and the high halves of the words each have a sum of their
	// own, in wrapping int16 arithmetic, and the dot is those two added. They start from the column's first word,
	// which is not multiplied; at least one more follows. The two products of a half must add up within an int16.
	halfSums
)

const (
	// maxByteDims keeps the 8-bit tile's sums well inside an int32.
	maxByteDims = 1 << 14
	// maxHalfLength is the root of the greatest int16: no two vectors this long have a greater product.
	maxHalfLength = 181
)

// FilterBytes is Filter in int32 arithmetic, on the panels of one Bytes and rows loaded from another.
// Its dot is that of their levels, plus the column's Bias. The two sides must differ by no more than an int32 holds.
func (s *Set) FilterBytes(rows *Rows[int32], panels Panels[int32], bases, limits []int32, hits []Hit) []Hit {
	return runFilter(s.filterBytes, rows, panels, bases, limits, hits)
}

// Bytes holds vectors in 8 bits: each coordinate is rounded to a whole level of Step.
type Bytes struct {
	Panels[int32]
	Step   float64
	Errors []float64 // a bound on each vector's squared rounding error
	Bias   []int32   // nil where it is 0

	flip int32 // turns a word of a column into one of a row
}

// rowTotals describes one rounded vector, in levels.
type rowTotals struct {
	sums [2]int32 // over the low halves of its words, and over the high halves
	miss float32  // the squared rounding error
}

// PackBytes rounds the rows of points, less the centre, at the finest step at which the 8-bit tile cannot
// overflow. Rows and centre are a Stride long, and radius is the rows' greatest distance from the centre.
// It returns nil if the set has no 8-bit tile, or the radius or the dimensions are past its range.
func (s *Set) PackBytes(points, centre []float32, dims int, radius float64) *Bytes {
	if s.filterBytes == nil || dims > maxByteDims || radius < 0x1p-100 || radius > 0x1p100 {
		return nil
	}
	stride, perStep := len(centre), s.levelsPerUnit(points, centre, dims, radius)
	count, depth, first := len(points)/stride, (dims+3)/4, 0
	b := &Bytes{Step: 1 / float64(perStep), Errors: make([]float64, count)}
	// Unsigned rows are the levels plus 128, which adds 128 times the sum of a column's levels to its products.
	const plus128 = -0x7f7f7f80 // flips the top bit of each byte
	switch s.byteForm {
	case unsignedRows:
		b.flip, b.Bias = plus128, make([]int32, count)
	case halfSums:
		b.flip, first = plus128, 1
	}
	b.Reset(s, count, first+depth)
	const run = 16
	words, totals := make([]int32, run*stride/4), make([]rowTotals, run)
	for start := 0; start < count; start += run {
		totals = totals[:min(run, count-start)]
		s.round(points[start*stride:][:len(totals)*stride], centre, perStep, words, totals)
		for i, total := range totals {
			column, at := b.Column(start+i), first*b.Width
			for _, word := range words[i*stride/4:][:depth] {
				column[at], at = word, at+s.Width
			}
			switch s.byteForm {
			case unsignedRows:
				b.Bias[start+i] = 128 * (total.sums[0] + total.sums[1])
			case halfSums:
				column[0] = -128*total.sums[1]<<16 | int32(uint16(-128*total.sums[0]))
			}
			// In float32, each coordinate's squared miss is off by under 2^-15 levels, and so is its part in their sum.
			b.Errors[start+i] = (float64(total.miss) + float64(dims)*0x1p-13) * b.Step * b.Step
		}
	}
	return b
}

// LoadRow writes a vector as a row of the tile.
func (b *Bytes) LoadRow(dst []int32, vector int) { loadRow(dst, &b.Panels, vector, b.flip) }

func loadRow(dst []int32, p *Panels[int32], vector int, flip int32) {
	column, width := p.Column(vector), p.Width
	for d := range p.Depth {
		dst[d*TileRows] = column[d*width] ^ flip
	}
}

// SquaredLevels returns a rounded vector's squared length, in levels.
func (b *Bytes) SquaredLevels(vector, dims int) (squared int32) {
	column := b.Column(vector)
	for d := b.Depth - (dims+3)/4; d < b.Depth; d++ {
		for shift := 0; shift < 32; shift += 8 {
			level := int32(int8(column[d*b.Width] >> shift))
			squared += level * level
		}
	}
	return squared
}

func (s *Set) levelsPerUnit(points, centre []float32, dims int, radius float64) float32 {
	scale := ScaleTo(radius, 0)
	coordinate, couple, squaredHalf := s.extentsOf(points, centre, float32(scale))
	step := float64(coordinate) / 127
	if s.byteForm == halfSums {
		// Once rounded, a couple adds up to at most 128, and 255 times that is an int16.
		// Rounding lengthens a half, of at most dims/2+1 coordinates, by half a unit in each.
		lengthening := math.Sqrt(float64(dims/2+1)) / 2
		step = max(float64(couple)/127, math.Sqrt(float64(squaredHalf))/(maxHalfLength-lengthening))
	}
	return float32(scale / step * (1 - 0x1p-10)) // The extents were taken in float32.
}

// extentsOf returns the greatest, over the rows less the centre and times scale, of three sizes: of a coordinate, of the
// two in half a word together, and the squared length of a row's low halves or of its high halves.
func (s *Set) extentsOf(points, centre []float32, scale float32) (coordinate, couple, squaredHalf float32) {
	if s.extents != nil {
		var lanes [3][8]float32
		s.extents(&points[0], &centre[0], len(centre)/8, len(points)/len(centre), scale, &lanes)
		return slices.Max(lanes[0][:]), slices.Max(lanes[1][:]), slices.Max(lanes[2][:])
	}
	for row := range slices.Chunk(points, len(centre)) {
		var halves [2]float64
		for d := 0; d < len(row); d += 2 {
			x, y := (row[d]-centre[d])*scale, (row[d+1]-centre[d+1])*scale
			coordinate, couple = max(coordinate, x, -x, y, -y), max(couple, max(x, -x)+max(y, -y))
			halves[d/2&1] += float64(x*x + y*y)
		}
		squaredHalf = max(squaredHalf, float32(halves[0]), float32(halves[1]))
	}
	return coordinate, couple, squaredHalf
}

// round writes the nearest levels of (rows - centre) * scale to words, row after row.
func (s *Set) round(points, centre []float32, scale float32, words []int32, totals []rowTotals) {
	words = words[:len(points)/4]
	if s.roundRows != nil {
		s.roundRows(&points[0], &centre[0], len(centre)/8, len(totals), scale, &words[0], &totals[0])
		return
	}
	clear(words)
	for i := range totals {
		var sums [2]int32
		first, squared := i*len(centre), 0.0
		for d, x := range points[first:][:len(centre)] {
			residual := float64((x - centre[d]) * scale)
			level := math.RoundToEven(residual)
			words[(first+d)/4] |= int32(uint8(int32(level))) << (d & 3 * 8)
			sums[d/2&1], squared = sums[d/2&1]+int32(level), squared+(residual-level)*(residual-level)
		}
		totals[i] = rowTotals{sums, float32(squared)}
	}
}
