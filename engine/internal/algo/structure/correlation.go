// Package structure measures how much of the arrangement of cells, within their batches, survives an integration.
package structure

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/parallel"
)

const (
	// LeastGroup is the fewest cells of a group that Correlations scores.
	LeastGroup = 20
	maxAnchors = 100
	// cellsPerTask makes the copying of a task's anchors a small part of it.
	cellsPerTask = 256
)

// Options tune the measures. The zero value is the default.
type Options struct {
	Threads int
	Kernel  string
	// Progress, if set, hears how many cells are done, one call at a time.
	Progress func(done, total int64)
}

// Anchored is some cells of one group, and that group's anchors.
type Anchored struct{ Cells, Anchors []int32 }

// Anchor gives each group of LeastGroup cells its min(100, size) anchors, evenly spaced in its list.
// It keeps the wanted cells, and only the groups that have some.
func Anchor(groups [][]int32, wanted func(cell int32) bool) (anchored []Anchored) {
	for _, group := range groups {
		var a Anchored
		for _, cell := range group {
			if wanted(cell) {
				a.Cells = append(a.Cells, cell)
			}
		}
		if len(group) < LeastGroup || len(a.Cells) == 0 {
			continue
		}
		a.Anchors = make([]int32, min(maxAnchors, len(group)))
		for j := range a.Anchors {
			a.Anchors[j] = group[j*len(group)/len(a.Anchors)]
		}
		anchored = append(anchored, a)
	}
	return anchored
}

// Correlations returns, for each row, the Spearman correlation, before against after, of its distances to its
// anchors other than itself. The value is 0 where either side is constant, and NaN for a row that is in no
// group's Cells. The values do not depend on kernel or threads.
func Correlations(ctx context.Context, before, after matrix.Matrix, groups []Anchored, opts Options) ([]float64, error) {
	set, err := kernels.Choose(opts.Kernel)
	if err != nil {
		return nil, err
	}
	var tasks []Anchored
	total := 0
	for _, group := range groups {
		for cells := range slices.Chunk(group.Cells, cellsPerTask) {
			tasks = append(tasks, Anchored{cells, group.Anchors})
		}
		total += len(group.Cells)
	}
	values, meter := slices.Repeat([]float64{math.NaN()}, after.Len()), parallel.NewMeter(int64(total), opts.Progress)
	rankers := make([][2]*ranker, parallel.Workers(opts.Threads))
	return values, parallel.For(ctx, opts.Threads, len(tasks), func(worker, t int) error {
		if rankers[worker][0] == nil {
			rankers[worker] = [2]*ranker{newRanker(set, before), newRanker(set, after)}
		}
		old, current, task := rankers[worker][0], rankers[worker][1], tasks[t]
		old.load(&old.anchors, task.Anchors)
		current.load(&current.anchors, task.Anchors)
		old.load(&old.cells, task.Cells)
		current.load(&current.cells, task.Cells)
		for i, cell := range task.Cells {
			own := slices.Index(task.Anchors, cell)
			values[cell] = correlate(old.rank(i, own), current.rank(i, own))
		}
		meter.Add(int64(len(task.Cells)))
		return nil
	})
}

// correlate returns the correlation of two lists of centred ranks, or 0 if either is constant.
func correlate(x, y []int32) float64 {
	var xx, xy, yy int32
	for i, a := range x {
		xx, xy, yy = xx+a*a, xy+a*y[i], yy+y[i]*y[i]
	}
	if xx == 0 || yy == 0 {
		return 0
	}
	return float64(xy) / math.Sqrt(float64(xx)*float64(yy))
}
