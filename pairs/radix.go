package pairs

import (
	"math/bits"
	"slices"

	"github.com/biogauge/biogauge/internal/hugepage"
)

const (
	maxInsertionSort = 32
	maxDigitBits     = 11
	// spareBits is how many more leading bits are sorted on than it takes to number the keys.
	spareBits = 6
)

// radixSorter is one worker's scratch space.
type radixSorter struct {
	keys []uint64
	rows []uint32
}

// sort orders keys, and rows with them. Two counting passes on the leading bits of the keys' range
// tell nearly all of them apart; the few runs that remain are sorted the same way.
func (s *radixSorter) sort(keys []uint64, rows []uint32) {
	if len(keys) <= maxInsertionSort {
		insertionSort(keys, rows)
		return
	}
	if slices.IsSorted(keys) {
		return
	}
	low, high := keys[0], keys[0]
	for _, key := range keys {
		low, high = min(low, key), max(high, key)
	}
	digitBits := min((bits.Len(uint(len(keys)))+spareBits)/2, maxDigitBits)
	shift := max(bits.Len64(high-low)-2*digitBits, 0)
	s.sortPrefixes(keys, rows, low, uint(shift), uint(digitBits))

	for i := 1; i < len(keys); i++ {
		if keys[i] >= keys[i-1] {
			continue
		}
		prefix, start := (keys[i]-low)>>shift, i-1
		for start > 0 && (keys[start-1]-low)>>shift == prefix {
			start--
		}
		for i < len(keys) && (keys[i]-low)>>shift == prefix {
			i++
		}
		s.sort(keys[start:i], rows[start:i])
	}
}

type digitCounts [1 << maxDigitBits]uint32

// sortPrefixes orders the keys by (key-low)>>shift, which has two digits.
func (s *radixSorter) sortPrefixes(keys []uint64, rows []uint32, low uint64, shift, digitBits uint) {
	var minor, major digitCounts
	mask := uint64(1<<digitBits-1) % uint64(len(minor))
	for _, key := range keys {
		prefix := (key - low) >> (shift & 63)
		minor[prefix&mask]++
		major[prefix>>(digitBits&63)&mask]++
	}
	var minorStart, majorStart uint32
	for digit := range mask + 1 {
		minor[digit], minorStart = minorStart, minorStart+minor[digit]
		major[digit], majorStart = majorStart, majorStart+major[digit]
	}
	if len(s.keys) < len(keys) {
		room := len(keys) + len(keys)/4
		s.keys, s.rows = hugepage.Make[uint64](room), hugepage.Make[uint32](room)
	}
	moveByDigit(s.keys, s.rows, keys, rows, &minor, low, shift, mask)
	moveByDigit(keys, rows, s.keys[:len(keys)], s.rows, &major, low, shift+digitBits, mask)
}

func moveByDigit(toKeys []uint64, toRows []uint32, keys []uint64, rows []uint32, cursors *digitCounts, low uint64, shift uint, mask uint64) {
	toKeys, toRows, rows = toKeys[:len(keys)], toRows[:len(keys)], rows[:len(keys)]
	mask %= uint64(len(cursors)) // spares a bounds check
	for i, key := range keys {
		digit := (key - low) >> (shift & 63) & mask
		at := cursors[digit]
		cursors[digit] = at + 1
		toKeys[at], toRows[at] = key, rows[i]
	}
}

func insertionSort(keys []uint64, rows []uint32) {
	for i := 1; i < len(keys); i++ {
		key, row, at := keys[i], rows[i], i
		for ; at > 0 && keys[at-1] > key; at-- {
			keys[at], rows[at] = keys[at-1], rows[at-1]
		}
		keys[at], rows[at] = key, row
	}
}
