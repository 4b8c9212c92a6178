// Package score is the score command: it reads cells from files, has the engine's package score
// measure them, and writes rows, tables and shards.
package score

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/figure"
	"github.com/biogauge/biogauge/engine/internal/format/shard"
	"github.com/biogauge/biogauge/engine/internal/input/dataset"
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/engine/internal/run"
	scoring "github.com/biogauge/biogauge/engine/internal/score"
	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/usage"
)

// Run measures how well subjects mix batches and keep labels apart.
// With opts.Shard, it writes a partial file for Merge, and its Result has no rows.
func Run(ctx context.Context, opts Options) (*api.Result, error) {
	files := &fileSource{Options: opts}
	defer files.close()
	return runOn(ctx, opts, files)
}

// source is where a run's cells come from.
type source interface {
	// open fills in the input, whose Request is complete but for the metrics.
	open(ctx context.Context, in *input) error
	// load returns one subject's scored cells, or an *unusable. Other subjects' may be waiting, but none is being measured.
	load(ctx context.Context, subject scoring.Subject) (*loaded, error)
}

// input is a data set, and what the output says of where it came from. The first shard stores it, by the names of its fields.
type input struct {
	scoring.Dataset
	// InputCells counts the rows of the labels' table. Kept gives each scored cell's row there; nil means all, in order.
	InputCells int
	Kept       []int32
	IDs        []string // of the input cells; may be empty
	// IDFault is why a shard has no ids. It matters only if Merge is asked for per-cell scores.
	IDFault string
	// Sources are the Result's parameters that say what was read and assumed.
	Sources map[string]any
	Layouts []figure.Layout

	keptBytes int64 // what the files keep once they are read, where that was measured
}

func (in *input) record(parameter string, value any) { in.Sources[parameter] = value }

func (in *input) assume(format string, args ...any) {
	earlier, _ := in.Sources["assumptions"].([]string)
	in.record("assumptions", append(earlier, fmt.Sprintf(format, args...)))
}

func (in *input) warnf(format string, args ...any) {
	in.Warnings = append(in.Warnings, fmt.Sprintf(format, args...))
}

// tableRow is a scored cell's row in the labels' table.
func (in *input) tableRow(cell int) int {
	if in.Kept == nil {
		return cell
	}
	return int(in.Kept[cell])
}

// loaded is one subject's cells, and what reading them gave cause to say.
type loaded struct {
	scoring.Data
	// finish, if set, is called once they are measured. It fails where the subject's file was rewritten while it was in use.
	finish func() (warnings []string, err error)
}

// unusable is a fault in one subject that nobody asked for by name. The others go on.
type unusable struct{ error }

// measured is a shard's work on one subject.
type measured struct {
	*scoring.Work
	sketch      *sketch
	fingerprint uint32
}

func runOn(ctx context.Context, opts Options, cells source) (*api.Result, error) {
	parameters, err := metric.Filled(opts.ScoreParameters)
	if err != nil {
		return nil, err
	}
	set, err := kernels.Choose(opts.Kernel)
	if err != nil {
		return nil, usage.Mark(err)
	}
	if err := opts.check(); err != nil {
		return nil, err
	}
	if shard.Given(opts.Shard) {
		opts.Figures = true // Merge may be asked for them
	}
	in := opts.newInput(parameters)
	if err := cells.open(ctx, in); err != nil {
		return nil, err
	}
	plan := scoring.NewPlan(&in.Dataset, opts.Settings, wantedOutputs(opts.ScoreOutputs, opts.Figures))
	plan.Announce(ctx, opts.part())
	plan.RunAtOnce(opts.part(), opts.load(in))
	load := func(subject scoring.Subject) (measurement, error) {
		return loadSubject(ctx, opts, plan, cells, subject)
	}
	if shard.Given(opts.Shard) {
		return results.New("score"), writeShard(opts, in, set.Name, func(subject scoring.Subject) (*measured, error) {
			measure, err := load(subject)
			if err != nil {
				return nil, err
			}
			return measure(ctx)
		})
	}
	out := &output{input: in, plan: plan, settings: opts.Settings, ScoreOutputs: opts.ScoreOutputs}
	return out.conclude(ctx, []string{set.Name}, load)
}

func (o Options) newInput(parameters api.ScoreParameters) *input {
	in := &input{Sources: map[string]any{}}
	in.Request = scoring.Request{Baseline: o.Baseline, Seed: o.Seed, Sample: o.Sample, Parameters: parameters}
	return in
}

// load is what the run's own input and output add to its memory.
func (o Options) load(in *input) scoring.Load {
	load := outputLoad(o.ScoreOutputs, o.Figures)
	if load.Kept = in.keptBytes; load.PerCell {
		load.IDs = dataset.BytesPerID * int64(in.InputCells)
	}
	return load
}

// A measurement does the work on a subject that has been loaded.
type measurement func(context.Context) (*measured, error)

func loadSubject(ctx context.Context, opts Options, plan *scoring.Plan, cells source, subject scoring.Subject) (measurement, error) {
	run.ReleaseMemory(ctx, plan.Cells)
	data, loadErr := cells.load(ctx, subject)
	if _, passable := errors.AsType[*unusable](loadErr); loadErr != nil && !passable {
		return nil, loadErr
	}
	return func(ctx context.Context) (found *measured, err error) {
		if err = loadErr; err == nil {
			found, err = data.measure(ctx, opts, plan, subject)
		}
		if fault, ok := errors.AsType[*unusable](err); ok {
			return &measured{Work: &scoring.Work{Fault: fault.Error(), Warnings: []string{subject.Name + " is not scored: " + fault.Error()}}}, nil
		}
		return found, err
	}, nil
}

func (data *loaded) measure(ctx context.Context, opts Options, plan *scoring.Plan, subject scoring.Subject) (_ *measured, err error) {
	found, part := &measured{}, opts.part()
	if part.Of > 1 {
		found.fingerprint, err = fingerprintOf(ctx, data.Data.Data)
	}
	if err == nil && part.Number == 1 && opts.Figures && data.Embedding != nil {
		found.sketch, err = sketchOf(ctx, plan, data.Embedding)
	}
	if err == nil {
		found.Work, err = plan.Measure(ctx, subject, &data.Data, part)
	}
	if err == nil && data.finish != nil {
		var warnings []string
		if warnings, err = data.finish(); part.Number == 1 {
			found.Warnings = slices.Concat(warnings, found.Warnings)
		}
	}
	return found, err
}
