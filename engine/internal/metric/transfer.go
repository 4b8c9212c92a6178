package metric

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/engine/internal/algo/annotation"
	"github.com/biogauge/biogauge/engine/internal/algo/subset"
	"github.com/biogauge/biogauge/engine/internal/algo/transfer"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/run"
	"github.com/biogauge/biogauge/knn"
)

// transferK is the number of cells of other batches that vote on a cell's label.
const transferK = 15

const noSharedLabel = "no label is in two batches"

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "transfer_accuracy", Title: "Transfer accuracy", Meaning: "Share of cells whose nearest cells in other batches give them their own label",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Biology, Sets: []string{structureSet},
		},
		Place: 320, Requires: TwoLabels | TwoBatches, Needs: []Need{transferredLabels}, NoBaseline: true, Score: transferAccuracy,
	}, &Metric{
		Info: catalogue.Info{
			Name: "transfer_f1", Title: "Transfer F1", Meaning: "Mean F1, over labels, of the labels that those cells give",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Biology, Sets: []string{structureSet},
		},
		Place: 330, Requires: TwoLabels | TwoBatches, Needs: []Need{transferredLabels}, NoBaseline: true, Score: transferF1,
	})
}

// transferredLabels has in its Cells the label that each cell is given, or NaN where its own is in no other batch.
var transferredLabels = &Measure{
	Work: Work{
		Key: "transferred_labels", Stage: "neighbours in other batches", Reads: Points | Batches | Labels,
		Nanoseconds: func(s Shape) float64 { return s.Cells * (20_000 + s.Cells*s.Dims/100) },
		Bytes: func(s Shape) float64 {
			return run.StreamBytes(s.Cells, s.Cells, s.Dims, transferK) + s.Cells*(4*s.Dims+8*transferK+40)
		},
	},
	Compute: func(ctx context.Context, in *Input, d *Design) (Outcome, error) {
		shared := make([]bool, len(d.Labels.Names))
		d.EachLabelsBatches(func(label int, present []int32, _ []int) { shared[label] = len(present) > 1 })
		tested := slices.DeleteFunc(subset.All(d.Cells), func(cell int32) bool { return !shared[d.Labels.Codes[cell]] })
		graph, err := transfer.InOtherBatches(ctx, in.Embedding.matrix(), d.Batches.Codes, tested, transferK,
			knn.Options{Threads: in.Threads, Kernel: in.Kernel, Progress: in.Progress})
		if err != nil {
			return Outcome{}, err
		}
		given := NaNs(d.Cells)
		var voter transfer.Voter
		for row, cell := range tested {
			voters, _ := graph.Row(row)
			if short := slices.Index(voters, -1); short >= 0 {
				voters = voters[:short]
			}
			label, _ := voter.Vote(d.Labels.Codes, voters, nil)
			given[cell] = float64(label)
		}
		return Outcome{Finding: Finding{Cells: given}}, nil
	},
}

func transferAccuracy(o *Outcomes, d *Design) Finding {
	right := slices.Clone(o.Of(transferredLabels, d).Cells)
	for cell, given := range right {
		if !math.IsNaN(given) {
			right[cell] = oneIf(int32(given) == d.Measured.Labels.Codes[cell])
		}
	}
	found := d.Mean(right)
	if !found.Defined() {
		found.Note = noSharedLabel
	}
	return found
}

func transferF1(o *Outcomes, d *Design) Finding {
	tally, calls, tested := make(annotation.Tally, len(d.Labels.Names)), o.Of(transferredLabels, d).Cells, 0.0
	for cell, given := range calls {
		if !math.IsNaN(given) {
			tally.Add(d.Measured.Labels.Codes[cell], int32(given), 1)
		}
	}
	labels := make([]GroupFinding, len(tally))
	for label, name := range d.Labels.Names {
		labels[label] = GroupFinding{Name: name, Value: tally[label].F1(), N: int(tally[label].True)}
		if tally[label].True == 0 {
			labels[label].Value, labels[label].Note = math.NaN(), "in one batch"
		} else {
			tested++
		}
	}
	// A cell adds 1 to the denominator of its own label's F1 and of the given one's, and to their numerators if they are the same.
	moved := func(label int, right float64) float64 {
		return oneIf(tally[label].True > 0) * (right - tally[label].F1()) / (tally[label].True + tally[label].Called)
	}
	found := meanOverLabels(labels)
	found.Noise = d.noise(func(cell int) float64 {
		if math.IsNaN(calls[cell]) {
			return 0
		}
		own, given := int(d.Measured.Labels.Codes[cell]), int(calls[cell])
		return (moved(own, oneIf(own == given)) + moved(given, oneIf(own == given))) / tested
	})
	return found
}
