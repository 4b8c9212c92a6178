package knn

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/biogauge/biogauge/internal/benchmark"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/synth"
)

// neighboursIn lists, for each query, its k nearest other rows in the first dims columns of the points.
func neighboursIn(tb testing.TB, points matrix.Matrix, dims, k int, queries []int32) []int32 {
	tb.Helper()
	var head, list []int32
	var values []float32
	for row := range slices.Chunk(points.Values, points.Dims) {
		values = append(values, row[:dims]...)
	}
	graph, err := Search(context.Background(), values, dims, k+1, Options{Queries: queries})
	if err != nil {
		tb.Fatal(err)
	}
	for i := range graph.Len() {
		head, _ = graph.Row(i)
		list = append(list, head[1:]...)
	}
	return list
}

// checkRankSums tries two lists, in small blocks. The first has near rows, as a good layout gives. The second has some from anywhere, and gaps.
func checkRankSums(t *testing.T, rng *rand.Rand, points matrix.Matrix, k int, opts Options) {
	t.Helper()
	defer func(usual int) { leastCountingBlock = usual }(leastCountingBlock)
	leastCountingBlock = 0
	queries := opts.Queries
	if queries == nil {
		queries = matrix.Sequence(0, points.Len())
	}
	lists := [][]int32{neighboursIn(t, points, (points.Dims+1)/2, k, queries), slices.Repeat([]int32{-1}, k*len(queries))}
	for at := range lists[1] {
		if query := int(queries[at/k]); query%3 == 0 && rng.IntN(4) > 0 {
			lists[1][at] = int32((query + 1 + rng.IntN(points.Len()-1)) % points.Len())
		}
	}
	checkLists(t, points, k, queries, lists, opts)
}

// checkLists holds every kernel's sums against whole rankings, on a spread of the queries, and against each other on all.
func checkLists(t *testing.T, points matrix.Matrix, k int, queries []int32, lists [][]int32, opts Options) {
	t.Helper()
	nearest, err := Search(context.Background(), points.Values, points.Dims, k+1, opts)
	if err != nil {
		t.Fatal(err)
	}
	var first [][]int64
	for n, kernel := range kernels.Names() {
		opts.Kernel, opts.Threads = kernel, n+1
		sums, err := RankSums(context.Background(), points.Values, points.Dims, k, lists, opts)
		if err != nil {
			t.Fatal(err)
		}
		graph, searchedSums, err := SearchWithRankSums(context.Background(), points.Values, points.Dims, k, lists, opts)
		if err != nil || !reflect.DeepEqual(graph, nearest) || !slices.EqualFunc(searchedSums, sums, slices.Equal) {
			t.Fatalf("%s: with a search, the sums differ or the graph is not that of Search (%v)", kernel, err)
		}
		if n == 0 {
			first = sums
		} else if !slices.EqualFunc(sums, first, slices.Equal) {
			t.Fatalf("%s differs from %s", kernel, kernels.Names()[0])
		}
	}
	if opts.Distance == Cosine {
		points = unitRows(points)
	}
	for slot := 0; slot < len(queries); slot += 1 + len(queries)/100 {
		ranking, _ := bruteRow(points, queries[slot], points.Len(), opts.Distance)
		for n, list := range lists {
			var want int64
			for _, row := range list[slot*k:][:k] {
				want += int64(max(slices.Index(ranking, row), 0))
			}
			if first[n][slot] != want {
				t.Fatalf("list %d, row %d: the ranks add up to %d, want %d", n, queries[slot], first[n][slot], want)
			}
		}
	}
}

func TestRankSumsOnHardInput(t *testing.T) {
	for _, hardship := range synth.Hardships {
		for _, dims := range []int{2, 9} {
			t.Run(fmt.Sprint(hardship.Name, dims), func(t *testing.T) {
				points := cloud(1, sized(1200), dims)
				hardship.Apply(points.Values, dims)
				checkRankSums(t, rand.New(rand.NewPCG(1, 1)), points, 15, Options{})
			})
		}
	}
}

func TestRankSumsInEveryShape(t *testing.T) {
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 0))
		rows, dims := []int{2, 40, 700, sized(1600)}[seed%4], []int{1, 2, 3, 8, 17, 50, 100}[seed%7]
		points, k := cloud(seed, rows, dims), min(rows-1, []int{1, 14, 15, 16, 31}[seed%5])
		hardship := synth.Hardships[rng.IntN(len(synth.Hardships))]
		hardship.Apply(points.Values, dims)
		opts := Options{Distance: someDistance(rng, points)}
		if seed%3 == 0 {
			opts.Queries = slices.DeleteFunc(matrix.Sequence(0, rows), func(row int32) bool { return row > 0 && rng.IntN(3) > 0 })
		}
		t.Run(fmt.Sprint(seed, hardship.Name, opts.Distance), func(t *testing.T) { checkRankSums(t, rng, points, k, opts) })
	}
}

// Two blocks share their levels, which must serve the one that looks further. These blocks also take several patches.
func TestRankSumsWhereBlocksLookUnequallyFar(t *testing.T) {
	const rows, dims, k = 3500, 9, 3
	rng := rand.New(rand.NewPCG(1, 1))
	points, list := matrix.Matrix{Values: make([]float32, rows*dims), Dims: dims}, make([]int32, rows*k)
	for at := range points.Values {
		points.Values[at] = rng.Float32()
	}
	for row := range rows {
		points.Values[row*dims] = float32(row) / 100
		for j := range k { // the rows lie along a line, and look the further the later they come
			step := (j + 1) * (1 + row/4)
			if list[row*k+j] = int32(row - step); step > row {
				list[row*k+j] = int32(row + step)
			}
		}
	}
	checkLists(t, points, k, matrix.Sequence(0, rows), [][]int32{list}, Options{})
}

// In units this small the distances to centres are exact, so no other slack hides the float32 rounding of a level.
func TestRankSumsBetweenFarCloudsInSmallUnits(t *testing.T) {
	points := cloud(1, sized(1200), 9)
	for at := range points.Values {
		points.Values[at] = (points.Values[at] + float32(at/points.Dims%2)*1e5) * 1e-14
	}
	checkRankSums(t, rand.New(rand.NewPCG(1, 1)), points, 15, Options{})
}

func TestRankSumsRefuseBadLists(t *testing.T) {
	for want, list := range map[string][]int32{"needs 1 for each of 3": {1, 0}, "query 1 lists row 1": {1, 1, 0}, "lists row 3": {3, 0, 0}} {
		_, err := RankSums(context.Background(), []float32{0, 1, 2}, 1, 1, [][]int32{list}, Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", list, err, want)
		}
	}
}

func TestASearchWithRankSumsNeedsAFullFirstList(t *testing.T) {
	for _, lists := range [][][]int32{nil, {{1, 2, 0, -1, 0, 1}}, {{1, 2, 0, 2, 1, 1}}} {
		if _, _, err := SearchWithRankSums(context.Background(), []float32{0, 1, 2}, 1, 2, lists, Options{}); err == nil || !strings.Contains(err.Error(), "needs") {
			t.Errorf("%v: got %v", lists, err)
		}
	}
}

func benchRankSums(b *testing.B, points matrix.Matrix, list []int32) {
	benchmark.Rate(b, points.Len(), "cells", func() error {
		_, err := RankSums(b.Context(), points.Values, points.Dims, 15, [][]int32{list}, Options{})
		return err
	})
}

func BenchmarkRankSums(b *testing.B) {
	for _, n := range []int{15_000, 100_000} {
		b.Run(fmt.Sprintf("n=%d/dims=50", n), func(b *testing.B) {
			points := cloud(1, n, 50)
			benchRankSums(b, points, neighboursIn(b, points, 2, 15, nil))
		})
		b.Run(fmt.Sprintf("n=%d/dims=2", n), func(b *testing.B) {
			points := cloud(1, n, 2)
			benchRankSums(b, points, neighboursIn(b, points, 1, 15, nil))
		})
	}
	for _, hardship := range synth.Hardships {
		b.Run(hardship.Name, func(b *testing.B) {
			points := cloud(1, 15_000, 50)
			list := neighboursIn(b, points, 2, 15, nil)
			hardship.Apply(points.Values, points.Dims)
			benchRankSums(b, points, list)
		})
	}
}
