// Package kmeans clusters points by Lloyd's algorithm, from the best of several greedy k-means++ starts.
package kmeans

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/matrix"
	"github.com/biogauge/biogauge/internal/parallel"
)

const (
	usualStarts = 10
	// The starts compete on a sample: leastSample points, or samplePerCluster for each cluster.
	leastSample, samplePerCluster = 20_000, 100
	// startsBudget bounds starts x sample x clusters, so that hundreds of clusters get fewer starts, which then
	// differ little: a poor choice in one place is made up for in another. Within fewStartsBudget there are fewStarts.
	startsBudget, fewStartsBudget, fewStarts = 1e8, 1e9, 4
)

// Options tune Cluster. The zero value is the default.
type Options struct {
	Threads int
	Kernel  string
	Seed    uint64
	// Starts is how many starts compete. Zero means 10, or fewer with over 300 clusters.
	Starts   int
	Progress func(done, total int64)
}

// Starts holds the clusterings that competed, which show how much the result owes to the seed.
type Starts struct {
	Rows     []int32   // the rows on which they competed, in order
	Clusters [][]int32 // for each start, the cluster of each of Rows
	Inertias []float64 // for each start, on Rows
	Best     int       // the start that went on with all rows
}

// Cluster returns a cluster below k for each row of points. Some clusters stay empty where there
// are fewer than k distinct rows. The result does not depend on the thread count.
func Cluster(ctx context.Context, points []float32, dims, k int, opts Options) ([]int32, error) {
	clusters, _, err := ClusterStarts(ctx, points, dims, k, opts)
	return clusters, err
}

// ClusterStarts is Cluster, and also returns the starts. There is always at least one.
func ClusterStarts(ctx context.Context, points []float32, dims, k int, opts Options) ([]int32, *Starts, error) {
	set, err := kernels.Choose(opts.Kernel)
	if err != nil {
		return nil, nil, err
	}
	all := cloud{set: set, points: points, dims: dims}
	if k >= all.len() {
		clusters := all.distinctRows()
		return clusters, &Starts{Rows: matrix.Sequence(0, all.len()), Clusters: [][]int32{clusters}, Inertias: []float64{0}}, nil
	}
	all.setFrame()
	sample, rows := all.sample(max(leastSample, samplePerCluster*k), rand.New(rand.NewPCG(opts.Seed, 0)))
	count := opts.Starts
	if count <= 0 {
		pairs := sample.len() * k
		count = max(1, min(usualStarts, startsBudget/pairs), min(fewStarts, fewStartsBudget/pairs))
	}
	var startGain, endGain float64
	if all.len() > leastSample && k >= manyClusters {
		startGain, endGain = leastGainInStart, leastGainAtEnd
	}
	meter := parallel.NewMeter(int64((count+1)*k), opts.Progress)
	seeder, centres := newSeeder(sample, k), make([][]float32, count)
	starts := &Starts{Rows: rows, Clusters: make([][]int32, count), Inertias: make([]float64, count)}
	ctx = parallel.Share(ctx, opts.Threads)
	err = parallel.For(ctx, opts.Threads, count, func(_, start int) error {
		seeds, known, err := seeder.choose(ctx, k, rand.New(rand.NewPCG(opts.Seed, uint64(start+1))), meter)
		if err != nil {
			return err
		}
		clusters, err := sample.lloyd(ctx, seeds, known, opts.Threads, startGain)
		if err != nil {
			return err
		}
		centres[start], starts.Clusters[start], starts.Inertias[start] = seeds, clusters, sample.inertia(seeds, clusters)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	defer meter.Add(int64(k))
	starts.Best = slices.Index(starts.Inertias, slices.Min(starts.Inertias))
	clusters, err := all.lloyd(ctx, centres[starts.Best], nil, opts.Threads, endGain)
	return clusters, starts, err
}

// cloud is a matrix of points. The tile kernels see it as (x - origin) * scale.
type cloud struct {
	set    *kernels.Set
	points []float32
	dims   int
	origin []float32
	scale  float64
}

func (c cloud) len() int            { return len(c.points) / c.dims }
func (c cloud) row(i int) []float32 { return c.points[i*c.dims : (i+1)*c.dims] }

// setFrame puts the origin at the median, which an outlier does not move,
// and scales the farthest coordinate to well within float32's range when squared.
func (c *cloud) setFrame() {
	const farthestExponent = 40
	c.origin = matrix.Matrix{Values: c.points, Dims: c.dims}.Middle(matrix.Sequence(0, c.len()))
	farthest := 0.0
	for i := range c.len() {
		for d, x := range c.row(i) {
			if reach := math.Abs(float64(x) - float64(c.origin[d])); reach > farthest {
				farthest = reach
			}
		}
	}
	_, exponent := math.Frexp(farthest)
	c.scale = math.Ldexp(1, farthestExponent-exponent)
}

// squared is the exact squared distance, in the units of the tile kernels.
func (c cloud) squared(x, y []float32) float64 { return kernels.Squared(x, y) * c.scale * c.scale }

// pack lays vectors out as the columns of tiles, with their squared lengths.
func (c cloud) pack(vectors []float32) (panels kernels.Panels[float32], norms []float32) {
	count := len(vectors) / c.dims
	panels.Reset(c.set, count, c.dims)
	norms = make([]float32, panels.Len())
	for j := range count {
		vector := vectors[j*c.dims : (j+1)*c.dims]
		norms[j] = float32(c.set.Scatter(panels.Column(j), panels.Width, vector, c.origin, c.scale))
	}
	return panels, norms
}

// load makes up to a tile of points the rows of a tile of squared distances.
func (c cloud) load(rows *kernels.Rows[float32], group []int) {
	for r, i := range group {
		c.loadRow(rows, r, c.row(i))
	}
}

func (c cloud) loadRow(rows *kernels.Rows[float32], r int, point []float32) {
	rows.Terms[0][r] = float32(c.set.Scatter(rows.Words[r:], kernels.TileRows, point, c.origin, -2*c.scale) / 4)
}

// sample draws size rows without replacement, or returns all if there are no more.
func (c cloud) sample(size int, rng *rand.Rand) (sample cloud, rows []int32) {
	if c.len() <= size {
		return c, matrix.Sequence(0, c.len())
	}
	sample = c
	sample.points = make([]float32, 0, size*c.dims)
	for i := range c.len() {
		if rng.IntN(c.len()-i) < size-sample.len() {
			sample.points, rows = append(sample.points, c.row(i)...), append(rows, int32(i))
		}
	}
	return sample, rows
}

func (c cloud) inertia(centres []float32, clusters []int32) float64 {
	sum := 0.0
	for i, cluster := range clusters {
		sum += kernels.Squared(c.row(i), centres[int(cluster)*c.dims:])
	}
	return sum
}

// distinctRows is the best clustering where there are clusters to spare.
func (c cloud) distinctRows() []int32 {
	order, clusters := make([]int, c.len()), make([]int32, c.len())
	for i := range order {
		order[i] = i
	}
	compare := func(i, j int) int { return slices.Compare(c.row(i), c.row(j)) }
	slices.SortFunc(order, compare)
	for at := 1; at < len(order); at++ {
		clusters[order[at]] = clusters[order[at-1]] + int32(compare(order[at], order[at-1]))
	}
	return clusters
}
