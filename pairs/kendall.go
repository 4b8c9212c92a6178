package pairs

import (
	"context"
	"math"

	"github.com/biogauge/biogauge/pairs/internal/wide"
)

// Tau is Kendall's rank correlation, with the counts behind it.
type Tau struct {
	Counts
	// A is (Concordant - Discordant) / Pairs.
	A float64
	// B corrects for ties: it divides by the geometric mean of the pairs that each column orders.
	B float64
	// PValue tests independence, two-sided, by the normal approximation with the variance corrected
	// for ties: SciPy's asymptotic method. It needs three rows.
	PValue float64
}

// Kendall returns Kendall's tau. Only equal values tie, whatever the columns' widths.
func Kendall(ctx context.Context, x, y *Column, opts Options) (Tau, error) {
	found, err := compare(ctx, x.exact(), y.exact(), opts)
	if err != nil {
		return Tau{}, err
	}
	return found.tau(), nil
}

func (c comparison) tau() Tau {
	counts, n := c.counts(), int64(c.rows)
	excess := wide.Of(counts.Concordant - counts.Discordant)
	orderedPairs := wide.Of(counts.Pairs()-c.x.pairs, counts.Pairs()-c.y.pairs)

	// The usual variance of the excess, factored so that no terms cancel.
	triples := wide.Of(n, n-1, n-2)
	orderedTriples := triples.Minus(c.x.triples.Int()).Times(triples.Minus(c.y.triples.Int()))
	variance := orderedTriples.Over(wide.Of(9).Times(triples)) + orderedPairs.Over(wide.Of(counts.Pairs()))
	return Tau{
		Counts: counts,
		A:      excess.Over(wide.Of(counts.Pairs())),
		B:      excess.OverRoot(orderedPairs),
		PValue: math.Erfc(math.Abs(float64(counts.Concordant-counts.Discordant)) / math.Sqrt(2*variance)),
	}
}
