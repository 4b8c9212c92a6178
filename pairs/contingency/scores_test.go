package contingency

import (
	"encoding/json"
	"math"
	"os"
	"testing"
)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func tableOf(counts [][]int64) *Table {
	var table Table
	for truth, row := range counts {
		for predicted, count := range row {
			if count > 0 {
				table.add(int32(truth), 100_000*int32(predicted), count) // gaps must not matter
			}
		}
	}
	return &table
}

// The answers come from ../testdata/make_answers.py.
func TestAnswersOfScikitLearn(t *testing.T) {
	text, err := os.ReadFile("testdata/sklearn.json")
	if err != nil {
		t.Fatal(err)
	}
	var answers struct {
		Cases []struct {
			Name  string
			Table [][]int64
			Want  map[string]float64
		}
	}
	if err := json.Unmarshal(text, &answers); err != nil || len(answers.Cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range answers.Cases {
		table := tableOf(c.Table)
		s := table.Scores()
		ami, err := table.AMI(t.Context(), 2)
		if err != nil {
			t.Fatal(err)
		}
		for name, got := range map[string]float64{
			"rand": s.Rand, "ari": s.ARI, "mi": s.MI, "nmi": s.NMI, "ami": ami, "homogeneity": s.Homogeneity,
			"completeness": s.Completeness, "v_measure_2": s.VMeasure(2), "h_acc": s.HAcc, "h_pur": s.HPur,
		} {
			if !near(got, c.Want[name], 1e-12) {
				t.Errorf("%s, %s: got %v, want %v", c.Name, name, got, c.Want[name])
			}
		}
	}
}

// With four fifths on the diagonal of a 2 x 2 table, the limits are known. Independent labelings
// have an expected MI of 1/2n, the mean of a chi-square variable over 2n.
func TestTensOfBillionsOfRows(t *testing.T) {
	const billion = 1_000_000_000
	s := tableOf([][]int64{{16 * billion, 4 * billion}, {4 * billion, 16 * billion}}).Scores()
	mi := math.Ln2 + 0.8*math.Log(0.8) + 0.2*math.Log(0.2)
	if !near(s.Rand, 0.68, 1e-10) || !near(s.ARI, 0.36, 1e-10) || !near(s.MI, mi, 1e-15) || !near(s.NMI, mi/math.Ln2, 1e-15) {
		t.Errorf("got %+v", s)
	}
	ami, err := tableOf([][]int64{{10 * billion, 10 * billion}, {10 * billion, 10 * billion}}).AMI(t.Context(), 1)
	if want := -1 / (80 * billion * math.Ln2); err != nil || !near(ami/want, 1, 1e-4) {
		t.Errorf("AMI is %v, %v; want %v", ami, err, want)
	}
}

func TestConfusion(t *testing.T) {
	var c Confusion
	for i := range 10 {
		c.Add(i < 4, i > 0 && i < 6)
	}
	if c != (Confusion{TP: 3, TN: 4, FP: 2, FN: 1}) {
		t.Fatalf("got %+v", c)
	}
	for range 2 {
		if !near(c.Accuracy(), 0.7, 1e-15) || !near(c.Precision(), 0.6, 1e-15) || !near(c.Recall(), 0.75, 1e-15) ||
			!near(c.F1(), 2.0/3, 1e-15) || !near(c.MCC(), 10/math.Sqrt(600), 1e-15) {
			t.Errorf("wrong scores for %+v", c)
		}
		for c.Total() < 1e13 { // the same shares, in trillions of rows
			c.Merge(c)
		}
	}
	if none := (Confusion{TN: 5, FN: 1}); !math.IsNaN(none.Precision()) || !math.IsNaN(none.MCC()) || none.F1() != 0 {
		t.Errorf("wrong scores for %+v", none)
	}
	if wrong := (Confusion{FP: 3, FN: 7}); wrong.MCC() != -1 {
		t.Errorf("MCC of %+v is %v", wrong, wrong.MCC())
	}
}
