package metric

import (
	"context"
	"math"

	"github.com/biogauge/biogauge/engine/internal/algo/batcheffect"
	"github.com/biogauge/biogauge/engine/internal/algo/silhouette"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "bras", Title: "BRAS", Meaning: "How little the batches separate within each label, by cosine silhouette",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: inSCIB,
		},
		Place: 210, Requires: TwoBatches | Label, Needs: []Need{cosineBatchWidths}, NoColumn: true,
		Score: func(o *Outcomes, d *Design) Finding {
			found := o.Of(cosineBatchWidths, d).Finding
			if found.Groups == nil {
				return found
			}
			return d.overLabels(found)
		},
	}, &Metric{
		Info: catalogue.Info{
			Name: "silhouette_batch", Title: "Batch silhouette", Meaning: "How little the batches separate within each label, by Euclidean silhouette",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: []string{Luecken2022}, Variant: "bras",
		},
		Place: 220, Requires: TwoBatches | Label, Needs: []Need{batchWidths}, NoColumn: true,
	})
}

// noWidthsByBatch says why a label of so many cells and batches has no silhouette by batch, or returns "".
func noWidthsByBatch(cells, batches int) string {
	switch batches {
	case 1:
		return "in one batch only"
	case cells:
		return "one cell in each batch"
	}
	return ""
}

var batchWidths = &Measure{
	Work: Work{
		Key: "silhouette_batch", Stage: "silhouette by batch", Reads: Points | Batches | Labels,
		Nanoseconds: func(s Shape) float64 { return s.Cells * s.Cells * (s.Dims + 20) / 60 },
		Bytes:       func(s Shape) float64 { return s.Cells * (8*s.Dims + 100) },
	},
	EachLabel: true,
	Compute: func(ctx context.Context, in *Input, d *Design) (Outcome, error) {
		if reason := noWidthsByBatch(d.Cells, len(d.Batches.Sizes)); reason != "" {
			return Outcome{Finding: Undefined("%s", reason)}, nil
		}
		widths, err := silhouette.Widths(ctx, in.Embedding.Points, in.Embedding.Dims, d.Batches.Codes, silhouetteOptions(in))
		for i, width := range widths {
			widths[i] = 1 - math.Abs(width)
		}
		return Outcome{Finding: meanOf(widths)}, err
	},
}

// cosineBatchWidths takes all labels in the same two scans, so it is exact under a sample too.
var cosineBatchWidths = &Measure{
	Work: Work{
		Key: "bras", Stage: "cosine silhouette by batch", Reads: Scan | Batches | Labels,
		Nanoseconds: func(s Shape) float64 { return 8 * s.Cells * s.Dims },
		Bytes:       func(s Shape) float64 { return min(s.Cells, s.Batches*s.Labels) * (8*s.Dims + 100) },
	},
	Compute: func(ctx context.Context, in *Input, d *Design) (Outcome, error) {
		cosines := make([]*batcheffect.Cosine, len(d.Labels.Names))
		for label := range cosines {
			cosines[label] = batcheffect.NewCosine(in.Embedding.Dims, in.Embedding.Offset)
		}
		err := in.Embedding.Each(ctx, func(cell int, point []float32) error {
			if err := cosines[d.Labels.Codes[cell]].Add(point, d.Batches.Codes[cell]); err != nil {
				return &CellError{in.CellName(cell), err}
			}
			return nil
		})
		if err != nil {
			return Outcome{}, err
		}
		found, place := Finding{Cells: NaNs(d.MeasuredCells())}, d.measuring()
		for label, size := range d.Labels.Sizes {
			found.Groups = append(found.Groups, GroupFinding{Name: d.Labels.Names[label], N: size, Note: noWidthsByBatch(size, cosines[label].Batches())})
		}
		err = in.Embedding.Each(ctx, func(cell int, point []float32) error {
			label, value := d.Labels.Codes[cell], math.NaN()
			if found.Groups[label].Note == "" {
				value = 1 - math.Abs(cosines[label].Width(point, d.Batches.Codes[cell]))
			}
			found.Groups[label].Value += value
			if at := place(cell); at >= 0 {
				found.Cells[at] = value
			}
			return nil
		})
		for label, size := range d.Labels.Sizes {
			found.Groups[label].Value /= float64(size)
		}
		return Outcome{Finding: found}, err
	},
}
