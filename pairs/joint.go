package pairs

import (
	"context"
	"math/bits"
	"sync"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
)

// joint lines two columns up on the rows that both have.
type joint struct {
	// points holds, for each position of x, the same row's position in y.
	points []uint32
	// missing is the point of a row that y lacks.
	missing uint32
	rows    int
	x, y    side
}

// side is one column as a comparison sees it.
type side struct {
	ties         // spans in the whole column, but sums over the kept rows
	kept *subset // nil if the other column drops none of this one's rows
}

// joints spares each of many comparisons the page faults of new points.
var joints = sync.Pool{New: func() any { return new(joint) }}

// join lines x and y up. The caller releases the result.
func join(ctx context.Context, set *kernels.Set, x, y *Column, threads int) (*joint, error) {
	j := joints.Get().(*joint)
	*j = joint{
		points:  hugepage.Resize(j.points, x.Present()),
		missing: uint32(y.Present()),
		rows:    x.Present(),
		x:       side{ties: x.near},
		y:       side{ties: y.near},
	}
	if err := j.findPoints(ctx, set, x, y, threads); err != nil {
		return nil, err
	}
	if x.Present() == x.Len() && y.Present() == y.Len() {
		return j, nil
	}
	var drops []func()
	if y.Present() < y.Len() {
		drops = append(drops, j.dropFromX)
	}
	if x.Present() < x.Len() {
		drops = append(drops, j.dropFromY)
	}
	return j, forEach(ctx, threads, len(drops), func(_, i int) error {
		drops[i]()
		return nil
	})
}

func (j *joint) findPoints(ctx context.Context, set *kernels.Set, x, y *Column, threads int) error {
	if x.Present() <= chunkRows {
		kernels.Gather(set, j.points, y.positions, x.order)
		return ctx.Err()
	}
	return forChunks(ctx, threads, x.Present(), func(start, end int) {
		kernels.Gather(set, j.points[start:end], y.positions, x.order[start:end])
	})
}

func (j *joint) release() {
	*j = joint{points: j.points}
	joints.Put(j)
}

func (j *joint) dropFromX() {
	words := make([]uint64, len(j.points)/64+1)
	for w := range words {
		var word uint64
		for i, point := range j.points[w*64 : min(w*64+64, len(j.points))] {
			word |= uint64(oneIf(point != j.missing)) << (i & 63)
		}
		words[w] = word
	}
	j.x.keep(words, uint32(len(j.points)))
	j.rows = int(j.x.kept.below(uint32(len(j.points))))
}

func (j *joint) dropFromY() {
	words := make([]uint64, j.missing/64+1)
	kernels.SetBits(words, j.points)
	words[j.missing/64] &^= 1 << (j.missing % 64)
	j.y.keep(words, j.missing)
}

// keep narrows a side of so many positions to those whose bits are set.
func (s *side) keep(words []uint64, positions uint32) {
	s.kept = newSubset(words)
	switch {
	case s.runs != nil:
		s.sums = s.kept.sumRuns(s.runs, positions)
	case s.spans != nil:
		s.sums = s.kept.sumSpans(s.spans)
	}
}

// sumRuns gives the tie terms of the members. It visits each run of two or more once, at its second position.
func (s *subset) sumRuns(runs []kernels.RunWord, positions uint32) (sums tieSums) {
	var carried uint64 // whether the last position of the word before starts a run
	for w, word := range runs {
		for seconds := (word.Starts<<1 | carried) &^ word.Starts; seconds != 0; seconds &= seconds - 1 {
			if second := uint32(w*64 + bits.TrailingZeros64(seconds)); second < positions {
				sums = sums.withRun(s.below(kernels.RunEnd(runs, second)) - s.below(second-1))
			}
		}
		carried = word.Starts >> 63
	}
	return sums
}

// sumSpans gives the tie terms of the members under a width.
func (s *subset) sumSpans(spans []span) (sums tieSums) {
	var rank uint32
	for w, word := range s.words {
		for ; word != 0; word &= word - 1 {
			sums = sums.withRow(rank - s.below(spans[w*64+bits.TrailingZeros64(word)].low))
			rank++
		}
	}
	return sums
}

// subset is a set of positions that knows how many of its members lie below any position.
type subset struct {
	words  []uint64
	before []uint32 // members in earlier words
}

func newSubset(words []uint64) *subset {
	s := &subset{words: words, before: make([]uint32, len(words))}
	for w, word := range words[:len(words)-1] {
		s.before[w+1] = s.before[w] + uint32(bits.OnesCount64(word))
	}
	return s
}

func (s *subset) below(position uint32) uint32 {
	return s.before[position/64] + uint32(kernels.BitsBelow(s.words, position))
}

// renumber turns positions in the whole column into positions among the kept rows.
func (s *side) renumber(positions []uint32) {
	if s.kept == nil {
		return
	}
	for i, position := range positions {
		positions[i] = s.kept.below(position)
	}
}
