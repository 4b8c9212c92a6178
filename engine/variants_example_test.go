package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/biogauge/biogauge/engine"
)

func ExampleAgree() {
	result, err := engine.Agree(context.Background(), engine.AgreeOptions{
		VariantOptions: engine.VariantOptions{File: "../testdata/variants.tsv", Tools: []string{"SIFT_score", "REVEL_score"}},
		Metrics:        []string{"k_all", "kendall_tau_b"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		value, _ := row.Value.Float()
		fmt.Printf("%s %.3f on %d variants\n", row.Metric, value, row.N)
	}
	// Output:
	// k_all 0.572 on 505 variants
	// kendall_tau_b 0.444 on 505 variants
}

func ExampleAccuracy() {
	result, err := engine.Accuracy(context.Background(), engine.AccuracyOptions{
		VariantOptions: engine.VariantOptions{File: "../testdata/variants.tsv", Tools: []string{"REVEL_score"}},
		Truth:          "effect",
		Damaging:       []string{"damaging"},
		Benign:         []string{"benign"},
		Metrics:        []string{"auroc"},
	})
	if err != nil {
		log.Fatal(err)
	}
	auroc, _ := result.Rows[0].Value.Float()
	fmt.Printf("%.3f\n", auroc)
	// Output: 0.936
}
