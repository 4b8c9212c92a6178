package contingency

import (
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
	classes, count := numberClasses(cells, label)
	sizes, inner := make([]int64, count), make([]float64, count)
	for i, class := range classes {
		sizes[class] += cells[i].Count
	}
	for i, class := range classes {
		inner[class] += entropyTerm(cells[i].Count, sizes[class])
	}
	var m margin
	for class, size := range sizes {
		if size == 0 {
			continue
		}
		m.sizes = append(m.sizes, size)
		m.joined = m.joined.PlusProduct(uint64(size), uint64(size-1))
		m.entropy += entropyTerm(size, total)
		m.meanInnerEntropy += inner[class]
		m.weightedInnerEntropy += float64(size) / float64(total) * inner[class]
	}
	m.meanInnerEntropy /= float64(len(m.sizes))
	return m
}

// numberClasses gives each cell's label a number below count, in the labels' order, and keeps count
// small enough for an array however large the labels are.
func numberClasses(cells []Cell, label func(Cell) int32) (classes []int32, count int) {
	classes = make([]int32, len(cells))
	for i, cell := range cells {
		classes[i] = label(cell)
		count = max(count, int(classes[i])+1)
	}
	if count <= len(cells) {
		return classes, count
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(classes)))
	for i, class := range classes {
		at, _ := slices.BinarySearch(distinct, class)
		classes[i] = int32(at)
	}
	return classes, len(distinct)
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
