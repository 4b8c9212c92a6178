package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestRowKernelsMatchThePortableOnesInTheirBuffers(t *testing.T) {
	portable := newSet("portable", Portable)
	run := func(f fence, set *Set, size int) (exact []float32, rounded []float64) {
		rng := rand.New(rand.NewPCG(2, uint64(size)))
		width, count := RowLanes*size, 1+size%5
		row := func(n int) []float64 { return fencedFill(f, n, rng.NormFloat64) }
		pitch := width + 3
		rows, out, lower := row((count-1)*pitch+width), row(width), row((count+1)*width)
		set.CombineRows(out, rows, pitch, row(count))
		set.SubtractOuter(rows, pitch, row(count), row(width), row(count), row(width))
		set.RotateRows(lower, width, fencedFill(f, count, func() Rotation { return Rotation{rng.Float64(), -rng.Float64()} }))
		sums := row(size)
		set.AddScaled(sums, 0.7, fencedFill(f, size, rng.Float32))

		tied := fencedFill(f, size, func() float32 { return float32(rng.IntN(size)) })
		best, first, second := set.TwoLeast(tied)
		values := fencedFill(f, size, rng.Float32)
		sum, done := set.SumLeast(values, fencedFill(f, size, rng.Float32), 1/float32(size))
		scattered := fenced(f, make([]float32, 3*size-2))
		norm := set.Scatter(scattered, 3, fencedFill(f, size, rng.Float32), fencedFill(f, size, rng.Float32), 0.3)
		return slices.Concat(values, scattered, []float32{float32(best), first, second, float32(done)}), slices.Concat(rows, out, lower, sums, []float64{sum, norm})
	}
	checkFenced(t, lengths, func(f fence, set *Set, _ *rand.Rand, size int) any {
		exact, rounded := run(f, set, size)
		wantExact, wantRounded := run(fence{}, portable, size)
		if !slices.Equal(exact, wantExact) || !floats.EqualApprox(rounded, wantRounded, 1e-13) {
			t.Errorf("%s, size %d: got %v and %v, want %v and %v", set.Name, size, exact, rounded, wantExact, wantRounded)
		}
		return rounded
	})
}

func TestTwoLeastAgreesWithSorting(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		for size := 2; size < 70; size++ {
			values := fill(size, func() float32 { return float32(rng.IntN(3*size) - size) })
			sorted := slices.Sorted(slices.Values(values))
			if best, first, second := set.TwoLeast(values); best != slices.Index(values, sorted[0]) || first != sorted[0] || second != sorted[1] {
				t.Fatalf("%v: got %d, %v, %v", values, best, first, second)
			}
		}
		far := append(slices.Repeat([]float32{float32(math.Inf(1))}, 9), math.MaxFloat32, math.MaxFloat32)
		if best, first, second := set.TwoLeast(far[2:]); best != 0 || first != math.MaxFloat32 || second != first {
			t.Errorf("values out of range: got %d, %v, %v", best, first, second)
		}
	})
}

func TestGather(t *testing.T) {
	checkFenced(t, []int{1, 2, 127, 128, 129, 130, 1000}, func(f fence, set *Set, rng *rand.Rand, count int) any {
		from, indices := fencedFill(f, 50, rng.Int32), fencedFill(f, count, func() int32 { return rng.Int32N(50) })
		to := fenced(f, make([]int32, count))
		Gather(set, to, from, indices)
		for i, index := range indices {
			if to[i] != from[index] {
				t.Fatalf("%s: word %d of %d is %d, want %d", set.Name, i, count, to[i], from[index])
			}
		}
		indices[count/2] = []int32{-1, 50}[count%2]
		defer func() {
			if recover() == nil {
				t.Errorf("%s took an index that is out of range", set.Name)
			}
		}()
		Gather(set, to, from, indices)
		return nil
	})
}

func TestDecayIsTheExponential(t *testing.T) {
	checkFenced(t, lengths, func(f fence, set *Set, rng *rand.Rand, size int) any {
		gaps := fencedFill(f, size, func() float64 { return math.Ldexp(float64(rng.IntN(50)), rng.IntN(24)-16) })
		out, rate := fenced(f, make([]float64, size)), rng.Float64()
		set.Decay(out, gaps, rate)
		for i, gap := range gaps {
			if want := math.Exp(-rate * gap); !(math.Abs(out[i]-want) <= 0x1p-51*want+1e-304) {
				t.Errorf("%s: exp(%v) is %v, want %v", set.Name, -rate*gap, out[i], want)
			}
		}
		return out
	})
}
