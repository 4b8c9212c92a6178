package leiden

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/community"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/biogauge/biogauge/engine/internal/algo/fuzzy"
	"github.com/biogauge/biogauge/internal/synth"
	"github.com/biogauge/biogauge/knn"
)

// asGonum copies the edges that pass keep.
func asGonum(g *fuzzy.Graph, keep func(i, j int32) bool) *simple.WeightedUndirectedGraph {
	plain := simple.NewWeightedUndirectedGraph(0, 0)
	for i := range g.Len() {
		plain.AddNode(simple.Node(i))
	}
	for i := range g.Len() {
		columns, weights := g.Row(i)
		for e, j := range columns {
			if keep(int32(i), j) {
				plain.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(i), T: simple.Node(j), W: float64(weights[e])})
			}
		}
	}
	return plain
}

func TestClustersAreConnectedAndAsGoodAsLouvains(t *testing.T) {
	neighbours, err := knn.Search(t.Context(), synth.Cloud(5, 400, 4, 3, 2).Points, 4, 15, knn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	g, err := fuzzy.Build(t.Context(), neighbours, fuzzy.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	plain := asGonum(g, func(_, _ int32) bool { return true })
	for _, resolution := range []float64{0.2, 1, 2} {
		clusters, err := Cluster(t.Context(), g, resolution, 1)
		if err != nil {
			t.Fatal(err)
		}
		members := make([][]graph.Node, slices.Max(clusters)+1)
		for node, cluster := range clusters {
			members[cluster] = append(members[cluster], simple.Node(node))
		}
		inside := asGonum(g, func(i, j int32) bool { return clusters[i] == clusters[j] })
		if pieces := len(topo.ConnectedComponents(inside)); pieces != len(members) {
			t.Errorf("resolution %v: %d clusters lie in %d pieces", resolution, len(members), pieces)
		}
		louvain := community.Modularize(plain, resolution, rand.NewPCG(1, 1)).Communities()
		// Both are heuristics, whose modularity moves by about 0.005 with the seed.
		if got, want := community.Q(plain, members, resolution), community.Q(plain, louvain, resolution); got < want-0.005 {
			t.Errorf("resolution %v: modularity %v, and Louvain's is %v", resolution, got, want)
		}
	}
}

func TestNodesWithoutEdgesStayAlone(t *testing.T) {
	g := &fuzzy.Graph{Starts: []int{0, 1, 1, 2, 2}, Columns: []int32{2, 0}, Weights: []float32{1, 1}}
	if got, err := Cluster(t.Context(), g, 1, 0); err != nil || !slices.Equal(got, []int32{0, 1, 0, 2}) {
		t.Errorf("clusters %v, error %v", got, err)
	}
}
