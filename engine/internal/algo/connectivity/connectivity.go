// Package connectivity measures how well a neighbour graph holds its cells together.
// Edges run from each cell to its neighbours; a negative index is no edge.
package connectivity

import (
	"github.com/biogauge/biogauge/engine/internal/algo/unionfind"
	"github.com/biogauge/biogauge/knn"
)

// LargestStrong lists the largest set of cells that all reach one another.
// It is Tarjan's algorithm on a stack of its own, since a path may run through every cell.
func LargestStrong(graph *knn.Graph) (largest []int32) {
	type visit struct{ cell, nextEdge, low int32 }
	const unseen, closed = 0, -1
	place := make([]int32, graph.Len()) // from 1, among the cells whose component is still open
	var open []int32
	var path []visit
	enter := func(cell int32) {
		open = append(open, cell)
		place[cell] = int32(len(open))
		path = append(path, visit{cell: cell, low: place[cell]})
	}
	for root := range place {
		if place[root] == unseen {
			enter(int32(root))
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			if int(top.nextEdge) < graph.K {
				next := graph.Indices[int(top.cell)*graph.K+int(top.nextEdge)]
				top.nextEdge++
				switch {
				case next < 0 || place[next] == closed:
				case place[next] == unseen:
					enter(next)
				default:
					top.low = min(top.low, place[next])
				}
				continue
			}
			path = path[:len(path)-1]
			if top.low < place[top.cell] {
				parent := &path[len(path)-1]
				parent.low = min(parent.low, top.low)
				continue
			}
			component := open[top.low-1:]
			for _, cell := range component {
				place[cell] = closed
			}
			if len(component) > len(largest) {
				largest = append(largest[:0], component...)
			}
			open = open[:top.low-1]
		}
	}
	return largest
}

// LargestWeak lists the largest component when edges are taken both ways.
func LargestWeak(graph *knn.Graph) (largest []int32) {
	sets := unionfind.New(graph.Len())
	for cell := range int32(len(sets)) {
		neighbours, _ := graph.Row(int(cell))
		for _, next := range neighbours {
			if next >= 0 {
				sets.Join(cell, next)
			}
		}
	}
	root := sets.Largest()
	for cell := range int32(len(sets)) {
		if sets.Root(cell) == root {
			largest = append(largest, cell)
		}
	}
	return largest
}
