package rank_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/job/accuracy"
	"github.com/biogauge/biogauge/engine/internal/job/jobtest"
	"github.com/biogauge/biogauge/engine/internal/job/layout"
	"github.com/biogauge/biogauge/engine/internal/job/rank"
	"github.com/biogauge/biogauge/engine/internal/job/score"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/engine/report"
)

// board writes a table of subjects m0, m1 ... on data sets of two kinds. NaN leaves a cell empty.
func board(t *testing.T, sets, subjects int, value func(set, subject int) float64) string {
	var text strings.Builder
	text.WriteString("set,kind")
	for subject := range subjects {
		fmt.Fprint(&text, ",m", subject)
	}
	for set := range sets {
		fmt.Fprintf(&text, "\nset%d,%s", set, map[bool]string{true: "rare", false: "usual"}[set < 3])
		for subject := range subjects {
			text.WriteString("," + strings.TrimSuffix(fmt.Sprint(value(set, subject)), "NaN"))
		}
	}
	return jobtest.SavedText(t, "t.csv", text.String()+"\n")
}

func TestEqualSubjectsTieAndARealLeadIsFound(t *testing.T) {
	const trials = 150
	for name, c := range map[string]struct {
		rank.Options
		sets, subjects int
		lead, digits   float64
	}{
		"plain":        {sets: 15, subjects: 10},
		"two digits":   {sets: 3, subjects: 6, digits: 100},
		"two scaled":   {Options: rank.Options{Scale: true}, sets: 3, subjects: 2},
		"three scaled": {Options: rank.Options{Scale: true}, sets: 3, subjects: 3},
		"nested":       {Options: rank.Options{AverageBy: []string{"set", "kind"}}, sets: 30, subjects: 4},
		"a lead":       {sets: 15, subjects: 10, lead: 0.03},
		"a scaled one": {Options: rank.Options{Scale: true}, sets: 8, subjects: 4, lead: 0.06},
	} {
		random, wrong := rand.New(rand.NewPCG(1, 2)), 0
		for range trials {
			result := ranked(t, c.Options, board(t, c.sets, c.subjects, func(_, subject int) float64 {
				x := 0.5 + 0.01*random.NormFloat64()
				if subject == 0 {
					x += c.lead
				}
				if c.digits > 0 {
					x = math.Round(x*c.digits) / c.digits
				}
				return x
			}))
			if s := result.Verdict.Standings; c.lead == 0 && !jobtest.AllTied(result) || c.lead > 0 && (s[0].Subject != "m0" || s[1].Place == 1) {
				wrong++
			}
		}
		t.Log(name, wrong)
		if wrong > trials/10 {
			t.Errorf("%s: %d of %d verdicts are wrong", name, wrong, trials)
		}
	}
}

func TestAGapHasThePairedTTest(t *testing.T) {
	values := [][]float64{{0.61, 0.55, 0.72, 0.48, 0.66, 0.59}, {0.58, 0.56, 0.65, 0.41, 0.64, 0.52}}
	path := board(t, 6, 2, func(set, subject int) float64 { return values[subject][set] })
	// SciPy 1.18's ttest_rel. Resamples come near it.
	for resamples, tolerance := range map[int]float64{0: 1e-9, 20_000: 1e-3} {
		rows := ranked(t, rank.Options{Bootstrap: resamples}, path).Rows
		if gap := rows[len(rows)-1]; math.Abs(*gap.PValue-0.0291732155) > 2*tolerance || math.Abs(*gap.Low+0.0770478514) > tolerance {
			t.Errorf("%d resamples give p = %v, and an interval from %v", resamples, *gap.PValue, *gap.Low)
		}
	}
	_, err := rank.Run(t.Context(), rank.Options{Files: []string{path}, Bootstrap: 1})
	jobtest.ExpectError(t, err, "from 20 to")
}

func TestIntervalsKeepToTheRangeOfTheirMetric(t *testing.T) {
	rankBy := func(opts rank.Options, command, metric string, unit float64) *api.Result {
		var files []string
		for set, values := range [][2]float64{{0.99, 0.1}, {0.2, 0.3}} {
			result := results.New(command)
			result.Parameters["file"] = fmt.Sprint(set, ".tsv")
			for subject, value := range values {
				result.Rows = append(result.Rows, api.Row{Subject: fmt.Sprint("m", subject), Metric: metric, Value: api.ScoreValue(unit * value)})
			}
			files = append(files, saved(t, result))
		}
		return ranked(t, opts, files...)
	}
	const reach = 12.7062047362 * 0.395 // Student's t with one degree of freedom, times the standard error
	for _, c := range []struct {
		rank.Options
		command, metric string
		unit, low, high float64
	}{
		{command: "score", metric: "total", unit: 1, low: 0, high: 1},
		{command: "labels", metric: "macro_f1", unit: 1, low: 0, high: 1},
		{command: "accuracy", metric: "auroc_mean", unit: 1, low: 0, high: 1},
		{command: "labels", metric: "mcc", unit: 1, low: -1, high: 1},
		{command: "accuracy", metric: "odds_path_damaging", unit: 1, low: 0, high: 0.595 + reach},
		{command: "clusters", metric: "mi", unit: 1, low: 0.595 - reach, high: 0.595 + reach},
		{command: "labels", metric: "macro_f1", unit: 100, low: 100 * (0.595 - reach), high: 100 * (0.595 + reach)},
		{Options: rank.Options{Scale: true}, command: "score", metric: "total", unit: 1, low: 0.5 - 12.7062047362/2, high: 0.5 + 12.7062047362/2},
	} {
		result := rankBy(c.Options, c.command, c.metric, c.unit)
		row, standing := result.Rows[0], result.Verdict.Standings[0]
		if math.Abs(*row.Low-c.low) > 1e-6 || math.Abs(*row.High-c.high) > 1e-6 || *standing.Low != *row.Low || *standing.High != *row.High {
			t.Errorf("%+v: the row runs from %v to %v, and the standing from %v to %v", c, *row.Low, *row.High, *standing.Low, *standing.High)
		}
	}
	clipped, whole := rankBy(rank.Options{}, "clusters", "nmi", 1), rankBy(rank.Options{}, "clusters", "mi", 1)
	if got := strings.ReplaceAll(clipped.Verdict.Text, "nmi", "mi"); got != whole.Verdict.Text {
		t.Errorf("the verdict is %q, and without a range %q", got, whole.Verdict.Text)
	}
}

func TestPlacesFollowValuesOnProteinGym(t *testing.T) {
	const path = repository + "../shared/data/variants/proteingym_spearman.csv"
	if _, err := os.Stat(path); err != nil {
		t.Skip("ProteinGym's table belongs to others, and is not at ", path)
	}
	standings := slices.DeleteFunc(ranked(t, rank.Options{}, path).Verdict.Standings, func(s api.Standing) bool { return s.Place == 0 })
	if !slices.IsSortedFunc(standings, func(a, b api.Standing) int { return a.Place - b.Place }) || standings[len(standings)-1].Place < 50 {
		t.Errorf("got %+v", standings)
	}
}

func TestASparseSubjectTakesNoDataSetsFromTheOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := board(t, 10, 3, func(set, subject int) float64 {
		if subject == 2 && set > 1 {
			return math.NaN()
		}
		return 0.1*float64(subject) + 0.01*random.Float64()
	})
	jobtest.ExpectVerdict(t, ranked(t, rank.Options{}, path), "m1 1; m0 2; m2 0", "over 10 data sets", "only 2 of the 10")
}

// resultOf is a result of score, with totals for the subjects a and b.
func resultOf(parameters map[string]any, a, b float64) *api.Result {
	result := results.New("score")
	maps.Copy(result.Parameters, parameters)
	result.Rows = []api.Row{{Subject: "a", Metric: "total", Value: api.ScoreValue(a)}, {Subject: "b", Metric: "total", Value: api.ScoreValue(b)}}
	return result
}

func TestADataSetCountsOnce(t *testing.T) {
	of := func(path string, more ...any) map[string]any {
		parameters := map[string]any{"files": []string{path}, "cells": 900}
		for pair := range slices.Chunk(more, 2) {
			parameters[fmt.Sprint(pair[0])] = pair[1]
		}
		return parameters
	}
	for name, c := range map[string]struct {
		first, second map[string]any
		sets          int
	}{
		"another seed":          {of("lung.h5ad"), of("lung.h5ad", "seed", 1), 1},
		"another spelling":      {of("./data/../data/lung.h5ad"), of("/home/data/lung.h5ad"), 1},
		"from another folder":   {of(`..\data\lung.h5ad`), of("data/lung.h5ad"), 1},
		"other labels":          {of("lung.h5ad", "label", "fine", "composition", "x"), of("lung.h5ad", "label", "coarse", "composition", "y"), 2},
		"other batches":         {of("lung.h5ad", "batch", "donor", "composition", "x"), of("lung.h5ad", "batch", "shuffled", "composition", "x"), 2},
		"labels in only one":    {of("lung.h5ad", "batch", "donor"), of("lung.h5ad", "batch", "Donor", "label", "fine"), 1},
		"a copy":                {of("seed1/lung.h5ad", "composition", "x"), of("seed2/lung.h5ad", "composition", "x"), 1},
		"one table of cells":    {of("a.npy", "obs", "lung.csv"), of("b.npy", "obs", "lung.csv"), 1},
		"one query":             {map[string]any{"query": "lung.h5ad", "k": 5}, map[string]any{"query": "lung.h5ad", "k": 15}, 1},
		"another name":          {of("lung.h5ad"), of("young_lung.h5ad"), 2},
		"another folder":        {of("lung/cells.h5ad"), of("gut/cells.h5ad"), 2},
		"one name, other size":  {of("cells.h5ad"), of("cells.h5ad", "cells", 901), 2},
		"one name, other mix":   {of("cells.h5ad", "composition", "x"), of("cells.h5ad", "composition", "y"), 2},
		"one source":            {of("a.tsv", "source", "pca", "source_file", "pca.tsv"), of("b.tsv", "source", "pca", "source_file", "pca.tsv"), 1},
		"two sources in a file": {of("c.h5ad", "source", "X_pca", "source_file", "c.h5ad"), of("c.h5ad", "source", "X_scvi", "source_file", "c.h5ad"), 2},
		"pipes":                 {of("/dev/stdin"), of("/dev/stdin"), 2},
	} {
		files := []string{saved(t, resultOf(c.first, 0.5, 0.1)), saved(t, resultOf(c.second, 0.7, 0.2))}
		for range 2 {
			slices.Reverse(files)
			result := ranked(t, rank.Options{}, files...)
			if jobtest.ExpectValues(t, result, map[string]float64{"a total_mean": 0.6}); result.Parameters["data_sets"] != c.sets {
				t.Errorf("%s: %v data sets, want %d", name, result.Parameters["data_sets"], c.sets)
			}
		}
	}
}

func TestRunsOnRenamedCopiesAreOneDataSetWithLikeTotals(t *testing.T) {
	text := func(name string) string { return jobtest.TextOfFile(t, repository+"testdata/"+name) }
	jobtest.InFolderWith(t, map[string]string{
		"one.tsv": text("cells.tsv"), "two.tsv": text("cells.tsv"), "pca.tsv": text("pca.tsv"), "a.tsv": text("integrated.tsv"), "b.tsv": text("integrated.tsv"),
	})
	run := func(obs, before string, files ...string) string {
		opts := score.Options{Files: files, Obs: obs, Before: before, Batch: "batch", Label: "cell_type"}
		result, err := score.Run(t.Context(), opts)
		if err != nil {
			t.Fatal(err)
		}
		return saved(t, result)
	}
	// Only the first run has pcr_comparison in its totals.
	result := ranked(t, rank.Options{}, run("one.tsv", "pca", "a.tsv", "pca.tsv"), run("two.tsv", "", "b.tsv", "pca.tsv"))
	jobtest.ExpectVerdict(t, result, "a 1; b 1; pca 1", "over 1 data set", "a and b have the same value")
}

func TestStoredReplicatesAndTradeOffsCarryOver(t *testing.T) {
	var plain, traded []string
	for set := range 6 {
		level := float64(set) / 100
		result := resultOf(nil, 0.8+level, 0.5)
		result.Rows = append(result.Rows, api.Row{Subject: "c", Metric: "total", Value: api.ScoreValue(0.6)}, api.Row{Subject: "graph", Metric: "total", Value: api.ScoreValue(0.9)})
		result.Verdict = &api.Verdict{Metric: "total", Standings: []api.Standing{
			{Subject: "method", Runs: []string{"a", "c"}, Place: 1, Value: api.ScoreValue(0.7 + level/2)},
			{Subject: "b", Place: 2, Value: api.ScoreValue(0.5)}, {Subject: "graph", Note: "in the second table"},
		}}
		if plain = append(plain, saved(t, result)); set > 1 {
			result.Verdict.Standings[0].TradeOffs = map[string]string{"b": "structure_correlation"}
		}
		traded = append(traded, saved(t, result))
	}
	result := ranked(t, rank.Options{}, plain...)
	jobtest.ExpectValues(t, result, map[string]float64{"method total_mean": 0.7125})
	jobtest.ExpectVerdict(t, result, "method 1; b 2; graph 0", "resampling the 6 data sets", "It cannot show")
	jobtest.ExpectVerdict(t, ranked(t, rank.Options{}, traded...), "method 1; b 1; graph 0", "trade-off", "worse by structure_correlation")
	jobtest.ExpectVerdict(t, ranked(t, rank.Options{}, slices.Concat(traded[:3], plain[3:])...), "method 1; b 2; graph 0")
}

func TestRowsThatNameOneDataSetAreItsRuns(t *testing.T) {
	for header, row := range map[string]string{
		"dataset":          "%[1]s",
		"dataset,seed":     "%[1]s,%[2]d",
		"Run,tissue":       "run%[2]d,%[1]s",
		",tissue,seed":     "%[3]d,%[1]s,%[2]d",
		"data set,fold":    "%[4]d,%[2]d",
		"species,tissue":   "human,%[1]s",
		"tissue,replicate": "%[1]s,r%[2]d",
	} {
		text := header + ",a,b\n"
		for i := range 12 {
			text += fmt.Sprintf(row+",%[5]v,0.5\n", []string{"lung", "gut"}[i/6], i%6, i, i/6, 0.51+0.02*float64(i/6)+0.001*float64(i%2))
		}
		result := ranked(t, rank.Options{}, jobtest.SavedText(t, "t.csv", text))
		jobtest.ExpectValues(t, result, map[string]float64{"a mean": 0.5205})
		jobtest.ExpectVerdict(t, result, "a 1; b 1", "over 2 data sets")
		jobtest.ExpectWarnings(t, result, "12 rows name only 2 data sets")
	}
	path := jobtest.SavedText(t, "t.csv", "tissue,number,a,b\nlung,1,0.6,0.5\nlung,2,0.7,0.5\n")
	jobtest.ExpectVerdict(t, ranked(t, rank.Options{Settings: api.Settings{ID: "number"}}, path), "a 1; b 1", "over 2 data sets")
}

func TestOtherToolsTablesOfOneInputCountOnce(t *testing.T) {
	table := func(before, after float64) string {
		return fmt.Sprintf("Embedding,KMeans NMI,KBET,Total\nUnintegrated,%v,%v,%v\nHarmony,%[4]v,%[4]v,%[4]v\n", before, before/2, 0.8*before, after)
	}
	jobtest.InFolderWith(t, map[string]string{"seed1.csv": table(1/math.E, 0.7), "seed2.csv": table(1/math.E, 0.8), "other.csv": table(1/math.Pi, 0.55)})
	result := ranked(t, rank.Options{}, "seed1.csv", "other.csv", "seed2.csv")
	jobtest.ExpectValues(t, result, map[string]float64{"Harmony total_mean": 0.65})
	jobtest.ExpectVerdict(t, result, "Harmony 1; Unintegrated 1", "over 2 data sets")
}

func TestTheOrderOfFilesChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var files []string
	for range 5 {
		files = append(files, saved(t, resultOf(nil, random.Float64(), random.Float64())))
	}
	want := ranked(t, rank.Options{Bootstrap: 50}, files...)
	slices.Reverse(files)
	got := ranked(t, rank.Options{Bootstrap: 50}, files...)
	jobtest.ExpectSameJSON(t, []any{got.Rows, got.Verdict}, []any{want.Rows, want.Verdict})
}

func TestOneFileOfVariantsCountsOnce(t *testing.T) {
	run := func(by string, shared bool, more ...string) string {
		opts := accuracy.Options{Truth: "effect", Damaging: []string{"damaging"}, Benign: []string{"benign"}}
		opts.File, opts.Tools, opts.By, opts.Shared = repository+"testdata/variants.tsv", append(more, "REVEL_score", "CADD_phred"), by, shared
		result, err := accuracy.Run(t.Context(), opts)
		if err != nil {
			t.Fatal(err)
		}
		return saved(t, result)
	}
	pooled := run("", false)
	if sets := ranked(t, rank.Options{}, pooled, run("", true), run("", true, "SIFT_score")).Parameters["data_sets"]; sets != 1 {
		t.Errorf("three choices of the shared variants are %v data sets", sets)
	}
	_, err := rank.Run(t.Context(), rank.Options{Files: []string{pooled, run("gene", false)}})
	jobtest.ExpectError(t, err, "would count twice")
}

func TestLayoutsOfDifferentSourcesAreDifferentDataSets(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	points := func(header string) string {
		text := "cell," + header + "\n"
		for cell := range 80 {
			text += fmt.Sprint("c", cell)
			for range strings.SplitSeq(header, ",") {
				text += fmt.Sprint(",", rng.Float64())
			}
			text += "\n"
		}
		return text
	}
	umap := jobtest.SavedText(t, "umap.csv", points("x,y"))
	run := func() string {
		result, err := layout.Run(t.Context(), api.LayoutOptions{Files: []string{jobtest.SavedText(t, "pca.csv", points("a,b,c,d")), umap}})
		if err != nil {
			t.Fatal(err)
		}
		return saved(t, result)
	}
	if sets := ranked(t, rank.Options{}, run(), run()).Parameters["data_sets"]; sets != 2 {
		t.Errorf("%v data sets, want 2", sets)
	}
}

func TestOneDataSetIsSingular(t *testing.T) {
	result := ranked(t, rank.Options{}, saved(t, resultOf(nil, 0.5, 0.1)))
	var text strings.Builder
	if err := errors.Join(report.Table(&text, result, 0), report.Methods(&text, result)); err != nil {
		t.Fatal(err)
	}
	if got := text.String(); strings.Contains(got, "1 data sets") || !strings.Contains(got, "came from 1 data set.") {
		t.Error(got)
	}
}
