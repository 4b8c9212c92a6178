package knn

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/parallel"
)

// searcher is one search. It cuts the rows into blocks, searches each block within
// itself, and then visits the pairs of blocks from the nearest outward.
type searcher struct {
	set          *kernels.Set
	dims, stride int
	distance     Distance
	graph        *Graph
	// slots gives each row's place in the graph, or -1 where it is not a query.
	slots []int32
}

func search(ctx context.Context, set *kernels.Set, points matrix.Matrix, k int, opts Options) (*Graph, error) {
	queries := opts.Queries
	if queries == nil {
		queries = matrix.Sequence(0, points.Len())
	}
	graph := &Graph{k, hugepage.Make[int32](len(queries) * k), hugepage.Make[float32](len(queries) * k)}
	s := &searcher{set, points.Dims, kernels.Stride(points.Dims), opts.Distance, graph, slices.Repeat([]int32{-1}, points.Len())}
	for slot, row := range queries {
		graph.Indices[slot*k], s.slots[row] = row, int32(slot)
	}
	if k == 1 || len(queries) == 0 {
		return graph, nil
	}
	if opts.Distance == Cosine {
		points = points.UnitRows()
	}
	rows, copies, err := s.setAsideCopies(ctx, opts.Threads, points)
	if err != nil {
		return nil, err
	}
	blocks, err := s.makeBlocks(ctx, opts.Threads, points, rows)
	if err != nil {
		return nil, err
	}
	if err := s.searchBlocks(ctx, blocks, opts); err != nil {
		return nil, err
	}
	for _, c := range copies {
		c.fill(graph)
	}
	return graph, nil
}

// makeBlocks keeps queries and other rows in separate blocks, so that a search
// for some of the rows can pass over whole pairs of blocks.
func (s *searcher) makeBlocks(ctx context.Context, threads int, points matrix.Matrix, rows []int32) ([]*block, error) {
	var asked, others []int32
	for _, row := range rows {
		if s.slots[row] >= 0 {
			asked = append(asked, row)
		} else {
			others = append(others, row)
		}
	}
	cutter := partitioner{s.set, points, blockSize(len(rows), s.dims, s.graph.K), threads}
	groups, err := cutter.partition(ctx, asked, others)
	if err != nil {
		return nil, err
	}
	// One allocation for all blocks is large enough for huge pages.
	coordinates, waiting := kernels.Aligned[float32](len(rows)*s.stride), hugepage.Make[uint64](len(asked)*s.batch())
	blocks, starts := make([]*block, len(groups)), make([]int, len(groups)+1)
	for i, group := range groups {
		starts[i+1] = starts[i] + len(group)
	}
	return blocks, parallel.For(ctx, threads, len(groups), func(_, i int) error {
		start, end := starts[i], starts[i+1]
		blocks[i] = s.newBlock(points, groups[i], coordinates[start*s.stride:end*s.stride])
		if end <= len(asked) { // the queries' groups come first
			blocks[i].lists = s.newLists(groups[i], waiting[start*s.batch():end*s.batch()])
		}
		return nil
	})
}

// blockSize weighs the cost of each pair of blocks, which small blocks multiply,
// against pruning, which they sharpen most in few dimensions.
func blockSize(rows, dims, k int) int {
	size := math.Sqrt(float64(rows)) * min(max(float64(dims)/8, 0.5), 3)
	return max(min(int(size), 8192), 256, 2*k)
}

func (s *searcher) searchBlocks(ctx context.Context, blocks []*block, opts Options) error {
	workers := make([]*worker, parallel.Workers(opts.Threads))
	for i := range workers {
		workers[i] = s.newWorker()
	}
	err := parallel.For(ctx, opts.Threads, len(blocks), func(w, i int) error {
		return workers[w].seed(ctx, blocks[i])
	})
	if err != nil {
		return err
	}
	plan, err := newSchedule(ctx, opts.Threads, blocks)
	if err != nil {
		return err
	}
	meter := parallel.NewMeter(plan.work, opts.Progress)
	err = parallel.For(ctx, opts.Threads, len(plan.waiting), func(w, _ int) error {
		pair := plan.take()
		defer plan.release(pair)
		defer meter.Add(int64(pair.work))
		return workers[w].visit(ctx, blocks[pair.a], blocks[pair.b])
	})
	if err != nil {
		return err
	}
	return parallel.For(ctx, opts.Threads, len(blocks), func(_, i int) error {
		blocks[i].lists.flushAll()
		return nil
	})
}
