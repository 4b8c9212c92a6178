package knn

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
)

// A row counts the rows of another block in one of three ways:
//
//   - all at once, where the whole block lies between two of its thresholds;
//   - on its ladders, where many of them are within its greatest threshold;
//   - one by one from the filter of a search, where few are.
//
// Each way is exact, so the choice decides only the time.

const (
	// A row takes to its ladders when about one in ladderShare of a block's rows is within its reach.
	ladderShare = 64
	// leastSharedDims is the width from which turning distances round is cheaper than computing them again.
	leastSharedDims = 8
	// gatherCost is what packing a column anew costs, counted in pairs.
	gatherCost = 64
)

// countWorker holds one thread's buffers.
type countWorker struct {
	*worker
	orders [2]rowOrder
	ladderPass
	settler
}

func (c *counter) newCountWorker() *countWorker {
	w := &countWorker{worker: c.newWorker()}
	w.take = w.countFiltered
	return w
}

// rowOrder lists the rows of a block, with those that use their ladders first.
type rowOrder struct {
	rows     []int32
	count    int
	filtered int // how many rows use the filter
}

// takeFiltered lets the rows that would use the filter climb instead.
func (c *rowOrder) takeFiltered(t *tally) {
	if c.filtered == 0 {
		return
	}
	for _, i := range c.rows[:c.count] {
		t.open(i)
	}
	c.count, c.filtered = 0, 0
	last := len(c.rows)
	for i := range int32(len(c.rows)) {
		if t.radii[i] != closed {
			c.rows[c.count] = i
			c.count++
		} else {
			last--
			c.rows[last] = i
		}
		t.shut(i)
	}
}

// countBetween adds the rows of each block to the tally of the other.
func (w *countWorker) countBetween(ctx context.Context, first, second *block) error {
	m := w.meet(first, second, 0, w.all(first), w.all(second), &w.visiting)
	a, b := &w.orders[0], &w.orders[1]
	w.choose(a, m)
	w.choose(b, m.reversed())
	// Where most rows climb, the rest add few pairs to the tiles, and a filter would take those of both kinds again.
	if a.filtered+b.filtered <= a.count+b.count {
		a.takeFiltered(first.tally)
		b.takeFiltered(second.tally)
	}
	shared, columns, left := 0, w.all(second), w.all(first)
	if w.dims >= leastSharedDims && a.count*b.count > gatherCost*(len(a.rows)-a.count+len(b.rows)) {
		shared, columns, left = b.count, b.rows, a.rows[a.count:]
	}
	if err := w.climb(ctx, m, a.rows[:a.count], columns, shared); err != nil {
		return err
	}
	if err := w.climb(ctx, m.reversed(), b.rows[:b.count], left, 0); err != nil {
		return err
	}
	if a.filtered+b.filtered == 0 {
		return nil
	}
	return w.exchange(ctx, m)
}

// countWithin adds the rows of a block to its own tally.
func (w *countWorker) countWithin(ctx context.Context, b *block) error {
	if b.tally == nil || b.tally.piled {
		return nil
	}
	m, c := w.meet(b, b, 0, w.all(b), w.all(b), &w.visiting), &w.orders[0]
	w.choose(c, m)
	var filtered []int32
	for i, row := range b.rows {
		if b.tally.radii[i] != closed {
			filtered = append(filtered, int32(i))
		} else {
			b.tally.add(int32(i), kernels.Key(0, row), -1) // only the filter leaves out the row itself
		}
	}
	if err := w.climb(ctx, m, c.rows[:c.count], w.all(b), 0); err != nil {
		return err
	}
	err := w.scan(ctx, w.newPass(m, filtered, w.all(b)))
	for i := range int32(len(b.rows)) {
		b.tally.open(i) // the visits are planned by these bounds
	}
	return err
}

// choose settles how each row of block a counts those of block b. It counts them for the rows that take
// them all at once, and leaves open the bounds of those that use the filter.
func (w *countWorker) choose(c *rowOrder, m meeting) {
	t, rows := m.a.tally, len(m.a.rows)
	c.rows, c.count, c.filtered = slices.Grow(c.rows[:0], rows)[:rows], 0, 0
	if t == nil || m.b.tally != nil && m.b.tally.piled {
		for i := range int32(rows) {
			if c.rows[i] = i; t != nil {
				t.shut(i)
			}
		}
		return
	}
	inRange := m.farthest > 0x1p-80 && m.farthest < 0x1p120 // of the float32 that turn distances into levels
	excess, slack, last := w.nearExcess(&m), 4*m.a.floatRounding(), rows
	for i := range int32(rows) {
		reach, centre := t.reaches[i], math.Sqrt(max(m.a.toOther[i], 0))
		far := (centre+m.b.radius)*(1+slack) + 0x1p-49
		near := max(centre-m.b.radius-slack*far, 0)
		t.shut(i)
		switch {
		case near >= reach:
		case far < reach && near > t.searchRadius(i) && w.countAtOnce(t, i, near, far, len(m.b.rows)):
		case reach*reach-m.a.toOther[i] > excess && inRange:
			c.rows[c.count] = i
			c.count++
			continue
		default:
			t.open(i)
			c.filtered++
		}
		last--
		c.rows[last] = i
	}
}

// countAtOnce counts so many rows between two distances for row i, unless one of its thresholds is there too.
func (w *countWorker) countAtOnce(t *tally, i int32, near, far float64, rows int) bool {
	low, high := kernels.Key(w.distance.reported(near*near), 0), kernels.Key(w.distance.reported(far*far), math.MaxInt32)
	if !t.between(i, low, high) {
		return false
	}
	t.add(i, high, rows)
	return true
}

// nearExcess estimates, from a sample of pairs, how much the squared distance from a row of block a to
// the nearest one in ladderShare of block b's rows exceeds that to its centre.
func (w *countWorker) nearExcess(m *meeting) float64 {
	const wanted = 3
	pairs, squared := w.probes[:wanted*ladderShare], w.squared[:wanted*ladderShare]
	for i := range pairs {
		pairs[i] = kernels.Pair{X: int32(i * len(m.a.rows) / len(pairs)), Y: int32((101*i + 7) % len(pairs) * len(m.b.rows) / len(pairs))}
	}
	w.set.Exact(m.a.points, m.b.points, w.stride, pairs, squared)
	least := [wanted]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
	for i, pair := range pairs {
		if excess := squared[i] - m.a.toOther[pair.X]; excess < least[wanted-1] {
			least[wanted-1] = excess
			slices.Sort(least[:])
		}
	}
	return least[wanted-1]
}
