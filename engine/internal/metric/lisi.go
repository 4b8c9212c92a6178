package metric

import (
	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "lisi_batch", Title: "Batch LISI", Meaning: "Median effective number of batches around a cell",
			Better: catalogue.Higher, Family: catalogue.Mixing, Sets: inSurvey, Variant: "ilisi",
		},
		Place: 60, Requires: TwoBatches, Needs: []Need{batchLISI},
		Score: func(o *Outcomes, d *Design) Finding { return o.median(o.Of(batchLISI, d).Cells, d) },
	}, &Metric{
		Info: catalogue.Info{
			Name: "lisi_label", Title: "Label LISI", Meaning: "Median effective number of labels around a cell",
			Better: catalogue.Lower, Family: catalogue.Biology, Sets: inSurvey, Variant: "clisi",
		},
		Place: 70, Requires: TwoLabels, Needs: []Need{labelLISI},
		Score: func(o *Outcomes, d *Design) Finding { return o.median(o.Of(labelLISI, d).Cells, d) },
	}, &Metric{
		Info: catalogue.Info{
			Name: "clisi", Title: "cLISI", Meaning: "Label LISI, scaled so that 1 means pure neighbourhoods",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Biology, Sets: inSCIB,
		},
		Place: 140, Requires: TwoLabels, Needs: []Need{labelLISI}, StandIn: "graph_clisi", Drawn: true,
		Score: func(o *Outcomes, d *Design) Finding { return o.scaledLabelLISI(o.Of(labelLISI, d).Cells, d) },
	}, &Metric{
		Info: catalogue.Info{
			Name: "ilisi", Title: "iLISI", Meaning: "Batch LISI, scaled so that 1 means every batch in equal parts",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: inSCIB,
		},
		Place: 150, Requires: TwoBatches, Needs: []Need{batchLISI}, StandIn: "graph_ilisi", Drawn: true,
		Score: func(o *Outcomes, d *Design) Finding { return o.scaledBatchLISI(o.Of(batchLISI, d).Cells, d) },
	})
}

var (
	batchLISI = &Statistic{Work: Work{Key: "batch_lisi", Reads: Graph | Batches, Neighbours: lisiK}, New: lisiOf((*Neighbourhood).Batches)}
	labelLISI = &Statistic{Work: Work{Key: "label_lisi", Reads: Graph | Labels, Neighbours: lisiK}, New: lisiOf((*Neighbourhood).Labels)}
)

func lisiK(p *api.ScoreParameters) int { return p.LISIK }

func lisiOf(codes func(*Neighbourhood) []int32) func(*api.ScoreParameters, *Design) func(*Neighbourhood) float64 {
	return func(*api.ScoreParameters, *Design) func(*Neighbourhood) float64 {
		return func(n *Neighbourhood) float64 { return n.LISI(codes(n)) }
	}
}

func (o *Outcomes) scaledLabelLISI(indices []float64, d *Design) Finding {
	labels := float64(len(d.Labels.Names))
	return o.median(indices, d).rescaled(func(index float64) float64 { return (labels - index) / (labels - 1) })
}

func (o *Outcomes) scaledBatchLISI(indices []float64, d *Design) Finding {
	batches := float64(len(d.Batches.Names))
	return o.median(indices, d).rescaled(func(index float64) float64 { return (index - 1) / (batches - 1) })
}
