package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/biogauge/biogauge/engine"
)

func ExampleScoreCells() {
	cells := engine.Cells{
		Embeddings: []engine.Embedding{{Name: "pca", Dims: 2, Points: []float32{0, 0, 0, 1, 9, 0, 9, 1}}},
		Batches:    []string{"monday", "friday", "monday", "friday"},
		Labels:     []string{"B cell", "B cell", "T cell", "T cell"},
	}
	options := engine.ScoreOptions{Metrics: []string{"entropy_mixing", "silhouette_median"}}
	result, err := engine.ScoreCells(context.Background(), cells, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		value, _ := row.Value.Float()
		fmt.Printf("%s %s %.3f\n", row.Subject, row.Metric, value)
	}
	// Output:
	// pca entropy_mixing 0.693
	// pca silhouette_median 0.889
}
