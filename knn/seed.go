package knn

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
)

// seedSample is how many of a block's rows the first guess at a bound looks at.
const seedSample = 1024

// seed searches a block within itself. Starting from no bound, a row would take in
// and throw out several times k neighbours, so it starts from a guess instead.
// A guess proves itself by filling the list; a row whose guess fails starts again without one.
func (w *worker) seed(ctx context.Context, b *block) error {
	if b.lists == nil {
		return nil
	}
	s, l := &w.sides[0], b.lists
	w.measure(s, b, b.centre, 0)
	rows := w.all(b)
	guessed, err := w.guessLimits(ctx, b)
	if err != nil {
		return err
	}
	for {
		l.updateTypical()
		if err := w.scan(ctx, w.newPass(s, s, rows, w.all(b), 0)); err != nil {
			return err
		}
		l.flushAll()
		if !guessed {
			return nil
		}
		guessed, rows = false, slices.DeleteFunc(slices.Clone(rows), l.full)
		for _, i := range rows {
			l.reset(i)
		}
	}
}

func (l *lists) updateTypical() {
	bounds := make([]float64, min(len(l.rows), 31))
	for i := range bounds {
		bounds[i] = l.bound(int32(i))
	}
	l.typical = matrix.Median(bounds)
}

// guessLimits sets each row's limit so that a little more than k of the block's rows
// are likely to be under it. It reports false for a block too small to gain by that.
func (w *worker) guessLimits(ctx context.Context, b *block) (bool, error) {
	k := float64(w.graph.K)
	sample := min(len(b.rows), max(seedSample, 4*w.graph.K))
	share := float64(sample) / float64(len(b.rows))
	wanted := int(k*share+2.5*math.Sqrt(k*share*(1-share))) + 2
	if wanted >= sample || b.radius == 0 {
		return false, nil
	}
	w.packFloats(&w.floats.packed, b, w.all(b)[:sample])
	scale, columns := b.floatScale(), w.floats.packed.Len()
	unit, tile := scale*scale, w.floats.rows
	norms, squared := kernels.Aligned[float32](columns), kernels.Aligned[float32](kernels.TileRows*columns)
	for j, own := range b.own[:sample] {
		norms[j] = float32(own * unit)
	}
	for first := 0; first < len(b.rows) && ctx.Err() == nil; first += kernels.TileRows {
		count := min(kernels.TileRows, len(b.rows)-first)
		for r := range count {
			kernels.Scatter(tile.Words[r:], kernels.TileRows, w.point(b, first+r), b.centre, -2*scale)
			tile.Terms[0][r] = float32(b.own[first+r] * unit)
		}
		w.set.Distances(tile, w.floats.packed, norms, squared)
		for r := range count {
			own := b.own[first+r]
			ceiling := float32(2 * (own + b.radius*b.radius) * unit)
			guess := float64(w.cutBelow(squared[r*columns:][:sample], wanted, ceiling))/unit + w.floatRounding()*own
			b.lists.setLimit(int32(first+r), kernels.Key(w.distance.reported(guess), math.MaxInt32))
		}
	}
	return true, ctx.Err()
}

// cutBelow bisects for a value that has the wanted number of values below it, or a few more.
func (w *worker) cutBelow(values []float32, wanted int, high float32) float32 {
	var low float32
	for range 24 {
		middle := (low + high) / 2
		switch count := w.set.CountBelow(values, middle); {
		case count < wanted:
			low = middle
		case count > wanted+wanted/8:
			high = middle
		default:
			return middle
		}
	}
	return high
}
