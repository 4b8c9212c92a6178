package fuzzy

import (
	"context"
	"math"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
	"github.com/biogauge/biogauge/knn"
)

const (
	rowsPerTask = 1024
	// mostJoiners bounds the threads that join the directions, since each keeps a number for every node.
	mostJoiners = 4
)

// Options tune Build. The zero value is the default.
type Options struct {
	Threads int
	Kernel  string
}

// Build weighs each cell's neighbours, of which it is itself the first, and joins the two
// directions of an edge as a + b - ab. A neighbour with a negative index has been cut out of
// the graph: it takes its share of the weights, and makes no edge. If its distance is also +Inf, it
// only pads the end of a short row, and takes no share.
func Build(ctx context.Context, graph *knn.Graph, opts Options) (*Graph, error) {
	set, err := kernels.Choose(opts.Kernel)
	if err != nil {
		return nil, err
	}
	others := graph.K - 1
	weights := hugepage.Make[float32](graph.Len() * others)
	err = parallel.Spans(ctx, opts.Threads, graph.Len(), rowsPerTask, func(_, start, end int) error {
		w := newWeigher(set, others)
		for i := start; i < end; i++ {
			cells, distances := graph.Row(i)
			row := weights[i*others : (i+1)*others]
			size := len(distances)
			for size > 1 && math.IsInf(float64(distances[size-1]), 1) && cells[size-1] < 0 {
				size--
			}
			w.weigh(row[:size-1], distances[1:size])
			for e, cell := range cells[1:] {
				if cell < 0 {
					row[e] = 0
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	threads := min(parallel.Workers(opts.Threads), mostJoiners)
	g, err := bothWays(ctx, graph, others, weights, threads)
	if err != nil {
		return nil, err
	}
	return g, g.joinRepeats(ctx, threads)
}

// bothWays lists each directed edge of positive weight in the rows of both its ends.
func bothWays(ctx context.Context, graph *knn.Graph, others int, weights []float32, threads int) (*Graph, error) {
	nodes := graph.Len()
	span := nodes/threads + 1
	// Each thread takes the edges from a span of nodes. For every row it first counts its entries, and then keeps where the next goes.
	cursors := make([][]int, (nodes+span-1)/span)
	eachNode := func(do func(cursor []int, i int, cells []int32, weights []float32)) error {
		return parallel.Spans(ctx, threads, nodes, span, func(_, start, end int) error {
			for i := start; i < end && (i%rowsPerTask > 0 || ctx.Err() == nil); i++ {
				cells, _ := graph.Row(i)
				do(cursors[start/span], i, cells[1:], weights[i*others:][:others])
			}
			return ctx.Err()
		})
	}
	for t := range cursors {
		cursors[t] = make([]int, nodes)
	}
	err := eachNode(func(counts []int, i int, cells []int32, weights []float32) {
		own := 0
		for e, w := range weights {
			if w > 0 {
				own++
				counts[cells[e]]++
			}
		}
		counts[i] += own
	})
	if err != nil {
		return nil, err
	}
	starts, entries := make([]int, nodes+1), 0
	for i := range nodes {
		for _, cursor := range cursors {
			cursor[i], entries = entries, entries+cursor[i]
		}
		starts[i+1] = entries
	}
	columns, joined := hugepage.Make[int32](entries), hugepage.Make[float32](entries)
	return &Graph{starts, columns, joined}, eachNode(func(next []int, i int, cells []int32, weights []float32) {
		for e, w := range weights {
			if j := cells[e]; w > 0 {
				columns[next[i]], joined[next[i]] = j, w
				next[i]++
				columns[next[j]], joined[next[j]] = int32(i), w
				next[j]++
			}
		}
	})
}

// joinRepeats merges the two entries that mutual neighbours have in each other's rows.
func (g *Graph) joinRepeats(ctx context.Context, threads int) error {
	ends, afters := make([]int, g.Len()), make([][]int, threads)
	err := parallel.Spans(ctx, threads, g.Len(), rowsPerTask, func(worker, start, end int) error {
		if afters[worker] == nil {
			afters[worker] = make([]int, g.Len())
		}
		after := afters[worker] // one past where each column was last written; a worker's rows only rise
		for i := start; i < end; i++ {
			first, written := g.Starts[i], g.Starts[i]
			for read := first; read < g.Starts[i+1]; read++ {
				j, w := g.Columns[read], g.Weights[read]
				if at := after[j] - 1; at >= first {
					a, b := float64(g.Weights[at]), float64(w)
					g.Weights[at] = float32(a + b - a*b)
					continue
				}
				g.Columns[written], g.Weights[written] = j, w
				written++
				after[j] = written
			}
			ends[i] = written
		}
		return nil
	})
	if err != nil {
		return err
	}
	written := 0
	for i, end := range ends {
		start := g.Starts[i]
		copy(g.Columns[written:], g.Columns[start:end])
		copy(g.Weights[written:], g.Weights[start:end])
		g.Starts[i], written = written, written+end-start
	}
	g.Starts[g.Len()], g.Columns, g.Weights = written, g.Columns[:written], g.Weights[:written]
	return nil
}
