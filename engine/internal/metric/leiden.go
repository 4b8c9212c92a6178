package metric

import (
	"context"
	"fmt"
	"math"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/algo/fuzzy"
	"github.com/biogauge/biogauge/engine/internal/algo/leiden"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/pairs/contingency"
)

func init() {
	register(leidenMetric(190, nmi, catalogue.Info{
		Name: "leiden_nmi", Title: "Leiden NMI", Meaning: "Normalised mutual information of the labels and their best Leiden clustering",
	}), leidenMetric(200, ari, catalogue.Info{
		Name: "leiden_ari", Title: "Leiden ARI", Meaning: "Adjusted Rand index of the labels and that Leiden clustering",
	}))
}

// leidenMetric scores the clustering that has the highest NMI with the labels.
func leidenMetric(place int, score agreement, info catalogue.Info) *Metric {
	need := &Measure{
		Work: Work{Key: info.Name, Stage: "leiden", Reads: Labels, Needs: []Need{leidenClusterings}},
		Compute: func(ctx context.Context, in *Input, d *Design) (Outcome, error) {
			clusterings, err := leidenClusterings.Of(ctx, in)
			if err != nil {
				return Outcome{}, err
			}
			each, err := scoreEach(d.Labels.Codes, clusterings...)
			if err != nil {
				return Outcome{}, err
			}
			best, bestAt := contingency.Scores{NMI: math.Inf(-1)}, 0
			var losses, values []float64
			for at, scores := range each {
				if losses, values = append(losses, -scores.NMI), append(values, score.of(scores)); scores.NMI > best.NMI {
					best, bestAt = scores, at
				}
			}
			return Outcome{
				Finding: Finding{Value: score.of(best), Note: fmt.Sprintf("at resolution %v", leiden.Resolutions()[bestAt])},
				Columns: map[string][]float64{"clusters": clusterColumn(clusterings[bestAt]), "inertias": losses, "scores": values},
			}, nil
		},
	}
	info.Better, info.Family, info.Sets = catalogue.Higher, catalogue.Biology, []string{Luecken2022}
	return &Metric{
		Info: info, Place: place, Requires: TwoLabels, Needs: []Need{need}, Clustering: "Leiden",
		Score: func(o *Outcomes, d *Design) Finding { return score.finding(o.Of(need, d), d) },
	}
}

// weightedGraph is the subject's own connectivities, or else UMAP's weights of its neighbours.
var weightedGraph = &Step[*fuzzy.Graph]{
	Work: Work{
		Reads: AnyGraph, Neighbours: func(p *api.ScoreParameters) int { return p.LeidenK },
		Bytes: func(s Shape) float64 { return 400 * s.Cells },
	},
	Compute: func(ctx context.Context, in *Input) (*fuzzy.Graph, error) {
		if in.Connectivities != nil {
			return in.Connectivities, nil
		}
		return fuzzy.Build(ctx, Narrow(in.Graph, in.LeidenK), fuzzy.Options{Threads: in.Threads, Kernel: in.Kernel})
	},
}

// ReadsWeightedGraph reports whether --leiden-k changes the metric.
func (m *Metric) ReadsWeightedGraph() bool {
	return m.Neighbours(&api.ScoreParameters{LeidenK: 1}) > m.Neighbours(&api.ScoreParameters{})
}

// leidenClusterings has a clustering for each of the resolutions.
var leidenClusterings = &Step[[][]int32]{
	Work: Work{
		Needs:       []Need{weightedGraph},
		Nanoseconds: func(s Shape) float64 { return 100_000 * s.Cells },
		Bytes:       func(s Shape) float64 { return 600 * s.Cells },
	},
	Compute: func(ctx context.Context, in *Input) ([][]int32, error) {
		graph, err := weightedGraph.Of(ctx, in)
		if err != nil {
			return nil, err
		}
		return leiden.Sweep(ctx, graph, leiden.Resolutions(), in.Seed, in.Threads, in.Progress)
	},
}
