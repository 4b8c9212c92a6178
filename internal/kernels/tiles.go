package kernels

import (
	"math"
	"math/bits"
)

// MaxHits is the room that a tile kernel needs for its hits over so many columns.
func (s *Set) MaxHits(columns int) int { return TileRows * s.Padded(columns) / s.Width }

// Filter appends to hits[:0] the pairs for which, in float32,
//
//	max(bases[j] + rows.Terms[0][i], limits[j]) + dot(i, j) >= rows.Terms[1][i]
//
// The two sides of the max let one product serve the row's search and the column's.
func (s *Set) Filter(rows *Rows[float32], panels Panels[float32], bases, limits []float32, hits []Hit) []Hit {
	if s.filter != nil {
		return runFilter(s.filter, rows, panels, bases, limits, hits)
	}
	return sweep(rows, panels, hits, func(i, j int, dot float32) bool {
		return max(bases[j]+rows.Terms[0][i], limits[j])+dot >= rows.Terms[1][i]
	})
}

func runFilter[T Word](kernel filterKernel[T], rows *Rows[T], panels Panels[T], bases, limits []T, hits []Hit) []Hit {
	count, columns := shape(rows, panels)
	hits = hits[:TileRows*count]
	found := kernel(&rows.Words[0], &panels.Words[0], panels.Depth, count,
		&rows.Terms[0][0], &bases[:columns][0], &limits[:columns][0], &hits[0])
	return hits[:found]
}

// shape returns the number of panels and columns, having checked that the rows are as deep.
func shape[T Word](rows *Rows[T], panels Panels[T]) (count, columns int) {
	_ = rows.Words[TileRows*panels.Depth-1]
	columns = panels.Len()
	return columns >> bits.TrailingZeros(uint(panels.Width)), columns
}

// Distances sets out[i*panels.Len()+j] to rows.Terms[0][i] + norms[j] + dot(i, j).
// With squared lengths as the terms, and the rows scaled by -2, that is d².
func (s *Set) Distances(rows *Rows[float32], panels Panels[float32], norms, out []float32) {
	count, columns := shape(rows, panels)
	norms, out = norms[:columns], out[:TileRows*columns]
	if s.distances != nil {
		s.distances(&rows.Words[0], &panels.Words[0], panels.Depth, count, &rows.Terms[0][0], &norms[0], &out[0], columns)
		return
	}
	sweep(rows, panels, nil, func(i, j int, dot float32) bool {
		out[i*columns+j] = rows.Terms[0][i] + norms[j] + dot
		return false
	})
}

// Function is a function of the squared distance that Sums adds up.
type Function int

// The functions. Both are 0 at 0, and keep their relative precision near it.
const (
	Root     Function = iota // sqrt(d²)
	Gaussian                 // 1 - 2^-d²
)

// At returns the function's value.
func (f Function) At(squared float64) float64 {
	if f == Root {
		return math.Sqrt(squared)
	}
	return -math.Expm1(-math.Ln2 * squared)
}

// RowSums holds each row's sum, spread over lanes.
type RowSums [TileRows][16]float32

// Sums adds f(d²) to rowSums and to columnSums[j], with d² as in Distances.
// A pair whose d² is under rows.Terms[1][i], which must be positive, adds nothing
// and is appended to hits[:0], for the caller to take again.
func (s *Set) Sums(f Function, rows *Rows[float32], panels Panels[float32], norms []float32,
	rowSums *RowSums, columnSums []float32, hits []Hit,
) []Hit {
	count, columns := shape(rows, panels)
	norms, columnSums = norms[:columns], columnSums[:columns]
	kernel := s.roots
	if f == Gaussian {
		kernel = s.gaussians
	}
	if kernel != nil {
		hits = hits[:TileRows*count]
		return hits[:kernel(&rows.Words[0], &panels.Words[0], panels.Depth, count,
			&rows.Terms[0][0], &norms[0], &rowSums[0][0], &columnSums[0], &hits[0])]
	}
	return sweep(rows, panels, hits, func(i, j int, dot float32) bool {
		squared := rows.Terms[0][i] + norms[j] + dot
		if squared < rows.Terms[1][i] {
			return true
		}
		value := float32(f.At(float64(squared)))
		rowSums[i][j&15] += value
		columnSums[j] += value
		return false
	})
}

// sweep is the portable tile: it gives visit every dot product, and lists the pairs that visit marks.
func sweep(rows *Rows[float32], panels Panels[float32], hits []Hit, visit func(i, j int, dot float32) bool) []Hit {
	hits = hits[:0]
	for first, columns := 0, panels.Len(); first < columns; first += panels.Width {
		var masks [TileRows]uint64
		for lane := range panels.Width {
			for i, dot := range dots(rows.Words[:TileRows*panels.Depth], panels.Column(first+lane), panels.Width) {
				if visit(i, first+lane, dot) {
					masks[i] |= 1 << lane
				}
			}
		}
		for i, mask := range masks {
			if mask != 0 {
				hits = append(hits, Hit{mask, int32(i), int32(first)})
			}
		}
	}
	return hits
}

func dots(rows, column []float32, stride int) [TileRows]float32 {
	var a, b, c, d, e, f float32
	for at := 0; len(rows) >= TileRows; at, rows = at+stride, rows[TileRows:] {
		y := column[at]
		a += rows[0] * y
		b += rows[1] * y
		c += rows[2] * y
		d += rows[3] * y
		e += rows[4] * y
		f += rows[5] * y
	}
	return [TileRows]float32{a, b, c, d, e, f}
}
