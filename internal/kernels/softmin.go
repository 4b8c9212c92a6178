package kernels

import "math"

// SoftminLanes is the multiple to which Softmin's slices are padded.
const SoftminLanes = 16

// Softmin sets weights[i] to 2^-x, where x = rate*gaps[i] is not negative, and returns
// the sums of the weights, times 1, x and x². The weight is 0 from x = 127 on.
func (s *Set) Softmin(gaps, weights []float32, rate float32) (sum, first, second float32) {
	weights = weights[:len(gaps)]
	if s.softmin != nil {
		return s.softmin(&gaps[0], &weights[0], len(gaps)/SoftminLanes, rate)
	}
	var sums [3]float64
	for i, gap := range gaps {
		weights[i] = 0
		if x := float64(rate * gap); x < 127 {
			weight := math.Exp(-math.Ln2 * x)
			weights[i] = float32(weight)
			sums[0] += weight
			sums[1] += weight * x
			sums[2] += weight * x * x
		}
	}
	return float32(sums[0]), float32(sums[1]), float32(sums[2])
}
