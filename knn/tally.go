package knn

import (
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
)

// tally holds the state of a block's rows in a count of ranks.
type tally struct {
	bounds  // set anew for each visit
	ladders []ladders
	tops    []uint64  // just past each row's greatest key, or 0 if it has none
	reaches []float64 // the radius of that
	piled   bool      // the rows are counted with their piles, and not as rows of this block
	lists   *lists    // takes the nearest of the rows that are counted; nil without a search
}

// ladders is one ladder for each row of a block.
type ladders struct {
	keys  []thresholds
	rungs []kernels.Ladder // the keys as squared distances
	sums  []int64          // of the ranks of the keys, so far
}

// thresholds holds the keys of a ladder's rungs, greatest first, and then zeros.
type thresholds [kernels.Rungs + 1]uint64

// above counts the thresholds that are greater than the key.
func (t *thresholds) above(key uint64) int {
	over := func(i int) int { return below(key, t[i&kernels.Rungs]) }
	// Two rounds of three loads, since each round waits for the cache.
	n := 4 * (over(3) + over(7) + over(11))
	return n + over(n) + over(n+1) + over(n+2)
}

func (c *counter) newTally(b *block, piled bool) *tally {
	rows, noRungs := len(b.rows), kernels.Ladder(slices.Repeat([]float32{float32(math.Inf(-1))}, kernels.Rungs+1))
	t := &tally{bounds: newBounds(rows), piled: piled, lists: b.lists, tops: make([]uint64, rows), reaches: make([]float64, rows)}
	for range len(c.lists) * c.perList {
		t.ladders = append(t.ladders, ladders{make([]thresholds, rows), slices.Repeat([]kernels.Ladder{noRungs}, rows), make([]int64, rows)})
	}
	b.bounds = &t.bounds
	keys, others, squared := make([]uint64, c.k), make([]float32, c.k*c.stride), make([]float64, c.k)
	listed := func(list []int32, i int) []int32 { return list[int(c.slots[b.rows[min(i, rows-1)]])*c.k:][:c.k] }
	for n, list := range c.lists {
		own := t.ladders[n*c.perList:]
		for i := range rows {
			kernels.Prefetch(c.set, listed(list, i+rowsAhead))
			keys = keys[:0]
			for j, other := range listed(list, i) {
				kernels.Prefetch(c.set, c.points.Row(max(listed(list, i+1)[j], 0)))
				if other >= 0 {
					copy(others[len(keys)*c.stride:], c.points.Row(other))
					keys = append(keys, uint64(other))
				}
			}
			c.set.SquaredFrom(b.points[i*c.stride:][:c.stride], others, squared[:len(keys)])
			for j, other := range keys {
				keys[j] = kernels.Key(c.distance.reported(squared[j]), int32(other))
			}
			slices.Sort(keys)
			own[0].sums[i] = int64(len(keys)) // a rank is 1 more than the number of nearer rows
			for j, key := range keys {
				place := len(keys) - 1 - j
				reported, _ := kernels.SplitKey(key)
				l, d := &own[place/kernels.Rungs], c.distance.euclidean(reported)
				l.keys[i][place%kernels.Rungs], l.rungs[i][place%kernels.Rungs], t.tops[i] = key, float32(d*d), max(t.tops[i], key+1)
			}
		}
	}
	for i := range int32(rows) {
		if t.tops[i] != 0 {
			t.reaches[i] = c.distance.radius(t.tops[i])
		}
		if t.open(i); t.lists != nil {
			t.lists.setLimit(i, t.tops[i])
			t.followSearch(i)
		}
	}
	t.updateTypical()
	return t
}

// open lets the filter find candidates for a row, and shut stops that.
func (t *tally) open(i int32) { t.limits[i], t.radii[i] = t.tops[i], t.reaches[i] }
func (t *tally) shut(i int32) { t.limits[i], t.radii[i] = 0, closed }

// add counts so many rows that have the key, for row i.
func (t *tally) add(i int32, key uint64, rows int) {
	for at := range t.ladders {
		l := &t.ladders[at]
		l.sums[i] += int64(rows * l.keys[i].above(key))
	}
}

// followSearch makes a row's first ladder leave in doubt every pair that may be within the search's bound.
func (t *tally) followSearch(i int32) {
	t.ladders[0].rungs[i][kernels.Rungs] = float32(t.lists.bound(i))
}

// searchRadius is the distance within which the search must be offered each row.
func (t *tally) searchRadius(i int32) float64 {
	if t.lists == nil {
		return -1
	}
	return t.lists.radii[i]
}

// between reports whether none of a row's thresholds lies above low and up to high.
func (t *tally) between(i int32, low, high uint64) bool {
	for at := range t.ladders {
		if keys := &t.ladders[at].keys[i]; keys.above(low) != keys.above(high) {
			return false
		}
	}
	return true
}
