package accuracy

import (
	"fmt"
	"math"

	"github.com/biogauge/biogauge/engine/internal/algo/assay"
	"github.com/biogauge/biogauge/engine/internal/algo/calibration"
	"github.com/biogauge/biogauge/engine/internal/algo/ranking"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/inference"
	"github.com/biogauge/biogauge/engine/internal/job/variants"
	"github.com/biogauge/biogauge/pairs/contingency"
)

// tally is one tool against the truth, on one set or resample of variants.
type tally struct {
	// scored counts the variants with a score and a truth, and classes those of each effect.
	scored                  int64
	classes                 ranking.Step
	auroc, averagePrecision float64
	calls                   contingency.Confusion
	measured                assay.Scores
	// intermediate and missing count the variants that the calls leave out.
	intermediate, missing int64
}

func (t *tally) classified() int64 { return t.classes.Damaging + t.classes.Benign }

// truthKind says which truths a metric is for.
type truthKind uint8

const (
	forClasses truthKind = iota
	forMeasurements
	forBoth
)

// metric has a score, a count or a level of evidence, or else is the difference of another.
type metric struct {
	catalogue.Info
	truth      truthKind
	needsCalls bool
	// n counts the variants behind the value.
	n     func(*tally) int64
	score func(*tally) float64
	// undefined says why the score would be, and remark what a defined one means.
	undefined string
	remark    func(*tally) string
	count     func(*tally) int64
	evidence  *evidenceLevel
}

func scored(t *tally) int64 { return t.scored }
func called(t *tally) int64 { return t.calls.Total() }

func scoreInfo(name, title, meaning string, sets ...string) catalogue.Info {
	return catalogue.Info{Name: name, Title: title, Meaning: meaning, Better: catalogue.Higher, Kind: catalogue.Share, Sets: append(sets, defaultSet)}
}

func callScore(name, title, meaning, undefined string, score func(contingency.Confusion) float64) metric {
	return metric{
		Info: scoreInfo(name, title, meaning), needsCalls: true, n: called, undefined: undefined,
		score: func(t *tally) float64 { return score(t.calls) },
	}
}

func callCount(name, title, meaning string, count func(*tally) int64) metric {
	info := catalogue.Info{Name: name, Title: title, Meaning: meaning, Kind: catalogue.Count, Sets: []string{"counts", defaultSet}}
	return metric{Info: info, needsCalls: true, n: called, count: count}
}

func classSize(name, title, meaning string, count func(*tally) int64) metric {
	info := catalogue.Info{Name: name, Title: title, Meaning: meaning, Kind: catalogue.Count, Role: catalogue.Size, Sets: []string{"classes", defaultSet}}
	return metric{Info: info, n: scored, count: count}
}

func measuredScore(name, title, meaning, undefined string, score func(*tally) float64) metric {
	return metric{Info: scoreInfo(name, title, meaning, "continuous"), truth: forMeasurements, n: scored, undefined: undefined, score: score}
}

// scale is where the metric's intervals are taken.
func (m metric) scale() inference.Scale { return variants.ScaleOf(m.Info) }

func (m metric) correlation() metric {
	m.Kind = catalogue.Correlation
	return m
}

func (m metric) deciding() metric {
	m.Role = catalogue.Ranking
	return m
}

func (m metric) onClassified() metric {
	m.n = (*tally).classified
	return m
}

// The metrics that decide a verdict.
var (
	auroc = metric{
		Info:  scoreInfo("auroc", "AUROC", "Chance that a damaging variant outscores a benign one", "continuous"),
		truth: forBoth, n: (*tally).classified, undefined: "it needs both damaging and benign variants with a score",
		score: func(t *tally) float64 { return t.auroc },
	}.deciding()
	spearman = measuredScore("spearman", "Spearman", "Rank correlation with the measurements",
		"the scores or the measurements do not vary", func(t *tally) float64 { return t.measured.Spearman }).correlation().deciding()
)

var declared = append([]metric{
	spearman,
	auroc,
	{
		Info: scoreInfo("average_precision", "Average precision", "Area under the precision-recall curve"),
		n:    scored, undefined: "no damaging variant has a score", score: func(t *tally) float64 { return t.averagePrecision },
	},
	callScore("accuracy", "Accuracy", "Share of calls that are right",
		"no variant with a known effect is called damaging or benign", contingency.Confusion.Accuracy),
	callScore("precision", "Precision", "Share of damaging calls that are right",
		"no variant with a known effect is called damaging", contingency.Confusion.Precision),
	callScore("recall", "Recall", "Share of damaging variants that are called so",
		"no damaging variant is called damaging or benign", contingency.Confusion.Recall),
	callScore("f1", "F1", "Harmonic mean of precision and recall",
		"no variant is damaging, or called so", contingency.Confusion.F1),
	callScore("mcc", "MCC", "Matthews correlation of the calls with the truth",
		"the truth or the calls have only one class", contingency.Confusion.MCC).correlation(),
	callScore("specificity", "Specificity", "Share of benign variants that are called so",
		"no benign variant is called damaging or benign", specificity),
	callScore("balanced_accuracy", "Balanced accuracy", "Mean of recall and specificity",
		"it needs calls of both damaging and benign variants", func(c contingency.Confusion) float64 { return (c.Recall() + specificity(c)) / 2 }),
	damagingOdds.metric(),
	benignOdds.metric(),
	callCount("tp", "TP", "Damaging variants called damaging", func(t *tally) int64 { return t.calls.TP }),
	callCount("tn", "TN", "Benign variants called benign", func(t *tally) int64 { return t.calls.TN }),
	callCount("fp", "FP", "Benign variants called damaging", func(t *tally) int64 { return t.calls.FP }),
	callCount("fn", "FN", "Damaging variants called benign", func(t *tally) int64 { return t.calls.FN }),
	callCount("intermediate", "Intermediate", "Variants left out since the truth or the call is intermediate", func(t *tally) int64 { return t.intermediate }),
	callCount("missing", "Missing", "Variants left out since the truth or the score is missing", func(t *tally) int64 { return t.missing }),
	classSize("n_damaging", "Damaging", "Damaging variants that the tool scores", func(t *tally) int64 { return t.classes.Damaging }),
	classSize("n_benign", "Benign", "Benign variants that the tool scores", func(t *tally) int64 { return t.classes.Benign }),
	measuredScore("median_mcc", "MCC at the median", "Matthews correlation, calling the fitter half of the scores fit",
		"the truth or the calls have only one class", func(t *tally) float64 { return t.measured.MedianMCC }).correlation().onClassified(),
	measuredScore("ndcg", "NDCG", "Discounted fitness of the tool's top tenth, as a share of the best possible",
		"it needs 10 variants, whose measurements vary", func(t *tally) float64 { return t.measured.NDCG }),
	measuredScore("top_recall", "Top recall", "Share of the fittest tenth that is in the tool's top tenth",
		"no measured variant has a score", func(t *tally) float64 { return t.measured.TopRecall }),
	{
		Info: catalogue.Info{
			Name: catalogue.Difference.Of(auroc.Name), Title: "AUROC, difference", Variant: auroc.Name,
			Meaning: "One tool's auroc less another's on the variants that both score, with DeLong's test",
		},
		truth: forBoth,
	},
}, evidenceMetrics()...)

func init() {
	catalogue.Register(catalogue.Command{Name: "accuracy", Title: "Accuracy of variant predictors", Subjects: "Tools", Metrics: catalogue.Describe(declared), Sources: []catalogue.Source{
		catalogue.Cited("spearman", catalogue.Spearman1904),
		catalogue.Cited("auroc", hanley1982),
		catalogue.Cited("auroc_difference", catalogue.Delong1988),
		catalogue.Cited("mcc", matthews1975),
		catalogue.Cited("odds_path_damaging odds_path_benign", brnich2020),
		catalogue.Cited("median_mcc top_recall", notin2023),
		catalogue.Cited("ndcg", jarvelin2002, notin2023),
		catalogue.Cited("pp3_supporting pp3_moderate pp3_moderate_plus pp3_strong pp3_very_strong bp4_supporting bp4_moderate bp4_moderate_plus bp4_strong bp4_very_strong",
			pejaver2022).With("thresholds for a prior of $prior", "$calibration_resamples resamples"),
		catalogue.Common("average_precision accuracy precision recall f1 specificity balanced_accuracy"),
		catalogue.Common("tp tn fp fn intermediate missing n_damaging n_benign"),
	}})
}

var (
	brnich2020   = catalogue.Paper("Brnich SE, et al.", 2020, "Recommendations for application of the functional evidence PS3/BS3 criterion using the ACMG/AMP sequence variant interpretation framework", "Genome Medicine", "10.1186/s13073-019-0690-2")
	hanley1982   = catalogue.Paper("Hanley JA, McNeil BJ", 1982, "The meaning and use of the area under a receiver operating characteristic (ROC) curve", "Radiology", "10.1148/radiology.143.1.7063747")
	jarvelin2002 = catalogue.Paper("Järvelin K, Kekäläinen J", 2002, "Cumulated gain-based evaluation of IR techniques", "ACM Transactions on Information Systems", "10.1145/582415.582418")
	matthews1975 = catalogue.Paper("Matthews BW", 1975, "Comparison of the predicted and observed secondary structure of T4 phage lysozyme", "Biochimica et Biophysica Acta", "10.1016/0005-2795(75)90109-9")
	notin2023    = catalogue.Paper("Notin P, et al.", 2023, "ProteinGym: large-scale benchmarks for protein fitness prediction and design", "Advances in Neural Information Processing Systems", "")
	pejaver2022  = catalogue.Paper("Pejaver V, et al.", 2022, "Calibration of computational tools for missense variant pathogenicity classification and ClinGen recommendations for PP3/BP4 criteria", "American Journal of Human Genetics", "10.1016/j.ajhg.2022.10.013")
)

func specificity(c contingency.Confusion) float64 { return float64(c.TN) / float64(c.TN+c.FP) }

// oddsPath is the OddsPath of one call (Brnich 2019).
type oddsPath struct {
	call   string
	better catalogue.Direction
	// limits are where supporting, moderate, strong and very strong evidence begin.
	limits []float64
}

var (
	damagingOdds = oddsPath{"damaging", catalogue.Higher, []float64{2.1, 4.3, 18.7, 350}}
	benignOdds   = oddsPath{"benign", catalogue.Lower, []float64{0.48, 0.23, 0.053}}
)

func (o oddsPath) metric() metric {
	info := scoreInfo("odds_path_"+o.call, "OddsPath, "+o.call, "Factor by which a "+o.call+" call moves the odds of a damaging effect")
	info.Better, info.Kind = o.better, catalogue.Ratio
	return metric{
		Info: info, needsCalls: true, n: scored, score: o.score, remark: o.remark,
		undefined: "it needs both damaging and benign variants, and one that is rightly called " + o.call,
	}
}

func (o oddsPath) counts(t *tally) (right, wrong int64) {
	if o.better == catalogue.Higher {
		return t.calls.TP, t.calls.FP
	}
	return t.calls.TN, t.calls.FN
}

func (o oddsPath) score(t *tally) float64 {
	right, wrong := o.counts(t)
	if right+wrong == 0 || t.classes.Damaging == 0 || t.classes.Benign == 0 || right == 0 && o.better == catalogue.Lower {
		return math.NaN()
	}
	damaging, benign := float64(right), float64(max(1, wrong))
	if o.better == catalogue.Lower {
		damaging, benign = benign, damaging
	}
	return damaging * float64(t.classes.Benign) / (benign * float64(t.classes.Damaging))
}

func (o oddsPath) remark(t *tally) string {
	odds, text := o.score(t), "no evidence"
	for i, limit := range o.limits {
		if o.better == catalogue.Higher && odds > limit || o.better == catalogue.Lower && odds < limit {
			text = []string{"supporting", "moderate", "strong", "very strong"}[i] + " evidence"
		}
	}
	if _, wrong := o.counts(t); wrong == 0 {
		text += ", with one error added since there is none"
	}
	return text
}

// evidenceLevel is one strength of evidence for one effect.
type evidenceLevel struct {
	benign bool
	// level indexes calibration.Points.
	level int
}

func evidenceMetrics() (metrics []metric) {
	names := [len(calibration.Points)]string{"supporting", "moderate", "moderate_plus", "strong", "very_strong"}
	titles := [len(names)]string{"supporting", "moderate", "3 points", "strong", "very strong"}
	for _, side := range []struct{ prefix, code, effect string }{{"pp3_", "PP3 ", "damaging"}, {"bp4_", "BP4 ", "benign"}} {
		for level, name := range names {
			metrics = append(metrics, metric{
				Info: catalogue.Info{
					Name: side.prefix + name, Title: side.code + titles[level], Kind: catalogue.Threshold, Sets: []string{"calibration"},
					Meaning: fmt.Sprintf("Score from which the evidence for a %s effect is worth %d of 8 points", side.effect, calibration.Points[level]),
				},
				evidence: &evidenceLevel{side.effect == "benign", level},
			})
		}
	}
	return metrics
}
