package kernels

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWithinKeepsTheKeysUnderTheirLimits(t *testing.T) {
	checkFenced(t, lengths, func(f fence, _ *Set, rng *rand.Rand, size int) any {
		few := func() int32 { return rng.Int32N(3) } // so that keys tie with limits
		pairs, distances := fencedFill(f, size, func() Pair { return Pair{few(), few()} }), fencedFill(f, size, func() float32 { return float32(few()) })
		limits, numbers := fencedFill(f, 3, func() uint64 { return Key(1, few()) }), fencedFill(f, 3, few)
		for _, side := range []Side{SideX, SideY} {
			want := []Candidate{}
			for i, pair := range pairs {
				if side == SideY {
					pair = Pair{pair.Y, pair.X}
				}
				if key := Key(distances[i], numbers[pair.Y]); key < limits[pair.X] {
					want = append(want, Candidate{key, pair.X})
				}
			}
			if got := Within(fenced(f, make([]Candidate, size)), pairs, side, distances, limits, numbers); !slices.Equal(got, want) {
				t.Errorf("%d pairs, side %d: got %v, want %v", size, side, got, want)
			}
		}
		return nil
	})
}

func TestCountBelowEach(t *testing.T) {
	checkFenced(t, lengths, func(f fence, set *Set, rng *rand.Rand, size int) any {
		tied := func() float32 { return float32(rng.IntN(9) - 4) }
		values, limits := fencedFill(f, size, tied), fencedFill(f, CountRun*(1+size%3), tied)
		counts := fencedFill(f, len(limits), rng.Int32)
		set.CountBelowEach(counts, values, limits)
		for i, limit := range limits {
			if want, _ := slices.BinarySearch(slices.Sorted(slices.Values(values)), limit); int(counts[i]) != want {
				t.Errorf("%s: %d of %v are below %v, want %d", set.Name, counts[i], values, limit, want)
			}
		}
		return counts
	})
}
