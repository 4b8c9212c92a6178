package metric

import (
	"context"
	"slices"

	"github.com/biogauge/biogauge/engine/internal/algo/silhouette"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/internal/parallel"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "silhouette_median", Title: "Median silhouette", Meaning: "Median silhouette width by label, from -1 to 1",
			Better: catalogue.Higher, Family: catalogue.Biology, Sets: inSurvey, Variant: "silhouette_label",
		},
		Place: 120, Requires: TwoLabels, Needs: []Need{labelWidths}, NoColumn: true,
		Score: func(o *Outcomes, d *Design) Finding {
			return withStreamError(o.median(o.Of(labelWidths, d).Cells, d), 1)
		},
	}, &Metric{
		Info: catalogue.Info{
			Name: "silhouette_label", Title: "Label silhouette", Meaning: "Mean silhouette width by label, scaled from 0 to 1",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Biology, Sets: append([]string{Luecken2022}, inSCIB...),
		},
		Place: 130, Requires: TwoLabels, Needs: []Need{labelWidths}, NoColumn: true, Drawn: true,
		Score: func(o *Outcomes, d *Design) Finding {
			return withStreamError(d.Mean(o.Of(labelWidths, d).Cells).rescaled(fromZeroToOne), 0.5)
		},
	}, &Metric{
		Info: catalogue.Info{
			Name: "isolated_labels", Title: "Isolated labels", Meaning: "Scaled silhouette width of the labels found in the fewest batches",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Biology, Sets: append([]string{Luecken2022}, inSCIB...),
		},
		Place: 160, Requires: TwoLabels | TwoBatches, Needs: []Need{labelWidths}, Score: isolatedLabels,
	})
}

func fromZeroToOne(width float64) float64 { return (width + 1) / 2 }

// labelWidths is each cell's silhouette width by label.
var labelWidths = &Divided{
	Work: Work{
		Key: "silhouette", Stage: "silhouette", Reads: Points | Labels,
		Nanoseconds: func(s Shape) float64 { return s.Cells * s.Cells * (s.Dims + 20) / 700 },
		Bytes:       func(s Shape) float64 { return 8 * s.Cells * s.Dims },
	},
	Column: "silhouette",
	Compute: func(ctx context.Context, in *Input, d *Design, number, count int) (Outcome, error) {
		part, err := silhouette.Share(ctx, in.Embedding.Points, in.Embedding.Dims, d.Labels.Codes, number, count, silhouetteOptions(in))
		if err != nil {
			return Outcome{}, err
		}
		return SilhouettePart(part.Own, part.Unit, part.Nearest), nil
	},
	Merge:   func(sum, part *Outcome) { partialOf(sum).Merge(partialOf(part)) },
	Finish:  func(sum *Outcome) Outcome { return Outcome{Finding: Finding{Cells: partialOf(sum).Widths()}} },
	Sampled: sampledWidths,
}

// sampledWidths finds the widths of the sampled cells among all cells, in two scans.
func sampledWidths(ctx context.Context, in *Input, d *Design) (Outcome, error) {
	dims, options := in.Embedding.Dims, silhouetteOptions(in)
	options.Progress = nil
	stream, err := silhouette.NewStream(dims, len(d.Labels.Names), in.Seed, options)
	if err != nil {
		return Outcome{}, err
	}
	meter := parallel.NewMeter(2*int64(d.Cells), in.Progress)
	add := func(first int, points []float32) error {
		defer meter.Add(int64(len(points) / dims))
		return stream.Add(ctx, points, d.Labels.Codes[first:][:len(points)/dims])
	}
	var queries []float32
	err = in.Embedding.Scan(ctx, func(first int, points []float32) error {
		queries = AppendRows(queries, d.Sample.Rows, first, points, dims)
		return add(first, points)
	})
	if err != nil {
		return Outcome{}, err
	}
	if err := stream.Query(ctx, queries, d.Measured.Labels.Codes); err != nil {
		return Outcome{}, err
	}
	if err := in.Embedding.Scan(ctx, add); err != nil {
		return Outcome{}, err
	}
	widths, err := stream.Widths(ctx)
	return Outcome{Finding: Finding{Cells: widths}}, err
}

// withStreamError widens a sample's intervals by the error of its widths, which the metric scales.
func withStreamError(f Finding, scale float64) Finding {
	widen := func(interval []float64) {
		if interval != nil {
			interval[0], interval[1] = interval[0]-scale*silhouette.StreamError, interval[1]+scale*silhouette.StreamError
		}
	}
	widen(f.Interval)
	for _, group := range f.Groups {
		widen(group.Interval)
	}
	return f
}

// SilhouettePart is the outcome that holds the fields of a silhouette.Partial.
func SilhouettePart(own []int64, unit, nearest []float64) Outcome {
	return Outcome{Sums: map[string][]int64{"own": own}, Columns: map[string][]float64{"unit": unit, "nearest": nearest}}
}

func partialOf(o *Outcome) *silhouette.Partial {
	return &silhouette.Partial{Own: o.Sums["own"], Unit: o.Columns["unit"], Nearest: o.Columns["nearest"]}
}

func silhouetteOptions(in *Input) silhouette.Options {
	return silhouette.Options{Threads: in.Threads, Kernel: in.Kernel, Progress: in.Progress}
}

func isolatedLabels(o *Outcomes, d *Design) Finding {
	batches := batchesInLabels(d)
	widths, fewest := o.Of(labelWidths, d).Cells, slices.Min(batches)
	var isolated []GroupFinding
	var names []string
	for label, mean := range d.byLabel(widths, false) {
		if batches[label] == fewest {
			isolated, names = append(isolated, mean.rescaled(fromZeroToOne)), append(names, mean.Name)
		}
	}
	found := withStreamError(meanOverLabels(isolated), 0.5)
	found.Noise = d.noiseOfMeans(widths, d.Measured.Labels.Codes, len(batches), func(label int) bool { return batches[label] == fewest }).times(0.5)
	found.Note = "isolated: " + someNames(names)
	if len(names) == len(batches) {
		found.Note = "every label is in as many batches, so all count"
	}
	return found
}
