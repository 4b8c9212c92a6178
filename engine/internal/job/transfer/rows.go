package transfer

import (
	"cmp"
	"slices"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/figure"
	"github.com/biogauge/biogauge/engine/internal/input/dataset"
	"github.com/biogauge/biogauge/engine/internal/job/labelfile"
	"github.com/biogauge/biogauge/engine/internal/job/labels"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/plaintext"
)

const (
	uncertaintyMetric = "uncertainty"
	calledMetric      = "called"
)

// ownNames are this command's names for metrics of the command labels. One name serves overall and for each label.
var ownNames = map[string]string{
	labels.Accuracy: "transfer_accuracy", labels.Recall: "transfer_accuracy", labels.MacroF1: "transfer_f1", labels.F1: "transfer_f1",
}

func init() {
	catalogue.Register(catalogue.Command{Name: "transfer", Title: "Transfer of labels", Subjects: "Transferred labels", Metrics: declaredMetrics(), Sources: append([]catalogue.Source{
		catalogue.Common("transfer_accuracy transfer_f1 called"), catalogue.Defined("uncertainty"),
	}, labels.Sources...)})
}

func declaredMetrics() []catalogue.Info {
	metrics := []catalogue.Info{
		{Name: ownNames[labels.Accuracy], Title: "Accuracy", Better: catalogue.Higher, Kind: catalogue.Share, Meaning: "Share of the cells with a true label that are given it"},
		{Name: ownNames[labels.F1], Title: "F1", Better: catalogue.Higher, Kind: catalogue.Share, Meaning: "F1 of each true label, and their plain mean"},
	}
	for _, metric := range catalogue.Metrics("labels") {
		if ownNames[metric.Name] == "" && metric.Name != labels.Coverage {
			metrics = append(metrics, metric)
		}
	}
	return append(metrics,
		catalogue.Info{Name: uncertaintyMetric, Title: "Uncertainty", Better: catalogue.Lower, Meaning: "Mean share of a cell's votes that go to other labels than the one it is given"},
		catalogue.Info{Name: calledMetric, Title: "Cells given it", Kind: catalogue.Count, Meaning: "Cells that are given a label"})
}

// addRows gives the overall values, then each label's, then the confusion table.
func (o *Options) addRows(result *api.Result, reference, query *side, called calls) error {
	subject, names := query.File.Name, reference.labels.Names
	var overall, byLabel, confusion []api.Row
	if query.labels != nil {
		scored, err := scoreCalls(result, query, &dataset.Labels{Codes: called.labels, Names: names})
		if err != nil {
			return err
		}
		overall, byLabel, confusion = scored.Rows(0)
		if overall, byLabel = underOwnNames(overall), underOwnNames(byLabel); o.Figures && confusion != nil {
			scored.AddFigures(figure.Of(result))
		}
	}
	cells, sums, total := make([]int64, len(names)), make([]float64, len(names)), 0.0
	for cell, label := range called.labels {
		cells[label]++
		sums[label] += called.uncertainty[cell]
		total += called.uncertainty[cell]
	}
	overall = append(overall, api.Row{Metric: uncertaintyMetric, Value: api.ScoreValue(total / float64(len(called.labels))), N: int64(len(called.labels))})
	for label, name := range names {
		if cells[label] > 0 {
			byLabel = append(byLabel,
				api.Row{Group: name, Metric: uncertaintyMetric, Value: api.ScoreValue(sums[label] / float64(cells[label])), N: cells[label]},
				api.Row{Group: name, Metric: calledMetric, Value: api.CountValue(cells[label])})
		}
	}
	slices.SortStableFunc(byLabel, func(a, b api.Row) int { return dataset.CompareLabels(a.Group, b.Group) })
	result.Rows = slices.Concat(overall, byLabel, confusion)
	for i := range result.Rows {
		result.Rows[i].Subject = subject
	}
	return nil
}

// scoreCalls compares labels by name. A true label that the reference lacks is never given, so its cells are all wrong.
func scoreCalls(result *api.Result, query *side, given *dataset.Labels) (*labels.Scored, error) {
	counts := labels.NewCounts([]string{query.File.Name}, 0)
	classes := func(column *dataset.Labels) []int32 {
		recoded := &dataset.Labels{Codes: slices.Clone(column.Codes), Names: column.Names}
		new(labelfile.Recoder).Apply(recoded, func(_ int32, name string) int32 { return counts.Class(name) })
		return recoded.Codes
	}
	if err := counts.Add(classes(query.labels), [][]int32{classes(given)}, nil); err != nil {
		return nil, err
	}
	if _, leftOut := counts.Cells(); leftOut > 0 {
		results.Warnf(result, "%d cells of %s have no value in %q; they are labelled, but not scored", leftOut, query.File.Path, query.labels.Column)
	}
	lacking := slices.DeleteFunc(slices.Clone(query.labels.Names), func(name string) bool {
		_, known := slices.BinarySearchFunc(given.Names, name, dataset.CompareLabels)
		return known
	})
	if len(lacking) > 0 {
		results.Warnf(result, "the reference lacks %d of the true labels (%s), so their cells count as wrong; "+option.Unlabelled+" leaves them out",
			len(lacking), plaintext.List(lacking, 5))
	}
	return counts.Score(), nil
}

// underOwnNames renames the rows, and puts the renamed ones first. Every cell is given a label, so coverage says nothing.
func underOwnNames(rows []api.Row) []api.Row {
	rows = slices.DeleteFunc(rows, func(row api.Row) bool { return row.Metric == labels.Coverage })
	for i := range rows {
		rows[i].Metric = cmp.Or(ownNames[rows[i].Metric], rows[i].Metric)
	}
	declared := declaredMetrics()
	place := func(row api.Row) int {
		return slices.IndexFunc(declared, func(metric catalogue.Info) bool { return metric.Name == row.Metric })
	}
	slices.SortStableFunc(rows, func(a, b api.Row) int { return place(a) - place(b) })
	return rows
}
