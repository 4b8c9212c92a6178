package knn

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
)

const (
	// A patch of levels stays in a 512 KB cache while its rows and then its columns are counted.
	// Both sides are whole runs of a ladder, and whole tiles of every kernel.
	patchRows, patchColumns = 384, 384
	// widePatch is the width of a patch whose columns are not counted. Its levels need not be kept.
	widePatch = 3 * patchColumns
	// The distances that matter to a pass have the levels from topLevel down to -topLevel.
	// The rest of an int16 is room for the rounding of a patch's Scale and Offset.
	topLevel = 32_000
	// leastSpan is the least share of the greatest squared distance that the levels cover.
	// It keeps Offset under 2^32, and so its rounding within that room, and every level under 2^31.
	leastSpan = 0x1p-16
	// levelRounding covers float32, as a share of the sum Q of the squared distances from a pair's two rows to both centres.
	// In units of Q/2^24, the terms and their sum are wrong by 8, the product by 4, the level by 2, and a rung with its ties by 9.
	levelRounding = 0x1p-19
)

// ladderPass computes distances between two blocks in 16 bits, and counts them on ladders.
// A distance too near a threshold for the tiles to tell is measured again.
type ladderPass struct {
	patch              kernels.Patch
	gathered           kernels.Panels[int32]
	columnTerms, units []float32
	tiles              []kernels.ShortRows
	levels, turned     []int16
	rows, columns      ladderSide
	doubted            []kernels.Pair
	depths             [patchColumns]float32
}

// ladderSide is the rows or the columns of a pass.
type ladderSide struct {
	own, other *block
	against    []int32
	climbers   []kernels.Climber
	terms      []float64       // each one's part of its levels
	doubts     [][]kernels.Hit // for each of a row's ladders
}

// climb adds the columns, which are rows of block b, to the tallies of some rows of block a.
// It also adds those rows to the tallies of the first so many shared columns.
func (w *countWorker) climb(ctx context.Context, m meeting, rows, columns []int32, shared int) error {
	if len(rows) == 0 || len(columns) == 0 {
		return nil
	}
	p := &w.ladderPass
	if p.levels == nil {
		p.allocate(w.dims)
	}
	w.needShorts(m.a.view)
	w.needShorts(m.b.view)
	p.setScale(m, max(m.a.tally.longestReach(rows), m.b.tally.longestReach(columns[:shared])))
	p.rows.reset(m, rows, columns, float64(p.patch.Scale))
	p.columns.reset(m.reversed(), columns, rows, float64(p.patch.Scale))
	panels := p.loadColumns(w.set, m.b.shorts, columns)
	for first := 0; first < len(rows); first += patchRows {
		climbers := p.rows.climbers[first:min(first+patchRows, len(rows))]
		p.loadRows(m, first, len(climbers))
		for start, width := 0, 0; start < len(p.columnTerms); start += width {
			// A search's bounds fall fastest in its own block, and follow only between patches.
			if width = patchColumns; start >= shared && m.a.block != m.b.block {
				width = widePatch
			}
			width = min(width, len(p.columnTerms)-start)
			w.climbRows(climbers, panels, start, width, start < shared)
			if start < shared {
				w.climbColumns(p.columns.climbers[start:min(start+width, shared)], first, climbers, width)
				w.settleDoubts(&p.columns)
			}
			w.settleDoubts(&p.rows)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (p *ladderPass) allocate(dims int) {
	p.levels, p.turned = kernels.Aligned[int16](patchRows*patchColumns), kernels.Aligned[int16](kernels.TransposedColumns*patchRows)
	for range patchRows / kernels.TileRows {
		p.tiles = append(p.tiles, kernels.ShortRows{Words: make([]int32, kernels.TileRows*kernels.ShortDepth(dims))})
	}
}

func (t *tally) longestReach(rows []int32) (longest float64) {
	for _, i := range rows {
		if t.reaches[i] > longest {
			longest = t.reaches[i]
		}
	}
	return longest
}

// setScale spreads the levels from the least distance between the blocks to the greatest that is within reach.
func (p *ladderPass) setScale(m meeting, reach float64) {
	gap := max(math.Sqrt(m.between)-m.a.radius-m.b.radius, 0)
	scale := 2 * topLevel / max(min(reach*reach, m.farthest)-gap*gap, leastSpan*m.farthest)
	p.patch.Scale, p.patch.Offset = float32(scale), float32(topLevel+gap*gap*scale)
}

// reset lists some rows of block a. Their terms are lowered by all that the tile may be wrong by on their account, as in a filter.
func (side *ladderSide) reset(m meeting, members, against []int32, scale float64) {
	side.own, side.other, side.against = m.a.block, m.b.block, against
	side.climbers, side.terms = hugepage.Resize(side.climbers, len(members)), hugepage.Resize(side.terms, len(members))
	margin, shortfall := newMargin(m.a.view, &m.a.inShorts, m.b.view, &m.b.inShorts), 2*kernels.LowerShortfall(len(m.a.centre))
	for j, i := range members {
		// A twentieth of a level covers the rounding of topLevel, and underflow.
		const least = 0.05
		toOther := m.a.toOther[i]
		term := margin.term(toOther, m.a.own[i], int(i), levelRounding)
		side.terms[j] = least - term*scale
		side.climbers[j] = kernels.Climber{Row: i, Window: float32(2*least + (2*(toOther-term)+shortfall*toOther)*scale)}
	}
}

// loadColumns pads the columns to whole runs. The padding gets NoLevel from its terms, whatever its words hold.
func (p *ladderPass) loadColumns(set *kernels.Set, shorts *kernels.Shorts, columns []int32) kernels.Panels[int32] {
	padded := kernels.RoundUp(len(columns), kernels.LadderRun)
	p.columnTerms, p.units = hugepage.Resize(p.columnTerms, padded), hugepage.Resize(p.units, padded)
	for j, column := range columns {
		p.columnTerms[j], p.units[j] = float32(p.columns.terms[j]), shorts.Units[column]
	}
	for j := len(columns); j < padded; j++ {
		p.columnTerms[j], p.units[j] = float32(math.Inf(-1)), 0
	}
	if len(columns) == len(shorts.Units) && slices.IsSorted(columns) {
		return shorts.Panels
	}
	p.gathered.Reset(set, padded, shorts.Depth) // room for the padding, which may be more than a panel
	p.gathered.Gather(set, shorts.Panels, columns)
	p.gathered.Words = p.gathered.Words[:padded*shorts.Depth]
	return p.gathered
}

func (p *ladderPass) loadRows(m meeting, first, count int) {
	a, scale := m.a.shorts, float64(p.patch.Scale)
	common, perUnit := float64(p.patch.Offset)+m.between*scale, 2*scale/a.Scale/m.b.shorts.Scale
	for i, climber := range p.rows.climbers[first:][:count] {
		tile, r := &p.tiles[i/kernels.TileRows], i%kernels.TileRows
		a.LoadRow(tile.Words[r:], int(climber.Row))
		tile.Terms[0][r], tile.Terms[2][r] = float32(common+p.rows.terms[first+i]), float32(perUnit*float64(a.Units[climber.Row]))
	}
}

// face sets the patch for the side that is counted against the climbers, of which the first has the given place.
func (p *ladderPass) face(climbers []kernels.Climber, first int) *kernels.Patch {
	var window float32
	for _, climber := range climbers {
		if climber.Window > window {
			window = climber.Window
		}
	}
	p.patch.Window, p.patch.Column = window, int32(first)
	return &p.patch
}

// climbRows computes a patch, and counts its rows. It keeps the levels only if the columns need them.
func (w *countWorker) climbRows(climbers []kernels.Climber, panels kernels.Panels[int32], start, width int, keep bool) {
	p := &w.ladderPass
	patch := p.face(p.columns.climbers[start:min(start+width, len(p.columns.climbers))], start)
	seeding := start == 0 && p.rows.own == p.rows.other && p.rows.own.lists != nil
	panels = panels.Slice(start, start+width)
	for i := 0; i < len(climbers); i += kernels.TileRows {
		levels, group := p.levels, climbers[i:min(i+kernels.TileRows, len(climbers))]
		if keep {
			levels = levels[i*width:]
		}
		w.set.Levels(&p.tiles[i/kernels.TileRows], panels, p.columnTerms[start:], p.units[start:], levels)
		if seeding {
			w.seedSearch(p.rows.own, group, levels, width, patch)
		}
		p.rows.count(w.set, group, levels, width, patch)
	}
}

// climbColumns counts some columns of the patch, against its rows.
func (w *countWorker) climbColumns(columns []kernels.Climber, first int, rows []kernels.Climber, width int) {
	p := &w.ladderPass
	padded, patch := kernels.RoundUp(len(rows), kernels.LadderRun), p.face(rows, first)
	for i := len(rows) * width; i < padded*width; i++ {
		p.levels[i] = kernels.NoLevel
	}
	for j := 0; j < len(columns); j += kernels.TransposedColumns {
		w.set.Transpose(p.turned, padded, p.levels[j:], width, padded)
		p.columns.count(w.set, columns[j:min(j+kernels.TransposedColumns, len(columns))], p.turned, padded, patch)
	}
}

func (side *ladderSide) count(set *kernels.Set, climbers []kernels.Climber, levels []int16, width int, patch *kernels.Patch) {
	for at := range side.own.tally.ladders {
		if at == len(side.doubts) {
			side.doubts = append(side.doubts, make([]kernels.Hit, 0, patchRows*widePatch/kernels.LadderRun))
		}
		l := &side.own.tally.ladders[at]
		side.doubts[at] = set.Climb(side.doubts[at], l.sums, l.rungs, climbers, levels, width, patch)
	}
}

func (w *countWorker) settleDoubts(side *ladderSide) {
	for at, doubts := range side.doubts {
		w.doubted, side.doubts[at] = w.set.AppendPairs(w.doubted[:0], doubts, nil, side.against), doubts[:0]
		for pairs := range slices.Chunk(w.doubted, rerankBatch) {
			w.settle(side.own, side.other, at, pairs)
		}
	}
}

// seedSearch bounds the search of some rows by their first levels within their own block.
// Their greatest threshold alone would let most of those through.
func (w *countWorker) seedSearch(b *block, climbers []kernels.Climber, levels []int16, width int, patch *kernels.Patch) {
	depths := w.depths[:width]
	for j, climber := range climbers {
		for column, level := range levels[j*width:][:len(depths)] {
			depths[column] = float32(topLevel - int32(level)) // within a block, distance 0 has topLevel
		}
		const most = 2 * topLevel
		if cut := cutBelow(w.set, depths, w.graph.K, most); cut < most {
			squared := float64(cut+1+climber.Window+patch.Window) * (1 + levelRounding) / float64(patch.Scale)
			b.lists.setLimit(climber.Row, min(b.lists.limits[climber.Row], kernels.Key(w.distance.reported(squared), math.MaxInt32)))
			b.tally.followSearch(climber.Row)
		}
	}
}
