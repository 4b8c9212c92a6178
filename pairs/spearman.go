package pairs

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/mathext"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/pairs/internal/wide"
)

// Rho is Spearman's rank correlation.
type Rho struct {
	// Rows is the number of rows that both columns have. The ranks are taken among those.
	Rows int
	// Value is Pearson's correlation of the average ranks.
	Value float64
	// Shortcut is 1 - 6 sum d² / (n (n²-1)) for the differences d of the average ranks.
	// It equals Value where nothing ties.
	Shortcut float64
	// PValue tests that Value is 0, two-sided, by Student's t with Rows-2 degrees of freedom.
	PValue float64
}

// Spearman returns Spearman's rho. Only equal values tie, whatever the columns' widths.
func Spearman(ctx context.Context, x, y *Column, opts Options) (Rho, error) {
	if err := checkLengths(x, y); err != nil {
		return Rho{}, err
	}
	set, err := kernels.Choose(opts.Kernel)
	if err != nil {
		set = kernels.All()[0] // Spearman has always accepted any name, and its result is the same.
	}
	if x.Len() > 0 && x.Present() == x.Len() && y.Present() == y.Len() {
		return spearmanOfComplete(ctx, set, x, y, opts.Threads)
	}
	j, err := join(ctx, set, x.exact(), y.exact(), opts.Threads)
	if err != nil {
		return Rho{}, err
	}
	defer j.release()

	products, err := sumChunks(ctx, opts.Threads, len(j.points), func(start, end int) wide.Sum { return j.rankProducts(set, start, end) })
	if err != nil {
		return Rho{}, err
	}
	return newRho(j.rows, products, j.x.sums, j.y.sums), nil
}

// spearmanOfComplete is for columns that miss no value. Their ranks are the same in every
// comparison, so each is ranked once, and a comparison reads both in the order of the rows.
func spearmanOfComplete(ctx context.Context, set *kernels.Set, x, y *Column, threads int) (Rho, error) {
	xRanks, err := x.wholeRanks(ctx, set, threads)
	if err != nil {
		return Rho{}, err
	}
	yRanks, err := y.wholeRanks(ctx, set, threads)
	if err != nil {
		return Rho{}, err
	}
	if x.Len() <= chunkRows && ctx.Err() == nil {
		products := sumProducts(xRanks, yRanks, x.equal.none(), y.equal.none())
		return newRho(x.Len(), products, x.equal.sums, y.equal.sums), nil
	}
	products, err := sumChunks(ctx, threads, x.Len(), func(start, end int) wide.Sum {
		return sumProducts(xRanks[start:end], yRanks[start:end], x.equal.none(), y.equal.none())
	})
	if err != nil {
		return Rho{}, err
	}
	return newRho(x.Len(), products, x.equal.sums, y.equal.sums), nil
}

// sumProducts takes wholeRanks, and ranks an untied column's position p as 2p+1.
func sumProducts(x, y []uint32, xUntied, yUntied bool) (sum wide.Sum) {
	y = y[:len(x)]
	xOdd, yOdd := uint32(oneIf(xUntied)), uint32(oneIf(yUntied))
	for i, rank := range x {
		sum = sum.Plus(uint64(rank*(1+xOdd)+xOdd) * uint64(y[i]*(1+yOdd)+yOdd))
	}
	return sum
}

// rowRanks keeps a column's wholeRanks from their first use on.
type rowRanks struct {
	sync.Mutex
	ofRow []uint32
}

// wholeRanks ranks each row as rankProducts does. Where nothing ties it returns the positions, which
// say as much and take no more memory.
func (c *Column) wholeRanks(ctx context.Context, set *kernels.Set, threads int) ([]uint32, error) {
	if c.equal.none() {
		return c.positions, nil
	}
	c.ranks.Lock()
	defer c.ranks.Unlock()
	if c.ranks.ofRow != nil {
		return c.ranks.ofRow, nil
	}
	ranks := hugepage.Aligned[uint32](c.Len())
	err := forChunks(ctx, threads, c.Len(), func(start, end int) {
		scratch := counters.Get().(*counter)
		defer counters.Put(scratch)
		for highs := scratch.spans.XHighs[:]; start < end; start += len(highs) {
			lows := ranks[start:min(start+len(highs), end)]
			c.equal.spansAt(set, c.positions[start:][:len(lows)], uint32(c.Present()), lows, highs)
			for i := range lows {
				lows[i] += highs[i]
			}
		}
	})
	if err == nil {
		c.ranks.ofRow = ranks
	}
	return ranks, err
}

// sumChunks adds up what sumOf gives for each chunk [start, end) of so many rows.
func sumChunks(ctx context.Context, threads, rows int, sumOf func(start, end int) wide.Sum) (total wide.Sum, err error) {
	partial := make([]wide.Sum, rows/chunkRows+1)
	err = forChunks(ctx, threads, rows, func(start, end int) { partial[start/chunkRows] = sumOf(start, end) })
	for _, sum := range partial {
		total = total.PlusSum(sum)
	}
	return total, err
}

// rankProducts sums over the positions [start, end) of x. It ranks a row by the sum of its span's
// ends, which is whole: twice the average rank, less 1. A row that y lacks adds 0.
func (j *joint) rankProducts(set *kernels.Set, start, end int) (sum wide.Sum) {
	c := counters.Get().(*counter)
	defer counters.Put(c)
	b := &c.spans
	for ; start < end; start += kernels.SpanRows {
		rows := min(kernels.SpanRows, end-start)
		countFrom(start, b.XLows[:rows])
		j.x.spansAt(set, b.XLows[:rows], uint32(len(j.points)), b.XLows[:], b.XHighs[:])
		j.y.spansAt(set, j.points[start:start+rows], j.missing, b.YLows[:], b.YHighs[:])
		j.x.renumber(b.XLows[:rows])
		j.x.renumber(b.XHighs[:rows])
		j.y.renumber(b.YLows[:rows])
		j.y.renumber(b.YHighs[:rows])
		for i := range rows {
			sum = sum.Plus(uint64(b.XLows[i]+b.XHighs[i]) * uint64(b.YLows[i]+b.YHighs[i]))
		}
	}
	return sum
}

// newRho works in twelve times the ranks' centred sums of squares and products, which are whole.
func newRho(rows int, products wide.Sum, x, y tieSums) Rho {
	n := int64(rows)
	untied := wide.Of(n-1, n, n+1)
	squares := func(s tieSums) wide.Int { return untied.Minus(s.triples.Int()).Minus(wide.Of(6, s.pairs)) }
	cross := wide.Of(3).Times(products.Int().Minus(wide.Of(n, n, n)))
	differences := squares(x).Plus(squares(y)).Minus(cross).Minus(cross)
	twiceUntied := untied.Plus(untied)
	rho := Rho{
		Rows:     rows,
		Value:    cross.OverRoot(squares(x).Times(squares(y))),
		Shortcut: twiceUntied.Minus(differences).Over(twiceUntied),
		PValue:   math.NaN(),
	}
	if rows > 2 && !math.IsNaN(rho.Value) {
		rho.PValue = mathext.RegIncBeta(float64(rows-2)/2, 0.5, min(1, (1-rho.Value)*(1+rho.Value)))
	}
	return rho
}
