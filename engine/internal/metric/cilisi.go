package metric

import (
	"fmt"
	"math"

	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/results"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "cilisi", Title: "CiLISI", Meaning: "Batch LISI within each label, scaled from 0 to 1",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: inSurvey,
		},
		Place: 80, Requires: TwoBatches | Label, Needs: []Need{withinLabelLISI}, Score: scaledLISIWithinLabels, Drawn: true,
	})
}

var withinLabelLISI = &Statistic{
	Work: Work{Key: "within_label_lisi", Reads: Scan | Batches | Labels, Neighbours: lisiK},
	New:  lisiOf((*Neighbourhood).Batches),
	WithinLabel: func(d *Design) (mixable []bool) {
		for label, batches := range batchesInLabels(d) {
			mixable = append(mixable, unmixable(d.Labels.Sizes[label], batches) == "")
		}
		return mixable
	},
}

// batchesInLabels counts the batches that occur in each label.
func batchesInLabels(d *Design) (counts []int) {
	d.EachLabelsBatches(func(_ int, present []int32, _ []int) { counts = append(counts, len(present)) })
	return counts
}

// unmixable says why a label of so many cells and batches has no index of mixing of its own, or returns "".
func unmixable(cells, batches int) string {
	const fewestCells = 10
	switch {
	case cells < fewestCells:
		return fmt.Sprintf("under %d cells", fewestCells)
	case batches < 2:
		return "in one batch only"
	}
	return ""
}

func scaledLISIWithinLabels(o *Outcomes, d *Design) Finding {
	indices, batches := o.Of(withinLabelLISI, d).Cells, batchesInLabels(d)
	scaled := func(label int, index float64) float64 { return (index - 1) / float64(batches[label]-1) }
	labels := d.byLabel(indices, false)
	for label, size := range d.Labels.Sizes {
		labels[label] = labels[label].rescaled(func(index float64) float64 { return scaled(label, index) })
		if reason := unmixable(size, batches[label]); reason != "" {
			labels[label].Value, labels[label].Note, labels[label].N = math.NaN(), reason, size
		} else if size < o.LISIK {
			labels[label].Note = results.FewerCells(size, o.LISIK)
		}
	}
	found := meanOverLabels(labels)
	if small := withNotes(labels); len(small) > 0 {
		found.Note = results.JoinNotes(found.Note, fmt.Sprintf("k is the label's size, not %d, for %s", o.LISIK, someNames(small)))
	}
	found.Cells = make([]float64, len(indices))
	for cell, label := range d.Measured.Labels.Codes {
		found.Cells[cell] = scaled(int(label), indices[cell])
	}
	found.Noise = d.noiseOverLabels(found.Cells, labels)
	return found
}
