// Command timecall times one library call for the races, and prints its seconds and values as JSON.
//
//	timecall contingency|kendall|spearman|widths FILE
//
// FILE holds two little-endian columns, one after the other: int32 for contingency, else float64.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/biogauge/biogauge/pairs"
	"github.com/biogauge/biogauge/pairs/contingency"
)

type values = map[string]float64

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: timecall contingency|kendall|spearman|widths FILE")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(name, file string) error {
	switch name {
	case "contingency":
		return report(file, ariAndNMI)
	case "kendall":
		return report(file, prepared(kendall))
	case "spearman":
		return report(file, prepared(spearman))
	case "widths":
		return report(file, prepared(countsWithWidths))
	default:
		return fmt.Errorf("no call is named %q", name)
	}
}

// report prints the fastest of three calls.
func report[T int32 | float64](file string, call func(x, y []T) (values, error)) error {
	raw, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	both := make([]T, len(raw)/binary.Size(T(0)))
	if _, err := binary.Decode(raw, binary.LittleEndian, both); err != nil {
		return err
	}
	var found values
	seconds := make([]float64, 3)
	for i := range seconds {
		runtime.GC()
		start := time.Now()
		if found, err = call(both[:len(both)/2], both[len(both)/2:]); err != nil {
			return err
		}
		seconds[i] = time.Since(start).Seconds()
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"seconds": slices.Min(seconds), "values": found})
}

func ariAndNMI(truth, predicted []int32) (values, error) {
	table, err := contingency.Fill(context.Background(), truth, predicted, 0)
	if err != nil {
		return nil, err
	}
	scores := table.Scores()
	return values{"ari": scores.ARI, "nmi": scores.NMI}, nil
}

// prepared puts the sorting of both columns inside the timed call, as it is in the peer's.
func prepared(compare func(context.Context, *pairs.Column, *pairs.Column) (values, error)) func(x, y []float64) (values, error) {
	return func(x, y []float64) (values, error) {
		ctx := context.Background()
		first, errFirst := pairs.Prepare(ctx, x, pairs.Options{})
		second, errSecond := pairs.Prepare(ctx, y, pairs.Options{})
		if err := errors.Join(errFirst, errSecond); err != nil {
			return nil, err
		}
		return compare(ctx, first, second)
	}
}

func kendall(ctx context.Context, x, y *pairs.Column) (values, error) {
	tau, err := pairs.Kendall(ctx, x, y, pairs.Options{})
	return values{"kendall": tau.B}, err
}

func spearman(ctx context.Context, x, y *pairs.Column) (values, error) {
	rho, err := pairs.Spearman(ctx, x, y, pairs.Options{})
	return values{"spearman": rho.Value}, err
}

func countsWithWidths(ctx context.Context, x, y *pairs.Column) (values, error) {
	widened := func(column *pairs.Column) (*pairs.Column, error) {
		low, high := column.Range()
		return column.WithWidth(pairs.TieWidth(5, high-low))
	}
	x, errX := widened(x)
	y, errY := widened(y)
	if err := errors.Join(errX, errY); err != nil {
		return nil, err
	}
	counts, err := pairs.Count(ctx, x, y, pairs.Options{})
	return values{"k_all": counts.KAll()}, err
}
