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

// manyRows is the size from which a search spends most of its time between blocks.
const manyRows = 150_000

// searcher is what the blocks and workers of one search share.
type searcher struct {
	set          *kernels.Set
	dims, stride int
	distance     Distance
	threads      int
	graph        *Graph
	empty        Graph // one row with no neighbour in it
	axes         *axes // nil where the filters read the rows themselves
	// slots gives each row's place in the graph, or -1 where it is not a query.
	slots []int32
	// reserved is 1 where each row of the graph starts with the query itself, and else 0.
	reserved int
	// innermostFirst orders the rows of each block by their distance from its middle.
	innermostFirst bool
}

func newSearcher(set *kernels.Set, dims, k, queries int, opts Options) *searcher {
	distance, index := kernels.SplitKey(noNeighbour)
	return &searcher{
		empty: Graph{k, slices.Repeat([]int32{index}, k), slices.Repeat([]float32{distance}, k)},
		set:   set, dims: dims, stride: kernels.Stride(dims), distance: opts.Distance, threads: opts.Threads,
		graph: &Graph{k, hugepage.Make[int32](queries * k), hugepage.Make[float32](queries * k)},
	}
}

// search cuts the rows into blocks, searches each block within itself, and
// then visits the pairs of blocks from the nearest outward.
func search(ctx context.Context, set *kernels.Set, points matrix.Matrix, k int, opts Options) (*Graph, error) {
	queries := opts.Queries
	if queries == nil {
		queries = matrix.Sequence(0, points.Len())
	}
	s := newSearcher(set, points.Dims, k, len(queries), opts)
	s.placeQueries(queries, points.Len())
	points, err := s.admit(ctx, points, 0)
	if err != nil {
		return nil, err
	}
	if k == 1 || len(queries) == 0 {
		copy(s.graph.Indices, queries)
		return s.graph, nil
	}
	rows, copies := s.setAsideCopies(points)
	var asked, others []int32
	for _, row := range rows {
		if s.slots[row] >= 0 {
			asked = append(asked, row)
		} else {
			others = append(others, row)
		}
	}
	if err := s.chooseAxes(ctx, points, asked, points, rows); err != nil {
		return nil, err
	}
	blocks, err := s.makeBlocks(ctx, points, blockSize(len(rows), s.dims, k, len(rows) < manyRows), asked, others, new([]float32))
	if err != nil {
		return nil, err
	}
	if err := s.searchBlocks(ctx, blocks, opts.Progress); err != nil {
		return nil, err
	}
	if err := s.arrange(ctx, blocks, queries); err != nil {
		return nil, err
	}
	for _, c := range copies {
		c.fill(s.graph)
	}
	return s.graph, nil
}

// placeQueries gives each query, which is one of the rows, its slot.
func (s *searcher) placeQueries(queries []int32, rows int) {
	s.slots, s.reserved = slices.Repeat([]int32{-1}, rows), 1
	for slot, query := range queries {
		s.slots[query] = int32(slot)
	}
}

// makeBlocks keeps the rows that are asked about and the others in separate blocks, so that
// a search for some of the rows can pass over whole pairs of blocks. It keeps their coordinates in memory.
func (s *searcher) makeBlocks(ctx context.Context, points matrix.Matrix, size int, asked, others []int32, memory *[]float32) ([]*block, error) {
	waiting := hugepage.Make[uint64](len(asked) * s.batch())
	return s.cutBlocks(ctx, points, size, [][]int32{asked, others}, memory, func(b *block, start, end int) {
		if end <= len(asked) {
			b.lists = s.newLists(b, start, waiting)
		}
	})
}

// cutBlocks cuts each pool of rows into blocks, and calls prepare with each block and its span of the pools laid end to end.
func (s *searcher) cutBlocks(ctx context.Context, points matrix.Matrix, size int, pools [][]int32, memory *[]float32,
	prepare func(b *block, start, end int),
) ([]*block, error) {
	cutter, perRow := partitioner{s.set, points, size, s.threads}, s.blockValues()
	if s.axes != nil {
		// A short head makes blocks about as compact as the whole rows do.
		var err error
		if cutter.points, err = s.axes.headsOf(ctx, s.threads, points, min(s.axes.longest(), 2*headStep)); err != nil {
			return nil, err
		}
	}
	groups, err := cutter.partition(ctx, pools...)
	if err != nil {
		return nil, err
	}
	blocks, starts := make([]*block, len(groups)), make([]int, len(groups)+1)
	for i, group := range groups {
		starts[i+1] = starts[i] + len(group)
	}
	// One allocation for all blocks is large enough for huge pages.
	if values := starts[len(groups)] * perRow; len(*memory) < values {
		*memory = kernels.Aligned[float32](values)
	}
	return blocks, parallel.For(ctx, s.threads, len(groups), func(_, i int) error {
		start, end := starts[i], starts[i+1]
		if s.innermostFirst {
			cutter.sortOutward(groups[i])
		}
		blocks[i] = s.newBlock(points, groups[i], (*memory)[start*perRow:end*perRow])
		prepare(blocks[i], start, end)
		return nil
	})
}

// blockSize weighs the cost of each pair of blocks, which small blocks multiply,
// against pruning, which they sharpen most in few dimensions.
// Large blocks also cost more to seed, which among few rows outweighs what they save.
func blockSize(rows, dims, k int, fewRows bool) int {
	most := 4.5
	if fewRows {
		most = 3
	}
	size := math.Sqrt(float64(rows)) * min(max(float64(dims)/8, 0.5), most)
	return max(min(int(size), 8192), 256, 2*k)
}

func (s *searcher) searchBlocks(ctx context.Context, blocks []*block, progress func(done, total int64)) error {
	workers := s.newWorkers()
	err := parallel.For(ctx, s.threads, len(blocks), func(w, i int) error {
		if blocks[i].lists == nil {
			return nil
		}
		blocks[i].lists.start()
		return workers[w].seed(ctx, blocks[i], blocks[i])
	})
	if err != nil {
		return err
	}
	return visitPairs(ctx, s.threads, blocks, progress, func(w int, a, b *block) error { return workers[w].visit(ctx, a, b) })
}
