package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/figure"
)

// byGroup draws each metric by label or group: from the values that the job attached, or else from the rows.
func (il illustrator) byGroup() section {
	s := section{Heading: "By " + il.groupNoun()}
	if il.groups > pageGroups {
		s.Caption = fmt.Sprintf("The first %d of %s groups.", pageGroups, humanize.Comma(int64(il.groups)))
	}
	values := il.data.PerLabel
	if len(values) == 0 && il.matrices {
		values = il.valuesOf(il.groupedPairs, pairOf)
	} else if len(values) == 0 {
		values = il.valuesOf(il.grouped, subjectOf)
	}
	values = inOrder(il.standings, values, func(v figure.LabelValue) string { return v.Subject })
	metrics, byMetric := split(values, func(v figure.LabelValue) string { return v.Metric })
	shown := metrics
	opening := il.openingMetric(shown)
	_, metrics = partition(shown, func(metric string) bool { return metric == opening || il.metrics.isFolded(metric, shown) })
	if opening != "" {
		metrics = slices.Insert(metrics, 0, opening)
	}
	if len(distinct(values, func(v figure.LabelValue) string { return v.Subject })) == 1 && len(metrics) > 1 && !il.dotted && len(byMetric[metrics[0]]) <= heatRows {
		il.add(&s, "Darker is better.", il.soleSubjectMap(values, metrics).draw()...)
		return s
	}
	for _, metric := range metrics {
		il.add(&s, il.metrics.of(metric).Meaning, il.groupFigures(metric, byMetric[metric])...)
	}
	s.OneAtATime = len(s.Figures) > sideBySide
	return s
}

// openingMetric is the one that the maps by label start on. It is that of the first map by batch, if there is one:
// a label can be the best by one metric and the worst by another, which would read as a contradiction.
func (il illustrator) openingMetric(metrics []string) string {
	if ranked := il.rankedBreakdowns(); len(ranked) > 0 && slices.Contains(metrics, ranked[0].Metric) {
		return ranked[0].Metric
	}
	return il.mainMetric(slices.DeleteFunc(slices.Clone(metrics), func(metric string) bool { return il.metrics.isFolded(metric, metrics) }))
}

// soleSubjectMap has a column for each metric, where there are no subjects to compare.
func (il illustrator) soleSubjectMap(values []figure.LabelValue, metrics []string) heatMap {
	_, byMetric := split(values, func(v figure.LabelValue) string { return v.Metric })
	h := heatMap{title: values[0].Subject, ramp: sequential, from: "worse", to: "better"}
	h.rows = distinct(values, func(v figure.LabelValue) string { return v.Label })
	labels := h.rows
	counted := h.showCounts(values)
	cells, scales := map[[2]string]figure.LabelValue{}, make([]span, len(metrics))
	for j, metric := range metrics {
		h.columns = append(h.columns, il.metrics.title(metric))
		for _, v := range byMetric[metric] {
			cells[[2]string{v.Label, metric}], scales[j] = v, scales[j].with(v.Value)
		}
	}
	h.cell = func(i, j int) heatCell {
		v, ok := cells[[2]string{labels[i], metrics[j]}]
		if !ok {
			return heatCell{}
		}
		return counted(h.valueCell(v.Value, func(x float64) float64 { return merit(scales[j].shading(), x, il.metrics.of(metrics[j]).Better) }), v)
	}
	return h
}

// showCounts shows the n of the values, if they differ in that, since a score of three variants should not look like
// one of three thousand. It adds each n to its row's name or, where one row has several, returns what puts it beneath its value.
func (h *heatMap) showCounts(values []figure.LabelValue) func(heatCell, figure.LabelValue) heatCell {
	counted, _ := partition(values, func(v figure.LabelValue) bool { return v.N > 0 })
	sizes, rowsVary := map[string]int64{}, false
	for _, v := range counted {
		rowsVary = rowsVary || cmp.Or(sizes[v.Label], v.N) != v.N
		sizes[v.Label] = v.N
	}
	if rowsVary {
		h.key = "Beneath each value is its n."
	} else if slices.ContainsFunc(counted, func(v figure.LabelValue) bool { return v.N != counted[0].N }) {
		h.key, h.rows = "After each name is its n.", slices.Clone(h.rows)
		for i, name := range h.rows {
			if sizes[name] > 0 {
				h.rows[i] += " (" + humanize.Comma(sizes[name]) + ")"
			}
		}
	}
	return func(cell heatCell, v figure.LabelValue) heatCell {
		if rowsVary && v.N > 0 {
			cell.beneath = compactCount(int(v.N))
		}
		return cell
	}
}

// valuesOf returns the scores among grouped rows, without the counts.
func (il illustrator) valuesOf(rows []api.Row, subject field) []figure.LabelValue {
	var values []figure.LabelValue
	for _, row := range rows {
		if kind := il.metrics.of(row.Metric).Kind; kind == catalogue.Score || kind == catalogue.Share || kind == catalogue.Correlation {
			values = append(values, figure.LabelValue{Subject: subject(row), Label: row.Group, Metric: row.Metric, Value: number(row), N: row.N})
		}
	}
	return values
}

const (
	// dottedGroups is the most groups whose values are drawn as dots.
	dottedGroups = 50
	// worstGroups is how many are shown of groups that are too many for a heat map.
	worstGroups = 60
)

func (il illustrator) groupFigures(metric string, values []figure.LabelValue) []*drawing {
	declared := il.metrics.of(metric)
	h := heatMap{title: il.metrics.title(metric), ramp: sequential}
	h.rows = distinct(values, func(v figure.LabelValue) string { return v.Label })
	h.columns = distinct(values, func(v figure.LabelValue) string { return v.Subject })
	cells := map[[2]string]figure.LabelValue{}
	var scale span
	for _, v := range values {
		cells[[2]string{v.Label, v.Subject}], scale = v, scale.with(v.Value)
	}
	labels := h.rows
	value := func(i, j int) float64 {
		if v, ok := cells[[2]string{labels[i], h.columns[j]}]; ok {
			return v.Value
		}
		return math.NaN()
	}
	// Methods often differ in the second decimal of a correlation, which dots show and shades do not.
	if il.dotted && len(h.rows) <= dottedGroups && len(h.columns) <= len(categorical) {
		return []*drawing{dotChart(h.title, h.rows, h.columns, scale.padded(), value)}
	}
	place := h.scaled(scale.shading(), declared.Better)
	order := ""
	if len(labels) > heatRows {
		leader := h.columns[0]
		h.title += ", the worst first"
		order = fmt.Sprintf("The rows start with the worst for %s. Those with an n under %d, or with no value, come last.", leader, figure.FewCells)
		labels = worstFirst(labels, func(label string) (float64, int64) {
			v, ok := cells[[2]string{label, leader}]
			if !ok {
				return math.NaN(), 0
			}
			return place(v.Value), v.N
		})
		h.rows, h.hiddenRows = labels[:worstGroups], len(labels)-worstGroups
	}
	counted := h.showCounts(values)
	h.cell = func(i, j int) heatCell {
		return counted(h.valueCell(value(i, j), place), cells[[2]string{labels[i], h.columns[j]}])
	}
	drawings := h.draw()
	for _, d := range drawings {
		d.footnote(order)
	}
	return drawings
}

// worstFirst sorts a copy of names by rising merit. Those whose n is too small to judge follow the rest,
// the largest first, and those with no value come last.
func worstFirst(names []string, of func(name string) (merit float64, n int64)) []string {
	key := func(name string) []float64 {
		switch merit, n := of(name); {
		case math.IsNaN(merit):
			return []float64{2, float64(-n)}
		case n > 0 && n < figure.FewCells:
			return []float64{1, float64(-n), merit}
		default:
			return []float64{0, merit, float64(-n)}
		}
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return slices.Compare(key(a), key(b)) })
}
