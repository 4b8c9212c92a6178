package metric

import (
	"context"
	"fmt"
	"math"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/algo/diffusion"
	"github.com/biogauge/biogauge/engine/internal/algo/fuzzy"
	"github.com/biogauge/biogauge/engine/internal/algo/mixing"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/engine/internal/run"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/knn"
)

func init() {
	register(&Metric{
		Info: catalogue.Info{
			Name: "kbet_label", Title: "kBET per label", Meaning: "Share of each label's diffusion neighbourhoods that pass the kBET test",
			Better: catalogue.Higher, Kind: catalogue.Share, Family: catalogue.Mixing, Sets: append([]string{Luecken2022}, inSCIB...),
		},
		Place: 230, Requires: TwoBatches | Label, Needs: []Need{labelKBET}, NoColumn: true,
		Score: func(o *Outcomes, d *Design) Finding {
			found := o.Summary(labelKBET, d)
			if qualified := withNotes(found.Groups); len(qualified) > 0 {
				found.Note = results.JoinNotes(found.Note, "some labels are special cases, which "+option.Detail+" explains: "+someNames(qualified))
			}
			if found.Noise != nil {
				found.Noise.Jumps = splitLabelsNoise(found.Groups)
			}
			return found
		},
	})
}

// splitLabelsNoise is what the labels that score 0 for a split graph add to the noise of the mean over labels.
// One link more could give such a label any share, and the standard deviation of a share is at most a half.
func splitLabelsNoise(labels []GroupFinding) float64 {
	var split, scored float64
	for _, label := range labels {
		split, scored = split+oneIf(label.Value == 0 && label.Note != ""), scored+oneIf(!math.IsNaN(label.Value))
	}
	return math.Sqrt(split) / 2 / max(1, scored)
}

// The constants of kbet_label, which are those of scib-metrics.
const (
	diffusionDims = 100
	// A cell has a quarter of its label's mean batch size as neighbours, within these bounds.
	fewestKBETNeighbours, mostKBETNeighbours = 10, 70
	// Of several components, one is kept if it holds this many neighbourhoods.
	neighbourhoodsPerComponent = 3
	// A label scores 0 if a smaller share of its cells is kept.
	leastShareKept = 0.75
)

var labelKBET = &Measure{
	Work: Work{
		Key: "kbet_label", Stage: "diffusion neighbours", Reads: Batches | Labels, Needs: []Need{diffusionNeighbours},
		Nanoseconds: func(s Shape) float64 { return s.Cells * (25_000 + s.Cells/4) },
		Bytes:       func(s Shape) float64 { return 3700 * s.Cells },
	},
	EachLabel: true,
	Compute: func(ctx context.Context, in *Input, d *Design) (Outcome, error) {
		if reason := unmixable(d.Cells, len(d.Batches.Sizes)); reason != "" {
			return Outcome{Finding: Undefined("%s", reason)}, nil
		}
		diffused, err := diffusionNeighbours.Of(ctx, in)
		if err != nil || diffused.graph == nil {
			return Outcome{Finding: Finding{Note: diffused.note}}, err
		}
		batches := d.Batches.Among(diffused.kept)
		if len(batches.Sizes) < 2 {
			return Outcome{Finding: Finding{Note: results.JoinNotes(diffused.note, "the rest are of one batch")}}, nil
		}
		test, tally := mixing.NewKBET(batches.Sizes, in.Alpha), mixing.NewTally(len(batches.Sizes))
		codes, passed := make([]int32, diffused.graph.K), NaNs(d.Cells)
		for row, cell := range diffused.kept {
			neighbours, _ := diffused.graph.Row(row)
			for j, neighbour := range neighbours {
				codes[j] = batches.Codes[neighbour]
			}
			tally.Count(codes)
			passed[cell] = oneIf(!test.Rejects(tally))
		}
		found := meanOf(passed)
		found.Note = diffused.note
		return Outcome{Finding: found}, nil
	},
}

// diffusedLabel is the graph of a label's kept cells in its diffusion space. graph is nil where too few are kept.
type diffusedLabel struct {
	kept  []int32
	graph *knn.Graph
	note  string
}

var diffusionNeighbours = &Step[diffusedLabel]{
	Work: Work{Reads: Graph | Batches, Neighbours: func(p *api.ScoreParameters) int { return p.DiffusionK }},
	Compute: func(ctx context.Context, in *Input) (label diffusedLabel, err error) {
		cells := in.Design.Cells
		k := min(max(cells/(4*len(in.Design.Batches.Sizes)), fewestKBETNeighbours), mostKBETNeighbours)
		weighted, err := fuzzy.Build(ctx, Narrow(in.Graph, in.DiffusionK), fuzzy.Options{Threads: in.Threads, Kernel: in.Kernel})
		if err != nil {
			return label, err
		}
		if label.kept = inLargeComponents(weighted, neighbourhoodsPerComponent*k); len(label.kept) < cells {
			label.note = fmt.Sprintf("%d of %d cells lie in small components of the graph", cells-len(label.kept), cells)
			if float64(len(label.kept)) < leastShareKept*float64(cells) {
				return label, nil
			}
			weighted = weighted.Select(label.kept)
		}
		space, err := diffusion.Embed(ctx, weighted, diffusionDims, diffusion.Options{Threads: in.Threads, Kernel: in.Kernel, Seed: in.Seed})
		if err != nil {
			return label, err
		}
		run.ReleaseMemory(ctx, cells)
		if !space.Converged {
			label.note = results.JoinNotes(label.note, "the eigenvectors are approximate")
		}
		label.graph, err = knn.Search(ctx, space.Points, space.Dims, k+1, knn.Options{Threads: in.Threads, Kernel: in.Kernel, Progress: in.Progress})
		return label, err
	},
}

// inLargeComponents lists the nodes whose component has at least the given size, or is the only one.
func inLargeComponents(graph *fuzzy.Graph, size int) []int32 {
	component, sizes := graph.Components()
	var kept []int32
	for node, c := range component {
		if len(sizes) == 1 || sizes[c] >= size {
			kept = append(kept, int32(node))
		}
	}
	return kept
}
