package knn

import (
	"context"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
)

// With x = cA + u and y = cB + v, the squared distance splits as
//
//	|x-y|² = (|x-cB|² - |cA-cB|²) + |y-cA|² - 2 u·v
//
// so only u·v costs per pair. A tile computes it roughly, and passes every pair that
// might be within bound. Its error is at most a row's margin plus a column's;
// docs/exactness.md has the proof.

const (
	// A scan takes a chunk of columns past all its rows, so that the chunk's panels and points stay in cache.
	// A chunk has chunkSteps steps of panels, which is 24 KB at a width of 16. Where that is under
	// leastChunkPanels it has that many, as long as they are within mostChunkWords, the size of an L2 cache.
	chunkSteps, leastChunkPanels, mostChunkWords = 384, 8, 96 << 10
	// maxByteMargin is the share of a typical bound past which 8 bits let through
	// more pairs than their speed is worth.
	maxByteMargin = 0.5
	// fewFloatPasses is how often a block in 8 bits is packed as floats before they are worth their memory.
	fewFloatPasses = 8
)

// tiles is the state of a scan in one arithmetic.
type tiles[T kernels.Word] struct {
	filter        func(*kernels.Rows[T], kernels.Panels[T], []T, []T, []kernels.Hit) []kernels.Hit
	never         T                 // a term that no product makes up for
	rows          []kernels.Rows[T] // the pass's rows, a tile at a time
	words         []T               // the memory of those
	packed        kernels.Panels[T] // columns that no block keeps
	bases, limits []T
}

// encoding says how a pass's distances are written in a tile's arithmetic.
type encoding[T kernels.Word] struct {
	panels       kernels.Panels[T]
	load         func(dst []T, row int) // writes a row of the tile
	unit         float64                // the tile's units in a squared distance of 1
	outward      float64                // added to each term, to cover its rounding
	bias         []T                    // what each column's products are too large by, or nil
	rowMargin    margin
	columnMargin margin
}

// margin is the error that quantisation allows one side of a pass.
type margin struct {
	perOwn, perError float64
	errors           []float64 // nil for floats
}

// newMargin is that of view s, whose rows were rounded as own says, in products with those of another.
func newMargin(s *view, own *rounding, other *view, its *rounding) margin {
	// Any positive lengths give a true bound.
	const least = 0x1p-300
	spread, noise, otherSpread, otherNoise := max(s.spread, least), max(own.noise, least), max(other.spread, least), max(its.noise, least)
	return margin{otherNoise / spread, (otherSpread + otherNoise) / noise, own.errors}
}

// term is a row's part of the squared distance, less all that the tile may be wrong by on its account.
func (m *margin) term(toOther, own float64, i int, rounding float64) float64 {
	term := toOther - rounding*(toOther+own)
	if m.errors != nil {
		term -= m.perOwn*own + m.perError*m.errors[i]
	}
	return term
}

// largest bounds the margin of every row: no coordinate is rounded by more than half a step.
func (m *margin) largest(s *facing) float64 {
	return m.perOwn*s.radius*s.radius + m.perError*float64(s.dims)*s.bytes.Step*s.bytes.Step
}

func (w *worker) scan(ctx context.Context, p pass) error {
	if p.cost() == 0 {
		return nil
	}
	if len(p.a.views) > 1 {
		if level := w.cheapestView(&p); p.a.views[level] != p.a.view {
			p.meeting = w.meet(p.a.block, p.b.block, level, p.rows, p.columns, &w.passing)
		}
	}
	if e, ok := w.inBytes(p); ok {
		return scanTiles(ctx, w, p, &w.bytes, e)
	}
	return scanTiles(ctx, w, p, &w.floats, w.inFloats(p))
}

// inBytes encodes the pass in 8 bits, if that is safe from overflow and tight enough to pay.
func (w *worker) inBytes(p pass) (e encoding[int32], ok bool) {
	a, b := &p.a, &p.b
	if a.bytes == nil || b.bytes == nil {
		return e, false
	}
	typical := a.bounds.typical
	if p.bothWays {
		typical = min(typical, b.bounds.typical)
	}
	e = encoding[int32]{
		panels: b.bytes.Panels, unit: 1 / (2 * a.bytes.Step * b.bytes.Step), outward: 1, bias: b.bytes.Bias,
		rowMargin: newMargin(a.view, &a.inBytes, b.view, &b.inBytes), columnMargin: newMargin(b.view, &b.inBytes, a.view, &a.inBytes),
		load: a.bytes.LoadRow,
	}
	tight := 2*(a.inBytes.noise*b.spread+b.inBytes.noise*a.spread) <= maxByteMargin*typical
	fits := (p.farthest+e.rowMargin.largest(a)+e.columnMargin.largest(b))*e.unit < 1<<27
	if tight && fits && !p.whole() {
		w.bytes.packed.Gather(w.set, e.panels, p.columns)
		e.panels = w.bytes.packed
	}
	return e, tight && fits
}

// floatPanels returns the pass's columns as floats, from their block if it keeps them.
func (w *worker) floatPanels(p pass) kernels.Panels[float32] {
	b := p.b.view
	if p.whole() && w.keepsFloats(b, p.columns) {
		return b.floats
	}
	w.packFloats(&w.floats.packed, b, p.columns)
	return w.floats.packed
}

// keepsFloats counts a pass over all of b, and packs b for good once that is worth the memory.
func (w *worker) keepsFloats(b *view, all []int32) bool {
	b.packing.Lock()
	defer b.packing.Unlock()
	if b.floatPasses++; b.bytes != nil && b.floatPasses <= fewFloatPasses {
		return false
	}
	if len(b.floats.Words) == 0 {
		w.packFloats(&b.floats, b, all)
	}
	return true
}

func (w *worker) inFloats(p pass) encoding[float32] {
	a, b := &p.a, &p.b
	unit := kernels.ScaleTo(p.farthest, 80)
	scale := 2 * unit / b.floatScale()
	if b.radius == 0 {
		scale = 0 // every product is 0, and floatScale says nothing of the units
	}
	return encoding[float32]{
		panels: w.floatPanels(p), unit: unit, outward: float64(a.dims) * 0x1p-80, // covers underflow
		load: func(dst []float32, row int) {
			w.set.Scatter(dst, kernels.TileRows, a.point(row), a.centre, scale)
		},
	}
}

// floatRounding is twice the relative error of a float32 tile's sum.
func (v *view) floatRounding() float64 { return float64(v.dims+8) * 0x1p-23 }

// inflated is a row's bound as the tiles take it: finite, and widened for rounding.
func (p *pass) inflated(s *facing, i int32, rounding float64) float64 {
	bound := s.bounds.bound(i)
	if bound > p.farthest {
		bound = p.farthest
	}
	return bound * (1 + rounding)
}

func scanTiles[T kernels.Word](ctx context.Context, w *worker, p pass, t *tiles[T], e encoding[T]) error {
	rounding, columns := p.a.floatRounding(), e.panels.Len()
	// Only float32 tiles on the longest view leave nothing for a second look to rule out.
	rough := e.rowMargin.errors != nil || p.a.view != p.a.longest()
	t.setColumns(&p, &e, rounding)
	t.setRows(&p, &e, rounding)
	depth, width := e.panels.Depth, w.set.Width
	chunk := width * max(1, chunkSteps/depth, min(leastChunkPanels, mostChunkWords/(depth*width)))
	w.hits = hugepage.Resize(w.hits, w.set.MaxHits(min(chunk, columns)))
	for start := 0; start < columns; start += chunk {
		end, rows := min(start+chunk, columns)/width, p.rows
		if p.triangular() {
			rows = rows[:min(start+chunk, len(rows))]
		}
		for first := 0; first < len(rows); first += kernels.TileRows {
			n := first / kernels.TileRows
			tile, group := &t.rows[n], p.rows[first:min(first+kernels.TileRows, len(p.rows))]
			for r, i := range group {
				w.tileRows[r], tile.Terms[0][r] = i, T(p.inflated(&p.a, i, rounding)*e.unit+e.outward)
			}
			begin := start
			if p.triangular() {
				begin = max(start, first)
			}
			for from, to := p.order.next(n, begin/width, end); from < to; from, to = p.order.next(n, to, end) {
				at := from * width
				hits := t.filter(tile, e.panels.Slice(at, to*width), t.bases[at:], t.limits[at:], w.hits)
				w.pairs = w.set.AppendPairs(w.pairs, hits, &w.tileRows, p.columns[at:])
			}
			if len(w.pairs) >= rerankBatch || first+kernels.TileRows >= len(rows) {
				w.rerank(&p, rough)
				if err := ctx.Err(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (t *tiles[T]) setColumns(p *pass, e *encoding[T], rounding float64) {
	if columns := e.panels.Len(); cap(t.bases) < columns {
		t.bases, t.limits = kernels.Aligned[T](2*columns), kernels.Aligned[T](2*columns)
	}
	margin, unit, outward, biases := e.columnMargin, e.unit, e.outward, e.bias
	toOther, own, bases, limits := p.b.toOther, p.b.own, t.bases[:len(p.columns)], t.limits[:len(p.columns)]
	for j, column := range p.columns {
		var bias T
		if biases != nil {
			bias = biases[column]
		}
		term := margin.term(toOther[column], own[column], int(column), rounding)
		bases[j], limits[j] = T(outward-term*unit)-bias, -t.never
		if p.bothWays {
			limits[j] = T(outward+(p.inflated(&p.b, column, rounding)-term)*unit) - bias
		}
	}
	for j := len(p.columns); j < e.panels.Len(); j++ {
		t.bases[j], t.limits[j] = -t.never, -t.never
	}
}

// setRows loads the rows of the pass, with all but their bounds, which tighten as it goes.
func (t *tiles[T]) setRows(p *pass, e *encoding[T], rounding float64) {
	count, size := (len(p.rows)+kernels.TileRows-1)/kernels.TileRows, kernels.TileRows*e.panels.Depth
	t.rows, t.words = hugepage.Resize(t.rows, count), hugepage.Resize(t.words, count*size)
	clear(t.words[(count-1)*size:])
	for n := range t.rows {
		tile := &t.rows[n]
		tile.Words = t.words[n*size:][:size]
		for r := range kernels.TileRows {
			tile.Terms[0][r], tile.Terms[1][r] = 0, t.never
			if at := n*kernels.TileRows + r; at < len(p.rows) {
				i := int(p.rows[at])
				e.load(tile.Words[r:], i)
				tile.Terms[1][r] = T((e.rowMargin.term(p.a.toOther[i], p.a.own[i], i, rounding)-p.between*(1+rounding))*e.unit - e.outward)
			}
		}
	}
}
