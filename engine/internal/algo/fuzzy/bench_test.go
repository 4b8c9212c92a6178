package fuzzy

import (
	"testing"

	"github.com/biogauge/biogauge/internal/benchmark"
	"github.com/biogauge/biogauge/internal/synth"
	"github.com/biogauge/biogauge/knn"
)

func BenchmarkBuild(b *testing.B) {
	benchmark.Sizes(b, "cells", []int{1_000, 10_000, 100_000}, func(b *testing.B, n int) func() error {
		nearest := benchmark.Must(knn.Search(b.Context(), synth.Cloud(1, n, 30, 20, 1).Points, 30, 50, knn.Options{}))
		return func() error { return benchmark.ErrorOf(Build(b.Context(), nearest, Options{})) }
	})
}
