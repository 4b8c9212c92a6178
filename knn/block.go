package knn

import (
	"math"
	"sync"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
)

// centreSample is how many of a block's rows are averaged for its centre.
const centreSample = 512

// rowsAhead is how early a loop over scattered rows prefetches one.
const rowsAhead = 8

// block is a compact group of rows.
type block struct {
	rows   []int32   // row numbers in the input
	points []float32 // their coordinates, padded for kernels.Exact
	views  []*view   // shortest first; without axes, the points themselves are the only one
	bounds *bounds   // nil where the rows are not queries
	lists  *lists    // what a search has found for the queries
	tally  *tally    // what a count of ranks has
}

// view is a block's rows in the coordinates that a filter reads. A row's residual is its difference from the centre.
type view struct {
	dims   int
	coords []float32 // padded, as the centre is
	centre []float32
	own    []float64 // each residual's squared length
	radius float64   // the longest residual
	spread float64   // the root mean square of their lengths

	bytes             *kernels.Bytes  // the residuals in 8 bits; nil where the kernels or the data do not allow it
	shorts            *kernels.Shorts // and in 16 bits, once a count of ranks has needed them
	inBytes, inShorts rounding

	// packing guards floats and floatPasses, since workers share the blocks of a reference.
	packing     sync.Mutex
	floats      kernels.Panels[float32] // empty until they are needed
	floatPasses int                     // how often all the rows were the columns of a float32 tile
}

// rounding is what a view's residuals lose as integers.
type rounding struct {
	errors []float64 // a bound on each one's squared error
	noise  float64   // the root of their mean
}

func newRounding(errors []float64) rounding {
	sum := 0.0
	for _, squared := range errors {
		sum += squared
	}
	return rounding{errors, math.Sqrt(sum / float64(len(errors)))}
}

// blockValues is the memory that a block takes for each row's coordinates.
func (s *searcher) blockValues() int {
	values := s.stride
	if s.axes != nil {
		for _, dims := range s.axes.heads {
			values += dims
		}
	}
	return values
}

// newBlock copies the rows to memory, which holds blockValues for each.
func (s *searcher) newBlock(points matrix.Matrix, rows []int32, memory []float32) *block {
	take := func(stride int) (taken []float32) {
		taken, memory = memory[:len(rows)*stride], memory[len(rows)*stride:]
		return taken
	}
	b := &block{rows: rows, points: take(s.stride)}
	for i, row := range rows {
		kernels.Prefetch(s.set, points.Row(rows[min(i+rowsAhead, len(rows)-1)]))
		padded := b.points[i*s.stride:][:s.stride]
		*(*[8]float32)(padded[s.stride-8:]) = [8]float32{}
		copy(padded, points.Row(row))
	}
	if s.axes == nil {
		b.views = []*view{s.newView(b.points, s.dims)}
		return b
	}
	longest := matrix.Matrix{Values: take(s.axes.longest()), Dims: s.axes.longest()}
	s.axes.project(longest, matrix.Matrix{Values: b.points, Dims: s.stride})
	for _, dims := range s.axes.heads {
		coords := longest.Values
		if dims < longest.Dims {
			coords = take(dims)
			for i := range rows {
				copy(coords[i*dims:], longest.Row(int32(i))[:dims])
			}
		}
		b.views = append(b.views, s.newView(coords, dims))
	}
	return b
}

// longest returns the view in which distances come nearest to the true ones.
func (b *block) longest() *view { return b.views[len(b.views)-1] }

func (s *searcher) newView(coords []float32, dims int) *view {
	rows := matrix.Matrix{Values: coords, Dims: kernels.Stride(dims)}
	v := &view{dims: dims, coords: coords, own: make([]float64, rows.Len())}
	v.centre = rows.Mean(matrix.Sequence(0, min(rows.Len(), centreSample)))
	s.set.SquaredFrom(v.centre, coords, v.own)
	for _, own := range v.own {
		if v.spread += own; own > v.radius {
			v.radius = own
		}
	}
	v.radius, v.spread = math.Sqrt(v.radius), math.Sqrt(v.spread/float64(len(v.own)))
	if v.bytes = s.set.PackBytes(coords, v.centre, dims, v.radius); v.bytes != nil {
		v.inBytes = newRounding(v.bytes.Errors)
	}
	return v
}

func (s *searcher) needShorts(v *view) {
	if v.shorts == nil {
		v.shorts = s.set.PackShorts(v.coords, v.centre, v.dims, v.radius)
		v.inShorts = newRounding(v.shorts.Errors)
	}
}

func (v *view) point(i int) []float32 { return v.coords[i*len(v.centre):][:v.dims] }

// floatScale is the power of two by which the float panels are scaled, so that no unit over- or underflows.
func (v *view) floatScale() float64 { return kernels.ScaleTo(v.radius, 20) }

func (s *searcher) packFloats(panels *kernels.Panels[float32], v *view, rows []int32) {
	panels.Reset(s.set, len(rows), v.dims)
	scale := v.floatScale()
	for j, i := range rows {
		s.set.Scatter(panels.Column(j), panels.Width, v.point(int(i)), v.centre, scale)
	}
}
