package fuzzy

import (
	"math"

	"github.com/biogauge/biogauge/internal/kernels"
)

// weigher weighs neighbourhoods of up to a given size, one at a time.
type weigher struct {
	set           *kernels.Set
	gaps, decayed []float64
}

func newWeigher(set *kernels.Set, neighbours int) *weigher {
	return &weigher{set, make([]float64, neighbours), make([]float64, neighbours)}
}

// weigh sets weights to exp(-max(0, d-rho)/sigma), where rho is the least non-zero distance
// and sigma makes them sum to log2 of the neighbourhood's size. Where the cells within rho
// reach that sum alone, the others get no weight.
func (w *weigher) weigh(weights, distances []float32) {
	var rho float32
	near := 0
	for near < len(distances) && (rho == 0 || distances[near] == rho) {
		rho, weights[near] = distances[near], 1
		near++
	}
	remainder := math.Log2(float64(len(distances)+1)) - float64(near)
	weights, distances = weights[near:], distances[near:]
	if remainder <= 0 {
		clear(weights)
		return
	}
	// The logarithm of the sum is convex in 1/sigma, so Newton's steps from 0 never overshoot.
	const tolerance, maxSteps = 1e-6, 100
	gaps, decayed := w.gaps[:len(distances)], w.decayed[:len(distances)]
	sum, slope, rate := float64(len(distances)), 0.0, 0.0
	for e, d := range distances {
		gaps[e] = float64(d) - float64(rho)
		slope += gaps[e]
	}
	for range maxSteps {
		rate += math.Log(sum/remainder) * sum / slope
		w.set.Decay(decayed, gaps, rate)
		sum, slope = 0, 0
		for e, weight := range decayed {
			sum, slope = sum+weight, slope+weight*gaps[e]
		}
		if sum <= remainder*(1+tolerance) {
			break
		}
	}
	for e, weight := range decayed {
		weights[e] = float32(weight)
	}
}
