// Package fuzzy turns nearest neighbours into UMAP's symmetric weighted graph.
package fuzzy

import (
	"slices"

	"github.com/biogauge/biogauge/engine/internal/algo/unionfind"
	"github.com/biogauge/biogauge/internal/hugepage"
)

// Graph is a symmetric weighted graph in compressed rows. Every weight is positive.
type Graph struct {
	Starts  []int // where each row begins, and then the number of entries
	Columns []int32
	Weights []float32
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.Starts) - 1 }

// Row returns the edges of a node, in no particular order, as views of the graph's slices.
func (g *Graph) Row(i int) (columns []int32, weights []float32) {
	start, end := g.Starts[i], g.Starts[i+1]
	return g.Columns[start:end], g.Weights[start:end]
}

// Components returns the connected component of each node, and the size of each component.
// They are numbered in the order of their first nodes.
func (g *Graph) Components() (component []int32, sizes []int) {
	if g.Len() == 0 {
		return nil, nil
	}
	// Two edges from each node gather most nodes in one set. An edge out of that set is also listed at its other end.
	const firstEdges = 2
	sets := unionfind.New(g.Len())
	join := func(node int32, edges int) {
		columns, _ := g.Row(int(node))
		for _, j := range columns[:min(edges, len(columns))] {
			sets.Join(node, j)
		}
	}
	for node := range int32(g.Len()) {
		join(node, firstEdges)
	}
	gathered := sets.Largest()
	for node := range int32(g.Len()) {
		if sets.Root(node) != sets.Root(gathered) {
			join(node, len(g.Columns))
		}
	}
	component = slices.Repeat([]int32{-1}, g.Len())
	for node := range int32(g.Len()) {
		root := sets.Root(node)
		if component[root] < 0 {
			component[root], sizes = int32(len(sizes)), append(sizes, 0)
		}
		component[node] = component[root]
		sizes[component[node]]++
	}
	return component, sizes
}

// Select returns a copy of the graph whose i-th node is nodes[i].
// The nodes must make up whole components.
func (g *Graph) Select(nodes []int32) *Graph {
	position := make([]int32, g.Len())
	starts := make([]int, len(nodes)+1)
	for i, node := range nodes {
		position[node] = int32(i)
		starts[i+1] = starts[i] + g.Starts[node+1] - g.Starts[node]
	}
	entries := starts[len(nodes)]
	selected := &Graph{starts, hugepage.Make[int32](entries), hugepage.Make[float32](entries)}
	for i, node := range nodes {
		columns, weights := g.Row(int(node))
		newColumns, newWeights := selected.Row(i)
		copy(newWeights, weights)
		for e, j := range columns {
			newColumns[e] = position[j]
		}
	}
	return selected
}
