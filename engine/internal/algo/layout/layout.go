// Package layout measures how faithful a layout, such as a UMAP, is to the space that it was made from.
//
// A cell's neighbours are its k nearest other cells. Its nearest has rank 1, and equal distances go by row number.
package layout

import (
	"context"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/parallel"
	"github.com/biogauge/biogauge/knn"
	"github.com/biogauge/biogauge/pairs"
)

// Space is the source or a layout. All have the same cells, in the same order.
type Space struct {
	Name string
	matrix.Matrix
}

// Options say what Compare measures.
type Options struct {
	// K is the number of neighbours, under half the number of cells.
	K int
	// Queries, if not nil, lists in increasing order the only cells to measure. Their ranks are still among all cells.
	Queries []int32
	// Recall costs a search in each space. Trustworthiness and Continuity each add a count of ranks, and that in the source serves as its search.
	Recall, Trustworthiness, Continuity bool
	// Correlation asks for the correlation of distances, and Influence also for what gives its noise.
	Correlation, Influence bool

	Threads int
	Kernel  string
	// Stage, if set, runs each long step of the work.
	Stage func(name string, work func(progress func(done, total int64)) error) error
}

// Cells holds one layout's values for each query. A metric is the mean of its values; one that was not asked for is nil.
type Cells struct {
	// Trustworthiness falls as the cell's neighbours in the layout are further down its ranking in the source,
	// and Continuity as its neighbours in the source are further down its ranking in the layout (Venna and Kaski 2001).
	// Both are 1 where the neighbours are the same, and 0 where they are the cell's k furthest.
	Trustworthiness, Continuity []float64
	// Recall is the share of the cell's neighbours that both spaces agree on.
	Recall []float64
}

// sideBySideRows is the size up to which the steps run at the same time, since their serial parts then matter
// more than their memory.
const sideBySideRows = 50_000

// together is how many layouts share one count of ranks in the source. More would gain little, and each takes memory.
func together(k int) int { return max(1, 3*kernels.Rungs/k) }

// Found is what has been measured of one layout.
type Found struct {
	Cells
	Correlation Correlation
}

// Compare measures each layout against the source, exactly.
func Compare(ctx context.Context, source Space, layouts []Space, opts Options) ([]Found, error) {
	ctx = parallel.Share(ctx, opts.Threads)
	c, found := comparison{Options: opts, source: source}, make([]Found, len(layouts))
	var parts []func() error
	if opts.Recall || opts.Trustworthiness || opts.Continuity {
		parts = append(parts, func() (err error) {
			for first, size := 0, together(opts.K); first < len(layouts) && err == nil; first += size {
				err = c.measure(ctx, layouts[first:min(first+size, len(layouts))], found[first:])
			}
			return err
		})
	}
	if opts.Correlation {
		parts = append(parts, func() error {
			return correlate(ctx, source, layouts, found, opts.Influence, pairs.Options{Threads: opts.Threads, Kernel: opts.Kernel})
		})
	}
	return found, parallel.For(ctx, opts.Threads, len(parts), func(_, i int) error { return parts[i]() })
}

// Bytes estimates the memory of Compare, without its input. dims is that of the widest space, and search the memory of a search in it.
func Bytes(cells, queries, dims, k, layouts int, search float64) float64 {
	n, m, lists := float64(cells), float64(queries), float64(min(layouts, together(k)))
	ladders := lists * float64((k+kernels.Rungs-1)/kernels.Rungs)
	counting := n*(10*float64(dims+8)+60) + m*(200*ladders+12*float64(k)+130)
	steps := max(search, counting)
	if cells <= sideBySideRows {
		steps *= 1 + lists
	}
	anchors := float64(min(cells, MostAnchors))
	return steps + 4*m*float64(k+1)*(1+2*lists) + 40*m*float64(layouts) + bytesPerPair*anchors*anchors/2
}

type comparison struct {
	Options
	source   Space
	inSource []int32 // the neighbours of each query, once they are found
}

// step is a part of the work that does not depend on those beside it.
type step struct {
	name string
	run  func(opts knn.Options) error
}

func (c *comparison) runSteps(ctx context.Context, name string, steps []step) error {
	opts, stage := knn.Options{Threads: c.Threads, Kernel: c.Kernel, Queries: c.Queries}, c.Stage
	if stage == nil {
		stage = func(_ string, work func(func(done, total int64)) error) error { return work(nil) }
	}
	if c.source.Len() <= sideBySideRows && len(steps) > 1 {
		return stage(name, func(func(done, total int64)) error {
			return parallel.For(ctx, c.Threads, len(steps), func(_, i int) error { return steps[i].run(opts) })
		})
	}
	for _, s := range steps {
		err := stage(s.name, func(progress func(done, total int64)) error {
			opts.Progress = progress
			return s.run(opts)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) search(ctx context.Context, space Space, neighbours *[]int32) step {
	return step{"neighbours in " + space.Name, func(opts knn.Options) (err error) {
		*neighbours, err = nearestOthers(ctx, space.Matrix, c.K, opts)
		return err
	}}
}

// nearestOthers returns k neighbours for each query.
func nearestOthers(ctx context.Context, points matrix.Matrix, k int, opts knn.Options) ([]int32, error) {
	graph, err := knn.Search(ctx, points.Values, points.Dims, k+1, opts)
	if err != nil {
		return nil, err
	}
	return withoutQueries(graph), nil
}

// withoutQueries overwrites the graph.
func withoutQueries(graph *knn.Graph) []int32 {
	others := graph.Indices[:0]
	for row := range slices.Chunk(graph.Indices, graph.K) {
		others = append(others, row[1:]...)
	}
	return others
}

// rankInSource sums the ranks of the layouts' neighbours. The first such pass also finds the source's own neighbours.
func (c *comparison) rankInSource(ctx context.Context, inLayouts [][]int32, sums *[][]int64) step {
	return step{"ranks in " + c.source.Name, func(opts knn.Options) (err error) {
		if c.inSource != nil {
			*sums, err = knn.RankSums(ctx, c.source.Values, c.source.Dims, c.K, inLayouts, opts)
			return err
		}
		var graph *knn.Graph
		if graph, *sums, err = knn.SearchWithRankSums(ctx, c.source.Values, c.source.Dims, c.K, inLayouts, opts); err == nil {
			c.inSource = withoutQueries(graph)
		}
		return err
	}}
}

func (c *comparison) measure(ctx context.Context, layouts []Space, cells []Found) error {
	var searches, counts []step
	if c.inSource == nil && !c.Trustworthiness {
		searches = append(searches, c.search(ctx, c.source, &c.inSource))
	}
	inLayouts := make([][]int32, len(layouts))
	for i, layout := range layouts {
		searches = append(searches, c.search(ctx, layout, &inLayouts[i]))
	}
	if err := c.runSteps(ctx, "neighbours", searches); err != nil {
		return err
	}
	var sums [][]int64
	if c.Trustworthiness {
		if err := c.runSteps(ctx, "ranks", []step{c.rankInSource(ctx, inLayouts, &sums)}); err != nil {
			return err
		}
	}
	for i, layout := range layouts {
		extruded := slices.Clone(c.inSource) // the source's neighbours that the layout lacks
		if cells[i].Recall = strikeShared(inLayouts[i], extruded, c.K, c.source.Len()); c.Trustworthiness {
			for at, cell := range extruded {
				if cell < 0 { // a shared neighbour's rank is its place in the source's list
					sums[i][at/c.K] -= int64(at%c.K + 1)
				}
			}
			cells[i].Trustworthiness = c.kept(sums[i], inLayouts[i])
		}
		if !c.Continuity {
			continue
		}
		counts = append(counts, step{"ranks in " + layout.Name, func(opts knn.Options) error {
			sums, err := knn.RankSums(ctx, layout.Values, layout.Dims, c.K, [][]int32{extruded}, opts)
			if err == nil {
				cells[i].Continuity = c.kept(sums[0], extruded)
			}
			return err
		}})
	}
	return c.runSteps(ctx, "ranks in the layouts", counts)
}

// strikeShared replaces by -1 the neighbours that a query has in both lists, and returns their share for each query.
func strikeShared(first, second []int32, k, cells int) []float64 {
	shares, places := make([]float64, len(first)/k), make([]int16, cells)
	for query := range shares {
		a, b, shared := first[query*k:][:k], second[query*k:][:k], 0
		for place, cell := range a {
			places[cell] = int16(place)
		}
		for i, cell := range b {
			if place := places[cell]; a[place] == cell { // a place may be left from an earlier query
				a[place], b[i], shared = -1, -1, shared+1
			}
		}
		shares[query] = float64(shared) / float64(k)
	}
	return shares
}

// kept turns the sums of the listed cells' ranks, which are all past k, into each query's trustworthiness or continuity.
func (c *comparison) kept(sums []int64, listed []int32) []float64 {
	values, worst := make([]float64, len(sums)), float64(c.K)*float64(2*c.source.Len()-3*c.K-1)/2
	for query, excess := range sums {
		for _, cell := range listed[query*c.K:][:c.K] {
			if cell >= 0 {
				excess -= int64(c.K)
			}
		}
		values[query] = 1 - float64(excess)/worst
	}
	return values
}
