// Package hugepage allocates long arrays in huge pages, where the system gives them on request.
// In small pages, an array's faults and TLB misses can cost as much as the work on it.
package hugepage

import "unsafe"

// minBytes is the smallest array worth huge pages: two of them, so that one fits whole.
const minBytes = 4 << 20

// Make is make([]T, n).
func Make[T any](n int) []T {
	array := make([]T, n)
	if size := n * int(unsafe.Sizeof(array[0])); size >= minBytes {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), size))
	}
	return array
}

// Resize returns array with length n and stale contents, reallocating only if it must.
func Resize[T any](array []T, n int) []T {
	if cap(array) < n {
		return Make[T](n)
	}
	return array[:n]
}
