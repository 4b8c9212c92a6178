package labels

import (
	"github.com/biogauge/biogauge/engine/internal/algo/annotation"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/inference"
)

// The metrics that other code names.
const (
	Accuracy  = "accuracy"
	MacroF1   = "macro_f1"
	Recall    = "recall"
	F1        = "f1"
	Confusion = "confusion"
	Coverage  = "coverage"
)

// metric is an entry of the catalogue. It has a value overall, or for each true label, or is the confusion table.
type metric struct {
	catalogue.Info
	overall func(annotation.Scores) float64
	scale   inference.Scale
	ofLabel func(annotation.Class) float64
}

func share(name, title, meaning string) catalogue.Info {
	return catalogue.Info{Name: name, Title: title, Meaning: meaning, Better: catalogue.Higher, Kind: catalogue.Share}
}

func correlation(name, title, meaning string) catalogue.Info {
	info := share(name, title, meaning)
	info.Kind = catalogue.Correlation
	return info
}

var deciding = metric{
	Info: catalogue.Info{
		Name: MacroF1, Title: "Macro F1", Meaning: "Mean F1 of the true labels, so that a rare type counts as much as a common one",
		Better: catalogue.Higher, Kind: catalogue.Share, Role: catalogue.Ranking,
	},
	overall: annotation.Scores.MacroF1, scale: inference.Share,
}

var accuracy = metric{Info: share(Accuracy, "Accuracy", "Share of the cells that are given their true label"), overall: annotation.Scores.Accuracy, scale: inference.Share}

var metrics = []metric{
	deciding,
	accuracy,
	{Info: share("balanced_accuracy", "Balanced accuracy", "Mean recall of the true labels"), overall: annotation.Scores.BalancedAccuracy, scale: inference.Share},
	{Info: share("weighted_f1", "Weighted F1", "Mean F1 of the true labels, weighted by their cells"), overall: annotation.Scores.WeightedF1, scale: inference.Share},
	{Info: correlation("mcc", "MCC", "Matthews' correlation of the true and the given labels: 0 at random, 1 if all are right"), overall: annotation.Scores.MCC, scale: inference.Correlation},
	{Info: correlation("kappa", "Kappa", "Cohen's kappa, the accuracy adjusted for chance: 0 at random, 1 if all are right"), overall: annotation.Scores.Kappa, scale: inference.Correlation},
	{Info: share(Coverage, "Coverage", "Share of the cells that are given any label"), overall: annotation.Scores.Coverage, scale: inference.Share},
	{Info: share("precision", "Precision", "Share of the cells given a label that truly have it"), ofLabel: annotation.Class.Precision},
	{Info: share(Recall, "Recall", "Share of a true label's cells that are given it"), ofLabel: annotation.Class.Recall},
	{Info: share(F1, "F1", "Harmonic mean of a label's precision and recall"), ofLabel: annotation.Class.F1},
	{Info: catalogue.Info{Name: Confusion, Title: "Confusion", Kind: catalogue.Count, Meaning: "Cells of one true label (group) that are given one label (versus)"}},
}

func init() {
	catalogue.Register(catalogue.Command{Name: "labels", Title: "Scores of annotations", Subjects: "Annotators", Metrics: catalogue.Describe(metrics), Sources: Sources})
}

// Sources are those of the metrics, which transfer gives too.
var Sources = []catalogue.Source{
	catalogue.Common("accuracy balanced_accuracy macro_f1 weighted_f1 precision recall f1 confusion"),
	catalogue.Cited("mcc", gorodkin2004),
	catalogue.Cited("kappa", cohen1960),
	catalogue.Defined("coverage"),
}

var (
	cohen1960    = catalogue.Paper("Cohen J", 1960, "A coefficient of agreement for nominal scales", "Educational and Psychological Measurement", "10.1177/001316446002000104")
	gorodkin2004 = catalogue.Paper("Gorodkin J", 2004, "Comparing two K-category assignments by a K-category correlation coefficient", "Computational Biology and Chemistry", "10.1016/j.compbiolchem.2004.09.006")
)
