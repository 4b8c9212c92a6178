package kernels

import (
	"math"
	"slices"
	"unsafe"

	"github.com/biogauge/biogauge/internal/hugepage"
)

// TileRows is the number of rows that a tile kernel takes at once.
const TileRows = 6

// Word is one step of a dot product: a float32, or four 8-bit integers in an int32.
type Word interface{ float32 | int32 }

// Panels holds vectors as the columns of tiles. A panel is Width vectors laid out
// step by step, so that one load takes the same step of many. Columns past the
// last vector are zero.
type Panels[T Word] struct {
	Width, Depth int
	Words        []T
}

// Reset makes room for the given number of vectors of depth words each, reusing memory.
func (p *Panels[T]) Reset(set *Set, vectors, depth int) {
	p.Width, p.Depth = set.Width, depth
	size := set.Padded(vectors) * depth
	if cap(p.Words) < size {
		p.Words = Aligned[T](size)
	}
	p.Words = p.Words[:size]
	clear(p.Words[max(0, size-p.Width*depth):])
}

// Column returns the words from a vector's first; its steps are Width apart.
func (p *Panels[T]) Column(j int) []T {
	lane := j & (p.Width - 1)
	return p.Words[(j-lane)*p.Depth+lane:]
}

// Gather makes p the given columns of from.
func (p *Panels[T]) Gather(set *Set, from Panels[T], columns []int32) {
	p.Reset(set, len(columns), from.Depth)
	var room [64]int
	to := p.Words
	for panel := range slices.Chunk(columns, p.Width) {
		starts := room[:len(panel)]
		for j, column := range panel {
			lane := int(column) & (p.Width - 1)
			starts[j] = (int(column)-lane)*p.Depth + lane
		}
		for step := range p.Depth {
			pick(to, from.Words[step*p.Width:], starts)
			to = to[p.Width:]
		}
	}
}

func pick[T Word](to, from []T, places []int) {
	to = to[:len(places)]
	for j, at := range places {
		to[j] = from[at]
	}
}

// Slice returns the panels of columns [start, end); both must be multiples of Width.
func (p *Panels[T]) Slice(start, end int) Panels[T] {
	return Panels[T]{p.Width, p.Depth, p.Words[start*p.Depth : end*p.Depth]}
}

// Len returns the number of columns, padding included.
func (p *Panels[T]) Len() int { return len(p.Words) / p.Depth }

// Padded rounds a number of columns up to whole panels.
func (s *Set) Padded(columns int) int { return RoundUp(columns, s.Width) }

// RoundUp returns the least multiple of step, a power of two, that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) &^ (step - 1) }

// Rows holds the row side of a tile: TileRows vectors laid out step by step, and
// two terms for each, whose meaning each kernel gives.
type Rows[T Word] struct {
	Words []T
	Terms [2][TileRows]T
}

// NewRows returns rows of the given depth.
func NewRows[T Word](depth int) *Rows[T] { return &Rows[T]{Words: make([]T, TileRows*depth)} }

// Aligned returns a zeroed slice that starts on a cache line, so that no vector load splits one.
func Aligned[T Word | int16](n int) []T {
	const line = 64
	size := int(unsafe.Sizeof(T(0)))
	words := hugepage.Make[T](n + line/size)
	skip := int(-uintptr(unsafe.Pointer(&words[0]))%line) / size
	return words[skip : skip+n : skip+n]
}

// ScaleTo returns the power of two that brings size to just under 2^exponent.
func ScaleTo(size float64, exponent int) float64 {
	_, own := math.Frexp(size)
	return math.Ldexp(1, exponent-own)
}
