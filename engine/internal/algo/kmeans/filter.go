package kmeans

import (
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
)

// Once there are some centres, a candidate is the nearest for few points. The 8-bit tile finds those,
// and only they are measured. The centres chosen are the same as if every point had been.

const (
	// firstFiltered is the number of centres from which the filter is tried.
	firstFiltered = 16
	// mostPassed is how many pairs may pass for each point before it is quicker to measure them all.
	mostPassed = 0.5
	// leastFilteredDims is where a float32 tile becomes slower than the filter and its bookkeeping.
	leastFilteredDims = 8
)

var everyRow = kernels.TileNumbers(matrix.Sequence(0, len(kernels.TileNumbers{})))

// roundedPoints is a seeder's points in 8 bits, and padded in the tiles' frame.
type roundedPoints struct {
	*kernels.Bytes
	framed  matrix.Matrix
	lengths []int32   // squared, in levels
	misses  []float64 // each point's rounding error, plus the greatest of any
	numbers []int32   // 0, 1, 2 ...
}

// round returns nil where the kernels or the points do not suit 8 bits.
func (s *seeder) round() *roundedPoints {
	if s.dims < leastFilteredDims {
		return nil
	}
	n, stride := s.len(), kernels.Stride(s.dims)
	r := &roundedPoints{framed: matrix.Matrix{Values: kernels.Aligned[float32](n * stride), Dims: stride}}
	for i := range n {
		s.set.Scatter(r.framed.Row(int32(i)), 1, s.row(i), s.origin, s.scale)
	}
	if r.Bytes = s.set.PackBytes(r.framed.Values, make([]float32, stride), s.dims, math.Sqrt(float64(slices.Max(s.norms)))); r.Bytes == nil {
		return nil
	}
	r.lengths, r.misses, r.numbers = make([]int32, n), make([]float64, n), matrix.Sequence(0, n)
	greatest := math.Sqrt(slices.Max(r.Errors))
	for i, squared := range r.Errors {
		r.lengths[i], r.misses[i] = r.SquaredLevels(i, s.dims), math.Sqrt(squared)+greatest
	}
	return r
}

// filter is one start's use of the rounded points.
type filter struct {
	*seeding
	bases []int32 // each point's term, by which the tile passes every candidate that may be its nearest
	stale bool    // the bases are to be made again
	// blurShare of a point's |x|² + d² bounds the error of a float32 d², whether from a tile or from LowerSquared.
	blurShare float32

	byteRows      *kernels.Rows[int32]
	hits          []kernels.Hit
	pairs         []kernels.Pair
	rough         []float32
	candidateRows []float32
	// reached lists the points that each candidate may be the nearest for, and measured has their d² from a tile.
	reached     [kernels.TileRows][]int32
	measured    [kernels.TileRows][]float32
	columns     kernels.Panels[float32]
	columnNorms []float32
}

func (s *seeding) newFilter() *filter {
	if s.rounded == nil {
		return nil
	}
	const never = -1 << 30
	return &filter{
		seeding: s, bases: slices.Repeat([]int32{never}, s.rounded.Len()), blurShare: float32(s.dims+16) * 0x1p-21,
		byteRows: kernels.NewRows[int32](s.rounded.Depth), hits: make([]kernels.Hit, s.set.MaxHits(s.len())),
		candidateRows: make([]float32, kernels.TileRows*s.rounded.framed.Dims),
	}
}

func (f *filter) blur(i int32) float32 { return f.blurShare*(f.norms[i]+f.nearest[i]) + 0x1p-100 }

// setBase lets pass the candidates whose rounded distance from point i is within its nearest and both rounding errors.
func (f *filter) setBase(i int32) {
	r := f.rounded
	reach := (math.Sqrt(float64(f.nearest[i]+2*f.blur(i))) + r.misses[i]) / r.Step
	if f.bases[i] = int32(min(reach*reach/2, 1<<29)) + 1 - r.lengths[i]/2; r.Bias != nil {
		f.bases[i] -= r.Bias[i]
	}
}

// pass finds the pairs of a candidate and a point that need measuring, and reports whether they are few enough.
func (f *filter) pass(candidates []int) bool {
	r := f.rounded
	for i := 0; f.stale && i < f.len(); i++ {
		f.setBase(int32(i))
	}
	f.stale = false
	for row, candidate := range candidates {
		r.LoadRow(f.byteRows.Words[row:], candidate)
		f.byteRows.Terms[1][row] = r.lengths[candidate] / 2
	}
	f.pairs = f.set.AppendPairs(f.pairs[:0], f.set.FilterBytes(f.byteRows, r.Panels, f.bases, f.bases, f.hits), &everyRow, r.numbers)
	return float64(len(f.pairs)) <= mostPassed*float64(f.len())
}

// adoptBest makes the best of the candidates that were passed the centre of the given number, and returns it.
func (f *filter) adoptBest(candidates []int, centre int32) int {
	low, high := f.boundGains(candidates)
	best, most := 0, -1.0
	for row, candidate := range candidates {
		if high[row] < slices.Max(low[:]) {
			continue
		}
		if gain := f.measure(row, candidate); gain > most {
			best, most = row, gain
		}
	}
	for at, i := range f.reached[best] {
		squared, blur := f.measured[best][at], f.blur(i)
		if squared < f.nearest[i]-2*blur {
			f.owners[i] = centre
		} else if squared <= f.nearest[i]+2*blur {
			f.owners[i] = -1
		}
		if squared < f.nearest[i] {
			f.nearest[i] = squared
			f.sums.set(int(i), squared)
			f.setBase(i)
		}
	}
	return candidates[best]
}

// boundGains lists the points that each candidate reaches, and bounds how much it would lower the inertia.
func (f *filter) boundGains(candidates []int) (low, high [kernels.TileRows]float64) {
	framed := f.rounded.framed
	f.rough = hugepage.Resize(f.rough, len(f.pairs))
	for row, candidate := range candidates {
		f.reached[row] = f.reached[row][:0]
		copy(f.candidateRows[row*framed.Dims:], framed.Row(int32(candidate)))
	}
	f.set.LowerSquared(f.candidateRows, framed.Values, framed.Dims, framed.Dims, f.pairs, f.rough)
	for at, pair := range f.pairs {
		gain, blur := f.nearest[pair.Y]-f.rough[at], f.blur(pair.Y)
		if gain < -3*blur {
			continue
		}
		row := pair.X
		f.reached[row] = append(f.reached[row], pair.Y)
		low[row], high[row] = low[row]+float64(gain-blur), high[row]+float64(gain+4*blur)
	}
	return low, high
}

// measure takes a candidate's distances to the points that it reaches just as a whole tile would, and returns its gain.
func (f *filter) measure(row, candidate int) (gain float64) {
	points := f.reached[row]
	f.columns.Reset(f.set, max(1, len(points)), f.dims)
	f.columnNorms = hugepage.Resize(f.columnNorms, f.columns.Len())
	for j, i := range points {
		column, at := f.columns.Column(j), 0
		for _, x := range f.rounded.framed.Row(i)[:f.dims] {
			column[at], at = x, at+f.columns.Width
		}
		f.columnNorms[j] = f.norms[i]
	}
	f.load(f.rows, []int{candidate})
	f.set.Distances(f.rows, f.columns, f.columnNorms, f.tile)
	squared := append(f.measured[row][:0], f.tile[:len(points)]...)
	for j, i := range points {
		if squared[j] < cancelled*f.norms[candidate] {
			squared[j] = float32(f.squared(f.row(int(i)), f.row(candidate)))
		}
		gain += max(0, float64(f.nearest[i])-float64(squared[j]))
	}
	f.measured[row] = squared
	return gain
}
