package contingency_test

import (
	"context"
	"fmt"
	"log"

	"github.com/biogauge/biogauge/pairs/contingency"
)

func ExampleFill() {
	truth, predicted := []int32{0, 0, 0, 1, 1, 1}, []int32{0, 0, 1, 1, 2, 2}
	table, err := contingency.Fill(context.Background(), truth, predicted, 0)
	if err != nil {
		log.Fatal(err)
	}
	scores := table.Scores()
	fmt.Printf("ARI %.3f, NMI %.3f\n", scores.ARI, scores.NMI)
	// Output: ARI 0.242, NMI 0.516
}

func ExampleTable_Merge() {
	var first, second contingency.Table
	first.Add(0, 7)
	second.Add(0, 7)
	second.Add(1, 3)
	second.Add(-1, 3)
	first.Merge(&second)
	for cell := range first.Cells() {
		fmt.Printf("%+v\n", cell)
	}
	fmt.Println(first.Missing(), "missing")
	// Output:
	// {Truth:0 Predicted:7 Count:2}
	// {Truth:1 Predicted:3 Count:1}
	// 1 missing
}

func ExampleConfusion() {
	counts := contingency.Confusion{TP: 39, TN: 45, FP: 5, FN: 10}
	counts.Add(true, true)
	fmt.Printf("recall %.2f, MCC %.3f\n", counts.Recall(), counts.MCC())
	// Output: recall 0.80, MCC 0.704
}
