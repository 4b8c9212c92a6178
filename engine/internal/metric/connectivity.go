package metric

import (
	"context"
	"slices"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/algo/connectivity"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/knn"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "graph_connectivity", Title: "Graph connectivity", Meaning: "Share of each label's cells that reach one another through neighbours",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: inSCIB,
		},
		Place: 240, Requires: Label, NoColumn: true, Needs: []Need{largestComponent("graph_connectivity", connectivity.LargestStrong)},
		StandIn: "graph_connectivity_undirected",
	}, &Metric{
		Info: catalogue.Info{
			Name: "graph_connectivity_undirected", Title: "Two-way connectivity", Meaning: "That share with each neighbour link taken both ways",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: []string{Luecken2022}, Variant: "graph_connectivity",
		},
		Place: 250, Requires: Label, NoColumn: true, Needs: []Need{largestComponent("graph_connectivity_undirected", connectivity.LargestWeak)},
	})
}

// largestComponent marks the cells in each label's largest component.
func largestComponent(key string, find func(*knn.Graph) []int32) *Measure {
	return &Measure{
		Work: Work{
			Key: key, Stage: "graph connectivity", Reads: AnyGraph | Labels,
			Neighbours:  func(p *api.ScoreParameters) int { return p.ConnectivityK },
			Nanoseconds: func(s Shape) float64 { return 300 * s.Cells },
		},
		EachLabel: true,
		Compute: func(_ context.Context, in *Input, d *Design) (Outcome, error) {
			inside := make([]float64, d.Cells)
			if in.Connectivities != nil { // symmetric, so direction makes no difference
				component, sizes := in.Connectivities.Components()
				largest := int32(slices.Index(sizes, slices.Max(sizes)))
				for cell := range inside {
					inside[cell] = oneIf(component[cell] == largest)
				}
			} else {
				for _, cell := range find(Narrow(in.Graph, in.ConnectivityK)) {
					inside[cell] = 1
				}
			}
			return Outcome{Finding: meanOf(inside)}, nil
		},
	}
}
