package kmeans

import (
	"math"
	"slices"
	"testing"

	"github.com/biogauge/biogauge/internal/kernels"
	"github.com/biogauge/biogauge/internal/synth"
	"github.com/biogauge/biogauge/pairs/contingency"
)

func cluster(t *testing.T, points []float32, dims, k int, opts Options) []int32 {
	t.Helper()
	clusters, err := Cluster(t.Context(), points, dims, k, opts)
	if err != nil {
		t.Fatal(err)
	}
	return clusters
}

func ari(t *testing.T, a, b []int32) float64 {
	t.Helper()
	var table contingency.Table
	if err := table.AddSlices(a, b); err != nil {
		t.Fatal(err)
	}
	return table.Scores().ARI
}

// On a grid of whole numbers, offsets and powers of two change no distance.
func TestRecoversSeparateClustersInAnyUnits(t *testing.T) {
	const n, dims, k = 601, 3, 7
	for _, kernel := range kernels.Names() {
		for _, c := range []struct{ offset, unit, outlier float32 }{{0, 1, 0}, {1e7, 1, 0}, {0, 0x1p-100, 0}, {0, 0x1p100, 0}, {0, 1, 1e12}} {
			points, labels, want := make([]float32, n*dims), make([]int32, n), k
			for i := range n {
				labels[i] = int32(i % k)
				copy(points[i*dims:], []float32{float32(i%k*50 + i%3), float32(i % 5), float32(i % k % 2 * 40)})
			}
			for i := range points {
				points[i] = points[i]*c.unit + c.offset
			}
			if c.outlier != 0 {
				points[0], labels[0], want = c.outlier, k, k+1
			}
			if got := ari(t, labels, cluster(t, points, dims, want, Options{Kernel: kernel})); got != 1 {
				t.Errorf("%s, %+v: ARI %v", kernel, c, got)
			}
		}
	}
}

// The bounds must not hide a point that has a nearer mean.
func TestEveryPointIsNearestToItsOwnMean(t *testing.T) {
	for _, kernel := range kernels.Names() {
		for _, c := range []struct{ dims, k int }{{5, 1}, {5, 2}, {5, 9}, {5, 70}, {128, 1}, {128, 9}, {133, 20}} {
			dims, k, points := c.dims, c.k, synth.Cloud(2, 900, c.dims, 3, 1).Points
			clusters := cluster(t, points, dims, k, Options{Kernel: kernel})
			means, sizes := make([]float32, k*dims), make([]float32, k)
			for _, c := range clusters {
				sizes[c]++
			}
			for at, x := range points {
				c := int(clusters[at/dims])
				means[c*dims+at%dims] += x / sizes[c]
			}
			for i, own := range clusters {
				to := func(c int) float64 { return math.Sqrt(kernels.Squared(points[i*dims:][:dims], means[c*dims:])) }
				for c := range k {
					if to(c) < to(int(own))-1e-4 {
						t.Fatalf("%s, k = %d: point %d is in cluster %d, and nearer to %d", kernel, k, i, own, c)
					}
				}
			}
		}
	}
}

// Zeros make the points wide enough for rivals, and change no distance.
func TestRivalsChangeNoClusterInAnyUnits(t *testing.T) {
	const n, dims, wideDims, k = 2000, 6, leastRivalDims + 3, 12
	for _, unit := range []float32{1, 0x1p-100, 0x1p100} {
		narrow, wide := synth.Cloud(3, n, dims, 3, 1).Points, make([]float32, n*wideDims)
		for at := range narrow {
			narrow[at] *= unit
			wide[at/dims*wideDims+wideDims-dims+at%dims] = narrow[at]
		}
		options := Options{Starts: 1}
		if got := ari(t, cluster(t, narrow, dims, k, options), cluster(t, wide, wideDims, k, options)); got != 1 {
			t.Errorf("in units of %g, the ARI between the narrow and the wide points' clusters is %v", unit, got)
		}
	}
}

func TestSampledStartsGiveTheSameClustersOnAnyThreads(t *testing.T) {
	cells := synth.Cloud(4, leastSample+5000, 12, 4, 1)
	one := cluster(t, cells.Points, cells.Dims, 4, Options{Threads: 1})
	if !slices.Equal(one, cluster(t, cells.Points, cells.Dims, 4, Options{Threads: 23})) {
		t.Error("the clusters depend on the thread count")
	}
	if got := ari(t, cells.Labels, one); got < 0.95 {
		t.Errorf("ARI %v against well separated labels", got)
	}
}

func TestEqualPointsShareACluster(t *testing.T) {
	for _, c := range []struct {
		points []float32
		k      int
		want   []int32
	}{
		{[]float32{5, 5, 5, 5}, 2, []int32{0, 0, 0, 0}},
		{[]float32{1, 2, 1, 2, 1, 2}, 4, []int32{0, 1, 0, 1, 0, 1}},
		{[]float32{3, 1, 3, 2}, 4, []int32{0, 1, 0, 2}},
	} {
		if got := cluster(t, c.points, 1, c.k, Options{}); ari(t, got, c.want) != 1 {
			t.Errorf("%v: clusters %v, want %v", c.points, got, c.want)
		}
	}
}

func TestStartsAreThoseThatCompeted(t *testing.T) {
	cells := synth.Cloud(5, 700, 4, 3, 1)
	for asked, want := range map[int]int{0: usualStarts, 1: 1, 13: 13} {
		best, starts, err := ClusterStarts(t.Context(), cells.Points, cells.Dims, 12, Options{Starts: asked})
		if err != nil {
			t.Fatal(err)
		}
		if len(starts.Clusters) != want || len(starts.Rows) != 700 || starts.Inertias[starts.Best] != slices.Min(starts.Inertias) {
			t.Fatalf("%d starts asked for: got inertias %v on %d rows, and best %d", asked, starts.Inertias, len(starts.Rows), starts.Best)
		}
		for s, clusters := range starts.Clusters {
			if same := ari(t, clusters, best) == 1; same != (s == starts.Best) {
				t.Errorf("start %d of %d: equal to the result is %v, and the best is %d", s, want, same, starts.Best)
			}
		}
	}
}

func TestManyClustersEndNearTheInertiaOfAllRounds(t *testing.T) {
	for _, dims := range []int{2, 20} {
		cells, set := synth.Cloud(6, leastSample+1, dims, 40, 1), kernels.All()[0]
		all := cloud{set: set, points: cells.Points, dims: dims}
		all.setFrame()
		inertia := func(clusters []int32) (float64, []float32) {
			centres := make([]float32, manyClusters*dims)
			m := all.newMeans(manyClusters)
			m.follow(clusters)
			m.move(centres, make([]float32, manyClusters))
			return all.inertia(centres, clusters), centres
		}
		got, centres := inertia(cluster(t, cells.Points, dims, manyClusters, Options{Starts: 1}))
		settled, err := all.lloyd(t.Context(), centres, nil, 0, 0)
		if want, _ := inertia(settled); err != nil || got > 1.005*want {
			t.Errorf("%d dimensions: inertia %v, and %v after all rounds (%v)", dims, got, want, err)
		}
	}
}
