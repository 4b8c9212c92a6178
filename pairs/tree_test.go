package pairs

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/biogauge/biogauge/internal/kernels"
)

// A few points spread over a large tree reach every level of it, which real columns do only from
// tens of millions of rows.
func TestKernelsAtEveryDepth(t *testing.T) {
	const rows, held = 500, 100
	random := rand.New(rand.NewPCG(1, 2))
	for _, last := range []uint32{1<<16 - 1, 1 << 16, 1<<20 - 1, 1 << 20, 1<<24 - 1, 1 << 24, 1<<28 + 1<<26} {
		var points []uint32
		for len(points) < 3*rows {
			if point := min(last, random.Uint32N(last+last/8)); point == last || !slices.Contains(points, point) {
				points = append(points, point)
			}
		}
		var b block
		var want dominance
		limit := uint32(held)
		for i := range rows {
			limit += random.Uint32N(5)
			b.xLows[i], b.yLows[i], b.yHighs[i] = limit, points[random.IntN(len(points))], random.Uint32N(last+1)
			for _, point := range points[:limit] {
				want.add(dominance{uint64(oneIf(point < b.yLows[i])), uint64(oneIf(point < b.yHighs[i]))})
			}
		}
		var counting tree
		for _, set := range kernels.All() {
			counting.reset(last, points[:held])
			if got := kernelFor(set.Level)(&counting, points, &b, rows); got != want {
				t.Errorf("%s, positions up to %d: got %v, want %v", set.Name, last, got, want)
			}
		}
	}
}

// Two billion rows in a 2 x 2 table: tau-b is then the phi coefficient, and z² is (n-1) phi².
func TestTauOfBillionsOfRows(t *testing.T) {
	const same, crossed = 500_010_000, 499_990_000
	two := &levels{values: []float64{0, 1}}
	g := grid{two, two, [][]uint32{{0, 0, 0}, {0, same, same + crossed}, {0, same + crossed, 2 * (same + crossed)}}}
	got := g.compare(0, 0).tau()
	if got.Concordant != same*same || got.Discordant != crossed*crossed || !near(got.B, 2e-5, 1e-19) ||
		!near(got.PValue, 0.3710933696, 1e-9) {
		t.Errorf("got %+v", got)
	}
}
