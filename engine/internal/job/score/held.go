package score

import (
	"context"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/held"
	"github.com/biogauge/biogauge/engine/internal/input/dataset"
	"github.com/biogauge/biogauge/engine/internal/job/subject"
	scoring "github.com/biogauge/biogauge/engine/internal/score"
	"github.com/biogauge/biogauge/internal/option"
)

// RunOnCells is Run on cells held in memory, which it does not change.
// The options that name files to read, or their columns, do not apply.
func RunOnCells(ctx context.Context, cells api.Cells, opts Options) (*api.Result, error) {
	opts.Files, opts.Covariates, opts.Pseudotime = nil, nil, ""
	return runOn(ctx, opts, &heldSource{cells: held.Cells{Cells: cells, Distance: opts.Distance}, options: opts})
}

// heldSource is the source of RunOnCells.
type heldSource struct {
	cells   held.Cells
	options Options
	chosen  map[string]*candidate
	before  string // its name among the cells' embeddings, or empty
}

func (h *heldSource) open(_ context.Context, in *input) error {
	if err := h.cells.Load(&in.Dataset, h.options.Metrics); err != nil {
		return err
	}
	in.InputCells, in.Kept = h.cells.Count(), h.cells.Kept
	if err := in.setUnlabelled(h.options.Unlabelled); err != nil {
		return err
	}
	var listed []*subject.Subject
	for _, given := range in.Subjects {
		listed = append(listed, &subject.Subject{Name: given.Name, Shape: dataset.Shape{Name: given.Name, Rows: in.InputCells, Dims: given.Dims}})
	}
	c := &chooser{Options: h.options, in: in, listed: listed, lookUp: func(name string) ([]*subject.Subject, error) {
		if found := subject.Named(listed, name); len(found) > 0 {
			return found, nil
		}
		return nil, subject.NoneNamed(listed, name)
	}}
	subjects, err := c.named()
	if err != nil {
		return err
	}
	if len(c.Embeddings) == 0 {
		subjects = c.candidatesOf(listed)
	}
	before, err := c.before()
	if err != nil {
		return err
	}
	if h.chosen, err = c.settle(subjects, before); err != nil {
		return err
	}
	if in.Before.Name != "" {
		if h.before = before.Shape.Name; c.Before == "" {
			in.assume("%s is the embedding before integration; "+option.Before+" names another", usualBefore)
		}
	}
	return in.CheckMemory(c.part(), wantedOutputs(c.ScoreOutputs, c.Figures), outputLoad(c.ScoreOutputs, c.Figures), c.MaxMemory)
}

func (h *heldSource) load(_ context.Context, planned scoring.Subject) (*loaded, error) {
	data, err := h.cells.Data(h.chosen[planned.Name].Shape.Name, h.before)
	if err != nil {
		return nil, err
	}
	return &loaded{Data: *data}, nil
}
