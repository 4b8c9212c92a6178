package catalogue

import (
	"cmp"
	"slices"
	"strings"
)

// Derivation says how a row's value comes from a declared metric. It is the end of the row's name.
type Derivation string

// The derivations.
const (
	Direct     Derivation = ""
	Baseline   Derivation = "_baseline"   // on shuffled batches or labels
	Difference Derivation = "_difference" // the subject's less that of the one it is set against
	Mean       Derivation = "_mean"       // over groups or data sets
	MeanRank   Derivation = "_mean_rank"  // over groups or data sets
)

// Of returns the name of the row that is derived in this way from a metric.
func (d Derivation) Of(metric string) string { return metric + string(d) }

// Resolved declares the metric of a row.
type Resolved struct {
	Info
	Derivation Derivation
	// Base names the metric that it is derived from, or else the metric itself.
	Base string
}

// Resolve declares the metric that a row names: one of metrics, or one derived from them.
// An unknown name gives false, and a declaration with nothing but that name.
func Resolve(metrics []Info, name string) (Resolved, bool) {
	resolved, known := Resolved{Info: Info{Name: name}, Base: name}, false
	for _, derivation := range []Derivation{Baseline, Difference, Mean, MeanRank} {
		if stem, cut := strings.CutSuffix(name, string(derivation)); cut {
			if base, ok := Resolve(metrics, stem); ok {
				resolved, known = Resolved{derivation.declare(base.Info), derivation, stem}, true
			}
		}
	}
	if i := slices.IndexFunc(metrics, func(metric Info) bool { return metric.Name == name }); i >= 0 {
		resolved.Info, known = metrics[i], true
	}
	resolved.Title = cmp.Or(resolved.Title, name)
	return resolved, known
}

func (d Derivation) declare(base Info) Info {
	derived := Info{Name: d.Of(base.Name), Family: base.Family}
	switch d {
	case Baseline:
		derived.Title, derived.Meaning = base.Title+", shuffled", base.Name+" with the batches or labels shuffled, as a reference"
	case Difference:
		derived.Title, derived.Meaning = base.Title+", difference", "The first subject's "+base.Name+" less the second's"
	case Mean:
		derived.Title, derived.Meaning = base.Title+", mean", "Mean of "+base.Name+" over the groups or data sets"
		derived.Better = base.Better
		if base.Kind == Share || base.Kind == Correlation {
			derived.Kind = base.Kind
		}
	case MeanRank:
		derived.Title, derived.Meaning = base.Title+", mean rank", "Mean place by "+base.Name+" over the groups or data sets"
		derived.Better, derived.Kind = Lower, Place
	}
	return derived
}
