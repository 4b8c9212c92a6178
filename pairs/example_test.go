package pairs_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/biogauge/biogauge/pairs"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	ctx, opts := context.Background(), pairs.Options{}
	x := must(pairs.Prepare(ctx, []float64{0.1, 0.4, 0.3, 0.9, math.NaN()}, opts))
	y := must(pairs.Prepare(ctx, []float64{1, 2, 3, 4, 5}, opts))

	tau := must(pairs.Kendall(ctx, x, y, opts))
	rho := must(pairs.Spearman(ctx, x, y, opts))
	fmt.Printf("%d rows: tau-b %.3f, rho %.3f\n", tau.Rows, tau.B, rho.Value)
	// Output: 4 rows: tau-b 0.667, rho 0.800
}

func ExampleCount() {
	ctx, opts := context.Background(), pairs.Options{}
	x := must(pairs.Prepare(ctx, []float64{0.10, 0.15, 0.60, 0.90}, opts))
	y := must(pairs.Prepare(ctx, []float64{2, 1, 4, 3}, opts))

	// Scores within 5% of a range of 1 tie.
	x = must(x.WithWidth(pairs.TieWidth(5, 1)))
	counts := must(pairs.Count(ctx, x, y, opts))
	fmt.Printf("%+v\nK_strong %.3f\n", counts, counts.KStrong())
	// Output:
	// {Rows:4 Concordant:4 Discordant:1 TiedX:1 TiedY:0 TiedBoth:0}
	// K_strong 0.833
}

func ExampleSweep() {
	ctx, opts := context.Background(), pairs.Options{}
	columns := []*pairs.Column{
		must(pairs.Prepare(ctx, []float64{0.10, 0.15, 0.60, 0.90}, opts)),
		must(pairs.Prepare(ctx, []float64{20, 10, 70, 50}, opts)),
	}
	series := must(pairs.Sweep(ctx, columns, [][]float64{{0, 0.1, 0.4}, {0, 10, 25}}, opts))
	for _, counts := range series[0] {
		fmt.Printf("%.3f\n", counts.KAll())
	}
	// Output:
	// 0.667
	// 0.833
	// 1.000
}
