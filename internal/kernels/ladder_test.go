package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/biogauge/biogauge/internal/benchmark"
)

// somePatch has numbers so round that no level depends on how the arithmetic rounds.
var somePatch = Patch{Scale: 0.5, Offset: 30_000.25, Window: 0.5, Column: 64}

// someLadder has rungs that may tie, and may lie past either end of the levels.
func someLadder(rng *rand.Rand) (l Ladder) {
	used, spread := rng.IntN(Rungs+1), []int{9, 140_000}[rng.IntN(2)]
	for j := range l {
		if l[j] = float32(math.Inf(-1)); j < used {
			l[j] = float32(rng.IntN(spread))
		}
	}
	if used > 0 && rng.IntN(9) == 0 {
		l[0] = float32(math.Inf(1))
	}
	slices.Sort(l[:])
	if slices.Reverse(l[:]); rng.IntN(2) == 0 {
		l[Rungs] = float32(rng.IntN(spread))
	}
	return l
}

func levelOf(squared, window float32) float64 {
	return min(max(math.RoundToEven(float64(somePatch.Offset-somePatch.Scale*squared+window)), NoLevel+1), math.MaxInt16)
}

// someLevel is often next to a rung, and sometimes at either end.
func someLevel(rng *rand.Rand, l *Ladder) int16 {
	switch rng.IntN(4) {
	case 0:
		return []int16{NoLevel, NoLevel + 1, math.MaxInt16}[rng.IntN(3)]
	case 1:
		return int16(rng.Int())
	}
	return int16(levelOf(l[rng.IntN(Rungs+1)], float32(rng.IntN(13)-4)))
}

func TestClimbCountsTheRungsBeyondEachLevel(t *testing.T) {
	checkFenced(t, slices.Repeat([]int{1, 2, 3, 5, 6, 7, 9, 15}, 5), func(f fence, set *Set, rng *rand.Rand, runs int) any {
		const rows = 7
		columns, order := runs*LadderRun, rng.Perm(rows)[:1+rng.IntN(rows)]
		ladders, sums := fencedFill(f, rows, func() Ladder { return someLadder(rng) }), fencedFill(f, rows, rng.Int64)
		climbers, levels := fenced(f, make([]Climber, len(order))), fenced(f, make([]int16, len(order)*columns))
		want, wantDoubts := slices.Clone(sums), []Hit{{Mask: 1}}
		for i, row := range order {
			climbers[i] = Climber{int32(row), []float32{0, 1, 3.5, 1e6}[rng.IntN(4)]}
			l, masks := &ladders[row], make([]uint64, runs)
			for j := range columns {
				levels[i*columns+j] = someLevel(rng, l)
				level, beyond := float64(levels[i*columns+j]), int64(0)
				doubtful := level >= levelOf(l[Rungs], 0)
				for _, rung := range l[:Rungs] {
					if level > levelOf(rung, climbers[i].Window+somePatch.Window) {
						beyond++
					} else if level >= levelOf(rung, 0) {
						doubtful = true
					}
				}
				if doubtful {
					masks[j/LadderRun] |= 1 << (j % LadderRun)
				} else {
					want[row] += beyond
				}
			}
			for run, mask := range masks {
				if mask != 0 {
					wantDoubts = append(wantDoubts, Hit{mask, int32(row), somePatch.Column + int32(run*LadderRun)})
				}
			}
		}
		room := fenced(f, make([]Hit, 1+len(order)*runs))
		room[0] = wantDoubts[0]
		if doubts := set.Climb(room[:1], sums, ladders, climbers, levels, columns, &somePatch); !slices.Equal(sums, want) || !slices.Equal(doubts, wantDoubts) {
			t.Errorf("%s: got %v and %v, want %v and %v", set.Name, sums, doubts, want, wantDoubts)
		}
		return sums
	})
}

func TestTranspose(t *testing.T) {
	checkFenced(t, []int{32, 96}, func(f fence, set *Set, rng *rand.Rand, rows int) any {
		srcStride, dstStride := TransposedColumns+3, rows+5
		src := fencedFill(f, (rows-1)*srcStride+TransposedColumns, func() int16 { return int16(rng.Int()) })
		dst := fenced(f, make([]int16, (TransposedColumns-1)*dstStride+rows))
		want := slices.Clone(dst)
		for at, value := range src {
			if at%srcStride < TransposedColumns {
				want[at%srcStride*dstStride+at/srcStride] = value
			}
		}
		if set.Transpose(dst, dstStride, src, srcStride, rows); !slices.Equal(dst, want) {
			t.Errorf("%s: got %v, want %v", set.Name, dst, want)
		}
		return dst
	})
}

func TestSiftCountsOnlyWhatItIsSureOf(t *testing.T) {
	const rows, dims = 5, 56
	checkFenced(t, []int{1, 9, 3000}, func(f fence, set *Set, rng *rand.Rand, size int) any {
		ladders, sums := fencedFill(f, rows, func() Ladder { return someLadder(rng) }), fenced(f, make([]int64, rows))
		pairs, lower, want := fenced(f, make([]Pair, size)), fenced(f, make([]float32, size)), make([]int64, rows)
		var wantUnsure []Pair
		for p := range pairs {
			pairs[p] = Pair{rng.Int32N(rows), int32(p)}
			l := &ladders[pairs[p].X]
			// The rungs are whole numbers. A distance lies halfway between two, or as far to either side of one as may hide a tie.
			rung := min(max(float64(l[rng.IntN(Rungs+1)]), 0), 40_000)
			choice := rng.IntN(3)
			lower[p] = float32([]float64{rung + 0.5, rung * (1 + 0x1p-21), rung*(1-LowerShortfall(dims)-0x1p-21) - 0x1p-100}[choice])
			if choice > 0 && slices.Contains(l[:], float32(rung)) || l[Rungs] >= lower[p] {
				wantUnsure = append(wantUnsure, pairs[p])
				continue
			}
			for _, further := range l[:Rungs] {
				if further > lower[p] {
					want[pairs[p].X]++
				}
			}
		}
		if unsure := set.Sift(fenced(f, make([]Pair, size)), sums, ladders, pairs, lower, dims); !slices.Equal(sums, want) || !slices.Equal(unsure, wantUnsure) {
			t.Errorf("%s: got %v and %v, want %v and %v", set.Name, sums, unsure, want, wantUnsure)
		}
		return sums
	})
}

func BenchmarkClimb(b *testing.B) {
	const columns = 384
	rng := rand.New(rand.NewPCG(1, 1))
	ladders, climbers, levels := make([]Ladder, TileRows), make([]Climber, TileRows), Aligned[int16](TileRows*columns)
	for at := range levels {
		ladders[at/columns], climbers[at/columns].Row, levels[at] = someLadder(rng), int32(at/columns), int16(rng.Int())
	}
	sums, doubts := make([]int64, TileRows), make([]Hit, 0, len(levels)/LadderRun)
	for _, set := range All() {
		b.Run(set.Name, func(b *testing.B) {
			benchmark.Rate(b, len(levels), "pairs", func() error {
				set.Climb(doubts, sums, ladders, climbers, levels, columns, &somePatch)
				return nil
			})
		})
	}
}
