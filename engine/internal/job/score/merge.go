package score

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/format/shard"
	"github.com/biogauge/biogauge/engine/internal/job/neighbours"
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/engine/internal/run"
	scoring "github.com/biogauge/biogauge/engine/internal/score"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/parallel"
	"github.com/biogauge/biogauge/internal/usage"
)

// MergeOptions gives the job's methods to its options.
type MergeOptions api.MergeOptions

// Merge combines the shards of a score or knn run into exactly what a single run on the same
// kernel gives. It reads nothing but the partial files, and refuses a missing, repeated, cut or foreign one.
func Merge(ctx context.Context, opts MergeOptions) (*api.Result, error) {
	if len(opts.Parts) == 0 {
		return nil, usage.Errorf("give the partial files to merge")
	}
	if err := checkOutputs(opts.ScoreOutputs); err != nil {
		return nil, err
	}
	parts, err := shard.OpenSet(opts.Parts)
	if err != nil {
		return nil, err
	}
	defer parts.Close()
	if parts[0].Command == "knn" {
		if opts.PerCell != "" || opts.Figures {
			return nil, usage.Errorf("%s is a shard of knn, which has no scores for "+option.PerCell+" or "+option.Report, parts[0].Path)
		}
		return neighbours.Merge(ctx, opts.Settings, parts, opts.Indices, opts.Distances)
	}
	var reader shardReader = namedShards{}
	if parts[0].Format < shard.Named {
		reader = &v1Shards{}
	}
	in, err := reader.input(parts[0])
	if err != nil {
		return nil, err
	}
	if err := opts.checkAgainst(parts[0], in); err != nil {
		return nil, err
	}
	plan := scoring.NewPlan(&in.Dataset, opts.Settings, wantedOutputs(opts.ScoreOutputs, opts.Figures))
	plan.RunAtOnce(scoring.Part{Number: 1, Of: len(parts)}, outputLoad(opts.ScoreOutputs, false))
	ctx = parallel.Share(ctx, opts.Threads)
	out := &output{input: in, plan: plan, settings: opts.Settings, ScoreOutputs: opts.ScoreOutputs}
	result, err := out.conclude(ctx, parts.Kernels(), func(subject scoring.Subject) (measurement, error) {
		found, err := gather(ctx, opts.Settings, plan, reader, parts, subject)
		return func(context.Context) (*measured, error) { return found, nil }, err
	})
	if err == nil && result.Verdict != nil && parts[0].Format < shard.Named {
		result.Verdict.Text += " Shards of format 1 lack the per-cell values of some metrics, so the noise is understated."
	}
	return result, err
}

// checkAgainst refuses what the shards of a score run cannot give.
func (o MergeOptions) checkAgainst(first *shard.Reader, in *input) error {
	switch {
	case o.Indices != "" || o.Distances != "":
		return usage.Errorf("%s is a shard of score, which has no graph for "+option.Indices+" and "+option.Distances, first.Path)
	case o.Seed != 0 && o.Seed != in.Request.Seed:
		return usage.Errorf("%s was made with the seed %d; give "+option.Seed+" %d to every shard", first.Path, in.Request.Seed, o.Seed)
	case o.PerCell != "" && in.IDFault != "":
		return errors.New(in.IDFault)
	case (o.Bootstrap > 0 || o.ByBatch) && first.Format < shard.Named:
		return usage.Errorf("%s is in format 1, which lacks the per-cell values that "+option.Bootstrap+" and "+option.ByBatch+" need; run the shards again", first.Path)
	}
	for _, name := range slices.Concat(in.Request.Metrics, in.Request.Guards) {
		if metric.Named(name) == nil {
			return fmt.Errorf("%s holds the metric %q, which this biogauge lacks; merge with version %s", first.Path, name, first.Version)
		}
	}
	return in.CheckMergeMemory(wantedOutputs(o.ScoreOutputs, o.Figures), outputLoad(o.ScoreOutputs, false), o.MaxMemory)
}

// gather reads every shard's work on the next subject, and does what they left.
func gather(ctx context.Context, settings api.Settings, plan *scoring.Plan, reader shardReader, parts shard.Set, subject scoring.Subject) (*measured, error) {
	var first *measured
	merger := plan.NewMerger(subject)
	err := run.Stage(settings, subject.Name+": merging", func(progress run.ProgressFunc) error {
		meter := parallel.NewMeter(int64(len(parts)), progress)
		for _, file := range parts {
			part, err := reader.work(file, subject)
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			if first = cmp.Or(first, part); part.fingerprint != first.fingerprint {
				return shard.Foreign(file, parts[0], "other input for "+subject.Name)
			}
			if !merger.Add(part.Work) {
				return file.Damaged()
			}
			meter.Add(1)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	first.Work, err = merger.Finish(ctx)
	return first, err
}
