package pairs

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"
)

func TestAnswersOfSciPy(t *testing.T) {
	text, err := os.ReadFile("testdata/scipy.json")
	if err != nil {
		t.Fatal(err)
	}
	var answers struct {
		Cases []struct {
			Name    string
			X, Y    []float64
			Repeats int
			Want    [4]float64
		}
	}
	if err := json.Unmarshal(text, &answers); err != nil || len(answers.Cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range answers.Cases {
		// A row that each column lacks must change nothing.
		x := prepare(t, append(slices.Repeat(c.X, c.Repeats), math.NaN(), 1), 0)
		y := prepare(t, append(slices.Repeat(c.Y, c.Repeats), 1, math.NaN()), 0)
		for _, levels := range []*levels{x.levels, nil} {
			x.levels = levels
			tau, errTau := Kendall(t.Context(), x, y, Options{})
			rho, errRho := Spearman(t.Context(), x, y, Options{})
			if errTau != nil || errRho != nil {
				t.Fatal(errTau, errRho)
			}
			for i, got := range []float64{tau.B, tau.PValue, rho.Value, rho.PValue} {
				if !near(got, c.Want[i], 1e-9*math.Abs(c.Want[i])) {
					t.Errorf("%s, value %d: got %v, want %v", c.Name, i, got, c.Want[i])
				}
			}
		}
	}
}
