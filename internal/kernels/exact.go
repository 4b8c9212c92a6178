package kernels

// Squared is the squared distance that decides every ranking: float64 differences,
// summed in eight lanes and one fixed tree, with no fused multiply-add.
func Squared(x, y []float32) float64 {
	var lane [8]float64
	y = y[:len(x)]
	for d := range x {
		diff := float64(x[d]) - float64(y[d])
		lane[d&7] += float64(diff * diff) // the conversion keeps arm64 from fusing
	}
	return ((lane[0] + lane[4]) + (lane[2] + lane[6])) + ((lane[1] + lane[5]) + (lane[3] + lane[7]))
}
