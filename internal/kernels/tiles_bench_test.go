package kernels

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const benchColumns = 1536

// peakSteps measures the tile steps a second that the core can retire with no loads.
func peakSteps(peak func(steps int)) float64 {
	const steps = 1 << 18
	best := time.Hour
	for range 20 {
		start := time.Now()
		peak(steps)
		best = min(best, time.Since(start))
	}
	return steps / best.Seconds()
}

// benchTiles runs one tile kernel over a sweep of dimensions; stepDims of them make one step.
func benchTiles(b *testing.B, set *Set, peak func(int), stepDims int, prepare func(depth int) (call func())) {
	for _, dims := range []int{2, 10, 30, 50, 100} {
		b.Run(fmt.Sprintf("%s/dims=%d", set.Name, dims), func(b *testing.B) {
			depth := (dims + stepDims - 1) / stepDims
			call := prepare(depth)
			b.ReportAllocs()
			for b.Loop() {
				call()
			}
			calls := float64(b.N) / b.Elapsed().Seconds()
			b.ReportMetric(calls*TileRows*benchColumns/1e9, "Gpairs/s")
			if peak != nil {
				b.ReportMetric(100*calls*float64(depth*benchColumns/set.Width)/peakSteps(peak), "%peak")
			}
		})
	}
}

func benchFilter[T Word](set *Set, next func() T, filter func(*Rows[T], Panels[T], []T, []T, []Hit) []Hit) func(int) func() {
	return func(depth int) func() {
		rows, panels := randomTile(set, benchColumns, depth, next)
		bases, limits, hits := Aligned[T](benchColumns), Aligned[T](benchColumns), make([]Hit, set.MaxHits(benchColumns))
		return func() { filter(rows, panels, bases, limits, hits) }
	}
}

// floatSets leaves out the set that differs from the next in its 8-bit tile alone.
func floatSets() []*Set {
	return slices.DeleteFunc(slices.Clone(All()), func(set *Set) bool { return set.filterBytes != nil && set.byteForm != halfSums })
}

func BenchmarkNeighbourTile(b *testing.B) {
	for _, set := range floatSets() {
		benchTiles(b, set, set.peak, 1, benchFilter(set, rand.Float32, set.Filter))
	}
}

func BenchmarkByteTile(b *testing.B) {
	for _, set := range All() {
		prepare := benchFilter(set, rand.Int32, set.FilterBytes)
		if set.byteForm == halfSums {
			benchTiles(b, set, set.peakBytes, 4, func(depth int) func() { return prepare(1 + depth) })
		} else if set.filterBytes != nil {
			benchTiles(b, set, set.peakBytes, 4, prepare)
		}
	}
}

func benchSums(b *testing.B, f Function) {
	for _, set := range floatSets() {
		benchTiles(b, set, set.peak, 1, func(depth int) func() {
			rows, panels := randomTile(set, benchColumns, depth, func() float32 { return rand.Float32() / 4 })
			norms, sums, hits := Aligned[float32](benchColumns), Aligned[float32](benchColumns), make([]Hit, set.MaxHits(benchColumns))
			copy(rows.Terms[1][:], slices.Repeat([]float32{1e-9}, TileRows))
			rowSums := new(RowSums)
			return func() { set.Sums(f, rows, panels, norms, rowSums, sums, hits) }
		})
	}
}

func BenchmarkSilhouetteTile(b *testing.B) { benchSums(b, Root) }
func BenchmarkMMDTile(b *testing.B)        { benchSums(b, Gaussian) }

// benchItems runs a kernel that handles so many items a call, for each set and size.
func benchItems(b *testing.B, sizes []int, prepare func(set *Set, size int) (items int, call func())) {
	for _, set := range All() {
		for _, size := range sizes {
			b.Run(fmt.Sprintf("%s/size=%d", set.Name, size), func(b *testing.B) {
				items, call := prepare(set, size)
				b.ReportAllocs()
				for b.Loop() {
					call()
				}
				b.ReportMetric(float64(items*b.N)/b.Elapsed().Seconds()/1e6, "Mitems/s")
			})
		}
	}
}

func BenchmarkExact(b *testing.B) {
	benchItems(b, []int{2, 30, 50, 500}, func(set *Set, dims int) (int, func()) {
		const n = 1000
		points, out := fill(n*Stride(dims), rand.Float32), make([]float64, n)
		pairs := fill(n, func() Pair { return Pair{rand.Int32N(TileRows), rand.Int32N(n)} })
		return n, func() { set.Exact(points, points, Stride(dims), pairs, out) }
	})
}

func BenchmarkMerge(b *testing.B) {
	benchItems(b, []int{14, 89, 500}, func(set *Set, size int) (int, func()) {
		const fresh, rounds = 32, 64
		source := fill(fresh*rounds, func() uint64 { return Key(rand.Float32(), 0) })
		keys, distances, indices := make([]uint64, len(source)), make([]float32, size), make([]int32, size)
		return len(source), func() {
			copy(keys, source)
			for round := range rounds {
				for i := 0; round%8 == 0 && i < size; i++ {
					distances[i] = math.MaxFloat32
				}
				set.Merge(distances, indices, keys[round*fresh:][:fresh])
			}
		}
	})
}

func BenchmarkSoftmin(b *testing.B) {
	benchItems(b, []int{16, 96, 512}, func(set *Set, n int) (int, func()) {
		gaps, weights := fill(n, rand.Float32), make([]float32, n)
		return n, func() { set.Softmin(gaps, weights, 4) }
	})
}

func BenchmarkLevelTile(b *testing.B) {
	for _, set := range All() {
		benchTiles(b, set, nil, 2, func(depth int) func() {
			rows, panels := randomTile(set, benchColumns, depth, rand.Int32)
			shortRows, terms, levels := &ShortRows{Words: rows.Words}, Aligned[float32](benchColumns), Aligned[int16](TileRows*benchColumns)
			return func() { set.Levels(shortRows, panels, terms, terms, levels) }
		})
	}
}
