package kernels

import "math"

// Squared is the squared distance that decides every ranking: float64 differences,
// summed in eight lanes and one fixed tree, with no fused multiply-add.
func Squared(x, y []float32) float64 {
	var lane [8]float64
	y = y[:len(x)]
	for d := range x {
		diff := float64(x[d]) - float64(y[d])
		lane[d&7] += float64(diff * diff) // the conversion keeps arm64 from fusing
	}
	return ((lane[0] + lane[4]) + (lane[2] + lane[6])) + ((lane[1] + lane[5]) + (lane[3] + lane[7]))
}

// Stride is the row length that Exact takes: dims, padded with zeros to whole lanes.
func Stride(dims int) int { return RoundUp(dims, 8) }

// Pair names a row of one matrix and a row of another.
type Pair struct{ X, Y int32 }

// Exact sets out[p] to Squared of the rows that pairs[p] names, bit for bit.
// The rows of xs and ys are stride apart. The row numbers are not checked.
func (s *Set) Exact(xs, ys []float32, stride int, pairs []Pair, out []float64) {
	out = out[:len(pairs)]
	done := 0
	if s.exact != nil && len(pairs) >= 2 {
		s.exact(&xs[0], &ys[0], stride, &pairs[0], len(pairs)/2, &out[0])
		if done = len(pairs); done%2 == 1 {
			s.exact(&xs[0], &ys[0], stride, &pairs[done-2], 1, &out[done-2])
		}
	}
	for p, pair := range pairs[done:] {
		out[p] = Squared(xs[int(pair.X)*stride:][:stride], ys[int(pair.Y)*stride:])
	}
}

// Roots sets out[i] to the square root of squared[i], rounded to a float32.
func (s *Set) Roots(out []float32, squared []float64) {
	out = out[:len(squared)]
	done := 0
	if s.roundedRoots != nil && len(squared) >= 4 {
		s.roundedRoots(&out[0], &squared[0], len(squared)/4)
		done = len(squared) &^ 3
	}
	for i := done; i < len(squared); i++ {
		out[i] = float32(math.Sqrt(squared[i]))
	}
}

// firstRows pairs each of the first rows of a matrix with row 0 of another.
var firstRows = func() (pairs [256]Pair) {
	for i := range pairs {
		pairs[i].X = int32(i)
	}
	return pairs
}()

// SquaredFrom sets out[i] to Squared of centre and the i-th of rows, which are as long as centre: a Stride.
func (s *Set) SquaredFrom(centre, rows []float32, out []float64) {
	stride := len(centre)
	rows = rows[:len(out)*stride]
	for first := 0; first < len(out); first += len(firstRows) {
		s.Exact(rows[first*stride:], centre, stride, firstRows[:min(len(firstRows), len(out)-first)], out[first:])
	}
}

// lowerFloor covers underflow.
const lowerFloor = 0x1p-101

// lowerShrink covers the rounding of a term, at most dims/8+7 times by 2^-24.
func lowerShrink(dims int) float32 { return 1 - float32(dims/8+8)*0x1p-23 }

// LowerShortfall is the share of a squared distance by which LowerSquared may be short of it.
func LowerShortfall(dims int) float64 { return float64(dims/4+16) * 0x1p-23 }

// LowerSquared is a quick Exact, in float32, over the first dims values of each row: a positive multiple of 8.
// out[p] never exceeds the true squared distance, and is short of it by at most 2^-100 and
// LowerShortfall, unless that is past the range of a float32. The row numbers are not checked.
func (s *Set) LowerSquared(xs, ys []float32, stride, dims int, pairs []Pair, out []float32) {
	shrink, done := lowerShrink(dims), 0
	out = out[:len(pairs)]
	if s.lower != nil && len(pairs) >= 4 {
		s.lower(&xs[0], &ys[0], stride, dims, &pairs[0], len(pairs)/4, shrink, lowerFloor, &out[0])
		if done = len(pairs); done%4 != 0 {
			s.lower(&xs[0], &ys[0], stride, dims, &pairs[done-4], 1, shrink, lowerFloor, &out[done-4])
		}
	}
	for p, pair := range pairs[done:] {
		out[p] = lowered(xs[int(pair.X)*stride:][:dims], ys[int(pair.Y)*stride:])
	}
}

// LowerFrom is to SquaredFrom as LowerSquared is to Exact.
func (s *Set) LowerFrom(centre, rows []float32, out []float64) {
	dims := len(centre)
	if rows = rows[:len(out)*dims]; s.lowerFrom != nil && len(out) >= 4 {
		last := len(out) - 4
		s.lowerFrom(&centre[0], &rows[0], dims, len(out)/4, lowerShrink(dims), lowerFloor, &out[0])
		s.lowerFrom(&centre[0], &rows[last*dims], dims, 1, lowerShrink(dims), lowerFloor, &out[last])
		return
	}
	for i := range out {
		out[i] = float64(lowered(rows[i*dims:][:dims], centre))
	}
}

func lowered(x, y []float32) float32 {
	return float32(min(Squared(x, y), math.MaxFloat32))*lowerShrink(len(x)) - lowerFloor
}
