package contingency

import (
	"context"
	"math"
	"slices"

	"github.com/biogauge/biogauge/internal/parallel"
)

// negligibleWeight ends a hypergeometric tail, relative to the probability of the mode.
const negligibleWeight = 1e-20

// AMI returns the mutual information adjusted for chance, (MI - E) / (mean entropy - E), E being the
// MI expected of random labelings with the same class sizes. It runs on the given number of threads
// (0: every CPU), and its cost grows with the product of the numbers of distinct class sizes.
func (t *Table) AMI(ctx context.Context, threads int) (float64, error) {
	s := t.summarize()
	classes, clusters := len(s.truth.sizes), len(s.predicted.sizes)
	switch {
	case classes == s.cells && clusters == s.cells: // the same partition
		return 1, nil
	case classes == 1 || clusters == 1:
		return 0, nil
	}
	expected, err := s.expectedMutualInformation(ctx, threads)
	if err != nil {
		return 0, err
	}
	return (s.mutualInformation() - expected) / (s.meanEntropy() - expected), nil
}

func (s summary) expectedMutualInformation(ctx context.Context, threads int) (float64, error) {
	rows, columns := distinctSizes(s.truth.sizes), distinctSizes(s.predicted.sizes)
	total, sums := float64(s.total), make([]float64, len(rows))
	err := parallel.For(ctx, threads, len(rows), func(_, i int) error {
		for _, column := range columns {
			sums[i] += column.classes * expectedCellInformation(rows[i].size, column.size, total)
		}
		return nil
	})
	var sum float64
	for i, row := range rows {
		sum += row.classes * sums[i]
	}
	return sum / total, err
}

type sizeCount struct{ size, classes float64 }

func distinctSizes(sizes []int64) []sizeCount {
	var distinct []sizeCount
	for _, size := range slices.Sorted(slices.Values(sizes)) {
		if len(distinct) == 0 || distinct[len(distinct)-1].size != float64(size) {
			distinct = append(distinct, sizeCount{size: float64(size)})
		}
		distinct[len(distinct)-1].classes++
	}
	return distinct
}

// expectedCellInformation is E[k ln(k/mean)] for the hypergeometric overlap k of classes of sizes a
// and b. It walks outward from the mode by the ratio of neighbouring probabilities, which takes some
// twenty standard deviations of steps and avoids log-factorials, whose rounding grows with the total.
func expectedCellInformation(a, b, total float64) float64 {
	mean, rest := a*b/total, total-a-b
	// Taking off k - mean, whose expectation is 0, leaves terms that are all positive.
	information := func(k float64) float64 {
		if k == 0 {
			return mean
		}
		return k*math.Log1p((k-mean)/mean) - (k - mean)
	}
	mode := min(max(math.Floor((a+1)*(b+1)/(total+2)), -rest), a, b)
	weights, sum := 1.0, information(mode)
	// Each ratio is 0 at its end of the support.
	for k, weight := mode, 1.0; weight > negligibleWeight; k++ {
		weight *= (a - k) * (b - k) / ((k + 1) * (rest + k + 1))
		weights += weight
		sum += weight * information(k+1)
	}
	for k, weight := mode, 1.0; k > 0 && weight > negligibleWeight; k-- {
		weight *= k * (rest + k) / ((a - k + 1) * (b - k + 1))
		weights += weight
		sum += weight * information(k-1)
	}
	return sum / weights
}
