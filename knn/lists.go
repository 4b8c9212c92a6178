package knn

import (
	"math"
	"math/bits"

	"github.com/biogauge/biogauge/internal/kernels"
)

const infiniteBits = 0x7f800000

// noNeighbour fills the unused places of a list, and sorts after every real key.
const noNeighbour = infiniteBits<<32 | math.MaxInt32

// lists holds the search state of a block's rows. Each row's best neighbours so far
// stand, sorted, in the graph's memory; newcomers wait until there are enough to merge.
// A block's lists lie together until the search ends, since lists all over the graph would each miss the cache and the TLB.
type lists struct {
	*searcher
	bounds
	first   int       // the row of the graph that holds the first list
	slacks  []float64 // what the axes' rounding adds to each radius; nil without axes
	waiting []uint64  // batch keys for each row
	counts  []uint16  // how many of them are in use
	batch   int
}

// batch is how many newcomers a row collects before they are merged.
func (s *searcher) batch() int {
	if s.graph.K > 256 {
		return s.graph.K / 8
	}
	// A limit is stale while newcomers wait, which costs true distances: the wider the rows, the sooner they merge.
	// The merging networks take 8, 16 or 32 keys, and no more than the list holds.
	return min(max(1<<bits.Len(uint(min(s.graph.K-s.reserved, 4096/s.dims)))/2, 8), 32)
}

// newLists takes the graph's rows from first on, and as much of waiting, which has room for every query.
func (s *searcher) newLists(b *block, first int, waiting []uint64) *lists {
	rows, batch := b.rows, s.batch()
	l := &lists{searcher: s, first: first, waiting: waiting[first*batch:][:len(rows)*batch], counts: make([]uint16, len(rows)), batch: batch}
	l.bounds = newBounds(len(rows))
	b.bounds = &l.bounds
	if s.axes != nil {
		l.slacks = make([]float64, len(rows))
		s.set.SquaredFrom(s.axes.origin, b.points, l.slacks)
		for i, squared := range l.slacks {
			l.slacks[i] = s.axes.slack(squared)
		}
	}
	return l
}

// start empties the lists. It is best done just before their first use, which then finds them in the cache.
func (l *lists) start() {
	clear(l.waiting)
	for i := range l.counts {
		l.reset(int32(i))
	}
}

// best returns a row's list without the row itself.
func (l *lists) best(i int32) (indices []int32, distances []float32) {
	indices, distances = l.graph.Row(l.first + int(i))
	return indices[l.reserved:], distances[l.reserved:]
}

func (l *lists) reset(i int32) {
	indices, distances := l.best(i)
	copy(indices, l.empty.Indices)
	copy(distances, l.empty.Distances)
	l.setLimit(i, noNeighbour)
	l.counts[i] = 0
}

func (l *lists) full(i int32) bool {
	indices, _ := l.best(i)
	return indices[len(indices)-1] != math.MaxInt32
}

// add overwrites the candidates. A list that is due to merge is seldom in the cache, so all such are fetched together first.
func (l *lists) add(candidates []kernels.Candidate) {
	var room [rerankBatch]int32
	for len(candidates) > 0 {
		var due []int32
		due, candidates = l.enqueue(candidates, &room)
		for _, i := range due {
			l.prefetchRow(l.first + int(i))
			kernels.Prefetch(l.set, l.waiting[int(i)*l.batch:][:l.batch])
		}
		for _, i := range due {
			l.flush(i)
		}
	}
}

// enqueue returns the rows whose batch it has filled, and the candidates that must wait until those have merged.
func (l *lists) enqueue(candidates []kernels.Candidate, room *[rerankBatch]int32) (due []int32, left []kernels.Candidate) {
	counts, waiting, batch := l.counts, l.waiting, l.batch
	filled, kept := 0, 0
	for _, c := range candidates {
		count := int(counts[c.Row])
		if count == batch || filled == len(room) {
			candidates[kept] = c
			kept++
			continue
		}
		waiting[int(c.Row)*batch+count], counts[c.Row], room[filled] = c.Key, uint16(count+1), c.Row
		filled += below(uint64(batch-2), uint64(count))
	}
	return room[:filled], candidates[:kept]
}

func (l *lists) flush(i int32) {
	if l.counts[i] == 0 {
		return
	}
	indices, distances := l.best(i)
	l.set.Merge(distances, indices, l.waiting[int(i)*l.batch:][:l.counts[i]])
	last := len(indices) - 1
	l.setLimit(i, min(l.limits[i], kernels.Key(distances[last], indices[last])))
	l.counts[i] = 0
}

func (l *lists) flushAll() {
	for i := range l.counts {
		l.flush(int32(i))
	}
}

func (l *lists) setLimit(i int32, key uint64) {
	radius := l.distance.radius(key)
	if l.slacks != nil {
		radius = radius*l.axes.stretch + l.slacks[i]
	}
	l.limits[i], l.radii[i] = key, radius
}

// radius is a Euclidean distance that no key under the limit passes. It comes from the next float32
// above the limit, since any distance that rounds to the limit may win the tie.
func (d Distance) radius(limit uint64) float64 {
	return d.euclidean(math.Float32frombits(min(uint32(limit>>32)+1, infiniteBits)))
}

// euclidean undoes reported, but for the square.
func (d Distance) euclidean(reported float32) float64 {
	if d == Cosine {
		return math.Sqrt(2 * float64(reported))
	}
	return float64(reported)
}

// reported turns a squared distance into the one that ranks neighbours.
func (d Distance) reported(squared float64) float32 {
	if d == Cosine {
		return float32(squared / 2)
	}
	return float32(math.Sqrt(squared))
}
