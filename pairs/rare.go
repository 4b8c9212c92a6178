package pairs

import (
	"context"
	"math/bits"

	"github.com/biogauge/biogauge/internal/kernels"
)

// Scores with many digits tie only by chance. The tree then counts as if y had no ties, which takes
// one look-up a row and no spans, and the few tied pairs are put right one by one.

// rowsPerRareTie is the fewest rows for each tied pair at which that is done. The list then takes 2 bytes a row.
const rowsPerRareTie = 4

// listIfRare fills t.rare, given the row at each position.
func (t *ties) listIfRare(order []uint32) {
	if t.runs == nil || t.sums.pairs > int64(len(order)/rowsPerRareTie) {
		return
	}
	t.rare = make([]uint32, 0, 2*t.sums.pairs)
	for w, word := range t.runs {
		for repeats := ^word.Starts; repeats != 0; repeats &= repeats - 1 {
			position := w*64 + bits.TrailingZeros64(repeats)
			if position >= len(order) {
				return
			}
			for _, row := range order[t.low(uint32(position)):position] {
				t.rare = append(t.rare, row, order[position])
			}
		}
	}
}

// mendRareTies takes the count of concordant pairs that y's positions give, ties and all, and
// returns the counts below the two ends of y's spans.
func mendRareTies(ctx context.Context, set *kernels.Set, x *Column, rare []uint32, concordant uint64, threads int) (kernels.Dominance, error) {
	sums := kernels.Dominance{BelowLow: concordant, BelowHigh: concordant}
	if len(rare) == 0 {
		return sums, nil
	}
	type orders struct{ same, opposite uint64 }
	partial := make([]orders, len(rare)/chunkRows+1)
	err := forChunks(ctx, threads, len(rare), func(start, end int) {
		var found orders
		var block [512]uint32 // Positions are gathered in blocks, so that the cache misses overlap.
		for first := start; first < end; first += len(block) {
			positions := block[:min(len(block), end-first)]
			kernels.Gather(set, positions, x.positions, rare[first:first+len(positions)])
			for ; len(positions) >= 2; positions = positions[2:] {
				a, b := positions[0], positions[1]
				lower, higher := min(a, b), max(a, b)
				if int(higher) < x.Present() && (higher-lower > x.near.reach || lower < x.near.low(higher)) {
					found.same += uint64(oneIf(a < b))
					found.opposite += uint64(oneIf(a > b))
				}
			}
		}
		partial[start/chunkRows] = found
	})
	for _, found := range partial {
		sums.BelowLow -= found.same
		sums.BelowHigh += found.opposite
	}
	return sums, err
}
