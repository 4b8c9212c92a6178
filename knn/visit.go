package knn

import (
	"context"
	"math"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
)

// float64Slack covers the relative error of a float64 sum of maxDims terms, many times over.
const float64Slack = 0x1p-30

// worker holds one thread's buffers.
type worker struct {
	*searcher
	sides [2]side
	order tileOrder
	// The distances to centres by which a visit prunes, and those of a pass in another view.
	visiting, passing [2][]float64
	probes            [rerankBatch]kernels.Pair
	floats            tiles[float32]
	bytes             tiles[int32]
	every             []int32 // 0, 1, 2 ...
	hits              []kernels.Hit
	tileRows          kernels.TileNumbers
	reranker
	// take is given the pairs that the tiles let through, a batch at a time. They are rough if a float32 distance might still rule some out.
	take func(p *pass, pairs []kernels.Pair, rough bool)
}

func (s *searcher) newWorker() *worker {
	w := &worker{
		searcher: s,
		floats:   tiles[float32]{filter: s.set.Filter, never: 0x1p120},
		bytes:    tiles[int32]{filter: s.set.FilterBytes, never: 1 << 30},
	}
	w.take = w.decide
	return w
}

func (s *searcher) newWorkers() []*worker {
	workers := make([]*worker, parallel.Workers(s.threads))
	for i := range workers {
		workers[i] = s.newWorker()
	}
	return workers
}

// all lists the rows of a block. The caller must not change the list.
func (w *worker) all(b *block) []int32 {
	for len(w.every) < len(b.rows) {
		w.every = append(w.every, int32(len(w.every)))
	}
	return w.every[:len(b.rows)]
}

// side is what a visit knows of one block's rows. A row's advance is how far it lies from its centre toward the
// other centre; its reach adds how far it looks. Both are multiplied by the centres' distance, and never too small.
type side struct {
	advances, reaches []float64
	advance, reach    float64 // the greatest
	// Queries may find a neighbour in the other block, and targets may be one. either holds the queries and the targets.
	queries, targets, either []int32
}

// visit gives the rows of each block their neighbours in the other.
func (w *worker) visit(ctx context.Context, first, second *block) error {
	return w.exchange(ctx, w.meet(first, second, pruningView(first, second), w.all(first), w.all(second), &w.visiting))
}

// exchange gives the rows of each block the rows of the other that are within their bounds.
func (w *worker) exchange(ctx context.Context, m meeting) error {
	a, b := &w.sides[0], &w.sides[1]
	a.project(&m.a, m.between)
	b.project(&m.b, m.between)
	// Two rows are at least as far apart as they are along the line between the centres.
	room := m.between - float64Slack*m.farthest
	if max(a.reach+b.advance, b.reach+a.advance) < room {
		return nil
	}
	a.prune(room-b.advance, room-b.reach)
	b.prune(room-a.advance, room-a.reach)
	forward, backward := w.newPass(m, a.queries, b.targets), w.newPass(m.reversed(), b.queries, a.targets)
	both := w.newPass(m, a.either, b.either)
	if m.a.bounds != nil && m.b.bounds != nil && both.cost() < forward.cost()+backward.cost() {
		both.bothWays = true
		return w.scan(ctx, w.inTileOrder(both, a, b, room))
	}
	if err := w.scan(ctx, w.inTileOrder(forward, a, b, room)); err != nil {
		return err
	}
	return w.scan(ctx, w.inTileOrder(backward, b, a, room))
}

// pruningView is the shortest that holds most of the distance between the centres.
func pruningView(a, b *block) (level int) {
	const most = 0.8
	if len(a.views) > 1 {
		enough := most * kernels.Squared(a.longest().centre, b.longest().centre)
		for level+1 < len(a.views) && kernels.Squared(a.views[level].centre, b.views[level].centre) < enough {
			level++
		}
	}
	return level
}

// project places the rows along the line between the centres, whose squared distance is given.
func (s *side) project(f *facing, between float64) {
	n := len(f.rows)
	advances, reaches := hugepage.Resize(s.advances, n), hugepage.Resize(s.reaches, n)
	advance, reach := math.Inf(-1), math.Inf(-1)
	own, toOther := f.own[:n], f.toOther[:n]
	for i := range advances {
		advances[i] = (own[i] + between - toOther[i]) / 2
		if advances[i] > advance {
			advance = advances[i]
		}
	}
	if f.bounds == nil {
		for i := range reaches {
			reaches[i] = reach
		}
	} else {
		apart := max(math.Sqrt(between), 0x1p-500) // not 0, since a row may look infinitely far
		for i, radius := range f.bounds.radii[:n] {
			if reaches[i] = advances[i] + radius*apart; radius == closed {
				reaches[i] = math.Inf(-1)
			}
			if reaches[i] > reach {
				reach = reaches[i]
			}
		}
	}
	s.advances, s.reaches, s.advance, s.reach = advances, reaches, advance, reach
}

// prune lists the queries and the targets. Each row is written and then kept or not, which needs no branch.
func (s *side) prune(leastReach, leastAdvance float64) {
	n := len(s.advances)
	queries, targets, either := hugepage.Resize(s.queries, n), hugepage.Resize(s.targets, n), hugepage.Resize(s.either, n)
	reaches, queryCount, targetCount, both := s.reaches[:n], 0, 0, 0
	for i, advance := range s.advances {
		isQuery, target := 0, 0
		if reaches[i] >= leastReach {
			isQuery = 1
		}
		if advance >= leastAdvance {
			target = 1
		}
		queries[queryCount], targets[targetCount], either[both] = int32(i), int32(i), int32(i)
		queryCount, targetCount, both = queryCount+isQuery, targetCount+target, both+(isQuery|target)
	}
	s.queries, s.targets, s.either = queries[:queryCount], targets[:targetCount], either[:both]
}
