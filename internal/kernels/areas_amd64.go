//go:build !noasm

package kernels

// addAreasFast reports whether the level has assembly, and if so runs it.
func addAreasFast(level Level, sums *Areas, counts [][Lanes]uint8, moves []Move, count int) bool {
	switch {
	case level >= AVX512:
		addAreasAVX512(&sums.Positives[0], &counts[0][0], (*uint32)(&moves[0]), count)
	case level >= AVX2:
		addAreasAVX2(&sums.Positives[0], &counts[0][0], (*uint32)(&moves[0]), count)
	}
	return level >= AVX2
}
