package knn

import (
	"math"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
)

// Pruning by rows leaves a rectangle of pairs, in which those that lie back from each other are still too far
// apart. With like rows side by side, whole tiles hold only such pairs, and the scan keeps to a staircase.

const (
	// Rows are ordered by radius in coarse steps, and then by advance in fine ones.
	radiusSteps, advanceSteps = 6, 64
	// orderCost is what ordering a row costs, counted in pairs.
	orderCost = 48
	// orderSample is how many rows or pairs are looked at to plan an order.
	orderSample = 32
)

// orderPayoff is how many times its cost an order must seem to save. Tests lower it.
var orderPayoff = 2

// front is the greatest advance and reach of some rows of a side.
type front struct{ advance, reach float64 }

// meets reports whether a row behind f and a column behind g may be neighbours.
func (f front) meets(g front, room float64) bool {
	return f.reach+g.advance >= room || f.advance+g.reach >= room
}

// tileOrder is a pass's order of rows and columns, and the fronts of its tiles and panels.
type tileOrder struct {
	room          float64
	rows, columns []int32
	tiles, panels []front
	keys          []uint16
}

// inTileOrder reorders the pass if the tiles that can then be skipped are worth it.
func (w *worker) inTileOrder(p pass, a, b *side, room float64) pass {
	pairs, extra := len(p.rows)*len(p.columns), orderCost*(len(p.rows)+len(p.columns))+packCost*len(p.columns)
	if pairs <= orderPayoff*extra {
		return p
	}
	apart := 0
	for i := range orderSample {
		pair := p.probe(i, orderSample)
		if !a.frontOf(pair.X, true).meets(b.frontOf(pair.Y, p.bothWays), room) {
			apart++
		}
	}
	if pairs/orderSample*apart <= orderPayoff*extra {
		return p
	}
	s := &w.order
	s.room = room
	s.rows, s.columns = s.sort(s.rows, a, p.rows, true), s.sort(s.columns, b, p.columns, p.bothWays)
	s.tiles, s.panels = a.fronts(s.tiles, s.rows, kernels.TileRows, true), b.fronts(s.panels, s.columns, w.set.Width, p.bothWays)
	p.rows, p.columns, p.order = s.rows, s.columns, s
	return p
}

func (s *side) frontOf(row int32, isQuery bool) front {
	if !isQuery {
		return front{s.advances[row], math.Inf(-1)}
	}
	return front{s.advances[row], s.reaches[row]}
}

// fronts gives the front of each size rows.
func (s *side) fronts(dst []front, rows []int32, size int, isQuery bool) []front {
	dst = dst[:0]
	for start := 0; start < len(rows); start += size {
		f := s.frontOf(rows[start], isQuery)
		for _, row := range rows[start+1 : min(start+size, len(rows))] {
			g := s.frontOf(row, isQuery)
			f = front{max(f.advance, g.advance), max(f.reach, g.reach)}
		}
		dst = append(dst, f)
	}
	return dst
}

// sort sorts the rows roughly. It decides only how much is skipped, never what is found.
func (s *tileOrder) sort(dst []int32, of *side, rows []int32, isQuery bool) []int32 {
	byAdvance := newScale(rows, advanceSteps, func(row int32) float64 { return of.advances[row] })
	var byRadius scale
	if isQuery {
		byRadius = newScale(rows, radiusSteps, func(row int32) float64 { return of.reaches[row] - of.advances[row] })
	}
	var starts [radiusSteps*advanceSteps + 1]int32
	s.keys, dst = hugepage.Resize(s.keys, len(rows)), hugepage.Resize(dst, len(rows))
	for i, row := range rows {
		coarse, fine := byRadius.step(of.reaches[row]-of.advances[row]), byAdvance.step(of.advances[row])
		// Every other step runs backward, so that a panel across two steps holds like rows too.
		key := coarse*advanceSteps + (fine ^ (coarse&1)*(advanceSteps-1))
		s.keys[i] = uint16(key)
		starts[key+1]++
	}
	for key := 1; key < len(starts); key++ {
		starts[key] += starts[key-1]
	}
	for i, key := range s.keys {
		dst[starts[key]] = rows[i]
		starts[key]++
	}
	return dst
}

// scale cuts the usual range of a value into equal steps. The zero scale has one step.
type scale struct {
	low, perUnit float64
	last         int
}

func newScale(rows []int32, steps int, value func(row int32) float64) scale {
	low, high := math.Inf(1), math.Inf(-1)
	for i := range 2 * orderSample {
		if v := value(rows[i*len(rows)/(2*orderSample)]); !math.IsInf(v, -1) {
			low, high = min(low, v), max(high, v)
		}
	}
	return scale{low, float64(steps) / (high - low), steps - 1}
}

// step is in range whatever the conversion makes of an infinity or NaN.
func (s scale) step(value float64) int { return min(max(int((value-s.low)*s.perUnit), 0), s.last) }

// next finds the first run of panels, from start up to end, that a tile must be taken past.
// Without an order that is all of them.
func (s *tileOrder) next(tile, start, end int) (from, to int) {
	if s == nil {
		return start, end
	}
	f := s.tiles[tile]
	for start < end && !f.meets(s.panels[start], s.room) {
		start++
	}
	to = start
	for to < end && f.meets(s.panels[to], s.room) {
		to++
	}
	return start, to
}
