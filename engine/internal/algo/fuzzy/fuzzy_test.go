package fuzzy

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/property"
	"github.com/biogauge/biogauge/internal/synth"
	"github.com/biogauge/biogauge/knn"
)

func weigh(weights, distances []float32) {
	newWeigher(kernels.All()[0], len(distances)).weigh(weights, distances)
}

func TestWeightsDecayExponentiallyAndSumToLog2(t *testing.T) {
	for _, unit := range []float32{1e-30, 1, 1e30} {
		distances := []float32{0, 2, 3, 4, 5, 5, 6, 7, 8, 9, 10, 11, 12, 13, 1e6}
		for i := range distances {
			distances[i] *= unit
		}
		weights, sum := make([]float32, len(distances)), 0.0
		weigh(weights, distances)
		for i, w := range weights {
			sum += float64(w)
			want := math.Pow(float64(weights[2]), max(0, float64(distances[i]/unit)-2))
			if math.Abs(float64(w)-want) > 1e-5 {
				t.Errorf("unit %g: weight %d is %v, want %v", unit, i, w, want)
			}
		}
		if math.Abs(sum-4) > 1e-5 {
			t.Errorf("unit %g: the weights sum to %v, want 4", unit, sum)
		}
	}
}

func TestTiesTakeAllTheWeight(t *testing.T) {
	for _, c := range [][2][]float32{
		{{0, 0, 0}, {1, 1, 1}},
		{{0, 0, 5, 6, 7}, {1, 1, 1, 0, 0}},
		{{3}, {1}},
	} {
		got := make([]float32, len(c[0]))
		if weigh(got, c[0]); !slices.Equal(got, c[1]) {
			t.Errorf("distances %v weigh %v, want %v", c[0], got, c[1])
		}
	}
}

func TestBuildMatchesDenseUnion(t *testing.T) {
	const n, k, cutOut = 120, 9, 7
	neighbours, err := knn.Search(t.Context(), synth.Cloud(1, n, 4, 2, 1).Points, 4, k, knn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var directed [n][n]float64
	for i := range n {
		cells, distances := neighbours.Row(i)
		weights := make([]float32, k-1)
		weigh(weights, distances[1:])
		for e, w := range weights {
			if cells[e+1] == cutOut {
				cells[e+1] = -1
			} else {
				directed[i][cells[e+1]] = float64(w)
			}
		}
	}
	g, err := Build(t.Context(), neighbours, Options{Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	for i := range n {
		var got [n]float64
		columns, weights := g.Row(i)
		for e, j := range columns {
			got[j] += float64(weights[e])
		}
		for j := range n {
			if a, b := directed[i][j], directed[j][i]; math.Abs(got[j]-(a+b-a*b)) > 1e-7 {
				t.Fatalf("edge %d-%d weighs %v, from %v and %v", i, j, got[j], a, b)
			}
		}
	}
}

func TestComponentsAndSelect(t *testing.T) {
	g := &Graph{[]int{0, 1, 1, 3, 4}, []int32{2, 0, 3, 2}, []float32{0.5, 0.5, 1, 1}}
	component, sizes := g.Components()
	if !slices.Equal(component, []int32{0, 1, 0, 0}) || !slices.Equal(sizes, []int{3, 1}) {
		t.Errorf("components %v of sizes %v", component, sizes)
	}
	s := g.Select([]int32{3, 2, 0})
	if !slices.Equal(s.Starts, []int{0, 1, 3, 4}) || !slices.Equal(s.Columns, []int32{1, 2, 0, 1}) ||
		!slices.Equal(s.Weights, []float32{1, 0.5, 1, 0.5}) {
		t.Errorf("selected %+v", s)
	}
}

func TestComponentsMatchAFlood(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		// Cliques use up each node's first edges, so that only its later ones join them.
		cliques, size := rapid.IntRange(1, 12).Draw(t, "cliques"), rapid.IntRange(1, 5).Draw(t, "size")
		rows := make([][]int32, cliques*size)
		link := func(a, b int) { rows[a], rows[b] = append(rows[a], int32(b)), append(rows[b], int32(a)) }
		for a := range rows {
			for b := a + cliques; b < len(rows); b += cliques {
				link(a, b)
			}
		}
		node := rapid.IntRange(0, len(rows)-1)
		for range rapid.IntRange(0, cliques).Draw(t, "bridges") {
			link(node.Draw(t, "from"), node.Draw(t, "to"))
		}
		g, want, wantSizes := &Graph{Starts: []int{0}}, slices.Repeat([]int32{-1}, len(rows)), []int(nil)
		var flood func(node int32) int
		flood = func(node int32) (reached int) {
			if want[node] >= 0 {
				return 0
			}
			want[node] = int32(len(wantSizes))
			for _, next := range rows[node] {
				reached += flood(next)
			}
			return reached + 1
		}
		for node, row := range rows {
			g.Columns, g.Starts = append(g.Columns, row...), append(g.Starts, len(g.Columns)+len(row))
			if reached := flood(int32(node)); reached > 0 {
				wantSizes = append(wantSizes, reached)
			}
		}
		g.Weights = make([]float32, len(g.Columns))
		if got, sizes := g.Components(); !slices.Equal(got, want) || !slices.Equal(sizes, wantSizes) {
			t.Fatalf("components %v of sizes %v, want %v of %v", got, sizes, want, wantSizes)
		}
	})
}

func TestPaddingTakesNoShare(t *testing.T) {
	none := float32(math.Inf(1))
	short := &knn.Graph{K: 4, Indices: []int32{0, 1, 2, 3, 1, 0, 2, 3, 2, 1, 0, 3, 3, 2, 1, 0}, Distances: []float32{0, 1, 3, 7, 0, 1, 2, 6, 0, 2, 3, 4, 0, 4, 6, 7}}
	padded := &knn.Graph{K: 6}
	for i := range short.Len() {
		cells, distances := short.Row(i)
		padded.Indices, padded.Distances = slices.Concat(padded.Indices, cells, []int32{-1, -1}), slices.Concat(padded.Distances, distances, []float32{none, none})
	}
	padded.Indices, padded.Distances = append(padded.Indices, 4, -1, -1, -1, -1, -1), append(padded.Distances, 0, none, none, none, none, none)
	want, err := Build(t.Context(), short, Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	got, err := Build(t.Context(), padded, Options{Threads: 1})
	if err != nil || !slices.Equal(got.Weights, want.Weights) || !slices.Equal(got.Columns, want.Columns) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestThreadsChangeNoGraph(t *testing.T) {
	neighbours, err := knn.Search(t.Context(), synth.Cloud(1, 3*rowsPerTask, 3, 2, 1).Points, 3, 8, knn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want, _ := Build(t.Context(), neighbours, Options{Threads: 1})
	if got, err := Build(t.Context(), neighbours, Options{Threads: 3}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("three threads differ from one, with error %v", err)
	}
}
