package structure

import (
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
)

const paddedAnchors = (maxAnchors + kernels.CountRun - 1) / kernels.CountRun * kernels.CountRun

// ranker ranks a group's anchors by their distance from a cell, in one embedding.
type ranker struct {
	set            *kernels.Set
	points         matrix.Matrix
	stride         int
	cells, anchors []float32 // padded to the kernels' stride
	squared        [maxAnchors]float64
	pairs          [maxAnchors]kernels.Pair // each anchor with the first cell
	rough, limits  [paddedAnchors]float32
	ranks          [paddedAnchors]int32
}

func newRanker(set *kernels.Set, points matrix.Matrix) *ranker {
	stride := kernels.Stride(points.Dims)
	r := &ranker{set: set, points: points, stride: stride, cells: make([]float32, cellsPerTask*stride), anchors: make([]float32, maxAnchors*stride)}
	for j := range r.pairs {
		r.pairs[j].Y = int32(j)
	}
	return r
}

// load copies scattered rows in a loop of their own, in which their cache misses overlap.
func (r *ranker) load(into *[]float32, rows []int32) {
	const rowsAhead = 8
	*into = (*into)[:len(rows)*r.stride]
	for j, row := range rows {
		kernels.Prefetch(r.set, r.points.Row(rows[min(j+rowsAhead, len(rows)-1)]))
		copy((*into)[j*r.stride:], r.points.Row(row))
	}
}

// rank returns twice the centred average rank of each anchor from a loaded cell, leaving out the one at own unless that is negative.
func (r *ranker) rank(cell, own int) []int32 {
	point := r.cells[cell*r.stride:][:r.stride]
	if own < 0 && r.set.CountsQuickly() && r.rankInFloat32(point) {
		return r.ranks[:len(r.anchors)/r.stride]
	}
	squared := r.squared[:len(r.anchors)/r.stride]
	r.set.SquaredFrom(point, r.anchors, squared)
	if own >= 0 {
		squared = slices.Delete(squared, own, own+1)
	}
	sorted := sortedPlaces(squared)
	for start, end := 0, 0; start < len(squared); start = end {
		end++
		for end < len(squared) && squared[sorted[end]] == squared[sorted[start]] {
			end++
		}
		for _, place := range sorted[start:end] {
			r.ranks[place] = int32(start + end - len(squared))
		}
	}
	return r.ranks[:len(squared)]
}

// rankInFloat32 counts for each anchor those that float32 shows to be nearer. It reports whether that has ordered every pair.
func (r *ranker) rankInFloat32(point []float32) bool {
	count := len(r.anchors) / r.stride
	rough := r.rough[:count]
	r.set.LowerSquared(point, r.anchors, r.stride, r.stride, r.pairs[:count], rough)
	// Both margins are at least twice what LowerSquared may be short by, which covers their own rounding.
	const underflow = 0x1p-98
	shrink := float32(1 - 2*kernels.LowerShortfall(r.stride))
	for j, squared := range rough {
		r.limits[j] = squared*shrink - underflow
	}
	r.set.CountBelowEach(r.ranks[:], rough, r.limits[:])
	ordered := 0
	for j, nearer := range r.ranks[:count] {
		ordered += int(nearer)
		r.ranks[j] = 2*nearer + 1 - int32(count)
	}
	return ordered == count*(count-1)/2
}

// sortedPlaces orders the places of values that are not negative. It deals them into buckets by their
// bits, which go as their logarithms, so that the insertion sort has little left to move.
func sortedPlaces(values []float64) (sorted [maxAnchors]uint8) {
	const buckets = 255
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, x := range values {
		low, high = min(low, math.Float64bits(x)), max(high, math.Float64bits(x))
	}
	var starts [buckets + 1]uint8
	var bucketOf [maxAnchors]uint8
	scale := (buckets - 1) / float64(high-low+1)
	for i, x := range values {
		bucketOf[i] = uint8(float64(int64(math.Float64bits(x)-low)) * scale)
		starts[bucketOf[i]+1]++
	}
	sum := uint8(0)
	for b, count := range &starts {
		sum += count
		starts[b] = sum
	}
	for i, bucket := range bucketOf[:len(values)] {
		sorted[starts[bucket]] = uint8(i)
		starts[bucket]++
	}
	for i := 1; i < len(values); i++ {
		for j := i; j > 0 && values[sorted[j]] < values[sorted[j-1]]; j-- {
			sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
		}
	}
	return sorted
}
