package kernels

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomTile[T Word](set *Set, columns, depth int, next func() T) (*Rows[T], Panels[T]) {
	var panels Panels[T]
	panels.Reset(set, columns, depth)
	copy(panels.Words, fill(len(panels.Words), next))
	return &Rows[T]{Words: fill(TileRows*depth, next)}, panels
}

func plainDot(rows *Rows[float32], panels Panels[float32], i, j int) (dot float32) {
	for d := range panels.Depth {
		dot += rows.Words[d*TileRows+i] * panels.Column(j)[d*panels.Width]
	}
	return dot
}

// halfProducts multiplies the unsigned bytes of x with the signed bytes of y.
func halfProducts(x, y int32) (low, high int32) {
	product := func(shift int) int32 { return int32(uint8(x>>shift)) * int32(int8(y>>shift)) }
	return product(0) + product(8), product(16) + product(24)
}

func plainByteDot(rows *Rows[int32], panels Panels[int32], i, j int) (dot int32) {
	for d := range panels.Depth {
		low, high := halfProducts(rows.Words[d*TileRows+i], panels.Column(j)[d*panels.Width])
		dot += low + high
	}
	return dot
}

func plainSignedDot(rows *Rows[int32], panels Panels[int32], i, j int) (dot int32) {
	for d := range 4 * panels.Depth {
		dot += int32(int8(rows.Words[d/4*TileRows+i]>>(d%4*8))) * int32(int8(panels.Column(j)[d/4*panels.Width]>>(d%4*8)))
	}
	return dot
}

// markedPairs lists what the hits mark, by row and then by column.
func markedPairs(set *Set, hits []Hit, columns int) []Pair {
	numbers := make([]int32, max(columns, TileRows))
	for i := range numbers {
		numbers[i] = int32(i)
	}
	pairs := set.AppendPairs(nil, slices.Clone(hits), &TileNumbers{0, 1, 2, 3, 4, 5}, numbers[:columns])
	slices.SortFunc(pairs, func(a, b Pair) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y)) })
	return pairs
}

func plainHalvedDot(rows *Rows[int32], panels Panels[int32], i, j int) int32 {
	column := panels.Column(j)
	lows, highs := int16(column[0]), int16(column[0]>>16)
	for d := 1; d < panels.Depth; d++ {
		low, high := halfProducts(rows.Words[d*TileRows+i], column[d*panels.Width])
		lows, highs = lows+int16(low), highs+int16(high)
	}
	return int32(lows) + int32(highs)
}

func plainHits(set *Set, columns int, marked func(i, j int) bool) []Hit {
	var hits []Hit
	for first := 0; first < columns; first += set.Width {
		for i := range TileRows {
			hit := Hit{0, int32(i), int32(first)}
			for lane := range set.Width {
				if marked(i, first+lane) {
					hit.Mask |= 1 << lane
				}
			}
			if hit.Mask != 0 {
				hits = append(hits, hit)
			}
		}
	}
	return hits
}

func checkFilter[T Word](t *testing.T, set *Set, depths []int, word, term func() T, dot func(*Rows[T], Panels[T], int, int) T,
	filter func(*Rows[T], Panels[T], []T, []T, []Hit) []Hit,
) {
	for _, depth := range depths {
		for _, columns := range []int{1, set.Width, 2*set.Width + 1} {
			rows, panels := randomTile(set, columns, depth, word)
			bases, limits := fill(panels.Len(), term), fill(panels.Len(), term)
			copy(rows.Terms[0][:], fill(TileRows, term))
			copy(rows.Terms[1][:], fill(TileRows, term))
			rows.Terms[1][depth%TileRows] = 1 << 30 // a row without hits
			var want []Pair
			for at := range TileRows * panels.Len() {
				i, j := at/panels.Len(), at%panels.Len()
				if max(bases[j]+rows.Terms[0][i], limits[j])+dot(rows, panels, i, j) >= rows.Terms[1][i] {
					want = append(want, Pair{int32(i), int32(j)})
				}
			}
			hits := filter(rows, panels, bases, limits, make([]Hit, set.MaxHits(columns)))
			if got := markedPairs(set, hits, panels.Len()); !slices.Equal(got, want) {
				t.Fatalf("depth %d, %d columns: got %v, want %v", depth, columns, got, want)
			}
		}
	}
}

func TestFilter(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		checkFilter(t, set, lengths, small(rng, 3), small(rng, 10), plainDot, set.Filter)
		term := func() int32 { return rng.Int32N(1<<17) - 1<<16 }
		if set.byteForm == halfSums {
			// With no byte from 64 to 191, two products stay within an int16.
			word := func() int32 {
				bits := rng.Uint32()
				return int32(bits&^0x80808080 | bits&0x40404040<<1)
			}
			checkFilter(t, set, lengths[1:], word, term, plainHalvedDot, set.FilterBytes)
		} else if set.filterBytes != nil {
			dot := map[byteForm]func(*Rows[int32], Panels[int32], int, int) int32{unsignedRows: plainByteDot, signedRows: plainSignedDot}
			checkFilter(t, set, lengths, func() int32 { return int32(rng.Uint32()) }, term, dot[set.byteForm], set.FilterBytes)
		}
	})
}

func TestDistances(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		for _, depth := range lengths {
			rows, panels := randomTile(set, 2*set.Width+1, depth, small(rng, 9))
			copy(rows.Terms[0][:], fill(TileRows, small(rng, 99)))
			columns := panels.Len()
			norms, out := fill(columns, small(rng, 99)), make([]float32, TileRows*columns+1)
			set.Distances(rows, panels, norms, out)
			for at, got := range out[:TileRows*columns] {
				i, j := at/columns, at%columns
				if want := rows.Terms[0][i] + norms[j] + plainDot(rows, panels, i, j); got != want {
					t.Fatalf("depth %d, row %d, column %d: got %v, want %v", depth, i, j, got, want)
				}
			}
			if out[TileRows*columns] != 0 {
				t.Fatal("wrote past the end")
			}
		}
	})
}

// near allows a few float32 roundings.
func near(got float32, want float64) bool { return math.Abs(float64(got)-want) <= 1e-6*want+1e-37 }

func TestSums(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		for _, f := range []Function{Root, Gaussian} {
			for _, depth := range lengths {
				// Powers of two keep d² exact, while it ranges from tiny to past the exponent's range.
				unit := float32(math.Ldexp(1, rng.IntN(14)-11))
				rows, panels := randomTile(set, 2*set.Width+1, depth, func() float32 { return unit * small(rng, 3)() })
				columns := panels.Len()
				norms := fill(columns, func() float32 { return unit * unit * float32(rng.IntN(60)) })
				for i := range TileRows {
					rows.Terms[0][i], rows.Terms[1][i] = unit*unit*float32(10*i), unit*unit*float32(1+i)
				}
				wantRows, wantColumns := make([]float64, TileRows), make([]float64, columns)
				want := plainHits(set, columns, func(i, j int) bool {
					squared := rows.Terms[0][i] + norms[j] + plainDot(rows, panels, i, j)
					if squared >= rows.Terms[1][i] {
						wantRows[i] += f.At(float64(squared))
						wantColumns[j] += f.At(float64(squared))
					}
					return squared < rows.Terms[1][i]
				})
				var rowSums RowSums
				columnSums := make([]float32, columns)
				got := set.Sums(f, rows, panels, norms, &rowSums, columnSums, make([]Hit, set.MaxHits(columns)))
				if !slices.Equal(got, want) {
					t.Fatalf("function %d, depth %d: got hits %v, want %v", f, depth, got, want)
				}
				gotRows := make([]float32, TileRows)
				for i := range gotRows {
					for _, lane := range rowSums[i] {
						gotRows[i] += lane
					}
				}
				if !slices.EqualFunc(gotRows, wantRows, near) || !slices.EqualFunc(columnSums, wantColumns, near) {
					t.Fatalf("function %d, depth %d: got %v and %v, want %v and %v", f, depth, gotRows, columnSums, wantRows, wantColumns)
				}
			}
		}
	})
}

func TestExactIsBitForBit(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		for count, dims := range lengths {
			const n = 9
			stride := Stride(dims)
			points := make([]float32, n*stride)
			for row := range slices.Chunk(points, stride) {
				copy(row, fill(dims, func() float32 { return float32(math.Ldexp(rng.NormFloat64(), rng.IntN(30))) }))
			}
			pairs := fill(count, func() Pair { return Pair{rng.Int32N(n), rng.Int32N(n - 1)} })
			out := make([]float64, count)
			set.Exact(points, points[stride:], stride, pairs, out)
			for p, pair := range pairs {
				if want := Squared(points[int(pair.X)*stride:][:dims], points[int(pair.Y+1)*stride:]); out[p] != want {
					t.Fatalf("%d dimensions, pair %d: got %v, want %v", dims, p, out[p], want)
				}
			}
		}
	})
}

func TestLowerSquaredIsJustUnderTheTruth(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		for count, size := range append(lengths, 5000) {
			for _, exponent := range []int{-140, -72, -50, 0, 62, 124} {
				dims, out := Stride(size), make([]float32, count)
				stride := dims + count%3
				points := fill(5*stride, func() float32 { return float32(math.Ldexp(rng.NormFloat64(), exponent)) })
				pairs := fill(count, func() Pair { return Pair{rng.Int32N(5), rng.Int32N(4)} })
				set.LowerSquared(points, points[stride:], stride, dims, pairs, out)
				for p, pair := range pairs {
					truth := Squared(points[int(pair.X)*stride:][:dims], points[int(pair.Y+1)*stride:])
					least := min(truth, math.MaxFloat32)*(1-float64(dims/4+16)*0x1p-23) - 0x1p-100
					if got := float64(out[p]); got >= truth || got < least {
						t.Fatalf("%d dimensions near 2^%d: got %v for %v", dims, exponent, got, truth)
					}
				}
			}
		}
	})
}

func TestLowerFromIsLowerSquaredFromOnePoint(t *testing.T) {
	checkFenced(t, append(lengths, 600), func(f fence, set *Set, rng *rand.Rand, count int) any {
		dims := Stride(1 + count%70)
		centre, rows := fencedFill(f, dims, rng.Float32), fencedFill(f, count*dims, rng.Float32)
		out := fenced(f, make([]float64, count))
		set.LowerFrom(centre, rows, out)
		for i, got := range out {
			if truth := Squared(rows[i*dims:][:dims], centre); got >= truth || got < truth*(1-LowerShortfall(dims)) {
				t.Errorf("%s, row %d of %d: got %v for %v", set.Name, i, count, got, truth)
			}
		}
		return out
	})
}

func TestMerge(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		key := func() uint64 { return Key(float32(rng.IntN(40)), rng.Int32N(1000)) }
		for _, size := range append(lengths, 99, 300, 513) {
			for _, fresh := range []int{1, 2, 8, 16, 17, 31, 32, 33, 70} {
				list, keys := fill(size, key), fill(fresh, key)
				slices.Sort(list)
				distances, indices := make([]float32, size+2), make([]int32, size+2) // with a guard at each end
				for i, key := range list {
					distances[i+1], indices[i+1] = SplitKey(key)
				}
				distances[0], indices[0] = 7, 7
				want := slices.Concat([]uint64{Key(7, 7)}, slices.Sorted(slices.Values(slices.Concat(list, keys)))[:size], []uint64{0})
				set.Merge(distances[1:size+1], indices[1:size+1], keys)
				for i := range want {
					if got := Key(distances[i], indices[i]); got != want[i] {
						t.Fatalf("%d keys into %d: entry %d is %x, want %x", fresh, size, i-1, got, want[i])
					}
				}
			}
		}
	})
}

func TestCountBelow(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		for _, n := range lengths {
			values := fill(n, small(rng, 4))
			want, _ := slices.BinarySearch(slices.Sorted(slices.Values(values)), 1)
			if got := set.CountBelow(values, 1); got != want {
				t.Fatalf("%d values: got %d, want %d", n, got, want)
			}
		}
	})
}

func TestSoftmin(t *testing.T) {
	eachSet(t, func(t *testing.T, set *Set, rng *rand.Rand) {
		for n := SoftminLanes; n <= 7*SoftminLanes; n += SoftminLanes {
			gaps, weights := fill(n, func() float32 { return 5 * rng.Float32() }), make([]float32, n)
			gaps[0], gaps[n-1] = 0, math.MaxFloat32
			sum, first, second := set.Softmin(gaps, weights, 4)
			want := make([]float64, 3)
			for i, gap := range gaps {
				x := 4 * float64(gap)
				weight := math.Exp2(-x)
				want[0], want[1], want[2] = want[0]+weight, want[1]+weight*x, want[2]+weight*x*x
				if !near(weights[i], weight) {
					t.Fatalf("2^-%v: got %v, want %v", x, weights[i], weight)
				}
			}
			if got := []float32{sum, first, second}; !slices.EqualFunc(got, want, near) {
				t.Fatalf("%d gaps: got sums %v, want %v", n, got, want)
			}
		}
	})
}
