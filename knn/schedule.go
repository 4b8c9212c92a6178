package knn

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
)

// blockPair is two blocks to visit, and a guess at the work, for the progress report.
type blockPair struct{ a, b, work int32 }

// schedule hands out the pairs of blocks, near ones first so that bounds tighten early.
// A visit changes the lists of both blocks, so a block is in one visit at a time.
type schedule struct {
	mu      sync.Mutex
	freed   *sync.Cond
	waiting []blockPair
	busy    []bool
	work    int64
}

func newSchedule(ctx context.Context, threads int, blocks []*block) (*schedule, error) {
	near, err := nearBlocks(ctx, threads, blocks)
	if err != nil {
		return nil, err
	}
	s := &schedule{busy: make([]bool, len(blocks))}
	s.freed = sync.NewCond(&s.mu)
	listed := make([]bool, len(blocks)*len(blocks))
	// Each round doubles every block's circle, and keeps its pairs together while it is in cache.
	for from, to := 0, 1; from < len(blocks); from, to = to, 2*to {
		for _, pairs := range near {
			for _, pair := range pairs[min(from, len(pairs)):min(to, len(pairs))] {
				if at := int(min(pair.a, pair.b))*len(blocks) + int(max(pair.a, pair.b)); !listed[at] {
					listed[at], s.waiting, s.work = true, append(s.waiting, pair), s.work+int64(pair.work)
				}
			}
		}
	}
	return s, nil
}

// nearBlocks lists for each block of queries, nearest first, the blocks that may hold its neighbours.
func nearBlocks(ctx context.Context, threads int, blocks []*block) ([][]blockPair, error) {
	near := make([][]blockPair, len(blocks))
	return near, parallel.For(ctx, threads, len(blocks), func(_, i int) error {
		a := blocks[i]
		if a.lists == nil {
			return nil
		}
		apart, longest := make([]float64, len(blocks)), slices.Max(a.lists.radii)
		for j, b := range blocks {
			apart[j] = math.Sqrt(kernels.Squared(a.centre, b.centre))
			if j == i || apart[j]*(1-float64Slack) > a.radius+b.radius+longest {
				continue
			}
			work := len(a.rows) * len(b.rows) / 64
			if apart[j] > a.spread+b.spread {
				work /= 16 // most rows will be pruned
			}
			near[i] = append(near[i], blockPair{int32(i), int32(j), int32(work + 1)})
		}
		slices.SortFunc(near[i], func(x, y blockPair) int { return cmp.Compare(apart[x.b], apart[y.b]) })
		return nil
	})
}

// take waits for the first pair whose blocks are both free. One must be left.
func (s *schedule) take() blockPair {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		for i, pair := range s.waiting {
			if !s.busy[pair.a] && !s.busy[pair.b] {
				s.busy[pair.a], s.busy[pair.b] = true, true
				copy(s.waiting[1:], s.waiting[:i])
				s.waiting = s.waiting[1:]
				return pair
			}
		}
		s.freed.Wait()
	}
}

func (s *schedule) release(pair blockPair) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy[pair.a], s.busy[pair.b] = false, false
	s.freed.Broadcast()
}
