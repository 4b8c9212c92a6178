package figure

import (
	"math"
	"slices"
	"testing"
)

func TestSampleRowsAreDistinctAndSeeded(t *testing.T) {
	for cells, want := range map[int]int{0: 0, 7: 7, 100_000: sampleCells} {
		rows := SampleRows(cells, 1)
		if !slices.Equal(rows, SampleRows(cells, 1)) {
			t.Errorf("%d cells: two samples differ", cells)
		}
		if got := len(slices.Compact(slices.Sorted(slices.Values(rows)))); got != want {
			t.Errorf("%d cells: %d distinct rows, want %d", cells, got, want)
		}
	}
}

func TestDistributionLeavesOutNaN(t *testing.T) {
	values := []float64{math.NaN()}
	for x := 1000.0; x >= 0; x-- {
		values = append(values, x)
	}
	for step, quantile := range NewDistribution("a", "b", values).Quantiles {
		if want := float64(step) * 1000 / quantileSteps; quantile != want {
			t.Fatalf("quantile %d is %g, want %g", step, quantile, want)
		}
	}
	if values[1] != 1000 {
		t.Error("the caller's values were reordered")
	}
	if got := NewDistribution("a", "b", values[:1]).Quantiles; len(got) != 0 {
		t.Errorf("quantiles of nothing: %v", got)
	}
}

func TestThinBoundsACurveAndKeepsItsEnds(t *testing.T) {
	for name, height := range map[string]func(int) float64{
		"smooth": func(i int) float64 { return math.Sqrt(float64(i) / 1e5) },
		"zigzag": func(i int) float64 { return float64(i%2) / 10 },
	} {
		curve := make([]Point, 100_001)
		for i := range curve {
			curve[i] = Point{float64(i) / 1e5, height(i)}
		}
		thin := Thin(curve)
		if len(thin) > curvePoints || thin[0] != curve[0] || thin[len(thin)-1] != curve[len(curve)-1] {
			t.Errorf("%s: %d points from %v to %v", name, len(thin), thin[0], thin[len(thin)-1])
		}
	}
}
