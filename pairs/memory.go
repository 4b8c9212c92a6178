package pairs

import "unsafe"

// minHugeBytes is the smallest array worth huge pages: two of them, so that one fits whole.
const minHugeBytes = 4 << 20

// allocate makes an array that will be read or written at random. In small pages, the faults and
// TLB misses of a long column cost about as much as sorting it.
func allocate[T any](n int) []T {
	array := make([]T, n)
	if size := n * int(unsafe.Sizeof(array[0])); size >= minHugeBytes {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), size))
	}
	return array
}

// resize returns array with length n and stale contents, reallocating only if it must.
func resize[T any](array []T, n int) []T {
	if cap(array) < n {
		return allocate[T](n)
	}
	return array[:n]
}
