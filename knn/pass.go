package knn

import (
	"math"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
)

// What a column costs a pass besides its pairs, counted in pairs: for its terms, and for packing it anew.
const termCost, packCost = 12, 32

// facing is one block of a pair, in one of its views.
type facing struct {
	*block
	*view
	toOther []float64 // each row's squared distance to the other's centre, or a little less
}

// meeting is two blocks in views of the same length.
type meeting struct {
	a, b     facing
	between  float64 // the squared distance between the centres
	farthest float64 // a squared distance that no pair exceeds
}

// meet measures the given rows of a and b, in their level-th views. The buffers hold the result until their next use.
func (w *worker) meet(a, b *block, level int, aRows, bRows []int32, buffers *[2][]float64) meeting {
	m := meeting{a: facing{block: a, view: a.views[level]}, b: facing{block: b, view: b.views[level]}}
	m.between = kernels.Squared(m.a.centre, m.b.centre)
	span := math.Sqrt(m.between) + m.a.radius + m.b.radius
	m.farthest = span * span * (1 + float64Slack)
	buffers[0], buffers[1] = hugepage.Resize(buffers[0], len(a.rows)), hugepage.Resize(buffers[1], len(b.rows))
	m.a.toOther, m.b.toOther = buffers[0], buffers[1]
	inFloat32 := m.farthest > 0x1p-50 && m.farthest < 0x1p120
	w.measure(&m.a, aRows, m.b.centre, inFloat32)
	w.measure(&m.b, bRows, m.a.centre, inFloat32)
	return m
}

func (w *worker) measure(f *facing, rows []int32, centre []float32, inFloat32 bool) {
	if !inFloat32 {
		w.set.SquaredFrom(centre, f.coords, f.toOther)
		return
	}
	if len(rows) == len(f.rows) {
		w.set.LowerFrom(centre, f.coords, f.toOther)
		return
	}
	for len(rows) > 0 {
		pairs := w.probes[:min(len(rows), rerankBatch)]
		for i := range pairs {
			pairs[i] = kernels.Pair{X: rows[i]}
		}
		w.set.LowerSquared(f.coords, centre, len(centre), len(centre), pairs, w.lower[:])
		for i, lower := range w.lower[:len(pairs)] {
			f.toOther[rows[i]] = float64(lower)
		}
		rows = rows[len(pairs):]
	}
}

func (m meeting) reversed() meeting { return meeting{m.b, m.a, m.between, m.farthest} }

// pass is a scan of some rows of block a against some of block b, its columns.
type pass struct {
	meeting
	rows, columns []int32
	bothWays      bool       // the columns take neighbours too
	order         *tileOrder // nil where both lists rise, and every tile is scanned
}

// newPass takes all of b as columns where that is cheaper than packing the given ones.
func (w *worker) newPass(m meeting, rows, columns []int32) pass {
	some, whole := pass{meeting: m, rows: rows, columns: columns}, pass{meeting: m, rows: rows, columns: w.all(m.b.block)}
	if whole.cost() < some.cost() {
		return whole
	}
	return some
}

// whole reports whether the columns are all of their block, in its order.
func (p *pass) whole() bool { return p.order == nil && len(p.columns) == len(p.b.rows) }

// triangular reports whether the pass is a whole block against itself, with each pair taken once.
func (p *pass) triangular() bool { return p.bothWays && p.a.block == p.b.block }

// cost is the pass's work, counted in pairs.
func (p *pass) cost() int {
	if len(p.rows) == 0 {
		return 0
	}
	perColumn := len(p.rows) + termCost
	if !p.whole() {
		perColumn += packCost
	}
	return perColumn * len(p.columns)
}

// probe is the i-th of count pairs that are spread over the pass.
func (p *pass) probe(i, count int) kernels.Pair {
	return kernels.Pair{X: p.rows[i*len(p.rows)/count], Y: p.columns[(101*i+7)%len(p.columns)]}
}

// cheapestView weighs the filter's cost in each view against the share of a sample of pairs that it would
// let through. A short head is enough for blocks that lie apart, and only the nearest need the longest.
func (w *worker) cheapestView(p *pass) (cheapest int) {
	// Costs are in dimensions of one pair in the filter. The 8-bit margin widens a bound by about a twentieth.
	const perPair, perSurvivor, widening = 24, 64, 1.05
	pairs := w.probes[:min(max(len(p.rows)*len(p.columns)/256, 32), rerankBatch)]
	for i := range pairs {
		pairs[i] = p.probe(i, len(pairs))
	}
	sampled, least := len(pairs), math.MaxInt
	for level, a := range p.a.views {
		cost := sampled * (a.dims + perPair)
		if cost >= least {
			break
		}
		pairs = w.screen(w.set, p, a, p.b.views[level], widening, pairs)
		if cost += len(pairs) * w.set.LowerCost * (p.a.longest().dims + perSurvivor); cost < least {
			cheapest, least = level, cost
		}
	}
	return cheapest
}
