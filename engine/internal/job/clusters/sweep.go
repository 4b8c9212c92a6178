package clusters

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/biogauge/biogauge/engine/internal/algo/fuzzy"
	"github.com/biogauge/biogauge/engine/internal/algo/leiden"
	"github.com/biogauge/biogauge/engine/internal/figure"
	"github.com/biogauge/biogauge/engine/internal/input/dataset"
	"github.com/biogauge/biogauge/engine/internal/results"
	"github.com/biogauge/biogauge/engine/internal/run"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/option"
	"github.com/biogauge/biogauge/internal/parallel"
	"github.com/biogauge/biogauge/internal/usage"
	"github.com/biogauge/biogauge/knn"
)

const defaultLeidenK = 15

// checkSweep completes the options of a sweep, or refuses them where there is none.
func (j *clustersJob) checkSweep() error {
	if j.Sweep = j.Sweep || len(j.Resolutions) > 0; !j.Sweep {
		if j.PerCell != "" || j.LeidenK != 0 || j.askedFor(clusterCountMetric) {
			return usage.Errorf(option.PerCell+", "+option.LeidenK+" and %s are for Leiden's clusters; ask for those with "+option.Sweep, clusterCountMetric)
		}
		return nil
	}
	if j.Resolutions = slices.Compact(slices.Sorted(slices.Values(j.Resolutions))); len(j.Resolutions) == 0 {
		j.Resolutions = leiden.Resolutions()
	}
	if j.LeidenK == 0 {
		j.LeidenK = defaultLeidenK
	}
	switch {
	case !(j.Resolutions[0] > 0) || math.IsInf(slices.Max(j.Resolutions), 0):
		return usage.Errorf(option.Resolutions + " must be positive numbers")
	case j.LeidenK < 2 || j.LeidenK > knn.MaxK:
		return usage.Errorf(option.LeidenK+" is %d, and must be from 2 to %d", j.LeidenK, knn.MaxK)
	}
	for _, resolution := range j.Resolutions {
		if name := sweptName(resolution); slices.Contains(j.Predicted, name) {
			return usage.Errorf(option.Pred+" names %s, which is also a step of the sweep; leave out one of them", name)
		}
	}
	return nil
}

func sweptName(resolution float64) string {
	return "leiden_" + strconv.FormatFloat(resolution, 'f', -1, 64)
}

// sweepBytes estimates the memory of a sweep: the search, the graph, each worker's coarser graphs, and the assignments.
func (j *clustersJob) sweepBytes(cells, dims float64) float64 {
	if !j.Sweep {
		return 0
	}
	k, workers := min(cells, float64(j.LeidenK)), float64(min(parallel.Workers(j.Threads), max(len(j.Resolutions), j.reruns(int(cells)))))
	return run.SearchBytes(cells, cells, dims, k) + cells*(20*k+workers*(100+8*k)+4*float64(len(j.Resolutions)+j.reruns(int(cells)))+dataset.BytesPerID)
}

// sweep clusters the cells at each resolution. The clusters are numbered from the largest down.
func (j *clustersJob) sweep(ctx context.Context, points *dataset.Matrix) (*fuzzy.Graph, []*dataset.Labels, error) {
	var nearest *knn.Graph
	err := run.Stage(j.Settings, "neighbours", func(progress run.ProgressFunc) (err error) {
		nearest, err = knn.Search(ctx, points.Values, points.Dims, j.LeidenK, knn.Options{Threads: j.Threads, Kernel: j.Kernel, Progress: progress})
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if nearest.K < j.LeidenK {
		results.Warnf(j.result, "Leiden's graph: %s", results.FewerCells(points.Rows, j.LeidenK))
	}
	graph, err := fuzzy.Build(ctx, nearest, fuzzy.Options{Threads: j.Threads, Kernel: j.Kernel})
	if err != nil {
		return nil, nil, err
	}
	run.ReleaseMemory(ctx, points.Rows)
	found, err := leiden.Sweep(ctx, graph, j.Resolutions, j.Seed, j.Threads, run.Progress(j.Settings, "leiden"))
	if err != nil {
		return nil, nil, err
	}
	swept := make([]*dataset.Labels, len(found))
	for i, codes := range found {
		swept[i] = numberBySize(sweptName(j.Resolutions[i]), codes)
		j.clusterings = append(j.clusterings, &clustering{column: swept[i].Column, resolution: j.Resolutions[i]})
	}
	return graph, swept, nil
}

// numberBySize overwrites codes.
func numberBySize(column string, codes []int32) *dataset.Labels {
	sizes := make([]int, slices.Max(codes)+1)
	for _, code := range codes {
		sizes[code]++
	}
	order, numbers := matrix.Sequence(0, len(sizes)), make([]int32, len(sizes))
	slices.SortStableFunc(order, func(a, b int32) int { return sizes[b] - sizes[a] })
	labels := &dataset.Labels{Column: column, Codes: codes}
	for number, code := range order {
		numbers[code], labels.Names = int32(number), append(labels.Names, strconv.Itoa(number))
	}
	for cell, code := range codes {
		codes[cell] = numbers[code]
	}
	return labels
}

// bestSwept returns the step of the sweep that the verdict puts highest, or else the first, or nil.
func (j *clustersJob) bestSwept() (best *clustering) {
	for _, c := range j.clusterings {
		if c.swept() && (best == nil || j.hasVerdict() && j.obstacle(c) == "" && (j.obstacle(best) != "" || c.value > best.value)) {
			best = c
		}
	}
	return best
}

// sweepCharts draws the scores, and the number of clusters, against the resolution.
func (j *clustersJob) sweepCharts() (charts []figure.Chart) {
	resolutions := map[string]float64{}
	for _, c := range j.clusterings {
		resolutions[c.column] = c.resolution
	}
	for _, drawn := range []struct {
		title, axis string
		metrics     []string
	}{
		{"Scores", "score", []string{ariMetric, nmiMetric, clusterSilhouetteMetric}},
		{"Clusters", "clusters", []string{clusterCountMetric}},
	} {
		chart := figure.Chart{Section: "Leiden's resolution", Title: drawn.title, XName: "resolution", YName: drawn.axis}
		for _, metric := range drawn.metrics {
			series := figure.Series{Name: metric}
			for _, row := range j.result.Rows {
				if value, defined := row.Value.Float(); defined && row.Metric == metric && resolutions[row.Subject] > 0 {
					series.Points = append(series.Points, figure.Point{X: resolutions[row.Subject], Y: value})
				}
			}
			if len(series.Points) > 0 {
				chart.Series = append(chart.Series, series)
			}
		}
		if best := j.bestSwept(); best != nil && j.hasVerdict() {
			chart.XGuides = []figure.Guide{{Name: fmt.Sprintf("highest %s at %v", j.deciding.Name, best.resolution), At: best.resolution}}
		}
		if len(chart.Series) > 0 {
			charts = append(charts, chart)
		}
	}
	return charts
}
