package predictor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/biogauge/biogauge/engine/internal/figure"
	"github.com/biogauge/biogauge/engine/internal/table"
	"github.com/biogauge/biogauge/internal/parallel"
)

// Variants are the values of some variants.
type Variants struct {
	Count int
	// Values has a slice for each tool, turned so that higher is more damaging. A category is its
	// level, from 0. NaN is missing.
	Values [][]float64
	// Truth is nil unless it was asked for.
	Truth []Effect
}

// Data is a table as it was read.
type Data struct {
	Columns []Column
	Variants
	// Groups names the groups of Request.By, sorted.
	Groups []string
	// Assumptions say how the cells were read, and Warnings what looks wrong in them.
	Assumptions, Warnings []string

	grouped Variants
	members [][]int // of each group, in grouped
}

func (d *Data) assumef(format string, args ...any) {
	d.Assumptions = append(d.Assumptions, fmt.Sprintf(format, args...))
}

func (d *Data) warnf(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// Group copies out the variants of Groups[group].
func (d *Data) Group(group int) Variants {
	members := d.members[group]
	variants := Variants{Count: len(members)}
	for _, values := range d.grouped.Values {
		variants.Values = append(variants.Values, figure.Pick(values, members))
	}
	if d.grouped.Truth != nil {
		variants.Truth = figure.Pick(d.grouped.Truth, members)
	}
	return variants
}

// Release hands over all the variants, and lets go of them and the groups.
func (d *Data) Release() Variants {
	all := d.Variants
	d.Variants, d.grouped, d.members = Variants{Count: all.Count}, Variants{}, nil
	return all
}

func (r *reader) finish(ctx context.Context) (*Data, error) {
	d := &Data{Variants: r.rows, grouped: r.rows, Columns: make([]Column, len(r.Tools))}
	for i, tool := range r.Tools {
		column := &d.Columns[i]
		column.Tool = tool
		for _, readers := range r.cellReaders {
			column.counts.merge(readers[i].counts)
		}
		if err := column.settleForm(r.rows.Values[i]); err != nil {
			return nil, err
		}
	}
	groupOf := r.groups.ofRow
	if r.variant != nil && len(r.variants.numbers) < r.rows.Count {
		d.Variants = r.rows.collapse(r.variants.ofRow, len(r.variants.numbers), d.Columns, r.Transcript)
		d.assumef("%d rows for transcripts became %d variants, by --transcript %s", r.rows.Count, d.Count, r.Transcript)
		if r.By != "" {
			d.grouped, groupOf = r.collapseWithinGroups(d.Columns)
		}
	}
	if r.By != "" {
		r.formGroups(d, groupOf)
	}
	if r.Truth != nil {
		if err := r.truthReader.explain(d); err != nil {
			return nil, err
		}
	}
	err := parallel.For(ctx, r.Threads, len(d.Columns), func(_, i int) error {
		d.Columns[i].measure(d.Values[i])
		return nil
	})
	for i := range d.Columns {
		d.Columns[i].explain(d, r.Request)
	}
	return d, err
}

// collapseWithinGroups keeps a variant that touches two genes in both, with each gene's own transcripts.
func (r *reader) collapseWithinGroups(columns []Column) (grouped Variants, groupOf []int32) {
	numbers := map[[2]int32]int32{}
	into := make([]int32, r.rows.Count)
	for row, group := range r.groups.ofRow {
		key := [2]int32{r.variants.ofRow[row], group}
		number, known := numbers[key]
		if !known {
			number = int32(len(groupOf))
			numbers[key], groupOf = number, append(groupOf, group)
		}
		into[row] = number
	}
	return r.rows.collapse(into, len(groupOf), columns, r.Transcript), groupOf
}

func (r *reader) formGroups(d *Data, groupOf []int32) {
	members := make([][]int, len(r.groups.numbers))
	for variant, group := range groupOf {
		members[group] = append(members[group], variant)
	}
	spellings := map[string]string{}
	var alike []string
	for _, name := range slices.Sorted(maps.Keys(r.groups.numbers)) {
		variants := members[r.groups.numbers[name]]
		if name == "" {
			d.warnf("%d variants have no %s, and count in the overall values only", len(variants), r.By)
			continue
		}
		if other, seen := spellings[table.Fold(name)]; seen {
			alike = append(alike, fmt.Sprintf("%q and %q", other, name))
		}
		spellings[table.Fold(name)] = name
		d.Groups, d.members = append(d.Groups, name), append(d.members, variants)
	}
	if alike != nil {
		d.warnf("values of %s that differ only in case or spacing are separate groups: %s", r.By, table.ListNames(alike))
	}
}
