package metric

import (
	"slices"

	"github.com/biogauge/biogauge/engine/api"
	"github.com/biogauge/biogauge/engine/internal/algo/lisi"
	"github.com/biogauge/biogauge/engine/internal/algo/mixing"
	"github.com/biogauge/biogauge/internal/kernels"
)

// Neighbourhood is one cell and its neighbours, nearest first, as a Statistic's handler sees them.
// It is one thread's scratch space, and works out each view once, for whichever handler asks first.
type Neighbourhood struct {
	parameters *api.ScoreParameters
	set        *kernels.Set
	design     *Design
	cells      []int32
	distances  []float32

	batches, labels []int32   // empty until asked for
	weights         []float32 // nil until asked for
	tallied         int       // the neighbours in tally; zero if it is stale
	tally           *mixing.Tally
	simpson         mixing.Simpson
	weigher         *lisi.Weigher

	alike *Neighbourhood // the scratch space of WithinLabel
}

// NewNeighbourhood makes the scratch space for columns of up to the given number of groups.
func NewNeighbourhood(p *api.ScoreParameters, set *kernels.Set, groups int) *Neighbourhood {
	empty := func() *Neighbourhood {
		return &Neighbourhood{parameters: p, set: set, tally: mixing.NewTally(groups), simpson: make(mixing.Simpson, groups), weigher: lisi.NewWeigher(set)}
	}
	n := empty()
	n.alike = empty()
	return n
}

// Visit moves to another cell, which is the first of cells.
func (n *Neighbourhood) Visit(cells []int32, distances []float32) {
	n.cells, n.distances, n.weights, n.design = cells, distances, nil, nil
}

// Under sets the design whose groups the handlers see.
func (n *Neighbourhood) Under(d *Design) {
	if d != n.design {
		n.design, n.batches, n.labels, n.tallied = d, n.batches[:0], n.labels[:0], 0
	}
}

// WithinLabel returns the k nearest cells of the cell's own label, or nil if fewer are among its neighbours.
func (n *Neighbourhood) WithinLabel(k int) *Neighbourhood {
	labels := n.Labels()
	if k <= len(labels) && !slices.ContainsFunc(labels[:k], func(label int32) bool { return label != labels[0] }) {
		return n
	}
	cells, distances := n.alike.cells[:0], n.alike.distances[:0]
	for i, label := range labels {
		if label == labels[0] {
			cells, distances = append(cells, n.cells[i]), append(distances, n.distances[i])
		}
	}
	n.alike.Visit(cells[:min(k, len(cells))], distances[:min(k, len(cells))])
	if n.alike.Under(n.design); len(cells) < k {
		return nil
	}
	return n.alike
}

// Batches returns the batch of each neighbour, the cell's own first.
func (n *Neighbourhood) Batches() []int32 { return n.codes(&n.batches, n.design.Batches.Codes) }

// Labels returns the label of each neighbour, the cell's own first.
func (n *Neighbourhood) Labels() []int32 { return n.codes(&n.labels, n.design.Labels.Codes) }

func (n *Neighbourhood) codes(buffer *[]int32, all []int32) []int32 {
	if len(*buffer) == 0 {
		*buffer = slices.Grow(*buffer, len(n.cells))[:len(n.cells)]
		kernels.Gather(n.set, *buffer, all, n.cells)
	}
	return *buffer
}

// BatchTally counts the batches of the k nearest, or of all where there are fewer.
func (n *Neighbourhood) BatchTally(k int) *mixing.Tally {
	if k = min(k, len(n.cells)); k != n.tallied {
		n.tally.Count(n.Batches()[:k])
		n.tallied = k
	}
	return n.tally
}

// LISI is the inverse Simpson index of the neighbours' codes. Every design shares its weights.
func (n *Neighbourhood) LISI(codes []int32) float64 {
	if n.weights == nil {
		k := min(n.parameters.LISIK, len(n.cells))
		n.weights = n.weigher.Weigh(n.distances[1:k], perplexityAmong(n.parameters, k))
	}
	return n.simpson.Inverse(codes[1:][:len(n.weights)], n.weights)
}
