// Package lisi finds the neighbour weights of the local inverse Simpson index (Korsunsky 2019).
package lisi

import (
	"math"

	"github.com/biogauge/biogauge/internal/kernels"
)

// Weigher holds the buffers of one worker.
type Weigher struct {
	set     *kernels.Set
	weights []float32
}

// NewWeigher returns a Weigher that runs on the given kernels.
func NewWeigher(set *kernels.Set) *Weigher { return &Weigher{set: set} }

// Weigh returns exp(-beta (d - d[0])) for each distance, with beta chosen for the perplexity.
// The distances are in increasing order, without the cell itself. The weights are not
// normalised, and last until the next call. Where ties put the perplexity out of reach,
// the nearest tied cells weigh 1 and the others 0.
func (w *Weigher) Weigh(distances []float32, perplexity float64) []float32 {
	w.weights = append(w.weights[:0], distances...)
	low, high := -40.0, 40.0
	for range 32 {
		mid, sum, mean := (low+high)/2, 0.0, 0.0
		beta := math.Exp(mid) / max(1e-300, float64(distances[len(distances)-1]-distances[0]))
		for i, d := range distances {
			x := min(1e300, beta) * float64(d-distances[0])
			weight := math.Exp(-x)
			w.weights[i], sum, mean = float32(weight), sum+weight, mean+weight*x
		}
		if math.Log(sum)+mean/sum > math.Log(perplexity) {
			low = mid
		} else {
			high = mid
		}
	}
	return w.weights
}
