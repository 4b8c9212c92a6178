// Package unionfind keeps disjoint sets of nodes, which edges join.
package unionfind

import "slices"

// Sets holds each node's parent, or for a root, minus the size of its set.
type Sets []int32

// New puts each node in a set of its own.
func New(nodes int) Sets { return slices.Repeat(Sets{-1}, nodes) }

// Root returns the node that stands for a node's set.
func (s Sets) Root(node int32) int32 {
	for s[node] >= 0 {
		parent := s[node]
		if s[parent] >= 0 {
			s[node] = s[parent]
		}
		node = parent
	}
	return node
}

// Join merges the sets of two nodes. The larger keeps its root, or of two of equal size, a's.
func (s Sets) Join(a, b int32) {
	big, small := s.Root(a), s.Root(b)
	if big == small {
		return
	}
	if s[big] > s[small] {
		big, small = small, big
	}
	s[big], s[small] = s[big]+s[small], big
}

// Largest returns the first root of a largest set. There must be a node.
func (s Sets) Largest() int32 { return int32(slices.Index(s, slices.Min(s))) }
