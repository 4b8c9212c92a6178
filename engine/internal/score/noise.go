package score

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/inference"
	"github.com/biogauge/biogauge/engine/internal/metric"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/usage"
)

// cellGroups is how many random groups of cells carry the noise, unless --bootstrap gives another number.
// A thousand know a standard error to about 2%.
const cellGroups = 1000

const noInterval = "no interval is known to hold for this metric"

// CheckCounts refuses a size of sample or of bootstrap that cannot work.
func CheckCounts(sample, bootstrap int) error {
	const leastSample = 100
	if sample != 0 && sample < leastSample {
		return usage.Errorf(option.Sample+" is %d; give a number of cells from %d up, such as 20000", sample, leastSample)
	}
	return inference.CheckResamples(bootstrap)
}

// wantsNoise reports whether a table's findings need their noise: all under a bootstrap, and else the first for the verdict.
func (p *Plan) wantsNoise(t table) bool {
	return p.outputs.Bootstrap > 0 || t == table{} && len(p.Subjects) > 1 && p.rankingMetric() != nil
}

// sampling is what was sampled: whole batches where there are enough, and else cells.
// Every subject has the same units, so the noise that they share cancels in their gaps.
type sampling struct {
	batches metric.Partition // of the data set's cells; empty without a batch column
	cells   int
	groups  int
	seed    uint64
}

func (p *Plan) samplingOf(t table) sampling {
	return sampling{partitions(p.Batches)[t.batch], p.Cells, min(p.Cells, cmp.Or(p.outputs.Bootstrap, cellGroups)), p.Request.Seed}
}

func (s sampling) overBatches() bool { return len(s.batches.Names) >= inference.FewestGroups }

func (s sampling) unit() string {
	if s.overBatches() {
		return "batches"
	}
	return "cells"
}

// described completes "The noise comes from resampling ...".
func (s sampling) described() string {
	if s.overBatches() {
		return fmt.Sprintf("the %d batches", len(s.batches.Names))
	}
	return "the cells"
}

// unitsOf places the measured cells of a cell set's design.
func (s sampling) unitsOf(c *cellSet, d *metric.Design) *metric.Units {
	u, rows := &metric.Units{Groups: s.groups, GroupOfCell: make([]int32, d.MeasuredCells())}, c.measuredRows()
	for cell := range u.GroupOfCell {
		row := int32(cell)
		if rows != nil {
			row = rows[cell]
		}
		if u.GroupOfCell[cell] = row; s.groups < s.cells {
			u.GroupOfCell[cell] = int32(inference.GroupOf(s.seed, int64(row), s.groups))
		}
	}
	if s.overBatches() {
		u.Batches = len(s.batches.Names)
		for batch, name := range s.batches.Names { // the cell set may lack some, and has the rest in the same order
			if own := len(u.BatchOf); own < len(d.Batches.Names) && d.Batches.Names[own] == name {
				u.BatchOf = append(u.BatchOf, int32(batch))
			}
		}
	}
	return u
}

// contrast compares findings of one metric.
func (s sampling) contrast(findings []metric.Finding) inference.Contrast {
	values := make([]float64, len(findings))
	for i, found := range findings {
		values[i] = found.Value
	}
	return func(first, second []int) inference.Estimate {
		value, shared, luck := inference.Gap(values, first, second), &metric.Noise{}, 0.0
		for side, subjects := range [][]int{first, second} {
			for _, subject := range subjects {
				noise, share := findings[subject].Noise, float64(1-2*side)/float64(len(subjects))
				if noise == nil {
					return inference.Bare(value)
				}
				shared, luck = shared.Plus(share, noise), math.Hypot(luck, share*noise.Luck())
			}
		}
		if len(second) == 0 {
			shared.Cells = shared.Alone
		}
		found := inference.Units{Count: s.groups}.FromInfluence(value, shared.Cells).Plus(inference.Estimate{Error: luck})
		if s.overBatches() {
			found = found.Plus(inference.Groups(s.batches.Sizes).FromInfluence(0, shared.Batches))
		}
		return found
	}
}

// interval is the 95% interval of one finding, or of one less another. It is nil where there is none.
func (s sampling) interval(m *metric.Metric, findings ...metric.Finding) []float64 {
	scale := inference.Linear
	if len(findings) == 1 && m.Kind == catalogue.Share {
		scale = inference.Clipped
	}
	estimate := s.contrast(findings)([]int{0}, []int{1}[:len(findings)-1])
	low, high := estimate.Interval(scale)
	// Where every cell has the same value, as at a perfect score, the cells show no noise although there is some.
	if math.IsNaN(low) || !m.HasInterval(len(findings) > 1) || estimate.Error < 1e-12 && estimate.Value != 0 {
		return nil
	}
	return []float64{low, high}
}

// addIntervals gives each entry its interval. One whose interval is part of its definition keeps that.
func (e *evaluation) addIntervals(entries []Entry) {
	for i := range entries {
		entry := &entries[i]
		if !entry.Defined() || entry.Metric.OwnInterval || e.subsampled(entry.Metric) != nil {
			continue
		}
		if entry.Interval = e.samplingOf(e.table).interval(entry.Metric, entry.Finding); entry.Interval == nil {
			entry.Note = results.JoinNotes(entry.Note, noInterval)
		}
	}
}

// Difference is one subject's value of a metric less another's, with its paired interval.
type Difference struct {
	Subject, Versus, Metric string
	Table                   int
	metric.Finding
}

func (p *Plan) differences(summaries []*summary) (differences []Difference) {
	for at, t := range p.tables {
		for i, a := range summaries {
			for _, b := range summaries[i+1:] {
				for _, name := range p.Request.Metrics {
					differences = append(differences, Difference{a.Name, b.Name, name, at, p.difference(metric.Named(name), t, a.findings[at], b.findings[at])})
				}
			}
		}
	}
	return differences
}

func (p *Plan) difference(m *metric.Metric, t table, a, b map[string]metric.Finding) metric.Finding {
	found := metric.Finding{Value: a[m.Name].Value - b[m.Name].Value}
	switch {
	case slices.ContainsFunc(withUsed(m.Uses), func(part *metric.Metric) bool { return a[part.Name].Defined() != b[part.Name].Defined() }):
		return metric.Undefined("the two rest on different metrics; the verdict compares those that they share")
	case !found.Defined():
		return metric.Undefined("one of the two has no value")
	case p.subsampledParts(m, func(name string) bool { return a[name].Defined() }) != nil:
		found.Note = "no interval, since it rests on a subsample"
	default:
		if found.Interval = p.samplingOf(t).interval(m, a[m.Name], b[m.Name]); found.Interval == nil {
			found.Note = noInterval
		}
	}
	return found
}
