package metric

import (
	"context"
	"fmt"

	"github.com/biogauge/biogauge/engine/internal/algo/paths"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/results"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "graph_ilisi", Title: "Graph iLISI", Meaning: "iLISI among the cells that are nearest along the weighted graph",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: []string{Luecken2022}, Variant: "ilisi",
		},
		Place: 340, Requires: TwoBatches, Needs: []Need{batchPathLISI},
		Score: func(o *Outcomes, d *Design) Finding {
			outcome := o.Of(batchPathLISI, d)
			return o.scaledBatchLISI(outcome.Cells, d).noting(outcome.Note)
		},
	}, &Metric{
		Info: catalogue.Info{
			Name: "graph_clisi", Title: "Graph cLISI", Meaning: "cLISI among those cells",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Biology, Sets: []string{Luecken2022}, Variant: "clisi",
		},
		Place: 350, Requires: TwoLabels, Needs: []Need{labelPathLISI},
		Score: func(o *Outcomes, d *Design) Finding {
			outcome := o.Of(labelPathLISI, d)
			return o.scaledLabelLISI(outcome.Cells, d).noting(outcome.Note)
		},
	})
}

func (f Finding) noting(note string) Finding {
	f.Note = results.JoinNotes(f.Note, note)
	return f
}

var (
	batchPathLISI = pathLISI("batch_path_lisi", Batches, func(d *Design) Partition { return d.Batches })
	labelPathLISI = pathLISI("label_path_lisi", Labels, func(d *Design) Partition { return d.Labels })
)

// pathWeights has LISI's weights of each cell's nearest other cells by shortest path, so that every column and shuffle shares one search.
var pathWeights = &Step[*paths.Neighbourhoods]{
	Work: Work{
		Needs:       []Need{weightedGraph},
		Nanoseconds: func(s Shape) float64 { return 20_000 * s.Cells },
		Bytes:       func(s Shape) float64 { return 1000 * s.Cells },
	},
	Compute: func(ctx context.Context, in *Input) (*paths.Neighbourhoods, error) {
		graph, err := weightedGraph.Of(ctx, in)
		if err != nil {
			return nil, err
		}
		k := min(in.LISIK, graph.Len()-1)
		return paths.Weigh(ctx, graph, k, perplexityAmong(in.ScoreParameters, k), paths.Options{Threads: in.Threads, Kernel: in.Kernel, Progress: in.Progress})
	},
}

func pathLISI(key string, reads Source, column func(*Design) Partition) *Measure {
	return &Measure{
		Work: Work{Key: key, Stage: "shortest paths", Reads: reads, Needs: []Need{pathWeights}},
		Compute: func(ctx context.Context, in *Input, d *Design) (Outcome, error) {
			near, err := pathWeights.Of(ctx, in)
			if err != nil {
				return Outcome{}, err
			}
			var found Finding
			if near.Short > 0 {
				found.Note = fmt.Sprintf("%d cells reach fewer than %d others, and count as unmixed", near.Short, near.K)
			} else if near.K < in.LISIK {
				found.Note = results.FewerCells(near.K, in.LISIK)
			}
			groups := column(d)
			found.Cells, err = near.LISI(ctx, groups.Codes, len(groups.Names), in.Threads)
			return Outcome{Finding: found}, err
		},
	}
}
