package diffusion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/biogauge/biogauge/engine/internal/algo/fuzzy"
	"github.com/biogauge/biogauge/internal/benchmark"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/synth"
	"github.com/biogauge/biogauge/knn"
)

// usualProducts is the work that the running time of kbet_label is reckoned on.
const usualProducts = 60

func search(t testing.TB, points []float32, dims, k int) *knn.Graph {
	t.Helper()
	graph, err := knn.Search(t.Context(), points, dims, k, knn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func weighted(t testing.TB, neighbours *knn.Graph) *fuzzy.Graph {
	t.Helper()
	g, err := fuzzy.Build(t.Context(), neighbours, fuzzy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func embed(t testing.TB, neighbours *knn.Graph, dims int, opts Options) *Map {
	t.Helper()
	m, err := Embed(t.Context(), weighted(t, neighbours), dims, opts)
	if err != nil {
		t.Fatal(err)
	}
	if !m.Converged {
		t.Errorf("no convergence in %d products", m.Products)
	}
	return m
}

// plainMap is the definition, on dense float64 matrices.
func plainMap(t *testing.T, g *fuzzy.Graph, dims int) []float32 {
	n := g.Len()
	w := mat.NewDense(n, n, nil)
	for i := range n {
		columns, weights := g.Row(i)
		for e, j := range columns {
			w.Set(i, int(j), float64(weights[e]))
		}
	}
	for _, power := range []float64{1, 0.5} {
		divisor := make([]float64, n)
		for i := range n {
			divisor[i] = math.Pow(mat.Sum(w.RowView(i)), power)
		}
		w.Apply(func(i, j int, v float64) float64 { return v / divisor[i] / divisor[j] }, w)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, w.RawMatrix().Data), true) {
		t.Fatal("no dense solution")
	}
	values, order := eigen.RawValues(), matrix.Sequence(0, n)
	slices.SortFunc(order, func(i, j int32) int { return cmp.Compare(math.Abs(values[j]), math.Abs(values[i])) })
	points := make([]float32, n*dims)
	for j, from := range order[:dims] {
		e := values[from]
		scale := e / (1 - e)
		if math.Abs(1-e) < unitGap {
			scale = 1
		}
		for i := range n {
			points[i*dims+j] = float32(eigen.RawQ().At(i, int(from)) * scale)
		}
	}
	return points
}

func shareInCommon(a, b *knn.Graph) float64 {
	common := 0
	for at, cell := range a.Indices {
		if others, _ := b.Row(at / a.K); slices.Contains(others, cell) {
			common++
		}
	}
	return float64(common) / float64(len(a.Indices))
}

// apart draws a cloud and moves its labels so far apart that each is a component.
func apart(n, dims, labels int) []float32 {
	cells := synth.Cloud(1, n, dims, labels, 2)
	for i, label := range cells.Labels {
		cells.Points[i*dims] += 1000 * float32(label)
	}
	return cells.Points
}

func TestNeighboursMatchADenseSolve(t *testing.T) {
	names := kernels.Names()
	for i, c := range []struct {
		name              string
		n, dims, k, parts int
	}{
		{"small enough to decompose", 60, 5, 50, 1},
		{"just too large for that", 193, 30, 50, 1},
		{"both ends of the spectrum", 450, 30, 50, 1},
		{"three components", 400, 5, 50, 3},
		{"eigenvalues near 1", 400, 1, 15, 1},
	} {
		neighbours, dims := search(t, apart(c.n, c.dims, c.parts), c.dims, c.k), min(100, c.n-1)
		want := search(t, plainMap(t, weighted(t, neighbours), dims), dims, 20)
		kernel := names[i%len(names)] // the cases take the kernels in turn
		m := embed(t, neighbours, 100, Options{Kernel: kernel})
		// The last vectors are the least accurate, and decide only the farthest neighbours.
		if share := shareInCommon(search(t, m.Points, m.Dims, 20), want); share < 0.99 || m.Products > usualProducts {
			t.Errorf("%s, %s: %.4f of the neighbours agree, after %d products", c.name, kernel, share, m.Products)
		}
	}
}

// A large graph takes the Lanczos start and rounded vectors. Plain filters, run for far longer, are the reference.
func TestLargeGraphsMatchALongPlainSolve(t *testing.T) {
	const n, dims = largeRows + 500, 100
	set := kernels.All()[0]
	for name, points := range map[string][]float32{
		"one cloud": apart(n, 30, 1), "five components": apart(n, 8, 5), "eigenvalues near 1": apart(n, 2, 1),
	} {
		neighbours := search(t, points, len(points)/n, 30)
		a, err := newOperator(t.Context(), weighted(t, neighbours), 0)
		if err != nil {
			t.Fatal(err)
		}
		s := solver{machine: newMachine(set, 0), a: a, image: newBlock(n, 4)}
		s.vectors, s.values = newBlock(n, 4), slices.Repeat([]float64{1}, 4*panelWidth)
		err = s.startByFilters(t.Context(), 0.4, rand.New(rand.NewPCG(9, 9)))
		for err == nil && s.products < 90 {
			var residuals []float64
			if residuals, err = s.rayleighRitz(t.Context()); err == nil {
				next, _ := s.assess(residuals, dims)
				err = s.filter(t.Context(), next)
			}
		}
		if _, last := s.rayleighRitz(t.Context()); err != nil || last != nil {
			t.Fatal(err, last)
		}
		want, _ := s.scaled(t.Context(), a, dims, nil)
		m := embed(t, neighbours, dims, Options{})
		if share := shareInCommon(search(t, m.Points, dims, 20), search(t, want.Points, dims, 20)); share < 0.99 || m.Products > usualProducts {
			t.Errorf("%s: %.4f of the neighbours agree, after %d products", name, share, m.Products)
		}
	}
}

// Equal cliques around a hub share one eigenvalue more often than a Lanczos start can find it.
func TestOneEigenvalueManyTimesOver(t *testing.T) {
	const cliques, size = 70, 32
	g, hub := &fuzzy.Graph{Starts: []int{0}}, int32(cliques*size)
	for node := range hub + 1 {
		for other := range hub + 1 {
			if other != node && (node == hub || other == hub || node/size == other/size) {
				g.Columns, g.Weights = append(g.Columns, other), append(g.Weights, 1)
			}
		}
		g.Starts = append(g.Starts, len(g.Columns))
	}
	a, err := newOperator(t.Context(), g, 0)
	if err != nil {
		t.Fatal(err)
	}
	pairs, err := newMachine(kernels.All()[0], 0).iterate(t.Context(), a, 100, rand.New(rand.NewPCG(1, 1)))
	if err != nil || pairs.values[cliques-1] < 0.99 || pairs.values[cliques] > 0.5 {
		t.Errorf("eigenvalues %v and error %v; want %d near 1", pairs.values, err, cliques)
	}
}

// torus joins each node of a wrapped grid to the four beside it, with weight 1.
func torus(width, height int) *fuzzy.Graph {
	g := &fuzzy.Graph{Starts: []int{0}}
	for node := range width * height {
		x, y := node%width, node/width
		for _, step := range [][2]int{{1, 0}, {width - 1, 0}, {0, 1}, {0, height - 1}} {
			g.Columns = append(g.Columns, int32((y+step[1])%height*width+(x+step[0])%width))
			g.Weights = append(g.Weights, 1)
		}
		g.Starts = append(g.Starts, len(g.Columns))
	}
	return g
}

// A torus is large enough to be reordered, and its eigenpairs are known.
func TestLargeGraphOnAnyThreads(t *testing.T) {
	const width, height, dims = 113, 73, 3
	var first *Map
	for _, threads := range []int{1, 3} {
		m, err := Embed(t.Context(), torus(width, height), dims, Options{Threads: threads})
		if err != nil {
			t.Fatal(err)
		}
		if first != nil && !slices.Equal(first.Points, m.Points) {
			t.Error("the map depends on the thread count")
		}
		first = m
	}
	// After 1, the eigenvalue largest in size is e, four times over.
	e := -(math.Cos(math.Pi/width) + math.Cos(math.Pi/height)) / 2
	for j, want := range []float64{1, e / (1 - e), e / (1 - e)} {
		length := 0.0
		for i := range width * height {
			length = math.Hypot(length, float64(first.Points[i*dims+j]))
		}
		if math.Abs(length/math.Abs(want)-1) > 1e-3 {
			t.Errorf("column %d has length %v, want %v", j, length, math.Abs(want))
		}
	}
	// Those two vectors change sign from each node to the next, which shows the rows to be in the graph's order.
	product := 0.0
	for i := range width*height - 1 {
		product += float64(first.Points[i*dims+1] * first.Points[(i+1)*dims+1])
	}
	if product > -0.24 {
		t.Errorf("the product of neighbouring rows is %v, want about -0.25", product)
	}
}

func TestLocalOrderKeepsNeighboursClose(t *testing.T) {
	const n, window = 4000, 500
	a, err := newOperator(t.Context(), weighted(t, search(t, synth.Cloud(1, n, 3, 1, 1).Points, 3, 15)), 0)
	if err != nil {
		t.Fatal(err)
	}
	order, err := newMachine(kernels.All()[0], 0).localOrder(t.Context(), a, rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	a, near := a.reordered(order), 0
	for i := range n {
		columns, _ := a.Row(i)
		for _, j := range columns {
			if max(i-int(j), int(j)-i) < window {
				near++
			}
		}
	}
	if share := float64(near) / float64(len(a.Columns)); share < 0.7 {
		t.Errorf("%.2f of the edges are short; a random order gives 0.23", share)
	}
}

func TestDegenerateGraphsGiveFiniteMaps(t *testing.T) {
	few := make([]float32, 600)
	for i := range few {
		few[i] = float32(i % 4)
	}
	for name, neighbours := range map[string]*knn.Graph{
		"identical cells":                   search(t, make([]float32, 600), 1, 50),
		"four distinct cells":               search(t, few, 1, 50),
		"a star":                            search(t, make([]float32, 600), 1, 2),
		"more components than eigenvectors": search(t, apart(2000, 2, 130), 2, 3),
	} {
		m := embed(t, neighbours, 100, Options{})
		if i := slices.IndexFunc(m.Points, func(x float32) bool { return !(math.Abs(float64(x)) < 1/unitGap) }); i >= 0 {
			t.Errorf("%s: coordinate %d is %v", name, i, m.Points[i])
		}
		if m.Products > usualProducts {
			t.Errorf("%s: %d products", name, m.Products)
		}
	}
}

func TestEmbedStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Embed(ctx, torus(30, 30), 100, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}

func BenchmarkEmbed(b *testing.B) {
	for _, n := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			neighbours, products := search(b, synth.Cloud(1, n, 50, 1, 10).Points, 50, 50), 0
			benchmark.Rate(b, n, "cells", func() error {
				products = embed(b, neighbours, 100, Options{}).Products
				return nil
			})
			b.ReportMetric(float64(products), "products")
		})
	}
}
