package rank

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
	"github.com/biogauge/biogauge/engine/internal/format/table"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/internal/memory"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/plaintext"
	"github.com/biogauge/biogauge/internal/usage"
)

// rankable lists the commands whose results may be ranked.
func rankable() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(maps.Collect(catalogue.Commands()))), func(name string) bool { return name == "rank" })
}

// gather lays stored results out by metric, subject and data set.
func (j *job) gather(stored []storedResult) error {
	declared, err := j.declare(stored)
	if err != nil {
		return err
	}
	if err := j.chooseMeasures(stored, declared); err != nil {
		return err
	}
	sources := j.sources(stored)
	j.findMethods(stored)
	totals := totalsOf(stored, sources, declared)
	var all []string
	seen := map[string]bool{}
	for i := range stored {
		j.keepDataSets(&stored[i], declared)
		for _, row := range stored[i].Rows {
			if subject := j.rankedAs(subjectOf(row)); !seen[subject] {
				seen[subject], all = true, append(all, subject)
			}
		}
	}
	if len(all) == 0 {
		return fmt.Errorf("%s has only the steps of a sweep, so there is nothing to rank", stored[0].path)
	}
	if err := checkGroups(stored, sources); err != nil {
		return err
	}
	if err := j.checkSettings(stored, sources); err != nil {
		return err
	}
	err = j.chooseSubjects(all, func(name string) (string, error) {
		if seen[name] {
			return name, nil
		}
		if at := slices.IndexFunc(all, func(subject string) bool { return table.Fold(subject) == table.Fold(name) }); at >= 0 {
			return all[at], nil
		}
		return "", fmt.Errorf("no result has the subject %q; they have %s", name, table.ListNames(all))
	})
	if err != nil {
		return err
	}
	j.heedStoredVerdicts(stored)
	if err := j.evenTotals(totals, stored, sources); err != nil {
		return err
	}
	if err := j.fill(stored, sources); err != nil || j.result.Parameters["source_command"] != nil {
		return err
	}
	deciding := &j.measures[j.deciding]
	deciding.better = cmp.Or(catalogue.Direction(j.Better), deciding.better)
	j.assumef("%s values of %s are better ("+option.Better+")", deciding.better, deciding.name)
	if len(j.measures) == 1 && len(j.Metrics) == 0 && stored[0].oneValue {
		deciding.name = ""
	}
	return nil
}

// declare returns the metrics that the results may hold. Beside biogauge's own results, another tool's count only by the same names.
func (j *job) declare(stored []storedResult) ([]catalogue.Info, error) {
	if !slices.ContainsFunc(stored, func(s storedResult) bool { return !s.foreign }) {
		j.Metrics = slices.Clone(j.Metrics)
		for i, name := range j.Metrics {
			j.Metrics[i] = metricName(name)
		}
		return declareForeign(stored), nil
	}
	if j.Better != "" {
		return nil, usage.Errorf(option.Better + " is for a table; the metrics of results have their own directions")
	}
	command, err := commandOf(stored)
	j.result.Parameters["source_command"] = command
	return catalogue.Metrics(command), err
}

// subjectOf takes a pair, as in agree's rows, for one subject.
func subjectOf(row api.Row) string {
	if row.Versus == "" {
		return row.Subject
	}
	return row.Subject + " vs " + row.Versus
}

// commandOf finds the one command that wrote the results. TSV does not say, so there it is the
// command that declares most of the rows.
func commandOf(stored []storedResult) (string, error) {
	for i := range stored {
		s := &stored[i]
		if s.Command == "" {
			metrics, most := metricsIn(stored[i:i+1]), 0
			for _, command := range rankable() {
				declared := 0
				for name, paired := range metrics {
					// Only agree gives plain scores to pairs, which tells its spearman from accuracy's.
					if metric, known := catalogue.Resolve(catalogue.Metrics(command), name); known && metric.Better != catalogue.Neither && paired == (command == "agree") {
						declared++
					}
				}
				if declared > most {
					s.Command, most = command, declared
				}
			}
		}
		switch first := stored[0]; {
		case !slices.Contains(rankable(), s.Command):
			return "", fmt.Errorf("%s has none of the metrics that can be ranked; to rank other values, give a table with a column for each subject", s.path)
		case s.Command != first.Command:
			return "", fmt.Errorf("%s is from %s and %s from %s; rank one command's results at a time", first.path, first.Command, s.path, s.Command)
		}
	}
	return stored[0].Command, nil
}

// metricsIn maps each metric that has a value to whether its rows are for pairs.
func metricsIn(stored []storedResult) map[string]bool {
	metrics := map[string]bool{}
	for _, s := range stored {
		for _, row := range s.Rows {
			if _, defined := row.Value.Float(); defined {
				metrics[row.Metric] = row.Versus != ""
			}
		}
	}
	return metrics
}

// chooseMeasures takes the metrics that have values and a direction, and picks the deciding one.
func (j *job) chooseMeasures(stored []storedResult, declared []catalogue.Info) error {
	present := metricsIn(stored)
	var usable []catalogue.Info
	for _, info := range declared {
		_, direct := present[info.Name]
		// Where only a mean over groups was stored, that is the file's value.
		if _, averaged := present[catalogue.Mean.Of(info.Name)]; averaged && !direct {
			resolved, _ := catalogue.Resolve(declared, catalogue.Mean.Of(info.Name))
			info, direct = resolved.Info, true
		}
		if direct && info.Better != catalogue.Neither {
			usable = append(usable, info)
		}
	}
	if len(usable) == 0 {
		return fmt.Errorf("%s has no score with a better and a worse end, so there is nothing to rank", stored[0].path)
	}
	if len(j.Metrics) > 0 {
		var err error
		if usable, err = catalogue.Choose(usable, j.Metrics); err != nil {
			return fmt.Errorf("among the results' scores, %w", err)
		}
	}
	preferences := []func(catalogue.Info) bool{
		func(info catalogue.Info) bool {
			return len(j.Metrics) > 0 && strings.EqualFold(info.Name, strings.TrimSpace(j.Metrics[0]))
		},
		func(info catalogue.Info) bool {
			return stored[0].Verdict != nil && info.Name == stored[0].Verdict.Metric
		},
		func(info catalogue.Info) bool { return info.Role == catalogue.Ranking },
	}
	j.deciding = -1
	for _, preferred := range preferences {
		if j.deciding < 0 {
			j.deciding = slices.IndexFunc(usable, preferred)
		}
	}
	if j.deciding < 0 && len(usable) > 1 {
		results.Warnf(j.result, "no metric sums up the others, so the first, %s, decides; put another first in "+option.Metrics, usable[0].Name)
	}
	j.deciding = max(0, j.deciding)
	for _, info := range usable {
		j.measures = append(j.measures, measure{name: info.Name, better: info.Better, kind: info.Kind})
	}
	return nil
}

// keepDataSets cuts a result down to the measures' rows: those of its groups where they are data
// sets, as genes and assays are, and otherwise the overall ones.
func (j *job) keepDataSets(s *storedResult, declared []catalogue.Info) {
	sweeps := s.Parameters["sweep"] == true || slices.ContainsFunc(declared, func(info catalogue.Info) bool {
		return info.Role == catalogue.SweepMinimum && slices.ContainsFunc(s.Rows, func(row api.Row) bool { return row.Metric == info.Name })
	})
	hasMeans := slices.ContainsFunc(s.Rows, func(row api.Row) bool {
		return row.Group == "" && row.Metric == catalogue.Mean.Of(j.measures[j.deciding].name)
	})
	s.Rows = slices.DeleteFunc(s.Rows, func(row api.Row) bool {
		if sweeps {
			if step, err := strconv.Atoi(row.Group); err == nil && step >= 0 && step <= 100 {
				return true
			}
		}
		return row.Batch != "" || !slices.ContainsFunc(j.measures, func(m measure) bool { return m.name == row.Metric })
	})
	has := func(grouped bool) bool {
		return slices.ContainsFunc(s.Rows, func(row api.Row) bool { return (row.Group != "") == grouped })
	}
	grouped := has(true) && (s.Parameters["by"] != nil || hasMeans || !has(false))
	s.Rows = slices.DeleteFunc(s.Rows, func(row api.Row) bool { return (row.Group != "") != grouped })
}

// dataSet is a whole source, or one group of it.
type dataSet struct{ source, group string }

func (j *job) fill(stored []storedResult, sources []string) error {
	numbers, keys := map[dataSet]int{}, map[string][]string{}
	for i, s := range stored {
		for _, row := range s.Rows {
			set := dataSet{sources[i], row.Group}
			if _, met := numbers[set]; !met {
				numbers[set] = len(j.sets)
				j.sets = append(j.sets, strings.TrimSuffix(set.source+": "+set.group, ": "))
				own := map[string]string{"file": set.source, "group": set.group}
				maps.Copy(own, s.keys)
				for name, key := range own {
					keys[name] = append(keys[name], key)
				}
			}
		}
	}
	for _, name := range j.AverageBy {
		key := keys[table.FoldName(name)]
		if len(key) < len(j.sets) {
			return usage.Errorf(option.AverageBy+" is %q; results can be averaged by file and by group", name)
		}
		j.keys = append(j.keys, key)
	}
	j.assumef("the data sets are %s", plaintext.List(j.sets, 5))
	size := memory.Product(int64(len(j.measures)*8+bytesPerValue), int64(len(j.subjects)), int64(len(j.sets)))
	if err := memory.Check(fmt.Sprintf("ranking %s on %s", plaintext.Counted(len(j.subjects), "subject"), plaintext.Counted(len(j.sets), "data set")), size, j.MaxMemory); err != nil {
		return err
	}
	subjects := map[string]int{}
	for i, subject := range j.subjects {
		subjects[subject] = i
		for m := range j.measures {
			j.measures[m].values = append(j.measures[m].values, slices.Repeat([]float64{math.NaN()}, len(j.sets)))
		}
	}
	sizes, unequal := make([]int64, len(j.sets)), map[int]bool{}
	type cellKey struct{ measure, subject, set int }
	runs := map[cellKey][]float64{}
	for i, s := range stored {
		met := map[[3]string]bool{}
		for _, row := range s.Rows {
			subject, wanted := subjects[j.rankedAs(subjectOf(row))]
			value, defined := row.Value.Float()
			if !wanted || !defined {
				continue
			}
			m, set := slices.IndexFunc(j.measures, func(m measure) bool { return m.name == row.Metric }), numbers[dataSet{sources[i], row.Group}]
			cell, own := cellKey{m, subject, set}, [3]string{subjectOf(row), row.Group, row.Metric}
			if met[own] {
				return fmt.Errorf("%s has %s twice for %s; give each data set a file or a group of its own", j.sets[set], row.Metric, subjectOf(row))
			}
			if met[own], runs[cell] = true, append(runs[cell], value); m == j.deciding && row.N > 0 {
				if sizes[set] = cmp.Or(sizes[set], row.N); sizes[set] != row.N {
					unequal[set] = true
				}
			}
		}
	}
	for cell, values := range runs {
		j.measures[cell.measure].values[cell.subject][cell.set] = meanOfRuns(values)
	}
	if j.unequal = len(unequal) > 0; j.unequal {
		results.Warnf(j.result, "in %d of %s, such as %s, the subjects' n differ, so their values cannot be compared; make the results again with "+option.Shared,
			len(unequal), plaintext.Counted(len(j.sets), "data set"), j.sets[slices.Min(slices.Collect(maps.Keys(unequal)))])
	}
	return nil
}

// meanOfRuns adds from the least up, so that the order of rows and files changes no digit.
func meanOfRuns(values []float64) (sum float64) {
	slices.Sort(values)
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
