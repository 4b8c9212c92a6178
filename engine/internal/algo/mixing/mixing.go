// Package mixing measures how the groups in one cell's neighbourhood are mixed.
// Each statistic costs time in proportion to the neighbourhood, however many groups there are.
package mixing

import (
	"math"
	"slices"
)

// Tally counts the groups among a cell's neighbours. It is one worker's scratch space.
type Tally struct {
	counts []int32
	seen   []int32 // the groups with a count, in order of appearance
	total  int
}

// NewTally returns an empty tally for group codes below groups.
func NewTally(groups int) *Tally {
	return &Tally{counts: make([]int32, groups), seen: make([]int32, 0, groups+1)}
}

// Count replaces the tally with that of the given neighbours' group codes.
func (t *Tally) Count(groups []int32) {
	for _, group := range t.seen {
		t.counts[group] = 0
	}
	// Whether a group is new cannot be predicted, so it is always written and only sometimes kept.
	seen, distinct := t.seen[:cap(t.seen)], 0
	for _, group := range groups {
		seen[distinct] = group
		if t.counts[group] == 0 {
			distinct++
		}
		t.counts[group]++
	}
	t.seen, t.total = seen[:distinct], len(groups)
}

// Entropy is -sum p ln p of the groups in neighbourhoods of one size.
type Entropy []float64

// NewEntropy tabulates the terms for neighbourhoods of k cells.
func NewEntropy(k int) Entropy {
	terms := make(Entropy, k+1)
	for count := 1; count < k; count++ {
		share := float64(count) / float64(k)
		terms[count] = -share * math.Log(share)
	}
	return terms
}

// Of returns the entropy of a tally of k cells.
func (e Entropy) Of(t *Tally) float64 {
	sum := 0.0
	for _, group := range t.seen {
		sum += e[t.counts[group]]
	}
	return sum
}

// Simpson finds inverse Simpson indices. It is one worker's scratch space, with an entry for each group.
type Simpson []float64

// Inverse returns 1 / sum p², p being each group's share of the neighbours' weight.
func (s Simpson) Inverse(groups []int32, weights []float32) float64 {
	// Most neighbourhoods hold one label, and the sums below would each wait for the last.
	if len(groups) > 0 && !slices.ContainsFunc(groups, func(group int32) bool { return group != groups[0] }) {
		return 1
	}
	for i, group := range groups {
		s[group] += float64(weights[i])
	}
	var total, squares float64
	for _, group := range groups {
		weight := s[group] // zero after the group's first visit
		total += weight
		squares += float64(weight * weight)
		s[group] = 0
	}
	return total * total / squares
}
