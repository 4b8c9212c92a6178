package trajectory

import (
	"testing"

	"github.com/biogauge/biogauge/engine/internal/algo/diffusion"
	"github.com/biogauge/biogauge/engine/internal/algo/fuzzy"
	"github.com/biogauge/biogauge/internal/benchmark"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/synth"
	"github.com/biogauge/biogauge/knn"
)

func BenchmarkPseudotime(b *testing.B) {
	benchmark.Sizes(b, "cells", []int{2_000, 20_000}, func(b *testing.B, n int) func() error {
		nearest := benchmark.Must(knn.Search(b.Context(), synth.Cloud(1, n, 30, 1, 1).Points, 30, 15, knn.Options{}))
		graph := benchmark.Must(fuzzy.Build(b.Context(), nearest, fuzzy.Options{}))
		all, early := matrix.Sequence(0, n), func(cell int32) bool { return cell < 100 }
		return func() error {
			_, _, err := Pseudotime(b.Context(), graph, all, early, diffusion.Options{})
			return err
		}
	})
}
