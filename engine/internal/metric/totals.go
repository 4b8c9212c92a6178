package metric

import (
	"slices"
	"strings"

	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

// BioWeight is the share of bio conservation in the total, as in scib.
const BioWeight = 0.6

var (
	bioMetrics   = []string{"isolated_labels", "kmeans_nmi", "kmeans_ari", "silhouette_label", "clisi"}
	batchMetrics = []string{"bras", "ilisi", "kbet_label", "graph_connectivity", "pcr_comparison"}
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "bio_conservation", Title: "Biology kept", Meaning: "Mean of the scib metrics of how well the labels are kept",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Biology, Role: catalogue.Subtotal, Sets: inSCIB,
		},
		Place: 900, Requires: TwoLabels, Uses: bioMetrics, Score: meanOfMetrics(bioMetrics),
	}, &Metric{
		Info: catalogue.Info{
			Name: "batch_correction", Title: "Batches mixed", Meaning: "Mean of the scib metrics of how well the batches are mixed",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Role: catalogue.Subtotal, Sets: inSCIB,
		},
		Place: 910, Requires: TwoBatches, Uses: batchMetrics, Score: batchCorrection,
	}, &Metric{
		Info: catalogue.Info{
			Name: "total", Title: "Total", Meaning: "0.6 bio_conservation + 0.4 batch_correction",
			Better: catalogue.Higher, Kind: catalogue.Share, Role: catalogue.Ranking, Sets: inSCIB,
		},
		Place: 920, Requires: TwoLabels | TwoBatches, Uses: []string{"bio_conservation", "batch_correction"}, Score: weightedTotal,
	})
}

// meanOfMetrics averages those of the metrics that are defined.
func meanOfMetrics(metrics []string) func(*Outcomes, *Design) Finding {
	return func(o *Outcomes, _ *Design) Finding {
		var parts []Finding
		for _, metric := range metrics {
			if found := o.Found(metric); found.Defined() {
				parts = append(parts, found)
			}
		}
		found := weightedSum(parts, slices.Repeat([]float64{1}, len(parts))).rescaled(func(sum float64) float64 { return sum / float64(len(parts)) })
		found.Note = leftOut(o, metrics)
		return found
	}
}

// batchCorrection is never connectivity alone, which a graph has in full however its batches lie.
func batchCorrection(o *Outcomes, d *Design) Finding {
	found := meanOfMetrics(batchMetrics)(o, d)
	if found.Defined() && !slices.ContainsFunc(batchMetrics, func(name string) bool { return name != "graph_connectivity" && o.Found(name).Defined() }) {
		return Undefined("only graph_connectivity is defined, and it does not look at batches")
	}
	return found
}

func weightedTotal(o *Outcomes, _ *Design) Finding {
	found := weightedSum([]Finding{o.Found("bio_conservation"), o.Found("batch_correction")}, []float64{BioWeight, 1 - BioWeight})
	found.Note = leftOut(o, slices.Concat(bioMetrics, batchMetrics))
	return found
}

// weightedSum adds the bounds of intervals as it adds the values, which is safe however their errors are correlated.
func weightedSum(parts []Finding, weights []float64) Finding {
	sum := Finding{Noise: &Noise{}}
	low, high, bounded := 0.0, 0.0, false
	for i, part := range parts {
		bounds := []float64{part.Value, part.Value}
		if part.Interval != nil {
			bounds, bounded = part.Interval, true
		}
		sum.Value += float64(weights[i] * part.Value)
		sum.Noise = sum.Noise.Plus(weights[i], part.Noise)
		low, high = low+float64(weights[i]*bounds[0]), high+float64(weights[i]*bounds[1])
	}
	if bounded {
		sum.Interval = []float64{low, high}
	}
	return sum
}

// leftOut names the undefined ones among the metrics, or returns "".
func leftOut(o *Outcomes, metrics []string) string {
	undefined := slices.DeleteFunc(slices.Clone(metrics), func(metric string) bool { return o.Found(metric).Defined() })
	if len(undefined) == 0 {
		return ""
	}
	return "undefined, and left out: " + strings.Join(undefined, ", ")
}
