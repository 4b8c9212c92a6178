// Package lisi finds the neighbour weights of the local inverse Simpson index (Korsunsky 2019).
package lisi

import (
	"math"

	"github.com/biogauge/biogauge/internal/hugepage"
	"github.com/biogauge/biogauge/internal/kernels"
)

const (
	firstLogRate = 1.6
	maxLogRate   = 70.0
	maxSteps     = 80
	// The tolerances, on the entropy, are a few times the rounding of float32 and of float64 sums.
	quickTolerance, fineTolerance = 5e-7, 1e-14
	// An error e in the entropy moves the shares by up to e/√variance in all. The variance is near 1,
	// unless the nearest cells almost tie and the rest are far: then float32 sums are too coarse.
	leastQuickVariance = 0.05
)

// Weigher holds the buffers of one worker.
type Weigher struct {
	set           *kernels.Set
	gaps, weights []float32
}

// NewWeigher returns a Weigher that runs on the given kernels.
func NewWeigher(set *kernels.Set) *Weigher { return &Weigher{set: set} }

// Weigh returns exp(-beta (d - d[0])) for each distance, with beta chosen for the perplexity.
// The distances are in increasing order, without the cell itself. The weights are not
// normalised, and last until the next call. Where ties put the perplexity out of reach,
// the nearest tied cells weigh 1 and the others 0.
func (w *Weigher) Weigh(distances []float32, perplexity float64) []float32 {
	n, nearest := len(distances), 0
	for nearest < n && distances[nearest] == distances[0] {
		nearest++
	}
	padded := kernels.RoundUp(n, kernels.SoftminLanes)
	w.gaps, w.weights = hugepage.Resize(w.gaps, padded), hugepage.Resize(w.weights, padded)
	if perplexity >= float64(n) {
		nearest = n
	}
	if nearest == n || float64(nearest) >= perplexity {
		clear(w.weights)
		for i := range nearest {
			w.weights[i] = 1
		}
		return w.weights[:n]
	}
	// With the gap at the perplexity's rank as the unit, the rate is near the same for every cell.
	perUnit := 1 / (float64(distances[int(math.Ceil(perplexity))-1]) - float64(distances[0]))
	for i, d := range distances {
		w.gaps[i] = float32((float64(d) - float64(distances[0])) * perUnit)
	}
	for i := n; i < padded; i++ {
		w.gaps[i] = math.MaxFloat32
	}
	entropy := math.Log(perplexity)
	if variance := solve(w.quickSums, entropy, quickTolerance); variance < leastQuickVariance {
		solve(w.fineSums, entropy, fineTolerance)
	}
	return w.weights[:n]
}

// quickSums sets the weights to 2^-x, x being rate times gap, and sums them times 1, x and x².
func (w *Weigher) quickSums(rate float64) (sum, first, second float64) {
	s0, s1, s2 := w.set.Softmin(w.gaps, w.weights, float32(rate))
	return float64(s0), float64(s1), float64(s2)
}

// fineSums is quickSums in float64.
func (w *Weigher) fineSums(rate float64) (sum, first, second float64) {
	for i, gap := range w.gaps {
		if !(gap < math.MaxFloat32) { // padding, or a distance past float32
			w.weights[i] = 0
			continue
		}
		x := rate * float64(gap)
		weight := math.Exp2(-x)
		w.weights[i] = float32(weight)
		sum, first, second = sum+weight, first+weight*x, second+weight*x*x
	}
	return sum, first, second
}

// solve calls sums until its weights have the wanted entropy, and returns the variance of their exponents,
// which is minus the entropy's slope. It takes Newton steps on the logarithm of the rate, and bisects
// where a step leaves the bracket.
func solve(sums func(rate float64) (sum, first, second float64), wanted, tolerance float64) (variance float64) {
	logRate, low, high := firstLogRate, -maxLogRate, maxLogRate
	for range maxSteps {
		sum, first, second := sums(math.Exp(logRate))
		mean := math.Ln2 * first / sum
		variance = math.Ln2*math.Ln2*second/sum - mean*mean
		excess := math.Log(sum) + mean - wanted
		if math.Abs(excess) < tolerance {
			break
		}
		if excess > 0 {
			low = logRate
		} else {
			high = logRate
		}
		logRate += max(-2, min(2, excess/variance))
		if !(low < logRate && logRate < high) {
			logRate = (low + high) / 2
		}
	}
	return variance
}
