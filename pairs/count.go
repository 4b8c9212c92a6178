package pairs

import (
	"context"
	"sync"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
)

// maxParts caps the threads inside one pair, since each must first catch up on the rows before its own.
const maxParts = 16

// Counts sorts every pair of rows into one of five kinds, by how two columns x and y order it.
type Counts struct {
	// Rows is the number of rows that both columns have.
	Rows int
	// Concordant and Discordant pairs are ordered by both columns: the same way, or opposite ways.
	Concordant, Discordant int64
	// TiedX pairs are tied by x only, TiedY by y only, and TiedBoth by both.
	TiedX, TiedY, TiedBoth int64
}

// Pairs returns Rows (Rows-1) / 2, the sum of the five counts.
func (c Counts) Pairs() int64 { return int64(c.Rows) * int64(c.Rows-1) / 2 }

// KAll returns the share of pairs that the columns treat alike: (Concordant + TiedBoth) / Pairs.
func (c Counts) KAll() float64 { return float64(c.Concordant+c.TiedBoth) / float64(c.Pairs()) }

// KStrong returns the share of pairs that the columns do not order opposite ways: 1 - Discordant / Pairs.
func (c Counts) KStrong() float64 { return float64(c.Pairs()-c.Discordant) / float64(c.Pairs()) }

// Count counts the five kinds of pair under the columns' tie widths; see [Column.WithWidth].
func Count(ctx context.Context, x, y *Column, opts Options) (Counts, error) {
	found, err := compare(ctx, x, y, opts)
	return found.counts(), err
}

// comparison is what the counts and Kendall's tau follow from.
type comparison struct {
	rows int
	kernels.Dominance
	x, y tieSums
}

func (c comparison) counts() Counts {
	counts := Counts{Rows: c.rows, Concordant: int64(c.BelowLow), TiedY: int64(c.BelowHigh - c.BelowLow)}
	counts.Discordant = counts.Pairs() - c.x.pairs - int64(c.BelowHigh)
	counts.TiedBoth = c.y.pairs - counts.TiedY
	counts.TiedX = c.x.pairs - counts.TiedBoth
	return counts
}

func compare(ctx context.Context, x, y *Column, opts Options) (comparison, error) {
	if err := checkLengths(x, y); err != nil {
		return comparison{}, err
	}
	set, err := kernels.Choose(opts.Kernel)
	if err != nil {
		return comparison{}, err
	}
	if gridPays(x, y, 1) {
		g, err := newGrid(ctx, x.levels, y.levels, opts.Threads)
		if err != nil {
			return comparison{}, err
		}
		return g.compare(x.width, y.width), nil
	}
	j, err := join(ctx, set, x, y, opts.Threads)
	if err != nil {
		return comparison{}, err
	}
	defer j.release()

	found := comparison{rows: j.rows, x: j.x.sums, y: j.y.sums}
	if set.Level == kernels.Portable {
		found.Dominance, err = j.countByMerging(ctx, opts.Threads)
	} else {
		found.Dominance, err = j.countInTree(ctx, set, opts.Threads)
		if err == nil && j.y.few() {
			found.Dominance, err = mendRareTies(ctx, set, x, j.y.rare, found.BelowLow, opts.Threads)
		}
	}
	if err != nil {
		return comparison{}, err
	}
	return found, nil
}

func (j *joint) countInTree(ctx context.Context, set *kernels.Set, threads int) (sums kernels.Dominance, err error) {
	if len(j.points) < chunkRows {
		return j.countPart(ctx, set, 0, len(j.points))
	}
	parts := make([]kernels.Dominance, min(parallel.Workers(threads), maxParts, len(j.points)/chunkRows+1))
	err = forEach(ctx, threads, len(parts), func(_, part int) (err error) {
		start, end := len(j.points)*part/len(parts), len(j.points)*(part+1)/len(parts)
		parts[part], err = j.countPart(ctx, set, start, end)
		return err
	})
	for _, part := range parts {
		sums.Add(part)
	}
	return sums, err
}

// counter is one worker's scratch space.
type counter struct {
	spans kernels.Spans
	tree  kernels.PairTree
}

var counters = sync.Pool{New: func() any { return new(counter) }}

// countPart walks up the positions [start, end) of x, keeping in a tree the y positions of the rows
// that x puts below the current one. Where y has few ties, it counts only BelowLow, and as if there were none.
func (j *joint) countPart(ctx context.Context, set *kernels.Set, start, end int) (sums kernels.Dominance, err error) {
	if start == end {
		return sums, nil
	}
	c := counters.Get().(*counter)
	defer counters.Put(c)
	y, count := j.y.ties, set.CountDominance
	if y.few() {
		y, count = ties{}, set.CountBelowLows
	}
	c.tree.Reset(j.missing, j.points[:j.x.low(uint32(start))])
	for ; start < end && ctx.Err() == nil; start += kernels.SpanRows {
		rows := min(kernels.SpanRows, end-start)
		j.x.lowsFrom(start, c.spans.XLows[:rows])
		if points := j.points[start : start+rows]; y.none() && j.rows == len(j.points) {
			copy(c.spans.YLows[:], points)
		} else {
			y.spansAt(set, points, j.missing, c.spans.YLows[:], c.spans.YHighs[:])
		}
		sums.Add(count(&c.tree, j.points, &c.spans, rows))
	}
	return sums, ctx.Err()
}
