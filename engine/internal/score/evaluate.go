package score

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/internal/parallel"
	"github.com/biogauge/biogauge/internal/plaintext"
)

// handful is the number of cells under which a value says how few it rests on.
const handful = 30

// Scored is one subject's findings.
type Scored struct {
	Subject
	// Tables has one for each pair of a batch and a label column, the first columns first.
	Tables   []Table
	Warnings []string
}

// Table is the findings under one batch and one label column, either of which may be absent.
type Table struct {
	Batch, Label string
	// Entries are the metrics that were asked for.
	Entries []Entry
	// Columns are the per-cell values that several metrics sum up, such as silhouette widths.
	Columns []CellColumn
}

// Entry is one metric's finding.
type Entry struct {
	Metric *metric.Metric
	metric.Finding
	// Baseline is nil where there is none.
	Baseline *metric.Finding
	// Design has the groups of the finding's Cells, and Rows their numbers in the data set; nil means all.
	Design *metric.Design
	Rows   []int32
}

// CellColumn is a value for each of some cells.
type CellColumn struct {
	Name   string
	Values []float64
	Rows   []int32 // as in Entry
}

// evaluation derives the metrics of one subject and table from its outcomes, under one shuffle.
type evaluation struct {
	*Plan
	subject  Subject
	table    table
	fault    string
	outcomes map[string]*metric.Outcome

	shuffled catalogue.Family
	// designs has each cell set's design, with its units where noise is wanted.
	designs map[*cellSet]*metric.Design
	found   map[string]metric.Finding
}

// under returns a fresh evaluation of the same outcomes.
func (e evaluation) under(shuffled catalogue.Family) *evaluation {
	e.shuffled, e.designs, e.found = shuffled, map[*cellSet]*metric.Design{}, map[string]metric.Finding{}
	return &e
}

func (e *evaluation) designOf(c *cellSet) *metric.Design {
	if e.designs[c] == nil {
		d := *c.under(e.table, e.shuffled)
		if e.shuffled == catalogue.NoFamily && e.wantsNoise(e.table) {
			d.Units = e.samplingOf(e.table).unitsOf(c, &d)
		}
		e.designs[c] = &d
	}
	return e.designs[c]
}

func (e *evaluation) finding(name string) metric.Finding {
	found, known := e.found[name]
	if !known {
		found = e.evaluate(metric.Named(name))
		e.found[name] = found
	}
	return found
}

// findAtOnce evaluates, side by side, the metrics that use no other.
func (e *evaluation) findAtOnce(ctx context.Context) error {
	metrics := slices.DeleteFunc(slices.Clone(e.metrics), func(m *metric.Metric) bool { return len(m.Uses) > 0 || e.whyNot(m) != "" })
	for _, m := range metrics {
		e.designOf(e.cellSetFor(m))
	}
	found := make([]metric.Finding, len(metrics))
	err := parallel.For(ctx, e.settings.Threads, len(metrics), func(_, i int) error {
		found[i] = e.evaluate(metrics[i])
		return nil
	})
	for i, m := range metrics {
		e.found[m.Name] = found[i]
	}
	return err
}

// whyNot says why a metric cannot be evaluated, or is empty.
func (e *evaluation) whyNot(m *metric.Metric) string {
	return cmp.Or(e.fault, e.obstacle(m, e.subject, e.table))
}

func (e *evaluation) evaluate(m *metric.Metric) metric.Finding {
	if reason := e.whyNot(m); reason != "" {
		return metric.Undefined("%s", reason)
	}
	c := e.cellSetFor(m)
	plain := e.shuffled == catalogue.NoFamily
	found := m.Evaluate(&metric.Outcomes{
		ScoreParameters: &e.Request.Parameters, Seed: e.Request.Seed, Detail: plain && e.outputs.Labels, PairDetail: plain && e.outputs.Pairs,
		Of: func(need metric.Need, d *metric.Design) *metric.Outcome {
			section, _ := c.section(need, d)
			return e.outcomes[section]
		},
		Found: e.finding,
	}, e.designOf(c))
	if found.Noise = m.Widened(found.Noise, &e.Request.Parameters); found.Defined() {
		e.qualify(&found, m, c)
	}
	return found
}

// qualify completes a finding with what its reader must know of the cells behind it.
func (e *evaluation) qualify(found *metric.Finding, m *metric.Metric, c *cellSet) {
	if found.N = cmp.Or(found.N, c.cells); found.N < handful && found.N < c.cells {
		found.Note = results.JoinNotes(found.Note, "rests on only "+plaintext.Counted(found.N, "cell"))
	}
	if k := m.Neighbours(&e.Request.Parameters); k > c.cells {
		found.Note = results.JoinNotes(results.FewerCells(c.cells, k), found.Note)
	} else if shortest := e.subject.Shortest; shortest > 0 && shortest < k {
		found.Note = results.JoinNotes(found.Note, fmt.Sprintf("the graph's shortest row has %d neighbours, where an embedding gets %d", shortest, k))
	}
	switch subsampled := e.subsampled(m); {
	case c.subsampledFrom > 0:
		found.Note = results.JoinNotes(fmt.Sprintf("on a subsample of %d of the %d cells, which changes it", c.cells, c.subsampledFrom), found.Note)
		return
	case len(subsampled) > 0:
		found.Interval, found.Note = nil, results.JoinNotes(found.Note, "no interval, since a subsample changes "+strings.Join(subsampled, ", "))
		return
	}
	if e.Request.Sample > 0 { // what has no interval of its own is exact
		if found.Interval == nil {
			found.Interval = []float64{found.Value, found.Value}
		}
		found.Groups = slices.Clone(found.Groups)
		for i, group := range found.Groups {
			if group.Interval == nil && !math.IsNaN(group.Value) {
				found.Groups[i].Interval = []float64{group.Value, group.Value}
			}
		}
	}
}

// subsampled lists those of a metric and its parts that have a value from a subsample.
func (e *evaluation) subsampled(m *metric.Metric) []string {
	return e.subsampledParts(m, func(name string) bool { return name == m.Name || e.finding(name).Defined() })
}

func (p *Plan) subsampledParts(m *metric.Metric, counts func(name string) bool) (names []string) {
	for _, part := range withUsed([]string{m.Name}) {
		if p.cellSetFor(part).subsampledFrom > 0 && counts(part.Name) {
			names = append(names, part.Name)
		}
	}
	return names
}

// entries evaluates the metrics that were asked for, with their baselines.
func (e *evaluation) entries() (entries []Entry) {
	baselines := map[catalogue.Family]*evaluation{catalogue.Mixing: e.under(catalogue.Mixing), catalogue.Biology: e.under(catalogue.Biology)}
	for _, name := range e.Request.Metrics {
		m := metric.Named(name)
		c := e.cellSetFor(m)
		entry := Entry{Metric: m, Finding: e.finding(name), Design: c.under(e.table, catalogue.NoFamily), Rows: c.measuredRows()}
		if e.hasBaseline(m) && e.fault == "" && e.obstacleGiven(assumed(m, e.has(e.subject)), m, e.subject, e.table) == "" {
			found := baselines[m.Family].finding(name)
			entry.Baseline = &metric.Finding{Value: found.Value, N: found.N, Interval: found.Interval, Note: results.JoinNotes(e.shuffleNote(m.Family), found.Note)}
		}
		entries = append(entries, entry)
	}
	return entries
}

func (p *Plan) shuffleNote(family catalogue.Family) string {
	switch {
	case family == catalogue.Biology:
		return "labels shuffled"
	case len(p.Labels) > 0:
		return "batches shuffled within labels"
	}
	return "batches shuffled"
}

// columns lists the per-cell values of the needs that name a column of their own.
func (e *evaluation) columns() (columns []CellColumn) {
	for _, m := range e.metrics {
		for _, need := range m.Needs {
			divided, ok := need.(*metric.Divided)
			if !ok || divided.Column == "" || slices.ContainsFunc(columns, func(column CellColumn) bool { return column.Name == divided.Column }) {
				continue
			}
			c := e.cellSetFor(m)
			if section, _ := c.section(need, c.under(e.table, catalogue.NoFamily)); e.outcomes[section] != nil {
				columns = append(columns, CellColumn{divided.Column, e.outcomes[section].Cells, c.measuredRows()})
			}
		}
	}
	return columns
}

// ByBatch sums up an entry's per-cell values in each batch, with the label "", and in each label of each batch.
func (e Entry) ByBatch(visit func(batch, label string, found metric.GroupFinding)) {
	d := e.Design
	if e.Cells == nil || !d.Batches.Given() {
		return
	}
	for batch, cells := range d.Measured.Batches.Members(0) {
		name := d.Batches.Names[batch]
		if found := d.Summarise(e.Cells, slices.Clone(cells), e.Median); found.N > 0 {
			visit(name, "", found)
		}
		if !d.Labels.Given() {
			continue
		}
		labels := d.Measured.Labels.Codes
		slices.SortStableFunc(cells, func(a, b int32) int { return cmp.Compare(labels[a], labels[b]) })
		for len(cells) > 0 {
			label, count := labels[cells[0]], 1
			for count < len(cells) && labels[cells[count]] == label {
				count++
			}
			if found := d.Summarise(e.Cells, cells[:count], e.Median); found.N > 0 {
				visit(name, d.Labels.Names[label], found)
			}
			cells = cells[count:]
		}
	}
}
