package kernels

import (
	"math/bits"
	"slices"
)

// Hit marks columns of one row: bit b of Mask is column Column+b.
// From FilterBytes alone, bits past the panel's width go on into the next rows.
type Hit struct {
	Mask        uint64
	Row, Column int32
}

// TileNumbers holds a number for each row of a tile, with room to spare for a vector's load.
type TileNumbers = [8]int32

// AppendPairs appends rows[i] and columns[j] for each pair (i, j) that a tile's hits mark. With nil rows, the hits
// may be of any rows and width, and i stands for itself. It overwrites the hits. The length of columns is not checked.
func (s *Set) AppendPairs(pairs []Pair, hits []Hit, rows *TileNumbers, columns []int32) []Pair {
	// Each round takes one pair from every hit, since a loop over one hit's few bits would be mispredicted.
	for len(hits) > 0 {
		pairs = slices.Grow(pairs, len(hits))[:len(pairs)+len(hits)]
		if round := pairs[len(pairs)-len(hits):]; s.firstPairs != nil {
			hits = hits[:s.firstPairs(&round[0], &hits[0], len(hits), rows, &columns[0])]
		} else {
			hits = hits[:takeFirstPairs(round, hits, rows, columns, uint(bits.TrailingZeros(uint(s.Width))))]
		}
	}
	return pairs
}

// takeFirstPairs moves the hits that mark more pairs to the front, and counts them. Alone, its loop has enough registers.
//
//go:noinline
func takeFirstPairs(pairs []Pair, hits []Hit, rows *TileNumbers, columns []int32, widthBits uint) (left int) {
	pairs = pairs[:len(hits)]
	for i := range hits {
		mask, row, column := hits[i].Mask, hits[i].Row, hits[i].Column
		number, bit := row, int32(bits.TrailingZeros64(mask|1<<63))
		if rows != nil {
			later := bit >> (widthBits & 31)
			number, bit = rows[(row+later)&7], bit-later<<(widthBits&31)
		}
		pairs[i] = Pair{number, columns[column+bit]}
		mask &= mask - 1
		if hits[left] = (Hit{mask, row, column}); mask != 0 {
			left++
		}
	}
	return left
}
