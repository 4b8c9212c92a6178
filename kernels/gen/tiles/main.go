// Command tiles generates the amd64 kernels of package kernels. Their contracts
// are on the portable versions there.
package main

import "github.com/mmcloughlin/avo/build"

//go:generate go run . -out ../../../internal/kernels/tiles_amd64.s

func main() {
	build.ConstraintExpr("!noasm")
	for _, set := range []isa{avx512, avx2} {
		set.filter(set.floats())
		set.distances()
		set.levels(set.shorts())
		shorts := set.shorts()
		if set == avx512 {
			shorts = shortsVNNI // without it, the sums stay with floats
		}
		for _, a := range []arithmetic{set.floats(), shorts} {
			set.sums("roots", a, set.root)
			set.sums("gaussians", a, set.gaussian)
		}
		set.exact()
		set.lower()
		set.lowerFrom()
		set.softmin()
		set.peak(set.floats())
		set.peak(set.halves())
	}
	avx512.filter(avx512.halves())
	filterHalvesAVX2()
	avx512.filter(vnni)
	avx512.peak(vnni)
	avx512.levels(shortsVNNI)
	extents()
	roundRows()
	firstPairs()
	countBelow()
	countBelowEach()
	for _, slots := range []int{32, 64, 128} {
		merge(slots)
		mergeAVX2(slots / 4)
	}
	build.Generate()
}
