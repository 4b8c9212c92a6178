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
	// tolerance, on the entropy, is a few times the rounding of the float32 sums.
	tolerance = 5e-7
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
	padded := (n + kernels.SoftminLanes - 1) / kernels.SoftminLanes * kernels.SoftminLanes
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
	w.solve(math.Log(perplexity))
	return w.weights[:n]
}

// solve leaves in weights those with the wanted entropy. It takes Newton steps
// on the logarithm of the rate, and bisects where a step leaves the bracket.
func (w *Weigher) solve(wanted float64) {
	logRate, low, high := firstLogRate, -maxLogRate, maxLogRate
	for range maxSteps {
		sum, first, second := w.set.Softmin(w.gaps, w.weights, float32(math.Exp(logRate)))
		mean := math.Ln2 * float64(first) / float64(sum)
		excess := math.Log(float64(sum)) + mean - wanted
		if math.Abs(excess) < tolerance {
			return
		}
		if excess > 0 {
			low = logRate
		} else {
			high = logRate
		}
		variance := math.Ln2*math.Ln2*float64(second)/float64(sum) - mean*mean // minus the entropy's slope
		logRate += max(-2, min(2, excess/variance))
		if !(low < logRate && logRate < high) {
			logRate = (low + high) / 2
		}
	}
}
