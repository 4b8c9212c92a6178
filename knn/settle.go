package knn

import "github.com/biogauge/biogauge/internal/kernels"

// unsiftedBatches is how many batches go straight to their true distances, once float32 has left most of one in doubt.
// That happens where distances tie, or lie outside its range.
const unsiftedBatches = 16

// settler counts single pairs.
type settler struct {
	open, unsure [rerankBatch]kernels.Pair
	unsifted     int // the batches that are still to skip float32
}

// countFiltered counts some pairs that a filter has let through. It overwrites them.
func (w *countWorker) countFiltered(p *pass, pairs []kernels.Pair, _ bool) {
	w.countOpen(p.a.block, p.b.block, pairs)
	if p.bothWays {
		for i, pair := range pairs {
			pairs[i] = kernels.Pair{X: pair.Y, Y: pair.X}
		}
		w.countOpen(p.b.block, p.a.block, pairs)
	}
}

// countOpen counts the pairs whose first rows use the filter, on all their ladders.
func (w *countWorker) countOpen(own, other *block, pairs []kernels.Pair) {
	kept, limits := 0, own.tally.limits
	for _, pair := range pairs {
		w.open[kept] = pair
		kept += below(0, limits[pair.X])
	}
	for at := range own.tally.ladders {
		w.settle(own, other, at, w.open[:kept])
	}
}

// settle counts up to rerankBatch pairs on one ladder of their first rows. Those that float32 leaves in doubt get their true distance.
// From the first ladder, they are also offered to the search.
func (w *countWorker) settle(own, other *block, at int, pairs []kernels.Pair) {
	t, l := own.tally, &own.tally.ladders[at]
	if w.unsifted--; w.unsifted < 0 {
		w.set.LowerSquared(own.points, other.points, w.stride, w.stride, pairs, w.lower[:])
		if pairs = w.set.Sift(w.unsure[:], l.sums, l.rungs, pairs, w.lower[:], w.stride); len(pairs) > rerankBatch*3/4 {
			w.unsifted = unsiftedBatches
		}
	}
	var rows [rerankBatch]int32
	searching, nearest := at == 0 && t.lists != nil, 0
	for i, distance := range w.measureExactly(own, other, pairs, w.squared[:], w.lower[:]) {
		row, key := pairs[i].X, kernels.Key(distance, other.rows[pairs[i].Y])
		if l.sums[row] += int64(l.keys[row].above(key)); searching && int32(key) != own.rows[row] {
			w.candidates[nearest], rows[nearest] = kernels.Candidate{Key: key, Row: row}, row
			nearest += below(key, t.lists.limits[row])
		}
	}
	if nearest > 0 {
		t.lists.add(w.candidates[:nearest])
	}
	for _, row := range rows[:nearest] {
		t.followSearch(row)
	}
}
