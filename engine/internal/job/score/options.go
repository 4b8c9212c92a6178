package score

import (
	"cmp"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/format/shard"
	"github.com/biogauge/biogauge/engine/internal/inference"
	scoring "github.com/biogauge/biogauge/engine/internal/score"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/usage"
	"github.com/biogauge/biogauge/knn"
)

// Options gives the job's methods to its options.
type Options api.ScoreOptions

func checkOutputs(o api.ScoreOutputs) error {
	if o.PerCellGroups && o.PerCell == "" {
		return usage.Errorf(option.PerCellGroups + " adds to the table that " + option.PerCell + " names")
	}
	return cmp.Or(inference.CheckResamples(o.Bootstrap), wantedOutputs(o, false).CheckVerdict(nil))
}

func wantedOutputs(o api.ScoreOutputs, figures bool) scoring.Outputs {
	return scoring.Outputs{Labels: o.Detail || figures, Pairs: o.Detail, Bootstrap: o.Bootstrap, Replicates: o.Replicates, Margin: o.Margin}
}

// outputLoad is what the outputs add to a run's memory.
func outputLoad(o api.ScoreOutputs, figures bool) scoring.Load {
	return scoring.Load{PerCell: o.PerCell != "", ByBatch: o.ByBatch, Figures: figures}
}

func (o Options) part() scoring.Part {
	if shard.Given(o.Shard) {
		return scoring.Part{Number: o.Shard.Number, Of: o.Shard.Of}
	}
	return scoring.Whole
}

// check refuses what is wrong whatever the cells are.
func (o Options) check() error {
	switch {
	case shard.Given(o.Shard) && o.PerCell != "":
		return usage.Errorf("a shard has only some of the cells; give " + option.PerCell + " to merge")
	case shard.Given(o.Shard) && (o.Bootstrap > 0 || o.ByBatch):
		return usage.Errorf("a shard has only some of the cells; give " + option.Bootstrap + " and " + option.ByBatch + " to merge")
	case shard.Given(o.Shard) && (len(o.Replicates) > 0 || o.Margin != nil):
		return usage.Errorf("a shard has no verdict; give " + option.Replicates + " and " + option.Margin + " to merge")
	case o.Distance != knn.Euclidean && o.Distance != knn.Cosine:
		return usage.Errorf(option.Distance+" is %d, and must be euclidean or cosine", o.Distance)
	}
	return cmp.Or(shard.Check(o.Shard), checkOutputs(o.ScoreOutputs), scoring.CheckCounts(o.Sample, 0))
}

func (o Options) hasGraph() bool { return o.Graph != "" || o.Indices != "" }

// checkFiles refuses a set of inputs that cannot be scored.
func (o Options) checkFiles() error {
	switch {
	case (o.Indices == "") != (o.Distances == ""):
		return usage.Errorf(option.Indices + " and " + option.Distances + " go together")
	case o.Graph != "" && o.Indices != "":
		return usage.Errorf("give " + option.Graph + ", or " + option.Indices + " and " + option.Distances + ", but not both")
	case len(o.Files) == 0 && (o.Indices == "" || o.Obs == ""):
		return usage.Errorf("give a file to score, or " + option.Indices + ", " + option.Distances + " and " + option.Obs)
	case o.Indices != "" && (len(o.Files) > 1 || len(o.Embeddings) > 1):
		return usage.Errorf("the graph in " + option.Indices + " belongs to one embedding; give one file and at most one " + option.Embedding)
	case o.hasGraph() && o.Sample > 0:
		return usage.Errorf(option.Sample + " saves the search, and a ready-made graph needs none; leave " + option.Sample + " out")
	case len(o.Unlabelled) > 0 && o.Label == "":
		return usage.Errorf(option.Unlabelled + " needs " + option.Label)
	}
	return scoring.CheckMetrics(o.Metrics, o.Batch != "", o.Label != "")
}
