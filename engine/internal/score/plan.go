package score

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/inference"
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/engine/internal/run"
)

// Outputs choose what a run gives beyond each metric's value. They change no shard's work.
type Outputs struct {
	// Labels asks for each label's value, and Pairs for that of each pair of batches.
	Labels, Pairs bool
	// Bootstrap, if not zero, asks for every metric's interval, from so many random groups of cells.
	Bootstrap int
	// Replicates and Margin are the verdict's. A nil Margin means DefaultMargin.
	Replicates inference.Replicates
	Margin     *float64
}

// Plan works out what a data set needs computed, so that each costly thing is done once.
type Plan struct {
	*Dataset
	settings api.Settings
	outputs  Outputs

	// metrics are those asked for and those that they use.
	metrics  []*metric.Metric
	tables   []table
	cellSets map[string]*cellSet
	// cellSetsLock guards cell sets, which subjects that are scored at once share.
	cellSetsLock sync.Mutex

	room     room
	progress *run.Stages
}

// NewPlan plans a data set whose metrics have been chosen. The data set's seed replaces that of the settings.
func NewPlan(dataset *Dataset, settings api.Settings, outputs Outputs) *Plan {
	settings.Seed = dataset.Request.Seed
	p := &Plan{Dataset: dataset, settings: settings, outputs: outputs, metrics: dataset.computed(), cellSets: map[string]*cellSet{}}
	p.room, p.progress = room{subjects: 1, stages: 1, coordinateStages: 1}, run.NewStages(settings)
	for batch := range max(1, len(dataset.Batches)) {
		for label := range max(1, len(dataset.Labels)) {
			p.tables = append(p.tables, table{batch, label})
		}
	}
	return p
}

// Sampled reports whether only a sample of the cells is measured.
func (s *Dataset) Sampled() bool { return s.Request.Sample > 0 && s.Request.Sample < s.Cells }

// MeasuredRows lists the cells that have a value of every per-cell metric; nil means all.
func (p *Plan) MeasuredRows() []int32 { return p.cellSet(p.Labelled != nil, false).measuredRows() }

// obstacle says why a metric cannot be computed for a subject, or returns "".
func (p *Plan) obstacle(m *metric.Metric, subject Subject, t table) string {
	return p.obstacleGiven(p.has(subject), m, subject, t)
}

// obstacleGiven is obstacle for a subject that has the given input.
func (p *Plan) obstacleGiven(has metric.Source, m *metric.Metric, subject Subject, t table) string {
	if needs := lacks(m, has); needs != "" {
		return "needs " + needs
	}
	c, shortest := p.cellSetFor(m), subject.Shortest
	if c.rows != nil {
		shortest = subject.ShortestLabelled
	}
	switch k := m.Neighbours(&p.Request.Parameters); {
	case m.Requires&metric.TwoBatches != 0 && len(c.batches[t.batch].Names) < 2:
		return "needs two batches or more, and there is one"
	case m.Requires&metric.TwoLabels != 0 && len(c.labels[t.label].Names) < 2:
		return "needs two labels or more, and there is one"
	case subject.ReadyMade && m.Reads()&metric.Graph != 0 && shortest < min(k, c.cells):
		return fmt.Sprintf("needs %d neighbours, counting the cell itself, and the graph has %d", k, shortest)
	}
	return ""
}

// hasBaseline reports whether a metric is also computed on shuffled groups.
func (p *Plan) hasBaseline(m *metric.Metric) bool {
	return p.Request.Baseline && m.Family != catalogue.NoFamily && !m.NoBaseline
}

// A task is one need under one design, and fills one section of the work.
type task struct {
	section string
	need    metric.Need
	design  *metric.Design
	cellSet *cellSet
	// insisted is set where a metric that was asked for by name rests on the task.
	insisted bool
}

// section names a need's outcome under a design. Designs that differ only in what it does not read share one.
func (c *cellSet) section(need metric.Need, d *metric.Design) (string, *metric.Design) {
	if measure, ok := need.(*metric.Measure); ok && measure.Unshuffled {
		d = c.unshuffled(d)
	}
	return SectionName(c.name, need.Declared().Key, d.Key(metric.Reads(need))), d
}

// SectionName joins the parts of a section's name.
func SectionName(cellSet, need, design string) string { return cellSet + "/" + need + design }

// tasks lists the work on a subject, in the order of the metrics.
func (p *Plan) tasks(subject Subject) (tasks []*task) {
	known := map[string]*task{}
	for _, m := range p.metrics {
		shuffles := []catalogue.Family{catalogue.NoFamily}
		if p.hasBaseline(m) {
			shuffles = append(shuffles, m.Family)
		}
		for _, t := range p.tables {
			if p.obstacle(m, subject, t) != "" {
				continue
			}
			c := p.cellSetFor(m)
			for _, need := range m.Needs {
				for _, shuffled := range shuffles {
					section, d := c.section(need, c.under(t, shuffled))
					if known[section] == nil {
						known[section] = &task{section: section, need: need, design: d, cellSet: c}
						tasks = append(tasks, known[section])
					}
					known[section].insisted = known[section].insisted || slices.Contains(p.Request.Insisted, m.Name)
				}
			}
		}
	}
	return tasks
}

// A stage is the tasks that run together, and so share their steps: on all cells, or on each label's in turn.
type stage struct {
	name  string
	tasks []*task
	// members lists each label's cells, for a stage that takes them in turn.
	members [][]int32
	reads   metric.Source
	k       int // of the graph that it reads, or zero
}

// cellSetPlan is the work on one cell set of one subject.
type cellSetPlan struct {
	*Plan
	*cellSet
	subject    Subject
	statistics []*task
	stages     []*stage
}

// byCellSet sorts a subject's tasks into cell sets and stages. The cell set of all cells comes last,
// so that the coordinates can be let go of while it runs.
func (p *Plan) byCellSet(subject Subject) (plans []*cellSetPlan) {
	type stageKey struct {
		*cellSet
		name, labelling string
		onGraph         bool
	}
	stages, members := map[stageKey]*stage{}, map[stageKey][][]int32{}
	for _, t := range p.tasks(subject) {
		at := slices.IndexFunc(plans, func(plan *cellSetPlan) bool { return plan.cellSet == t.cellSet })
		if at < 0 {
			at, plans = len(plans), append(plans, &cellSetPlan{Plan: p, cellSet: t.cellSet, subject: subject})
		}
		plan := plans[at]
		if _, ok := t.need.(*metric.Statistic); ok {
			plan.statistics = append(plan.statistics, t)
			continue
		}
		key := stageKey{cellSet: t.cellSet, name: t.need.Declared().Stage, onGraph: readsGraph(t.need)}
		if eachLabel(t.need) {
			key.labelling = t.design.Key(metric.Labels)
		}
		labelling := stageKey{cellSet: t.cellSet, labelling: key.labelling}
		if eachLabel(t.need) && members[labelling] == nil {
			members[labelling] = t.design.Labels.Members(t.cellSet.cells)
		}
		if stages[key] == nil {
			stages[key] = &stage{name: key.name, members: members[labelling]}
			plan.stages = append(plan.stages, stages[key])
		}
		s := stages[key]
		s.tasks, s.reads = append(s.tasks, t), s.reads|metric.Reads(t.need)
		if key.onGraph {
			s.k = max(s.k, min(t.cellSet.cells, metric.Neighbours(t.need, &p.Request.Parameters)))
		}
	}
	slices.SortStableFunc(plans, func(a, b *cellSetPlan) int { return a.cells - b.cells })
	return plans
}

func eachLabel(need metric.Need) bool {
	measure, ok := need.(*metric.Measure)
	return ok && measure.EachLabel
}

// subjectsOwn is the input that only a shard has, and a merge lacks.
const subjectsOwn = metric.Points | metric.Scan | metric.Before | metric.Expression | metric.Corrected

// pooled reports whether a stage runs on the graph whose rows the shards divide among them.
// Any other has all that it reads on every shard.
func (p *cellSetPlan) pooled(s *stage) bool {
	return s.k > 0 && !p.subject.ReadyMade && s.reads&subjectsOwn == 0
}

// followsRows reports whether a pooled stage can run where its labels' rows are found: shards keep whole the first column's true labels.
func (s *stage) followsRows() bool {
	d := s.tasks[0].design
	return s.members != nil && d.LabelColumn == 0 && d.Shuffled != catalogue.Biology
}

// largestK is the size of graph that serves the stages that pass a test.
func (p *cellSetPlan) largestK(test func(*stage) bool) (k int) {
	for _, s := range p.stages {
		if test(s) {
			k = max(k, s.k)
		}
	}
	return k
}

// statisticsK is the size of graph that serves the statistics. Those within labels borrow what there is.
func (p *cellSetPlan) statisticsK() (k int) {
	for _, t := range p.statistics {
		if readsGraph(t.need) {
			k = max(k, metric.Neighbours(t.need, &p.Request.Parameters))
		}
	}
	return min(k, p.cells)
}

// inStage runs work as one stage of progress, and names the subject in its error.
func (p *Plan) inStage(ctx context.Context, subject, name string, work func(context.Context, run.ProgressFunc) error) error {
	if err := p.progress.Run(ctx, subject, name, work); err != nil {
		return fmt.Errorf("%s: %w", subject, err)
	}
	return nil
}
