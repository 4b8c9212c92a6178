package contingency

import (
	"maps"
	"math"
	"slices"

	"github.com/biogauge/biogauge/pairs/internal/wide"
)

// Scores compare a clustering with true labels. Logarithms are natural. Values and degenerate cases
// follow scikit-learn: two labelings that both put everything in one class agree perfectly.
type Scores struct {
	// Rand is the share of pairs of items that both labelings join, or both split.
	Rand float64
	// ARI is Rand adjusted for chance.
	ARI float64
	// MI is the mutual information.
	MI float64
	// NMI is MI over the arithmetic mean of the two entropies.
	NMI float64
	// Homogeneity is MI over the entropy of the true labels.
	Homogeneity float64
	// Completeness is MI over the entropy of the clusters.
	Completeness float64
	// HAcc is the entropy of the true labels inside a cluster, averaged over clusters with equal
	// weights. It is NaN for an empty table.
	HAcc float64
	// HPur is the entropy of the clusters inside a true label, averaged likewise.
	HPur float64
}

// VMeasure returns (1+beta) h c / (beta h + c) for homogeneity h and completeness c.
// The usual beta is 1; more gives completeness more weight.
func (s Scores) VMeasure(beta float64) float64 {
	if s.Homogeneity == 0 || s.Completeness == 0 {
		return 0
	}
	return (1 + beta) * s.Homogeneity * s.Completeness / (beta*s.Homogeneity + s.Completeness)
}

// Scores computes every score but AMI, in time that depends on the cells that occur, not on the items.
func (t *Table) Scores() Scores {
	s := t.summarize()
	scores := Scores{
		MI:           s.mutualInformation(),
		NMI:          1,
		Homogeneity:  1,
		Completeness: 1,
		HAcc:         s.predicted.meanInnerEntropy,
		HPur:         s.truth.meanInnerEntropy,
	}
	scores.Rand, scores.ARI = s.randIndices()
	if s.truth.entropy > 0 {
		scores.Homogeneity = scores.MI / s.truth.entropy
	}
	if s.predicted.entropy > 0 {
		scores.Completeness = scores.MI / s.predicted.entropy
	}
	if mean := s.meanEntropy(); mean > 0 {
		scores.NMI = scores.MI / mean
	}
	return scores
}

// summary is what the scores need of a table.
type summary struct {
	total            int64
	cells            int
	joined           wide.Sum // ordered pairs of items that share a cell
	truth, predicted margin
}

// margin describes one labeling. An inner entropy is the other labeling's, within one class of this.
type margin struct {
	sizes                []int64
	joined               wide.Sum // ordered pairs of items that share a class
	entropy              float64
	meanInnerEntropy     float64
	weightedInnerEntropy float64
}

func (t *Table) summarize() summary {
	cells := slices.Collect(t.Cells())
	s := summary{
		total:     t.total,
		cells:     len(cells),
		truth:     newMargin(cells, t.total, func(cell Cell) int32 { return cell.Truth }),
		predicted: newMargin(cells, t.total, func(cell Cell) int32 { return cell.Predicted }),
	}
	for _, cell := range cells {
		s.joined = s.joined.PlusProduct(uint64(cell.Count), uint64(cell.Count-1))
	}
	return s
}

func newMargin(cells []Cell, total int64, label func(Cell) int32) margin {
	sizes, inner := map[int32]int64{}, map[int32]float64{}
	for _, cell := range cells {
		sizes[label(cell)] += cell.Count
	}
	for _, cell := range cells {
		inner[label(cell)] += entropyTerm(cell.Count, sizes[label(cell)])
	}
	var m margin
	for _, class := range slices.Sorted(maps.Keys(sizes)) {
		size := sizes[class]
		m.sizes = append(m.sizes, size)
		m.joined = m.joined.PlusProduct(uint64(size), uint64(size-1))
		m.entropy += entropyTerm(size, total)
		m.meanInnerEntropy += inner[class]
		m.weightedInnerEntropy += float64(size) / float64(total) * inner[class]
	}
	m.meanInnerEntropy /= float64(len(sizes))
	return m
}

// entropyTerm is -p ln p for p = part/whole, accurate for p near 1 too.
func entropyTerm(part, whole int64) float64 {
	return float64(part) / float64(whole) * math.Log1p(float64(whole-part)/float64(part))
}

func (s summary) meanEntropy() float64 { return (s.truth.entropy + s.predicted.entropy) / 2 }

// mutualInformation starts from the smaller entropy, so that it never exceeds either, and equals it
// exactly where one labeling refines the other.
func (s summary) mutualInformation() float64 {
	coarse, fine := s.truth, s.predicted
	if coarse.entropy > fine.entropy {
		coarse, fine = fine, coarse
	}
	return max(0, coarse.entropy-fine.weightedInnerEntropy)
}

func (s summary) randIndices() (plain, adjusted float64) {
	all, both := wide.Of(s.total, s.total-1), s.joined.Int()
	truth, predicted := s.truth.joined.Int(), s.predicted.joined.Int()
	disputed := truth.Plus(predicted).Minus(both).Minus(both)
	if disputed.IsZero() {
		return 1, 1
	}
	chance := wide.Of(2).Times(truth).Times(predicted)
	observed, best := wide.Of(2).Times(both).Times(all), truth.Plus(predicted).Times(all)
	return all.Minus(disputed).Over(all), observed.Minus(chance).Over(best.Minus(chance))
}
