// Package rank makes a leaderboard of subjects over data sets.
package rank

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/algo/leaderboard"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/figure"
	"github.com/biogauge/biogauge/engine/internal/inference"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/internal/memory"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/plaintext"
	"github.com/biogauge/biogauge/internal/usage"
)

// mostDrawn is the most values that the report is given to draw.
const mostDrawn = 20_000

// Options gives the job's methods to its options.
type Options api.RankOptions

var (
	mean     = catalogue.Info{Name: "mean", Title: "Mean", Meaning: "Mean over the data sets that all subjects have", Better: catalogue.Higher, Role: catalogue.Ranking}
	meanRank = catalogue.Info{Name: "mean_rank", Title: "Mean rank", Meaning: "Mean place in those data sets, the best being 1", Better: catalogue.Lower, Kind: catalogue.Place}
	gap      = catalogue.Info{Name: catalogue.Difference.Of(mean.Name), Title: "Gap to the leader", Meaning: "The mean less the leader's, with its interval"}
)

// These metrics are the rows of a table's leaderboard. Those of results have their metric's name in front.
func init() {
	catalogue.Register(catalogue.Command{Name: "rank", Title: "Leaderboard", Subjects: "Subjects", Metrics: []catalogue.Info{mean, meanRank, gap}, Sources: []catalogue.Source{
		catalogue.Common("mean mean_rank mean_difference"),
	}})
}

// Run averages each subject's values over the data sets, and says who leads.
func Run(ctx context.Context, opts Options) (*api.Result, error) {
	opts.Better, opts.Scale = strings.ToLower(opts.Better), opts.Scale || len(opts.Controls) > 0
	switch better := catalogue.Direction(opts.Better); {
	case len(opts.Files) == 0:
		return nil, usage.Errorf("give result files, or a table")
	case better != catalogue.Neither && better != catalogue.Higher && better != catalogue.Lower:
		return nil, usage.Errorf(option.Better+" is %q; give higher or lower", opts.Better)
	}
	if err := inference.CheckResamples(opts.Bootstrap); err != nil {
		return nil, err
	}
	j := &job{Options: opts, result: results.New("rank"), assumptions: []string{}, spellings: map[string]string{}}
	if err := j.read(ctx); err != nil {
		return nil, err
	}
	if err := memory.Check(fmt.Sprintf("%d resamples of %s", opts.Bootstrap, plaintext.Counted(len(j.subjects), "subject")),
		memory.Product(int64(opts.Bootstrap), int64(len(j.subjects)), 16), opts.MaxMemory); err != nil {
		return nil, err
	}
	better := map[string]string{}
	for i, m := range j.measures {
		if i != j.deciding && len(j.Metrics) == 0 && m.isEmpty() { // as is a score that only single labels have
			continue
		}
		if err := j.rank(ctx, m, i == j.deciding); err != nil {
			return nil, err
		}
		better[m.name] = string(m.better)
	}
	parameters := j.result.Parameters
	parameters["inputs"], parameters["subjects"], parameters["data_sets"], parameters["better"] = opts.Files, j.subjects, len(j.sets), better
	if parameters["scale"] = opts.Scale; opts.Bootstrap > 0 {
		parameters["bootstrap"], parameters["seed"] = opts.Bootstrap, opts.Seed
	}
	for name, list := range map[string][]string{"average_by": j.AverageBy, "controls": j.Controls} {
		if len(list) > 0 {
			parameters[name] = list
		}
	}
	parameters["assumptions"] = j.assumptions
	return j.result, nil
}

// job is one run, with what it has read.
type job struct {
	Options
	result      *api.Result
	assumptions []string
	storedRows  int // of all the results read so far
	// spellings has the names in other tools' tables, by their folded forms.
	spellings map[string]string

	// subjects include the controls.
	subjects, sets []string
	// keys[k][set] is a data set's value of AverageBy[k].
	keys     [][]string
	measures []measure
	deciding int // among measures
	// methods has the method of each subject that a stored verdict took for one of its runs.
	methods map[string]string
	// standings are the ranked subjects of each stored verdict on the deciding measure.
	standings []map[string]api.Standing
	// barred has the reason for each subject that its own results do not rank.
	barred map[string]string
	// unequal says that the subjects of some data set were scored on different cells or variants.
	unequal bool
}

// measure is one metric's values[subject][set], NaN where there is none. A table's has no name.
type measure struct {
	name   string
	better catalogue.Direction
	kind   catalogue.Kind
	values [][]float64
}

func (m measure) isEmpty() bool {
	return !slices.ContainsFunc(m.values, func(values []float64) bool { return setsOf(values) != nil })
}

func (m measure) rowName(derived catalogue.Info) string {
	return strings.TrimPrefix(m.name+"_"+derived.Name, "_")
}

func (j *job) assumef(format string, args ...any) {
	j.assumptions = append(j.assumptions, fmt.Sprintf(format, args...))
}

// rank adds one measure's rows, and the verdict if it decides.
func (j *job) rank(ctx context.Context, m measure, decides bool) error {
	b := j.commonGround(m, decides)
	if len(b.sets) == 0 {
		if decides {
			return fmt.Errorf("%s; name fewer with "+option.Subjects, b.obstacle)
		}
		for _, subject := range b.subjects {
			j.result.Rows = append(j.result.Rows, api.Row{Subject: subject, Metric: m.rowName(mean), Note: b.obstacle})
		}
		j.result.Rows = append(j.result.Rows, b.apartRows...)
		return nil
	}
	design, n := j.design(b.sets), int64(len(b.sets))
	contest, err := j.contest(ctx, m, b, design)
	if err != nil {
		return err
	}
	order, ranks := contest.Order(), leaderboard.Ranks(b.values, contest.LowFirst)
	clip := j.clipper(m)
	for at, i := range order {
		own := contest.Contrast([]int{i}, nil)
		rows := []api.Row{
			{Subject: b.subjects[i], Metric: m.rowName(mean), Value: api.ScoreValue(own.Value), N: n},
			{Subject: b.subjects[i], Metric: m.rowName(meanRank), Value: api.ScoreValue(design.Mean(ranks[i])), N: n},
			{Subject: b.subjects[i], Versus: b.subjects[order[0]], Metric: m.rowName(gap), N: n},
		}
		own.SetInterval(&rows[0], inference.Linear)
		clip(rows[0].Low, rows[0].High)
		if contest.Contrast([]int{i}, order[:1]).SetDifference(&rows[2]); at == 0 {
			rows = rows[:2]
		}
		j.result.Rows = append(j.result.Rows, rows...)
	}
	j.result.Rows = append(j.result.Rows, b.apartRows...)
	if decides && len(order)+len(b.apart) > 1 {
		contest.Guards = j.storedGuards(b.subjects, contest.LowFirst)
		if contest.Decide().Record(j.result); j.unequal {
			j.result.Verdict.Text += " This may mislead: the subjects were not scored on the same cells or variants."
		}
		for _, standing := range j.result.Verdict.Standings {
			clip(standing.Low, standing.High)
		}
	}
	if decides && j.Figures && len(b.sets)*len(order) <= mostDrawn {
		drawn := &figure.Of(j.result).PerLabel
		for _, i := range order {
			for at, set := range b.sets {
				*drawn = append(*drawn, figure.LabelValue{Subject: b.subjects[i], Label: j.sets[set], Metric: contest.Metric, Value: b.values[i][at]})
			}
		}
	}
	return nil
}

// clipper returns a function that cuts the interval of a mean off at the ends of its metric's range. The range does not
// hold under Scale, or where a value lies outside it, as when another tool gives its accuracy as a percentage.
func (j *job) clipper(m measure) func(low, high *float64) {
	least, most := m.kind.Range()
	holds := !j.Scale && !slices.ContainsFunc(slices.Concat(m.values...), func(x float64) bool { return x < least || x > most })
	return func(low, high *float64) {
		if holds && low != nil && high != nil {
			*low, *high = max(*low, least), min(*high, most)
		}
	}
}

func (j *job) design(sets []int) leaderboard.Design {
	if len(j.keys) == 0 {
		return leaderboard.Plain(len(sets))
	}
	keys := make([][]string, len(j.keys))
	for k, key := range j.keys {
		keys[k] = figure.Pick(key, sets)
	}
	return leaderboard.Nested(keys)
}
