package metric

import (
	"slices"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/algo/mixing"
	"github.com/biogauge/biogauge/engine/internal/algo/subset"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "positive_rate", Title: "Positive rate", Meaning: "Share of cells whose nearest neighbours mostly have their label",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Biology, Sets: inSurvey,
		},
		Place: 90, Requires: Label, Needs: []Need{positive},
	}, &Metric{
		Info: catalogue.Info{
			Name: "true_positive_rate", Title: "True-positive rate", Meaning: "Share of cells that are positive, with batches mixed as in their label",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: inSurvey,
		},
		Place: 100, Requires: TwoBatches | Label, Needs: []Need{truePositive("true_positive", bandsOfLabels)},
	}, &Metric{
		Info: catalogue.Info{
			Name: "true_positive_rate_global", Title: "Global true positives", Meaning: "Share of cells that are positive, with batches mixed as in the whole",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: inSurvey, Variant: "true_positive_rate",
		},
		Place: 110, Requires: TwoBatches | Label, Needs: []Need{truePositive("true_positive_global", bandsOfTheWhole)},
	})
}

var positive = &Statistic{
	Work: Work{Key: "positive", Reads: Graph | Labels, Neighbours: func(p *api.ScoreParameters) int { return p.PositiveK + 1 }},
	New: func(p *api.ScoreParameters, d *Design) func(*Neighbourhood) float64 {
		return func(n *Neighbourhood) float64 { return oneIf(isPositive(n.Labels(), p, d)) }
	},
}

// isPositive reports whether at least half of a cell's nearest other cells have its label.
func isPositive(labels []int32, p *api.ScoreParameters, d *Design) bool {
	others, alike := labels[1:1+min(p.PositiveK, d.Labels.Sizes[labels[0]], d.Cells-1)], 0
	for _, label := range others {
		if label == labels[0] {
			alike++
		}
	}
	return 2*alike >= len(others)
}

// truePositive marks the positive cells whose batch counts lie within their label's band.
func truePositive(key string, bandsOf func(*Design) []*mixing.Band) *Statistic {
	return &Statistic{
		Work: Work{Key: key, Reads: Graph | Batches | Labels, Neighbours: func(p *api.ScoreParameters) int { return max(p.PositiveK+1, p.TruePositiveK) }},
		New: func(p *api.ScoreParameters, d *Design) func(*Neighbourhood) float64 {
			bands := bandsOf(d)
			return func(n *Neighbourhood) float64 {
				labels := n.Labels()
				return oneIf(isPositive(labels, p, d) && bands[labels[0]].Holds(n.BatchTally(min(p.TruePositiveK, d.Labels.Sizes[labels[0]]))))
			}
		},
	}
}

func bandsOfLabels(d *Design) (bands []*mixing.Band) {
	d.EachLabelsBatches(func(_ int, present []int32, sizes []int) { bands = append(bands, mixing.NewBand(present, sizes)) })
	return bands
}

func bandsOfTheWhole(d *Design) []*mixing.Band {
	return slices.Repeat([]*mixing.Band{mixing.NewBand(subset.All(len(d.Batches.Sizes)), d.Batches.Sizes)}, len(d.Labels.Sizes))
}
