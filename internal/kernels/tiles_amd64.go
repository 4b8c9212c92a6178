//go:build !noasm

package kernels

import "encoding/binary"

func tileKernelsFor(level Level) tileKernels {
	switch level {
	case AVX2:
		return tileKernels{
			Width: 16, LowerCost: 13,
			filter: filterAVX2, distances: distancesAVX2, levels: levelsShortsAVX2, roots: rootsAVX2, gaussians: gaussiansAVX2,
			shortSums: [2]shortSumKernel{rootsShortsAVX2, gaussiansShortsAVX2},
			exact:     exactAVX2, softmin: softminAVX2, peak: peakAVX2,
			filterBytes: filterHalvesAVX2, peakBytes: peakHalvesAVX2, byteForm: halfSums,
			lower: lowerAVX2, lowerFrom: lowerFromAVX2, extents: extentsAVX2, roundRows: roundRowsAVX2,
			countBelow: countBelowAVX2, countBelowEach: countBelowEachAVX2, merge: mergeAVX2,
		}
	case AVX512:
		wide := tileKernelsFor(AVX2)
		wide.Width, wide.LowerCost = 64, 18
		wide.filter, wide.distances, wide.roots, wide.gaussians = filterAVX512, distancesAVX512, rootsAVX512, gaussiansAVX512
		wide.exact, wide.softmin, wide.peak, wide.merge, wide.firstPairs = exactAVX512, softminAVX512, peakAVX512, mergeAVX512, firstPairsAVX512
		wide.filterBytes, wide.peakBytes, wide.lower, wide.lowerFrom = filterHalvesAVX512, peakHalvesAVX512, lowerAVX512, lowerFromAVX512
		wide.levels, wide.shortSums = levelsShortsAVX512, [2]shortSumKernel{} // it multiplies floats as quickly
		return wide
	case AVX512VNNI:
		vnni := tileKernelsFor(AVX512)
		vnni.filterBytes, vnni.peakBytes, vnni.byteForm, vnni.LowerCost = filterVNNI, peakVNNI, unsignedRows, 30
		vnni.levels, vnni.shortSums = levelsShortsVNNI, [2]shortSumKernel{rootsShortsVNNI, gaussiansShortsVNNI}
		return vnni
	default:
		return portableTiles
	}
}

// mergeAVX2 merges the keys a run at a time, and reports whether the list suits that.
// Each run passes over the whole list, so a long one is better merged once, in plain Go.
func mergeAVX2(distances []float32, indices []int32, keys []uint64) bool {
	const pastEveryKey = 0x7fe0 << 48
	size := len(indices)
	if size < 8 || size > 512 {
		return false
	}
	for distances = distances[:size]; len(keys) > 0; {
		length := 8
		for length < min(len(keys), 32) && 2*length <= size {
			length *= 2
		}
		var padded [32]uint64
		run := keys[:min(length, len(keys))]
		if keys = keys[len(run):]; len(run) < length {
			for i := copy(padded[:], run); i < length; i++ {
				padded[i] = pastEveryKey
			}
			run = padded[:]
		}
		switch length {
		case 8:
			mergeRuns8AVX2(&distances[0], &indices[0], size, &run[0])
		case 16:
			mergeRuns16AVX2(&distances[0], &indices[0], size, &run[0])
		default:
			mergeRuns32AVX2(&distances[0], &indices[0], size, &run[0])
		}
	}
	return true
}

// mergeAVX512 picks the smallest network that holds the list, and reports whether there is one.
func mergeAVX512(distances []float32, indices []int32, keys []uint64) bool {
	const all = ^uint64(0)
	size := len(indices)
	if size > 128 || len(keys) > 32 {
		return mergeAVX2(distances, indices, keys)
	}
	var present [24]byte
	lastDistance, lastIndex, fresh := &distances[size-1], &indices[size-1], all>>(64-len(keys))
	switch {
	case size <= 32:
		binary.LittleEndian.PutUint32(present[0:], uint32(all<<(32-size)))
		binary.LittleEndian.PutUint64(present[4:], fresh)
		merge32AVX512(lastDistance, lastIndex, &keys[0], &present[0])
	case size <= 64:
		binary.LittleEndian.PutUint64(present[0:], all<<(64-size))
		binary.LittleEndian.PutUint64(present[8:], fresh)
		merge64AVX512(lastDistance, lastIndex, &keys[0], &present[0])
	default:
		binary.LittleEndian.PutUint64(present[0:], all<<(128-size))
		binary.LittleEndian.PutUint64(present[8:], all)
		binary.LittleEndian.PutUint64(present[16:], fresh)
		merge128AVX512(lastDistance, lastIndex, &keys[0], &present[0])
	}
	return true
}
