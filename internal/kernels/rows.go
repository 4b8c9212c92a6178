package kernels

import (
	"math"
	"unsafe"
)

// rowKernels is the part of a Set that loops along rows. A kernel that is nil has only its portable version.
type rowKernels struct {
	combineRows    func(out, rows *float64, pitch, width, count int, weights *float64)
	subtractOuter  func(rows *float64, pitch, width, count int, a, x, b, y *float64)
	rotateRows     func(rows *float64, pitch int, rotations *float64, count int)
	addScaled      func(sums *float64, x *float32, fours int, factor float64)
	twoLeast       func(values *float32, vectors int, greatest float32) (best int, first, second float32)
	sumLeast       func(values, ceilings *float32, vectors int, floor float32) (sum float64, done int)
	scatter        func(dst *float32, stride int, x, centre *float32, fours int, scale float64) float64
	largest        func(x *float32, eights int) float32
	scatterShorts  func(dst *int32, stride int, x *float32, eights int, perUnit float32)
	prefetch       func(start *byte, lines int)
	leastInColumns func(values *float32, rows int, least *float32)
	leastExcess    func(tile, reaches *float32) float32
	roundedRoots   func(out *float32, squared *float64, fours int)
	decay          func(out, gaps *float64, fours int, rate float64)
	gather         func(to, from *uint32, size int, indices *uint32, count int) (done int)
}

// RowLanes divides the length of every row of a float64 matrix that the kernels take. No row is empty,
// no two operands overlap, and the levels round differently.
const RowLanes = 8

// CombineRows adds weights[i] * rows[i*pitch+j] to out[j], for each of the weights, of which there is at least one.
func (s *Set) CombineRows(out, rows []float64, pitch int, weights []float64) {
	rows = rows[:(len(weights)-1)*pitch+len(out)]
	if s.combineRows != nil {
		s.combineRows(&out[0], &rows[0], pitch, len(out), len(weights), &weights[0])
		return
	}
	for i, weight := range weights {
		for j, x := range rows[i*pitch:][:len(out)] {
			out[j] += weight * x
		}
	}
}

// SubtractOuter takes a[i]*x[j] + b[i]*y[j] from rows[i*pitch+j], for each of a, which is not empty.
func (s *Set) SubtractOuter(rows []float64, pitch int, a, x, b, y []float64) {
	rows, b, y = rows[:(len(a)-1)*pitch+len(x)], b[:len(a)], y[:len(x)]
	if s.subtractOuter != nil {
		s.subtractOuter(&rows[0], pitch, len(x), len(a), &a[0], &x[0], &b[0], &y[0])
		return
	}
	for i := range a {
		row, ofX, ofY := rows[i*pitch:][:len(x)], a[i], b[i]
		for j := range row {
			row[j] -= ofX*x[j] + ofY*y[j]
		}
	}
}

// Rotation turns the plane of two rows: the upper becomes Cos*upper + Sin*lower, and the lower Cos*lower - Sin*upper.
type Rotation struct{ Cos, Sin float64 }

// RotateRows applies the i-th of the rotations, of which there is at least one, to rows i and i+1, in order.
func (s *Set) RotateRows(rows []float64, pitch int, rotations []Rotation) {
	rows = rows[:(len(rotations)+1)*pitch]
	if s.rotateRows != nil {
		s.rotateRows(&rows[0], pitch, &rotations[0].Cos, len(rotations))
		return
	}
	for i, r := range rotations {
		upper, lower := rows[i*pitch:][:pitch], rows[(i+1)*pitch:][:pitch]
		for j, x := range upper {
			upper[j], lower[j] = r.Cos*x+r.Sin*lower[j], r.Cos*lower[j]-r.Sin*x
		}
	}
}

// AddScaled adds factor*x[d] to sums[d]. The levels round differently, unless the products are exact.
func (s *Set) AddScaled(sums []float64, factor float64, x []float32) {
	sums, done := sums[:len(x)], 0
	if s.addScaled != nil && len(x) >= 4 {
		s.addScaled(&sums[0], &x[0], len(x)/4, factor)
		done = len(x) &^ 3
	}
	for d := done; d < len(x); d++ {
		sums[d] += factor * float64(x[d])
	}
}

// TwoLeast returns the place of the first of the least values, that value, and the next least.
// Any value that is missing or greater counts as math.MaxFloat32. None may be NaN.
func (s *Set) TwoLeast(values []float32) (best int, first, second float32) {
	first, second = math.MaxFloat32, math.MaxFloat32
	done := 0
	if s.twoLeast != nil && len(values) >= 8 {
		done = len(values) &^ 7
		if best, first, second = s.twoLeast(&values[0], done/8, first); first == math.MaxFloat32 {
			best = 0
		}
	}
	for j, value := range values[done:] {
		switch {
		case value >= second:
		case value < first:
			best, first, second = done+j, value, first
		default:
			second = value
		}
	}
	return best, first, second
}

// SumLeast lowers each value to its ceiling, and returns their sum. It stops at the first value that is
// under floor, and says how many it has done. No number may be NaN, and the levels add in different orders.
func (s *Set) SumLeast(values, ceilings []float32, floor float32) (sum float64, done int) {
	ceilings = ceilings[:len(values)]
	if s.sumLeast != nil && len(values) >= 8 {
		sum, done = s.sumLeast(&values[0], &ceilings[0], len(values)/8, floor)
	}
	for ; done < len(values) && values[done] >= floor; done++ {
		values[done] = min(values[done], ceilings[done])
		sum += float64(values[done])
	}
	return sum, done
}

// Decay sets out[i] to exp(-rate*gaps[i]). Neither rate nor a gap may be negative. A result under 1e-304 may be given as that much.
func (s *Set) Decay(out, gaps []float64, rate float64) {
	out = out[:len(gaps)]
	if last := len(gaps) - 4; s.decay != nil && last >= 0 {
		s.decay(&out[0], &gaps[0], len(gaps)/4, rate)
		s.decay(&out[last], &gaps[last], 1, rate)
		return
	}
	for i, gap := range gaps {
		out[i] = math.Exp(-rate * gap)
	}
}

// Prefetch starts to bring values into the cache, where the set can.
func Prefetch[T any](s *Set, values []T) {
	if s.prefetch != nil && len(values) > 0 {
		const line = 64
		start := unsafe.Pointer(&values[0])
		s.prefetch((*byte)(start), int(uintptr(start)%line+uintptr(len(values))*unsafe.Sizeof(values[0])+line-1)/line)
	}
}

// Gather sets to[i] to from[indices[i]]. It is for a from that is too long for a core's cache.
func Gather[T int32 | uint32](s *Set, to, from, indices []T) {
	to, done := to[:len(indices)], 0
	if s.gather != nil && len(indices) > 0 && len(from) > 0 {
		words := func(values []T) *uint32 { return (*uint32)(unsafe.Pointer(&values[0])) }
		done = s.gather(words(to), words(from), len(from), words(indices), len(indices)) // It stops at an index that is out of range.
	}
	for ; done < len(indices); done++ {
		to[done] = from[indices[done]]
	}
}

// Scatter writes (x - centre) * scale to every stride-th word of dst, which is a column of Panels, a row of Rows,
// or x itself. It rounds once, and returns the squared length written, which the levels add in different orders.
func (s *Set) Scatter(dst []float32, stride int, x, centre []float32, scale float64) (norm float64) {
	centre = centre[:len(x)]
	d := 0
	if s.scatter != nil && len(x) >= 4 {
		d = len(x) &^ 3
		_ = dst[(d-1)*stride]
		norm = s.scatter(&dst[0], stride, &x[0], &centre[0], d/4, scale)
	}
	for ; d < len(x); d++ {
		value := float32((float64(x[d]) - float64(centre[d])) * scale)
		dst[d*stride] = value
		norm += float64(value) * float64(value)
	}
	return norm
}
