package knn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/parallel"
)

// RankSums tells how far down each row's ranking of the others some given rows come, without sorting any ranking.
// A row's nearest other row has rank 1, and the order is that of Search.
//
// Each of the lists holds k row numbers for each query; a negative number stands for none, and a query may not list itself.
// The result has, for each list, the sum of the ranks of each query's rows. The lists share one pass over
// the pairs of rows, which takes time in proportion to the ranks, and about 13 k bytes for each query of each list.
func RankSums(ctx context.Context, points []float32, dims, k int, lists [][]int32, opts Options) ([][]int64, error) {
	_, sums, err := countRanks(ctx, points, dims, k, lists, false, opts)
	return sums, err
}

// SearchWithRankSums gives what RankSums does, and from the same pass what Search does for k + 1 neighbours.
// The first list must hold k different rows for each query, since the furthest of those bounds the search.
func SearchWithRankSums(ctx context.Context, points []float32, dims, k int, lists [][]int32, opts Options) (*Graph, [][]int64, error) {
	if len(lists) == 0 {
		return nil, nil, errors.New("knn: a search with rank sums needs a list")
	}
	return countRanks(ctx, points, dims, k, lists, true, opts)
}

func countRanks(ctx context.Context, points []float32, dims, k int, lists [][]int32, searching bool, opts Options) (*Graph, [][]int64, error) {
	set, err := kernels.Choose(opts.Kernel)
	if err != nil {
		return nil, nil, err
	}
	if err := validate(points, dims, k, opts); err != nil {
		return nil, nil, err
	}
	queries, searched := opts.Queries, 0
	if queries == nil {
		queries = matrix.Sequence(0, len(points)/dims)
	}
	if searching {
		searched = len(queries)
	}
	c := &counter{searcher: newSearcher(set, dims, k+1, searched, opts), k: k, lists: lists, searching: searching, perList: (k + kernels.Rungs - 1) / kernels.Rungs}
	c.innermostFirst = true // so the rows of a patch have like margins, and the first are the likeliest neighbours
	if c.points, err = c.admit(ctx, matrix.Matrix{Values: points, Dims: dims}, 0); err != nil {
		return nil, nil, err
	}
	if err := c.checkLists(queries); err != nil {
		return nil, nil, err
	}
	c.placeQueries(queries, c.points.Len())
	sums, err := c.count(ctx, queries, opts.Progress)
	return c.graph, sums, err
}

// counter is what the blocks and workers of one count of ranks share.
type counter struct {
	*searcher
	points  matrix.Matrix
	k       int
	lists   [][]int32
	perList int // the ladders that hold one query's rows of one list
	// searching says that the pass also fills the graph.
	searching bool
}

func (c *counter) checkLists(queries []int32) error {
	rows := c.points.Len()
	for _, list := range c.lists {
		if len(list) != len(queries)*c.k {
			return fmt.Errorf("knn: a list has %d rows, and needs %d for each of %d queries", len(list), c.k, len(queries))
		}
		for slot, query := range queries {
			for _, row := range list[slot*c.k:][:c.k] {
				if row == query || int(row) >= rows {
					return fmt.Errorf("knn: query %d lists row %d, which is not another of the %d rows", query, row, rows)
				}
			}
		}
	}
	listedBy := make([]int32, rows) // the last query's place, from 1
	for slot := range int32(c.graph.Len()) {
		for _, row := range c.lists[0][int(slot)*c.k:][:c.k] {
			if row < 0 || listedBy[row] > slot {
				return fmt.Errorf("knn: the first list needs %d different rows for query %d", c.k, queries[slot])
			}
			listedBy[row] = slot + 1
		}
	}
	return nil
}

func (c *counter) count(ctx context.Context, queries []int32, progress func(done, total int64)) ([][]int64, error) {
	sums := make([][]int64, len(c.lists))
	for i := range sums {
		sums[i] = make([]int64, len(queries))
	}
	if len(c.lists) == 0 || len(queries) == 0 {
		return sums, nil
	}
	piles, piled := findPiles(c.points, c.k)
	var asked, askedInPiles, others []int32
	for row, slot := range c.slots {
		switch {
		case slot >= 0 && piled[row]:
			askedInPiles = append(askedInPiles, int32(row))
		case slot >= 0:
			asked = append(asked, int32(row))
		case !piled[row]:
			others = append(others, int32(row))
		}
	}
	pools, waiting := [][]int32{asked, askedInPiles, others}, hugepage.Make[uint64](c.graph.Len()*c.batch())
	blocks, err := c.cutBlocks(ctx, c.points, countingBlockSize(c.points.Len(), c.dims), pools, new([]float32), func(b *block, start, end int) {
		if end > len(queries) {
			return
		}
		if c.searching {
			b.lists = c.newLists(b, start, waiting)
			b.lists.start()
		}
		b.tally = c.newTally(b, piled[b.rows[0]])
		c.countPiles(b, piles)
	})
	if err != nil {
		return nil, err
	}
	workers := make([]*countWorker, parallel.Workers(c.threads))
	for i := range workers {
		workers[i] = c.newCountWorker()
	}
	err = parallel.For(ctx, c.threads, len(blocks), func(w, i int) error { return workers[w].countWithin(ctx, blocks[i]) })
	if err != nil {
		return nil, err
	}
	err = visitPairs(ctx, c.threads, blocks, progress, func(w int, a, b *block) error { return workers[w].countBetween(ctx, a, b) })
	if err != nil {
		return nil, err
	}
	if c.searching {
		if err := c.arrange(ctx, blocks, queries); err != nil {
			return nil, err
		}
	}
	return sums, parallel.For(ctx, c.threads, len(blocks), func(_, i int) error {
		b := blocks[i]
		if b.tally == nil {
			return nil
		}
		for at, l := range b.tally.ladders {
			for i, row := range b.rows {
				sums[at/c.perList][c.slots[row]] += l.sums[i]
			}
		}
		return nil
	})
}

// leastCountingBlock is the least size that blocks aim at. Tests lower it.
var leastCountingBlock = 1024

// countingBlockSize is larger than a search's, since each row chooses anew how to count each block.
// On 400,000 cells and their UMAP, the larger blocks saved 4%.
func countingBlockSize(rows, dims int) int {
	return max(blockSize(rows, max(dims, 20), 1, false)*3/2, leastCountingBlock)
}

// findPiles lists the large sets of identical rows, each in order, and marks their rows. A pile would tie with a threshold
// once for each of its rows, so it is counted as one point with a weight. That costs every query one true distance, and
// a smaller set costs it at most k times its size: the least size of a pile makes these equal.
func findPiles(points matrix.Matrix, k int) (piles [][]int32, piled []bool) {
	least, piled := max(2, int(math.Sqrt(float64(points.Len()/k)))), make([]bool, points.Len())
	repeats := map[int32][]int32{}
	points.EachRepeat(func(row, first int32) { repeats[first] = append(repeats[first], row) })
	for first, rows := range repeats {
		if len(rows)+1 >= least {
			piles = append(piles, append([]int32{first}, rows...))
		}
	}
	for _, pile := range piles {
		for _, row := range pile {
			piled[row] = true
		}
	}
	return piles, piled
}

// countPiles adds the rows of the piles to the tally of a block.
func (c *counter) countPiles(b *block, piles [][]int32) {
	t, point, squared := b.tally, make([]float32, c.stride), make([]float64, len(b.rows))
	for _, pile := range piles {
		copy(point, c.points.Row(pile[0]))
		c.set.SquaredFrom(point, b.points, squared)
		for i := range int32(len(b.rows)) {
			distance := c.distance.reported(squared[i])
			first, last := kernels.Key(distance, pile[0]), kernels.Key(distance, pile[len(pile)-1])
			if t.lists != nil && first < t.lists.limits[i] {
				var nearest []kernels.Candidate
				for _, row := range pile[:min(len(pile), c.k+1)] {
					if row != b.rows[i] {
						nearest = append(nearest, kernels.Candidate{Key: kernels.Key(distance, row), Row: i})
					}
				}
				t.lists.add(nearest)
				t.followSearch(i)
			}
			for _, l := range t.ladders {
				keys := &l.keys[i]
				beyond := keys.above(last)
				l.sums[i] += int64(beyond * len(pile))
				for _, tied := range keys[beyond:keys.above(first)] {
					_, row := kernels.SplitKey(tied)
					before, _ := slices.BinarySearch(pile, row)
					l.sums[i] += int64(before)
				}
			}
		}
	}
	if t.piled {
		for i, row := range b.rows {
			t.add(int32(i), kernels.Key(0, row), -1) // no row is among its own others
		}
	}
}
