package leiden

import (
	"testing"

	"github.com/biogauge/biogauge/engine/internal/algo/fuzzy"
	"github.com/biogauge/biogauge/internal/benchmark"
	"github.com/biogauge/biogauge/internal/synth"
	"github.com/biogauge/biogauge/knn"
)

func BenchmarkCluster(b *testing.B) {
	benchmark.Sizes(b, "cells", []int{2_000, 20_000, 200_000}, func(b *testing.B, n int) func() error {
		nearest := benchmark.Must(knn.Search(b.Context(), synth.Cloud(1, n, 30, 20, 1).Points, 30, 15, knn.Options{}))
		graph := benchmark.Must(fuzzy.Build(b.Context(), nearest, fuzzy.Options{}))
		return func() error { return benchmark.ErrorOf(Cluster(b.Context(), graph, 1, 0)) }
	})
}

func BenchmarkSweep(b *testing.B) {
	benchmark.Sizes(b, "cells", []int{2_000, 20_000}, func(b *testing.B, n int) func() error {
		nearest := benchmark.Must(knn.Search(b.Context(), synth.Cloud(1, n, 30, 20, 1).Points, 30, 15, knn.Options{}))
		graph := benchmark.Must(fuzzy.Build(b.Context(), nearest, fuzzy.Options{}))
		return func() error { return benchmark.ErrorOf(Sweep(b.Context(), graph, Resolutions(), 0, 0, nil)) }
	})
}
