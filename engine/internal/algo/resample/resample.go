// Package resample draws bootstrap resamples.
//
// A resample is a count for each unit: a variant, or a whole group of them. Each has its own
// stream of random numbers, so none depends on the threads, and every subject can see the same ones.
package resample

import (
	"math/bits"
	"math/rand/v2"
)

// Counts draws len(counts) units with replacement, and writes how often each came up in the
// numbered resample. A byte is enough: the chance of a count past 255 is under 1e-500.
func Counts(seed uint64, number int, counts []uint8) {
	Strata(seed, number, counts, []int{len(counts)})
}

// Strata is Counts within each of several runs of units, which stop at ends.
func Strata(seed uint64, number int, counts []uint8, ends []int) {
	clear(counts)
	random, start := rand.NewPCG(seed, uint64(number)), 0
	for _, end := range ends {
		stratum, size := counts[start:end], uint64(end-start)
		// The product's low word is as random as the draw, less the bits just used.
		for range size / 2 {
			first, rest := bits.Mul64(random.Uint64(), size)
			second, _ := bits.Mul64(rest, size)
			stratum[first]++
			stratum[second]++
		}
		if size%2 == 1 {
			last, _ := bits.Mul64(random.Uint64(), size)
			stratum[last]++
		}
		start = end
	}
}
