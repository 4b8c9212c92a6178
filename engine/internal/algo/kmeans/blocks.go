package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/parallel"
)

const (
	blockPoints = kernels.BlockColumns
	tileValues  = kernels.TileRows * blockPoints
	// farAway is the squared length of the rows that fill up the last tile of centres.
	farAway = 0x1p120
	// sureShare of a measured slack is kept, and the rest covers the rounding of all that is taken from it.
	sureShare = 0.999
)

// blocks assigns points among many centres, of which some always move far enough to use up every point's lead.
// Near points form blocks and near centres form tiles, and a block measures only the tiles that may have come within its reach.
type blocks struct {
	cloud
	centres  []float32
	clusters []int32

	order  []int32 // the points, block by block; the last repeats to fill its block
	panels kernels.Panels[float32]
	norms  []float32
	// reaches bounds from above the distance from each point of order to its centre.
	reaches []float32

	tour  []int // the centres, tile by tile
	tiles []*kernels.Rows[float32]
	// slack has a row for each block. It bounds from below how far each tile's centres are beyond the points' reaches.
	slack []float32

	tileSteps []float32
	packed    bool
	scratch   []blockScratch
}

// blockScratch is one worker's room.
type blockScratch struct {
	tiles   []int
	squared []float32
	least   kernels.ColumnLeast
}

// newBlocks groups the points by their clusters, which it goes on to update.
func (c cloud) newBlocks(centres []float32, clusters []int32) *blocks {
	b := &blocks{cloud: c, centres: centres, clusters: clusters, tour: c.tourOf(centres)}
	next, placed := make([]int, len(b.tour)), 0
	for _, cluster := range clusters {
		next[cluster]++
	}
	for _, cluster := range b.tour {
		next[cluster], placed = placed, placed+next[cluster]
	}
	count := (c.len() + blockPoints - 1) / blockPoints
	b.order = make([]int32, count*blockPoints)
	for i, cluster := range clusters {
		b.order[next[cluster]] = int32(i)
		next[cluster]++
	}
	for at := c.len(); at < len(b.order); at++ {
		b.order[at] = b.order[at-1]
	}
	b.panels.Reset(c.set, len(b.order), c.dims)
	b.norms, b.reaches = make([]float32, len(b.order)), make([]float32, len(b.order))
	for range slices.Chunk(b.tour, kernels.TileRows) {
		tile := kernels.NewRows[float32](c.dims)
		for r := range tile.Terms[0] {
			tile.Terms[0][r] = farAway
		}
		b.tiles = append(b.tiles, tile)
	}
	b.tileSteps, b.slack = make([]float32, len(b.tiles)), make([]float32, count*len(b.tiles))
	return b
}

// tourOf orders the centres so that each tile holds those nearest to the first of the tile before it.
func (c cloud) tourOf(centres []float32) (tour []int) {
	c.points = centres
	panels, norms := c.pack(centres)
	rows, squared := kernels.NewRows[float32](c.dims), make([]float32, kernels.TileRows*panels.Len())
	for from := 0; len(tour) < c.len(); from = tour[max(0, len(tour)-kernels.TileRows)] {
		c.load(rows, []int{from})
		c.set.Distances(rows, panels, norms, squared)
		for range min(kernels.TileRows, c.len()-len(tour)) {
			nearest, _, _ := c.set.TwoLeast(squared[:c.len()])
			tour, squared[nearest], norms[nearest] = append(tour, nearest), farAway, farAway
		}
	}
	return tour
}

func (b *blocks) reassign(ctx context.Context, steps []float32, threads int) error {
	clear(b.tileSteps)
	for at, centre := range b.tour {
		t := at / kernels.TileRows
		if b.tileSteps[t] = max(b.tileSteps[t], steps[centre]); steps[centre] > 0 || !b.packed {
			b.loadRow(b.tiles[t], at%kernels.TileRows, b.centres[centre*b.dims:][:b.dims])
		}
	}
	b.scratch = hugepage.Resize(b.scratch, parallel.Workers(threads))
	err := parallel.Spans(ctx, threads, len(b.order), pointsInTask, func(worker, start, end int) error {
		for at := start; at < end && !b.packed; at++ {
			b.norms[at] = float32(b.set.Scatter(b.panels.Column(at), b.panels.Width, b.row(int(b.order[at])), b.origin, b.scale))
		}
		for ; start < end; start += blockPoints {
			b.update(start, &b.scratch[worker])
		}
		return nil
	})
	b.packed = true
	return err
}

// update reassigns the block that begins at a place in the order. It measures the tiles that have used up
// their slack, among which are those of the points' own centres, and then those that the new reaches extend to.
func (b *blocks) update(start int, s *blockScratch) {
	slack, moved := b.slack[start/blockPoints*len(b.tiles):][:len(b.tiles)], !b.packed
	for t, step := range b.tileSteps {
		slack[t] -= step
		moved = moved || step > 0 && slack[t] <= 0
	}
	if !moved {
		return
	}
	s.tiles, s.squared = s.tiles[:0], hugepage.Resize(s.squared, len(b.tiles)*tileValues)[:0]
	b.measure(start, s, slack, 0)
	norms, reaches := b.norms[start:][:blockPoints], (*[blockPoints]float32)(b.reaches[start:])
	var growth float32
	for j, first := range &s.least.First {
		reach := float32(math.Sqrt(math.Abs(float64(first)) + float64(2*closeCall*(norms[j]+first))))
		if reach-reaches[j] > growth {
			growth = reach - reaches[j]
		}
		reaches[j] = reach
	}
	b.measure(start, s, slack, growth)
	for j, i := range b.order[start:][:blockPoints] {
		first := s.least.First[j]
		if doubt := closeCall * (norms[j] + first); s.least.Second[j]-first <= doubt {
			b.clusters[i] = b.decide(s, j, int(i), doubt)
		} else {
			b.clusters[i] = b.centreAt(s, int(s.least.Row[j]))
		}
	}
	for at, t := range s.tiles {
		slack[t] = sureShare * b.set.LeastExcess((*[tileValues]float32)(s.squared[at*tileValues:]), reaches)
	}
}

// measure takes a loss from the block's slack, and adds the tiles that have none left to those measured.
func (b *blocks) measure(start int, s *blockScratch, slack []float32, loss float32) {
	panels, before := b.panels.Slice(start, start+blockPoints), len(s.tiles)
	for t := range slack {
		if slack[t] -= loss; slack[t] <= 0 {
			at := len(s.squared)
			s.tiles, s.squared, slack[t] = append(s.tiles, t), s.squared[:at+tileValues], math.MaxFloat32
			b.set.Distances(b.tiles[t], panels, b.norms[start:], s.squared[at:])
		}
	}
	if len(s.tiles) > before {
		b.set.LeastInColumns(s.squared, &s.least)
	}
}

// centreAt is the centre of a row of the tiles just measured.
func (b *blocks) centreAt(s *blockScratch, row int) int32 {
	return int32(b.tour[s.tiles[row/kernels.TileRows]*kernels.TileRows+row%kernels.TileRows])
}

// decide settles a close call for point i, in column j, by exact distances. Of equally near centres it takes the first.
func (b *blocks) decide(s *blockScratch, j, i int, doubt float32) (best int32) {
	least := float32(math.MaxFloat32)
	for row := range len(s.tiles) * kernels.TileRows {
		if s.squared[row*blockPoints+j]-s.least.First[j] > max(0, doubt) {
			continue
		}
		centre := b.centreAt(s, row)
		if squared := float32(b.squared(b.row(i), b.centres[int(centre)*b.dims:])); squared < least || squared == least && centre < best {
			best, least = centre, squared
		}
	}
	return best
}
