package knn

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/order"
	"github.com/biogauge/biogauge/internal/parallel"
)

const (
	maxBranches      = 64
	samplesPerCentre = 96
	kMeansRounds     = 6
	// A row this many times further from its group's centre than the median row is a stray.
	strayFactor = 3
	strayRounds = 3
)

// partitioner cuts rows into compact groups by recursive k-means. The groups
// decide only how fast the search is, never what it finds.
type partitioner struct {
	set     *kernels.Set
	points  matrix.Matrix
	size    int // groups aim at this, and never pass twice it
	threads int
}

// partition cuts each pool on its own, in order. Strays would coarsen their group's 8-bit
// scale and spoil its pruning, so they are pooled and cut again.
func (p partitioner) partition(ctx context.Context, pools ...[]int32) ([][]int32, error) {
	var groups [][]int32
	for _, pool := range pools {
		for round := 1; len(pool) > 0; round++ {
			leaves, err := p.cut(ctx, pool)
			if err != nil {
				return nil, err
			}
			strays := make([][]int32, len(leaves))
			err = parallel.For(ctx, p.threads, len(leaves), func(_, i int) error {
				shuffle(leaves[i]) // the first rows of a block serve as a sample of it
				if round < strayRounds {
					leaves[i], strays[i] = p.separateStrays(leaves[i])
				}
				return nil
			})
			if err != nil {
				return nil, err
			}
			groups, pool = append(groups, leaves...), slices.Concat(strays...)
		}
	}
	return groups, nil
}

func shuffle(rows []int32) {
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
}

func (p partitioner) cut(ctx context.Context, rows []int32) ([][]int32, error) {
	if len(rows) <= 2*p.size {
		return [][]int32{rows}, nil
	}
	parts, err := p.kMeans(ctx, rows, min(maxBranches, len(rows)/p.size))
	if err != nil {
		return nil, err
	}
	branch := p
	branch.threads = max(1, parallel.Workers(p.threads)/len(parts))
	leaves := make([][][]int32, len(parts))
	err = parallel.For(ctx, p.threads, len(parts), func(_, i int) (err error) {
		part := parts[i]
		if len(part) <= len(rows)-len(rows)/64 {
			leaves[i], err = branch.cut(ctx, part)
			return err
		}
		// k-means could not split these rows, so they are halved as they come.
		for half := range slices.Chunk(part, (len(part)+1)/2) {
			more, err := branch.cut(ctx, half)
			if err != nil {
				return err
			}
			leaves[i] = append(leaves[i], more...)
		}
		return nil
	})
	return slices.Concat(leaves...), err
}

// kMeans fits centres to a sample of the rows, and returns the rows nearest to each.
func (p partitioner) kMeans(ctx context.Context, rows []int32, count int) ([][]int32, error) {
	rng := rand.New(rand.NewPCG(uint64(len(rows)), 0))
	sample := make([]int32, max(samplesPerCentre, min(count*samplesPerCentre, len(rows)/kMeansRounds)))
	for i := range sample {
		sample[i] = rows[rng.IntN(len(rows))]
	}
	c := centres{partitioner: p, origin: p.points.Middle(sample), norms: make([]float32, p.set.Padded(count))}
	c.scale = 1 / math.Sqrt(max(order.Median(p.points.SquaredFrom(c.origin, sample[:samplesPerCentre])), 0x1p-200))
	c.panels.Reset(p.set, count, p.points.Dims)
	for j := count; j < len(c.norms); j++ {
		c.norms[j] = math.MaxFloat32
	}
	members := slices.Collect(slices.Chunk(sample[:count], 1))
	for round := range kMeansRounds + 1 {
		for j, group := range members {
			if len(group) > 0 {
				c.norms[j] = float32(p.set.Scatter(c.panels.Column(j), p.set.Width, p.points.Mean(group), c.origin, c.scale))
			}
		}
		if round == kMeansRounds {
			sample = rows
		}
		var err error
		if members, err = c.assign(ctx, sample, count); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(members, func(group []int32) bool { return len(group) == 0 }), nil
}

// centres are k-means centres, packed as (centre - origin) * scale.
type centres struct {
	partitioner
	origin []float32
	scale  float64
	panels kernels.Panels[float32]
	norms  []float32
}

func (c *centres) assign(ctx context.Context, rows []int32, count int) ([][]int32, error) {
	nearest, scale := make([]uint8, len(rows)), float32(-2*c.scale)
	err := parallel.Spans(ctx, c.threads, len(rows), 128*kernels.TileRows, func(_, start, end int) error {
		tile, out := kernels.NewRows[float32](c.points.Dims), make([]float32, kernels.TileRows*len(c.norms))
		for ; start < end; start += kernels.TileRows {
			group := rows[start:min(end, start+kernels.TileRows)]
			for i, row := range group {
				kernels.Prefetch(c.set, c.points.Row(rows[min(start+i+rowsAhead, len(rows)-1)]))
				// Float32 is quicker than Scatter, and a row that overflows may go to any centre.
				point, words := c.points.Row(row)[:len(c.origin)], tile.Words[i:]
				for d, origin := range c.origin {
					words[d*kernels.TileRows] = (point[d] - origin) * scale
				}
			}
			c.set.Distances(tile, c.panels, c.norms, out)
			for i := range group {
				best, _, _ := c.set.TwoLeast(out[i*len(c.norms):][:kernels.RoundUp(count, 8)])
				nearest[start+i] = uint8(min(best, count-1))
			}
		}
		return nil
	})
	members := make([][]int32, count)
	for i, j := range nearest {
		members[j] = append(members[j], rows[i])
	}
	return members, err
}

func (p partitioner) separateStrays(rows []int32) (kept, strays []int32) {
	squared := p.roughlyFrom(p.points.Middle(rows), rows)
	limit := strayFactor * strayFactor * order.Median(slices.Clone(squared[:min(len(rows), 101)]))
	kept = rows[:0]
	for i, row := range rows {
		if squared[i] > limit {
			strays = append(strays, row)
		} else {
			kept = append(kept, row)
		}
	}
	return kept, strays
}

// sortOutward orders the rows by their distance from the middle of them all.
func (p partitioner) sortOutward(rows []int32) {
	keys := make([]uint64, len(rows))
	for i, squared := range p.roughlyFrom(p.points.Middle(rows), rows) {
		keys[i] = kernels.Key(float32(math.Sqrt(squared)), rows[i])
	}
	slices.Sort(keys)
	for i, key := range keys {
		_, rows[i] = kernels.SplitKey(key)
	}
}

// roughlyFrom returns about the squared distance of each of the rows from centre.
func (p partitioner) roughlyFrom(centre []float32, rows []int32) []float64 {
	dims := p.points.Dims
	if typical := kernels.Squared(p.points.Row(rows[0]), centre); dims < 8 || typical < 0x1p-50 || typical > 0x1p100 {
		return p.points.SquaredFrom(centre, rows)
	}
	pairs, parts, squared := make([]kernels.Pair, len(rows)), make([]float32, len(rows)), make([]float64, len(rows))
	for i, row := range rows {
		pairs[i].X = row
	}
	const run = 256 // short enough that the rows are still in cache for their tails
	for start := 0; start < len(rows); start += run {
		end, tail := min(start+run, len(rows)), dims&^7
		p.set.LowerSquared(p.points.Values, centre, dims, tail, pairs[start:end], parts[start:])
		for i := start; i < end; i++ {
			squared[i] = max(float64(parts[i]), 0)
			for d, x := range p.points.Row(rows[i])[tail:] {
				difference := float64(x - centre[tail+d])
				squared[i] += difference * difference
			}
		}
	}
	return squared
}
