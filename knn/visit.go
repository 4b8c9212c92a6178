package knn

import (
	"context"
	"math"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
)

// float64Slack covers the relative error of a float64 sum of maxDims terms, many times over.
const float64Slack = 0x1p-30

// bothWaysShare is how much of the two blocks' rows must be active, as a sum of
// shares, before one pass that serves both beats a pruned pass for each.
const bothWaysShare = 1.15

// worker holds one thread's buffers.
type worker struct {
	*searcher
	sides  [2]side
	floats tiles[float32]
	bytes  tiles[int32]
	packed kernels.Panels[float32]
	hits   []kernels.Hit
	reranker
}

func (s *searcher) newWorker() *worker {
	return &worker{
		searcher: s,
		floats:   tiles[float32]{rows: kernels.NewRows[float32](s.dims), filter: s.set.Filter, never: 0x1p120},
		bytes:    tiles[int32]{rows: kernels.NewRows[int32](1 + (s.dims+3)/4), filter: s.set.FilterBytes, never: 1 << 30},
	}
}

// side is one block of a visit, as the other sees it.
type side struct {
	*block
	toOther []float64 // each row's squared distance to the other centre
	reach   float64   // the greatest advance of any row
	active  []int32   // the rows to scan
}

// advance is how far a row lies from its centre toward the other centre, times
// the distance between them. between is that distance squared.
func (s *side) advance(i int, between float64) float64 {
	return (s.own[i] + between - s.toOther[i]) / 2
}

// visit gives the rows of each block their neighbours in the other.
func (w *worker) visit(ctx context.Context, first, second *block) error {
	a, b := &w.sides[0], &w.sides[1]
	between := kernels.Squared(first.centre, second.centre)
	w.measure(a, first, second.centre, between)
	w.measure(b, second, first.centre, between)
	forward, backward := newPass(a, b, between), newPass(b, a, between)
	if forward.prune()+backward.prune() > bothWaysShare {
		a.activateAll()
		forward.bothWays = true
		return w.scan(ctx, forward)
	}
	if err := w.scan(ctx, forward); err != nil {
		return err
	}
	return w.scan(ctx, backward)
}

func (w *worker) measure(s *side, b *block, otherCentre []float32, between float64) {
	n := len(b.rows)
	s.block, s.toOther = b, hugepage.Resize(s.toOther, n)
	w.set.SquaredFrom(otherCentre, b.points, s.toOther)
	reach := math.Inf(-1)
	for i := range n {
		if advance := s.advance(i, between); advance > reach {
			reach = advance
		}
	}
	s.reach = reach
}

func (s *side) activateAll() {
	s.active = hugepage.Resize(s.active, len(s.rows))
	for i := range s.active {
		s.active[i] = int32(i)
	}
}

// pass is a scan of one block's active rows against all the rows of another, its columns.
type pass struct {
	rows, columns *side
	between       float64 // the squared distance between the centres
	farthest      float64 // no pair's squared distance is greater
	bothWays      bool    // the columns take neighbours too
}

func newPass(rows, columns *side, between float64) pass {
	span := math.Sqrt(between) + rows.radius + columns.radius
	return pass{rows: rows, columns: columns, between: between, farthest: span * span * (1 + float64Slack)}
}

// prune leaves active only the rows whose gap to the columns, along the line
// between the centres, is within their bound. It returns their share of the block.
func (p pass) prune() float64 {
	s := p.rows
	if s.lists == nil {
		s.active = s.active[:0]
		return 0
	}
	active, count := hugepage.Resize(s.active, len(s.rows)), 0
	room := p.between - p.columns.reach - float64Slack*p.farthest
	for i := range active {
		gap := room - s.advance(i, p.between)
		active[count] = int32(i)
		if gap*math.Abs(gap) <= s.lists.bound(int32(i))*p.between || p.between == 0 {
			count++
		}
	}
	s.active = active[:count]
	return float64(count) / float64(len(s.rows))
}
