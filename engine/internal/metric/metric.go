// Package metric is the catalogue of score: what each metric is, what costly work it needs, and
// how its value follows from that work. A family of metrics is one file, which registers itself.
// Package score plans and runs the work, so nothing here knows of shards, files or threads' turns.
package metric

import (
	"slices"
	"sort"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/catalogue"
)

// Metric is an entry of the catalogue.
type Metric struct {
	catalogue.Info
	// Place orders the output.
	Place int
	// Requires says what the groups must be like. Score and the needs never see any others.
	Requires Requirement
	// Needs are the Statistics, Measures and Divideds whose outcomes Score reads.
	Needs []Need
	// Uses names the metrics whose findings Score reads. They are computed even if not asked for.
	Uses []string
	// Score must be cheap, and safe to call from several goroutines: it runs again for each
	// shuffle. Nil means Summary of the first need.
	Score func(*Outcomes, *Design) Finding

	// Rows, if set, counts the Groups of a finding that has more than one for each label.
	Rows func(Shape) float64
	// StandIn names a metric that a graph can have, which takes this one's part in a verdict where some subject lacks it,
	// or where connectivities are ranked beside other subjects.
	StandIn string
	// Clustering names the clustering that it scores. A verdict counts all the scores of one as a single part.
	Clustering string
	// Hidden is for a metric that only serves a verdict. It has no rows, and cannot be asked for.
	Hidden bool
	// Optional keeps a metric in its sets, as undefined, where the embedding before integration is not given.
	Optional bool
	// NoBaseline is for a metric to which shuffled groups mean nothing.
	NoBaseline bool
	// OwnInterval is for a metric whose definition includes an interval, which a bootstrap leaves alone.
	OwnInterval bool
	// NoColumn keeps the per-cell values out of the per-cell table, where they would repeat another column or say little of one cell.
	NoColumn bool
	// Drawn asks the report to draw the per-cell values.
	Drawn bool
}

// Requirement is a set of conditions on the groups.
type Requirement uint8

// The conditions. A metric is left out where a column is not given, and undefined where it has too few groups.
const (
	Label      Requirement = 1 << iota // a label column
	TwoLabels                          // one with two labels or more
	TwoBatches                         // a batch column with two batches or more
)

// The sets that several families share.
var (
	inSurvey = []string{"survey", DefaultSet}
	inSCIB   = []string{"scib", DefaultSet}
)

const (
	// DefaultSet selects the metrics that run unless others are asked for.
	DefaultSet = "default"
	// Luecken2022 selects the fourteen metrics of scib's paper.
	Luecken2022 = "scib2022"
)

var registered []*Metric

func register(metrics ...*Metric) {
	registered = append(registered, metrics...)
	sort.SliceStable(registered, func(i, j int) bool { return registered[i].Place < registered[j].Place })
}

// Listed returns the metrics that users can ask for.
func Listed() []*Metric {
	return slices.DeleteFunc(slices.Clone(registered), func(m *Metric) bool { return m.Hidden })
}

// All returns the catalogue, in the order of the output.
func All() []*Metric { return registered }

// Named returns a metric, or nil.
func Named(name string) *Metric {
	if at := slices.IndexFunc(registered, func(m *Metric) bool { return m.Name == name }); at >= 0 {
		return registered[at]
	}
	return nil
}

// Reads is all the input that the metric's own needs read, through any depth of needs.
func (m *Metric) Reads() (reads Source) {
	for _, need := range m.Needs {
		reads |= Reads(need)
	}
	return reads
}

// Neighbours is the size of the shared graph that the metric reads, or zero.
func (m *Metric) Neighbours(p *api.ScoreParameters) (k int) {
	for _, need := range m.Needs {
		if Reads(need)&(Graph|AnyGraph) != 0 {
			k = max(k, Neighbours(need, p))
		}
	}
	return k
}

// Evaluate calls Score, or summarises the first need.
func (m *Metric) Evaluate(outcomes *Outcomes, d *Design) Finding {
	if m.Score == nil {
		return outcomes.Summary(m.Needs[0], d)
	}
	return m.Score(outcomes, d)
}
