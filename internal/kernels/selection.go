package kernels

import (
	"math"
	"slices"
	"unsafe"
)

// Key orders neighbours by distance and then by row number. The distance must not be negative.
func Key(distance float32, index int32) uint64 {
	return uint64(math.Float32bits(distance))<<32 | uint64(uint32(index))
}

// SplitKey undoes Key.
func SplitKey(key uint64) (distance float32, index int32) {
	return math.Float32frombits(uint32(key >> 32)), int32(key)
}

// Candidate is the key of a row that was found, and the row that it is for.
type Candidate struct {
	Key uint64
	Row int32
}

// Side is one of the two rows of a Pair.
type Side uintptr

// The sides.
const (
	SideX = Side(unsafe.Offsetof(Pair{}.X))
	SideY = Side(unsafe.Offsetof(Pair{}.Y))
)

// Within returns, in room, a candidate for each pair's row on the given side, if its key is under that row's limit.
// The key holds the pair's distance, and the entry of numbers for its other row. The pairs' rows are not checked.
//
//go:noinline
func Within(room []Candidate, pairs []Pair, side Side, distances []float32, limits []uint64, numbers []int32) []Candidate {
	room, distances = room[:len(pairs)], distances[:len(pairs)]
	// Bounds checks would nearly double the loop's instructions, and crowd its pointers out of the registers.
	base := unsafe.Pointer(unsafe.SliceData(pairs))
	own, other := unsafe.Add(base, side), unsafe.Add(base, SideY-side)
	out, limit, number := unsafe.Pointer(unsafe.SliceData(room)), unsafe.Pointer(unsafe.SliceData(limits)), unsafe.Pointer(unsafe.SliceData(numbers))
	var kept uintptr
	for i, distance := range unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(distances))), len(distances)) {
		row := *(*uint32)(unsafe.Add(own, 8*i))
		key := uint64(distance)<<32 | uint64(*(*uint32)(unsafe.Add(number, 4*uintptr(*(*uint32)(unsafe.Add(other, 8*i))))))
		// Each candidate is written and then kept or not, since a branch here would be a coin toss.
		*(*Candidate)(unsafe.Add(out, kept*unsafe.Sizeof(Candidate{}))) = Candidate{key, int32(row)}
		kept += uintptr((key - *(*uint64)(unsafe.Add(limit, 8*uintptr(row)))) >> 63)
	}
	return room[:kept]
}

// Merge leaves in the list (distances, indices), which is sorted by Key, the least
// of its entries and the keys. It overwrites keys. Neither may be empty.
func (s *Set) Merge(distances []float32, indices []int32, keys []uint64) {
	if s.merge != nil && s.merge(distances, indices, keys) {
		return
	}
	slices.Sort(keys)
	// Drop the greatest len(keys) of both, then fill from the back.
	old, fresh := len(indices)-1, len(keys)-1
	distances = distances[:len(indices)]
	for at := old + len(keys); fresh >= 0; at-- {
		key, step := keys[fresh], 0
		if old >= 0 {
			listed := Key(distances[old], indices[old])
			if listed > key {
				step = 1
			}
			key = max(key, listed)
		}
		old, fresh = old-step, fresh-1+step
		if at < len(indices) {
			distances[at], indices[at] = SplitKey(key)
		}
	}
}

// CountBelow returns how many values are less than limit.
func (s *Set) CountBelow(values []float32, limit float32) int {
	count := 0
	if s.countBelow != nil && len(values) >= 16 {
		count, values = s.countBelow(&values[0], len(values)/16, limit), values[len(values)&^15:]
	}
	for _, value := range values {
		below := 0
		if value < limit {
			below = 1
		}
		count += below
	}
	return count
}

// CountRun is the multiple to which the limits of CountBelowEach are padded.
const CountRun = 32

// CountsQuickly reports whether CountBelowEach of about a hundred values is quicker than sorting them.
func (s *Set) CountsQuickly() bool { return s.countBelowEach != nil }

// CountBelowEach sets counts[i] to CountBelow of the values and limits[i]. Neither may be empty.
func (s *Set) CountBelowEach(counts []int32, values, limits []float32) {
	if counts = counts[:len(limits)]; s.countBelowEach != nil {
		s.countBelowEach(&counts[0], &values[0], len(values), &limits[0], len(limits)/CountRun)
		return
	}
	for i, limit := range limits {
		counts[i] = int32(s.CountBelow(values, limit))
	}
}
