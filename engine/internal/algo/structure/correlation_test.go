package structure

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/biogauge/biogauge/internal/benchmark"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/property"
	"github.com/biogauge/biogauge/internal/synth"
)

func plainRanks(points matrix.Matrix, cell int32, anchors []int32) []float64 {
	squared := points.SquaredFrom(points.Row(cell), anchors)
	sorted, ranks := slices.Sorted(slices.Values(squared)), make([]float64, len(anchors))
	for i, x := range squared {
		below, _ := slices.BinarySearch(sorted, x)
		reached, _ := slices.BinarySearch(sorted, math.Nextafter(x, math.Inf(1)))
		ranks[i] = float64(below+reached) / 2
	}
	return ranks
}

func plainCorrelation(before, after matrix.Matrix, group []int32, cell int32) float64 {
	if len(group) < 20 {
		return math.NaN()
	}
	var anchors []int32
	for j, m := 0, min(100, len(group)); j < m; j++ {
		if anchor := group[j*len(group)/m]; anchor != cell {
			anchors = append(anchors, anchor)
		}
	}
	if r := stat.Correlation(plainRanks(before, cell, anchors), plainRanks(after, cell, anchors), nil); !math.IsNaN(r) {
		return r
	}
	return 0
}

func TestCorrelationsMatchThePlainDefinition(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n, seed := rapid.IntRange(1, 400).Draw(t, "cells"), rapid.Uint64().Draw(t, "seed")
		old := synth.Cloud(seed, n, rapid.IntRange(1, 20).Draw(t, "dims"), rapid.IntRange(1, 3).Draw(t, "labels"), 2)
		before, after := matrix.Matrix{Values: old.Points, Dims: old.Dims}, matrix.Matrix{Values: synth.Cloud(seed+1, n, 3, 2, 2).Points, Dims: 3}
		grain := rapid.SampledFrom([]float64{1e-9, 1, 1e9}).Draw(t, "grain") // no ties, many, and nothing else
		for i, x := range after.Values {
			after.Values[i] = float32(math.Round(float64(x) / grain))
		}
		var queries []int32
		for cell, step := 0, rapid.IntRange(1, 9).Draw(t, "step"); cell < n; cell += step {
			queries = append(queries, int32(cell))
		}
		groups := Groups(n, old.Labels, rapid.SampledFrom([][]int32{nil, old.Batches}).Draw(t, "batches"))
		opts := Options{Threads: 2, Kernel: rapid.SampledFrom(kernels.Names()).Draw(t, "kernel")}
		got, err := Correlations(t.Context(), before, after, Anchor(groups, func(cell int32) bool { return slices.Contains(queries, cell) }), opts)
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range queries {
			group := groups[slices.IndexFunc(groups, func(g []int32) bool { return slices.Contains(g, cell) })]
			want := plainCorrelation(before, after, group, cell)
			if value := got[cell]; math.IsNaN(want) != math.IsNaN(value) || math.Abs(value-want) > 1e-12 {
				t.Fatalf("cell %d has %v, want %v", cell, value, want)
			}
		}
	})
}

func BenchmarkCorrelations(b *testing.B) {
	benchmark.Sizes(b, "cells", []int{2_000, 20_000}, func(b *testing.B, n int) func() error {
		old, current := synth.Cloud(1, n, 50, 5, 4), synth.Cloud(2, n, 512, 5, 4)
		groups := Anchor(Groups(n, old.Labels, old.Batches), func(int32) bool { return true })
		before, after := matrix.Matrix{Values: old.Points, Dims: 50}, matrix.Matrix{Values: current.Points, Dims: 512}
		return func() error {
			return benchmark.ErrorOf(Correlations(b.Context(), before, after, groups, Options{Threads: 1}))
		}
	})
}

// Two anchors differ in their last bits, so float32 often takes the wrong one for the nearer.
func TestNearTiesRankByTheirTrueDistances(t *testing.T) {
	const cells, dims = 1000, 50
	group := matrix.Sequence(0, cells)
	groups := Anchor([][]int32{group}, func(int32) bool { return true })
	for _, unit := range []float32{1e-22, 1e-15, 1, 1e18, 1e25} {
		before, after := matrix.Matrix{Values: synth.Cloud(1, cells, dims, 1, 1).Points, Dims: dims}, matrix.Matrix{Values: synth.Cloud(2, cells, dims, 1, 1).Points, Dims: dims}
		for i := range after.Values {
			after.Values[i] *= unit
		}
		for d, x := range after.Row(groups[0].Anchors[0]) {
			after.Row(groups[0].Anchors[1])[d] = math.Nextafter32(x, x*float32(d%2*2))
		}
		got, err := Correlations(t.Context(), before, after, groups, Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range group {
			if want := plainCorrelation(before, after, group, cell); !(math.Abs(got[cell]-want) <= 1e-12) {
				t.Fatalf("unit %g: cell %d has %v, want %v", unit, cell, got[cell], want)
			}
		}
	}
}
