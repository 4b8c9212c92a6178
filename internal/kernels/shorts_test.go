package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/biogauge/biogauge/internal/guardpage"
)

func TestShortSumsAreWithinTheirRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, set := range All() {
		for _, dims := range []int{1, 2, 3, 50, 513} {
			const count = 70
			vectors, lengths, origin := make([][]float32, count), make([]float64, count), make([]float32, dims)
			var panels Panels[int32]
			panels.Reset(set, count, ShortDepth(dims))
			panels.Words = guardpage.After(t, panels.Words)
			rows := &ShortRows{Words: guardpage.After(t, make([]int32, TileRows*panels.Depth))}
			perColumn := func() []float32 { return guardpage.After(t, make([]float32, panels.Len())) }
			units, norms := perColumn(), perColumn()
			for j := range vectors {
				vectors[j] = make([]float32, dims)
				for d := range dims {
					vectors[j][d] = float32(math.Ldexp(rng.NormFloat64(), j%3-5)) * float32(min(j, 1)) // the first is zero
				}
				lengths[j] = Squared(vectors[j], origin)
				units[j], norms[j] = set.ScatterShorts(panels.Column(j), set.Width, vectors[j], lengths[j]), float32(lengths[j])
				if j < TileRows { // a row with itself makes the greatest product
					rows.Terms[2][j] = -2 * set.ScatterShorts(rows.Words[j:], TileRows, vectors[j], lengths[j])
				}
			}
			for _, f := range []Function{Root, Gaussian} {
				// One row at a time is let through, so that the columns' sums are its values. The 1 keeps them from 0.
				for i, row := range vectors[:TileRows] {
					copy(rows.Terms[1][:], slices.Repeat([]float32{math.MaxFloat32}, TileRows))
					rows.Terms[0][i], rows.Terms[1][i] = float32(lengths[i]+1), 0.5
					var rowSums RowSums
					values := perColumn()
					hits := set.ShortSums(f, rows, panels, norms, units, &rowSums, values, guardpage.After(t, make([]Hit, set.MaxHits(count))))
					if len(hits) != (TileRows-1)*panels.Len()/set.Width || !near(total(rowSums[i][:]), float64(total(values))) {
						t.Fatalf("%s, %d dimensions, row %d: %d hits, and sums %v against %v", set.Name, dims, i, len(hits), rowSums[i], values)
					}
					for j, column := range vectors {
						// Each side's rounding has a standard deviation of at most 9e-6 of the two lengths, and f's slope is at most 1/2.
						want := f.At(1 + Squared(row, column))
						if math.Abs(float64(values[j])-want) > 5e-5*math.Sqrt(lengths[i]*lengths[j])+1e-6*want {
							t.Fatalf("%s, %d dimensions, row %d, column %d: got %v, want %v", set.Name, dims, i, j, values[j], want)
						}
					}
				}
			}
		}
	}
}

func TestEveryKernelWritesTheSameShorts(t *testing.T) {
	rng, sets := rand.New(rand.NewPCG(5, 5)), All()
	for dims := 1; dims <= 40; dims++ {
		x := guardpage.After(t, make([]float32, dims))
		for d := range x {
			x[d] = float32(rng.NormFloat64())
		}
		x[rng.IntN(dims)] *= -50 // so that the largest coordinate sets the unit
		scatter := func(set *Set) ([]int32, float32) {
			words := guardpage.After(t, make([]int32, 3*ShortDepth(dims)-2))
			return words, set.ScatterShorts(words, 3, x, Squared(x, make([]float32, dims)))
		}
		want, wantUnit := scatter(sets[len(sets)-1])
		for _, set := range sets {
			if got, unit := scatter(set); unit != wantUnit || !slices.Equal(got, want) {
				t.Fatalf("%s, %d dimensions: got %v of %v, want %v of %v", set.Name, dims, got, unit, want, wantUnit)
			}
		}
	}
}

func total(values []float32) float32 {
	sum := 0.0
	for _, value := range values {
		sum += float64(value)
	}
	return float32(sum)
}

func TestLevelsAreTheRoundedDistancesOfTheShorts(t *testing.T) {
	checkFenced(t, []int{1, 2, 3, 50, 513}, func(f fence, set *Set, rng *rand.Rand, dims int) any {
		const count = 70
		stride := Stride(dims)
		points, centre, radius := make([]float32, count*stride), make([]float32, stride), 0.0
		for at := range points {
			if at%stride < dims && at >= stride { // the first is the centre
				points[at] = float32(rng.NormFloat64() / math.Sqrt(float64(dims)))
				radius = max(radius, math.Sqrt(Squared(points[at/stride*stride:][:stride], centre)))
			}
		}
		shorts := set.PackShorts(points, centre, dims, radius)
		panels := shorts.Panels
		panels.Words = fenced(f, panels.Words)
		norms, units := fencedFill(f, panels.Len(), func() float32 { return float32(rng.IntN(80_000) - 40_000) }), fenced(f, make([]float32, panels.Len()))
		copy(units, shorts.Units)
		norms[1], norms[2] = float32(math.Inf(-1)), -1e20
		const scale = 5000
		rows, levels := &ShortRows{Words: fenced(f, make([]int32, TileRows*panels.Depth))}, fenced(f, make([]int16, TileRows*panels.Len()))
		for i := range TileRows {
			shorts.LoadRow(rows.Words[i:], i)
			rows.Terms[0][i], rows.Terms[2][i] = float32(100*i), float32(scale*float64(shorts.Units[i])/shorts.Scale/shorts.Scale)
		}
		set.Levels(rows, panels, norms, units, levels)
		for i := range TileRows {
			for j := range count {
				x, y := points[i*stride:][:stride], points[j*stride:][:stride]
				xx, yy, xError, yError := Squared(x, centre), Squared(y, centre), math.Sqrt(shorts.Errors[i]), math.Sqrt(shorts.Errors[j])
				want := min(max(float64(rows.Terms[0][i]+norms[j])+scale*(xx+yy-Squared(x, y))/2, math.MinInt16), math.MaxInt16)
				bound := scale * (math.Sqrt(xx)*yError + math.Sqrt(yy)*xError + xError*yError)
				if got := levels[i*panels.Len()+j]; math.Abs(float64(got)-want) > 0.52+bound || yError > 1.6e-5*math.Sqrt(yy*float64(dims)) {
					t.Fatalf("%s, %d dimensions, row %d, column %d: got %d, want %v within %v", set.Name, dims, i, j, got, want, bound)
				}
			}
		}
		return levels
	})
}

func TestTheProductOfShortsFitsAnInt32AtAnyWidth(t *testing.T) {
	for _, dims := range []int{1, 2, 50, 478_400, 1 << 20} { // at the fourth, every coordinate is rounded up by half a unit
		x, words := slices.Repeat([]float32{1}, dims), make([]int32, ShortDepth(dims))
		All()[0].ScatterShorts(words, 1, x, float64(dims))
		if short := int64(int16(words[0])); short*short*int64(dims) > math.MaxInt32 {
			t.Errorf("%d dimensions of %d overflow", dims, short)
		}
	}
}
