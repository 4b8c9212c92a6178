package knn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/biogauge/biogauge/knn"
)

func ExampleSearch() {
	points := []float32{
		0, 0,
		3, 4,
		0, 1,
		6, 8,
	}
	graph, err := knn.Search(context.Background(), points, 2, 3, knn.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.Row(0))
	// Output: [0 2 1] [0 1 5]
}
