package kernels

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAppendPairsListsEveryMarkedPair(t *testing.T) {
	const panels = 3
	for _, numbered := range []bool{true, false} {
		checkFenced(t, lengths, func(f fence, set *Set, rng *rand.Rand, size int) any {
			rows, count, width := (*TileNumbers)(nil), int32(1000), 64
			if numbered {
				rows, count, width = (*TileNumbers)(fencedFill(f, len(rows), rng.Int32)), TileRows, set.Width
			}
			columns := fencedFill(f, panels*width, rng.Int32)
			hits := fencedFill(f, size, func() Hit {
				mask := rng.Uint64() & rng.Uint64() & -uint64(rng.IntN(2)) >> (64 - width)
				return Hit{mask | 1<<rng.IntN(width), rng.Int32N(count), int32(width * rng.IntN(panels))}
			})
			want := []Pair{{-1, -1}}
			for _, hit := range hits {
				if numbered {
					hit.Row = rows[hit.Row]
				}
				for ; hit.Mask != 0; hit.Mask &= hit.Mask - 1 {
					want = append(want, Pair{hit.Row, columns[int(hit.Column)+bits.TrailingZeros64(hit.Mask)]})
				}
			}
			got := set.AppendPairs(fenced(f, slices.Repeat(want[:1], len(want)))[:1], hits, rows, columns)
			for _, pairs := range [][]Pair{got, want} {
				slices.SortFunc(pairs, func(a, b Pair) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y)) })
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s, %d hits: got %v, want %v", set.Name, size, got, want)
			}
			return got
		})
	}
}
