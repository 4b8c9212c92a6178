package metric

import (
	"context"
	"math"

	"github.com/biogauge/biogauge/engine/internal/algo/batcheffect"
	"github.com/biogauge/biogauge/engine/internal/algo/subset"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "pcr", Title: "Batch variance", Meaning: "Share of the embedding's variance that lies between batches",
			Better: catalogue.Lower, Kind: catalogue.Share, Family: catalogue.Mixing, Variant: "pcr_comparison",
		},
		Place: 260, Requires: TwoBatches, Needs: []Need{batchVariance},
		Score: func(o *Outcomes, d *Design) Finding { return varianceShare(o.Of(batchVariance, d), d) },
	}, &Metric{
		Info: catalogue.Info{
			Name: "pcr_comparison", Title: "PCR comparison", Meaning: "Part of the batches' share of variance that integration removed",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: append([]string{Luecken2022}, inSCIB...),
		},
		Place: 270, Requires: TwoBatches, Needs: []Need{batchVariance, batchVarianceBefore}, Optional: true, Score: pcrComparison,
	})
}

var (
	batchVariance       = varianceMeasure("pcr", 0)
	batchVarianceBefore = varianceMeasure("pcr_before", Before)
)

// varianceMeasure splits the variance of the subject, or of the embedding before integration.
// A baseline compares with the true batches of that one.
func varianceMeasure(key string, which Source) *Measure {
	return &Measure{
		Work: Work{
			Key: key, Stage: "batch variance", Reads: Scan | Batches | which,
			Nanoseconds: func(s Shape) float64 { return 4 * s.Cells * s.Dims },
		},
		Unshuffled: which == Before,
		Compute: func(ctx context.Context, in *Input, d *Design) (Outcome, error) {
			if which == Before {
				return splitVariance(ctx, in.Before, d)
			}
			return splitVariance(ctx, in.Embedding, d)
		},
	}
}

// splitVariance also keeps each measured cell's part in the two sums of squares, for its noise.
func splitVariance(ctx context.Context, embedding *Embedding, d *Design) (Outcome, error) {
	variance := batcheffect.NewVariance(embedding.Dims, len(d.Batches.Sizes))
	points, place := embedding.Points, d.measuring()
	if d.Sample != nil {
		points = nil
	}
	err := embedding.Each(ctx, func(cell int, point []float32) error {
		if variance.Add(point, d.Batches.Codes[cell]); d.Sample != nil && place(cell) >= 0 {
			points = append(points, point...)
		}
		return nil
	})
	if err != nil {
		return Outcome{}, err
	}
	share := variance.Share()
	if math.IsNaN(share) {
		return Outcome{Finding: Undefined("all cells are identical, so there is no variance to explain")}, nil
	}
	between, total := make([]float64, d.MeasuredCells()), make([]float64, d.MeasuredCells())
	for cell, batch := range d.Measured.Batches.Codes {
		between[cell], total[cell] = variance.Parts(points[cell*embedding.Dims:][:embedding.Dims], batch)
	}
	return Outcome{Finding: Finding{Value: share}, Columns: map[string][]float64{"between": between, "total": total}}, nil
}

func varianceShare(outcome *Outcome, d *Design) Finding {
	found, between, total := outcome.Finding, outcome.Columns["between"], outcome.Columns["total"]
	if d.Units == nil || total == nil {
		return found
	}
	mean, moved := d.Summarise(total, subset.All(len(total)), false).Value, make([]float64, len(total))
	for cell := range moved {
		moved[cell] = (between[cell] - float64(found.Value*total[cell])) / mean
	}
	found.Noise = d.noiseOfMean(moved)
	return found
}

func pcrComparison(o *Outcomes, d *Design) Finding {
	after, before := varianceShare(o.Of(batchVariance, d), d), varianceShare(o.Of(batchVarianceBefore, d), d)
	switch {
	case !after.Defined():
		return after
	case !before.Defined():
		return before
	case before.Value == 0:
		return Undefined("the batches explain no variance before integration")
	}
	ratio := after.Value / before.Value
	noise := after.Noise.times(-1/before.Value).Plus(ratio/before.Value, before.Noise)
	return Finding{Value: max(0, 1-ratio), Noise: noise.times(1 / max(1, ratio*ratio))} // the further under 0, the less the value can move
}
